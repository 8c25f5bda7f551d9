import dataclasses

import numpy as np
import pytest
from sklearn.covariance import oas
from sklearn.linear_model import RidgeClassifier

import wordvane as wv
from wordvane import bias
from wordvane.bias.debiasing import erasers
from wordvane.reference import debiasing_word_embeddings as reference
from wordvane.util.arrays import unit_rows
from wordvane.vectors.core import with_fields
from wordvane.vectors.subwords import CharacterNgrams

ERASERS = ["mean", "inlp", "leace"]
METHODS = ["hard", *ERASERS]


@pytest.fixture(scope="module")
def classes():
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(12, 12))
    return [rng.normal(size=(size, 12)) @ mixing + rng.normal(size=12) for size in (90, 60, 70)]


@pytest.mark.parametrize("listed", [True, False])
def test_hard_debiasing_gives_the_textbook_answers(textbook, listed):
    vectors, words = textbook["vectors"], textbook["neutral_words"]
    fair = bias.debias(vectors, textbook["concept"], words=words if listed else None)
    sets = [list(map(vectors.index, pair)) for pair in textbook["equality_sets"]]
    expected = reference.hard_debias(
        textbook["E"], [1, 0, 0, 0], list(map(vectors.index, words)), sets
    )
    assert fair.matrix == pytest.approx(expected, abs=1e-6)
    result = bias.weat(fair, textbook["test"], ddof=0)
    assert (result.statistic, result.effect_size, result.p_value) == (0, 0, 1)


def test_equalized_words_are_equally_far_from_every_neutral_word(faiths):
    vectors, concept = faiths
    fair, group = bias.debias(vectors, concept), concept.equality[0]
    assert np.ptp(unit_rows(vectors[group]) @ unit_rows(vectors.matrix[12:]).T, axis=0).max() > 0.1
    assert np.ptp(fair[group] @ fair.matrix[12:].T, axis=0).max() < 1e-6
    assert np.linalg.norm(fair.matrix, axis=1) == pytest.approx(1, abs=1e-6)


def test_other_letter_cases_are_equalized_too(planted, wealth):
    forms = ["Lord", "Serf", "LORD", "SERF", "Gold"]
    vectors = wv.Vectors([*planted.words[:-5], *forms], planted.matrix)
    fair = bias.debias(vectors, wealth)
    for pair in (forms[:2], forms[2:4]):
        assert np.ptp(fair[pair] @ fair.matrix[11:-5].T, axis=0).max() < 1e-6
    record = fair.metadata["debias"]
    assert record["equalized"] == [["lord", "serf"], forms[:2], forms[2:4]]
    assert (record["changed"], record["protected"][-4:]) == (802, forms[:4])
    asked = bias.debias(vectors, wealth, words=["Lord"]).metadata["debias"]
    assert (asked["words"], forms[:2] in asked["equalized"]) == (["Lord"], False)


def test_the_record_survives_saving(planted, wealth, tmp_path):
    concept = dataclasses.replace(wealth, protected=["gold", "ducat"])
    wv.save(bias.debias(planted, concept), tmp_path / "fair.safetensors")
    record = wv.load(tmp_path / "fair.safetensors").metadata["debias"]
    assert (record["method"], record["unit_length"], record["changed"]) == ("hard", True, 802)
    assert record["protected"] == list(planted.words[:11])
    assert (record["equalized"], record["missing"]) == ([["lord", "serf"]], ["ducat"])
    assert "debias" not in planted.metadata


@pytest.mark.parametrize("method", ERASERS)
def test_erasers_give_the_poles_one_mean_and_spare_protected_words(planted, wealth, method):
    sides = {"rich": [f"w{n}" for n in range(50)], "poor": [f"w{n}" for n in range(50, 90)]}
    fair = bias.debias(planted, wealth, method=method, fit_words=sides)

    def gap(vectors):
        return np.linalg.norm(vectors[sides["rich"]].mean(0) - vectors[sides["poor"]].mean(0))

    assert gap(fair) < (0.5 if method == "inlp" else 1e-5) < gap(planted)
    assert np.array_equal(fair.matrix[:11], planted.matrix[:11])


def test_erasers_fit_on_a_seeded_half_of_the_extreme_words(planted, wealth):
    first, again, other = (bias.debias(planted, wealth, method="mean", seed=s) for s in (0, 0, 1))
    fitted = first.metadata["debias"]["fit_words"]
    assert len(fitted) == 200
    assert np.abs(planted[fitted][:, 0]).min() > 0.3
    assert np.array_equal(first.matrix, again.matrix)
    assert fitted != other.metadata["debias"]["fit_words"]


def test_leace_is_the_papers_formula(classes):
    x = np.vstack(classes)
    z = np.repeat(np.eye(3), [len(each) for each in classes], axis=0)
    values, axes = np.linalg.eigh(oas(x)[0])
    w, centred = axes / np.sqrt(values) @ axes.T, x - x.mean(axis=0)
    cross = w @ centred.T @ z
    removed = np.linalg.inv(w) @ cross @ np.linalg.pinv(cross, 1e-9) @ w
    assert erasers.leace(classes)(x) == pytest.approx(x - centred @ removed.T)
    moved = [
        np.square(fit(classes)(x) - x).sum() for fit in (erasers.leace, erasers.mean_projection)
    ]
    assert moved[0] < moved[1]


