"""Recommending: hit rates beside `implicit`, updates beside retraining, and the cost of serving."""

import argparse
import time
import timeit
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from planted_logs import drifting_log

import wordvane as wv

SEEDS = range(3)


def mean_cosine(old: wv.Vectors, new: wv.Vectors) -> float:
    a, b = old.matrix, new.matrix[: len(old)]
    return np.mean((a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1))


def movielens(path: Path) -> None:
    """Each user's last film, from RecBole's ml-100k.inter."""
    log = pd.read_csv(path, sep="\t", header=0, names=["user", "item", "rating", "time"])
    log = log.sort_values(["user", "time"], kind="stable")
    whole = [films.tolist() for _, films in log.groupby("user").item]
    seen = [films[:-1] for films in whole]

    def report(name: str, runs: list[wv.Vectors]) -> None:
        rates = [wv.evaluate_next(vectors, whole).hit_rate for vectors in runs]
        print(f"| {name} | {np.mean(rates):.3f} |")

    full = [wv.train(seen, seed=seed, threads=1) for seed in SEEDS]
    stale = [wv.train(seen[:850], seed=seed, threads=1) for seed in SEEDS]
    updated = [wv.update(vectors, seen[850:], threads=1) for vectors in stale]
    print(f"| The most popular | {wv.evaluate_next(full[0], whole).popularity_hit_rate:.3f} |")
    for name, runs in {"All users": full, "850 users": stale, "Updated with 93": updated}.items():
        report(name, runs)
    print(f"Old rows' mean cosine after the update: {mean_cosine(stale[0], updated[0]):.3f}")
    with_implicit(seen, [films[-1] for films in whole])


def with_implicit(seen: list[list[int]], targets: list[int]) -> None:
    from implicit.als import AlternatingLeastSquares
    from implicit.nearest_neighbours import CosineRecommender
    from scipy.sparse import csr_matrix

    def table(lists: list[list[int]]) -> csr_matrix:
        rows = np.repeat(range(len(lists)), [*map(len, lists)])
        return csr_matrix((np.ones(len(rows)), (rows, np.concatenate(lists))), (len(lists), 2000))

    everything, recent = table(seen), table([films[-5:] for films in seen])
    als, knn = (
        AlternatingLeastSquares(32, 10, iterations=15, random_state=0),
        CosineRecommender(200),
    )
    for model in (als, knn):
        model.fit(everything, show_progress=False)
    for history, given in {"all films": everything, "the last five": recent}.items():
        users = als.recalculate_user(np.arange(len(seen)), given)
        both = {"ALS": users @ als.item_factors.T, "Item-kNN": (given @ knn.similarity).toarray()}
        for name, scores in both.items():
            best = np.argsort(-np.where(everything.toarray(), -np.inf, scores))[:, :10]
            print(f"| {name}, from {history} | {(targets == best.T).any(axis=0).mean():.3f} |")


def drifting() -> None:
    """Twenty days of a planted log, then thirty daily updates, scored on the next day."""
    days = list(drifting_log(51, 1000))
    stale = newest = wv.train([session for day in days[:20] for session in day])
    began = time.perf_counter()
    for day in days[20:50]:
        newest = wv.update(newest, day)
    middle = time.perf_counter()
    retrained = wv.train([session for day in days[:50] for session in day])
    each, whole = (middle - began) / 30, time.perf_counter() - middle
    print(f"An update takes {each:.2f} s, and retraining {whole:.2f} s.")
    asked = [session[:end] for session in days[50] for end in range(2, 11)]
    for name, vectors in {"Stale": stale, "Updated": newest, "Retrained": retrained}.items():
        print(f"| {name} | {wv.evaluate_next(vectors, asked).hit_rate:.3f} |")
    print(f"Old rows' mean cosine after all updates: {mean_cosine(stale, newest):.3f}")


def text(path: Path, men: Path) -> None:
    """Three quarters of a text, then the rest. MEN is scored on the stale vectors' words."""
    lines = path.read_text(encoding="utf-8").splitlines()
    old, new = lines[: len(lines) * 3 // 4], lines[len(lines) * 3 // 4 :]
    stale, retrained = wv.train(old, progress=False), wv.train(lines, progress=False)
    updated = wv.update(stale, new)
    for name, vectors in {"Stale": stale, "Updated": updated, "Retrained": retrained}.items():
        print(f"| {name} | {wv.evaluate(vectors.subset(stale.words), men).score:.3f} |")
    print(f"Old rows' mean cosine after the update: {mean_cosine(stale, updated):.3f}")


def quickest(work) -> float:
    return 1e3 * min(timeit.repeat(work, number=1, repeat=15))


def serving() -> None:
    """One query on 200,000 random items of 100 dimensions, in milliseconds."""
    rng = np.random.default_rng(0)
    vectors = wv.Vectors(range(200_000), rng.standard_normal((200_000, 100), np.float32))
    among, exclude = ([*map(str, rng.choice(200_000, n, replace=False))] for n in (100_000, 1000))
    matrix, some, query = vectors.matrix, vectors[among], vectors["7"]
    tasks = {
        "Arithmetic, all items": lambda: np.argpartition(matrix @ query, -10),
        "With 1,000 excluded": lambda: vectors.neighbors("7", exclude=exclude),
        "Arithmetic, 100,000 candidates": lambda: np.argpartition(some @ query, -10),
        "With those as among": lambda: vectors.neighbors("7", among=among),
    }
    for dtype in ("float16", "int8"):
        small = wv.shrink(vectors, dtype=dtype)
        tasks[f"All items in {dtype}"] = lambda small=small: small.neighbors("7")
    for name, task in tasks.items():
        print(f"| {name} | {quickest(task):.2f} |")


def embedding(name: str, path: Path) -> None:
    from model2vec import StaticModel

    texts = path.read_text(encoding="utf-8").splitlines()[:10_000]
    ours, theirs = wv.load(name), StaticModel.from_pretrained(name, force_download=False)
    found = {}
    for tool, embed in {
        "wordvane": ours.embed,
        "model2vec": lambda t: theirs.encode(t, max_length=None),
    }.items():
        found[tool] = embed(texts)
        print(
            f"| {tool} | {min(timeit.repeat(lambda e=embed: e(texts), number=1, repeat=3)):.2f} s |"
        )
    print(f"The largest difference: {abs(found['wordvane'] - found['model2vec']).max():.1e}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--movielens", type=Path, help="ml-100k.inter; needs the package implicit")
    parser.add_argument("--text", type=Path, help="a plain text")
    parser.add_argument("--men", type=Path, help="the MEN pairs, to score an update on --text")
    parser.add_argument("--model2vec", help="a model's folder, to embed --text; needs model2vec")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    serving()
    drifting()
    if given.movielens:
        movielens(given.movielens)
    if given.text and given.men:
        text(given.text, given.men)
    if given.text and given.model2vec:
        embedding(given.model2vec, given.text)
