import { WHOLE_VIEW } from "./map.js";

/** @import { WordMap } from "./map.js" */

const PICK_PIXELS = 14;
const WHEEL_REST_MS = 120;

/**
 * Let the mouse, fingers and keys move the map.
 * @param {WordMap} map
 * @param {(row: number | undefined) => void} onPick  Gets undefined when the choice is cleared.
 * @param {() => void} onMoved  Called when a movement has ended.
 */
export function addGestures(map, onPick, onMoved) {
  const { canvas } = map;
  /** @type {Map<number, { x: number, y: number }>} */
  const pointers = new Map();
  let [travelled, wheelTimer] = [0, 0];

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A pinch on a trackpad comes as a wheel with Ctrl, in much smaller steps.
    const step = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 0.01 : 0.002);
    map.zoom(Math.exp(-Math.max(-1, Math.min(1, step))), event.offsetX, event.offsetY);
    clearTimeout(wheelTimer);
    wheelTimer = setTimeout(onMoved, WHEEL_REST_MS);
  }, { passive: false });

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
  });

  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = pointers.get(pointerId);
    if (!last) return map.hover(map.wordAt(x, y, PICK_PIXELS));
    pointers.set(pointerId, { x, y });
    travelled += Math.hypot(x - last.x, y - last.y);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    if (!other) return map.pan(x - last.x, y - last.y);
    const gap = (/** @type {typeof last} */ point) =>
      Math.max(1, Math.hypot(point.x - other.x, point.y - other.y));
    map.pan((x - last.x) / 2, (y - last.y) / 2);
    map.zoom(gap({ x, y }) / gap(last), (x + other.x) / 2, (y + other.y) / 2);
  });

  canvas.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (travelled > 5) onMoved();
    else onPick(map.wordAt(event.offsetX, event.offsetY, PICK_PIXELS));
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => map.hover(undefined));

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => map.pan(60, 0),
    ArrowRight: () => map.pan(-60, 0),
    ArrowUp: () => map.pan(0, 60),
    ArrowDown: () => map.pan(0, -60),
    "+": () => map.zoom(1.5),
    "=": () => map.zoom(1.5),
    "-": () => map.zoom(1 / 1.5),
    0: () => map.show({ view: WHOLE_VIEW }),
    Enter: () => onPick(map.wordAt(map.frame.width / 2, map.frame.height / 2, Infinity)),
    Escape: () => onPick(undefined),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  canvas.addEventListener("keyup", onMoved);
}
