// A function's source beside its assembly. Choosing a line in one marks it in the other.
import { assemblyListing } from "./assembly.js";
import { arcCountText, arcs, arcWeightText } from "./calls.js";
import { box, element, faint, groupBy, heated, paragraph, span, weightText } from "./dom.js";
import { findingCard, rankInView } from "./findings.js";
import { makeListing } from "./listing.js";
import { findings, hasWeights, report, sourceLine } from "./report.js";
import { chosen, functionLink, remember } from "./route.js";
import { stallCell } from "./shares.js";

const MOST_LINES = 5000;
/** Of the function, with all that it calls. */
const LEAST_CALL = 0.002;
const LEAST_HOT_LINE = 0.02;

/** What there is to say of each line. Line 0 has the code with none. @param {PageFunction} each */
function gatherLines(each) {
  const whole = each.inclusive?.weight ?? 0;
  const costs = new Map(each.lines?.map((cost) => [cost[0], cost]));
  const callsAt = groupBy((arcs().from.get(each) ?? []).filter((arc) => arc.weight > LEAST_CALL * whole), (arc) => arc.line);
  const findingsAt = groupBy(findings.filter(({ owner }) => owner === each), ({ finding }) => (finding.file ? 0 : finding.line));
  const text = each.source && each.source.lines.length <= MOST_LINES ? each.source.lines.map((_, i) => each.line + i) : [];
  return [...new Set([...text, ...costs.keys(), ...callsAt.keys(), ...findingsAt.keys()])]
    .sort((a, b) => (a || Infinity) - (b || Infinity))
    .map((number) => {
      const cost = costs.get(number);
      const called = callsAt.get(number) ?? [];
      const weight = called.reduce((high, arc) => Math.max(high, arc.weight), cost?.[1] ?? 0);
      return { number, cost, called, found: findingsAt.get(number) ?? [], weight };
    });
}

/** @param {import("./calls.js").Arc} arc */
const callRow = (arc) => box("row call",
  span("figure", arcWeightText(arc)), span("kind", stallCell(arc.shares, arc.isKernel)), span("number", "→"),
  span("code", functionLink(arc.callee), faint(` ${arcCountText(arc)}${arc.count === null ? "" : arc.count === 1 ? " call" : " calls"}`)));

/** @param {PageFunction} each @param {ReturnType<typeof gatherLines>} lines @param {(line: number) => void} onChoose */
function sourceListing(each, lines, onChoose) {
  const listing = makeListing("source", { [hasWeights ? "Cycles" : "Part"]: "figure", Stall: "kind", Line: "number faint", Source: "code" }, onChoose);
  const most = lines.reduce((high, { cost }) => Math.max(high, cost?.[1] ?? 0), 1e-9);
  for (const { number, cost, called, found } of lines) {
    const weight = cost?.[1] ?? 0;
    const text = number ? sourceLine(each, number) : faint("(no line)");
    const stall = weight >= LEAST_HOT_LINE * most && each.doubt !== "~ blurred" && stallCell(cost?.[2], cost?.[3]);
    heated(listing.row(number, weight, [weightText(weight), stall, `${number || ""}`, text]), weight / most);
    called.forEach((arc) => listing.note(callRow(arc)));
    found.forEach((owned) => listing.note(findingCard(owned, true)));
  }
  return listing;
}

/** @param {PageFunction} each */
function sourceNote(each) {
  if (report.hidesSource) return "This page was made without source.";
  if (!each.source) return each.noSource;
  const moved = each.source.now === each.line ? "" : `It has moved to line ${each.source.now}; the numbers here are those of the run. `;
  return moved + (hasWeights ? "" : each.interval ? "Part is a line's likely part of the lost slots." : "Part is a line's part of the function's time.");
}

/** Its content, and what brings the chosen line into view once that is on the page. @param {PageFunction} each */
export function sourcePart(each) {
  const lines = gatherLines(each);
  /** @param {number} line */
  const onChoose = (line) => {
    remember({ line });
    source.mark(line);
    machine?.mark(line);
  };
  const source = sourceListing(each, lines, onChoose);
  const machine = assemblyListing(each, onChoose);
  /** @param {number} line */
  const show = (line) => {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const row = source.mark(line);
    row?.focus({ preventScroll: true });
    row?.scrollIntoView({ block: "nearest" });
  };
  const ordered = [...lines].sort((a, b) => b.weight - a.weight);
  const hot = ordered.filter(({ weight }) => weight > 0 && weight >= LEAST_HOT_LINE * ordered[0].weight).map(({ number }) => number);
  const nextHot = () => show(hot[(hot.indexOf(Number(chosen("line"))) + 1) % hot.length]);
  const finding = findings[rankInView(each)]?.finding;
  const first = chosen("line") ? Number(chosen("line")) : finding ? (finding.file ? 0 : finding.line) : hot[0] ?? each.line;
  const note = [sourceNote(each), report.assembly && !machine && "The run kept no assembly for code that costs so little."].filter(Boolean).join(" ");
  return {
    control: hot.length > 1 && element("button", { id: "hot", onclick: nextHot, title: "H" }, "Next hot line"),
    content: [note && paragraph(faint(note)), box(machine ? "pair listings" : "listings", lines.length > 0 && source.pane, machine?.pane),
      machine && paragraph(faint("Runs are exact, and the rest is from a sample. Recovery from a mispredict counts for the instruction that runs next."))],
    reveal: () => show(first),
  };
}
