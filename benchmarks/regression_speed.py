"""Time and memory of an embedding regression, with 999 sign flips and the jackknife.

With --speeches and --vectors, also the time of 50 targets along an axis against that of one.
"""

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
        "document",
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


def levels(count, documents=2000, dim=100, words=3000):
    """One column with many levels, so that every document has a high leverage."""
    import numpy as np

    import wordvane as wv

    rng, names = np.random.default_rng(0), np.array([f"w{at}" for at in range(words)], object)
    tokens = rng.choice(names, (documents, 13))
    tokens[:, 6] = "target"
    table = {
        "text": [*map(" ".join, tokens)],
        "group": [f"g{at % count}" for at in range(documents)],
    }
    corpus = wv.Corpus(table, column="text", keep_columns=True)
    vectors = wv.Vectors(names, rng.standard_normal((words, dim), np.float32))
    return timed(corpus, vectors, "target", "group", None, None)


def targets(speeches, path):
    """Print the best of three times for one word and for 50, by party since 1900."""
    import wordvane as wv

    corpus = wv.Corpus(speeches, column="text", keep_columns=True).select("year>=1900")
    vectors, words = wv.load(path), [word for word in corpus.words if len(word) > 5][:50]
    axis = wv.Axis(vectors, ["peace", "friendship"], ["war", "enemy"])
    for name, transform in ("fitted", None), ("given", wv.induction_matrix(corpus, vectors)):
        one, many = (
            min(timed(corpus, vectors, asked, "party", None, transform, axis)[3] for _ in range(3))
            for asked in (words[25], {word: [word] for word in words})
        )
        print(f"Transform {name}: one word {one:.2f} s, 50 words {many:.2f} s ({many / one:.1f}x)")


def timed(corpus, vectors, word, on, unit, transform, along=None):
    from wordvane import regress

    began = time.perf_counter()
    fit = regress(corpus, vectors, word, on=on, unit=unit, transform=transform, along=along)
    return fit.uses, fit.units, len(fit.terms), time.perf_counter() - began


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--congress", help="the folder of conText's sample data")
    parser.add_argument("--speeches", help="the speeches.csv that `wordvane demo` writes")
    parser.add_argument("--vectors", help="vectors for those speeches")
    given = parser.parse_args()
    if given.speeches:
        targets(given.speeches, given.vectors)
    jobs = [(congress, given.congress)] if given.congress else []
    jobs += [(large, ["party", "gender"]), (large, ["party", "gender", "state", "year"])]
    jobs += [(levels, 200)]
    print("| Uses | Units | Terms | `regress` | Whole process | Peak memory |\n|" + "--:|" * 6)
    for job in jobs:
        (uses, units, terms, seconds), whole, megabytes = isolated(*job)
        size = f"| {uses:,} | {units:,} | {terms} |"
        print(f"{size} {seconds:.2f} s | {whole:.1f} s | {megabytes:.0f} MB |")
