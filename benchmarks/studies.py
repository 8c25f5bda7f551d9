"""Do the bootstrap's intervals cover, and does compare find planted changes of meaning?"""

import argparse
import tempfile
import warnings
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow
from planted_topics import WORDS, documents, speeches

import wordvane as wv
from wordvane import bias

MODELS = {
    "skipgram": wv.SkipGram(dim=16, epochs=10, sample=0, learning_rate=0.025),
    "cbow": wv.CBOW(dim=16, epochs=10, sample=0, learning_rate=0.025),
    "glove": wv.GloVe(dim=16, epochs=30),
    "svd": wv.SVD(dim=16),
}
LEVELS = (0.8, 0.95)
PAIRS = {
    "Cosine, same topic": [(f"t{t}_{r}", f"t{t}_{r + 1}") for t in range(8) for r in (0, 9)],
    "Cosine, other topic": [(f"t{t}_{r}", f"t{(t + 1) % 8}_4") for t in range(8) for r in (0, 9)],
}
WEATS = [
    bias.WeatTest(*([f"t{(t + step) % 8}_{r}" for r in range(6)] for step in (0, 1, 2, 3)))
    for t in range(8)
]
MOVED = ["t0_1", "t2_3", "t3_6", "t5_10", "t7_15"]
THINNED = [f"t{topic}_{rank}" for topic in range(8) for rank in (12, 17)]
PLANTINGS = {
    "Nothing changes": {},
    "16 words ten times rarer": {"thinned": THINNED},
    "The same, and 5 words moved": {"thinned": THINNED, "moved": MOVED},
}


def corpus(count, rng):
    return wv.Corpus(documents(count, rng), min_count=1)


def coverage(model, size, trials, runs, rng):
    """The truth is a measure's mean, or a rank's median, over fresh corpora of the same size."""
    fresh = [wv.train(corpus(size, rng), model, seed=seed, threads=1) for seed in range(100)]
    measures = {kind: {f"{a} {b}": (a, b) for a, b in pairs} for kind, pairs in PAIRS.items()} | {
        "WEAT effect size": dict(enumerate(WEATS))
    }
    truths = {}
    for kind, named in measures.items():
        values = [point.value for point in wv.track(dict(enumerate(fresh)), named).points]
        truths[kind] = np.reshape(values, (len(fresh), -1)).mean(axis=0)
    ranks = defaultdict(list)
    for vectors in fresh:
        for word in WORDS[:80:7]:
            for rank, neighbor in enumerate(vectors.neighbors(word, len(WORDS)), 1):
                ranks[word, neighbor.word].append(rank)

    covered: dict[tuple[str, float], list[object]] = defaultdict(list)
    for trial in range(trials):
        study = wv.bootstrap(corpus(size, rng), model, runs=runs, seed=trial)
        for level in LEVELS:
            for kind, named in measures.items():
                found = zip(
                    study.intervals(named, level=level).intervals, truths[kind], strict=True
                )
                covered[kind, level] += [each.low <= truth <= each.high for each, truth in found]
            for word in WORDS[:80:7]:
                for each in study.neighbors(word, level=level).neighbors:
                    truth = np.median(ranks[word, each.neighbor])
                    covered["Neighbour's rank", level].append(each.low <= truth <= each.high)
    print_coverage(covered)


def coverage_on_text(path, runs, rng, parts=24, trials=3):
    """The same check on real text, whose lines are dealt into disjoint corpora."""
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    corpora = [wv.Corpus(lines[part::parts]) for part in range(parts)]
    model = wv.SkipGram(dim=50, epochs=15, sample=1e-4, learning_rate=0.025)
    fresh = [wv.train(each, model, seed=seed, threads=1) for seed, each in enumerate(corpora)]
    # Neighbours are chosen on a part that is used for nothing else.
    chooser = fresh.pop()
    words = [word for word in chooser.words[100:1500] if all(word in each for each in fresh)]
    firsts = rng.choice(words, 200, replace=False).tolist()
    kinds = {
        "Cosine, nearest word": [chooser.neighbors(w, 1, among=words)[0].word for w in firsts],
        "Cosine, random word": rng.choice(sorted({*words} - {*firsts}), 200).tolist(),
    }
    studies = [wv.bootstrap(corpora[at], model, runs=runs, seed=at) for at in range(trials)]
    covered = defaultdict(list)
    for (kind, seconds), level, at in product(kinds.items(), LEVELS, range(trials)):
        for pair in zip(firsts, seconds, strict=True):
            truth = np.mean([each.similarity(*pair) for each in fresh[trials:]])
            found = studies[at].similarity(*pair, level=level)
            covered[kind, level].append(found.low <= truth <= found.high)
    print_coverage(covered)


