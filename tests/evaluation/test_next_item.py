import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import wordvane as wv
from wordvane.vectors.core import with_fields

# After an item comes the next one, then the one after that. The commonest are the last.
STEPS = np.float32(3 * np.eye(8, k=-1) + 2 * np.eye(8, k=-2))
CHAIN = with_fields(
    wv.Vectors(range(8), np.eye(8), counts=range(1, 9)),
    context=STEPS,
    metadata={"settings": {"noise_exponent": 0.01}},
)
SEQUENCES = [[0, 1], [5, 2, 4], [3, 2, 4], [0, 7], [1, "new"], [4, 3, 4], [6]]


def test_the_scores_are_those_worked_out_by_hand():
    # The ranks are 1, 2, 1 (as 3 is left out), beyond k, unknown, and a repeat.
    result = wv.evaluate_next(CHAIN, SEQUENCES, k=2, last=1)
    assert (result.hit_rate, result.mrr) == (3 / 6, 2.5 / 6)
    assert result.ndcg == pytest.approx((2 + 1 / np.log2(3)) / 6)
    assert result.interval == pytest.approx((0.1876, 0.8124), abs=1e-4)
    assert (result.popularity_hit_rate, result.popularity_catalog_coverage) == (1 / 6, 2 / 8)
    assert (result.coverage, result.missing) == (5 / 6, ("new",))
    assert (result.sequences, result.skipped, result.repeats) == (6, 1, 1)
    assert [row["hit_rate"] for row in result.rows()] == [3 / 6, 1 / 6]
    assert "50.0%" in repr(result)


def test_only_the_last_items_are_the_history():
    sequence = [[0, 0, 4, 5]]
    assert [wv.evaluate_next(CHAIN, sequence, k=1, last=n).hit_rate for n in (1, 3)] == [1, 0]


def test_a_log_scores_as_its_lists(tmp_path):
    events = [
        (str(i), user, at) for user, items in enumerate(SEQUENCES) for at, i in enumerate(items)
    ]
    log = pd.DataFrame(events, columns=["item", "user", "time"]).sample(frac=1, random_state=0)
    log.to_csv(tmp_path / "log.csv", index=False)
    columns = {"column": "item", "group_by": "user", "order_by": "time"}
    expected = wv.evaluate_next(CHAIN, SEQUENCES, k=2).rows()
    for source in (log, tmp_path / "log.csv"):
        assert wv.evaluate_next(CHAIN, source, k=2, **columns).rows() == expected
    pairs = [[0, 1], [2, 4]]
    assert wv.evaluate_next(CHAIN, np.array(pairs)).rows() == wv.evaluate_next(CHAIN, pairs).rows()
    for source in (wv.Corpus(log, min_count=3, **columns), iter(SEQUENCES), pd.Series(SEQUENCES)):
        assert wv.evaluate_next(CHAIN, source, k=2).rows() == expected


@pytest.mark.parametrize("truth", [0.05, 0.5])
def test_the_interval_covers_a_planted_hit_rate(truth):
    covered = 0
    for hits in range(101):
        low, high = wv.evaluate_next(CHAIN, [[0, 1]] * hits + [[0, 5]] * (100 - hits), 1).interval
        covered += binom.pmf(hits, 100, truth) * (low <= truth <= high)
    assert 0.93 <= covered <= 0.97


@pytest.mark.parametrize(
    ("sequences", "cause"),
    [([[1], [2]], "nothing to predict"), ([["x", "y"]], "lack every item"), ([1, 2], "one list")],
)
def test_bad_sequences_are_named(sequences, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        wv.evaluate_next(CHAIN, sequences)
