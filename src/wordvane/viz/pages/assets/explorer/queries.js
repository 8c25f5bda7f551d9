// Finds neighbours, analogies, marked words and axes. Each answer has a status to show with it,
// which names any missing words and says if only part of the vocabulary was searched.

import { element, isolated, listed } from "./dom.js";
import { axisLayout, storedLayouts, wordAxes } from "./layouts.js";
import { Space } from "./space.js";
import { POLES } from "./state.js";
import { Vocabulary } from "./vocabulary.js";

/** @import { PageData } from "./data.js" */
/** @import { Part } from "./dom.js" */
/** @import { Layout } from "./layouts.js" */
/** @import { Match } from "./space.js" */
/** @import { State } from "./state.js" */

/** @typedef {{ message: Part[], failed?: boolean, caveat?: string }} Status */
/** @typedef {Match & { word: string, onMap: boolean, inBothSets: boolean }} Ranked */
/** @typedef {{ status: Status, given: number[], ranked: Ranked[] }} Ranking */

const ANSWERS = 5;

const counted = (/** @type {number} */ count) => count.toLocaleString("en");
const emphasized = (/** @type {string} */ word) => element("b", {}, isolated(word));
/** @type {(message: Part[], failed?: boolean) => Ranking} */
const unanswered = (message, failed) => ({ status: { message, failed }, given: [], ranked: [] });

