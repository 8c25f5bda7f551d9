"""`regress` with no unit given: its level on real text, its power, and what it says."""

import numpy as np
import pandas as pd
import pytest

import wordvane as wv
from benchmarks.regression_units import Case, congress, material, rejections
from tests.regression.helpers import read
from wordvane.inputs import as_table

BOTH = [{}, {"unit": "document"}]


@pytest.fixture(scope="module")
def addresses(speeches_table):
    """Random vectors keep what matters here: which speeches use the same words."""
    table = as_table(speeches_table)
    words = wv.Corpus(table, column="text", max_vocab=3000).words
    vectors = wv.Vectors(words, np.random.default_rng(0).normal(size=(3000, 64)))
    return material(table, vectors, False, "freedom", "peace", None)


def test_labels_dealt_to_presidents_or_to_times_are_no_finding(addresses):
    cases = [Case("president"), Case("president", flipped=0.15), Case("year", 20, 0.15)]
    found = [rejections(addresses, case, 25, BOTH)[0] for case in cases]
    inferred, by_document = np.mean(found, axis=0)
    assert inferred <= 0.08 < 0.15 < by_document


def test_labels_dealt_to_speakers_in_congress_are_no_finding(shared):
    source, cases, _ = congress(shared / "data/congress")
    (inferred, by_document), units = rejections(source, cases["Speakers"], 40, BOTH)
    assert inferred <= 0.08 < by_document
    assert set(units) == {"nominate"}


def test_an_effect_among_documents_is_found_as_often(addresses):
    (inferred, by_document), _ = rejections(addresses, Case(None, planted=0.4), 25, BOTH)
    assert inferred >= by_document - 0.05 > 0.5


def regress(table, vectors, on, **how):
    return wv.regress(read(table), vectors, "tax", on=on, transform=False, **how)


def test_a_speakers_score_takes_the_speaker(speeches, vectors):
    number = speeches.speaker.str[1:].astype(int)
    table = speeches.assign(score=number % 2 + number / 100)
    fit = regress(table, vectors, "score")
    assert (fit.unit, fit.units) == ("speaker", 24)
    assert "goes with party" in repr(fit)
    assert "goes with" not in repr(regress(table, vectors, "score + party"))
    assert regress(table.drop(columns="speaker"), vectors, "party").unit == "score"


def test_a_term_made_from_a_few_values_has_no_p(speeches, vectors):
    table = speeches.assign(is_north=speeches.region == "N")
    with pytest.warns(wv.WordvaneWarning, match="wholly made from region.*unit="):
        fit = regress(table, vectors, ["is_north", "party"])
    assert [term.p_value is None for term in fit.terms] == [True, False]
    assert "wholly made from region" in fit.methods
    assert regress(table, vectors, "is_north", unit="document").terms[0].p_value


def test_a_level_with_one_inferred_unit_has_no_p(speeches, vectors):
    table = speeches.assign(party=speeches.party.mask(speeches.speaker == "s3", "Whig"))
    with pytest.warns(wv.WordvaneWarning, match="no interval or p-value for 'party=Whig'"):
        fit = regress(table, vectors, "party")
    assert [term.p_value for term in fit.terms] == [0.001, None]
    assert fit.test("party").terms == ("party=R",)


def test_a_category_with_no_other_column_speaks_of_its_levels(speeches, vectors):
    fit = regress(speeches[["text", "region"]], vectors, "region")
    assert (fit.unit, fit.units) == (None, 60)
    assert "speaks of these levels alone" in fit.methods


def test_copies_add_no_evidence(speeches, vectors):
    once = speeches[["text", "party"]]
    fit, copied = (regress(pd.concat([once] * n), vectors, "party") for n in (1, 3))
    assert copied.terms[0][1:6] == pytest.approx(fit.terms[0][1:6])
    assert "Exact copies (120)" in copied.methods
    assert regress(pd.concat([once] * 3), vectors, "party", unit="document").units == 180


def test_columns_that_were_not_kept_are_a_refusal(speeches, vectors):
    corpus = wv.Corpus(speeches, column="text", keep_columns=["party"])
    with pytest.raises(wv.WordvaneError, match=r"'speaker'.*keep_columns=True.*unit="):
        wv.regress(corpus, vectors, "tax", on="party")
    assert wv.regress(corpus, vectors, "tax", on="party", unit="document").units == 60


def test_where_units_cross_no_level_depends_on_the_baseline(corpus, vectors, axis):
    def fitted(unit=("speaker", "year"), **options):
        return wv.regress(corpus, vectors, "tax", on="region", unit=unit, **options)

    fits = [fitted(baseline={"region": level}) for level in "NSW"]
    finest = fitted("year")
    assert len({term.unit for fit in fits for term in fit.terms}) == 2
    for fit in fits:
        found, first, fine = (
            np.array([each.predict({"region": level}) for level in "NSW"])
            for each in (fit, fits[0], finest)
        )
        np.testing.assert_allclose(found, first, atol=1e-6)
        np.testing.assert_allclose(found - found[0], fine - fine[0], atol=1e-6)

    both, *alone = (
        fitted(unit, along=axis).means("region").rows()
        for unit in (["speaker", "year"], "year", "speaker")
    )
    for row, *own in zip(both, *alone, strict=True):
        assert row["estimate"] == own[0]["estimate"]
        assert row["low"] == min(each["low"] for each in own)
        assert row["high"] == max(each["high"] for each in own)
