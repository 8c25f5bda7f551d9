import json

import numpy as np
import pandas as pd
import pytest

import wordvane as wv
from wordvane.vectors import search
from wordvane.vectors.core import with_fields

RNG = np.random.default_rng(0)
PLAIN = wv.Vectors(range(200), RNG.normal(size=(200, 6)), counts=RNG.permutation(200) + 1)
ITEMS = with_fields(
    PLAIN,
    context=np.float32(RNG.normal(size=(200, 6))),
    metadata={"model": "skipgram", "settings": {"noise_exponent": 0.4}},
)


def expected(history, weights=None, allowed=range(200), exponent=0.4):
    mean = np.average(ITEMS.matrix[history], axis=0, weights=weights)
    scores = ITEMS.context @ mean + exponent * np.log(ITEMS.counts)
    best = [at for at in np.argsort(-scores) if at in allowed and at not in history][:10]
    return list(map(str, best)), pytest.approx(scores[best].tolist(), abs=1e-5)


def test_items_are_ranked_by_the_formula():
    found = ITEMS.recommend([3, "new", 9, 3])
    assert (found.items, found.scores) == expected([3, 9, 3])
    assert (found.method, found.missing) == ("next", ("new",))
    assert found.rows()[0] == {"rank": 1, "item": found.items[0], "score": found.scores[0]}
    assert ITEMS.recommend("17").items == expected([17])[0]


def test_vectors_that_record_no_exponent_had_the_default():
    assert with_fields(ITEMS, metadata={}).recommend([3]).scores == expected([3], exponent=0.75)[1]


def test_weights_candidates_and_exclusions():
    first = expected([3, 9], [1, 4], range(100))[0][0]
    found = ITEMS.recommend(
        [3, "new", 9], weights=[1, 7, 4], among=[*range(100), "new"], exclude=[first, "gone"]
    )
    assert (found.items, found.scores) == expected([3, 9], [1, 4], set(range(100)) - {int(first)})
    assert ITEMS.recommend([3], among=[3, 4]).items == ["4"]
    assert ITEMS.recommend([3], among=[]).items == []


def test_a_long_list_that_excludes_nothing_is_reported():
    with pytest.warns(wv.WordvaneWarning, match="Nothing was excluded.*Mug 0"):
        ITEMS.recommend([3], exclude=[f"Mug {number}" for number in range(20)])


@pytest.mark.parametrize("history", [[], ["new"]])
def test_a_history_with_no_known_item_gets_the_most_popular(history):
    commonest = list(map(str, np.argsort(-ITEMS.counts)))
    flat = with_fields(ITEMS, metadata={"settings": {"noise_exponent": 0}})
    found = flat.recommend(history, 3, exclude=commonest[:1])
    assert (found.items, found.method, found.missing) == (commonest[1:4], "popular", (*history,))


@pytest.mark.parametrize("vectors", [PLAIN, with_fields(ITEMS, counts=None)])
def test_without_an_output_table_or_counts_the_cosine_stands_in(vectors):
    with pytest.warns(wv.WordvaneWarning, match="ranked by cosine.*keep_context"):
        found = vectors.recommend([3])
    assert dict(zip(found.items, found.scores, strict=True)) == pytest.approx(
        dict(PLAIN.neighbors(3))
    )


@pytest.mark.parametrize("block", [64, 1 << 21])
@pytest.mark.parametrize("shared", [True, False])
def test_a_batch_equals_single_queries(block, shared, monkeypatch):
    monkeypatch.setattr(search, "_SCORES_A_BLOCK", block)
    rng = np.random.default_rng(1)
    histories = [rng.integers(230, size=rng.integers(5)).tolist() for _ in range(300)]
    weights = [rng.random(len(history)) for history in histories]
    excluded = [range(50, 90) if shared else rng.integers(200, size=30) for _ in histories]
    batch = ITEMS.recommend_batch(
        pd.Series(histories),
        exclude=excluded[0] if shared else excluded,
        among=range(140),
        weights=weights,
    )
    for at, (history, items) in enumerate(zip(histories, batch.items, strict=True)):
        one = ITEMS.recommend(history, exclude=excluded[at], among=range(140), weights=weights[at])
        assert (items, batch.popular[at]) == (one.items, one.method == "popular")
        assert batch.scores[at] == pytest.approx(one.scores, abs=1e-5)


