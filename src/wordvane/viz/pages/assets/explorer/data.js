// What explorer.py writes into the page, and how its numbers are unpacked.

/**
 * @typedef {object} StoredSet
 * @property {string} name
 * @property {number} dim
 * @property {number} size  The words of its whole vocabulary.
 * @property {number[]} zeros  The rows whose vector is zero.
 * @property {{ k: number, words: string, cosines: string }} neighbors
 * @property {Record<string, { places: string, shares?: number[] }>} maps
 */

/**
 * @typedef {object} PageData
 * @property {string[]} words  The words on the map, commonest first.
 * @property {string[]} others  Their neighbours that are not on the map.
 * @property {number} bits  Of each number of a vector.
 * @property {number} indexBits  Of each place in `words` followed by `others`.
 * @property {boolean} limited  Whether only the start of the vectors' file was read.
 * @property {"auto" | "exact" | "fold"} case
 * @property {boolean} lowerCases
 * @property {StoredSet[]} sets
 */

/** @param {string} text */
function base64Bytes(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text); // in browsers since 2025
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return bytes;
}

/**
 * Fill an array with the signed integers of up to 25 bits that contents.py wrote.
 * @template {Int16Array | Int32Array} Integers
 * @param {string} text
 * @param {number} bits
 * @param {Integers} integers
 */
export function unpack(text, bits, integers) {
  const bytes = base64Bytes(text);
  for (let at = 0, next = 0, held = 0, heldBits = 0; at < integers.length; at++) {
    for (; heldBits < bits; heldBits += 8) held = held << 8 | bytes[next++];
    integers[at] = held << (32 - heldBits) >> (32 - bits);
    heldBits -= bits;
  }
  return integers;
}
