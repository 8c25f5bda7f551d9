"""One change to vectors after another leaves all of their parts in step, or is refused."""

import numpy as np
import pytest

import wordvane as wv
from benchmarks.planted_topics import documents
from wordvane import bias

CONCEPT = bias.Concept(name="topic", defining=[("t0_0", "t1_0"), ("t0_1", "t1_1")])
MODEL = wv.SkipGram(dim=24, epochs=5)


@pytest.fixture(scope="module")
def texts():
    return documents(120, np.random.default_rng(0))


@pytest.fixture(scope="module")
def plain(texts):
    return wv.train(texts[:100], MODEL)


@pytest.fixture(scope="module")
def with_ngrams(texts):
    return wv.train(texts[:100], wv.SkipGram(dim=24, epochs=5, subwords=(2, 3), buckets=500))


def test_debiased_vectors_keep_their_dimensions_and_their_scale(plain, texts):
    fair = bias.debias(plain, CONCEPT)
    with pytest.raises(wv.WordvaneError, match="Shrink first"):
        wv.shrink(fair, dim=23)
    with pytest.raises(wv.WordvaneError, match="from before it"):
        wv.update(fair, texts[100:])
    methods = bias.debias(wv.shrink(plain, dim=12), CONCEPT).methods
    assert methods.index("reduced from 24") < methods.index("debiased")


def test_the_methods_keep_a_debiasing_that_training_followed(plain, texts):
    fair = bias.debias(plain, CONCEPT, method="mean")
    with pytest.warns(wv.WordvaneWarning, match="bring the bias back"):
        assert "debiased by mean-difference" in wv.update(fair, texts[100:]).methods
    assert "debiased by mean-difference" in wv.train(texts, MODEL, init=fair).methods


def test_hard_debiasing_scales_subwords_as_it_scales_words(with_ngrams):
    def share(vectors):
        return np.linalg.norm(vectors["t3_0x"]) / np.linalg.norm(vectors["t3_0"])

    assert share(bias.debias(with_ngrams, CONCEPT)) == pytest.approx(share(with_ngrams), rel=0.3)


def test_an_update_invents_no_subwords_for_a_file_that_lost_them(with_ngrams, texts, tmp_path):
    with pytest.warns(wv.WordvaneWarning, match="not the subwords"):
        wv.save(with_ngrams, tmp_path / "v.parquet")
    with pytest.raises(wv.UnknownWordError):
        wv.update(tmp_path / "v.parquet", texts[100:]).neighbors("t3_0x")


def test_a_phrase_that_lost_its_row_leaves_its_words(tmp_path):
    texts = ["new things in york"] * 20 + ["new york"] * 5
    whole = wv.train(wv.Corpus(texts, phrases=wv.Phrases(include=["new york"], passes=0)), MODEL)
    wv.save(whole, tmp_path / "v.safetensors")
    assert (whole.embed("New York") == whole["new_york"]).all()
    for part in whole.subset(["new", "york"]), wv.load(tmp_path / "v.safetensors", limit=4):
        np.testing.assert_allclose(part.embed("New York"), whole[["new", "york"]].mean(axis=0))


def test_an_axis_refuses_rows_of_another_space(plain, texts):
    axis, corpus = wv.Axis.from_pairs(plain, CONCEPT.defining), wv.Corpus(texts)
    other = wv.train(corpus, wv.SVD(dim=24))

    def induced(vectors):
        return wv.induce(corpus, vectors, "t0_2", transform=False)

    for rows in other.subset(plain.words[:20]), induced(other):
        with pytest.raises(wv.WordvaneError, match="another space"):
            axis.project(rows)
    for rows in wv.align(other, to=plain), bias.debias(plain, CONCEPT), induced(plain):
        assert len(axis.project(rows).positions) == len(rows)
