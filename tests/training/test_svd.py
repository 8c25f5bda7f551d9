import numpy as np
import pytest
from planted import purity, walks

import wordvane as wv


def textbook(corpus, dim, *, smoothing=0.75, shift=1, power=0.5, **counting):
    counts = wv.cooccurrences(corpus, **counting).toarray()
    noise = counts.sum(axis=0) ** smoothing
    ratio = counts / counts.sum(axis=1, keepdims=True) / (noise / noise.sum()) / shift
    U, singular, _ = np.linalg.svd(np.log(np.maximum(ratio, 1)))
    return U[:, :dim] * singular[:dim] ** power, 1 - (singular[:dim] ** 2).sum() / (
        singular**2
    ).sum()


@pytest.fixture(scope="module")
def large():
    return wv.Corpus(walks(items=600, groups=6, count=3000, zipf=0.5), min_count=1)


@pytest.mark.parametrize("dim", [6, 200])  # by ARPACK, and dense
@pytest.mark.parametrize(
    "settings", [{}, {"smoothing": 1, "shift": 2, "power": 1, "window": 2, "weighting": "flat"}]
)
def test_it_is_the_textbook_factorization(large, dim, settings):
    vectors = wv.train(large, wv.SVD(dim=dim, **settings))
    expected, loss = textbook(large, dim, **settings)
    found = vectors.matrix[:, :6] @ vectors.matrix[:, :6].T
    np.testing.assert_allclose(found, expected[:, :6] @ expected[:, :6].T, atol=2e-3 * found.max())
    assert vectors.metadata["loss"] == pytest.approx([loss], abs=1e-3)


def test_planted_groups_are_found_and_no_others(groups):
    found, none = (wv.train(corpus, wv.SVD(dim=16)) for corpus in (groups, walks(stay=0)))
    assert purity(found.words, found.matrix, 15) > 0.98
    assert purity(none.words, none.matrix, 15) < 0.4


def test_threads_and_memory_change_no_byte_and_the_seed_hardly_a_digit(large):
    model = wv.SVD(dim=6)
    first = wv.train(large, model, threads=1).matrix
    assert wv.train(large, model, threads=3, memory="1M").matrix.tobytes() == first.tobytes()
    np.testing.assert_allclose(wv.train(large, model, seed=1).matrix, first, atol=0.01)


def test_given_counts_give_the_same(large):
    model = wv.SVD(dim=6)
    given = wv.train(wv.cooccurrences(large), model, words=large.words)
    np.testing.assert_allclose(given.matrix, wv.train(large, model).matrix, atol=1e-3)


def test_more_dimensions_than_words_are_zero_and_the_tables_give_back_pmi():
    corpus = wv.Corpus(["a b", "a b", "c d", "a c"], min_count=1)
    vectors = wv.train(corpus, wv.SVD(dim=8, smoothing=1), keep_context=True)
    assert not vectors.matrix[:, 4:].any()
    a, b = vectors.index("a"), vectors.index("b")
    assert vectors.matrix[a] @ vectors.context[b] == pytest.approx(
        np.log(2 * 8 / (3 * 2)), abs=1e-5
    )


def test_swapping_makes_a_pair_alike():
    texts = ["he drives trucks", "she bakes bread", "he said so", "she said no"] * 5
    plain, swapped = (
        wv.train(texts, wv.SVD(dim=8), swap=pairs) for pairs in (None, [("he", "she")])
    )
    assert plain.similarity("he", "she") < 0.7
    assert swapped.similarity("he", "she") == pytest.approx(1, abs=1e-4)


def test_in_studies_and_from_a_checkpoint(groups, tmp_path):
    model = wv.SVD(dim=8)
    study = wv.bootstrap(groups, model, runs=4)
    assert study.similarity(0, 1).low > study.similarity(0, 59).high
    assert "SVD of positive PMI" in study.methods
    first, again = (wv.train(groups, model, checkpoint=tmp_path) for _ in range(2))
    assert first.matrix.tobytes() == again.matrix.tobytes()


def test_the_command_and_its_note_on_small_corpora(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("the cat sat\nthe dog ran\n" * 10)
    assert "--model svd" in cli("train", "a.txt", "-o", "v.vec").err
    ran = cli(
        "train", "a.txt", "-o", "v.safetensors", "--model", "svd", "--power", "1", "--dim", "3"
    )
    assert "--model svd" not in ran.err
    assert wv.load("v.safetensors").metadata["settings"]["power"] == 1
    assert (
        "does not apply"
        in cli("train", "a.txt", "-o", "v.vec", "--model", "svd", "--epochs", "2").err
    )


def test_mistakes_name_their_cause(groups):
    with pytest.raises(wv.WordvaneError, match="every PMI is 0"):
        wv.train(groups, wv.SVD(shift=1e6))
    with pytest.raises(wv.WordvaneError, match="no starting point"):
        wv.train(groups, wv.SVD(), init=wv.Vectors(["0"], np.ones((1, 100))))
    with pytest.raises(wv.WordvaneError, match="needs no replicas"):
        wv.train(groups, wv.SVD(), replicas=2)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_counts_beyond_32_bit_floats_are_refused(scale):
    counts = np.random.default_rng(0).integers(9, size=(20, 20)) * scale
    with pytest.raises(wv.WordvaneError, match="Scale them"):
        wv.train(counts, wv.SVD(dim=4), words=[f"w{n}" for n in range(20)])
