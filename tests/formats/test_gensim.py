import numpy as np
import pytest

import wordvane as wv

models = pytest.importorskip("gensim.models")
KeyedVectors, Word2Vec = models.KeyedVectors, models.Word2Vec

LAYOUTS = {
    "word2vec-binary": {"binary": True},
    "word2vec-text": {},
    "glove": {"no_header": True},
}


@pytest.mark.parametrize("format", LAYOUTS)
def test_each_reads_what_the_other_writes(format, toy, tmp_path, assert_same):
    wv.save(toy, tmp_path / "ours", format=format)
    keyed = KeyedVectors.load_word2vec_format(tmp_path / "ours", **LAYOUTS[format])
    assert_same(wv.Vectors(keyed.index_to_key, keyed.vectors), toy)
    keyed.save_word2vec_format(
        tmp_path / "theirs", binary=format == "word2vec-binary", write_header=format != "glove"
    )
    assert_same(wv.load(tmp_path / "theirs"), toy)


def test_objects_convert_both_ways_as_copies(toy, assert_same):
    keyed = wv.to_gensim(toy)
    assert keyed.get_vecattr("Quince", "count") == 70
    back = wv.from_gensim(keyed)
    keyed.vectors[:] = 0
    assert toy.matrix.all()
    assert_same(back, toy)
    assert back.counts.tolist() == toy.counts.tolist()


def test_gensims_made_up_counts_are_not_believed(toy):
    assert wv.from_gensim(wv.to_gensim(wv.Vectors(toy.words, toy.matrix))).counts is None


def test_a_model_with_integer_keys():
    model = Word2Vec([[5, 3, 5, 9]], vector_size=4, min_count=1, workers=1)
    vectors = wv.from_gensim(model)
    assert (vectors.words[0], vectors.counts[0]) == ("5", 2)
    np.testing.assert_array_equal(vectors[9], model.wv[9])


@pytest.mark.parametrize("skip_gram", [0, 1])
def test_a_whole_model_recommends_and_is_updated(skip_gram):
    baskets = [["tea", "milk"], ["saw", "nail"]] * 300
    model = Word2Vec(baskets, vector_size=8, sg=skip_gram, sample=0, epochs=20, workers=1)
    vectors = wv.from_gensim(model)
    np.testing.assert_array_equal(vectors.context, model.syn1neg)
    assert vectors.recommend("tea", k=1).items[0] == "milk"
    assert "jam" in wv.update(vectors, [["tea", "jam"]] * 9, progress=False)
    assert wv.from_gensim(model.wv).context is None


def test_spare_rows_are_left_out():
    keyed = KeyedVectors(2, count=5)
    keyed.add_vector("a", np.ones(2))
    assert wv.from_gensim(keyed).words == ("a",)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_calls_that_the_docs_pair_agree(toy):
    keyed = wv.to_gensim(toy)
    a, b, c = toy.words[:3]
    pairs = [
        (keyed.most_similar(a, topn=3), toy.neighbors(a, k=3)),
        (keyed.most_similar([b, c], [a], topn=3), toy.analogy(a, b, c, k=3)),
        (
            keyed.most_similar([b, c], [a], topn=3),
            toy.neighbors(positive=[b, c], negative=[a], k=3),
        ),
        (keyed.most_similar_cosmul([b, c], [a], topn=3), toy.analogy(a, b, c, k=3, method="mul")),
        (keyed.similar_by_vector(toy[a], topn=3), toy.neighbors(toy[a], k=3)),
    ]
    for theirs, ours in pairs:
        assert dict(theirs) == pytest.approx(dict(ours), rel=0.01)
    assert keyed.most_similar_to_given(a, [b, c]) == toy.neighbors(a, k=1, among=[b, c])[0].word
    mean = keyed.get_mean_vector([a, b], pre_normalize=False)
    np.testing.assert_allclose(toy.embed([[a, b]])[0], mean, atol=1e-6)
    between_texts = toy.similarity(*toy.embed([[a, b], [c]]))
    assert between_texts == pytest.approx(keyed.n_similarity([a, b], [c]), abs=1e-6)


def test_wrong_objects_are_named(toy):
    with pytest.raises(wv.WordvaneError, match=r"wordvane\.load"):
        wv.from_gensim("model.kv")
    with pytest.raises(wv.WordvaneError, match="Expected Vectors"):
        wv.to_gensim(wv.to_gensim(toy))
