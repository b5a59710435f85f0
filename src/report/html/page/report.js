// The page's data, and the indexes into it that several views use.
import { once } from "./dom.js";

/** @type {PageData} */
export const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** Those that have figures, in the order of their importance. */
export const ranked = report.functions.filter((each) => each.own);
export const hasWeights = ranked.some((each) => each.own?.weight !== null);
export const hasLevel2 = hasWeights && ranked.some((each) => each.own?.shares[4] !== null || each.own.shares[5] !== null);
export const wholeTime = report.total ? report.total.cycles + report.total.kernelCycles : 1;

/** What the address calls each function. It is its label, so that a link outlives a new run. */
export const keys = once(() => {
  /** @type {Map<string, PageFunction>} */
  const functions = new Map();
  /** @type {Map<PageFunction, string>} */
  const texts = new Map();
  for (const each of report.functions) {
    const key = functions.has(each.label) ? `${each.label} #${texts.size}` : each.label;
    functions.set(key, each);
    texts.set(each, key);
  }
  return { functions, texts };
});

/** A link that someone has typed may leave out or add outer scopes. @param {string} key */
export const findFunction = (key) => keys().functions.get(key) ??
  (key ? report.functions.find((each) => each.name === key || each.label.endsWith(`::${key}`) || key.endsWith(`::${each.label}`)) : undefined);

/** Those from a run come first, by their gain. */
export const findings = ranked
  .flatMap((owner) => (owner.findings ?? []).map((finding) => ({ owner, finding })))
  .sort((a, b) => (b.finding.saved ?? -1) - (a.finding.saved ?? -1));

/** @param {PageFunction} owner @param {number} line */
export const sourceLine = (owner, line) => owner.source?.lines[line - owner.line];
