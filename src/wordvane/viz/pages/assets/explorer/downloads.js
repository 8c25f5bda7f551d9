import { element } from "./dom.js";
import { CanvasPen, SvgPen, textWidth } from "./pens.js";

/** @import { WordMap } from "./map.js" */
/** @import { Pen } from "./pens.js" */
/** @typedef {(string | number)[][]} Table  Its first row is the header. */
/** @typedef {{ set: string, caption: string, notes: string[] }} Legend  What an export shows. */

const PNG_RATIO = 3;
const [LINE_HEIGHT, PADDING] = [17, 12];

/**
 * @param {Blob} content
 * @param {string} name
 */
function download(content, name) {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * As in the commands' --csv, text that a spreadsheet would run as a formula gains a `'`.
 * @param {string | number} value
 */
function csvCell(value) {
  if (typeof value === "number") return `${Number(value.toFixed(4))}`;
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

/**
 * The legend goes in columns of every row, so that the file stays a plain table.
 * @param {Table} table
 * @param {string} name
 * @param {Legend} legend
 */
export function downloadCsv([header, ...rows], name, { set, caption, notes }) {
  const lines = [
    ["set", ...header, "caption", "notes"],
    ...rows.map((row) => [set, ...row, caption, notes.filter(Boolean).join(" ")]),
  ].map((row) => `${row.map(csvCell).join(",")}\r\n`);
  // Excel reads UTF-8 only after a byte order mark.
  download(new Blob(["\ufeff", ...lines], { type: "text/csv" }), `${name}.csv`);
}

/** @type {(text: string, width: number, bold: boolean) => { text: string, bold: boolean }[]} */
function wrapped(text, width, bold) {
  const lines = [""];
  // A run of over 20 characters may break anywhere, since some scripts have no spaces.
  for (const piece of text.match(/\S{1,20}\s*/gu) ?? []) {
    if (textWidth((lines.at(-1) + piece).trimEnd(), bold) > width) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines.filter(Boolean).map((line) => ({ text: line.trimEnd(), bold }));
}

/**
 * Draw the map, with its legend below it.
 * @template {Pen} Kind
 * @param {WordMap} map
 * @param {Legend} legend
 * @param {(width: number, height: number) => Kind} newPen
 */
function picture(map, { set, caption, notes }, newPen) {
  const scene = map.settledScene();
  const lines = [set, caption, ...notes]
    .flatMap((text, at) => wrapped(text, scene.width - 2 * PADDING, at === 0));
  const height = lines.length * LINE_HEIGHT + 2 * PADDING;
  const pen = newPen(scene.width, scene.height + height);
  map.painter.paint(pen, scene);
  pen.boxes([{ x: 0, y: scene.height, width: scene.width, height }], "paper");
  lines.forEach(({ text, bold }, at) => {
    pen.text(text, [PADDING, scene.height + PADDING + (at + 0.5) * LINE_HEIGHT], "ink", bold);
  });
  return pen;
}

/** @type {(map: WordMap, legend: Legend) => void} */
export function downloadSvg(map, legend) {
  const pen = picture(map, legend, (width, height) => {
    const blank = new SvgPen(width, height);
    blank.add("title", {}, legend.set);
    blank.add("desc", {}, [legend.caption, ...legend.notes].filter(Boolean).join(" "));
    return blank;
  });
  download(new Blob([`${pen}`], { type: "image/svg+xml" }), "map.svg");
}

/** @type {(map: WordMap, legend: Legend) => void} */
export function downloadPng(map, legend) {
  const canvas = element("canvas", {});
  picture(map, legend, (width, height) => new CanvasPen(canvas, width, height, PNG_RATIO));
  canvas.toBlob((file) => file && download(file, "map.png"));
}
