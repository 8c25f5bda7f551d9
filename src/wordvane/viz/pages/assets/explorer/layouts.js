import { unpack } from "./data.js";

/** @import { PageData } from "./data.js" */
/** @import { Space, Term } from "./space.js" */

/**
 * @typedef {object} WordAxis
 * @property {string[]} first  The words of the positive pole.
 * @property {string[]} second
 * @property {Float32Array} cosines  Each word's position.
 * @property {number} reach  The cosine at the coordinate 1.
 */

/**
 * Each word's place in the square from -1 to 1, and the axes of words that gave it, if any did.
 * @typedef {{ xs: Float32Array, ys: Float32Array, across?: WordAxis, up?: WordAxis }} Layout
 */

/**
 * Scale one coordinate of every set alike, so that all lie between -1 and 1.
 * @param {Float32Array[]} sets
 */
function fitted(sets) {
  let [low, high] = [Infinity, -Infinity];
  for (const values of sets) {
    for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  const half = (high - low) / 2 || 1;
  return sets.map((values) => values.map((value) => (value - (low + high) / 2) / half));
}

/**
 * Each set's layout for a map that came with the page.
 * @param {PageData} data
 * @param {string} name
 * @returns {Layout[]}
 */
export function storedLayouts({ sets, words: { length } }, name) {
  const pairs = sets.map((set) => unpack(set.maps[name].places, 16, new Int16Array(2 * length)));
  const [xs, ys] = [0, 1].map((offset) =>
    fitted(pairs.map((pair) => Float32Array.from({ length }, (_, row) => pair[2 * row + offset])))
  );
  return sets.map((_, at) => ({ xs: xs[at], ys: ys[at] }));
}

/**
 * An axis in each set, on one scale. As in wv.Axis, it is the first pole's mean unit vector less
 * the second's. Returns undefined if the poles do not differ in any set.
 * @param {Space[]} spaces
 * @param {string[]} words
 * @param {number[][]} poles  The rows of the first pole and of the second.
 * @returns {WordAxis[] | undefined}
 */
export function wordAxes(spaces, words, poles) {
  /** @type {Term[]} */
  const terms = poles.flatMap((rows, at) =>
    rows.map((row) => /** @type {Term} */ ([row, (at ? -1 : 1) / rows.length]))
  );
  const sets = spaces.map((space) => space.cosines(terms));
  let reach = 0;
  for (const cosines of sets) for (const value of cosines) reach = Math.max(reach, Math.abs(value));
  const [first, second] = poles.map((rows) => rows.map((row) => words[row]));
  return reach ? sets.map((cosines) => ({ first, second, cosines, reach })) : undefined;
}

/**
 * A layout on axes of words. Without `up`, the height is the first coordinate of `fallback`.
 * @param {WordAxis} across
 * @param {WordAxis | undefined} up
 * @param {Layout} fallback
 * @returns {Layout}
 */
export function axisLayout(across, up, fallback) {
  const places = (/** @type {WordAxis} */ axis) => axis.cosines.map((value) => value / axis.reach);
  return { xs: places(across), ys: up ? places(up) : fallback.xs, across, up };
}
