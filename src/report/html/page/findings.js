// Findings, one by one and as a ranked list.
import { box, element, faint, fileName, paragraph, prose } from "./dom.js";
import { findings, report, sourceLine } from "./report.js";
import { breakable, chooser, chosen, functionAddress, nameOf } from "./route.js";
import { SHARE_TITLES, tinted } from "./shares.js";
import { filtered } from "./table.js";

/** @typedef {{ owner: PageFunction, finding: Finding }} OwnedFinding */

/** @param {number} rank from 0 */
export const findingAddress = (rank) => functionAddress(findings[rank].owner, { finding: rank + 1 });

/** That of the finding that the address names, or else of the function's best; or -1. @param {PageFunction} each */
export function rankInView(each) {
  const rank = Number(chosen("finding")) - 1;
  return findings[rank]?.owner === each ? rank : findings.findIndex(({ owner }) => owner === each);
}

/** `isInPlace` where it stands below its line. @param {OwnedFinding} owned @param {boolean} isInPlace */
export function findingCard(owned, isInPlace = false) {
  const { owner, finding } = owned;
  const rank = findings.indexOf(owned);
  const place = `${fileName(finding.file ?? owner.file)}:${finding.line}`;
  const quote = !isInPlace && !finding.file && sourceLine(owner, finding.line)?.trim();
  /** @param {string} label @param {string} text */
  const field = (label, text) => [element("dt", {}, label), element("dd", {}, prose(text))];
  return tinted(element("article", { className: "finding" },
    paragraph(
      isInPlace
        ? element("b", {}, `${rank + 1}. ${finding.rule}`)
        : element("a", { href: findingAddress(rank) }, element("b", {}, `${rank + 1}. ${finding.rule}`), " in ", breakable(nameOf(owner))),
      faint(` ${finding.stall === null ? "Kernel" : SHARE_TITLES[finding.stall]}, ${place}`)),
    quote && paragraph(element("code", {}, quote)),
    element("dl", {}, field("Gain", finding.gain), field("Why", finding.why), field("Fix", finding.fix),
      field("Evidence", finding.saved === null ? `${finding.evidence}, with ${finding.assumes}` : finding.evidence))), finding.stall);
}

export const stallChooser = () =>
  chooser("Stall", "stall", [["", "Any stall"], ...SHARE_TITLES.slice(1).map((title) => /** @type {[string, string]} */ ([title, title]))]);
/** Whether it passes the chooser. @param {number | null | undefined} stall */
export const isChosenStall = (stall) => !chosen("stall") || SHARE_TITLES[stall ?? -1] === chosen("stall");

export const gainsNote = () =>
  report.hasFacts && paragraph(faint("Gains are from replaying the run on the model with one cause removed, and do not add up."));

export const findingsView = () => [
  gainsNote(),
  ...filtered({
    hint: "Filter by rule, function or file",
    items: findings.filter(({ finding }) => isChosenStall(finding.stall)),
    textOf: ({ owner, finding }) => `${finding.rule} ${owner.name} ${finding.file ?? owner.file}`,
    controls: [stallChooser()],
  }, (shown) => box("", shown.map((each) => findingCard(each)))),
];
