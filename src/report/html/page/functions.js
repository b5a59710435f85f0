// The table of functions.
import { weightText } from "./dom.js";
import { isChosenStall, stallChooser } from "./findings.js";
import { findings, hasWeights, ranked, report } from "./report.js";
import { chosen, functionCell, nameOf, toggle } from "./route.js";
import { bar, bottleneckCell, bottleneckText, shareColumns } from "./shares.js";
import { sortedTable } from "./table.js";

const hasInclusive = ranked.some((each) => each.inclusive);

/** The figures that the table shows. @param {PageFunction} each */
const figuresInView = (each) => /** @type {Figures} */ ((chosen("inclusive") && each.inclusive) || each.own);

/** @returns {Column<PageFunction>[]} */
export function functionColumns() {
  /** @type {(Column<PageFunction> | false)[]} */
  const columns = [
    { title: "Function", classes: "name", key: nameOf, cell: functionCell },
    hasWeights && { title: report.total ? "Own" : "Weight", key: (each) => each.own?.weight ?? 0, cell: (each) => weightText(each.own?.weight) },
    hasInclusive && {
      title: "Incl.",
      classes: chosen("inclusive") ? "" : "wide",
      key: (each) => each.inclusive?.weight ?? 0,
      cell: (each) => weightText(each.inclusive?.weight),
    },
    ranked.some((each) => each.measured) && {
      title: "Saved run",
      key: (each) => each.measured?.weight ?? 0,
      cell: (each) => weightText(each.measured?.weight),
    },
    ...shareColumns((/** @type {PageFunction} */ each) => figuresInView(each).shares, (each) => each.interval),
    { title: "", classes: "wide bars", cell: (each) => bar(figuresInView(each).shares) },
    { title: "Bottleneck", classes: "text", key: (each) => bottleneckText(figuresInView(each)), cell: (each) => bottleneckCell(figuresInView(each)) },
    findings.length > 0 && { title: "Findings", classes: "wide", key: (each) => each.findings?.length ?? 0, cell: (each) => `${each.findings?.length || ""}` },
  ];
  return columns.filter((column) => column !== false);
}

export function functionsView() {
  const items = ranked.filter((each) => isChosenStall(figuresInView(each).stall) || each.findings?.some((finding) => isChosenStall(finding.stall)));
  if (hasWeights) items.sort((a, b) => Number(figuresInView(b).weight) - Number(figuresInView(a).weight));
  return sortedTable(functionColumns(), {
    hint: "Filter by function, file or rule",
    items,
    textOf: (each) => `${each.label} ${each.name} ${each.file} ${each.findings?.map((finding) => finding.rule)}`,
    controls: [stallChooser(), hasInclusive && toggle("With callees", "inclusive", "1")],
  });
}
