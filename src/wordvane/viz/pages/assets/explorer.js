import { document } from "./browser.js";
import { addCompletion, element } from "./completion.js";
import { axisLayouts, storedLayouts } from "./layouts.js";
import { WordMap } from "./map.js";
import { decode, Space } from "./space.js";
import { Vocabulary } from "./vocabulary.js";

const NEIGHBORS = 10;
const ANSWERS = 5;

const byId = (id) => document.getElementById(id);
const chosen = (name) => document.querySelector(`[name=${name}]:checked`)?.value;

const data = JSON.parse(byId("data").textContent);
const { words } = data;
const vocabulary = new Vocabulary(words, data.lowerCases);
const spaces = data.sets.map((set) => new Space(decode(set.vectors, data.bits), words.length));
const layouts = Object.fromEntries(
  Object.keys(data.sets[0].maps).map((name) => [name, storedLayouts(data.sets, name)]),
);
const map = new WordMap(byId("map"), words, (row) => choose(row, { travel: false }));

// The last word and analogy asked for, and which of the two the map marks.
const state = { word: undefined, analogy: undefined, marked: undefined };

/** A mistake of the user's, to be shown under the form. */
class Problem extends Error {}

const currentSet = () => Number(chosen("set") ?? 0);
const bold = (row) => element("b", {}, element("bdi", {}, words[row]));

function setStatus(form, ...parts) {
  byId(`${form}-status`).className = "status";
  byId(`${form}-status`).replaceChildren(...parts);
}

function rowOf(text) {
  const row = vocabulary.find(text);
  if (row !== undefined) return row;
  if (!text.trim()) throw new Problem("Type a word in each box.");
  const place = data.complete ? "in the vocabulary" : "among the words on this page";
  const close = vocabulary.suggest(text, 4);
  const hint = close.length ? ` Close spellings: ${close.join(", ")}.` : "";
  throw new Problem(`“${text.trim()}” is not ${place}.${hint}`);
}

/** List the best words for a sum of terms, noting those that the other set does not give. */
function rank(listId, terms, k, excluded) {
  const rankings = spaces.map((space) => space.nearest(terms, k, excluded));
  const best = rankings[currentSet()];
  const only = `${data.sets[currentSet()].name} only`;
  byId(listId).replaceChildren(...best.map(({ row, cosine }) => {
    const shared = rankings.every((ranking) => ranking.some((other) => other.row === row));
    const button = element(
      "button",
      { onclick: () => chooseFromList(row) },
      element("bdi", {}, words[row]),
      shared ? "" : element("small", {}, only),
      element("data", { value: cosine }, cosine.toFixed(3).replace(/^-(?=0\.0+$)/, "")),
    );
    button.style.setProperty("--share", `${100 * Math.max(0, cosine)}%`);
    return element("li", {}, button);
  }));
  return best.map(({ row }) => row);
}

function showNeighbors() {
  const { word } = state;
  if (word === undefined) return byId("neighbors").replaceChildren();
  const near = rank("neighbors", [[word, 1]], NEIGHBORS, [word]);
  if (spaces[currentSet()].scales[word]) {
    setStatus("search", "Nearest to ", bold(word), ", by cosine");
  } else setStatus("search", bold(word), " has a zero vector, so every cosine is 0.");
  return { given: [word], found: near, links: near.map((to) => ({ from: word, to })) };
}

function showAnswers() {
  if (!state.analogy) return byId("answers").replaceChildren();
  const [a, b, c] = state.analogy;
  const excluded = byId("keep-inputs").checked ? [] : state.analogy;
  const found = rank("answers", [[a, -1], [b, 1], [c, 1]], ANSWERS, excluded);
  const ending = found.length ? " is to…" : " is to no other word on this page.";
  setStatus("analogy", bold(a), " is to ", bold(b), " as ", bold(c), ending);
  const links = [[a, b], [c, found[0] ?? c]].filter(([from, to]) => from !== to);
  return { given: [a, b, c], found, links: links.map(([from, to]) => ({ from, to, arrow: true })) };
}