def test_inlp_is_repeated_ridge_classification(classes):
    x, labels = np.vstack(classes[:2]), np.repeat([0, 1], [90, 60])
    length = np.linalg.norm(x, axis=1).mean()
    expected = x / length
    for _ in range(3):
        weights = unit_rows(RidgeClassifier().fit(expected, labels).coef_.reshape(1, -1))
        expected = expected - expected @ weights.T @ weights
    assert erasers.inlp(classes[:2], 3)(x) == pytest.approx(expected * length)


@pytest.mark.parametrize("method", METHODS)
def test_a_list_limits_what_changes(planted, wealth, method):
    concept = dataclasses.replace(wealth, equality=[])
    fair = bias.debias(planted, concept, method=method, words=["W3", "w4"])
    moved = np.abs(unit_rows(fair.matrix) - unit_rows(planted.matrix)).max(axis=1) > 1e-6
    assert [planted.words[row] for row in np.flatnonzero(moved)] == ["w3", "w4"]
    assert fair.metadata["debias"]["words"] == ["w3", "w4"]


@pytest.mark.parametrize("method", METHODS)
def test_unknown_words_are_debiased_like_known_ones(planted, wealth, method, tmp_path):
    table = np.random.default_rng(2).normal(size=(50, 24)).astype(np.float32)
    pieces = CharacterNgrams(table=table, min_n=3, max_n=4, buckets=50)
    matrix = planted.matrix.copy()
    matrix[-1] = pieces.compose(["yacht"])[0]
    vectors = with_fields(planted, matrix=matrix, subwords=pieces)
    fair = bias.debias(vectors, wealth, method=method)
    assert fair.similarity("yacht", vectors["yacht"]) < 0.9999
    for name, format in (("fair.safetensors", None), ("fair.bin", "fasttext")):
        wv.save(fair, tmp_path / name, format=format)
        assert wv.load(tmp_path / name).similarity("yacht", "w799") == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_zero_rows_stay_zero(planted, wealth, method):
    vectors = wv.Vectors([*planted.words, "<pad>"], np.vstack([planted.matrix, np.zeros(24)]))
    assert not bias.debias(vectors, wealth, method=method)["<pad>"].any()


def test_widening_finds_words_like_the_protected_ones():
    rows = np.random.default_rng(3).normal(size=(700, 12))
    rows[:40, 1] += 12
    words = [f"w{n}" for n in range(699)] + ["W0"]
    concept = bias.Concept(
        defining=[("w0", "w1")], protected=words[:35], neutral=["w39"], widen=True
    )
    protected = bias.debias(wv.Vectors(words, rows), concept).metadata["debias"]["protected"]
    assert {*words[:39], "W0"} <= set(protected)
    assert "w39" not in protected
    assert len(protected) < 50


@pytest.mark.parametrize(
    ("changes", "words", "message"),
    [
        ({}, ["w1", "lord"], "Not neutralized.*'lord'"),
        ({"neutral": ["serf"]}, None, "Not neutralized.*'serf'"),
        ({"equality": [("lord", "serf"), ("gold", "lead")]}, None, "gold/lead.*'lead'"),
        ({"equality": [("lord", "serf"), ("gold", "serf")]}, None, "earlier set has 'serf'"),
    ],
)
def test_doubtful_lists_warn_and_the_work_goes_on(planted, wealth, changes, words, message):
    with pytest.warns(wv.WordvaneWarning, match=message):
        fair = bias.debias(planted, dataclasses.replace(wealth, **changes), words=words)
    expected = bias.debias(planted, wealth)
    assert np.array_equal(fair[["lord", "serf", "w1"]], expected[["lord", "serf", "w1"]])


def test_the_built_in_lists_warn_only_if_most_defining_pairs_are_lost():
    words = [word for pair in bias.GENDER.defining for word in pair] + ["king", "nurse"]
    rows = np.random.default_rng(0).normal(size=(22, 8))
    rows[:, 0] = [9, -9] * 11
    fair = bias.debias(wv.Vectors(words[10:], rows[10:]))  # Any warning fails a test.
    skipped = [group["words"] for group in fair.metadata["debias"]["skipped"]]
    assert ["he", "she"] in skipped
    assert ["king", "queen"] in skipped
    with pytest.warns(wv.WordvaneWarning, match="Left out 6 of 10 defining groups"):
        bias.debias(wv.Vectors(words[12:], rows[12:]))


def test_degenerate_words_are_named():
    rows = [[1, 0, 0], [-1, 0, 0], [3, 4, 0], [3, 0, 4], [2, 0, 0]]
    vectors = wv.Vectors(["a", "b", "p", "q", "pure"], rows)
    with pytest.warns(wv.WordvaneWarning) as caught:
        fair = bias.debias(vectors, bias.Concept(defining=[("a", "b")], equality=[("p", "q")]))
    assert "p/q (they do not differ along the direction)" in str(caught[0].message)
    assert "Nothing is left of 'pure'" in str(caught[1].message)
    assert fair["p"] == pytest.approx([0.6, 0.8, 0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "soft"}, "method must be one of"),
        ({"fit_words": ["w1"]}, "fits on no words"),
        ({"method": "leace", "rounds": 3}, "Only the method inlp"),
        ({"method": "mean", "fit_words": ["rich0"]}, "leans towards 'poor'"),
        ({"method": "mean", "fit_words": {"rich": ["w1"]}}, "must have the keys"),
        ({"method": "leace", "fit_words": {"rich": ["w1"], "poor": ["w1"]}}, "the same mean"),
        ({"words": []}, "words to debias is empty"),
    ],
)
def test_impossible_requests_are_refused(planted, wealth, options, message):
    with pytest.raises(wv.WordvaneError, match=message):
        bias.debias(planted, wealth, **options)
