/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

const CELL = 4;
const LONGEST_LABEL = 40;
export const LABEL_HEIGHT = 14;

/**
 * A word as the map shows it.
 * @param {string} word
 */
export function labelText(word) {
  const letters = [...word];
  return letters.length > LONGEST_LABEL ? letters.slice(0, LONGEST_LABEL - 1).join("") + "…" : word;
}

/** The parts of the map that are taken, as a coarse grid. */
export class Occupancy {
  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.columns = Math.floor(width / CELL);
    this.lines = Math.floor(height / CELL);
    this.taken = new Uint8Array(this.columns * this.lines);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  isFreeAt(x, y) {
    return this.taken[Math.floor(y / CELL) * this.columns + Math.floor(x / CELL)] === 0;
  }

  /**
   * Whether a box lies on the map and on nothing else.
   * @param {Box} box
   */
  fits({ x, y, width, height }) {
    const [left, right] = [Math.floor(x / CELL), Math.floor((x + width) / CELL)];
    const [top, bottom] = [Math.floor(y / CELL), Math.floor((y + height) / CELL)];
    if (left < 0 || top < 0 || right >= this.columns || bottom >= this.lines) return false;
    for (let line = top; line <= bottom; line++) {
      for (let column = left; column <= right; column++) {
        if (this.taken[line * this.columns + column]) return false;
      }
    }
    return true;
  }

  /**
   * @param {Box} box
   * @param {number} margin
   */
  take({ x, y, width, height }, margin) {
    const left = Math.max(0, Math.floor((x - margin) / CELL));
    const right = Math.min(this.columns - 1, Math.floor((x + width + margin) / CELL));
    const top = Math.max(0, Math.floor((y - margin) / CELL));
    const bottom = Math.min(this.lines - 1, Math.floor((y + height + margin) / CELL));
    for (let line = top; line <= bottom && left <= right; line++) {
      this.taken.fill(1, line * this.columns + left, line * this.columns + right + 1);
    }
  }

  /**
   * A free box for a label at one of the distances from a point, or undefined.
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number[]} distances
   * @param {number} directions
   */
  near(x, y, width, distances, directions) {
    for (const distance of distances) {
      for (let turn = 0; turn < directions; turn++) {
        const angle = 2 * Math.PI * turn / directions;
        const [across, down] = [Math.cos(angle), -Math.sin(angle)];
        const side = (/** @type {number} */ lean) => Math.max(-1, Math.min(1, 1.5 * lean));
        const box = {
          x: x + across * distance + (side(across) - 1) * width / 2,
          y: y + down * distance + (side(down) - 1) * LABEL_HEIGHT / 2,
          width,
          height: LABEL_HEIGHT,
          distance,
        };
        if (this.fits(box)) return box;
      }
    }
  }
}
