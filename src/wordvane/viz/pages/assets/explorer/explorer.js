// The page's one loop: a control changes the state, and the state is shown and stored.

import { addCompletion } from "./completion.js";
import { byId, inputById } from "./dom.js";
import { downloadPng, downloadSvg } from "./downloads.js";
import { addGestures } from "./gestures.js";
import { viewOf, WHOLE_VIEW, WordMap } from "./map.js";
import { showCaption, showPositions, showRanking, showStatus } from "./panel.js";
import { Queries } from "./queries.js";
import { ANALOGY_BOXES, POLES, readState, storeState } from "./state.js";

/** @import { PageData } from "./data.js" */
/** @import { Layout } from "./layouts.js" */
/** @import { Highlights } from "./painter.js" */
/** @import { State } from "./state.js" */

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent);
const queries = new Queries(data);
const { vocabulary } = queries;
const setNames = data.sets.map((set) => set.name);
const defaultLayout = queries.layouts.has("tsne") ? "tsne" : "pca";

let state = readState(location.hash, vocabulary, setNames);
let layoutName = defaultLayout;
const map = new WordMap(
  /** @type {HTMLCanvasElement} */ (byId("map")),
  data.words,
  /** @type {Layout[]} */ (queries.layouts.get(defaultLayout))[0],
  (frame) => showCaption(frame, data.sets[state.set].maps[layoutName]?.shares),
);

/** @type {(name: string, value: string | number) => HTMLInputElement | null} */
const radio = (name, value) => document.querySelector(`[name=${name}][value="${value}"]`);

/** Answer the state's questions in the panel, and return the answers that the map shows. */
function showAnswers() {
  const [neighbors, analogy] = [queries.neighbors(state), queries.analogy(state)];
  const [marks, axes] = [queries.marks(state), queries.axes(state)];
  const answers = { search: neighbors, analogy, marks, axes };
  for (const [form, { status }] of Object.entries(answers)) showStatus(form, status);
  const setName = setNames.length > 1 ? setNames[state.set] : "";
  const [a, b, c] = state.analogy;
  showRanking("neighbors", neighbors.ranked, { word: state.word }, setName, chooseFromList);
  showRanking("answers", analogy.ranked, { a, b, c }, setName, chooseFromList);
  const tabled = marks.rows.length ? marks.rows : neighbors.given;
  showPositions(axes.layouts?.[state.set], tabled, data.words, setName);
  return {
    ...{ word: neighbors, analogy, marks: { given: [], ranked: [] } }[state.shown],
    marked: marks.rows,
    axes: axes.layouts,
  };
}

/**
 * Bring the panel and the map up to date. The view can stay as the state has it, move to the
 * answer, or follow the words that were in view if they would leave it.
 * @param {"stay" | "answer" | "follow"} motion
 */
function render(motion) {
  const { given, ranked, marked, axes } = showAnswers();
  const wanted = state.layout === "axes" ? axes : queries.layouts.get(state.layout);
  layoutName = wanted ? state.layout : defaultLayout;
  const layout = /** @type {Layout[]} */ (wanted ?? queries.layouts.get(defaultLayout))[state.set];
  Object.assign(radio("layout", "axes") ?? {}, { disabled: !axes });
  Object.assign(radio("layout", layoutName) ?? {}, { checked: true });
  Object.assign(radio("set", state.set) ?? {}, { checked: true });

  const found = ranked.filter((each) => each.onMap).map((each) => each.row);
  /** @type {Highlights} */
  const highlights = new Map(given.map((row) => [row, "chosen"]));
  for (const row of marked) highlights.set(row, highlights.get(row) ?? "marked");
  for (const row of found) highlights.set(row, highlights.get(row) ?? "near");
  const [a, b, c] = given;
  const links = given.length === 3
    ? [{ from: a, to: b, arrow: true }, { from: c, to: found[0] ?? c, arrow: true }]
    : found.map((to) => ({ from: a, to }));

  // A few far neighbours should not keep the map from closing in on the rest.
  const away = (/** @type {number} */ row) =>
    Math.hypot(layout.xs[row] - layout.xs[a], layout.ys[row] - layout.ys[a]);
  const close = given.length === 3
    ? found.slice(0, 1)
    : found.toSorted((x, y) => away(x) - away(y));
  const answer = [...given, ...close.slice(0, 7)];
  // On typed axes the marks stay in view, or with no marks the whole range.
  const onAxes = marked.length ? [...marked, ...given] : [];
  const framed = layout.across ? onAxes : given.length ? answer : marked;

  const watched = motion === "follow" ? map.inView([...given, ...marked]) : [];
  const stays = motion === "stay" || motion === "follow";
  const view = (stays ? state.view : undefined) ?? viewOf(layout, framed);
  map.show({ layout, highlights, links: links.filter(({ from, to }) => from !== to), view });
  if (map.inView(watched).length < watched.length) {
    map.show({ view: viewOf(layout, [...watched, ...(watched.includes(a) ? answer : [])]) });
  }
}

