"""Time and peak memory of reading a corpus, beside gensim."""

import argparse
import time
from pathlib import Path
from typing import Any

from isolation import isolated

from wordvane.corpus import corpus_data


def read(path: Path, pretokenized: bool, threads: int) -> tuple[float, int, int, int]:
    import wordvane as wv

    settings: dict[str, Any] = {
        "tokenizer": wv.Tokenizer(pretokenized=pretokenized),
        "threads": threads,
    }
    wv.Corpus(["load the kernels"], min_count=1, **settings)
    began = time.perf_counter()
    corpus = wv.Corpus(path, **settings)
    seconds, facts = time.perf_counter() - began, corpus_data(corpus).describe()
    return seconds, facts["tokens"], facts["lines"], len(corpus_data(corpus).tokens.words)


def read_with_gensim(path: Path) -> tuple[float, int, int, int]:
    from gensim.models import Word2Vec

    model, began = Word2Vec(), time.perf_counter()
    tokens, lines = model.scan_vocab(corpus_file=str(path))
    return time.perf_counter() - began, tokens, lines, len(model.raw_vocab)


def report(label: str, *call: Any) -> None:
    (seconds, *sizes), whole, megabytes = isolated(*call)
    cells = [label, *map("{:,}".format, sizes), f"{seconds:.2f}", f"{whole:.2f}"]
    print("|", " | ".join(cells), f"| {megabytes:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a plain text file")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()

    isolated(read, options.corpus, False, options.threads)  # Warms the compile and file caches.
    print("| Reading | Tokens | Lines | Distinct words | Seconds | Whole process | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    report("gensim, counting words only", read_with_gensim, options.corpus)
    report("pretokenized", read, options.corpus, True, options.threads)
    report("default tokenizer", read, options.corpus, False, options.threads)


if __name__ == "__main__":
    main()
