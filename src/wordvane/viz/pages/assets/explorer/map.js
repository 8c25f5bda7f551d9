import { Painter } from "./painter.js";
import { CanvasPen } from "./pens.js";
import { plotArea } from "./scales.js";

/** @import { Layout, WordAxis } from "./layouts.js" */
/** @import { Highlights, Label, Link, Scene } from "./painter.js" */
/** @import { Frame } from "./scales.js" */

/**
 * Its middle is a place of the layout. The height is zoomed `stretch` times as much as the width.
 * @typedef {{ x: number, y: number, zoom: number, stretch: number }} View
 */

const [MIN_ZOOM, MAX_ZOOM] = [0.8, 2000];
const GLIDE_MS = 450;
const MARGIN = 36;

/** @type {View} */
export const WHOLE_VIEW = { x: 0, y: 0, zoom: 1, stretch: 1 };

/** @type {(value: number, low: number, high: number) => number} */
const clamped = (value, low, high) => Math.max(low, Math.min(high, value));

/** @type {(view: View) => View} */
function allowedView({ x, y, zoom, stretch }) {
  const within = (/** @type {number} */ value) => clamped(value, -1.2, 1.2);
  return {
    x: within(x),
    y: within(y),
    zoom: clamped(zoom, MIN_ZOOM, MAX_ZOOM),
    stretch: clamped(stretch, 0.02, 50),
  };
}

/**
 * The view that holds some rows of a layout, or all of it.
 * @param {Layout} layout
 * @param {number[]} rows
 * @returns {View}
 */
export function viewOf(layout, rows) {
  if (!rows.length) return WHOLE_VIEW;
  const [across, up] = [layout.xs, layout.ys].map((all) => {
    const values = Float32Array.from(rows, (row) => all[row]).sort();
    const [low, high] = [values[0], values[values.length - 1]];
    return { middle: (low + high) / 2, span: high - low };
  });
  const closest = Math.max(layout.across ? 4 : 1, Math.sqrt(layout.xs.length) / 8);
  const [wide, tall] = [across, up].map(({ span }) => clamped(1.5 / span, 1, closest));
  const middle = { x: across.middle, y: up.middle };
  // Typed axes have their own ticks, so each can fill the map. Other layouts keep their shape.
  if (layout.across) return { ...middle, zoom: wide, stretch: tall / wide };
  const zoom = Math.min(wide, tall);
  return zoom > 1 ? { ...middle, zoom, stretch: 1 } : WHOLE_VIEW;
}

/** The map on its canvas: what is in view, and where each word is drawn. */
export class WordMap {
  view = WHOLE_VIEW;
  /** @type {Highlights} */
  highlights = new Map();
  /** @type {Link[]} */
  links = [];
  /** @type {Label[]} */
  labels = [];
  /** @type {number | undefined} */
  hovered;
  /** @type {Scene | undefined} The last one drawn. */
  scene;
  /** @type {{ from: Scene, start: number } | undefined} */
  glide;
  pending = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {string[]} words
   * @param {Layout} layout
   * @param {(frame: Frame) => void} onFrame  Called whenever the range in view may have changed.
   */
  constructor(canvas, words, layout, onFrame) {
    this.canvas = canvas;
    this.painter = new Painter(words);
    this.layout = layout;
    this.onFrame = onFrame;
    new ResizeObserver(() => {
      const { width, height } = this.frame;
      if (width !== this.scene?.width || height !== this.scene.height) this.redraw();
    }).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  /**
   * Change what is shown, gliding there from what is on the screen.
   * @param {{ view: View, layout?: Layout, highlights?: Highlights, links?: Link[] }} changes
   */
  show(changes) {
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (this.scene && !still) this.glide = { from: this.scene, start: performance.now() };
    Object.assign(this, changes, { view: allowedView(changes.view), hovered: undefined });
    this.redraw();
  }

  /** The canvas's size, the pixels in one unit of the layout, and the axes' ranges. */
  get frame() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { x, y, zoom, stretch } = this.view;
    const ticks = this.layout.up ? 24 : 0;
    const unitX = Math.max(1, width / 2 - MARGIN - ticks) * zoom;
    const unitY = Math.max(1, height / 2 - MARGIN) * zoom * stretch;
    /** @type {(axis: WordAxis | undefined, middle: number, half: number) => Frame["across"]} */
    const scale = (axis, middle, half) =>
      axis && { ...axis, low: (middle - half) * axis.reach, high: (middle + half) * axis.reach };
    const across = scale(this.layout.across, x, width / 2 / unitX);
    return {
      width,
      height,
      unitX,
      unitY,
      across,
      up: scale(this.layout.up, y, height / 2 / unitY),
    };
  }

