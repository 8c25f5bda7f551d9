import json

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

import wordvane as wv
from benchmarks.planted_topics import documents
from wordvane.studies.comparison_result import beyond_chance, matched_in_frequency
from wordvane.util.arrays import unit_rows
from wordvane.vectors.core import with_fields
from wordvane.vectors.subwords import CharacterNgrams

MOVED = ["t0_1", "t3_4", "t5_8"]
WORDS = [f"w{row}" for row in range(60)]


@pytest.fixture
def old():
    matrix = np.random.default_rng(0).normal(size=(60, 6))
    return wv.Vectors(WORDS, matrix, counts=np.arange(60, 0, -1))


@pytest.fixture
def new(old):
    """The same words in another order and rotation, but `w7` is reversed."""
    matrix = old.matrix @ np.linalg.qr(np.random.default_rng(1).normal(size=(6, 6))).Q
    matrix[7] *= -1
    return wv.Vectors(WORDS[::-1], matrix[::-1], counts=old.counts[::-1])


def test_align_is_procrustes_and_keeps_every_cosine(old, new):
    turn, _ = orthogonal_procrustes(unit_rows(old.matrix), unit_rows(new[WORDS]))
    aligned = wv.align(old, to=new)
    assert aligned.matrix == pytest.approx(old.matrix @ turn, abs=1e-5)
    assert aligned.similarity("w1", "w2") == pytest.approx(old.similarity("w1", "w2"), abs=1e-6)
    assert aligned.counts.tolist() == old.counts.tolist()


def test_anchors_fix_the_rotation_of_words_and_subwords(old, new):
    ngrams = CharacterNgrams(table=old.matrix[:1], min_n=3, max_n=3, buckets=1)
    aligned = wv.align(with_fields(old, subwords=ngrams), to=new, words=WORDS[10:])
    assert aligned[["w0", "unseen"]] == pytest.approx(new[["w0", "w0"]], abs=1e-5)
    with pytest.warns(wv.WordvaneWarning, match="Only 3 shared words"):
        wv.align(old, to=new, words=WORDS[:3])


@pytest.mark.parametrize("by", ["cosine", "overlap"])
def test_the_reversed_word_moved_most(old, new, by):
    result = wv.compare(old, new, by=by, k=10)
    first, second, *_ = result.changes
    assert (first.word, first.overlap, first.cosine) == ("w7", 0, pytest.approx(-1, abs=0.01))
    assert second.cosine > 0.99
    assert first.old_neighbors == tuple(each.word for each in old.neighbors("w7", 5))
    assert first.new_neighbors == tuple(each.word for each in new.neighbors("w7", 5))
    assert "q_value" not in result.rows()[0]
    assert "no control" in repr(result)
    assert json.loads(json.dumps(result.to_dict()))["changes"][0]["old_count"] == 53


def test_choosing_the_words(old, new):
    def listed(first=old, second=new, **options):
        return {change.word for change in wv.compare(first, second, **options).changes}

    assert listed(min_occurrences=41) == listed(max_words=20) == set(WORDS[:20])
    assert listed(max_words=20, words=["W50", "w7"]) == {"w50", "w7"}
    assert listed(words="w7") == {"w7"}
    uncounted = wv.Vectors(WORDS, old.matrix)
    assert listed(uncounted, uncounted, max_words=9) == set(WORDS[:9])
    with pytest.warns(wv.WordvaneWarning, match="old lacks 'x'; new lacks 'w1'"):
        assert listed(old, new.subset(WORDS[2:]), words=["x", "w1", "w2"]) == {"w2"}


@pytest.fixture(scope="module")
def periods():
    rng = np.random.default_rng(2)
    thinned = ["t1_0", "t2_1", "t6_2"]
    return documents(100, rng), documents(100, rng, moved=MOVED, thinned=thinned)


def test_planted_changes_of_meaning_come_out_on_top(periods, model, tmp_path):
    for by in ("overlap", "cosine"):
        result = wv.compare(*periods, model, by=by, checkpoint=tmp_path)
        assert sorted(change.word for change in result.changes[:3]) == MOVED
        assert max(change.q_value for change in result.changes[:3]) < 0.1
    alone = wv.compare(*periods, model, words=MOVED[:1], checkpoint=tmp_path)
    assert alone.changes[0] in result.changes[:3]
    assert alone.changes[0].old_count == " ".join(periods[0]).split().count(MOVED[0])
    uncontrolled = wv.compare(*periods, model, controls=0, checkpoint=tmp_path)
    assert sorted(change.word for change in uncontrolled.changes[:3]) == MOVED


def test_two_samples_of_one_process_show_no_change(periods, model):
    result = wv.compare(periods[0][:50], periods[0][50:], model)
    assert min(change.q_value for change in result.changes) > 0.1


