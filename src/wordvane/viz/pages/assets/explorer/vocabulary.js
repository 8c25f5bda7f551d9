/** @import { PageData } from "./data.js" */

// A list is split by each in turn, until a part is a word: "1,000; 2,000" has two.
const SEPARATORS = [/[\r\n]/, /[;\t]/, /,\s/, /[,，،、]/];

/** @param {string} text */
const tidied = (text) => text.trim().normalize("NFC").replaceAll("’", "'").replaceAll(" ", "_");
/** @param {string} text */
const lowered = (text) => tidied(text).toLowerCase();

/**
 * The edits between two words, a swap of two letters being one.
 * @param {string} a
 * @param {string} b
 */
function editDistance(a, b) {
  let last = Array.from({ length: b.length + 1 }, (_, at) => at);
  let older = last;
  for (let i = 1; i <= a.length; i++) {
    const now = [i];
    for (let j = 1; j <= b.length; j++) {
      now[j] = Math.min(last[j] + 1, now[j - 1] + 1, last[j - 1] + Number(a[i - 1] !== b[j - 1]));
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      if (swapped) now[j] = Math.min(now[j], older[j - 2] + 1);
    }
    [older, last] = [last, now];
  }
  return last[b.length];
}

/**
 * Words on one line, in a form that `Vocabulary.parts` splits again.
 * @param {string[]} words
 */
export const oneLine = (words) =>
  words.join(words.some((word) => word.includes(",")) ? "; " : ", ");

/** The words on the map, commonest first, and how typed text finds them. */
export class Vocabulary {
  // These two wait for the first typed word, so that the page opens sooner.
  /** @type {string[] | undefined} */
  #keys;
  /** @type {Map<string, number> | undefined} */
  #looseRows;

  /** @param {PageData} data */
  constructor({ words, case: rule, lowerCases }) {
    this.words = words;
    this.rule = rule;
    this.lowerCases = lowerCases && rule === "auto";
    this.rows = new Map(words.map((word, row) => [word, row]));
  }

  get keys() {
    return this.#keys ??= this.words.map(lowered);
  }

  /** The first row for each tidied, and perhaps folded, spelling. */
  get looseRows() {
    /** @type {(word: string, row: number) => [string, number]} */
    const entry = (word, row) => [this.loose(word), row];
    return this.#looseRows ??= new Map(this.words.map(entry).reverse());
  }

  /** @param {string} text */
  loose(text) {
    return this.rule === "fold" ? tidied(text).toUpperCase() : tidied(text);
  }

  /**
   * A typed word's row, under the library's rule for letter case.
   * @param {string} text
   */
  find(text) {
    const exact = this.rule === "fold" ? undefined : this.rows.get(text);
    return exact ?? this.looseRows.get(this.loose(text)) ??
      (this.lowerCases ? this.looseRows.get(lowered(text)) : undefined);
  }

  /**
   * The row of a word that the page itself spelt, or else of one that was typed into a link.
   * @param {string} word
   */
  rowOf(word) {
    return this.rows.get(word) ?? this.find(word);
  }

  /**
   * Typed text as the vectors spell it, or as it is if they lack it.
   * @param {string} text
   */
  spelling(text) {
    return this.words[this.find(text) ?? -1] ?? text.trim();
  }

  /**
   * The words of a list with line breaks, commas or the like. Text without those is one word.
   * @param {string} text
   */
  parts(text) {
    const isKnown = (/** @type {string} */ part) => this.find(part) !== undefined;
    let parts = [text];
    for (const separator of SEPARATORS) {
      parts = parts.flatMap((part) => isKnown(part) ? [part] : part.split(separator));
    }
    // Lists come with quotes, brackets, bullets and numbers.
    const wrapping = /^\s*\d+[.)]\s+|^[\s"'“‘[(*•-]+|[\s"'”’\])]+$/g;
    return parts.map((part) => this.spelling(isKnown(part) ? part : part.replace(wrapping, "")))
      .filter(Boolean);
  }

  /**
   * The distinct words of a typed or pasted list. Spaces part words only if nothing else does.
   * @param {string} text
   */
  list(text) {
    const parts = this.parts(text);
    const isSpaced = parts.length === 1 && !this.rows.has(parts[0]);
    return [...new Set(isSpaced ? this.parts(text.replace(/\s+/g, "\n")) : parts)];
  }

  /**
   * The word itself, words that begin with the text, and then phrases with a later word that does.
   * @param {string} text
   * @param {number} most
   */
  complete(text, most) {
    const key = lowered(text);
    if (!key) return [];
    /** @type {((other: string) => boolean)[]} */
    const tests = [
      (other) => other === key,
      (other) => other.startsWith(key),
      (other) => key.length > 2 && other.includes(`_${key}`),
    ];
    /** @type {Set<string>} */
    const found = new Set();
    for (const test of tests) {
      for (let row = 0; row < this.keys.length && found.size < most; row++) {
        if (test(this.keys[row])) found.add(this.words[row]);
      }
    }
    return [...found];
  }

  /**
   * The closest spellings of a word that is not here.
   * @param {string} text
   * @param {number} most
   */
  suggest(text, most) {
    const key = lowered(text);
    const allowed = key.length > 5 ? 2 : 1;
    return this.keys
      .flatMap((other, row) => {
        if (Math.abs(other.length - key.length) > allowed) return [];
        const edits = editDistance(key, other);
        return edits > allowed ? [] : [{ row, edits }];
      })
      .sort((a, b) => a.edits - b.edits)
      .slice(0, most)
      .map(({ row }) => this.words[row]);
  }
}
