"""Recommending: hit rates beside item-kNN, ALS and EASE, updates, and the cost of serving."""

import argparse
import time
import timeit
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import wordvane as wv

Lists = list[list[int]]
Rank = Callable[[list[int], list[int]], list[int]]  # the top ten, from a history and exclusions

EASE_ITEMS = 8000  # the commonest, since EASE inverts a matrix with a row for each


def retail_baskets(log: pd.DataFrame) -> tuple[Lists, Lists]:
    """Invoices' distinct items: all before the last 30 days, and the first 3,000 in them."""
    log = log.drop_duplicates(["invoice", "item"])
    log = log.assign(item=pd.factorize(log.item)[0])
    is_past = log.time < log.time.max() - pd.Timedelta(days=30)
    past, later = (
        part.groupby("invoice").item.agg(list).tolist() for part in (log[is_past], log[~is_past])
    )
    return past, [basket for basket in later if len(basket) > 1][:3000]


def sparse_logs(log: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Three ways to make tens of thousands of rare items of a few thousand common ones."""
    rng, log = np.random.default_rng(0), log.drop_duplicates(["invoice", "item"])
    log = log.assign(item=100 * pd.factorize(log.item)[0])
    sampled = log[(log.invoice % 3 == 0) | (log.time > log.time.max() - pd.Timedelta(days=30))]
    known = log.dropna(subset="customer").sample(frac=0.6, random_state=0)
    tastes = pd.util.hash_pandas_object(known[["customer", "item"]], index=False) / 2**64
    bounds = np.cumsum(np.arange(1, 41) ** -1.3)
    known = known.assign(item=known.item + np.searchsorted(bounds / bounds[-1], tastes))
    short = log.sample(frac=1, random_state=0).groupby("invoice").head(8)
    return {
        "Twelve variants, at random": sampled.assign(
            item=sampled.item + rng.integers(12, size=len(sampled))
        ),
        "Each customer's own variant": known,
        "Short baskets, ten shops": short.assign(item=short.item + short.invoice % 10),
    }


def one_left_out(baskets: Lists) -> Lists:
    """Each basket with a random item moved to its end."""
    places = np.random.default_rng(0).integers([*map(len, baskets)])
    return [[*b[:at], *b[at + 1 :], b[at]] for b, at in zip(baskets, places, strict=True)]


class Table:
    """Which sequences hold which items, the commonest items first."""

    def __init__(self, lists: Lists, least: int = 1, most: int | None = None) -> None:
        counts = Counter(item for each in lists for item in set(each)).most_common(most)
        self.items = [item for item, count in counts if count >= least]
        self._columns = {item: at for at, item in enumerate(self.items)}
        rows = [self.columns(each) for each in lists]
        starts = np.cumsum([0, *map(len, rows)])
        cells = np.ones(starts[-1], np.float32), np.concatenate(rows), starts
        self.cells = sparse.csr_matrix(cells, (len(lists), len(self.items)))

    def columns(self, items: list[int]) -> np.ndarray:
        return np.array(sorted({self._columns[i] for i in items if i in self._columns}), np.int32)

    def ranking(self, score: Callable[[np.ndarray], np.ndarray]) -> Rank:
        ties = 1e-12 * np.arange(len(self.items))  # go to the commoner

        def rank(history: list[int], excluded: list[int]) -> list[int]:
            scores = score(self.columns(history)) - ties
            scores[self.columns(excluded)] = -np.inf
            return [self.items[at] for at in np.argpartition(-scores, 10)[:10]]

        return rank


def item_knn(lists: Lists, least: int = 1) -> Rank:
    table = Table(lists, least)
    units = table.cells.multiply(1 / np.sqrt(table.cells.sum(axis=0))).tocsc()
    cosines = (units.T @ units).tocsr()
    cosines.setdiag(0)
    bounds = zip(cosines.indptr[:-1], cosines.indptr[1:], strict=True)
    nearest = [a + np.argsort(-cosines.data[a:b], kind="stable")[:20] for a, b in bounds]

    def score(history: np.ndarray) -> np.ndarray:
        cells = np.concatenate([np.zeros(0, int), *(nearest[at] for at in history)])
        return np.bincount(cosines.indices[cells], cosines.data[cells], len(table.items))

    return table.ranking(score)


def als(lists: Lists) -> Rank:
    """Fitted by `implicit`. A history's own factors are solved for as a new user's."""
    from implicit.als import AlternatingLeastSquares

    table, ridge, alpha = Table(lists, least=2), 10, 5
    model = AlternatingLeastSquares(64, ridge, alpha, random_state=0, num_threads=1)
    model.fit(table.cells, show_progress=False)
    factors = model.item_factors
    gram = factors.T @ factors + ridge * np.eye(64, dtype=np.float32)

    def score(history: np.ndarray) -> np.ndarray:
        own = factors[history]
        return factors @ np.linalg.solve(gram + (alpha - 1) * own.T @ own, alpha * own.sum(axis=0))

    return table.ranking(score)


def ease(lists: Lists) -> Rank:
    """Steck 2019: each item as a ridge regression on all the others."""
    from scipy.linalg import inv

    table = Table(lists, most=EASE_ITEMS)
    gram = (table.cells.T @ table.cells).toarray()
    gram[np.diag_indices_from(gram)] += 300
    weights = inv(gram, overwrite_a=True, assume_a="pos")
    weights = np.ascontiguousarray(weights / -weights.diagonal())
    return table.ranking(lambda history: weights[history].sum(axis=0))


def compare(name: str, past: Lists, later: Lists, *, as_baskets: bool = True) -> None:
    vectors = wv.train(past, threads=1)
    peers = [item_knn(past, least=5), als(past), ease(past)]
    tasks = [("last, from five", later, 5), ("last, from all", later, None)]
    tasks += [("random, from the rest", one_left_out(later), None)] * as_baskets
    for task, lists, last in tasks:
        ours = wv.evaluate_next(vectors, lists, last=last)
        rates: list = [ours.popularity_hit_rate, ours.knn_hit_rate]
        for rank in peers:
            rates.append(np.mean([s[-1] in rank(s[:-1][-(last or 0) :], s[:-1]) for s in lists]))
        cells = " | ".join(f"{rate:.3f}" for rate in [*rates, ours.hit_rate])
        print(f"| {name}, {len(vectors):,} items | {task} | {cells} |", flush=True)


def retail(path: Path) -> None:
    log = pd.read_parquet(path)
    compare("Retail", *retail_baskets(log))
    for name, changed in sparse_logs(log).items():
        compare(name, *retail_baskets(changed))

    next_baskets(log)


def next_baskets(log: pd.DataFrame) -> None:
    """Each customer's last basket, from all that they bought before."""
    log = log.drop_duplicates(["invoice", "item"]).dropna(subset="customer")
    log = log.assign(item=pd.factorize(log.item)[0])
    is_past = log.invoice < log.groupby("customer").invoice.transform("max")
    vectors = wv.train(log[is_past].groupby("invoice").item.agg(list).tolist(), threads=1)
    bought = log[is_past].groupby("customer").item.agg(list)
    later = log[~is_past & log.customer.isin(bought.index)]
    baskets = later.groupby("invoice").agg({"customer": "first", "item": set})
    histories = bought[baskets.customer].tolist()
    answers = {
        "Their own commonest": [[i for i, _ in Counter(h).most_common(10)] for h in histories],
        "repeats=True": vectors.recommend_batch(histories, repeats=True).items,
        "repeats=False": vectors.recommend_batch(histories).items,
    }
    for name, tops in answers.items():
        hits = [len(b & {*map(int, top)}) for top, b in zip(tops, baskets.item, strict=True)]
        print(f"| {name}: precision at 10 in {len(hits):,} baskets | {np.mean(hits) / 10:.3f} |")


def movielens(path: Path) -> None:
    """Each user's last film. Then the same after training on 850 users, and an update with 93."""
    log = pd.read_csv(path, sep="\t", header=0, names=["user", "item", "rating", "time"])
    whole = log.sort_values(["user", "time"], kind="stable").groupby("user").item.agg(list).tolist()
    seen = [films[:-1] for films in whole]
    compare("MovieLens", seen, whole, as_baskets=False)
    for seed in range(6):
        users = [seen[at] for at in np.random.default_rng(seed).permutation(len(seen))]
        stale = wv.train(users[:850], seed=seed, threads=1)
        both = stale, wv.update(stale, users[850:], threads=1)
        print("Stale, updated:", *(f"{wv.evaluate_next(v, whole).hit_rate:.3f}" for v in both))


def mean_cosine(old: wv.Vectors, new: wv.Vectors) -> float:
    a, b = old.matrix, new.matrix[: len(old)]
    return np.mean((a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1))


def drifting() -> None:
    """Twenty days of a planted log, then thirty daily updates, scored on the next day."""
    from planted_logs import drifting_log

    days = list(drifting_log(51, 1000))
    stale = newest = wv.train([session for day in days[:20] for session in day], threads=1)
    began = time.process_time()
    for day in days[20:50]:
        newest = wv.update(newest, day, threads=1)
    middle = time.process_time()
    retrained = wv.train([session for day in days[:50] for session in day], threads=1)
    each, whole = (middle - began) / 30, time.process_time() - middle
    print(f"An update takes {each:.2f} s on one thread, and retraining {whole:.2f} s.")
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


def serving() -> None:
    """One query on 200,000 items of 100 dimensions, in milliseconds."""
    rng, size = np.random.default_rng(0), 200_000
    log = (rng.integers(size, size=(100_000, 1)) + rng.integers(300, size=(100_000, 20))) % size
    items = wv.train(wv.Corpus(log.tolist(), min_count=1), wv.SkipGram(epochs=1))
    five, many, exclude, among = (
        [items.words[row] for row in rng.choice(len(items), n, replace=False)]
        for n in (5, 200, 1000, 100_000)
    )
    outputs, query = items.context, items[five].mean(axis=0)
    assert outputs is not None
    tasks = {
        "The vectors' product alone, in NumPy": lambda: np.argpartition(outputs @ query, -10),
        "A history of 5": lambda: items.recommend(five),
        "A history of 200": lambda: items.recommend(many),
        "Of 5, with 1,000 excluded": lambda: items.recommend(five, exclude=exclude),
        "Of 5, among 100,000": lambda: items.recommend(five, among=among),
    }
    half, byte = (wv.shrink(items, dtype=dtype) for dtype in ("float16", "int8"))
    tasks["Of 5, in float16"] = lambda: half.recommend(five)
    tasks["Of 5, in int8"] = lambda: byte.recommend(five)
    for name, task in tasks.items():
        print(f"| {name} | {1e3 * np.median(timeit.repeat(task, number=1, repeat=25)):.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--retail", type=Path, help="Parquet of invoice, item, customer and time")
    parser.add_argument("--movielens", type=Path, help="RecBole's ml-100k.inter")
    parser.add_argument("--text", type=Path, nargs=2, help="a text to update on, and the MEN pairs")
    parser.add_argument("--drifting", action="store_true", help="daily updates of a planted log")
    parser.add_argument("--serving", action="store_true")
    given = parser.parse_args()
    if given.retail or given.movielens:  # Both need the package implicit.
        print(
            "| Log | Item | Popular | Item-kNN | Item-kNN, seen 5 times | ALS | EASE | wordvane |"
        )
    if given.retail:
        retail(given.retail)
    if given.movielens:
        movielens(given.movielens)
    if given.text:
        text(*given.text)
    if given.drifting:
        drifting()
    if given.serving:
        serving()
