// The ticks, grid and poles of a map on axes of words.

import { labelText } from "./labels.js";
import { textWidth } from "./pens.js";

/** @import { Occupancy } from "./labels.js" */
/** @import { Pen } from "./pens.js" */

/**
 * An axis as it is in view: its poles, and the cosines at the left and right, or bottom and top.
 * @typedef {{ first: string[], second: string[], low: number, high: number }} Scale
 */
/** @typedef {{ width: number, height: number, across?: Scale, up?: Scale }} Frame */

const [TICKS_WIDTH, TICKS_HEIGHT] = [48, 20];
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

/**
 * A number with a true minus sign, which zero never has.
 * @param {number} value
 * @param {number} digits
 */
export function signed(value, digits) {
  return value.toFixed(digits).replace(/^-(?=[0.]+$)/, "").replace("-", "−");
}

/**
 * The part of the frame that the ticks leave to the words.
 * @param {Frame} frame
 */
export function plotArea({ width, height, across, up }) {
  return { left: up ? TICKS_WIDTH : 0, right: width, bottom: height - (across ? TICKS_HEIGHT : 0) };
}

/**
 * Round values about `spacing` pixels apart, each with its distance from the scale's low end.
 * @param {Scale | undefined} scale
 * @param {number} length
 * @param {number} spacing
 */
function ticks(scale, length, spacing) {
  if (!scale) return [];
  const { low, high } = scale;
  const rough = (high - low) * spacing / length;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const digits = Math.max(1, -Math.floor(Math.log10(step) + 1e-9));
  const found = [];
  for (let count = Math.ceil(low / step); count * step <= high; count++) {
    const [value, at] = [count * step, (count * step - low) / (high - low) * length];
    if (Math.abs(value) <= 1) found.push({ at, text: signed(value, digits), isZero: !count });
  }
  return found;
}

/**
 * @param {Pen} pen
 * @param {Frame} frame
 */
export function paintGrid(pen, { width, height, across, up }) {
  for (const { at, isZero } of ticks(across, width, 60)) {
    pen.line([[at, 0], [at, height]], isZero ? "muted" : "rule", 0.6);
  }
  for (const { at, isZero } of ticks(up, height, 40)) {
    pen.line([[0, height - at], [width, height - at]], isZero ? "muted" : "rule", 0.6);
  }
}

/**
 * As many of a pole's words as fit. Right-to-left words are isolated, to keep the arrow's side.
 * @param {string[]} words
 * @param {number} room
 */
function poleText(words, room) {
  const shown = words.map(labelText).map((w) => RIGHT_TO_LEFT.test(w) ? `\u2068${w}\u2069` : w);
  let count = Math.min(shown.length, 12);
  while (count > 1 && textWidth(shown.slice(0, count).join(", "), true) > room) count--;
  return shown.slice(0, count).join(", ") +
    (count < shown.length ? ` +${shown.length - count}` : "");
}

/**
 * Draw the ticks' values and the poles over the words, and keep labels off them.
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {Occupancy} occupancy
 */
export function paintScales(pen, frame, occupancy) {
  const { width, height, across, up } = frame;
  if (!across) return;
  const { left, bottom } = plotArea(frame);
  const margins = [{ x: 0, y: bottom, width, height }, { x: 0, y: 0, width: left, height }];
  pen.boxes(margins, "paper");
  for (const box of margins) occupancy.take(box, 0);
  pen.line([[left, 0], [left, bottom], [width, bottom]], "muted", 0.6);
  for (const { at, text } of ticks(across, width, 60)) {
    const half = textWidth(text, false) / 2;
    if (at > left + half && at < width - half) {
      pen.text(text, [at - half, bottom + 11], "muted", false);
    }
  }
  for (const { at, text } of ticks(up, height, 40)) {
    const [x, y] = [left - 5 - textWidth(text, false), height - at];
    if (y > 7 && y < bottom - 4) pen.text(text, [x, y], "muted", false);
  }

  const room = (width - left) / 4;
  /** @type {[string | undefined, number, number][]} */
  const poles = [
    [`← ${poleText(across.second, room)}`, 0, 0.5],
    [`${poleText(across.first, room)} →`, 1, 0.5],
    [up && `↑ ${poleText(up.first, 2 * room)}`, 0.5, 0],
    [up && `↓ ${poleText(up.second, 2 * room)}`, 0.5, 1],
  ];
  for (const [text, right, down] of poles) {
    if (!text) continue;
    const size = { width: textWidth(text, true) + 14, height: 24 };
    const x = left + 4 + right * (width - left - size.width - 8);
    const box = { x, y: 4 + down * (bottom - size.height - 8), ...size };
    pen.boxes([box], "bar");
    pen.text(text, [box.x + 7, box.y + 12], "ink", true, "bar");
    occupancy.take(box, 2);
  }
}
