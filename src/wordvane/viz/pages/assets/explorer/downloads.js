import { element } from "./dom.js";
import { CanvasPen, SvgPen } from "./pens.js";

/** @import { WordMap } from "./map.js" */
/** @typedef {(string | number)[][]} Table  Its first row is the header. */

const PNG_RATIO = 3;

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
 * @param {Table} table
 * @param {string} name
 */
export function downloadCsv(table, name) {
  const lines = table.map((row) => `${row.map(csvCell).join(",")}\r\n`);
  // Excel reads UTF-8 only after a byte order mark.
  download(new Blob(["\ufeff", ...lines], { type: "text/csv" }), `${name}.csv`);
}

/**
 * @param {WordMap} map
 * @param {string} caption
 */
export function downloadSvg(map, caption) {
  const scene = map.settledScene();
  const pen = new SvgPen(scene.width, scene.height);
  pen.add("title", {}, document.title);
  pen.add("desc", {}, caption);
  map.painter.paint(pen, scene);
  download(new Blob([`${pen}`], { type: "image/svg+xml" }), "map.svg");
}

/** @param {WordMap} map */
export function downloadPng(map) {
  const [scene, canvas] = [map.settledScene(), element("canvas", {})];
  map.painter.paint(new CanvasPen(canvas, scene.width, scene.height, PNG_RATIO), scene);
  canvas.toBlob((picture) => picture && download(picture, "map.png"));
}
