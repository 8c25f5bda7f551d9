// Showing answers beside the map: statuses, ranked lists, the table of positions and the caption.

import { byId, element, isolated, listed, textOf } from "./dom.js";
import { downloadCsv } from "./downloads.js";
import { plotArea, signed } from "./scales.js";

/** @import { Part } from "./dom.js" */
/** @import { Legend, Table } from "./downloads.js" */
/** @import { Layout } from "./layouts.js" */
/** @import { Ranked, Status } from "./queries.js" */
/** @import { Frame } from "./scales.js" */

/** @type {(form: string, status: Status) => void} */
export function showStatus(form, { message, failed, caveat }) {
  const note = caveat ? [" ", element("span", { className: "caveat" }, caveat)] : [];
  byId(`${form}-status`).replaceChildren(...message, ...note);
  byId(`${form}-status`).classList.toggle("problem", Boolean(failed));
}

/**
 * Repeat warnings above the map, since the panel may have scrolled away from them.
 * @param {Status[]} statuses
 */
export function showWarnings(statuses) {
  const failed = statuses.filter((status) => status.failed);
  byId("warnings").textContent = failed.map((status) => textOf(status.message)).join(" ");
}

/**
 * All that a status warns of, as an export's notes.
 * @param {Status} status
 */
export const notesOf = (
  { message, failed, caveat },
) => [failed ? textOf(message) : "", caveat ?? ""];

/** @type {(id: string, table: Table, legend: Legend) => void} */
function offerCsv(id, table, legend) {
  const onclick = () => downloadCsv(table, id, legend);
  Object.assign(byId(`${id}-csv`), { hidden: table.length < 2, onclick });
}

/**
 * @param {string} id
 * @param {Ranked[]} ranked
 * @param {Record<string, string>} question  The words that were asked about, for the CSV.
 * @param {Legend} legend
 * @param {(word: string) => void} onChoose
 */
export function showRanking(id, ranked, question, legend, onChoose) {
  byId(id).replaceChildren(...ranked.map(({ word, cosine, onMap, inBothSets }) => {
    const notes = [onMap ? "" : "not on the map", inBothSets ? "" : `${legend.set} only`];
    const note = notes.filter(Boolean).join("; ");
    const button = element(
      "button",
      onMap ? { onclick: () => onChoose(word) } : { ariaDisabled: "true" },
      isolated(word),
      element("small", { title: note }, note),
      element("data", { value: `${cosine}` }, signed(cosine, 3).replace("−", "-")),
    );
    button.style.setProperty("--share", `${100 * Math.max(0, cosine)}%`);
    return element("li", {}, button);
  }));
  const header = [...Object.keys(question), "rank", id === "answers" ? "answer" : "neighbor"];
  const rows = ranked.map((
    each,
    at,
  ) => [...Object.values(question), at + 1, each.word, each.cosine]);
  offerCsv(id, [[...header, "similarity"], ...rows], legend);
}

/** @type {(axis: { first: string[], second: string[] }, most: number) => Part[]} */
const axisName = (
  { first, second },
  most,
) => [...listed(first, most), " − ", ...listed(second, most)];

/**
 * The table of some words' positions on the typed axes, from right to left.
 * @param {Layout | undefined} layout
 * @param {number[]} rows
 * @param {string[]} words
 * @param {Legend} legend
 */
export function showPositions(layout, rows, words, legend) {
  const axes = [layout?.across, layout?.up].filter((axis) => axis !== undefined);
  const ranked = axes.length
    ? rows.toSorted((a, b) => axes[0].cosines[b] - axes[0].cosines[a])
    : [];
  const headings = [["word"], ...axes.map((axis) => axisName(axis, 3))];
  const cell = (/** @type {number} */ value) =>
    element("td", {}, element("data", { value: `${value}` }, signed(value, 3).replace("−", "-")));
  const line = (/** @type {number} */ row) =>
    element(
      "tr",
      {},
      element("td", {}, isolated(words[row])),
      ...axes.map((a) => cell(a.cosines[row])),
    );
  byId("positions").replaceChildren(
    element(
      "thead",
      {},
      element("tr", {}, ...headings.map((h) => element("th", { scope: "col" }, ...h))),
    ),
    element("tbody", {}, ...ranked.map(line)),
  );
  byId("positions").hidden = byId("positions-note").hidden = !ranked.length;
  byId("positions-hint").hidden = !axes.length || ranked.length > 0;
  const names = axes.map(({ first, second }) => `${first.join(" ")} - ${second.join(" ")}`);
  const records = ranked.map((row) => [words[row], ...axes.map((axis) => axis.cosines[row])]);
  offerCsv("positions", [["word", ...names], ...records], legend);
}

/**
 * What the map shows, with the range of each axis that is in view.
 * @param {Frame} frame
 * @param {number[] | undefined} shares  The principal components' shares of the variance.
 */
export function showCaption(frame, shares) {
  const { across, up, width, height } = frame;
  const { left, bottom } = plotArea(frame);
  /** @type {(scale: NonNullable<Frame["up"]>, hidden: number) => Part[]} */
  const described = (scale, hidden) => {
    const digits = Math.max(2, 1 - Math.floor(Math.log10(scale.high - scale.low || 1)));
    const ends = [scale.low + hidden * (scale.high - scale.low), scale.high];
    const [low, high] = ends.map((end) => signed(Math.max(-1, Math.min(1, end)), digits));
    return ["the cosine with ", ...axisName(scale, 3), `, from ${low} to ${high}.`];
  };
  const percents = shares?.map((share) => `${(100 * share).toFixed(1)}%`).join(" and ");
  const stored = shares
    ? `The first two principal components, with ${percents} of the variance.`
    : "t-SNE: similar words lie close; long distances mean nothing.";
  const upward = up ? described(up, 1 - bottom / height) : ["the first principal component."];
  const parts = across
    ? ["Across: ", ...described(across, left / width), " Up: ", ...upward]
    : [stored];
  byId("caption").replaceChildren(...parts);
}
