"""Time and memory of an embedding regression, with 999 sign flips and the jackknife."""

import argparse
import time

from isolation import isolated


def congress(folder):
    import wordvane as wv

    corpus = wv.Corpus(f"{folder}/speeches.csv", column="text", keep_columns=True)
    return timed(
        corpus,
        wv.load(f"{folder}/glove.bin"),
        "immigration",
        ["party", "gender"],
        None,
        f"{folder}/transform.npy",
    )


def large(on, uses=100_000, units=5000, dim=300, words=50_000):
    """Every use is a document of its own, so that the year varies within each unit."""
    import numpy as np
    import pyarrow

    import wordvane as wv

    rng = np.random.default_rng(0)
    names, speakers = np.array([f"w{at}" for at in range(words)], object), np.arange(uses) % units
    tokens = names[(words ** rng.random((uses, 13))).astype(int)]
    tokens[:, 6] = "target"
    table = {"text": [*map(" ".join, tokens)], "speaker": speakers}
    table["year"] = rng.integers(1900, 2020, uses)
    for name, levels in {
        "party": ["D", "R"],
        "gender": ["F", "M"],
        "state": [*"ABCDEFGHIJ"],
    }.items():
        table[name] = rng.choice(levels, units)[speakers]
    corpus = wv.Corpus(pyarrow.table(table), column="text", keep_columns=True)
    vectors = wv.Vectors(names, rng.standard_normal((words, dim), np.float32))
    return timed(corpus, vectors, "target", on, "speaker", None)


def timed(corpus, vectors, word, on, unit, transform):
    from wordvane import regress

    began = time.perf_counter()
    fit = regress(corpus, vectors, word, on=on, unit=unit, transform=transform)
    return fit.uses, fit.units, len(fit.terms), time.perf_counter() - began


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--congress", help="the folder of conText's sample data")
    given = parser.parse_args()
    jobs = [(congress, given.congress)] if given.congress else []
    jobs += [(large, ["party", "gender"]), (large, ["party", "gender", "state", "year"])]
    print("| Uses | Units | Terms | `regress` | Whole process | Peak memory |\n|" + "--:|" * 6)
    for job in jobs:
        (uses, units, terms, seconds), whole, megabytes = isolated(*job)
        size = f"| {uses:,} | {units:,} | {terms} |"
        print(f"{size} {seconds:.2f} s | {whole:.1f} s | {megabytes:.0f} MB |")
