"""What the table says about how a label was assigned."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats

import wordvane as wv
from wordvane.corpus import corpus_data
from wordvane.regression.units import UnitFinder, choose_units, unit_mean

ROWS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.fixture
def table(rng):
    """Articles by 60 authors in 12 papers, on 150 days."""
    author = rng.integers(60, size=ROWS)
    days = pd.to_timedelta(rng.integers(150, size=ROWS), "D")
    return pd.DataFrame(
        {
            "id": np.arange(ROWS),
            "author": [f"a{at}" for at in author],
            "paper": [f"p{at % 12}" for at in author],
            "date": pd.Timestamp("2020-01-06") + days,
        }
    )


def dealt(keys, rng, flipped=0.0):
    codes = pd.factorize(keys)[0]
    labels = rng.permutation(codes.max() + 1)[codes] % 2 == 1
    return np.where(labels ^ (rng.random(len(codes)) < flipped), "x", "y")


def chosen(table, by="label", unit=None, **columns):
    table = table.assign(**columns)
    return choose_units(pa.table(table), unit, pd.factorize(table[by], sort=True)[0], by)


def names(*arguments, **options):
    return [units.name for units in chosen(*arguments, **options).units]


@pytest.mark.parametrize("flipped", [0, 0.15, 0.3])
@pytest.mark.parametrize("column", ["paper", "author"])
def test_the_unit_is_the_column_to_which_labels_were_dealt(table, rng, column, flipped):
    found = [names(table, label=dealt(table[column], rng, flipped)) for _ in range(10)]
    assert all(column in each or "paper" in each for each in found)
    if not flipped:
        assert found.count([column]) >= 6


def test_labels_dealt_to_documents_leave_the_document(table, rng):
    found = [names(table, label=dealt(table.id, rng)) for _ in range(40)]
    assert found.count(["document"]) >= 36


def test_days_and_weeks(table, rng):
    days = [names(table, label=dealt(table.date, rng)) for _ in range(10)]
    assert days.count(["date"]) >= 6
    weeks = chosen(table, label=dealt(table.date.dt.isocalendar().week, rng))
    (blocks,) = weeks.units
    assert blocks.name == "blocks of date"
    assert 8 <= blocks.count <= 18
    assert (np.diff(blocks.codes[table.date.argsort()]) >= 0).all()


def test_a_time_of_its_own_for_each_row_proves_nothing(table, rng):
    table["date"] += pd.to_timedelta(table.id, "s")
    assert names(table, label=dealt(table.id, rng)) == ["document"]
    assert names(table, label=dealt(table.date.dt.date, rng)) == ["blocks of date"]


def test_a_table_sorted_by_label_within_times_shows_no_clustering(table, rng):
    table = table.assign(
        date=table.date.dt.to_period("M").dt.start_time, label=dealt(table.id, rng)
    )
    table["date"] += pd.to_timedelta(table.id % 2, "D")
    assert names(table.sort_values(["date", "label"])) == ["document"]


def test_each_period_has_blocks_of_its_own(table):
    late = (table.date > "2020-05-01").to_numpy()
    (blocks,) = choose_units(pa.table(table), None, late.astype(int), "date").units
    assert [len(set(blocks.codes[side])) for side in (late, ~late)] == [6, 6]
    assert blocks.count == 12


def test_ids_and_rare_levels_do_not_qualify_by_accident(table):
    twins = table.assign(id=table.id.replace(1, 0))[["id", "author"]]
    assert names(twins, label=np.where(table.id.isin([0, 1, 2]) | (table.id > 300), "x", "y")) == [
        "document"
    ]
    pair = table.groupby("author").id.transform("size").idxmax()
    rare = table.id.isin(table.id[table.author == table.author[pair]][:2])
    assert names(table[["id", "paper"]], label=rare) == ["document"]


def test_a_missing_cell_is_a_unit_of_its_own(table, rng):
    label = dealt(table.paper, rng)
    (units,) = chosen(table[["paper"]], label=label, paper=table.paper.mask(table.id < 5)).units
    assert (units.name, units.count) == ("paper", 12 + 5)


def test_a_category_renamed_is_no_unit(table, rng):
    label = dealt(table.id, rng)
    found = chosen(table[["id"]], label=label, code=1 * (label == "x"))
    assert (found.testable, str(found.units[0])) == (True, "600 documents")
    assert "speaks of these levels alone" in found.reason


def test_a_label_made_from_a_few_values_cannot_be_tested(table, rng):
    stars = rng.integers(1, 6, ROWS)
    found = chosen(table, label=stars > 3, stars=stars)
    assert not found.testable
    assert "wholly made from stars" in found.reason
    assert "unit=" in found.reason
    partly = chosen(table, label=stars + rng.normal(size=ROWS) > 3, stars=stars)
    assert partly.testable
    assert "goes with stars" in partly.reason


def test_crossing_candidates_are_all_kept(table, rng):
    parts = (dealt(keys, rng) == "x" for keys in (table.paper, table.date.dt.month))
    assert set(names(table, label=sum(parts) > 0)) == {"paper", "blocks of date"}


def test_named_units_are_taken_as_they_are(table):
    assert names(table, "paper", ["date", "author"]) == ["author", "date"]
    assert names(table, "paper", "document") == ["document"]
    with pytest.raises(wv.WordvaneError, match="'author'"):
        names(table, "paper", "autor")


def test_exact_copies_are_one_unit_unless_they_are_short():
    corpus = wv.Corpus(["a b c", "d e f", "a b c", "yes", "yes"], min_count=1)
    found = UnitFinder(corpus_data(corpus), None).documents
    assert found.units[0].codes.tolist() == [0, 1, 0, 2, 3]
    assert "Exact copies (1)" in found.reason
    assert UnitFinder(corpus_data(corpus), "document").named[0].count == 5


def test_a_mean_over_units_has_students_interval():
    mean, margin = unit_mean(np.array([1.0, 3, 5, 9]), np.array([7, 7, 2, 4]), 0.9)
    expected = stats.ttest_1samp([2, 5, 9], 0).confidence_interval(0.9)
    assert (mean - margin, mean + margin) == pytest.approx(expected)


def test_undated_documents_do_not_outweigh_the_blocks(table):
    found = chosen(table, label=table.date > "2020-03-01", date=table.date.mask(table.id < 100))
    assert 8 <= found.units[0].count <= 18


def test_blocks_end_where_a_labels_rate_changes(table, rng):
    stretch = (table.date - table.date.min()).dt.days // 15
    label = (stretch % 2 == 0) ^ (rng.random(ROWS) < 0.1)
    (blocks,) = chosen(table, label=label).units
    assert 10 <= blocks.count <= 12
    assert pd.crosstab(blocks.codes, stretch).max(axis=1).sum() > 0.95 * ROWS
