"""Axes and trends: the level and power of `difference`, and documents' scores."""

import argparse
import timeit
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from planted_topics import documents

import wordvane as wv

MODEL = wv.SkipGram(dim=16, epochs=5, sample=0, learning_rate=0.05)
MOVED = "t0_2"
PAIRS = {
    f"{a}, {b}": (a, b)
    for at in range(1, 8)
    for a, b in [(f"t{at}_1", f"t{at}_3"), (f"t{at}_0", f"t{at % 7 + 1}_4")]
}


def differences(trials: int, runs: int, ratio: int, equalize: bool) -> None:
    """Two corpora from one process, but for their sizes and one word that changes its topic."""
    rng, p_values = np.random.default_rng(0), []
    for trial in range(trials):
        sides = {"old": documents(60, rng), "new": documents(60 * ratio, rng, moved=[MOVED])}
        corpora = {label: wv.Corpus(texts, min_count=1) for label, texts in sides.items()}
        measures = {"moved": (MOVED, "t0_0"), **PAIRS}
        trend = wv.track(corpora, measures, model=MODEL, runs=runs, seed=trial, equalize=equalize)
        p_values.append([test.p_value for test in trend.difference("old", "new").differences])
    rejected = np.array(p_values) < 0.05
    print(f"No change: p < .05 in {rejected[:, 1:].mean():.1%} of {rejected[:, 1:].size:,} tests.")
    print(f"A moved word: in {rejected[:, 0].mean():.0%} of {trials}.")


def lengths(table: Path, path: Path) -> None:
    """How far the mean score moves when each text is cut to 100 random tokens."""
    vectors, rng = wv.load(path), np.random.default_rng(0)
    whole = [wv.Tokenizer()(text) for text in pd.read_csv(table).text]
    cut = [rng.permutation(tokens)[:100].tolist() for tokens in whole]
    measures = {
        "conflict": wv.Axis(vectors, ["war", "enemy", "attack"], ["peace", "friend", "treaty"]),
        "care": ["health", "welfare", "children"],
        "junk": rng.choice(vectors.words[:2000], 30, replace=False).tolist(),
    }
    for method in ("mean", "ddr"):
        before, after = (
            wv.score_documents(vectors, texts, measures, method=method).table.to_pandas()[
                [*measures]
            ]
            for texts in (whole, cut)
        )
        print(method, ((after.mean() - before.mean()) / before.std()).round(2).to_dict())


def scoring(text: Path, path: Path) -> None:
    vectors = wv.load(path)
    measures = {"class": wv.Axis(vectors, "rich", "poor"), "care": ["kind", "gentle", "care"]}
    tasks = {
        "Reading": lambda: wv.Corpus(text),
        "Reading and scoring": lambda: wv.score_documents(vectors, text, measures).table,
    }
    for name, task in tasks.items():
        print(f"{name}: {min(timeit.repeat(task, number=1, repeat=3)):.2f} s")
    corpus = wv.Corpus(text)
    print(
        f"Passages: {min(timeit.repeat(lambda: corpus.passages('tax'), number=1, repeat=3)):.2f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--score", type=Path, nargs=2, metavar=("TEXT", "VECTORS"))
    parser.add_argument("--lengths", type=Path, nargs=2, metavar=("TABLE", "VECTORS"))
    parser.add_argument("--ratio", type=int, default=1, help="of the two corpora's sizes")
    parser.add_argument("--unequal-sizes", action="store_true")
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--runs", type=int, default=20)
    given = parser.parse_args()
    warnings.simplefilter("ignore", wv.WordvaneWarning)
    if given.score:
        scoring(*given.score)
    elif given.lengths:
        lengths(*given.lengths)
    else:
        differences(given.trials, given.runs, given.ratio, not given.unequal_sizes)
