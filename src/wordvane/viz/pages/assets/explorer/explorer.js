// The page's one loop: a control changes the state, and the state is shown and stored.

import { addCompletion } from "./completion.js";
import { byId, inputById, textOf } from "./dom.js";
import { downloadPng, downloadSvg } from "./downloads.js";
import { addGestures } from "./gestures.js";
import { viewOf, WHOLE_VIEW, WordMap } from "./map.js";
import {
  notesOf,
  showCaption,
  showPositions,
  showRanking,
  showStatus,
  showWarnings,
} from "./panel.js";
import { Queries } from "./queries.js";
import { ANALOGY_BOXES, POLES, readState, storeState } from "./state.js";
import { oneLine } from "./vocabulary.js";

/** @import { PageData } from "./data.js" */
/** @import { Legend } from "./downloads.js" */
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

/** @type {(caption: string, notes: string[]) => Legend} */
function legend(caption, notes) {
  if (setNames.length === 1) return { set: document.title, caption, notes };
  return { set: setNames[state.set], caption: `${document.title}. ${caption}`, notes };
}

/** What the map shows, and all that the panel warns of in it. */
function mapLegend() {
  const statuses = [queries.marks(state).status];
  if (state.shown === "word" && state.word) statuses.unshift(queries.neighbors(state).status);
  if (state.shown === "analogy") statuses.unshift(queries.analogy(state).status);
  if (layoutName === "axes") statuses.push(queries.axes(state).status);
  const notes = statuses.flatMap(({ message, caveat }) => [textOf(message), caveat ?? ""]);
  return legend(byId("caption").textContent, [...notes, byId("holdings").textContent]);
}

/** Answer the state's questions in the panel, and return the answers that the map shows. */
function showAnswers() {
  const [neighbors, analogy] = [queries.neighbors(state), queries.analogy(state)];
  const [marks, axes] = [queries.marks(state), queries.axes(state)];
  const answers = { search: neighbors, analogy, marks, axes };
  for (const [form, { status }] of Object.entries(answers)) showStatus(form, status);
  const asked = { word: [neighbors], analogy: [analogy], marks: [] }[state.shown];
  showWarnings([...asked, marks, axes].map((answer) => answer.status));

  const [word, [a, b, c]] = [state.word, state.analogy];
  const nearest = legend(`The nearest words to ${word}, by cosine.`, notesOf(neighbors.status));
  showRanking("neighbors", neighbors.ranked, { word }, nearest, chooseFromList);
  const solved = legend(`Answers to “${a} is to ${b} as ${c} is to…”, by 3CosAdd.`, [
    ...notesOf(analogy.status),
    `The three words were ${state.keepInputs ? "allowed as" : "left out of the"} answers.`,
    byId("cosines-note").textContent,
  ]);
  showRanking("answers", analogy.ranked, { a, b, c }, solved, chooseFromList);
  const placed = legend("Each word’s cosine with the difference of the poles’ mean unit vectors.", [
    ...[marks.status, axes.status].flatMap(notesOf),
    byId("positions-note").textContent,
  ]);
  const tabled = marks.rows.length ? marks.rows : neighbors.given;
  showPositions(axes.layouts?.[state.set], tabled, data.words, placed);
  return {
    ...(asked[0] ?? { given: [], ranked: [] }),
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
  if (result) reveal(result);
}

/**
 * Bring a result into sight. Of one that is too tall, the top shows, which has its status.
 * @param {string} id
 */
function reveal(id) {
  const isTall = byId(id).offsetHeight > Math.min(byId("panel").clientHeight, innerHeight) - 20;
  byId(id).scrollIntoView({ block: isTall ? "start" : "nearest" });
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
  inputById("marked").value = oneLine(state.marks);
  for (const pole of POLES) inputById(pole).value = oneLine(state[pole]);
  render("stay");
}

/** @type {(word: string, motion: "stay" | "answer") => void} */
function choose(word, motion) {
  inputById("word").value = word;
  change({ word, shown: "word" }, motion, word ? "search-result" : undefined);
}

/**
 * Only the panel scrolls to the neighbours: on a small phone, the page would carry the map away.
 * @param {number | undefined} row
 */
function chooseOnMap(row) {
  inputById("word").value = data.words[row ?? -1] ?? "";
  change({ word: inputById("word").value, shown: "word" }, "stay");
  if (row !== undefined) byId("panel").scrollTop = 0;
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
    const [word = "", ...more] = vocabulary.parts(inputById("word").value);
    if (more.length) {
      [inputById("marked").value, inputById("word").value] = [oneLine([word, ...more]), ""];
      return change({ word: "", ...typedMarks() }, "answer", "marks-status");
    }
    choose(word, !word || vocabulary.rows.has(word) ? "answer" : "stay");
  },
  analogy() {
    const typed = ANALOGY_BOXES.map((id) => vocabulary.parts(inputById(id).value));
    const analogy = typed.flat().length < 3 ? typed.map((words) => words[0] ?? "") : typed.flat();
    if (analogy.length === 3 && analogy.every(Boolean)) {
      ANALOGY_BOXES.forEach((id, at) => inputById(id).value = analogy[at]);
    }
    const isKnown = analogy.every((word) => vocabulary.rows.has(word));
    change({ analogy, shown: "analogy" }, isKnown ? "answer" : "stay", "analogy-result");
  },
  marks() {
    change(typedMarks(), "answer", "marks-status");
    if (!byId("positions").hidden && !byId("marks-status").matches(".problem")) {
      reveal("axes-result");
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
  "save-svg": () => downloadSvg(map, mapLegend()),
  "save-png": () => downloadPng(map, mapLegend()),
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
addGestures(map, chooseOnMap, storeView);
addEventListener("popstate", restore);

restore();
if (!byId("positions").hidden && (!state.word || state.shown === "marks")) reveal("axes-result");