  /**
   * The scene at rest, with each word's place in pixels.
   * @returns {Scene}
   */
  settledScene() {
    const { frame, view, layout, highlights, links } = this;
    const { width, height, unitX, unitY } = frame;
    const xs = layout.xs.map((x) => width / 2 + (x - view.x) * unitX);
    const ys = layout.ys.map((y) => height / 2 - (y - view.y) * unitY);
    return { ...frame, xs, ys, layout, highlights, links };
  }

  /**
   * Those of some rows that are in view, and not at its very edge.
   * @param {number[]} rows
   */
  inView(rows) {
    const scene = this.settledScene();
    const [{ xs, ys }, { left, right, bottom }] = [scene, plotArea(scene)];
    return rows.filter((row) =>
      xs[row] > left + 8 && xs[row] < right - 8 && ys[row] > 8 && ys[row] < bottom - 8
    );
  }

  redraw() {
    this.onFrame(this.frame);
    this.pending ||= requestAnimationFrame(() => {
      this.pending = 0;
      this.draw();
    });
  }

  draw() {
    const scene = { ...this.settledScene(), hovered: this.hovered };
    if (!scene.width || !scene.height) return;
    const left = this.glide ? 1 - (performance.now() - this.glide.start) / GLIDE_MS : 0;
    if (this.glide && left > 0) {
      const [{ from }, share] = [this.glide, left * left * (3 - 2 * left)];
      scene.xs = scene.xs.map((x, row) => x + share * (from.xs[row] - x));
      scene.ys = scene.ys.map((y, row) => y + share * (from.ys[row] - y));
      this.redraw();
    }
    this.scene = scene;
    const pen = new CanvasPen(this.canvas, scene.width, scene.height, devicePixelRatio);
    this.labels = this.painter.paint(pen, scene);
    this.canvas.setAttribute("aria-busy", `${left > 0}`);
  }

  /** @type {(right: number, down: number) => void} */
  pan(right, down) {
    const [{ unitX, unitY }, { x, y }] = [this.frame, this.view];
    this.view = allowedView({ ...this.view, x: x - right / unitX, y: y + down / unitY });
    [this.glide, this.hovered] = [undefined, undefined];
    this.redraw();
  }

  /**
   * Zoom, keeping a point of the canvas in its place.
   * @param {number} factor
   */
  zoom(factor, x = this.frame.width / 2, y = this.frame.height / 2) {
    const zoom = clamped(this.view.zoom * factor, MIN_ZOOM, MAX_ZOOM);
    const drift = 1 - zoom / this.view.zoom;
    this.view = { ...this.view, zoom };
    this.pan((x - this.frame.width / 2) * drift, (y - this.frame.height / 2) * drift);
  }

  /**
   * The word whose label is at a point, or else the nearest one within reach.
   * @type {(x: number, y: number, reach: number) => number | undefined}
   */
  wordAt(x, y, reach) {
    let found = this.labels.find((box) =>
      x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height
    )?.row;
    if (found !== undefined || !this.scene) return found;
    const { xs, ys } = this.scene;
    for (let row = 0, least = reach ** 2; row < xs.length; row++) {
      const squared = (xs[row] - x) ** 2 + (ys[row] - y) ** 2;
      if (squared < least) [found, least] = [row, squared];
    }
    return found;
  }

  /** @param {number | undefined} row */
  hover(row) {
    if (row === this.hovered) return;
    this.hovered = row;
    this.canvas.style.cursor = row === undefined ? "" : "pointer";
    this.redraw();
  }
}
