// All that a user has asked for, and its place in the URL's fragment.

import { WHOLE_VIEW } from "./map.js";

/** @import { View } from "./map.js" */
/** @import { Vocabulary } from "./vocabulary.js" */

/**
 * Words are spelt as the vectors have them, or as they were typed if the page lacks them.
 * @typedef {object} State
 * @property {string} word
 * @property {string[]} analogy  Three words, or none.
 * @property {boolean} keepInputs
 * @property {"word" | "analogy" | "marks"} shown  Whose answer the map highlights, if any.
 * @property {string[]} marks
 * @property {string[]} left
 * @property {string[]} right
 * @property {string[]} bottom
 * @property {string[]} top
 * @property {number} set
 * @property {string} layout  "tsne", "pca" or "axes", or empty for the page's choice.
 * @property {View | undefined} view
 */

export const POLES = /** @type {const} */ (["left", "right", "bottom", "top"]);
export const ANALOGY_BOXES = ["a", "b", "c"];

/**
 * The state that a fragment describes. Whatever makes no sense in it is left at its default.
 * @param {string} fragment
 * @param {Vocabulary} vocabulary
 * @param {string[]} setNames
 * @returns {State}
 */
export function readState(fragment, vocabulary, setNames) {
  const given = new URLSearchParams(fragment.replace(/^#/, ""));
  const wordsOf = (/** @type {string} */ key) => {
    const parts = given.getAll(key).flatMap((w) => vocabulary.rows.has(w) ? [w] : w.split(","));
    return [...new Set(parts)].filter(Boolean);
  };
  const analogy = ANALOGY_BOXES.map((key) => given.get(key) ?? "");
  const [x, y, zoom, stretch = 1] = (given.get("view") ?? "").split(",").map(Number);
  const [left, right, bottom, top] = POLES.map(wordsOf);
  const [word, set] = [given.get("word") ?? "", given.get("set") ?? ""];
  const show = given.get("show");
  const named = setNames.findIndex((name) => name.toLowerCase() === set.toLowerCase());
  return {
    word,
    analogy: analogy.some(Boolean) ? analogy : [],
    keepInputs: given.get("inputs") === "allow",
    shown: show === "analogy" || show === "marks" ? show : word ? "word" : "analogy",
    marks: wordsOf("marks"),
    ...{ left, right, bottom, top },
    set: /^[12]$/.test(set) ? Math.min(Number(set), setNames.length) - 1 : Math.max(0, named),
    layout: given.get("map") ?? (left.length ? "axes" : ""),
    view: [x, y, zoom, stretch].every(Number.isFinite) ? { x, y, zoom, stretch } : undefined,
  };
}

/** @param {State} state */
function fragmentOf(state) {
  /** @type {string[]} */
  const fields = [];
  /** @type {(key: string, ...values: (string | false | undefined)[]) => void} */
  const add = (key, ...values) => {
    const words = values.filter((value) => typeof value === "string").filter(Boolean);
    // A list is joined by commas, unless one of its words has a comma itself.
    const encoded = words.map((word) => encodeURIComponent(word.toWellFormed()));
    const separator = words.some((word) => word.includes(",")) ? `&${key}=` : ",";
    if (words.length) fields.push(`${key}=${encoded.join(separator)}`);
  };
  add("word", state.word);
  state.analogy.forEach((word, at) => add(ANALOGY_BOXES[at], word));
  add("inputs", state.keepInputs && "allow");
  const isEvident = state.shown === (state.word ? "word" : "analogy");
  add("show", !isEvident && Boolean(state.word || state.analogy.length) && state.shown);
  add("marks", ...state.marks);
  for (const pole of POLES) add(pole, ...state[pole]);
  add("set", state.set > 0 && `${state.set + 1}`);
  add("map", state.layout);
  const { x, y, zoom, stretch } = state.view ?? WHOLE_VIEW;
  const numbers = stretch === 1 ? [x, y, zoom] : [x, y, zoom, stretch];
  const isPlain = !fields.length && `${numbers}` === "0,0,1";
  if (!isPlain) add("view", ...numbers.map((value) => `${Number(value.toFixed(6))}`));
  return `#${fields.join("&")}`;
}

/**
 * Put the state into the address bar, as a new step for Back or in place of the last.
 * @param {State} state
 * @param {"push" | "replace"} how
 */
export function storeState(state, how) {
  const fragment = fragmentOf(state);
  if (fragment === (location.hash || "#")) return;
  try {
    history[`${how}State`](null, "", fragment);
  } catch (error) {
    // A notebook's frame has no address of its own, and browsers refuse too many changes at once.
    if (!(error instanceof DOMException)) throw error;
  }
}
