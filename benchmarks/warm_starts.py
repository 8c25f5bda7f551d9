"""Ways to go on from vectors that lack an output table.

The old vectors learn from three quarters of the lines, and go on with the last sixteenth.
"""

import argparse
from pathlib import Path

import numpy as np

import wordvane as wv
from wordvane.util.arrays import unit_rows
from wordvane.vectors.core import with_fields

MODEL = wv.SkipGram(epochs=5, sample=1e-3, learning_rate=0.025)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, its lines in random order")
    parser.add_argument("benchmarks", type=Path, nargs="+")
    options = parser.parse_args()
    lines = options.corpus.read_text(encoding="utf-8").splitlines()
    whole = wv.train(lines[: len(lines) * 3 // 4], MODEL, keep_context=True)
    new, bare = wv.Corpus(lines[len(lines) * 15 // 16 :]), with_fields(whole, context=None)
    one_pass = wv.SkipGram(epochs=1, sample=1e-3, learning_rate=0.025)
    fitted = wv.train(new, one_pass, init=bare, freeze=True, keep_context=True)
    starts = {
        "The stored one": whole,
        "Zeros": with_fields(whole, context=np.zeros_like(whole.matrix)),
        "A copy of the vectors": with_fields(whole, context=whole.matrix),
        "Fitted for an epoch to the frozen vectors": fitted,
    }
    results = {"(The old vectors)": whole}
    results |= {name: wv.train(new, MODEL, init=start) for name, start in starts.items()}
    names = " | ".join(path.stem for path in options.benchmarks)
    print(f"| Output table | Cosine with the old vectors | {names} |")
    print("|---|" + "--:|" * (1 + len(options.benchmarks)))
    shared = [word for word in new.words if word in whole]
    for name, vectors in results.items():
        kept = (unit_rows(vectors[shared]) * unit_rows(whole[shared])).sum(axis=1).mean()
        scores = [wv.evaluate(vectors, path, max_vocab=30_000).score for path in options.benchmarks]
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in [kept, *scores])} |")


if __name__ == "__main__":
    main()
