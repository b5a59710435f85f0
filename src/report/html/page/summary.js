// What the page opens on: the command, the total, the warnings, the best findings and the hot functions.
import { box, counted, countText, element, faint, paragraph, prose, section } from "./dom.js";
import { findingCard, gainsNote } from "./findings.js";
import { functionColumns } from "./functions.js";
import { findings, ranked, report } from "./report.js";
import { address } from "./route.js";
import { bottleneckCell, breakdown } from "./shares.js";
import { plainTable } from "./table.js";

const BEST_FINDINGS = 5;
const FIRST_FUNCTIONS = 10;

/** @param {RunWarning[]} warnings */
export const warningBoxes = (warnings) => warnings.map(({ unfit, message }) =>
  box(unfit ? "warning unfit" : "warning", element("b", {}, unfit ? "Warning: " : "Note: "), prose(message)));

/** @param {string | undefined} command */
export const commandLine = (command) => command && paragraph(element("code", { className: "command" }, `$ ${command}`));

function total() {
  if (!report.total) return null;
  const { cycles, kernelCycles, shares } = report.total;
  return box("total",
    paragraph(element("b", {}, `${countText(cycles + kernelCycles)} cycles`),
      kernelCycles > 0 && `, of which ${countText(kernelCycles)} in the kernel`, ". Bottleneck: ", bottleneckCell(report.total)),
    breakdown(shares));
}

function bestFindings() {
  if (findings.length === 0) {
    return report.hasFacts && section("Findings", paragraph("There are none. They need a build with -g, and a fix that gains 0.5%."));
  }
  return section("Findings", gainsNote(), findings.slice(0, BEST_FINDINGS).map((each) => findingCard(each)),
    findings.length > BEST_FINDINGS && paragraph(element("a", { href: address({ view: "findings" }) }, `All ${findings.length} findings`)));
}

function skipped() {
  return report.skipped.length > 0 && element("details", {}, element("summary", {}, `${countText(report.skipped.length)} skipped`),
    element("ul", {}, report.skipped.map(({ file, name, reason }) => element("li", {}, [file, name, reason].filter(Boolean).join(": ")))));
}

export const summaryView = () => [
  commandLine(report.command),
  total(),
  paragraph(faint(prose(report.notes[0] ?? ""))),
  ...warningBoxes(report.warnings),
  bestFindings(),
  section(report.total ? "Costliest functions" : "Functions", plainTable(functionColumns(), ranked.slice(0, FIRST_FUNCTIONS)),
    ranked.length > FIRST_FUNCTIONS && paragraph(element("a", { href: address({ view: "functions" }) }, `All ${counted(ranked.length, "function")}`))),
  report.notes.length > 1 && section("About these figures", paragraph(prose(report.notes.slice(1).join(" ")))),
  skipped(),
];
