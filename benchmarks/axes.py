"""Axes and trends: the level and power of `difference`, and the speed of scoring documents."""

import argparse
import timeit
import warnings
from pathlib import Path

import numpy as np
from planted_topics import documents

import wordvane as wv

MODEL = wv.SkipGram(dim=16, epochs=5, sample=0, learning_rate=0.05)
MOVED = "t0_2"
PAIRS = {
    f"{a}, {b}": (a, b)
    for at in range(1, 8)
    for a, b in [(f"t{at}_1", f"t{at}_3"), (f"t{at}_0", f"t{at % 7 + 1}_4")]
}


def differences(trials: int, runs: int) -> None:
    """Two corpora from one process, but for one word that changes its topic."""
    rng, p_values = np.random.default_rng(0), []
    for trial in range(trials):
        sides = {"old": documents(60, rng), "new": documents(60, rng, moved=[MOVED])}
        corpora = {label: wv.Corpus(texts, min_count=1) for label, texts in sides.items()}
        measures = {"moved": (MOVED, "t0_0"), **PAIRS}
        trend = wv.track(corpora, measures, model=MODEL, runs=runs, seed=trial)
        p_values.append([test.p_value for test in trend.difference("old", "new").differences])
    rejected = np.array(p_values) < 0.05
    print(f"No change: p < .05 in {rejected[:, 1:].mean():.1%} of {rejected[:, 1:].size:,} tests.")
    print(f"A moved word: in {rejected[:, 0].mean():.0%} of {trials}.")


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
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--runs", type=int, default=20)
    given = parser.parse_args()
    warnings.simplefilter("ignore", wv.WordvaneWarning)
    if given.score:
        scoring(*given.score)
    else:
        differences(given.trials, given.runs)
