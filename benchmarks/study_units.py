"""Do compare and track hold their level on real text, when they infer the unit?

Labels that mean nothing are dealt to speakers, to stretches of time or to documents. To keep the
many trainings quick, each document is cut to a sample of its text, and the model is a small SVD.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import wordvane as wv
from wordvane.cli.commands.demo import speeches_folder

MODEL = wv.SVD(dim=12, window=4)
TOKENS, WORDS, PAIRS, RUNS = 400, 300, 20, 10


def addresses():
    folder = speeches_folder()
    table = pd.read_csv(folder.parent / "metadata.csv")
    texts = [(folder / f"{name}.txt").read_text("utf-8") for name in table.fileid]
    return pd.DataFrame({"year": table.year, "president": table.president_full, "text": texts})


def shortened(table):
    """The middle of each text, in the commonest words after the first 30."""
    texts = [wv.Tokenizer()(text) for text in table.text]
    words = wv.Corpus(texts).words[30 : 30 + WORDS]
    texts = [list(filter(set(words).__contains__, text)) for text in texts]
    middles = [text[max(0, len(text) - TOKENS) // 2 :][:TOKENS] for text in texts]
    return table.assign(text=[" ".join(text) for text in middles]), words


def dealt(groups, rng, flipped=0.0):
    """Half of the groups get each label. A share of the documents is then `flipped`."""
    codes = pd.factorize(np.asarray(groups))[0]
    return (rng.permutation(codes.max() + 1) % 2)[codes] ^ (rng.random(len(codes)) < flipped)


def planted(texts, labels, pair, rng):
    """Under one label, each word of the pair takes half of the other's places."""
    swap = dict([pair, pair[::-1]])
    return [
        " ".join(swap.get(t, t) if label and rng.random() < 0.5 else t for t in text.split())
        for text, label in zip(texts, labels, strict=True)
    ]


def trial(table, words, labels, unit, rng, plant):
    """The share of pairs that track finds changed, and whether compare lists any word."""
    pairs = [tuple(rng.choice(words[:80], 2, replace=False).tolist()) for _ in range(PAIRS)]
    if plant:
        pairs = pairs[:1]
        table = table.assign(text=planted(table.text, labels, pairs[0], rng))
    corpus = wv.Corpus(table.assign(label=labels), column="text", keep_columns=True, min_count=1)
    parts = corpus.split("label")
    how: dict[str, Any] = {"unit": unit, "seed": int(rng.integers(1 << 30)), "threads": 1}
    trend = wv.track(parts, dict(enumerate(pairs)), model=MODEL, runs=RUNS, **how)
    tracked = np.mean([each.p_value < 0.05 for each in trend.difference(0, 1).differences])
    changes = wv.compare(parts[0], parts[1], MODEL, **how).changes
    if plant:  # Two changes need more shuffles to reach a low q-value, so these go by rank.
        return tracked, any(change.word in pairs[0] for change in changes[:3])
    return tracked, any((change.q_value or 1) < 0.05 for change in changes)


def schemes(table, speaker):
    """Each way to deal the labels, and whether a change is planted with them."""
    each = np.arange(len(table))
    yield "Speakers", lambda rng: dealt(table[speaker], rng), False
    yield "Speakers, then 15% flipped", lambda rng: dealt(table[speaker], rng, 0.15), False
    if "year" in table:
        yield "Stretches of 15 years", lambda rng: dealt(table.year // 15, rng), False
    yield "Documents", lambda rng: dealt(each, rng), False
    yield "Documents, with a planted change", lambda rng: dealt(each, rng), True


def report(name, table, speaker, trials, units, only):
    table, words = shortened(table)
    for scheme, deal, plant in schemes(table, speaker):
        for unit in units if not only or scheme in only else ():
            found = []
            for seed in range(trials):
                rng = np.random.default_rng(seed)
                found.append(trial(table, words, deal(rng), unit, rng, plant))
            shares = " | ".join(f"{share:.1%}" for share in np.mean(found, axis=0))
            print(f"| {name} | {scheme} | {unit or 'inferred'} | {shares} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--congress", type=Path, help="conText's speeches, as CSV, in their place")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--units", nargs="+", default=["inferred", "document"])
    parser.add_argument("--only", nargs="+", metavar="SCHEME", help="such as Speakers")
    given = parser.parse_args()
    chosen = [None if unit == "inferred" else unit for unit in given.units]
    warnings.simplefilter("ignore", wv.WordvaneWarning)
    print("| Corpus | Labels dealt to | Unit | track | compare |\n|---|---|---|--:|--:|")
    if given.congress:
        speeches = pd.read_csv(given.congress)[["nominate", "gender", "text"]]
        report("Congress", speeches, "nominate", given.trials, chosen, given.only)
    else:
        report("Addresses", addresses(), "president", given.trials, chosen, given.only)