export class Queries {
  /** @type {{ key: string, status: Status, layouts?: Layout[] } | undefined} */
  lastAxes;

  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.vocabulary = new Vocabulary(data);
    this.spaces = data.sets.map((_, at) => new Space(data, at));
    this.layouts = new Map(
      Object.keys(data.sets[0].maps).map((name) => [name, storedLayouts(data, name)]),
    );
  }

  /**
   * Which words the page has, if it has not all of a set's, as in "the page's 10 of 20 words".
   * @param {number} set
   */
  scope(set) {
    const { words, sets, limited } = this.data;
    const [held, size] = [counted(words.length), counted(sets[set].size)];
    if (held !== size) {
      return `the page’s ${held} of ${limited ? "the file’s first " : ""}${size} words`;
    }
    return limited ? `the file’s first ${size} words` : "";
  }

  /** @param {number} set */
  place(set) {
    return this.scope(set) ? "among the words on this page" : "in the vocabulary";
  }

  /**
   * Why a word cannot be used.
   * @param {string} word
   * @param {number} set
   * @returns {Part[]}
   */
  whyNot(word, set) {
    const name = ["“", isolated(word), "”"];
    if (this.vocabulary.rowOf(word) !== undefined) {
      return [...name, " has a zero vector, so it has no cosine with any word."];
    }
    if (this.data.others.includes(word)) {
      return [...name, " is in the vocabulary, but not on this page."];
    }
    const close = this.vocabulary.suggest(word, 4);
    const hint = close.length ? [" Close spellings: ", ...listed(close), "."] : [];
    return [...name, ` is not ${this.place(set)}.`, ...hint];
  }

  /**
   * The distinct rows of the words that have a vector, and the other words.
   * @param {string[]} words
   * @param {number} set
   */
  lookUp(words, set) {
    const found = words.map((word) => this.vocabulary.rowOf(word) ?? -1);
    const isUsable = (/** @type {number} */ row) => row >= 0 && !this.spaces[set].zeros.has(row);
    const missing = words.filter((_, at) => !isUsable(found[at]));
    return { found, rows: [...new Set(found.filter(isUsable))], missing };
  }

  /**
   * One set's matches, noting those that the other set does not give.
   * @param {Match[][]} matches  For each set.
   * @param {number} set
   * @returns {Ranked[]}
   */
  ranked(matches, set) {
    const { words, others } = this.data;
    return matches[set].map(({ row, cosine }) => ({
      ...{ row, cosine, word: words[row] ?? others[row - words.length], onMap: row < words.length },
      inBothSets: matches.every((list) => list.some((other) => other.row === row)),
    }));
  }

  /** @type {(state: State) => Ranking} */
  neighbors({ word, set }) {
    if (!word) return unanswered(["Type a word, or click one on the map."]);
    const { found: [row], missing } = this.lookUp([word], set);
    const given = row < 0 ? [] : [row];
    if (missing.length) return { ...unanswered(this.whyNot(word, set), true), given };
    const message = ["Nearest to ", emphasized(this.data.words[row]), ", by cosine"];
    const size = counted(this.data.sets[set].size);
    const caveat = this.data.limited ? `Searched only the file’s first ${size} words.` : "";
    const matches = this.spaces.map((space) => space.neighbors(row));
    return { status: { message, caveat }, given, ranked: this.ranked(matches, set) };
  }

  /** @type {(state: State) => Ranking} */
  analogy({ analogy, keepInputs, set }) {
    if (!analogy.length) return unanswered([]);
    if (analogy.length > 3) return unanswered(["An analogy takes three words, one a box."], true);
    if (!analogy.every(Boolean)) return unanswered(["Type a word in each box."], true);
    const { found: given, missing } = this.lookUp(analogy, set);
    if (missing.length) return unanswered(this.whyNot(missing[0], set), true);
    const matches = this.spaces.map((space) =>
      space.nearest(
        [[given[0], -1], [given[1], 1], [given[2], 1]],
        ANSWERS,
        keepInputs ? [] : given,
      )
    );
    const [a, b, c] = given.map((row) => emphasized(this.data.words[row]));
    const ending = matches[set].length ? " is to…" : " is to no other word on this page.";
    const caveat = this.scope(set) &&
      `Searched only ${this.scope(set)}, so the whole vocabulary may give other answers.`;
    const status = { message: [a, " is to ", b, " as ", c, ending], caveat };
    return { status, given, ranked: this.ranked(matches, set) };
  }

  /** @type {(state: State) => { status: Status, rows: number[] }} */
  marks({ marks, set }) {
    const { rows, missing } = this.lookUp(marks, set);
    const done = `${counted(rows.length)} word${rows.length === 1 ? "" : "s"} marked.`;
    const lacking = [` Not ${this.place(set)}: `, ...listed(missing, Infinity), "."];
    const message = marks.length ? [done, ...(missing.length ? lacking : [])] : [];
    return { status: { message, failed: missing.length > 0 }, rows };
  }

  /**
   * Each set's layout on the typed axes, unless they have a fault.
   * @param {State} state
   */
  axes(state) {
    const key = JSON.stringify([state.set, ...POLES.map((pole) => state[pole])]);
    if (this.lastAxes?.key !== key) this.lastAxes = { key, ...this.drawAxes(state) };
    return this.lastAxes;
  }

  /** @type {(state: State) => { status: Status, layouts?: Layout[] }} */
  drawAxes({ left, right, bottom, top, set }) {
    /** @type {(...message: Part[]) => { status: Status }} */
    const refusal = (...message) => ({ status: { message, failed: true } });
    const typed = [right, left, top, bottom].filter((words) => words.length);
    if (!typed.length) return { status: { message: [] } };
    if (!left.length || !right.length || typed.length === 3) {
      return refusal("Type words for left and right, and for both or neither of bottom and top.");
    }
    const poles = typed.map((words) => this.lookUp(words, set));
    const empty = poles.find((pole) => !pole.rows.length);
    if (empty) return refusal(...this.whyNot(empty.missing[0], set));
    const rows = poles.map((pole) => pole.rows);
    const axes = (top.length ? [rows.slice(0, 2), rows.slice(2)] : [rows])
      .map((ends) => wordAxes(this.spaces, this.data.words, ends));
    const [across, up] = axes;
    if (!across || axes.includes(undefined)) {
      return refusal("An axis’s two ends have the same vector. Choose other words.");
    }
    const missing = poles.flatMap((pole) => pole.missing);
    const reason = `Left out of the poles, as not ${this.place(set)}: `;
    const lacking = [reason, ...listed(missing, Infinity), "."];
    const caveat = this.scope(set) && `Only ${this.scope(set)} are placed, or can be poles.`;
    const pca = /** @type {Layout[]} */ (this.layouts.get("pca"));
    return {
      status: { message: missing.length ? lacking : [], failed: missing.length > 0, caveat },
      layouts: across.map((axis, at) => axisLayout(axis, up?.[at], pca[at])),
    };
  }
}
