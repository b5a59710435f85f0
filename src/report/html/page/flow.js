// A function's control flow. Statements stand in a column. Jumps forward curve to the right, and
// jumps back to the left.
import { box, faint, paragraph } from "./dom.js";
import { sourceLine } from "./report.js";

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function drawing(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, `${value}`));
  node.append(...children);
  return node;
}

/** @param {PageFunction} each */
export function flowPart(each) {
  const [WIDTH, HEIGHT, PITCH, MARGIN, LETTERS] = [400, 22, 36, 90, 50];
  const flow = each.flow ?? [];
  const weights = new Map(each.lines?.map(([line, weight]) => [line, Number(weight)]));
  const most = Math.max(...weights.values(), 1e-9);
  const lines = [...new Set(flow.flatMap(([from, to]) => [from, to]))].sort((a, b) => a - b);
  /** @param {number} line */
  const top = (line) => lines.indexOf(line) * PITCH + 1;
  const nodes = lines.flatMap((line) => {
    const heat = `--heat: ${(36 * (weights.get(line) ?? 0)) / most}%`;
    const label = `${line}  ${sourceLine(each, line)?.trim() ?? ""}`;
    return [
      drawing("rect", { x: MARGIN, y: top(line), width: WIDTH, height: HEIGHT, rx: 4, style: heat }),
      drawing("text", { x: MARGIN + 8, y: top(line) + 15 }, label.length > LETTERS ? `${label.slice(0, LETTERS - 1)}…` : label),
    ];
  });
  const edges = flow.map(([from, to, may]) => {
    const rise = top(to) - top(from);
    const reach = Math.sign(rise) * Math.min(24 + Math.abs(rise) / 5, 1.25 * MARGIN);
    const path = rise === PITCH
      ? `M${MARGIN + WIDTH / 2} ${top(from) + HEIGHT} v${PITCH - HEIGHT}`
      : `M${rise > 0 ? MARGIN + WIDTH : MARGIN} ${top(from) + HEIGHT / 2} c${reach} 0 ${reach} ${rise} 0 ${rise}`;
    return drawing("path", { d: path, class: may ? "may" : "", "marker-end": "url(#arrow)" });
  });
  const arrow = drawing("marker", { id: "arrow", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" },
    drawing("path", { d: "M0 0L6 3L0 6z" }));
  const size = { width: WIDTH + 2 * MARGIN, height: lines.length * PITCH, role: "img", "aria-label": "Control flow" };
  return [paragraph(faint("An edge is dashed where there is a choice.")), box("flow scrolls", drawing("svg", size, arrow, ...nodes, ...edges))];
}
