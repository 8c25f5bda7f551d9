"""Time and peak memory of one epoch, whole process, on a corpus and on ten copies of it."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from isolation import isolated

from wordvane.corpus import corpus_data

COPY_MARK = b"\x01"
SHAPES = AS_IT_IS, ONE_LINE, SHORT_LINES = "lines as they are", "one line", "lines of 4 words"


def mark_rare_words(source: Path, marked: Path) -> None:
    """Copy the text with a mark after each word that occurs fewer than twenty times."""
    with source.open("rb") as lines, marked.open("wb") as output:
        counts = Counter(word for line in lines for word in line.split())
        forms = {word: word + COPY_MARK * (count < 20) for word, count in counts.items()}
        lines.seek(0)
        output.writelines(b" ".join(forms[word] for word in line.split()) + b"\n" for line in lines)


def write_copies(marked: Path, path: Path, copies: int, shape: str, fixed: bool) -> None:
    """Repeat the text. Each copy has rare words of its own, unless the vocabulary is `fixed`."""
    import numpy as np

    text = np.fromfile(marked, np.uint8)
    if shape != AS_IT_IS:
        text[text == ord("\n")] = ord(" ")
    if shape == SHORT_LINES:
        text[np.flatnonzero(text == ord(" "))[3::4]] = ord("\n")
    with path.open("wb") as output:
        for copy in range(copies):
            output.write(
                text.tobytes().replace(COPY_MARK, b"%d" % copy if copy and not fixed else b"")
            )


def train(path: Path, glove: bool, threads: int, min_count: int) -> tuple[int, int, float]:
    import time

    import wordvane as wv

    began = time.perf_counter()
    tokenizer = wv.Tokenizer(pretokenized=True)
    corpus = wv.Corpus(path, tokenizer=tokenizer, min_count=min_count, threads=threads)
    reading = time.perf_counter() - began
    model = wv.GloVe(epochs=1, sample=0) if glove else wv.SkipGram(epochs=1, sample=1e-3)
    wv.train(corpus, model, threads=threads, memory="1G")
    return corpus_data(corpus).describe()["lines"], len(corpus.words), reading


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a plain text file")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--fixed", action="store_true", help="only skip-gram, with one vocabulary")
    options = parser.parse_args()
    print("| Model | Corpus | Lines | Vocabulary | Reading, s | In all, s | Peak MB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        marked, path = Path(folder, "marked.txt"), Path(folder, "copies.txt")
        isolated(mark_rare_words, options.corpus, marked)
        for shape in SHAPES[: 1 if options.fixed else None]:
            for copies in (1, options.copies):
                isolated(write_copies, marked, path, copies, shape, options.fixed)
                min_count = 5 * (copies if options.fixed else 1)
                for glove in (False, True) if shape == AS_IT_IS and not options.fixed else (False,):
                    found, *cost = isolated(train, path, glove, options.threads, min_count)
                    cells = "{:,} | {:,} | {:.1f} | {:.1f} | {:,.0f}".format(*found, *cost)
                    name = "GloVe" if glove else "Skip-gram"
                    print(f"| {name} | {copies}×, {shape} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
