// One function: its figures, and then its source, its calls or its control flow.
import { callsPart } from "./calls.js";
import { box, element, faint, paragraph, prose, span, weightText } from "./dom.js";
import { findingAddress, rankInView } from "./findings.js";
import { flowPart } from "./flow.js";
import { findings, report } from "./report.js";
import { breakable, chosen, functionAddress, nameOf, tabs } from "./route.js";
import { bottleneckCell, breakdown, describeShares } from "./shares.js";
import { sourcePart } from "./source.js";

/** @param {PageFunction} each */
function figuresOf(each) {
  const { own, inclusive, measured } = each;
  if (!own) return [paragraph(faint("It has no figures of its own in this report."))];
  const calling = inclusive && inclusive.weight !== own.weight;
  return [
    paragraph(
      own.weight !== null && [element("b", {}, weightText(own.weight) || "0%"), " of the run"],
      calling && [", and ", element("b", { title: describeShares(inclusive.shares) }, weightText(inclusive.weight) || "0%"), " with all that it calls"],
      own.weight !== null && ". ", "Bottleneck: ", bottleneckCell(own), faint(` · ${each.origin}`)),
    ...breakdown(own.shares, each.interval),
    measured && paragraph(`In the saved run (${measured.origin}) it took ${weightText(measured.weight) || "0%"}: `,
      describeShares(measured.shares), ". Bottleneck: ", bottleneckCell(measured)),
    each.limit && paragraph(prose(`It has no finding, and is limited by ${each.limit}.`)),
  ];
}

/** They go by rank. @param {PageFunction} each */
function findingSteps(each) {
  const rank = rankInView(each);
  return [
    findings[rank - 1] && element("a", { id: "previous", className: "button", href: findingAddress(rank - 1), title: "P" }, "Previous finding"),
    findings[rank + 1] && element("a", { id: "next", className: "button", href: findingAddress(rank + 1), title: "N" }, rank < 0 ? "Best finding" : "Next finding"),
  ];
}

/** @param {PageFunction} each */
export function functionView(each) {
  /** @type {[string, string, boolean][]} */
  const all = [["source", "Source", Boolean(each.own)], ["calls", "Callers and callees", Boolean(report.calls)], ["flow", "Control flow", Boolean(each.flow?.length)]];
  const parts = all.filter(([, , isThere]) => isThere);
  const part = (parts.find(([key]) => key === chosen("part")) ?? parts[0])?.[0];
  const source = part === "source" ? sourcePart(each) : null;
  return {
    content: [
      element("h2", {}, breakable(nameOf(each)), " ", each.doubt && span("tag", each.doubt), " ", span("faint place", each.line ? `${each.file}:${each.line}` : each.file)),
      nameOf(each) !== each.name && !each.label.includes(each.name) && paragraph(faint(breakable(each.name))),
      ...figuresOf(each),
      box("controls", tabs("Parts", parts.map(([key, title]) => [title, functionAddress(each, { part: key }), key === part])), source?.control, findingSteps(each)),
      ...(source?.content ?? (part === "calls" ? callsPart(each) : flowPart(each))),
    ],
    reveal: source?.reveal,
  };
}
