"""Training with other tools, each from a text file to saved vectors."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

GENSIM = """
import sys
from pathlib import Path
from gensim.models import Word2Vec
corpus, output, threads, seed, skip_gram, dim, epochs = *sys.argv[1:3], *map(int, sys.argv[3:])
model = Word2Vec(
    corpus_file=corpus, workers=threads, seed=seed, sg=skip_gram, vector_size=dim,
    alpha=0.025 if skip_gram else 0.05, window=5, negative=5, sample=1e-3, min_count=5,
    epochs=epochs,
)
Path(output).with_suffix(".seconds").write_text(str(model.total_train_time))
model.wv.save_word2vec_format(output, binary=True)
"""


class Job(NamedTuple):
    corpus: Path
    folder: Path
    threads: int
    seed: int


class Run(NamedTuple):
    vectors: Path
    seconds: float
    megabytes: float


def timed(command: list, stdin: Path | None = None, stdout: Path | None = None) -> tuple:
    """A whole process's seconds and peak megabytes. POSIX only."""
    began = time.perf_counter()
    with open(stdin or os.devnull, "rb") as source, open(stdout or os.devnull, "wb") as sink:
        process = subprocess.Popen(
            list(map(str, command)), stdin=source, stdout=sink, stderr=subprocess.PIPE
        )
        assert process.stderr
        complaints = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed:\n{complaints.decode(errors='replace')[-2000:]}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - began, megabytes


def gensim(job: Job, *, skip_gram: bool, dim: int = 100, epochs: int = 5) -> Run:
    """With fewer than five `epochs`, the time is projected to five, and the scores mean nothing."""
    output = job.folder / "gensim.bin"
    settings = [job.corpus, output, job.threads, job.seed, int(skip_gram), dim, epochs]
    seconds, megabytes = timed([sys.executable, "-c", GENSIM, *settings])
    training = float(output.with_suffix(".seconds").read_text())
    return Run(output, seconds + training * (5 / epochs - 1), megabytes)


def fasttext(job: Job) -> Run:
    """At its defaults."""
    output = job.folder / "fasttext"
    command = ["fasttext", "skipgram", "-input", job.corpus, "-output", output]
    cost = timed([*command, "-thread", job.threads, "-seed", job.seed, "-verbose", 0])
    return Run(output.with_suffix(".bin"), *cost)


def pword2vec(job: Job, binary: Path, dim: int = 100) -> Run:
    """IntelLabs' pWord2Vec, at the settings of gensim's skip-gram. It takes no seed."""
    output = job.folder / "pword2vec.bin"
    command = [binary, "-train", job.corpus, "-output", output, "-binary", 1, "-size", dim]
    command += ["-window", 5, "-negative", 5, "-sample", 1e-3, "-alpha", 0.025, "-iter", 5]
    command += ["-min-count", 5, "-batch-size", 11, "-threads", job.threads]
    return Run(output, *timed(command))


def stanford(job: Job, binaries: Path) -> Run:
    """The four steps of Stanford's GloVe, with the settings of its own demo but for the sizes."""
    vocab, cells, shuffled, output = (job.folder / n for n in ("vocab", "cells", "mixed", "glove"))
    common = ["-verbose", 0, "-memory", 4.0]
    counting = ["-vocab-file", vocab, "-window-size", 10, "-overflow-file", job.folder / "overflow"]
    shuffling = ["-seed", job.seed + 1, "-temp-file", job.folder / "shuffling"]
    fitting = ["-input-file", shuffled, "-vocab-file", vocab, "-save-file", output, "-verbose", 0]
    fitting += ["-x-max", 10, "-iter", 15, "-vector-size", 100, "-threads", job.threads]
    costs = [
        timed([binaries / "vocab_count", "-min-count", 5, "-verbose", 0], job.corpus, vocab),
        timed([binaries / "cooccur", *common, *counting], job.corpus, cells),
        timed([binaries / "shuffle", *common, *shuffling], cells, shuffled),
        timed([binaries / "glove", *fitting, "-seed", job.seed + 1]),
    ]
    print(f"Stanford's tool counted {cells.stat().st_size // 16:,} cells.", file=sys.stderr)
    seconds, megabytes = zip(*costs, strict=True)
    return Run(output.with_suffix(".txt"), sum(seconds), max(megabytes))
