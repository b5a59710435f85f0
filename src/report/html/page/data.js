// A run's memory stalls by data: first by where it lives, and then by its type.
import { counted, countText, element, faint, fileName, paragraph, prose, section, weightText } from "./dom.js";
import { ranked, report, sourceLine } from "./report.js";
import { functionAddress } from "./route.js";
import { plainTable } from "./table.js";

/** @param {DataCost} data */
function placeCell({ kind, name, file, line }) {
  const owner = ranked.find((each) => each.file === file && sourceLine(each, line) !== undefined);
  const place = `${fileName(file)}:${line}`;
  return [kind === "heap" ? `allocated by ${name} ` : `${name} `,
    line > 0 && (owner ? element("a", { href: functionAddress(owner, { line }) }, place) : faint(place))];
}

/** @param {DataCost} type */
const typeSection = (type) => element("section", {},
  element("h3", {}, type.name, faint(` ${weightText(type.weight)} of the run, ${counted(type.size, "byte")}`)),
  type.fields.length > 0 && plainTable([
    { title: "Field", classes: "name", cell: (field) => element("code", {}, field.name) },
    { title: "Stalls", cell: (field) => weightText(field.weight) },
    { title: "Offset", cell: (field) => countText(field.offset) },
    { title: "Bytes", cell: (field) => countText(field.size) },
  ], type.fields),
  type.layout && paragraph("Layout: ", prose(type.layout), "."));

export function dataView() {
  const types = report.data.filter((each) => each.kind === "type");
  return [
    paragraph(faint("Stalls are the waits for memory, as a part of the run. Line use is how much of a cache line is used after a miss.")),
    plainTable([
      { title: "Data", classes: "name", cell: placeCell },
      { title: "Stalls", cell: (each) => weightText(each.weight) },
      { title: "Count", classes: "wide", cell: (each) => (each.count ? countText(each.count) : "") },
      { title: "Bytes each", classes: "wide", cell: (each) => (each.count ? countText(each.size) : "") },
      { title: "Line use", cell: (each) => (each.line_use === undefined ? "" : `${Math.round(100 * each.line_use)}%`) },
    ], report.data.filter((each) => each.kind !== "type")),
    types.length > 0 && section("By type", types.map(typeSection)),
  ];
}
