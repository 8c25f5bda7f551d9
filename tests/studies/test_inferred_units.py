"""compare and track with no unit given. benchmarks/study_units.py does this on real text."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

import wordvane as wv
from benchmarks.planted_topics import documents, speeches

SVD = wv.SVD(dim=8, window=3)
PAIRS = {at: (f"t{at % 8}_{at // 8}", f"t{(at + 1) % 8}_{4 + at // 8}") for at in range(24)}


def split(table, keep=True, **columns):
    frame = pd.DataFrame(table).assign(**columns)
    return wv.Corpus(frame, column="text", keep_columns=keep, min_count=1).split("side")


def rejections(parts, **options):
    tests = wv.track(parts, PAIRS, model=SVD, runs=6, threads=1, **options).difference(*parts)
    return [each.p_value < 0.05 for each in tests.differences]


@pytest.fixture(scope="module")
def table():
    """Twelve speakers with habits of their own, six on each side."""
    found = speeches(12, 20, np.random.default_rng(0))
    return found | {"side": np.repeat([0, 1], 120)}


def test_labels_dealt_to_speakers_are_no_change(table):
    rng = np.random.default_rng(0)
    dealt = [split(table, side=np.repeat(rng.permutation(12) % 2, 20)) for _ in range(3)]
    assert np.mean([rejections(parts) for parts in dealt]) <= 0.08
    assert np.mean(rejections(dealt[0], unit="document")) > 0.15


def test_compare_infers_the_speaker_and_says_why(table, model):
    inferred, by_document = (
        wv.compare(*split(table).values(), model, unit=u) for u in (None, "document")
    )
    assert (inferred.unit, inferred.units, by_document.units) == ("speaker", 12, 240)
    assert min(each.q_value for each in inferred.changes) > 0.1 > by_document.changes[0].q_value
    assert "side clusters in speaker" in repr(inferred)
    assert "side clusters in speaker" in inferred.methods


def test_labels_dealt_to_documents_keep_all_their_power(table):
    parts = split(table, side=np.random.default_rng(1).permutation(240) % 2)
    inferred, named = (
        wv.track(parts, PAIRS, model=SVD, runs=2, unit=u) for u in (None, "document")
    )
    assert (inferred.points, inferred.unit) == (named.points, None)


def test_units_that_cross_give_the_widest_interval_and_the_largest_q(table, tmp_path):
    parts = split(table, day=np.arange(240) % 10)
    units = ["day", "speaker"]
    trend = wv.track(parts, PAIRS, model=SVD, runs=3, unit=units, checkpoint=tmp_path / "a")
    opened = wv.open_study(tmp_path / "a")
    study = opened["0"]
    assert [each.unit for each in (study, *study.crossed)] == units
    alone = (dataclasses.replace(study, crossed=()), *study.crossed)
    lows = np.array([each.intervals(PAIRS).table["low"] for each in alone])
    assert trend.table["low"].to_pylist()[:24] == pytest.approx(lows.min(axis=0))
    assert (lows[0] != lows[1]).any()
    assert wv.track(opened, PAIRS).points == trend.points

    def q_values(unit, **options):
        found = wv.compare(*parts.values(), SVD, unit=unit, controls=2, **options)
        return found, np.array([each.q_value for each in sorted(found.changes)])

    both, largest = q_values(units, checkpoint=tmp_path / "b")
    assert (largest >= q_values("day")[1]).all()
    assert "10 units of day and of the 12 units of speaker" in both.methods
    assert wv.open_study(tmp_path / "b").to_dict() == both.to_dict()


def test_exact_copies_are_one_unit(texts):
    study = wv.bootstrap(texts * 3, SVD, runs=2)
    assert (study.documents, study.units) == (120, 40)
    assert all((run.counts % 3 == 0).all() for run in study.runs)
    assert "Exact copies (80)" in study.methods
    assert wv.bootstrap(texts * 3, SVD, runs=2, unit="document").units == 120


def test_columns_that_were_not_kept_are_refused_with_both_cures(table):
    parts = split(table, keep=["side"])
    for call in (lambda: wv.compare(*parts.values(), SVD), lambda: wv.track(parts, PAIRS)):
        with pytest.raises(wv.WordvaneError, match=r"'speaker'.*keep_columns=True.*unit="):
            call()


def test_sides_made_from_a_few_values_get_no_test(texts):
    stars = np.arange(40) % 4
    parts = split({"text": texts}, stars=stars, side=stars // 2)
    with pytest.warns(wv.WordvaneWarning, match="wholly made from stars"):
        found = wv.compare(*parts.values(), SVD)
    assert (found.controls, found.changes[0].q_value) == (0, None)
    with pytest.warns(wv.WordvaneWarning, match="wholly made from stars"):
        trend = wv.track(parts, PAIRS, model=SVD)
    assert trend.points[0].low is None
    with pytest.raises(wv.WordvaneError, match=r"stars.*unit="):
        trend.difference(0, 1)


def test_periods_are_tested_on_blocks_of_time_and_count_what_is_outside():
    table = {"text": documents(70, np.random.default_rng(0)), "year": range(1950, 2020)}
    corpus = wv.Corpus(table, column="text", keep_columns=True, min_count=1)
    periods = corpus.split("year", bins=[1950, 1980, 2010])
    trend = wv.track(periods, PAIRS, model=SVD, runs=2)
    found = wv.compare(*periods.values(), SVD, controls=2)
    for result in (trend, found):
        assert result.unit == "blocks of year"
        assert "in no group of the split, and so left out: 10" in repr(result)
        assert "in no group of the split, and so left out: 10" in result.methods
    assert "of the 12 blocks of year" in found.methods
    old, new = found.methods.split("new: ")
    assert ("1950" in old, "1950" in new) == (True, False)
