// Two ways to draw the same shapes: on a canvas, and as SVG in which words stay text.

/** @import { Box } from "./labels.js" */
/** @typedef {[x: number, y: number]} Point */
/** @typedef {CanvasPen | SvgPen} Pen */

const FONT = 'system-ui, "Segoe UI", "Liberation Sans", sans-serif';
const HALO = 3.5;

const fontOf = (/** @type {boolean} */ bold) => `${bold ? "600 13px" : "12px"} ${FONT}`;
const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/**
 * @param {string} text
 * @param {boolean} bold
 */
export function textWidth(text, bold) {
  ruler.font = fontOf(bold);
  return ruler.measureText(text).width;
}

/** @param {string} name  One of the style sheet's colours. */
function colorOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

export class CanvasPen {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} width
   * @param {number} height
   * @param {number} ratio  The canvas's pixels in one unit of `width`.
   */
  constructor(canvas, width, height, ratio) {
    [canvas.width, canvas.height] = [Math.round(width * ratio), Math.round(height * ratio)];
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.context.scale(ratio, ratio);
    Object.assign(this.context, { lineJoin: "round", textBaseline: "middle", direction: "ltr" });
    /** @type {Record<string, string>} */
    this.colors = {};
  }

  /**
   * @param {string} color
   * @param {number} alpha
   */
  use(color, alpha = 1) {
    this.context.fillStyle = this.context.strokeStyle = this.colors[color] ??= colorOf(color);
    this.context.globalAlpha = alpha;
    return this.context;
  }

  /** @type {(boxes: Box[], color: string, alpha?: number) => void} */
  boxes(boxes, color, alpha = 1) {
    const context = this.use(color, alpha);
    for (const { x, y, width, height } of boxes) context.fillRect(x, y, width, height);
  }

  /** @type {(points: Point[], color: string, width: number, alpha?: number) => void} */
  line(points, color, width, alpha = 1) {
    const context = this.use(color, alpha);
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x, y);
    context.lineWidth = width;
    context.stroke();
  }

  /** @type {(center: Point, radius: number, color: string) => void} */
  dot([x, y], radius, color) {
    const context = this.use(color);
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
  }

  /** @type {(text: string, start: Point, color: string, bold: boolean, halo?: string) => void} */
  text(text, [x, y], color, bold, halo = "paper") {
    Object.assign(this.context, { font: fontOf(bold), lineWidth: HALO });
    this.use(halo).strokeText(text, x, y);
    this.use(color).fillText(text, x, y);
  }
}

const short = (/** @type {number} */ value) => Number(value.toFixed(2));

export class SvgPen {
  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.root = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    const size = { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT };
    for (const [name, value] of Object.entries(size)) this.root.setAttribute(name, `${value}`);
  }

  /**
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   * @param {string} text
   */
  add(tag, attributes, text = "") {
    const shape = document.createElementNS(this.root.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) {
      shape.setAttribute(name, `${typeof value === "number" ? short(value) : value}`);
    }
    // XML allows neither control characters nor halves of a character.
    shape.textContent = text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd");
    this.root.append(shape, "\n");
  }

  /** @type {CanvasPen["boxes"]} */
  boxes(boxes, color, alpha = 1) {
    const squares = boxes.map(({ x, y, width, height }) =>
      `M${short(x)} ${short(y)}h${short(width)}v${short(height)}h${short(-width)}z`
    );
    this.add("path", { d: squares.join(""), fill: colorOf(color), opacity: alpha });
  }

  /** @type {CanvasPen["line"]} */
  line(points, color, width, alpha = 1) {
    const look = { fill: "none", stroke: colorOf(color), "stroke-width": width, opacity: alpha };
    this.add("polyline", { points: points.flat().map(short).join(" "), ...look });
  }

  /** @type {CanvasPen["dot"]} */
  dot([cx, cy], r, color) {
    this.add("circle", { cx, cy, r, fill: colorOf(color) });
  }

  /** @type {CanvasPen["text"]} */
  text(text, [x, y], color, bold, halo = "paper") {
    const font = { "font-size": bold ? 13 : 12, "font-weight": bold ? 600 : 400 };
    const outline = { stroke: colorOf(halo), "stroke-width": HALO, "stroke-linejoin": "round" };
    const look = { fill: colorOf(color), ...font, ...outline, "paint-order": "stroke" };
    this.add("text", { x, y: y + 4, ...look }, text);
  }

  toString() {
    return new XMLSerializer().serializeToString(this.root);
  }
}
