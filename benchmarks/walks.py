"""Random walks with planted groups, where one window repeats a few items, beside gensim.

The score is the share of each item's nearest neighbours that are in its own group.
"""

import sys
from pathlib import Path
from typing import Any

from gensim.models import Word2Vec

import wordvane as wv

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from planted import purity, walks

FEW = {"items": 20, "groups": 4}
MANY = {"items": 2000, "groups": 40, "length": 100, "zipf": 1}
# The walks' shape, the window, the learning rate and the epochs
CASES = [
    (FEW | {"count": 4000, "length": 40, "stay": 0.7}, 5, 0.025, 5),
    (FEW | {"count": 2000, "length": 80, "stay": 0.9}, 30, 0.05, 5),
    (MANY | {"count": 3000, "stay": 0.97}, 50, 0.025, 3),
    (MANY | {"count": 8000, "stay": 0.97, "repeat": 0.8}, 10, 0.025, 5),
    (MANY | {"count": 8000, "stay": 0.99, "repeat": 0.95}, 30, 0.05, 3),
]

if __name__ == "__main__":
    print("| Items | Steps that repeat | Window | Skip-gram | gensim's | CBOW | gensim's |")
    print("|--:" * 7 + "|")
    for shape, window, rate, epochs in CASES:
        lists, size = walks(**shape), shape["items"] // shape["groups"]
        same: dict[str, Any] = {"window": window, "epochs": epochs, "sample": 0}
        scores = []
        for kind in (wv.SkipGram, wv.CBOW):
            ours = wv.train(wv.Corpus(lists, min_count=1), kind(learning_rate=rate, **same))
            theirs = Word2Vec(lists, sg=kind is wv.SkipGram, alpha=rate, min_count=1, **same).wv
            scores.append(purity(ours.words, ours.matrix, size))
            scores.append(purity(theirs.index_to_key, theirs.vectors, size))
        cells = " | ".join(f"{score:.2f}" for score in scores)
        print(f"| {shape['items']:,} | {shape.get('repeat', 0):.0%} | {window} | {cells} |")
