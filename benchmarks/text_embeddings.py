"""Text embeddings: the quality and cost of `distill`, and `embed`'s speed beside model2vec's."""

import argparse
import csv
import resource
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity, paired_cosine_distances

import wordvane as wv
from wordvane.distillation.pretrained import PretrainedTeacher
from wordvane.formats import hf_tokenizer
from wordvane.util.machine import usable_cores

TEACHER = "hf://sentence-transformers/all-MiniLM-L6-v2"

Embed = Callable[[list[str]], Any]


class Sentences:
    """Banking77 (text, category) and STS-B (first, second, score), each with two CSV files."""

    def __init__(self, folder: Path) -> None:
        self.rows = {}
        for name in ("banking_train", "banking_test", "sts_train", "sts_test"):
            with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
                self.rows[name] = list(csv.DictReader(file))
        self.all = self.texts(*self.rows)

    def texts(self, *names: str) -> list[str]:
        rows = [row for name in names for row in self.rows[name]]
        found = (row[key] for row in rows for key in ("text", "first", "second") if key in row)
        return list(dict.fromkeys(found))

    def column(self, name: str, key: str) -> list[str]:
        return [row[key] for row in self.rows[name]]

    def banking(self, embed: Embed) -> float:
        """The accuracy of the nearest training text's category."""
        train, test = (embed(self.column(f"banking_{p}", "text")) for p in ("train", "test"))
        nearest = cosine_similarity(test, train).argmax(axis=1)
        guesses = np.array(self.column("banking_train", "category"))[nearest]
        return float(np.mean(guesses == self.column("banking_test", "category")))

    def sts(self, embed: Embed) -> float:
        first, second = (embed(self.column("sts_test", key)) for key in ("first", "second"))
        ratings = list(map(float, self.column("sts_test", "score")))
        return float(spearmanr(-paired_cosine_distances(first, second), ratings).statistic)


def quality(data: Sentences, teacher: str, vectors: Path, peer: Path | None) -> None:
    if not vectors.exists():
        np.save(vectors, PretrainedTeacher(teacher, usable_cores())(data.all))
    taught = dict(zip(data.all, np.load(vectors), strict=True))
    start, banking, sts = wv.load(teacher), data.texts("banking_train"), data.texts("sts_train")

    def encode(texts: list[str]) -> Any:
        return np.array([taught[text] for text in texts])

    def report(name: str, embed: Embed, for_sts: Embed | None = None) -> None:
        print(f"| {name} | {data.banking(embed):.4f} | {data.sts(for_sts or embed):.4f} |")

    def student(texts: list[str], start: wv.Vectors = start, **options: Any) -> wv.Vectors:
        return wv.distill(encode(texts), texts, start=start, **options)

    print("| Vectors | Banking77 | STS-B |\n|---|--:|--:|")
    own = [wv.train(wv.Corpus(texts, min_count=1), threads=1) for texts in (banking, sts)]
    report("Skip-gram on the training texts", own[0].embed, own[1].embed)
    report("TF-IDF", *(TfidfVectorizer().fit(texts).transform for texts in (banking, sts)))
    if peer:
        from model2vec import StaticModel

        report("model2vec", StaticModel.from_pretrained(peer).encode)
    report("The start", start.embed)
    report("The teacher", encode)
    for name, texts, skip_gram in (("Banking77", banking, own[0]), ("STS-B", sts, own[1])):
        whole = student(texts)
        report(f"Distilled on {name}", whole.embed)
        print(f"  held out: {whole.metadata['distillation']['held_out']}")
        report("  dim=128", student(texts, dim=128).embed)
        report("  shrunk to 128", wv.shrink(whole, dim=128).embed)
        report("  shrunk to int8", wv.shrink(whole, dtype="int8").embed)
        report("  from that skip-gram", student(texts, skip_gram).embed)
        some = np.random.default_rng(0).choice(len(texts), 500, replace=False)
        report("  500 texts", student([texts[at] for at in some]).embed)


def cost(data: Sentences, teacher: str, vectors: Path, count: int) -> None:
    """Each text joins two halves of real ones, and its teacher's vector is the sum of theirs."""
    start, real = wv.load(teacher), np.load(vectors)
    pairs = np.random.default_rng(0).integers(len(real), size=(count, 2))
    words = [text.split() for text in data.all]
    texts = [
        " ".join(words[a][: len(words[a]) // 2 + 1] + words[b][len(words[b]) // 2 :])
        for a, b in pairs
    ]
    taught = np.empty((count, real.shape[1]), np.float32)
    for at in range(0, count, 10_000):
        taught[at : at + 10_000] = real[pairs[at : at + 10_000]].sum(axis=1)
    began = time.process_time()
    wv.distill(taught, texts, start=start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"| {count:,} | {time.process_time() - began:.1f} CPU s | {peak:.2f} GB |")


def speed(data: Sentences, teacher: str) -> None:
    """Every round loads the model and its tokenizer anew, so neither side has seen any word."""
    import tokenizers
    from model2vec_rs import StaticModel

    texts, seconds = data.all[:12_000], dict[str, list[float]]()

    def timed(name: str, task: Embed) -> Any:
        task(["zzz " * 100] * 300)  # for imports and threads
        began = time.perf_counter()
        result = task(texts)
        seconds.setdefault(name, []).append(time.perf_counter() - began)
        return result

    with tempfile.TemporaryDirectory() as folder:
        wv.save(wv.load(teacher), folder, format="model2vec")
        rules = Path(folder, "tokenizer.json").read_text("utf-8")
        for _ in range(15):
            hf_tokenizer.parse_tokenizer.cache_clear()
            found = timed("wordvane", wv.load(folder).embed)
            theirs = timed("model2vec", StaticModel.from_pretrained(folder).encode)
            timed("model2vec's tokenizer", StaticModel.from_pretrained(folder).tokenizer.tokenize)
            hf_tokenizer.parse_tokenizer.cache_clear()
            timed("tokenizers, text by text", lambda some: hf_tokenizer.token_ids(rules, some))
    print("| | Fastest, ms | Median, ms |\n|---|--:|--:|")
    for name, each in seconds.items():
        print(f"| {name} | {1000 * min(each):.1f} | {1000 * np.median(each):.1f} |")
    print(f"tokenizers {tokenizers.__version__}; differences up to {abs(found - theirs).max():.0e}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["quality", "cost", "speed"])
    parser.add_argument("folder", type=Path, help="has banking_train.csv, sts_test.csv and so on")
    parser.add_argument("--teacher", default=TEACHER)
    parser.add_argument("--vectors", type=Path, default="teacher.npy", help="quality writes it")
    parser.add_argument("--model2vec", type=Path, help="model2vec's distillation of the teacher")
    parser.add_argument("--texts", type=int, default=10_000, help="for cost")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    sentences = Sentences(given.folder)
    if given.what == "quality":
        quality(sentences, given.teacher, given.vectors, given.model2vec)
    elif given.what == "cost":
        cost(sentences, given.teacher, given.vectors, given.texts)
    else:
        speed(sentences, given.teacher)
