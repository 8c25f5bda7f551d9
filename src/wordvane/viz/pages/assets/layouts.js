import { decode } from "./space.js";

/** Scale one coordinate of every set alike, so that all lie between -1 and 1. */
function fitted(sets, keepZero) {
  let [low, high] = [Infinity, -Infinity];
  for (const values of sets) {
    for (const value of values) {
      low = Math.min(low, keepZero ? -Math.abs(value) : value);
      high = Math.max(high, keepZero ? Math.abs(value) : value);
    }
  }
  const half = (high - low) / 2 || 1;
  return sets.map((values) => values.map((value) => (value - (low + high) / 2) / half));
}

/** Each set's layout for a map that came with the page. */
export function storedLayouts(sets, name) {
  const pairs = sets.map((set) => decode(set.maps[name].places, 16));
  const column = (offset) => (pair) =>
    Float32Array.from({ length: pair.length / 2 }, (_, row) => pair[2 * row + offset]);
  const [xs, ys] = [0, 1].map((offset) => fitted(pairs.map(column(offset)), false));
  return sets.map((set, at) => {
    const shares = set.maps[name].shares?.map((share) => `${(100 * share).toFixed(1)}%`);
    const caption = shares
      ? `The first two principal components, with ${shares.join(" and ")} of the variance.`
      : "t-SNE: similar words lie close; long distances mean nothing.";
    return { xs: xs[at], ys: ys[at], caption };
  });
}

/**
 * Each set's layout on axes between ends, each {text, rows}. With no bottom and top, the height
 * is taken from the `fallback` layouts. Returns undefined if an axis has no length in any set.
 */
export function axisLayouts(spaces, { left, right, bottom, top }, fallback) {
  const along = (from, to) => {
    const mean = (end, sign) => end.rows.map((row) => [row, sign / end.rows.length]);
    const terms = [...mean(to, 1), ...mean(from, -1)];
    const cosines = spaces.map((space) => space.cosines(space.direction(terms)));
    const largest = (most, value) => Math.max(most, Math.abs(value));
    const reach = cosines.reduce((most, values) => values.reduce(largest, most), 0);
    const words = `${to.text} − ${from.text} (±${reach.toFixed(2)})`;
    return { places: fitted(cosines, true), reach, words };
  };
  const across = along(left, right);
  const up = top.rows.length ? along(bottom, top) : undefined;
  if (!across.reach || up?.reach === 0) return;
  return spaces.map((_, at) => ({
    xs: across.places[at],
    ys: up ? up.places[at] : fallback[at].xs,
    axes: { left: left.text, right: right.text, bottom: bottom.text, top: top.text },
    caption: `Across: the cosine with ${across.words}. ` +
      `Up: ${up ? `the cosine with ${up.words}` : "the first principal component"}.`,
  }));
}
