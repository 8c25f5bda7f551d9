import { LABEL_HEIGHT, labelText, Occupancy } from "./labels.js";
import { textWidth } from "./pens.js";
import { paintGrid, paintScales, plotArea, signed } from "./scales.js";

/** @import { Box } from "./labels.js" */
/** @import { Layout } from "./layouts.js" */
/** @import { Pen, Point } from "./pens.js" */
/** @import { Frame } from "./scales.js" */

/** @typedef {Map<number, "chosen" | "near" | "marked">} Highlights  Each kind names a colour. */
/** @typedef {{ from: number, to: number, arrow?: boolean }} Link */
/** @typedef {Box & { row: number }} Label */

/**
 * All that one picture shows. `xs` and `ys` are in pixels.
 * @typedef {Frame & {
 *   xs: Float32Array, ys: Float32Array, layout: Layout,
 *   highlights: Highlights, links: Link[], hovered?: number,
 * }} Scene
 */

const CROWD = 400; // with more words than this in view, labels keep their distance
const LABEL_DISTANCES = [8, 18, 32, 48, 68, 92];

/** @type {(scene: Scene, row: number) => Point} */
const pointOf = ({ xs, ys }, row) => [xs[row], ys[row]];
/** @type {(center: Point, size?: number) => Box} */
const square = ([x, y], size = 0) => ({
  x: x - size / 2,
  y: y - size / 2,
  width: size,
  height: size,
});

/** Draws the words of a scene with either pen. */
export class Painter {
  /** @param {string[]} words */
  constructor(words) {
    this.words = words;
    this.widths = new Float32Array(words.length);
  }

  /**
   * Draw everything, and return the labels' boxes.
   * @param {Pen} pen
   * @param {Scene} scene
   */
  paint(pen, scene) {
    const { width, height, xs, ys, highlights } = scene;
    const { left, right, bottom } = plotArea(scene);
    const isVisible = (/** @type {number} */ row) =>
      xs[row] >= left && xs[row] < right && ys[row] >= 0 && ys[row] < bottom;
    const visible = [];
    for (let row = 0; row < xs.length; row++) if (isVisible(row)) visible.push(row);
    const highlighted = [...highlights.keys()].filter(isVisible);
    // Marked words are the subject of the map, so the other words are only its background.
    const hasMarks = highlighted.some((row) => highlights.get(row) === "marked");

    pen.boxes([{ x: 0, y: 0, width, height }], "paper");
    paintGrid(pen, scene);
    const size = visible.length > 4000 ? 1.8 : visible.length > CROWD ? 2.6 : 3.6;
    const alpha = (visible.length > 4000 ? 0.5 : 0.75) * (hasMarks ? 0.5 : 1);
    pen.boxes(visible.map((row) => square(pointOf(scene, row), size)), "dot", alpha);
    for (const link of scene.links) paintLink(pen, scene, link);
    const occupancy = new Occupancy(width, height);
    paintScales(pen, scene, occupancy);

    const labels = this.paintHighlights(pen, scene, highlighted, occupancy);
    if (!hasMarks || visible.length <= CROWD) {
      const others = visible.filter((row) => !highlights.has(row));
      labels.push(...this.paintLabels(pen, scene, others, occupancy));
    }
    if (scene.hovered !== undefined) this.paintHover(pen, scene, scene.hovered, labels);
    return labels;
  }