/**
 * Take a step that Back can undo, and scroll any result that it brings into sight.
 * @param {Partial<State>} changes
 * @param {Parameters<typeof render>[0]} motion
 * @param {string} [result]
 */
function change(changes, motion, result) {
  storeView();
  state = { ...state, ...changes };
  render(motion);
  storeState({ ...state, view: map.view }, "push");
  if (result) byId(result).scrollIntoView({ block: "nearest" });
}

function storeView() {
  state.view = map.view;
  storeState(state, "replace");
}

/** Show the state in the address bar, on opening the page and after Back or Forward. */
function restore() {
  state = readState(location.hash, vocabulary, setNames);
  inputById("word").value = state.word;
  ANALOGY_BOXES.forEach((id, at) => inputById(id).value = state.analogy[at] ?? "");
  inputById("keep-inputs").checked = state.keepInputs;
  inputById("marked").value = state.marks.join(state.marks.join("").includes(",") ? "\n" : ", ");
  for (const pole of POLES) inputById(pole).value = state[pole].join(", ");
  render("stay");
}

/** @type {(word: string, motion: "stay" | "answer") => void} */
function choose(word, motion) {
  inputById("word").value = word;
  change({ word, shown: "word" }, motion, word ? "search-result" : undefined);
}

/** @param {string} word */
function chooseFromList(word) {
  choose(word, "answer");
  // The pressed button is gone, and the keyboard needs somewhere to go on from.
  byId("neighbors").querySelector("button")?.focus();
}

/** @returns {Partial<State>} */
function typedMarks() {
  const marks = vocabulary.list(inputById("marked").value);
  const other = state.shown === "marks" ? "word" : state.shown;
  return { marks, shown: marks.length ? "marks" : other };
}

/** @type {Record<string, () => void>} */
const actions = {
  search() {
    const word = vocabulary.spelling(inputById("word").value);
    choose(word, !word || vocabulary.rows.has(word) ? "answer" : "stay");
  },
  analogy() {
    const analogy = ANALOGY_BOXES.map((id) => vocabulary.spelling(inputById(id).value));
    const isKnown = analogy.every((word) => vocabulary.rows.has(word));
    change({ analogy, shown: "analogy" }, isKnown ? "answer" : "stay", "analogy-result");
  },
  marks() {
    change(typedMarks(), "answer", "marks-status");
    if (!byId("positions").hidden && !byId("marks-status").matches(".problem")) {
      byId("axes-result").scrollIntoView({ block: "nearest" });
    }
  },
  axes() {
    const [left, right, bottom, top] = POLES.map((id) => vocabulary.list(inputById(id).value));
    // Words that were pasted but not yet marked are meant for these axes.
    change({ left, right, bottom, top, ...typedMarks(), layout: "axes" }, "answer", "axes-result");
  },
};
for (const [id, action] of Object.entries(actions)) {
  const form = /** @type {HTMLFormElement} */ (byId(id));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
  const options = { submits: id === "search", several: id === "axes" };
  if (id !== "marks") addCompletion(form, vocabulary, options);
}

/** @type {Record<string, () => void>} */
const buttons = {
  "zoom-in": () => map.zoom(1.6),
  "zoom-out": () => map.zoom(1 / 1.6),
  "zoom-all": () => map.show({ view: WHOLE_VIEW }),
  "save-svg": () => downloadSvg(map, byId("caption").textContent),
  "save-png": () => downloadPng(map),
};
for (const [id, action] of Object.entries(buttons)) {
  byId(id).addEventListener("click", () => {
    action();
    storeView();
  });
}

document.addEventListener("change", ({ target }) => {
  const { id, name, value, checked } = /** @type {HTMLInputElement} */ (target);
  if (name === "set") change({ set: Number(value) }, "follow");
  if (name === "layout") change({ layout: value }, "answer");
  if (id === "keep-inputs") change({ keepInputs: checked }, "stay");
});
document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && target.id === "marked") {
    actions.marks();
  } else if (event.key === "/" && !target.matches("[role=combobox], textarea")) {
    event.preventDefault();
    inputById("word").focus();
    inputById("word").select();
  }
});
addGestures(map, (row) => choose(data.words[row ?? -1] ?? "", "stay"), storeView);
addEventListener("popstate", restore);

restore();
if (!byId("positions").hidden && (!state.word || state.shown === "marks")) {
  byId("axes-result").scrollIntoView({ block: "nearest" });
}
