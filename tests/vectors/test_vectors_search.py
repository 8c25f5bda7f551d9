"""Neighbours, analogies and projections, against the textbook layer and gensim."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordvane as wv
from wordvane.reference import word_embeddings as textbook
from wordvane.util import arrays
from wordvane.vectors import search


def random_vectors(words=200, dim=12, seed=0):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(words, dim)) * rng.uniform(0.1, 10, (words, 1))
    return wv.Vectors([f"w{row}" for row in range(words)], matrix)


def rows_of(neighbors):
    return [int(neighbor.word[1:]) for neighbor in neighbors]


@pytest.fixture(scope="module")
def vectors():
    return random_vectors()


def test_neighbors_and_similarity_equal_the_textbook(vectors):
    table = vectors.matrix.T.astype(float)
    for row in range(0, 200, 23):
        indices, cosines = zip(*textbook.nearest_neighbors(table, row, 7), strict=True)
        found = vectors.neighbors(f"w{row}", 7)
        assert rows_of(found) == list(indices)
        assert [each.similarity for each in found] == pytest.approx(cosines, abs=1e-6)
        assert vectors.similarity(f"w{row}", found[0].word) == pytest.approx(cosines[0], abs=1e-6)


def test_analogy_equals_the_textbook_on_unit_rows(vectors):
    units = arrays.unit_rows(vectors.matrix).T.astype(float)
    for trio in np.random.default_rng(1).choice(200, (20, 3), replace=False):
        answer = vectors.analogy(*(f"w{row}" for row in trio))
        assert rows_of(answer) == [textbook.analogy(units, *trio)]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # from within gensim
def test_queries_equal_gensims(vectors):
    pytest.importorskip("gensim")
    peer, terms = wv.to_gensim(vectors), {"positive": ["w2", "w3"], "negative": ["w1"]}
    words, cosines = zip(*peer.most_similar(**terms), strict=True)
    for found in (vectors.neighbors(**terms), vectors.analogy("w1", "w2", "w3", 10)):
        assert tuple(each.word for each in found) == words
        assert [each.similarity for each in found] == pytest.approx(cosines, abs=1e-6)
    multiplied = vectors.analogy("w1", "w2", "w3", 5, method="mul")
    words, scores = zip(*peer.most_similar_cosmul(**terms, topn=5), strict=True)
    assert tuple(each.word for each in multiplied) == words
    assert [each.similarity for each in multiplied] == pytest.approx(scores, rel=0.02)


@given(
    words=st.integers(2, 40),
    k=st.integers(1, 45),
    block=st.sampled_from([1, 16, 100, 1 << 21]),
    restricted=st.booleans(),
    seed=st.integers(0, 99),
)
def test_blocks_ties_and_zero_rows_change_nothing(words, k, block, restricted, seed):
    rng = np.random.default_rng(seed)
    # Multiples of the axes give exact cosines, and so many exact ties.
    signs = np.eye(3)[rng.integers(3, size=words)] * rng.integers(-1, 2, (words, 1))
    vectors = wv.Vectors(range(words), signs * 2.0 ** rng.integers(-3, 4, (words, 1)))
    among = rng.permutation(words)[: words // 2 + 1].tolist() if restricted else None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_SCORES_A_BLOCK", block)
        batch = vectors.neighbors_batch(k=k, among=among)
        singles = {r: vectors.neighbors(r, k, among=among) for r in range(words) if signs[r].any()}
    candidates, cosines = (
        [at for at in sorted(among or range(words)) if at in singles],
        signs @ signs.T,
    )
    assert batch.missing == tuple(str(row) for row in range(words) if row not in singles)
    assert (batch.indices[~signs.any(axis=1)] == -1).all()
    for row, single in singles.items():
        best = sorted((at for at in candidates if at != row), key=lambda at: -cosines[row, at])
        expected = best[: max(0, min(k, len(candidates) - 1))]
        assert batch.indices[row].tolist() == expected
        assert batch.similarities[row].tolist() == cosines[row, expected].tolist()
        assert single == [(str(at), cosines[row, at]) for at in best[:k]]


def test_a_batch_equals_single_queries(vectors):
    batch = vectors.neighbors_batch(["w5", "W9"], k=3)
    assert batch.indices.tolist() == [rows_of(vectors.neighbors(w, 3)) for w in ("w5", "w9")]
    first = vectors.neighbors("w5")[0]
    assert batch.rows()[0] == {
        "word": "w5",
        "rank": 1,
        "neighbor": first.word,
        "similarity": pytest.approx(first.similarity),
    }
    assert json.loads(json.dumps(batch.to_dict()))["neighbors"][0][0] == first.word


def test_a_vector_leaves_out_no_word_and_keep_inputs_allows_the_inputs(vectors):
    assert vectors.neighbors(vectors["w4"], 1)[0] == ("w4", pytest.approx(1))
    assert vectors.analogy("w1", "w1", "w4", keep_inputs=True)[0].word == "w4"
    assert vectors.analogy("w1", "w1", "w4")[0].word != "w4"


def test_among_limits_the_answers(vectors):
    assert sorted(rows_of(vectors.neighbors("w1", among=["w1", "w7", "w3", "w7"]))) == [3, 7]
    assert vectors.neighbors("w1", among=[]) == []
    assert vectors.analogy("w1", "w2", "w3", among=["w1"]) == []


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_extreme_lengths_keep_their_cosines(scale):
    vectors = wv.Vectors(["a", "b", "zero"], np.array([[3, 4], [4, 3], [0, 0]]) * scale)
    assert vectors.neighbors("a") == [("b", pytest.approx(0.96))]


def test_a_zero_vector_is_missing_and_not_at_a_cosine_of_zero():
    vectors = wv.Vectors(["a", "b", "zero"], [[1, 0], [-1, 0], [0, 0]])
    assert vectors["zero"].tolist() == [0, 0]
    assert vectors.subset(["zero", "a"]).words == ("zero", "a")
    assert vectors.embed("a zero").tolist() == [1, 0]
    for query in (lambda: vectors.similarity("a", "zero"), lambda: vectors.neighbors("zero")):
        with pytest.raises(wv.UnknownWordError, match="'zero' has a vector of zeros"):
            query()


@pytest.mark.parametrize("ids", [[2, 0, 1], (2, 0, 77), np.array([2, 0, 1]), [2, 0]])
def test_a_list_of_ids_is_not_taken_for_a_vector(ids):
    items = wv.Vectors(range(3), np.eye(3))
    with pytest.raises(wv.WordvaneError, match=r"look like ids.*positive="):
        items.neighbors(ids)
    assert items.neighbors([2.0, 0, 1])[0].word == "0"
    assert wv.Vectors(["cat", "0", "dog"], np.eye(3)).neighbors([0, 0, 1])[0].word == "dog"


@pytest.mark.parametrize("form", [list, tuple, set, frozenset, np.array, pd.Series, iter])
@pytest.mark.parametrize("size", [100, 450])  # gathered, and masked
def test_repeated_lists_answer_as_fresh_ones(form, size):
    matrix = np.random.default_rng(0).normal(size=(500, 4))
    items, order = wv.Vectors(range(500), matrix), np.argsort(-arrays.unit_rows(matrix) @ matrix[0])
    for first in (1, 20, 1, 1, 20):
        ids = list(range(first, first + size))
        found = items.neighbors(0, 40, among=form(ids))
        assert [int(word) for word, _ in found] == [at for at in order if at in ids][:40]
        found = items.neighbors(0, 40, exclude=form(list(map(str, ids))))
        assert [int(word) for word, _ in found] == [at for at in order[1:] if at not in ids][:40]


def test_a_list_that_changes_is_looked_up_again():
    items, among = wv.Vectors(range(200), np.ones((200, 2))), list(range(100, 200))
    assert items.neighbors(0, 1, among=among)[0].word == "100"
    among[50] = 7
    assert items.neighbors(0, 1, among=among)[0].word == "7"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda v: v.neighbors(), "Give a word"),
        (lambda v: v.neighbors("w1", k=0), "k must be"),
        (lambda v: v.neighbors(["w1", "w2"]), "neighbors_batch"),
        (lambda v: v.neighbors(np.ones(3)), r"shape \(12,\)"),
        (lambda v: v.neighbors(np.full(12, np.nan)), "NaN"),
        (lambda v: v.neighbors_batch([]), "empty"),
        (lambda v: v.analogy("w1", "w2", "w3", method="sum"), "'add', 'mul'"),
        (lambda v: wv.project("vectors.bin"), "wordvane.load"),
    ],
)
def test_bad_queries_name_their_fault(vectors, call, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        call(vectors)


@pytest.mark.parametrize("cells", [1 << 22, 120])
def test_projection_equals_the_textbook_whole_or_in_blocks(vectors, cells, monkeypatch):
    monkeypatch.setattr(arrays, "_BLOCK_CELLS", cells)
    expected, found = textbook.pca_project_2d(vectors.matrix.T.astype(float)), wv.project(vectors)
    for name, value in expected._asdict().items():
        assert getattr(found, name) == pytest.approx(value, abs=1e-8)


def test_projection_of_few_words(vectors):
    assert wv.project(vectors, ["w1"]).rows() == [{"word": "w1", "x": 0, "y": 0}]
    assert sum(wv.project(vectors, ["w1", "w2", "w3"]).explained) == pytest.approx(1)


def test_real_vectors_answer_as_published(gnews26k):
    assert gnews26k.analogy("man", "woman", "king")[0].word == "queen"
    assert gnews26k.analogy("man", "woman", "king", keep_inputs=True)[0].word == "king"
