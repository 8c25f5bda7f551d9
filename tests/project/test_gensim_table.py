"""The table of queries in docs/from-gensim.md, row by row against gensim itself."""

import numpy as np
import pytest

import wordvane as wv

gensim = pytest.importorskip("gensim")

WORDS = [f"w{number}" for number in range(60)]
vectors = wv.Vectors(WORDS, np.random.default_rng(0).normal(size=(60, 8)), counts=range(99, 39, -1))
kv = wv.to_gensim(vectors)
a, b, c, *others = WORDS[:9]

RANKINGS = [
    (lambda: kv.most_similar(a, topn=5), lambda: vectors.neighbors(a, k=5)),
    (
        lambda: kv.most_similar([a, b], [c]),
        lambda: vectors.neighbors(positive=[a, b], negative=[c]),
    ),
    (lambda: kv.most_similar([b, c], [a]), lambda: vectors.analogy(a, b, c, k=10)),
    (lambda: kv.similar_by_vector(kv[a]), lambda: vectors.neighbors(vectors[a])),
]


@pytest.mark.parametrize(("theirs", "ours"), RANKINGS)
def test_rankings_are_equal(theirs, ours):
    words, scores = zip(*theirs(), strict=True)
    assert [tuple(found) for found in ours()] == [
        (word, pytest.approx(score, abs=1e-6)) for word, score in zip(words, scores, strict=True)
    ]


def test_numbers_are_equal():
    assert (kv.index_to_key, kv.key_to_index[b]) == (list(vectors.words), vectors.index(b))
    assert kv.get_vecattr(b, "count") == vectors.counts[vectors.index(b)]
    assert kv.similarity(a, b) == pytest.approx(vectors.similarity(a, b), abs=1e-6)
    mean = kv.get_mean_vector([a, b, "unknown"], pre_normalize=False)
    assert mean == pytest.approx(vectors.embed([[a, b, "unknown"]])[0], abs=1e-6)
    between = vectors.similarity(*vectors.embed([[a, b], others]))
    assert kv.n_similarity([a, b], others) == pytest.approx(between, abs=1e-6)


def test_cosmul_differs_only_by_its_constant():
    theirs = kv.most_similar_cosmul([b, c], [a], topn=5)
    ours = vectors.analogy(a, b, c, k=5, method="mul")
    for (word, score), found in zip(theirs, ours, strict=True):
        shifted = (1 + vectors.similarity(word, a)) / 2
        assert found.word == word
        assert found.similarity * (shifted + 1e-3) == pytest.approx(score * (shifted + 1e-6), 1e-4)


def test_the_rows_that_differ_do_so_as_the_page_says():
    assert kv.most_similar_to_given(a, others) == vectors.neighbors(a, k=1, among=others)[0].word
    assert kv.most_similar_to_given(a, [a, b]) == a
    assert vectors.neighbors(a, k=1, among=[a, b])[0].word == b
    known = [word for word in [b, "unknown", a] if word in vectors]
    assert kv.vectors_for_all([b, "unknown", a]).index_to_key == list(vectors.subset(known).words)
    with pytest.raises(wv.UnknownWordError):
        vectors.subset([b, "unknown"])
    text = "I don't pay 20 dollars"
    assert gensim.utils.simple_preprocess(text) == ["don", "pay", "dollars"]
    assert wv.Tokenizer()(text) == ["i", "don't", "pay", "20", "dollars"]