def test_short_rows_are_padded_in_arrays_only():
    batch = ITEMS.recommend_batch([[1, 2], [7]], among=[1, 2, 3])
    assert batch.indices[0].tolist() == [3, -1, -1]
    assert json.loads(json.dumps(batch.to_dict(), allow_nan=False))["items"][0] == ["3"]
    assert [row["history"] for row in batch.rows()] == [0, 1, 1, 1]
    assert ITEMS.recommend_batch([]).indices.shape == (0, 10)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ITEMS.recommend([1], k=0), "k must be"),
        (lambda: ITEMS.recommend([1, 2], weights=[1]), "2 numbers"),
        (lambda: ITEMS.recommend([1, 2], weights=[1, -1]), "at least 0"),
        (lambda: ITEMS.recommend([1], weights=[0]), "all 0"),
        (lambda: ITEMS.recommend([1], among=["x"]), "every candidate"),
        (lambda: ITEMS.recommend([[1, 2], [3]]), "recommend_batch"),
        (lambda: ITEMS.recommend_batch(["1", "2"]), "lists of items"),
        (lambda: ITEMS.recommend_batch([[1], [2]], exclude=[[3]]), "1 lists, for 2"),
    ],
)
def test_bad_queries_name_their_fault(call, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        call()


def test_an_item_may_be_named_like_a_file():
    pages = with_fields(
        ITEMS,
        words=[f"{number}.csv" for number in range(200)],
        metadata={"corpus": {"order_by": "time"}},
    )
    assert pages.recommend("3.csv", among="4.csv").items == ["4.csv"]


@pytest.mark.parametrize(
    "text",
    [
        "item,reason\n12.0,recalled\n17.0,recalled\n,recalled\n",
        "12.0\n17.0\n",
        "price,sku\n100,12\n57,17\n",
        "stock,film\n1,12.0\n7,17.0\n",
        "item,item_id\nHeat,12\nUp,17\n",
        "StockCode,Description\n12,Red mug\n17,Blue mug\n",
        "id,item\n12,Heat\n17,Up\n",
        "movieId,category\n12,1\n17,2\n",
    ],
)
def test_a_table_gives_its_ids_and_not_the_numbers_beside_them(tmp_path, text):
    (path := tmp_path / "items.csv").write_text(text)
    assert set(ITEMS.recommend([3], among=path).items) == {"12", "17"}
    assert ITEMS.recommend([3], exclude=path, among=[12, 17, 9]).items == ["9"]


def test_numbers_that_equal_ids_by_chance_are_no_candidates():
    with pytest.raises(wv.WordvaneError, match="lack every candidate: '9000'"):
        ITEMS.recommend([3], among=pd.DataFrame({"item_id": [9000, 9001], "left": [1, 7]}))
    for first, second in ("user", "film"), ("category_id", "movieId"):
        with pytest.raises(wv.WordvaneError, match="not clear which"):
            ITEMS.recommend([3], among=pd.DataFrame({first: [1, 2], second: [12, 17]}))
    with pytest.raises(wv.WordvaneError, match="lack every candidate: 'x'"):
        ITEMS.recommend([3], among=pd.DataFrame({"store_id": [1, 1], "item": ["x", "y"]}))


@pytest.mark.parametrize(
    "stock", [{"qty": [0, 3]}, {"qty_on_hand": [0, 3]}, {"availability": ["out of stock", "yes"]}]
)
def test_sold_out_candidates_are_refused_under_any_usual_heading(stock):
    with pytest.raises(wv.WordvaneError, match="sold out"):
        ITEMS.recommend([3], among=pd.DataFrame({"item": [12, 17], **stock}))


def test_a_history_in_a_table_keeps_its_repeats():
    history = [3, 7, 9, 3, 3]
    found = ITEMS.recommend(pd.DataFrame({"item": history}))
    assert (found.items, found.scores) == expected(history)


def test_a_line_that_is_a_known_item_stays_whole(tmp_path):
    names = wv.Vectors(["Tea, Earl Grey", "RED MUG", "Milk", "Jam"], np.eye(4) + 1)
    items = with_fields(names, context=names.matrix, counts=np.ones(4, int))
    (path := tmp_path / "items.txt").write_text("Tea, Earl Grey\nMilk\n")
    assert items.recommend("Jam", exclude=path).items == ["RED MUG"]
    with pytest.warns(wv.WordvaneWarning, match="another letter case: 'red mug'"):
        items.recommend("Jam", exclude=["red mug"])


def test_the_histories_of_several_users_are_not_pooled():
    table = pd.DataFrame({"customer": [1, 1, 2], "item": [3, 7, 9]})
    assert ITEMS.recommend(table[:2]).items == expected([3, 7])[0]
    with pytest.raises(wv.WordvaneError, match="several of 'customer'"):
        ITEMS.recommend(table)
