"""What training keeps of a log, and how well `recommend` does with it."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest

import wordvane as wv
from benchmarks.items import item_knn, one_left_out, retail_baskets
from benchmarks.planted_logs import drifting_log
from wordvane.training.items import pairs, recommender
from wordvane.util.threads import ThreadPool
from wordvane.vectors.core import data_of, with_fields
from wordvane.vectors.item_table import NEAREST, ItemTable

SMALL = wv.SkipGram(dim=16, epochs=3)


@pytest.fixture(scope="module")
def days():
    return list(drifting_log(3, 1500, items=400, drift=0))


@pytest.fixture(scope="module")
def items(days):
    return wv.train(days[0], SMALL, threads=1)


def counted(lists, size, old=None, threads=1):
    tokens, lengths = np.concatenate(lists), np.array([*map(len, lists)])
    with ThreadPool(threads) as pool:
        return pairs.count_pairs(tokens, lengths, old or ItemTable.empty(size), pool)


def as_dense(table):
    size = len(table.sequences)
    owners, _, places = table.pairs_of(np.arange(size))
    dense = np.zeros((size, size, 4))
    dense[owners, table.partners[places]] = table.pair_counts[places]
    return dense


def by_definition(lists, size):
    dense = np.zeros((size, size, 4))
    for sequence in lists:
        for a, b in itertools.permutations(set(sequence), 2):
            dense[a, b, :2] += 1, 1 / (len(sequence) - 1)
        for (i, a), (j, b) in itertools.combinations(enumerate(sequence), 2):
            if a != b and j - i <= 10:
                dense[a, b, 2] += 1 / (j - i)
                dense[b, a, 3] += 1 / (j - i)
    return dense


def random_lists(size, count):
    rng = np.random.default_rng(0)
    return [rng.zipf(1.2, rng.integers(1, 25)) % size for _ in range(count)]


def test_the_counts_are_those_of_the_definition_at_once_or_in_two_steps():
    lists = random_lists(40, 200)
    for table in counted(lists, 40), counted(lists[150:], 40, counted(lists[:150], 40)):
        np.testing.assert_allclose(as_dense(table), by_definition(lists, 40), rtol=1e-5)
        assert table.sequences.tolist() == [sum(i in s for s in lists) for i in range(40)]


def test_an_item_keeps_its_nearest_first_and_the_same_on_any_threads(monkeypatch):
    lists = random_lists(300, 600)
    table, truth = counted(lists, 300), by_definition(lists, 300)
    assert np.diff(table.starts).max() == pairs.PARTNERS
    for item in range(50):
        kept = table.partners[table.starts[item] : table.starts[item + 1]]
        cosines = truth[item, :, 0] / np.sqrt(np.maximum(table.sequences, 1))
        np.testing.assert_allclose(cosines[kept[:NEAREST]], -np.sort(-cosines)[:NEAREST], 1e-6)
    monkeypatch.setattr(pairs, "_ITEMS_A_TASK", 7)
    np.testing.assert_array_equal(as_dense(counted(lists, 300, threads=2)), as_dense(table))


def test_a_very_long_sequence_is_counted_in_parts():
    assert counted([np.arange(2500) % 2], 2).sequences.tolist() == [3, 3]


def test_only_the_end_of_a_very_long_log_is_counted(monkeypatch):
    monkeypatch.setattr(recommender, "_MOST_TOKENS", 20)
    vectors = wv.train([[1, 2]] * 9 + [[3, 4]] * 9, SMALL)
    assert (vectors.seen_with(1), vectors.seen_with(3), len(vectors.recommend(1).items)) == (
        [],
        ["4"],
        3,
    )


def test_the_baseline_is_item_knn(items, days):
    log = [[item for item in session if item in items] for session in days[0]]
    rank = item_knn(log)
    hits = [s[-1] in rank(s[-6:-1], s[:-1]) for s in days[1]]
    result = wv.evaluate_next(items, days[1])
    assert result.knn_hit_rate == pytest.approx(np.mean(hits), abs=0.004)  # Ties differ.
    assert [row["ranking"] for row in result.rows()] == ["vectors", "item-kNN", "popularity"]
    assert "held-out queries" in result.methods
    assert "item-kNN" in result.methods


def test_it_beats_item_knn_and_a_longer_history_does_not_hurt(items, days):
    five, whole = (wv.evaluate_next(items, days[1], last=last) for last in (5, None))
    assert five.hit_rate > five.knn_hit_rate + 0.05
    assert whole.hit_rate > five.hit_rate - 0.01
    assert whole.knn_hit_rate < five.knn_hit_rate - 0.01


def test_age_counts_only_where_order_means_something(items):
    rng = np.random.default_rng(0)
    baskets = [40 * rng.integers(20) + rng.permutation(40)[:8] for _ in range(2000)]
    unordered = wv.train(baskets, SMALL, threads=1)
    share = [v.metadata["recommender"]["decay_shares"][0] for v in (items, unordered)]
    assert share[0] < 0.4 < 0.6 < share[1]


def test_with_no_structure_it_is_as_good_as_popularity():
    chances = 1 / np.arange(10, 3010)
    drawn = np.random.default_rng(0).choice(3000, (6000, 6), p=chances / chances.sum()).tolist()
    result = wv.evaluate_next(wv.train(drawn[:3000], SMALL, threads=1), drawn[3000:])
    assert result.hit_rate > max(result.knn_hit_rate, 0.9 * result.popularity_hit_rate)


def test_a_sparse_log_keeps_its_rare_items_and_text_does_not():
    pairs_of_ids = [[f"sku{n}", f"sku{n + 1}"] for n in range(0, 3000, 2)]
    lists = [*pairs_of_ids, *[["sku0", "sku1"]] * 5]
    assert wv.train(lists, SMALL).recommend("sku500", 1).items == ["sku501"]
    assert len(wv.Corpus(lists, min_count=5).words) == 2
    as_letters = str.maketrans("0123456789", "abcdefghij")
    named = [[word.translate(as_letters) for word in pair] for pair in lists]
    assert len(wv.Corpus(map(" ".join, named)).words) == 2
    assert len(wv.Corpus([["the", a, "the", b] for a, b in named]).words) == 3
    # Baskets never repeat an item, though one may be as common as a stop word.
    assert len(wv.Corpus([["bag", a, b] for a, b in named]).words) == 3001


def test_a_checkpoint_from_before_sparse_logs_kept_their_rare_items_resumes(tmp_path):
    lists = [[n, n + 1] for n in range(0, 3000, 2)] + [[0, 1]] * 5
    first = wv.train(wv.Corpus(lists, min_count=5), SMALL, checkpoint=tmp_path)
    assert wv.train(lists, SMALL, checkpoint=tmp_path).words == first.words


def test_lines_of_ids_in_a_text_file_are_a_log(tmp_path):
    (path := tmp_path / "sessions.txt").write_text("1 2 3\n4 5\n" * 9)
    assert wv.train(path, SMALL).recommend(4, 1).items == ["5"]


def test_a_batch_equals_single_queries_and_among_only_filters(items, days):
    histories = [[], ["new"], *(session[: 1 + n % 9] for n, session in enumerate(days[1][:40]))]
    stock = items.words[::2]
    for repeats in (False, True):
        batch = items.recommend_batch(histories, among=stock, repeats=repeats)
        for history, found in zip(histories, batch.items, strict=True):
            every = items.recommend(history, len(items), repeats=repeats).items
            assert found == [item for item in every if item in stock][:10]


def test_own_items_come_first_by_how_often_they_were_bought(items):
    a, b, c = items.words[50], items.words[9], items.words[200]
    history = [c, a, c, b, c, a]
    found = items.recommend(history, repeats=True)
    assert found.items == [c, a, b, *items.recommend(history, 7).items]
    assert items.recommend(history, 1, repeats=True, exclude=[c]).items == [a]
    sequences = [[a, b, a]] * 3
    assert [wv.evaluate_next(items, sequences, repeats=r).hit_rate for r in (False, True)] == [0, 1]


@pytest.mark.parametrize("name", ["v.safetensors", "v.parquet"])
def test_files_pickles_and_subsets_recommend_alike(items, days, tmp_path, name):
    wv.save(items, tmp_path / name)
    history = items.words[:60:12]
    expected = items.recommend(history)
    for again in wv.load(tmp_path / name), pickle.loads(pickle.dumps(items)):
        assert again.recommend(history) == expected
    assert items.subset(items.words[::-1]).recommend(history).items == expected.items
    first = wv.load(tmp_path / name, limit=100)
    assert first.recommend(history, 3) == items.subset(first.words).recommend(history, 3)
    assert with_fields(items, item_arrays={}).recommend(history).items != expected.items


def test_trained_data_is_refused_in_any_form(items, days):
    seen, new = days[0], days[1]
    for sequences in seen, seen[:300], [s[3:] for s in seen], seen[:600] + new[:600]:
        with pytest.raises(wv.WordvaneError, match="were trained on"):
            wv.evaluate_next(items, sequences)
        with pytest.raises(wv.WordvaneError, match="count twice"):
            wv.update(items, sequences)
    assert wv.evaluate_next(items, seen, allow_overlap=True).sequences == len(seen)
    with pytest.raises(wv.WordvaneError, match="trained on all"):
        wv.evaluate_next(with_fields(items, item_arrays={}), seen)  # as earlier releases stored
    newer = wv.update(items, new, threads=1)
    for again in wv.update, wv.evaluate_next:
        with pytest.raises(wv.WordvaneError, match="all of"):
            again(newer, new[::-1])
    assert wv.evaluate_next(newer, days[2]).hit_rate > wv.evaluate_next(items, days[2]).hit_rate


@pytest.mark.parametrize(("size", "length"), [(12, 2), (30, 3), (12, 8), (300, 2), (300, 4)])
def test_sequences_that_recur_by_chance_are_not_refused(size, length):
    chances = 1 / np.arange(1, size + 1)
    rng = np.random.default_rng(0)
    drawn = rng.choice(size, (20, 400, length), p=chances / chances.sum()).tolist()
    vectors = wv.train(drawn[0], wv.SkipGram(dim=4, epochs=1))
    assert all(wv.evaluate_next(vectors, later).sequences == 400 for later in drawn[1:])


def test_the_held_out_last_items_of_trained_sequences_are_not_refused(days):
    vectors = wv.train([session[:-1] for session in days[0][:300]], SMALL)
    assert wv.evaluate_next(vectors, days[0][:300]).sequences == 300


def test_a_warm_start_adds_to_the_counts_of_its_vectors(items, days):
    more = wv.train(days[1], SMALL, init=items, threads=1)
    table, item = ItemTable.stored_in(data_of(more).item_arrays), items.words[0]
    expected = sum(int(item) in session for session in days[0] + days[1])
    assert table.sequences[more.index(item)] == expected


def test_on_a_real_shops_log(shared):
    log = pd.read_parquet(shared / "data" / "retail.parquet")
    past, later = retail_baskets(log)
    vectors = wv.train(past, wv.SkipGram(epochs=4), threads=1)
    five = wv.evaluate_next(vectors, later)
    rest = wv.evaluate_next(vectors, one_left_out(later), last=None)
    assert min(five.hit_rate, rest.hit_rate) > 0.25
    assert (five.knn_hit_rate, rest.knn_hit_rate) == pytest.approx((0.222, 0.224), abs=0.006)
