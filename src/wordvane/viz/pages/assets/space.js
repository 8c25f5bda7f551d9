/** Integers from base64 text. */
export function decode(text, bits) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return bits === 8 ? new Int8Array(bytes.buffer) : new Int16Array(bytes.buffer);
}

/** One set of vectors. Each row has a scale of its own, so only directions mean anything. */
export class Space {
  constructor(numbers, count) {
    this.numbers = numbers;
    this.count = count;
    this.dim = numbers.length / count;
    this.scales = new Float64Array(count);
    for (let row = 0, at = 0; row < count; row++) {
      let squares = 0;
      for (const end = at + this.dim; at < end; at++) squares += numbers[at] * numbers[at];
      this.scales[row] = squares ? 1 / Math.sqrt(squares) : 0;
    }
  }

  /** The unit vector along a sum of [row, weight] unit rows, or zeros if they cancel. */
  direction(terms) {
    const sum = new Float64Array(this.dim);
    for (const [row, weight] of terms) {
      const factor = weight * this.scales[row];
      for (let at = 0; at < this.dim; at++) sum[at] += factor * this.numbers[row * this.dim + at];
    }
    const length = Math.sqrt(sum.reduce((squares, value) => squares + value * value, 0));
    return sum.map((value) => length > 1e-9 ? value / length : 0);
  }

  /** Every word's cosine with a unit vector. */
  cosines(query) {
    const { numbers, dim, count, scales } = this;
    const cosines = new Float32Array(count);
    for (let row = 0; row < count; row++) {
      const start = row * dim;
      let product = 0;
      for (let at = 0; at < dim; at++) product += query[at] * numbers[start + at];
      cosines[row] = product * scales[row];
    }
    return cosines;
  }

  /** The k best {row, cosine} for a sum of terms, best first, ties to the earlier row. */
  nearest(terms, k, excluded) {
    const cosines = this.cosines(this.direction(terms));
    const best = [];
    for (let row = 0; row < this.count; row++) {
      const cosine = cosines[row];
      if ((best.length === k && cosine <= best[k - 1].cosine) || excluded.includes(row)) continue;
      const place = best.findIndex((other) => other.cosine < cosine);
      best.splice(place < 0 ? best.length : place, 0, { row, cosine });
      best.length = Math.min(best.length, k);
    }
    return best;
  }
}
