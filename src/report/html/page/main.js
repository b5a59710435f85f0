// Draws the view that the address names, and handles the keys that work everywhere.
import { comparisonView } from "./comparison.js";
import { dataView } from "./data.js";
import { box, element, paragraph } from "./dom.js";
import { findingAddress, findingsView } from "./findings.js";
import { flameView } from "./flame.js";
import { functionView } from "./function.js";
import { functionsView } from "./functions.js";
import { linesView } from "./lines.js";
import { findings, hasLevel2, hasWeights, findFunction, ranked, report } from "./report.js";
import { address, chosen, go, startRouting, tabs, toggle } from "./route.js";
import { summaryView } from "./summary.js";

const VIEWS = [
  { key: "comparison", title: "Comparison", draw: comparisonView, isThere: Boolean(report.comparison) },
  { key: "summary", title: "Summary", draw: summaryView, isThere: true },
  { key: "findings", title: `Findings (${findings.length})`, draw: findingsView, isThere: findings.length > 0 },
  { key: "functions", title: "Functions", draw: functionsView, isThere: true },
  { key: "lines", title: "Lines", draw: linesView, isThere: hasWeights && ranked.some((each) => each.lines?.[0]?.[0]) },
  { key: "flame", title: "Flame graph", draw: flameView, isThere: Boolean(report.calls) },
  { key: "data", title: "Data", draw: dataView, isThere: report.data.length > 0 },
].filter((view) => view.isThere);

const hasLongNames = report.functions.some((each) => !each.label.includes(each.name));
const isUnfit = report.warnings.some((each) => each.unfit);
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let shown = "";

/** @param {string | undefined} current */
function drawHeader(current) {
  document.querySelector("header")?.replaceChildren(
    element("h1", {}, `perfcast: ${report.comparison ? "comparison" : report.kind}`),
    tabs("Views", VIEWS.map(({ key, title }) => [title, address({ view: key }), key === current])),
    box("options", hasLevel2 && toggle("Level 2", "level", "2"), hasLongNames && toggle("Full names", "names", "full")));
}

/** A change within a view keeps the place and the focus. So does Back, by what `go` noted. @param {string} identity @param {string | undefined} focused */
function restorePlace(identity, focused) {
  /** @type {{ scroll: number, from?: string } | null} */
  const noted = history.state;
  const isSame = identity === shown;
  const link = [...main.querySelectorAll("a")].find((each) => each.getAttribute("href") === noted?.from);
  const control = isSame && focused ? document.getElementById(focused) : null;
  shown = identity;
  if (noted || !isSame) scrollTo(0, noted?.scroll ?? 0);
  (link ?? control ?? document.getElementById("flames") ?? main).focus({ preventScroll: true });
  return Boolean(link ?? control);
}

function draw() {
  const focused = document.activeElement?.id;
  const owner = findFunction(chosen("function"));
  const view = VIEWS.find(({ key }) => key === chosen("view")) ?? VIEWS[0];
  const { content, reveal } = owner ? functionView(owner) : { content: view.draw(), reveal: undefined };
  const isSummary = !owner && view.key === "summary";
  document.title = `${owner?.label ?? view.title} · perfcast: ${report.command ?? report.kind}`;
  drawHeader(owner ? undefined : view.key);
  main.replaceChildren(box("",
    chosen("function") && !owner && box("warning", `This report has no function called ${chosen("function")}.`),
    isUnfit && !isSummary && box("warning unfit", paragraph("This run is unfit, so do not trust its figures. ", element("a", { href: address({ view: "summary" }) }, "See why"))),
    content));
  const isKept = restorePlace(owner ? `${chosen("function")} ${chosen("finding")}` : view.key, focused);
  const control = document.activeElement;
  reveal?.();
  if (isKept && control instanceof HTMLElement) control.focus({ preventScroll: true });
}

/** @param {KeyboardEvent} event */
function pressShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.activeElement?.matches("[type=search], select")) return;
  const button = document.getElementById({ n: "next", p: "previous", h: "hot" }[event.key.toLowerCase()] ?? "");
  if (event.key === "/" && !document.getElementById("filter")) go(address({ view: "functions" }));
  if (event.key === "/") document.getElementById("filter")?.focus();
  else if (button) button.click();
  else if (event.key === "n" && findings.length > 0 && !chosen("function")) go(findingAddress(0));
  else return;
  event.preventDefault();
}

main.tabIndex = -1;
addEventListener("keydown", pressShortcut);
matchMedia("(prefers-color-scheme: dark)").onchange = draw;
startRouting(draw);
