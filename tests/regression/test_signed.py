"""Signed effects, formulas, means and joint tests, against textbook formulas on the uses."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wordvane as wv
from tests.regression.helpers import mean_contexts, read
from wordvane.regression.formula import products_of


@pytest.fixture(scope="module")
def uses(corpus, speeches, vectors, axis):
    """A row for each use, with its cosine with the axis as `y`."""
    documents, contexts = mean_contexts(speeches.text, vectors, "tax")
    embedded = contexts @ np.asarray(wv.induction_matrix(corpus, vectors)).T
    y = embedded @ axis.vector / np.linalg.norm(embedded, axis=1)
    return speeches.iloc[documents].assign(y=y, document=documents, one=1.0)


def clustered(x, y, units, contrasts=None):
    """Estimates, interval ends and p-values by weighted least squares, CR2 and Satterthwaite."""
    x, units = np.column_stack(x).astype(float), pd.factorize(units)[0]
    root = np.bincount(units)[units] ** -0.5
    x, y = x * root[:, None], np.asarray(y) * root
    rest = np.eye(len(x)) - x @ np.linalg.pinv(x)
    values, directions = np.linalg.eigh(rest * (units[:, None] == units))
    adjustment = directions * np.where(values > 1e-8, values, np.inf) ** -0.5 @ directions.T
    found = []
    for weights in (np.eye(x.shape[1])[1:] if contrasts is None else contrasts) @ np.linalg.pinv(x):
        form = ((np.unique(units)[:, None] == units) * weights) @ adjustment @ rest
        roots = np.linalg.svd(form, compute_uv=False) ** 2
        t = stats.t(roots.sum() ** 2 / (roots @ roots), weights @ y, np.linalg.norm(form @ y))
        found.append([weights @ y, *t.interval(0.95), 2 * min(t.cdf(0), t.sf(0))])
    return np.array(found)


def numbers(result, keys=("estimate", "low", "high", "p_value")):
    return np.array([[row[key] for key in keys] for row in result.rows()])


@pytest.mark.parametrize("unit", ["speaker", "document"])
def test_signed_terms_are_a_weighted_regression(corpus, vectors, axis, uses, unit):
    fit = wv.regress(corpus, vectors, "tax", on="party + year", along=axis, unit=unit)
    expected = clustered([uses.one, uses.party == "R", uses.year], uses.y, uses[unit])
    assert numbers(fit) == pytest.approx(expected, abs=1e-8)
    assert fit.terms[0].low > 0
    assert list(fit.rows()[0]) == [
        "term",
        "estimate",
        "std_error",
        "low",
        "high",
        "p_value",
        "unit",
        "units",
        "uses",
    ]


def test_each_term_is_estimated_on_its_own_units(corpus, vectors, axis, uses):
    fit = wv.regress(corpus, vectors, "tax", on="party * year", along=axis)
    assert [term.unit for term in fit.terms[:2]] == ["speaker", "blocks of year"]
    year = uses.year - uses.groupby("document").year.first().mean()
    x = [uses.one, uses.party == "R", year, year * (uses.party == "R")]
    assert numbers(fit)[0] == pytest.approx(clustered(x, uses.y, uses.speaker)[0], abs=1e-8)
    assert fit.units == fit.terms[1].units == 12
    assert "party was tested on 24 units of speaker: party clusters in speaker" in fit.methods
    assert "interacts with year is taken at its mean, 197" in repr(fit)


def test_of_several_units_the_most_cautious_is_reported(corpus, vectors, axis):
    def fitted(unit):
        return numbers(wv.regress(corpus, vectors, "tax", on="region", along=axis, unit=unit))

    both, *each = map(fitted, (["speaker", "year"], "speaker", "year"))
    assert both[:, 3].tolist() == np.max(each, axis=0)[:, 3].tolist()
    assert (
        both[:, 0].tolist() == np.choose(np.argmax(each, 0)[:, 3], np.array(each)[:, :, 0]).tolist()
    )
    assert both[:, 1].tolist() == np.min(each, axis=0)[:, 1].tolist()
    assert both[:, 2].tolist() == np.max(each, axis=0)[:, 2].tolist()


def test_whole_documents_are_regressed_on_their_scores(corpus, speeches, vectors):
    fit = wv.regress(corpus, vectors, None, on="party", along=["cut1*", "cut2"])
    scores = wv.score_documents(vectors, corpus, {"y": ["cut1", "cut10", "cut11", "cut2"]}).table
    x = [np.ones(len(speeches)), speeches.party == "R"]
    assert numbers(fit) == pytest.approx(clustered(x, scores["y"], speeches.speaker), abs=1e-6)
    assert "60 documents, in 24 units of speaker" in repr(fit)
    with pytest.raises(wv.WordvaneError, match="Regress a word"):
        fit.contrast("party")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("a * b + c", "a b c a:b"),
        ("(a + b) * c", "a b c a:c b:c"),
        ("a + b:c * d", "a d b:c b:c:d"),
        ("b:a + a * b", "a b b:a"),
        ("`x+y`:a + pub date", "pub_date x+y:a"),
    ],
)
def test_formulas_mean_what_they_do_in_r(formula, expected):
    assert [":".join(each).replace(" ", "_") for each in products_of([formula])] == expected.split()


@pytest.mark.parametrize("formula", ["a +", "y ~ a", "log(a)", "a ** 2", "(a", "", "+a", "()"])
def test_other_formulas_are_refused(formula):
    with pytest.raises(wv.WordvaneError, match="on takes columns"):
        products_of([formula])


def test_interactions_as_r_codes_them(corpus, vectors, axis, uses):
    how = {"along": axis, "unit": "speaker", "center": False}
    fit = wv.regress(corpus, vectors, "tax", on="party + party:year", **how)
    assert [term.term for term in fit.terms] == ["party=R", "party=D:year", "party=R:year"]
    is_r = uses.party == "R"
    x = [uses.one, is_r, uses.year * ~is_r, uses.year * is_r]
    assert numbers(fit) == pytest.approx(clustered(x, uses.y, uses.speaker), abs=1e-6)


def test_a_column_of_units_may_be_held_fixed(speeches, vectors, axis, uses, corpus):
    how = {"on": ["speaker", "year"], "unit": "speaker"}
    fit = wv.regress(corpus, vectors, "tax", along=axis, **how)
    x = [uses.one, *pd.get_dummies(uses.speaker, drop_first=True).T.to_numpy(), uses.year]
    expected = clustered(x, uses.y, uses.speaker, np.eye(len(x))[-1:])
    assert numbers(fit)[-1].tolist() == pytest.approx(expected[0], abs=1e-8)
    assert {term.p_value for term in fit.terms[:-1]} == {None}
    assert wv.regress(corpus, vectors, "tax", **how).terms[-1].p_value < 0.01


def test_means_hold_the_other_columns_as_they_are(corpus, vectors, axis, uses):
    fit = wv.regress(corpus, vectors, "tax", on="party * year", along=axis, unit="speaker")
    is_r, year = uses.party == "R", uses.groupby("speaker").year.mean().mean()
    x = [uses.one, is_r, uses.year - 1970, (uses.year - 1970) * is_r]
    both = fit.means(["party", "year"])
    first = both.rows()[0]["year"]
    points = [[1, r, at - 1970, r * (at - 1970)] for r in (0, 1) for at in (year, first)]
    expected = clustered(x, uses.y, uses.speaker, np.array(points))[:, :3]
    keys = ("estimate", "low", "high")
    by_party = fit.means("party")
    assert numbers(by_party, keys) == pytest.approx(expected[::2])
    assert [(row["level"], row["units"]) for row in by_party.rows()] == [("D", 12), ("R", 12)]
    assert sum(row["uses"] for row in by_party.rows()) == fit.uses
    assert numbers(both, keys)[::5] == pytest.approx(expected[1::2])
    assert both.rows()[0]["level"] == f"D, {first}"


def test_a_column_called_level_keeps_its_cells_among_the_means(speeches, vectors, axis):
    corpus = wv.Corpus(speeches.assign(level=speeches.party), column="text", keep_columns=True)
    fit = wv.regress(corpus, vectors, "tax", on="level * year", along=axis, transform=False)
    found = fit.means(["level", "year"])
    assert found.columns == ("level_", "year")
    assert {row["level_"] for row in found.rows()} == {"D", "R"}


def test_a_columns_letter_case_does_not_change_its_unit(speeches, vectors, axis):
    table = speeches[["text"]].assign(Age=np.arange(60) % 10)
    corpus = wv.Corpus(table, column="text", keep_columns=True)
    fit = wv.regress(corpus, vectors, "tax", on="age", along=axis, transform=False)
    assert (fit.terms[0].unit, fit.units) == ("document", 60)


def test_means_without_an_axis_are_distances(fit):
    found = fit.means("party")
    # With as many units on each side, each mean lies half the difference from the mean of all.
    assert numbers(found, ["estimate"]) == pytest.approx(fit.terms[0].corrected / 4)


@pytest.mark.parametrize("signed", [False, True])
def test_a_columns_terms_are_tested_together(corpus, vectors, axis, signed):
    how = {"on": "party * year + region", "unit": "speaker", "along": axis if signed else None}
    fit = wv.regress(corpus, vectors, "tax", **how)
    assert fit.test("party").terms == ("party=R", "party=R:year")
    assert fit.test("party").p_value < 0.01 < fit.test("region").p_value
    other = wv.regress(corpus, vectors, "tax", baseline={"region": "W"}, **how)
    assert other.test("region").p_value == fit.test("region").p_value
    alone = wv.regress(corpus, vectors, "tax", **how | {"on": "party"})
    assert alone.test("party").p_value == alone.terms[0].p_value


TARGETS = {"tax": ["tax"], "any": ["any1*"], "both": ["tax", "unlisted"]}


@pytest.mark.parametrize("signed", [False, True])
def test_many_targets_are_each_regressed_and_corrected(corpus, vectors, axis, signed):
    how = {"on": ["party", "region"], "along": axis if signed else None}
    many = wv.regress(corpus, vectors, TARGETS, **how)
    for name, words in TARGETS.items():
        alone = wv.regress(corpus, vectors, words, **how)
        own = [t._replace(target=None, p_holm=None) for t in many.terms if t.target == name]
        assert own == [pytest.approx(term) for term in alone.terms]
    rows = sorted(many.rows(), key=lambda row: row["p_value"])
    scaled = (min(1, row["p_value"] * (9 - at)) for at, row in enumerate(rows))
    assert [row["p_holm"] for row in rows] == pytest.approx([*itertools.accumulate(scaled, max)])
    assert "Holm" in many.bibtex
    assert [row["target"] for row in many.test("region").rows()] == list(TARGETS)
    assert len(many.means("party").rows()) == 6
    with pytest.raises(wv.WordvaneError, match="one target"):
        many.contrast("party")


def test_every_row_of_a_long_regression_is_printed(corpus, vectors, axis):
    targets = {f"tax{at}": ["tax"] for at in range(21)}
    fit = wv.regress(corpus, vectors, targets, on="party + year", along=axis, unit="document")
    for result in (fit, fit.means("party")):
        assert len(result.rows()) == 42
        assert repr(result).splitlines()[-1].startswith("tax20")
        assert result._repr_html_().count("<tr>") == 43


def test_a_target_that_cannot_be_fitted_is_left_out(corpus, vectors):
    with pytest.warns(wv.WordvaneWarning, match="'duty' is left out.*never occurs"):
        fit = wv.regress(corpus, vectors, {"a": ["tax"], "duty": ["duty"]}, on="party")
    assert (fit.targets, fit.words, fit.missing) == (("a",), ("tax",), ("duty",))
    assert "'duty' is left out" in fit.methods


def test_many_tests_draw_enough_flips_for_holm(corpus, vectors):
    targets = {f"tax {at}": ["tax"] for at in range(12)}
    fit = wv.regress(corpus, vectors, targets, on="party", permutations=299, transform=False)
    assert {term.p_holm for term in fit.terms} == {12 / 600}


def test_vary_refits_under_each_setting(corpus, vectors, axis):
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(8, 8)))[0]
    turned = wv.Vectors(vectors.words, vectors.matrix @ turn)
    how = {"on": "party", "along": axis}
    fit = wv.regress(corpus, vectors, "tax", transform=wv.induction_matrix(corpus, vectors), **how)
    varied = fit.vary(window=[3, 6], vectors={"own": vectors, "turned": turned})
    labels = [[row[name] for name in varied.settings] for row in varied.rows()]
    assert labels[:3] == [["own", 3, "fitted"], ["own", 6, "given"], ["turned", 3, "fitted"]]
    expected = [numbers(wv.regress(corpus, vectors, "tax", window=3, **how))[0], numbers(fit)[0]]
    # Cosines with an axis that is made anew from its anchors do not change under a rotation.
    assert numbers(varied) == pytest.approx(np.array(expected * 2), abs=1e-5)
    assert "below 0.05 in 4 of 4" in varied.methods
    plain = wv.regress(corpus, vectors, "tax", transform=False, **how)
    assert numbers(fit.vary(transform=[None, False]))[1] == pytest.approx(numbers(plain)[0])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "settings to try"),
        ({"window": []}, "settings to try"),
        ({"window": [3, 0]}, "window must be"),
        ({"transform": False}, "a list"),
        ({"vectors": {"own": "own.vec"}}, "wordvane.load"),
    ],
)
def test_vary_refuses_what_it_cannot_try(fit, settings, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        fit.vary(**settings)


def test_a_signed_fit_still_shows_its_words(corpus, vectors, axis):
    signed, whole = (wv.regress(corpus, vectors, "tax", on="party", along=a) for a in (axis, None))
    assert signed.contrast("party").rows() == whole.contrast("party").rows()


def test_dates_are_printed_as_dates(speeches, vectors, axis):
    dates = pd.to_datetime(speeches.year.astype(str) + "-03-09")
    fit = wv.regress(read(speeches.assign(date=dates)), vectors, "tax", on="date", along=axis)
    sides = [*fit.contrast("date").sides, *(row["level"] for row in fit.means("date").rows())]
    assert {side[-6:] for side in sides} == {"-03-09"}
    assert "Slopes of date are for a year" in fit.methods
    start, end = (fit.predict({"date": day})[0] for day in ("1960-01-01", "1970-01-01"))
    assert end - start == pytest.approx(10 * fit.terms[0].estimate, rel=1e-3)
