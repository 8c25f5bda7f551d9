import { getComputedStyle } from "./browser.js";
import { LABEL_HEIGHT, labelText, Room } from "./labels.js";

const FONT = 'system-ui, "Segoe UI", "Liberation Sans", sans-serif';
const CROWD = 400; // with more words than this in view, labels keep their distance

/** Draws the words on a 2D canvas, given their places in pixels. */
export class Painter {
  constructor(canvas, words) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.words = words;
    this.widths = new Float32Array(words.length);
  }

  /** Draw everything, and return the labels' boxes, each with its row. */
  paint({ width, height, xs, ys, marks, links, axes, hovered }) {
    const { canvas, pen } = this;
    const ratio = globalThis.devicePixelRatio;
    [canvas.width, canvas.height] = [Math.round(width * ratio), Math.round(height * ratio)];
    pen.scale(ratio, ratio);
    pen.lineJoin = "round";
    pen.textBaseline = "middle";
    const style = getComputedStyle(canvas);
    this.color = (name) => style.getPropertyValue(`--${name}`);
    this.room = new Room(width, height);

    const visible = [];
    for (let row = 0; row < xs.length; row++) {
      if (xs[row] >= 0 && xs[row] < width && ys[row] >= 0 && ys[row] < height) visible.push(row);
    }
    const size = visible.length > 4000 ? 1.8 : visible.length > CROWD ? 2.6 : 3.6;
    pen.fillStyle = this.color("dot");
    pen.globalAlpha = visible.length > 4000 ? 0.5 : 0.75;
    for (const row of visible) pen.fillRect(xs[row] - size / 2, ys[row] - size / 2, size, size);
    pen.globalAlpha = 1;

    if (axes) this.paintAxes(axes, width, height);
    for (const { from, to, arrow } of links) this.link(xs[from], ys[from], xs[to], ys[to], arrow);
    const shown = [...marks].filter(([row]) => visible.includes(row));
    const labels = [
      ...this.paintMarks(shown, xs, ys),
      ...this.paintLabels(visible.filter((row) => !marks.has(row)), xs, ys, shown.length > 0),
    ];
    if (hovered !== undefined) this.paintHover(hovered, xs[hovered], ys[hovered], labels, width);
    return labels;
  }

  paintMarks(marks, xs, ys) {
    for (const [row, kind] of marks.toReversed()) {
      this.dot(xs[row], ys[row], kind === "chosen" ? 5.5 : 4, kind);
      this.room.take({ x: xs[row], y: ys[row], width: 0, height: 0 }, 2);
    }
    this.pen.font = `600 13px ${FONT}`;
    const labels = marks.flatMap(([row, kind]) => {
      const width = this.pen.measureText(labelText(this.words[row])).width;
      const box = this.room.near(xs[row], ys[row], width, [8, 18, 32, 48, 68, 92], 12);
      if (box) this.room.take(box, 0);
      return box ? [{ ...box, row, kind }] : [];
    });
    for (const { x, y, width, height, row, kind } of labels.filter((box) => box.distance > 8)) {
      const endX = Math.max(x, Math.min(x + width, xs[row]));
      const endY = Math.max(y, Math.min(y + height, ys[row]));
      this.line([[xs[row], ys[row]], [endX, endY]], kind, 0.7);
    }
    for (const box of labels) {
      this.write(labelText(this.words[box.row]), box, box.kind);
      this.room.take(box, 5);
    }
    return labels;
  }

  /** Label the commonest words that have room, so that zooming in brings out rarer ones. */
  paintLabels(rows, xs, ys, subdued) {
    const crowded = rows.length > CROWD;
    const labels = [];
    this.pen.font = `12px ${FONT}`;
    if (!crowded) {
      for (const row of rows) this.room.take({ x: xs[row], y: ys[row], width: 0, height: 0 }, 0);
    }
    for (const row of rows) {
      if (crowded && !this.room.isFreeAt(xs[row], ys[row])) continue;
      this.widths[row] ||= this.pen.measureText(labelText(this.words[row])).width;
      const box = this.room.near(xs[row], ys[row], this.widths[row], [5], crowded ? 1 : 8);
      if (!box) continue;
      this.room.take(box, crowded ? 9 : 1);
      labels.push({ ...box, row });
    }
    for (const box of labels) {
      this.dot(xs[box.row], ys[box.row], 2, "muted");
      this.write(labelText(this.words[box.row]), box, subdued ? "muted" : "ink");
    }
    return labels;
  }

  paintHover(row, x, y, labels, canvasWidth) {
    this.dot(x, y, 4.5, "ink");
    if (labels.some((box) => box.row === row)) return;
    const text = labelText(this.words[row]);
    this.pen.font = `600 13px ${FONT}`;
    const width = this.pen.measureText(text).width;
    const box = { x: Math.min(x + 8, canvasWidth - width - 4), y: Math.max(4, y - 24) };
    this.pen.fillStyle = this.color("bar");
    this.pen.fillRect(box.x - 4, box.y - 3, width + 8, LABEL_HEIGHT + 6);
    this.write(text, box, "ink", "bar");
  }

  /** Lines through zero, with each end's words and the cosine at the canvas's edge. */
  paintAxes({ x, y, left, right, bottom, top }, width, height) {
    this.line([[x, 0], [x, height]], "muted", 0.6);
    if (top) this.line([[0, y], [width, y]], "muted", 0.6);
    this.pen.font = `600 13px ${FONT}`;
    const ends = [[left, 0, 0.5], [right, 1, 0.5], [top, 0.5, 0], [bottom, 0.5, 1]];
    for (const [text, across, down] of ends.filter(([text]) => text)) {
      const box = { width: this.pen.measureText(text).width + 14, height: 24 };
      box.x = 6 + across * (width - box.width - 12);
      box.y = 2 + down * (height - box.height - 4);
      this.pen.fillStyle = this.color("bar");
      this.pen.fillRect(box.x, box.y, box.width, box.height);
      this.write(text, { x: box.x + 7, y: box.y + 5 }, "ink", "bar");
      this.room.take(box, 2);
    }
  }

  link(x, y, toX, toY, arrow) {
    if (!arrow) {
      this.pen.globalAlpha = 0.3;
      this.line([[x, y], [toX, toY]], "near", 1);
      this.pen.globalAlpha = 1;
      return;
    }
    const angle = Math.atan2(toY - y, toX - x);
    const back = (length, turn) => [
      toX - length * Math.cos(angle + turn),
      toY - length * Math.sin(angle + turn),
    ];
    this.line([[x, y], back(7, 0)], "chosen", 1.5);
    this.line([back(16, 0.28), back(7, 0), back(16, -0.28)], "chosen", 1.5);
  }

  line(points, color, width) {
    const { pen } = this;
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
    [pen.strokeStyle, pen.lineWidth] = [this.color(color), width];
    pen.stroke();
  }

  dot(x, y, radius, color) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.fillStyle = this.color(color);
    this.pen.fill();
  }

  write(text, { x, y }, color, halo = "paper") {
    const { pen } = this;
    [pen.strokeStyle, pen.fillStyle, pen.lineWidth] = [this.color(halo), this.color(color), 3.5];
    pen.strokeText(text, x, y + LABEL_HEIGHT / 2);
    pen.fillText(text, x, y + LABEL_HEIGHT / 2);
  }
}