def test_q_values_bound_the_share_of_false_discoveries():
    rng = np.random.default_rng(0)
    observed, *shuffled = rng.normal(size=(6, 20_000)) * rng.uniform(0.5, 1.5, 20_000)
    observed[:2000] -= 4
    found = np.flatnonzero(beyond_chance(observed, np.array(shuffled))[1] < 0.1)
    assert len(found) > 1500
    assert 0.07 < np.mean(found >= 2000) < 0.11


def test_chance_follows_a_words_real_counts():
    counts = np.geomspace(10, 10_000, 200)
    shuffled = {"cosine": np.log(counts) / 10, "old_count": counts, "new_count": counts}
    real = {"old_count": np.r_[counts[:-1], 50], "new_count": np.r_[counts[:-1], 19_950]}
    matched = matched_in_frequency([shuffled] * 3, real, "cosine")
    assert matched[0, :-1] == pytest.approx(shuffled["cosine"][:-1])
    assert matched[0, -1] == pytest.approx(np.log(100) / 10, abs=0.03)


@pytest.mark.parametrize("function", [wv.align, wv.compare])
def test_vectors_that_cannot_be_compared(old, function):
    for other, cause in [
        (wv.Vectors(["a"], np.ones((1, 6))), "no shared words"),
        (wv.Vectors(WORDS, old.matrix[:, :5]), "different dimensions, 6 and 5"),
        ("new.safetensors", "wordvane.load"),
    ]:
        with pytest.raises(wv.WordvaneError, match=cause):
            function(old, other)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"controls": 3}, "two corpora"),
        ({"by": "distance"}, "by must be"),
        ({"labels": "ab"}, "two names"),
        ({"min_occurrences": 99}, "Lower min_occurrences"),
        ({"words": ["x"]}, "old lacks 'x'"),
        ({"words": []}, "empty"),
    ],
)
def test_bad_options_name_their_fault(old, new, options, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        wv.compare(old, new, **options)


def test_bad_corpora_are_refused_before_training(texts, tmp_path):
    for sides, options, cause in [
        ((texts, texts), {"unit": "speaker"}, "speaker"),
        ((texts, ["a b"] * 9), {}, "no shared words"),
        ((texts, texts), {"controls": 1}, "2 or more"),
    ]:
        with pytest.raises(wv.WordvaneError, match=cause):
            wv.compare(*sides, checkpoint=tmp_path, **options)
    assert not list(tmp_path.glob("*.safetensors"))


@pytest.mark.filterwarnings("ignore:These phrases of yours")
def test_sides_must_join_the_same_phrases(texts, model):
    def compare(old, new, more=""):
        sides = (
            wv.Corpus([*texts, f"a b, b c {more}"], phrases=old),
            wv.Corpus([*texts, "a b, b c"], phrases=new),
        )
        return wv.compare(*sides, model, controls=0)

    with pytest.raises(wv.WordvaneError, match="same phrases, but only one joins 'b c', 'a b'"):
        compare(["a b"], ["b c"])
    with pytest.raises(wv.WordvaneError, match="same phrases"):
        compare(["a b"], None)
    assert compare(["a b", "x y"], ["a b", "x y"], more="x y").compared > 100
    whole = wv.Corpus([f"new york {text}" for text in texts], phrases=True)
    halves = (whole.select(np.arange(40) % 2 == at) for at in (0, 1))
    assert wv.compare(*halves, model, controls=0, words="new_york").changes[0].word == "new_york"


def test_pairs_align_two_languages(old, tmp_path):
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6)))[0]
    foreign = wv.Vectors([f"le_{word}" for word in WORDS[::-1]], old.matrix[::-1] @ rotation)
    pairs = [(f"le_{word}", word) for word in WORDS[:10]]
    (tmp_path / "pairs.txt").write_text("\n".join(map(" ".join, pairs)))
    for given in (pairs, dict(pairs), tmp_path / "pairs.txt"):
        aligned = wv.align(foreign, to=old, pairs=given)
        assert aligned.matrix[::-1] == pytest.approx(old.matrix, abs=1e-4)
    with pytest.warns(wv.WordvaneWarning, match="1 of the 11 pairs"):
        aligned = wv.align(foreign, to=old, pairs=[*pairs, ("le_w20", "absent")])
    assert "Procrustes (Hamilton et al. 2016) on 10 anchor words" in aligned.methods
    for options, cause in [
        ({"pairs": [pair[::-1] for pair in pairs]}, "wrong way round"),
        ({"pairs": ["le_w0", "w0"]}, "pairs of words"),
        ({"pairs": pairs, "words": ["w0"]}, "not both"),
    ]:
        with pytest.raises(wv.WordvaneError, match=cause):
            wv.align(foreign, to=old, **options)


def test_a_row_of_zeros_is_no_shared_word(old):
    holed = wv.Vectors(WORDS, old.matrix * (np.arange(len(old)) != 3)[:, None])
    assert {change.word for change in wv.compare(old, holed).changes} == set(WORDS) - {"w3"}
