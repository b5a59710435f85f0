// The instructions that a function executed, in its own code or where it is inlined.
import { box, countText, element, faint, groupBy, heated, once, span, weightText } from "./dom.js";
import { makeListing } from "./listing.js";
import { report, wholeTime } from "./report.js";
import { functionLink } from "./route.js";
import { sharesOfSlots, slotsAt, stallCell, timeAt } from "./shares.js";

const assembly = /** @type {NonNullable<PageData["assembly"]>} */ (report.assembly);

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} scope */
const functionOfScope = (scope) => report.functions[assembly.functions[assembly.scopes.function[scope]]];

/** For each function: its instructions, each with its line in that function and the function that holds it. */
const instructionsByFunction = once(() => groupBy(
  (report.assembly?.instructions.scope ?? []).flatMap((innermost, index) => {
    const places = [];
    let line = assembly.instructions.line[index];
    for (let scope = /** @type {number | null} */ (innermost); scope !== null; scope = assembly.scopes.outer[scope]) {
      places.push({ owner: functionOfScope(scope), line });
      line = assembly.scopes.line[scope];
    }
    const holder = places[places.length - 1].owner;
    return places.map((place) => ({ ...place, index, holder }));
  }),
  (each) => each.owner));

/** @param {number | null} count @param {number} executions */
function rateText(count, executions) {
  const rate = Number(count) / executions;
  return rate >= 0.0005 ? `${(100 * rate).toFixed(rate < 0.0995 ? 1 : 0)}%` : "";
}

/** A bar for each loop around it. @param {number} depth */
const loopBars = (depth) => Array.from({ length: Math.min(depth, 8) }, () => span("loop"));

/** @param {number} index */
function loopText(index) {
  const entries = assembly.instructions.loop_entries[index];
  const trips = assembly.instructions.executions[index] / Number(entries);
  return entries ? `loop of about ${trips.toFixed(trips < 9.95 ? 1 : 0)} trips` : "loop, too long for the sample to count its trips";
}

/** Null if the run kept none. @param {PageFunction} each @param {(line: number) => void} onChoose */
export function assemblyListing(each, onChoose) {
  const own = instructionsByFunction().get(each);
  if (!own) return null;
  const all = assembly.instructions;
  const rates = Object.entries({ "L1 miss": all.l1_misses, "L3 miss": all.l3_misses, Mispred: all.mispredicts })
    .filter(([, counts]) => own.some(({ index }) => rateText(counts[index], all.executions[index])));
  const listing = makeListing("assembly", {
    Cycles: "figure",
    Stall: "kind",
    Runs: "figure",
    ...Object.fromEntries(rates.map(([title]) => [title, "figure"])),
    Addr: "address faint",
    Instruction: "code",
  }, onChoose);
  listing.pane.style.setProperty("--margin", `${39.5 + 8 * rates.length}ch`);
  const most = own.reduce((high, { index }) => Math.max(high, timeAt(all, index)), 1);
  own.forEach(({ index, line, holder }, i) => {
    const last = own[i - 1];
    const inner = functionOfScope(all.scope[index]);
    const depth = all.loop_depth[index];
    const runs = all.executions[index];
    const time = timeAt(all, index);
    /** @param {number} bars @param {Child[]} words */
    const remark = (bars, ...words) => listing.note(box("remark", span("code", loopBars(bars), faint(words))));
    if (holder !== last?.holder && holder !== each) listing.note(box("holder", "Inlined in ", functionLink(holder)));
    if (holder === last?.holder && all.address[last.index] + all.size[last.index] !== all.address[index]) {
      remark(Math.min(depth, all.loop_depth[last.index]), "⋯");
    }
    if (all.loop_entries[index] !== null) remark(depth, loopText(index));
    heated(listing.row(line, time, [
      weightText(time / wholeTime),
      time >= 0.02 * most && stallCell(sharesOfSlots(slotsAt(all, index)), all.kernel_cycles[index] > all.cycles[index]),
      element("span", { title: countText(runs) }, compact.format(runs)),
      ...rates.map(([, counts]) => rateText(counts[index], runs)),
      all.address[index].toString(16),
      [...loopBars(depth), span("", all.text[index], inner !== each && faint(`  # ${inner.label}`))],
    ]), time / most);
  });
  return listing;
}
