/** @typedef {string | Node} Part  A string becomes text, never markup. */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Part[]} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return Object.assign(made, properties);
}

/**
 * A word, isolated so that a right-to-left script cannot reorder the sentence around it.
 * @param {string} word
 */
export const isolated = (word) => element("bdi", {}, word);

/** @param {Part[]} parts */
export const textOf = (parts) =>
  parts.map((part) => typeof part === "string" ? part : part.textContent).join("").trim();

/**
 * Words with commas between them.
 * @param {string[]} words
 * @returns {Part[]}
 */
export function listed(words, most = 30) {
  const parts = words.slice(0, most).flatMap((word, at) => [at ? ", " : "", isolated(word)]);
  return words.length > most ? [...parts, ` and ${words.length - most} more`] : parts;
}
