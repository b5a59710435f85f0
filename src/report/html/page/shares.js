// Top-Down shares as columns, bars and words.
import { element, faint, span } from "./dom.js";
import { hasLevel2, report } from "./report.js";
import { chosen } from "./route.js";

export const SHARE_TITLES = ["Retiring", "Front-End", "Bad Spec", "Back-End"];
/** @type {CostKey[]} */
const SLOT_KEYS = ["retiring", "fetch_latency", "fetch_bandwidth", "bad_speculation", "memory", "core"];
/** Each title, with the share that it is or is half of. @type {[string, number][]} */
const LEVEL_2 = [["Retiring", 0], ["Fetch Lat", 1], ["Fetch BW", 1], ["Bad Spec", 2], ["Memory", 3], ["Core", 3]];
const PARTS = 10000;

const showsLevel2 = () => hasLevel2 && chosen("level") === "2";
/** @returns {[string, number][]} */
const partsInView = () => (showsLevel2() ? LEVEL_2 : SHARE_TITLES.map((title, share) => [title, share]));

/** The slots of one row of some columns. @param {Columns<CostKey>} columns @param {number} row */
export const slotsAt = (columns, row) => SLOT_KEYS.map((key) => columns[key][row]);
/** @param {Columns<CostKey>} columns @param {number} row */
export const timeAt = (columns, row) => columns.cycles[row] + columns.kernel_cycles[row];

/** @param {ArrayLike<number>} slots @returns {Shares | undefined} */
export function sharesOfSlots(slots) {
  const sum = Array.from(slots).reduce((a, b) => a + b, 0);
  const [retiring, latency, bandwidth, bad, memory, core] = Array.from(slots, (each) => (PARTS * each) / sum);
  return sum > 0 ? [retiring, latency + bandwidth, bad, memory + core, latency, memory] : undefined;
}

/** As in the terminal they add up to 100: what is left over goes to the largest remainders. @param {Shares} shares */
function percents(shares) {
  const exact = [0, 1, 2, 3].map((share) => (100 * Number(shares[share])) / PARTS);
  const whole = exact.map(Math.floor);
  const left = 100 - whole.reduce((a, b) => a + b);
  [0, 1, 2, 3].sort((a, b) => (exact[b] % 1) - (exact[a] % 1)).slice(0, left).forEach((share) => whole[share]++);
  if (!showsLevel2()) return whole;
  /** @param {number} share @param {number | null} first */
  const halves = (share, first) => {
    const part = first === null ? NaN : Math.min(Math.round((100 * first) / PARTS), whole[share]);
    return [part, whole[share] - part];
  };
  return [whole[0], ...halves(1, shares[4]), whole[2], ...halves(3, shares[5])];
}

/** The stall that is furthest above its threshold. @param {Shares} shares */
export function bottleneckOf(shares) {
  const excess = [1, 2, 3].map((share) => Number(shares[share]) / PARTS - report.thresholds[share]);
  return Math.max(...excess) > 0 ? 1 + excess.indexOf(Math.max(...excess)) : null;
}

/** @template {HTMLElement} T @param {T} node @param {number | null} share */
export function tinted(node, share) {
  node.style.setProperty("--own", share === null ? "var(--faint)" : `var(--share${share})`);
  return node;
}

/** The title of its column, or of that of its larger half, with its percentage. @param {Shares} shares @param {number} stall */
function columnOfStall(shares, stall) {
  const values = percents(shares);
  const own = partsInView().flatMap(([title, share], i) => (share === stall && !isNaN(values[i]) ? [{ title, value: values[i] }] : []));
  return own.sort((a, b) => b.value - a.value)[0] ?? { title: SHARE_TITLES[stall], value: Math.round(Number(shares[stall]) / 100) };
}

/** @param {Figures} figures */
export const bottleneckText = ({ shares, stall, verdict }) => (stall === null ? verdict : columnOfStall(shares, stall).title);
/** @param {Figures} figures */
export const bottleneckCell = (figures) =>
  figures.stall === null ? faint(figures.verdict) : tinted(span("stall", bottleneckText(figures)), figures.stall);

/** For a line, an instruction or a call. @param {Shares | undefined} shares @param {boolean | undefined} isKernel */
export function stallCell(shares, isKernel = false) {
  const stall = shares ? bottleneckOf(shares) : null;
  if (isKernel) return tinted(span("stall", "Kernel"), null);
  if (!shares || stall === null) return null;
  const { title, value } = columnOfStall(shares, stall);
  return tinted(span("stall", `${title} ${value}%`), stall);
}

/** @param {Shares} shares */
export function describeShares(shares) {
  const parts = partsInView();
  return percents(shares).flatMap((value, i) => (value > 0 ? [`${value}% ${parts[i][0]}`] : [])).join(", ");
}

/** @param {Shares} shares */
export function bar(shares) {
  const parts = [0, 1, 2, 3].filter((share) => Number(shares[share]) >= 50).map((share) => {
    const part = tinted(element("span"), share);
    part.style.flexGrow = `${shares[share]}`;
    return part;
  });
  return element("div", { className: "bar", role: "img", ariaLabel: describeShares(shares), title: describeShares(shares) }, parts);
}

/** The bar with its key. @param {Shares} shares @param {[number, number][]} [interval] */
export function breakdown(shares, interval) {
  const values = percents(shares);
  return [bar(shares), element("p", { className: "legend" }, partsInView().map(([title, share], i) =>
    tinted(span("stall", `${title} ${isNaN(values[i]) ? "?" : `${values[i]}%`}`, interval && faint(` (${rangeText(interval[share])})`)), share)))];
}

/** @param {[number, number]} ends */
const rangeText = (ends) => ends.map((end) => Math.round(100 * end)).join("–");

/**
 * @template Row
 * @param {(row: Row) => Shares | undefined} sharesOf
 * @param {(row: Row) => [number, number][] | undefined} intervalOf
 * @returns {Column<Row>[]}
 */
export function shareColumns(sharesOf, intervalOf = () => undefined) {
  /** @param {Row} row @param {number} i */
  const valueOf = (row, i) => {
    const shares = sharesOf(row);
    return shares ? percents(shares)[i] : NaN;
  };
  return partsInView().map(([title, share], i) => ({
    title,
    share,
    classes: "wide",
    key: (row) => valueOf(row, i) || 0,
    cell: (row) => {
      const interval = intervalOf(row);
      return [isNaN(valueOf(row, i)) ? "" : `${valueOf(row, i)}%`, interval && span("faint range", ` ${rangeText(interval[share])}`)];
    },
  }));
}
