import { unpack } from "./data.js";
import { byId } from "./dom.js";

/** @import { PageData } from "./data.js" */
/** @typedef {[row: number, weight: number]} Term */
/** @typedef {{ row: number, cosine: number }} Match  Rows past the map's are in `others`. */

const COSINE_STEPS = 20000; // as in contents.py

/** One set of vectors. Each row has a scale of its own, so only directions mean anything. */
export class Space {
  /** @type {{ numbers: Int16Array, scales: Float64Array } | undefined} */
  #unpacked;

  /**
   * @param {PageData} data
   * @param {number} number  The set's place in `data.sets`.
   */
  constructor(data, number) {
    const set = data.sets[number];
    const [count, { k, words, cosines }] = [data.words.length, set.neighbors];
    this.number = number;
    this.dim = set.dim;
    this.bits = data.bits;
    this.count = count;
    this.zeros = new Set(set.zeros);
    this.k = k;
    this.neighborRows = unpack(words, data.indexBits, new Int32Array(count * k));
    this.neighborCosines = unpack(cosines, 16, new Int16Array(count * k));
  }

  /** The rows and their inverse lengths, unpacked when an analogy or axis first needs them. */
  get vectors() {
    if (this.#unpacked) return this.#unpacked;
    const { count, dim } = this;
    const packed = byId(`vectors-${this.number}`).dataset.packed ?? "";
    const numbers = unpack(packed, this.bits, new Int16Array(count * dim));
    const scales = new Float64Array(count);
    for (let row = 0, at = 0; row < count; row++) {
      let squares = 0;
      for (const end = at + dim; at < end; at++) squares += numbers[at] * numbers[at];
      scales[row] = squares ? 1 / Math.sqrt(squares) : 0;
    }
    return this.#unpacked = { numbers, scales };
  }

  /**
   * A word's neighbours in the whole vocabulary, as the library found them.
   * @param {number} word
   * @returns {Match[]}
   */
  neighbors(word) {
    const start = word * this.k;
    const stored = Array.from(this.neighborRows.subarray(start, start + this.k), (row, rank) => {
      return { row, cosine: (this.neighborCosines[start + rank] + 0.5) / COSINE_STEPS };
    });
    return stored.filter(({ row }) => row >= 0);
  }

  /**
   * Every word's cosine with a weighted sum of unit rows, or zeros if they cancel.
   * @param {Term[]} terms
   */
  cosines(terms) {
    const { count, dim, vectors: { numbers, scales } } = this;
    const sum = new Float64Array(dim);
    for (const [row, weight] of terms) {
      for (let at = 0; at < dim; at++) sum[at] += weight * scales[row] * numbers[row * dim + at];
    }
    const length = Math.sqrt(sum.reduce((squares, value) => squares + value * value, 0));
    const cosines = new Float32Array(count);
    for (let row = 0; row < count && length > 1e-9; row++) {
      const start = row * dim;
      let product = 0;
      for (let at = 0; at < dim; at++) product += sum[at] * numbers[start + at];
      cosines[row] = product * scales[row] / length;
    }
    return cosines;
  }

  /**
   * The page's k words nearest to a sum of terms, best first, ties to the earlier row.
   * @param {Term[]} terms
   * @param {number} k
   * @param {number[]} excluded
   */
  nearest(terms, k, excluded) {
    const cosines = this.cosines(terms);
    /** @type {Match[]} */
    const best = [];
    for (let row = 0; row < this.count; row++) {
      const cosine = cosines[row];
      if (best.length === k && cosine <= best[k - 1].cosine) continue;
      if (excluded.includes(row) || this.zeros.has(row)) continue;
      const place = best.findIndex((other) => other.cosine < cosine);
      best.splice(place < 0 ? best.length : place, 0, { row, cosine });
      best.length = Math.min(best.length, k);
    }
    return best;
  }
}
