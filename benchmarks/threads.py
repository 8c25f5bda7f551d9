"""What many threads do: to quality, and to speed as far as Python and the serial part limit it."""

import argparse
import os
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from peers import timed
from training import SCORES

import wordvane as wv
from wordvane.kernels import hot_rows, planning, randomness, skip_gram
from wordvane.training import schedule
from wordvane.training.word2vec import hogwild

SETTINGS: dict[str, Any] = {"sample": 1e-3, "learning_rate": 0.025}
# All that a thread does without the GIL.
RELEASED = {
    os: ["preadv"],
    planning: ["find_repeats", "plan_skip_gram"],
    randomness: ["select"],
    skip_gram: ["run_skip_gram"],
    hot_rows: ["redirect", "pull", "push"],
}


def quality(corpus: wv.Corpus, options: argparse.Namespace) -> None:
    """Means over the seeds. More threads than cores have the same staleness, or worse."""
    names = ["MEN", "SimLex", "Analogies"]
    print(f"| Threads | {' | '.join(names)} |\n|--:|--:|--:|--:|")
    for threads in options.threads:
        scores = []
        for seed in range(options.seeds):
            model = wv.SkipGram(epochs=options.epochs)
            vectors = wv.train(corpus, model, threads=threads, seed=seed)
            asked = [(options.eval / SCORES[name][0], SCORES[name][1]) for name in names]
            scores.append(
                [wv.evaluate(vectors, f, case="fold", max_vocab=n).score for f, n in asked]
            )
        errors = np.std(scores, axis=0, ddof=1) / np.sqrt(len(scores))
        cells = map("{:.3f} ± {:.3f}".format, np.mean(scores, axis=0), errors)
        print(f"| {threads} | {' | '.join(cells)} |", flush=True)


def gil_share(corpus: wv.Corpus) -> tuple[float, float]:
    """On one thread that keeps copies as several would: Python's share, and an epoch's seconds."""
    released, epochs = [0.0], []

    def timing(function):
        def call(*arguments):
            began = time.perf_counter()
            result = function(*arguments)
            released[-1] += time.perf_counter() - began
            return result

        return call

    def note(epoch) -> None:
        epochs.append(epoch.seconds)
        released.append(0.0)

    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(hogwild, "hot_row_count", return_value=2048))
        stack.enter_context(mock.patch.object(schedule, "_MOST_THREADS", 0))
        for module, names in RELEASED.items():
            patches = {name: timing(getattr(module, name)) for name in names}
            stack.enter_context(mock.patch.multiple(module, **patches))
        wv.train(corpus, wv.SkipGram(epochs=3, **SETTINGS), threads=1, on_epoch=note)
    return 1 - sum(released[1:3]) / sum(epochs[1:]), min(epochs)


def serial_seconds(path: Path) -> float:
    """A whole process that reads and saves as usual, and trains next to nothing."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "wordvane", "train", path, "-o", f"{folder}/v.safetensors"]
        command += ["-q", "--pretokenized", "--epochs", 1, "--sample", 1e-10, "--window", 1]
        return min(timed(command)[0] for _ in range(3))


def speed(corpus: wv.Corpus, options: argparse.Namespace) -> None:
    (share, epoch), serial = gil_share(corpus), serial_seconds(options.corpus)
    print(f"Python holds the GIL for {share:.2%} of a thread's time, besides calling the kernels.")
    print(f"Outside training: {serial:.2f} s. An epoch on one thread: {epoch:.2f} s.")
    for cores in (16, 64):
        seconds = serial + 5 * epoch * max(share, 1 / cores)
        gain = (serial + 5 * epoch) / seconds
        print(
            f"PROJECTION for five epochs on {cores} cores: {seconds:.1f} s, {gain:.1f} times one."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, with its tokens between spaces")
    parser.add_argument("--eval", type=Path, help="measure quality, on this folder's test sets")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2, 8, 16, 64])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--epochs", type=int, default=10)
    options = parser.parse_args()
    corpus = wv.Corpus(options.corpus, tokenizer=wv.Tokenizer(pretokenized=True))
    (quality if options.eval else speed)(corpus, options)


if __name__ == "__main__":
    main()
