function folded(text) {
  return text.normalize("NFC").toLowerCase().replaceAll("’", "'").replaceAll(" ", "_");
}

/** The edits between two words, a swap of two letters being one. */
function editDistance(a, b) {
  let older = [];
  let last = Array.from({ length: b.length + 1 }, (_, at) => at);
  for (let i = 1; i <= a.length; i++) {
    const now = [i];
    for (let j = 1; j <= b.length; j++) {
      now[j] = Math.min(last[j] + 1, now[j - 1] + 1, last[j - 1] + (a[i - 1] !== b[j - 1]));
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      if (swapped) now[j] = Math.min(now[j], older[j - 2] + 1);
    }
    [older, last] = [last, now];
  }
  return last[b.length];
}

/** The page's words, commonest first. */
export class Vocabulary {
  constructor(words, lowerCases) {
    this.words = words;
    this.lowerCases = lowerCases;
    this.rows = new Map(words.map((word, row) => [word, row]));
    this.keys = words.map(folded);
  }

  /** A typed word's row, or undefined. As in the library, case counts if the words have it. */
  find(text) {
    const tidy = text.trim().normalize("NFC").replaceAll("’", "'");
    const forms = [text, text.trim(), tidy, tidy.replaceAll(" ", "_")];
    if (this.lowerCases) forms.push(tidy.toLowerCase(), folded(tidy));
    return forms.map((form) => this.rows.get(form)).find((row) => row !== undefined);
  }

  /** The word itself, then words that begin with the text, then words that contain it. */
  complete(text, most) {
    const key = folded(text.trim());
    if (!key) return [];
    const tests = [
      (other) => other === key,
      (other) => other.startsWith(key),
      (other) => other.includes(key),
    ];
    const found = new Set();
    for (const test of tests) {
      for (let row = 0; row < this.keys.length && found.size < most; row++) {
        if (test(this.keys[row])) found.add(this.words[row]);
      }
    }
    return [...found];
  }

  /** The closest spellings of a word that is not here. */
  suggest(text, most) {
    const key = folded(text.trim());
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
