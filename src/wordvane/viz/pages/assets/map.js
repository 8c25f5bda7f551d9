import { matchMedia, requestAnimationFrame, ResizeObserver } from "./browser.js";
import { labelText } from "./labels.js";
import { Painter } from "./painter.js";

const MAX_ZOOM = 2000;
const GLIDE_MS = 450;
const PICK_PIXELS = 14;
const MARGIN = 36;

function bounds(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return { middle: (low + high) / 2, span: high - low };
}

/**
 * The map's view and controls. A layout is {xs, ys, axes}, with places in the square from -1 to 1.
 * `onPick` gets a clicked word's row, or undefined when the choice is cleared.
 */
export class WordMap {
  constructor(canvas, words, onPick) {
    this.canvas = canvas;
    this.painter = new Painter(canvas, words);
    this.onPick = onPick;
    this.view = { x: 0, y: 0, zoom: 1 };
    this.marks = new Map();
    this.links = [];
    this.labels = [];
    this.pointers = new Map();
    this.listen();
  }

  /** Change the layout or the view, gliding there from what is on the screen. */
  show({ layout = this.layout, view = this.view, marks = this.marks, links = this.links }) {
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (this.screen && !still) this.glide = { ...this.screen, start: performance.now() };
    Object.assign(this, { layout, view, marks, links, hovered: undefined });
    this.redraw();
  }

  /** The view that holds some rows of a layout, or all of it. */
  viewOf(layout, rows = []) {
    if (!rows.length) return { x: 0, y: 0, zoom: 1 };
    const [across, up] = [layout.xs, layout.ys].map((all) => bounds(rows.map((row) => all[row])));
    const closest = Math.max(1, Math.sqrt(layout.xs.length) / 8);
    const zoom = Math.max(1, Math.min(closest, 1.5 / Math.max(across.span, up.span)));
    return zoom > 1 ? { x: across.middle, y: up.middle, zoom } : { x: 0, y: 0, zoom };
  }

  /** The canvas's size, and the pixels in one unit of the layout. */
  get frame() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const unit = (length) => Math.max(1, length / 2 - MARGIN) * this.view.zoom;
    return { width, height, across: unit(width), up: unit(height) };
  }

  redraw() {
    this.pending ||= requestAnimationFrame(() => {
      this.pending = 0;
      this.draw();
    });
  }

  draw() {
    const { width, height, across, up } = this.frame;
    if (!this.layout || !width || !height) return;
    const toX = (x) => width / 2 + (x - this.view.x) * across;
    const toY = (y) => height / 2 - (y - this.view.y) * up;
    let [xs, ys] = [this.layout.xs.map(toX), this.layout.ys.map(toY)];
    const left = this.glide ? 1 - (performance.now() - this.glide.start) / GLIDE_MS : 0;
    if (left > 0) {
      const share = left * left * (3 - 2 * left);
      xs = xs.map((x, row) => x + share * (this.glide.xs[row] - x));
      ys = ys.map((y, row) => y + share * (this.glide.ys[row] - y));
      this.redraw();
    }
    this.screen = { xs, ys };
    const ends = this.layout.axes;
    const axes = ends && {
      x: toX(0),
      y: toY(0),
      left: `← ${labelText(ends.left)}`,
      right: `${labelText(ends.right)} →`,
      top: ends.top && `↑ ${labelText(ends.top)}`,
      bottom: ends.bottom && `↓ ${labelText(ends.bottom)}`,
    };
    const { marks, links, hovered } = this;
    this.labels = this.painter.paint({ width, height, xs, ys, marks, links, axes, hovered });
    this.canvas.setAttribute("aria-busy", left > 0);
  }

  pan(right, down) {
    const { across, up } = this.frame;
    const within = (value) => Math.max(-1.2, Math.min(1.2, value));
    const { x, y, zoom } = this.view;
    this.view = { x: within(x - right / across), y: within(y + down / up), zoom };
    [this.glide, this.hovered] = [undefined, undefined];
    this.redraw();
  }

  /** Zoom, keeping a point of the canvas in its place. */
  zoom(factor, x = this.frame.width / 2, y = this.frame.height / 2) {
    const zoom = Math.max(0.8, Math.min(MAX_ZOOM, this.view.zoom * factor));
    const drift = 1 - zoom / this.view.zoom;
    this.view = { ...this.view, zoom };
    this.pan((x - this.frame.width / 2) * drift, (y - this.frame.height / 2) * drift);
  }

  showAll() {
    this.show({ view: this.viewOf(this.layout) });
  }

  /** The word whose label is at a point, or else the nearest one within reach. */
  wordAt(x, y, reach) {
    const covers = (box) =>
      x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
    let found = this.labels.find(covers)?.row;
    if (found !== undefined || !this.screen) return found;
    const { xs, ys } = this.screen;
    for (let row = 0, least = reach ** 2; row < xs.length; row++) {
      const squared = (xs[row] - x) ** 2 + (ys[row] - y) ** 2;
      if (squared < least) [found, least] = [row, squared];
    }
    return found;
  }

  listen() {
    const on = (type, handler) => this.canvas.addEventListener(type, handler, { passive: false });
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    on("wheel", (event) => {
      event.preventDefault();
      // A pinch on a trackpad comes as a wheel with Ctrl, in much smaller steps.
      const step = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 0.01 : 0.002);
      this.zoom(Math.exp(-Math.max(-1, Math.min(1, step))), event.offsetX, event.offsetY);
    });
    on("pointerdown", (event) => {
      if (event.button) return;
      this.canvas.setPointerCapture(event.pointerId);
      this.travelled = this.pointers.size ? Infinity : 0;
      this.pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    });
    on("pointermove", (event) => this.move(event));
    on("pointerup", (event) => {
      if (!this.pointers.delete(event.pointerId) || this.travelled > 5) return;
      this.onPick(this.wordAt(event.offsetX, event.offsetY, PICK_PIXELS));
    });
    on("pointercancel", (event) => this.pointers.delete(event.pointerId));
    on("pointerleave", () => this.hover(undefined));
    on("keydown", (event) => this.press(event));
  }

  move({ pointerId, offsetX: x, offsetY: y }) {
    const last = this.pointers.get(pointerId);
    if (!last) return this.hover(this.wordAt(x, y, PICK_PIXELS));
    this.pointers.set(pointerId, { x, y });
    this.travelled += Math.hypot(x - last.x, y - last.y);
    const other = [...this.pointers].find(([id]) => id !== pointerId)?.[1];
    if (!other) return this.pan(x - last.x, y - last.y);
    const gap = (point) => Math.max(1, Math.hypot(point.x - other.x, point.y - other.y));
    this.pan((x - last.x) / 2, (y - last.y) / 2);
    this.zoom(gap({ x, y }) / gap(last), (x + other.x) / 2, (y + other.y) / 2);
  }

  hover(row) {
    if (row === this.hovered) return;
    this.hovered = row;
    this.canvas.style.cursor = row === undefined ? "" : "pointer";
    this.redraw();
  }

  press(event) {
    const { width, height } = this.frame;
    const action = {
      ArrowLeft: () => this.pan(60, 0),
      ArrowRight: () => this.pan(-60, 0),
      ArrowUp: () => this.pan(0, 60),
      ArrowDown: () => this.pan(0, -60),
      "+": () => this.zoom(1.5),
      "=": () => this.zoom(1.5),
      "-": () => this.zoom(1 / 1.5),
      0: () => this.showAll(),
      Enter: () => this.onPick(this.wordAt(width / 2, height / 2, Infinity)),
      Escape: () => this.onPick(undefined),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}