  /** @type {(pen: Pen, scene: Scene, rows: number[], occupancy: Occupancy) => Label[]} */
  paintHighlights(pen, scene, rows, occupancy) {
    const colorOfRow = (/** @type {number} */ row) => scene.highlights.get(row) ?? "ink";
    for (const row of rows.toReversed()) {
      pen.dot(pointOf(scene, row), colorOfRow(row) === "chosen" ? 5.5 : 4, colorOfRow(row));
      occupancy.take(square(pointOf(scene, row)), 2);
    }
    const labels = rows.flatMap((row) => {
      const width = textWidth(labelText(this.words[row]), true);
      const box = occupancy.near(...pointOf(scene, row), width, LABEL_DISTANCES, 12);
      if (box) occupancy.take(box, 0);
      return box ? [{ ...box, row }] : [];
    });
    for (const { x, y, width, height, row, distance } of labels) {
      const [fromX, fromY] = pointOf(scene, row);
      const endX = Math.max(x, Math.min(x + width, fromX));
      const endY = Math.max(y, Math.min(y + height, fromY));
      const isBeside = distance === LABEL_DISTANCES[0];
      if (!isBeside) pen.line([[fromX, fromY], [endX, endY]], colorOfRow(row), 0.7);
    }
    for (const label of labels) {
      this.write(pen, label, colorOfRow(label.row), true);
      occupancy.take(label, 5);
    }
    return labels;
  }

  /**
   * Label the commonest words that have room, so that zooming in brings out rarer ones.
   * @type {Painter["paintHighlights"]}
   */
  paintLabels(pen, scene, rows, occupancy) {
    const crowded = rows.length > CROWD;
    const labels = [];
    if (!crowded) { for (const row of rows) occupancy.take(square(pointOf(scene, row)), 0); }
    for (const row of rows) {
      const [x, y] = [scene.xs[row], scene.ys[row]];
      if (crowded && !occupancy.isFreeAt(x, y)) continue;
      this.widths[row] ||= textWidth(labelText(this.words[row]), false);
      const box = occupancy.near(x, y, this.widths[row], [5], crowded ? 1 : 8);
      if (!box) continue;
      occupancy.take(box, crowded ? 9 : 1);
      labels.push({ ...box, row });
    }
    for (const label of labels) {
      pen.dot(pointOf(scene, label.row), 2, "muted");
      this.write(pen, label, scene.highlights.size ? "muted" : "ink", false);
    }
    return labels;
  }

  /** @type {(pen: Pen, scene: Scene, row: number, labels: Label[]) => void} */
  paintHover(pen, scene, row, labels) {
    const [x, y] = pointOf(scene, row);
    pen.dot([x, y], 4.5, "ink");
    const { across, up } = scene.layout;
    if (!across && labels.some((label) => label.row === row)) return;
    const values = [across, up].flatMap((axis) => axis ? [signed(axis.cosines[row], 3)] : []);
    const word = labelText(this.words[row]);
    const text = across ? `\u2068${word}\u2069  ${values.join(", ")}` : word;
    const width = textWidth(text, true);
    const [left, top] = [Math.min(x + 8, scene.width - width - 4), Math.max(4, y - 28)];
    pen.boxes([{ x: left - 4, y: top - 3, width: width + 8, height: LABEL_HEIGHT + 6 }], "bar");
    pen.text(text, [left, top + LABEL_HEIGHT / 2], "ink", true, "bar");
  }

  /** @type {(pen: Pen, label: Label, color: string, bold: boolean) => void} */
  write(pen, { x, y, row }, color, bold) {
    pen.text(labelText(this.words[row]), [x, y + LABEL_HEIGHT / 2], color, bold);
  }
}

/** @type {(pen: Pen, scene: Scene, link: Link) => void} */
function paintLink(pen, scene, { from, to, arrow }) {
  const [start, end] = [pointOf(scene, from), pointOf(scene, to)];
  if (!arrow) return pen.line([start, end], "near", 1, 0.3);
  const angle = Math.atan2(end[1] - start[1], end[0] - start[0]);
  /** @type {(length: number, turn: number) => Point} */
  const back = (length, turn) => [
    end[0] - length * Math.cos(angle + turn),
    end[1] - length * Math.sin(angle + turn),
  ];
  pen.line([start, back(7, 0)], "chosen", 1.5);
  pen.line([back(16, 0.28), back(7, 0), back(16, -0.28)], "chosen", 1.5);
}