def by_speaker(model, speakers, trials, runs, units, rng):
    """Coverage and false changes, where 96 documents share the habits of a few speakers."""

    def drawn():
        table = pyarrow.table(speeches(speakers, 96 // speakers, rng))
        return wv.Corpus(table, column="text", keep_columns=True, min_count=1)

    pairs = dict(enumerate(pair for kind in PAIRS.values() for pair in kind))
    fresh = [wv.train(drawn(), model, seed=seed, threads=1) for seed in range(50)]
    truths = np.mean([[each.similarity(*pair) for pair in pairs.values()] for each in fresh], 0)
    for unit in units:
        covered, false = [], []
        for trial in range(trials):
            corpus, how = drawn(), {"unit": unit, "seed": trial}
            found = wv.bootstrap(corpus, model, runs=runs, **how).intervals(pairs).intervals
            covered += [at.low <= truth <= at.high for at, truth in zip(found, truths, strict=True)]
            changes = wv.compare(corpus, drawn(), model, **how).changes
            false.append(sum((change.q_value or 1) < 0.1 for change in changes))
        print(f"| {speakers} | {unit} | {np.mean(covered):.0%} | {np.mean(false):.1f} |")


def print_coverage(covered):
    print("| Measure | Intervals | 80% cover | 95% cover |\n|---|---|---|---|")
    for kind in dict.fromkeys(kind for kind, _ in covered):
        shares = " | ".join(f"{np.mean(covered[kind, level]):.0%}" for level in LEVELS)
        print(f"| {kind} | {len(covered[kind, LEVELS[0]]):,} | {shares} |")


def changes(model, size, trials, rng):
    """Means over the trials. Words near a moved word change a little too, as their contexts do."""
    print("\n| New corpus | By | Moved, in the top 5 | Moved, q < 0.1 | Others, q < 0.1 |")
    print("|---|---|---|---|---|")
    for name, planted in PLANTINGS.items():
        tallies = defaultdict(list)
        for trial in range(trials):
            old, new = documents(size, rng), documents(size, rng, **planted)
            with tempfile.TemporaryDirectory() as runs:
                for by in ("cosine", "overlap"):
                    found = wv.compare(old, new, model, by=by, seed=trial, checkpoint=runs).changes
                    moved = np.isin([change.word for change in found], planted.get("moved", []))
                    low = np.array([(change.q_value or 1) < 0.1 for change in found])
                    tallies[by].append([moved[:5].sum(), low[moved].sum(), low[~moved].sum()])
        for by, rows in tallies.items():
            print(f"| {name} | {by} | {' | '.join(f'{x:.1f}' for x in np.mean(rows, axis=0))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=MODELS, default="skipgram")
    parser.add_argument("--documents", type=int, default=100)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--text", help="check coverage on this corpus instead, a document a line")
    parser.add_argument("--speakers", type=int, nargs="+", help="check unit= with so many instead")
    parser.add_argument("--units", nargs="+", default=["speaker", "document"])
    given = parser.parse_args()
    model, rng = MODELS[given.model], np.random.default_rng(0)
    if given.text:
        coverage_on_text(given.text, given.runs, rng)
    elif given.speakers:
        warnings.simplefilter("ignore", wv.WordvaneWarning)
        print("| Speakers | Unit | 95% cover | Words with q < 0.1 |\n|---|---|---|---|")
        for count in given.speakers:
            by_speaker(model, count, given.trials, given.runs, given.units, rng)
    else:
        coverage(model, given.documents, given.trials, given.runs, rng)
        changes(model, 2 * given.documents, max(1, given.trials // 4), np.random.default_rng(1))
