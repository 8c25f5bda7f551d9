"""Which model suits a corpus: each one's time, scores and stability at its defaults."""

import argparse
import time
from pathlib import Path

import numpy as np
from training import SCORES

import wordvane as wv
from wordvane.corpus import corpus_data

MODELS = {
    "skipgram": wv.SkipGram(),
    "combine": wv.SkipGram(combine=True),
    "cbow": wv.CBOW(),
    "glove": wv.GloVe(),
    "svd": wv.SVD(),
}
NAMES = ["MEN", "SimLex", "Analogies"]


def stability(first: wv.Vectors, second: wv.Vectors) -> float:
    """The share of the ten nearest neighbours that two seeds agree on, for common words."""
    words = [word for word in first.words[:2000] if first[word].any()]
    a, b = (each.neighbors_batch(words).indices for each in (first, second))
    return float((a[:, :, None] == b[:, None, :]).any(axis=2).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="plain texts")
    parser.add_argument("--eval", type=Path, required=True, help="the folder of the test sets")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    options = parser.parse_args()
    print(f"| Corpus | Tokens | Model | Seconds | {' | '.join(NAMES)} | Stability |")
    for path in options.corpora:
        corpus = wv.Corpus(path)
        for name in options.models:
            runs, seconds = [], []
            for seed in range(2):
                began = time.perf_counter()
                runs.append(wv.train(corpus, MODELS[name], seed=seed, progress=False))
                seconds.append(time.perf_counter() - began)
            scores = [
                np.mean([wv.evaluate(v, options.eval / file, max_vocab=most).score for v in runs])
                for file, most in (SCORES[name] for name in NAMES)
            ]
            size = f"{corpus_data(corpus).describe()['tokens'] / 1e6:.1f}M"
            cells = [path.name, size, name, f"{min(seconds):.1f}", *map("{:.3f}".format, scores)]
            print(f"| {' | '.join(cells)} | {stability(*runs):.0%} |", flush=True)


if __name__ == "__main__":
    main()
