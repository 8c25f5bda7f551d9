"""With no unit given, how often does `regress` find an effect of labels that mean nothing?

Labels are dealt at random to speakers, to stretches of time or to documents, and some documents
may then get the other label. Each trial runs `regress` on a table as a user has it, once with its
inferred unit and once with unit="document". For power, a word is planted beside the target in the
documents of one label.
"""

import argparse
import warnings
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pyarrow

import wordvane as wv
from wordvane.inputs import as_table

WINDOW = 6


class Case(NamedTuple):
    column: str | None  # None deals to documents
    stretch: int = 0  # deal to so many successive values of the column at once
    flipped: float = 0
    planted: float = 0  # the share of uses that get the planted word


class Material(NamedTuple):
    """A table without its text, and for each document the passages around the word."""

    table: pyarrow.Table
    passages: list[list[str]]
    vectors: wv.Vectors
    transform: Any
    word: str
    planted: str
    along: Any


def material(table, vectors, transform, word, planted, along):
    """Only the passages are kept, so that a trial need not read the whole text."""
    numbered = table.append_column("row", pyarrow.array(np.arange(len(table))))
    corpus = wv.Corpus(numbered, column="text", keep_columns=True)
    if transform is None:
        transform = wv.induction_matrix(corpus, vectors)
    passages: list[list[str]] = [[] for _ in range(len(table))]
    for row in corpus.passages(word, window=WINDOW).records():
        # One token stands for all that add nothing to a context, which saves looking them up.
        before, after = (
            " ".join(w if w != word and w in vectors else "unlisted" for w in row[side].split())
            for side in ("before", "after")
        )
        passages[row["row"]].append(f"{before} {word} {{}} {after}")
    return Material(table.drop_columns("text"), passages, vectors, transform, word, planted, along)


def dealt(table, case, rng):
    keys = np.arange(len(table)) if case.column is None else table[case.column].to_numpy()
    if case.stretch:
        keys = (keys - keys.min() + rng.integers(case.stretch)) // case.stretch
    codes = np.unique(keys, return_inverse=True)[1]
    labels = rng.permutation(codes.max() + 1)[codes] % 2 == 1
    return labels ^ (rng.random(len(labels)) < case.flipped)


def trial(source, case, rng, settings):
    """The first row of the regression under each of the settings."""
    labels = dealt(source.table, case, rng)
    texts = [
        " ".join(p.format(source.planted * (label and rng.random() < case.planted)) for p in own)
        or f"no use in document {at}"
        for at, (label, own) in enumerate(zip(labels.tolist(), source.passages, strict=True))
    ]
    table = source.table.append_column("label", [labels]).append_column("text", [texts])
    corpus = wv.Corpus(table, column="text", keep_columns=True, min_count=1, threads=1)
    how = {"on": "label", "transform": source.transform, "permutations": 199}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", wv.WordvaneWarning)  # A trial without a p finds nothing.
        fits = [wv.regress(corpus, source.vectors, source.word, **how, **s) for s in settings]
    return [fit.rows()[0] for fit in fits]


def rejections(source, case, count, settings, seed=0):
    """For each of the settings, the share of trials with p ≤ .05, and the first one's units."""
    rng = np.random.default_rng(seed)
    rows = [trial(source, case, rng, settings) for _ in range(count)]
    shares = np.mean([[(row["p_value"] or 1) <= 0.05 for row in own] for own in rows], axis=0)
    return shares, Counter(own[0]["unit"] for own in rows)


def addresses(path, vectors):
    axis = wv.Axis(vectors, ["peace", "friendship"], ["enemy", "attack"])
    source = material(as_table(path), vectors, None, "freedom", "peace", axis)
    cases = {"Presidents": Case("president")}
    cases |= {f"Stretches of {years} years": Case("year", years) for years in (5, 10, 20)}
    return source, cases, 0.4


def congress(folder):
    vectors = wv.load(f"{folder}/glove.bin")
    table, axis = as_table(f"{folder}/speeches.csv"), wv.Axis(vectors, "reform", "enforcement")
    source = material(table, vectors, f"{folder}/transform.npy", "immigration", "reform", axis)
    return source, {"Speakers": Case("nominate")}, 0.25


def report(source, cases, planted, trials, *, signed):
    cases = {
        name + (f", {flipped:.0%} flipped" if flipped else ""): case._replace(flipped=flipped)
        for name, case in cases.items()
        for flipped in (0, 0.15, 0.3)
    }
    cases |= {"Documents": Case(None), "Documents, with an effect": Case(None, planted=planted)}
    print("| Labels dealt to | Rejects | By document | Commonest unit |")
    print("|---|--:|--:|---|")
    along = source.along if signed else None
    for seed, (name, case) in enumerate(cases.items()):
        settings = [{"along": along}, {"along": along, "unit": "document"}]
        shares, units = rejections(source, case, trials, settings, seed)
        [(unit, count)] = units.most_common(1)
        cells = " | ".join(f"{share:.1%}" for share in shares)
        print(f"| {name} | {cells} | {unit} ({count / trials:.0%}) |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speeches", help="the speeches.csv that `wordvane demo` writes")
    parser.add_argument("--vectors", help="vectors for those speeches")
    parser.add_argument("--congress", help="the folder of conText's sample data")
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--signed", action="store_true", help="regress along an axis")
    given = parser.parse_args()
    if given.speeches:
        source, cases, planted = addresses(given.speeches, wv.load(given.vectors))
        report(source, cases, planted, given.trials, signed=given.signed)
    if given.congress:
        source, cases, planted = congress(given.congress)
        report(source, cases, planted, given.trials, signed=given.signed)
