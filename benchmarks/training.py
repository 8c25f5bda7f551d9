"""Time, peak memory and quality of training, beside gensim, GloVe, fastText and pWord2Vec.

Each figure is of a whole process, from the text file to saved vectors: the median over the seeds.
"""

import argparse
import compileall
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

import peers
from isolation import isolated
from peers import Job, Run

WORD2VEC = "--epochs 5 --sample 1e-3 --learning-rate 0.025"
GLOVE = "--model glove --epochs 15 --x-max 10 --sample 0 --learning-rate 0.05"
SUBWORDS = "--subwords --epochs 5 --sample 1e-4 --learning-rate 0.05"
# For each case, the peer and wordvane's flags. {folder} is a new folder.
CASES = {
    "skipgram": ("gensim skip-gram", WORD2VEC),
    "skipgram-shared": ("gensim skip-gram", WORD2VEC),
    "skipgram-defaults": ("gensim skip-gram", ""),
    "skipgram-avx2": ("gensim skip-gram", WORD2VEC),
    "one-thread": ("gensim skip-gram", f"{WORD2VEC} --threads 1"),
    "checkpoints": ("gensim skip-gram", f"{WORD2VEC} --checkpoint {{folder}}/checkpoints"),
    **{f"replicas-{n}": ("gensim skip-gram", f"{WORD2VEC} --replicas {n}") for n in (2, 8, 32)},
    "skipgram-300": ("gensim skip-gram 300", f"{WORD2VEC} --dim 300"),
    "cbow": ("gensim CBOW", f"{WORD2VEC} --model cbow --learning-rate 0.05"),
    "cbow-shared": ("gensim CBOW", f"{WORD2VEC} --model cbow --learning-rate 0.05"),
    "glove": ("Stanford GloVe", GLOVE),
    "glove-300M": ("Stanford GloVe", f"{GLOVE} --memory 300M"),
    "glove-defaults": ("Stanford GloVe", "--model glove"),
    "svd": ("Stanford GloVe", "--model svd"),
    "subwords": ("fastText", SUBWORDS),
    "subwords-shared": ("fastText", SUBWORDS),
}
# The command, with the threads sharing the tables as more than eight do.
SHARED = """
import runpy
from wordvane.training import schedule
schedule._MOST_THREADS = 0
runpy.run_module("wordvane", run_name="__main__")
"""
AVX2 = {
    "NUMBA_CPU_NAME": "znver3",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+popcnt,+prfchw,+sse4.2",
}
SCORES = {
    "MEN": ("men.txt", None),
    "SimLex": ("simlex999.txt", None),
    "Rare Words": ("rare-words.txt", None),
    "Analogies": ("questions-words.txt", 30_000),
}


def wordvane(job: Job, flags: str, shared: bool) -> Run:
    output = job.folder / "wordvane.safetensors"
    program = ["-c", SHARED] if shared else ["-m", "wordvane"]
    command = [sys.executable, *program, "train", job.corpus, "-o", output, "-q"]
    command += ["--pretokenized", "--threads", job.threads, "--seed", job.seed]
    command += [flag.format(folder=job.folder) for flag in flags.split()]
    return Run(output, *peers.timed(command))


def scores(path: Path, folder: Path) -> list[float]:
    import wordvane as wv
    from wordvane.vectors.core import data_of

    vectors = wv.load(path)
    unknown = "compose" if data_of(vectors).subwords else "missing"
    return [
        wv.evaluate(
            vectors,
            folder / name,
            case="fold",
            max_vocab=most,
            unknown="missing" if most else unknown,
        ).score
        for name, most in SCORES.values()
    ]


def measure(train: Callable[[Job], Run], seeds: int, options: argparse.Namespace) -> list[float]:
    figures = []
    for seed in range(seeds):
        with tempfile.TemporaryDirectory() as folder:
            run = train(Job(options.corpus, Path(folder), options.threads, seed))
            quality = isolated(scores, run.vectors, options.eval).result if options.eval else []
            figures.append([run.seconds, run.megabytes, *quality])
    return [median(column) for column in zip(*figures, strict=True)]


def warm_the_compile_cache(flags: str, shared: bool, options: argparse.Namespace) -> None:
    # pip compiles a peer's bytecode as it installs it, but not that of an editable checkout.
    compileall.compile_dir(Path(__file__).parents[1] / "src", quiet=1)
    with tempfile.TemporaryDirectory() as folder, options.corpus.open("rb") as corpus:
        sample = Path(folder, "sample.txt")
        sample.write_bytes(corpus.read(5_000_000).rpartition(b" ")[0])
        # Enough epochs for the threads to keep copies, which have kernels of their own.
        epochs = "" if "svd" in flags else "--epochs 12"
        wordvane(Job(sample, Path(folder), options.threads, 0), f"{flags} {epochs}", shared)


def print_row(name: str, figures: list[float], their_seconds: float | None) -> None:
    seconds, megabytes, *quality = figures
    speed = f"{their_seconds / seconds:.1f}" if their_seconds else ""
    cells = [name, f"{seconds:.1f}", speed, f"{megabytes:,.0f}", *(f"{q:.3f}" for q in quality)]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, with its tokens between spaces")
    parser.add_argument("--eval", type=Path, help="the folder of men.txt and the other test sets")
    parser.add_argument("--stanford", type=Path, help="the folder of Stanford's GloVe binaries")
    parser.add_argument("--pword2vec", type=Path, help="the binary of IntelLabs' pWord2Vec")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES), metavar="CASE")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--once", nargs="+", default=[], metavar="CASE", help="with one seed only")
    parser.add_argument("--peer-seeds", type=int, default=1, help="0 leaves the peers out")
    parser.add_argument("--gensim-epochs", type=int, default=5, help="project from so many")
    parser.add_argument("--warm", action="store_true", help="the kernels are compiled already")
    options = parser.parse_args()
    gensim = partial(peers.gensim, epochs=options.gensim_epochs)
    trainers: dict[str, Any] = {
        "gensim skip-gram": partial(gensim, skip_gram=True),
        "gensim skip-gram 300": partial(gensim, skip_gram=True, dim=300),
        "gensim CBOW": partial(gensim, skip_gram=False),
        "Stanford GloVe": options.stanford and partial(peers.stanford, binaries=options.stanford),
        "fastText": shutil.which("fasttext") and peers.fasttext,
    }
    columns = ["Trainer", "Seconds", "Times the peer", "Peak MB", *(SCORES if options.eval else [])]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    their_seconds = {}
    if options.pword2vec:
        other = partial(peers.pword2vec, binary=options.pword2vec)
        print_row("*pWord2Vec*", measure(other, max(1, options.peer_seeds), options), None)
    for case in options.cases:
        (peer, flags), shared = CASES[case], case.endswith("shared")
        if trainers[peer] and options.peer_seeds and peer not in their_seconds:
            figures = measure(trainers[peer], options.peer_seeds, options)
            their_seconds[peer] = figures[0]
            print_row(f"*{peer}*", figures, None)
        with mock.patch.dict(os.environ, AVX2 if case.endswith("avx2") else {}):
            if not options.warm:
                warm_the_compile_cache(flags, shared, options)
            seeds = 1 if case in options.once else options.seeds
            figures = measure(partial(wordvane, flags=flags, shared=shared), seeds, options)
        print_row(case, figures, their_seconds.get(peer))


if __name__ == "__main__":
    main()