/** Bring the lists and the map up to date. With `travel`, the view moves to the marked words. */
function refresh({ travel }) {
  const results = { word: showNeighbors(), analogy: showAnswers() };
  const { given = [], found = [], links = [] } = results[state.marked] ?? {};
  const marks = new Map(given.map((row) => [row, "chosen"]));
  for (const row of found) marks.set(row, marks.get(row) ?? "near");
  const layout = layouts[chosen("layout")][currentSet()];
  // A few far neighbours should not keep the map from closing in on the rest.
  const away = (row) =>
    Math.hypot(layout.xs[row] - layout.xs[given[0]], layout.ys[row] - layout.ys[given[0]]);
  const framed = state.marked === "word"
    ? found.toSorted((one, other) => away(one) - away(other)).slice(0, 7)
    : found.slice(0, 1);
  const rows = layout.axes ? [] : [...given, ...framed];
  map.show({ layout, marks, links, view: travel ? map.viewOf(layout, rows) : undefined });
  byId("caption").textContent = layout.caption;
}

function choose(row, { travel }) {
  Object.assign(state, { word: row, marked: "word" });
  byId("word").value = words[row] ?? "";
  setStatus("search", "Type a word, or click one on the map.");
  refresh({ travel });
}

function chooseFromList(row) {
  choose(row, { travel: true });
  // The pressed button is gone, and the keyboard needs somewhere to go on from.
  byId("neighbors").querySelector("button")?.focus();
}

function solve() {
  state.analogy = ["a", "b", "c"].map((id) => rowOf(byId(id).value));
  state.marked = "analogy";
  refresh({ travel: true });
}

function drawAxes() {
  const end = (id) => {
    const text = byId(id).value;
    const parts = vocabulary.find(text) === undefined ? text.split(",") : [text];
    const rows = parts.filter((part) => part.trim()).map(rowOf);
    return { rows, text: rows.map((row) => words[row]).join(", ") };
  };
  const ends = { left: end("left"), right: end("right"), bottom: end("bottom"), top: end("top") };
  if (!ends.left.text || !ends.right.text || !ends.bottom.text !== !ends.top.text) {
    throw new Problem("Type words for left and right, and for both or neither of bottom and top.");
  }
  const drawn = axisLayouts(spaces, ends, layouts.pca);
  if (!drawn) throw new Problem("An axis's two ends have the same vector. Choose other words.");
  layouts.axes = drawn;
  Object.assign(document.querySelector("[value=axes]"), { disabled: false, checked: true });
  setStatus("axes");
  refresh({ travel: true });
}

/** Run `action` when a form is sent. If it fails, `forget` drops the form's last result. */
function onSubmit(form, action, forget) {
  byId(form).addEventListener("submit", (event) => {
    event.preventDefault();
    try {
      action();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      Object.assign(state, forget);
      refresh({ travel: false });
      setStatus(form, error.message);
      byId(`${form}-status`).classList.add("problem");
    }
  });
}

onSubmit("search", () => {
  const text = byId("word").value;
  choose(text ? rowOf(text) : undefined, { travel: true });
}, { word: undefined });
onSubmit("analogy", solve, { analogy: undefined });
onSubmit("axes", drawAxes, {});

addCompletion(byId("word"), vocabulary, { submits: true });
for (const id of ["a", "b", "c"]) addCompletion(byId(id), vocabulary);
for (const id of ["left", "right", "bottom", "top"]) {
  addCompletion(byId(id), vocabulary, { several: true });
}

byId("sets")?.addEventListener("change", () => refresh({ travel: false }));
byId("keep-inputs").addEventListener("change", () => refresh({ travel: false }));
byId("layouts").addEventListener("change", () => refresh({ travel: true }));
byId("zoom-in").addEventListener("click", () => map.zoom(1.6));
byId("zoom-out").addEventListener("click", () => map.zoom(1 / 1.6));
byId("zoom-all").addEventListener("click", () => map.showAll());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("[role=combobox]")) return;
  event.preventDefault();
  byId("word").focus();
  byId("word").select();
});

refresh({ travel: true });
