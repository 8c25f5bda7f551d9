"""Training alone: the arithmetic rate on one thread beside `sgemm`'s, and the gain from two."""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import wordvane as wv
from wordvane.corpus import corpus_data
from wordvane.training.settings import keep_probabilities

WINDOW, OUTPUTS, SAMPLE = 5, 6, 1e-3


def sgemm_rate() -> float:
    matrix, times = np.ones((2048, 2048), np.float32), []
    with threadpool_limits(1):
        for _ in range(5):
            began = time.perf_counter()
            matrix @ matrix
            times.append(time.perf_counter() - began)
    return 2 * 2048**3 / min(times)


def epoch_seconds(corpus: wv.Corpus, model: Any, threads: int) -> float:
    """The quickest epoch. The first holds the loading of kernels."""
    seconds = []
    wv.train(corpus, model, threads=threads, on_epoch=lambda epoch: seconds.append(epoch.seconds))
    return min(seconds)


def operations(corpus: wv.Corpus) -> dict[str, float]:
    """Additions and multiplications in an epoch, for each dimension. Padding does not count."""
    kept = (keep_probabilities(corpus.counts, SAMPLE) * corpus.counts).sum()
    line = kept / corpus_data(corpus).describe()["lines"]
    reaches = np.arange(1, WINDOW + 1)
    inputs = (2 * reaches - reaches * (reaches + 1) / line).mean()  # less what a line's ends cut
    return {
        "skipgram": kept * inputs * OUTPUTS * 6,
        "cbow": kept * (3 * inputs + OUTPUTS * 6),
        "glove": wv.cooccurrences(corpus).nnz * 10,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, with its tokens between spaces")
    corpus = wv.Corpus(parser.parse_args().corpus, tokenizer=wv.Tokenizer(pretokenized=True))
    peak, counts = sgemm_rate(), operations(corpus)
    print(f"sgemm on one thread: {peak / 1e9:.0f} GFLOP/s\n")
    print("| Kernel | Seconds an epoch | GFLOP/s | Of sgemm | Two threads against one |")
    print("|---|--:|--:|--:|--:|")
    same: dict[str, Any] = {"window": WINDOW, "sample": SAMPLE, "epochs": 2}
    models = [wv.SkipGram(**same), wv.SkipGram(dim=300, **same), wv.CBOW(**same)]
    for model in [*models, wv.GloVe(epochs=2, sample=0)]:
        # In turn, so that a slow spell of the machine does not fall on one side alone.
        turns = [[epoch_seconds(corpus, model, threads) for threads in (1, 2)] for _ in range(4)]
        one, two = np.min(turns, axis=0)
        rate = counts[model.name] * model.dim / one
        cells = f"{one:.1f} | {rate / 1e9:.0f} | {rate / peak:.0%} | {one / two:.2f}"
        print(f"| {model.name}, {model.dim} dimensions | {cells} |", flush=True)


if __name__ == "__main__":
    main()
