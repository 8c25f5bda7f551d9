import errno
import io
import os
import tempfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import purity, walks
from scipy import sparse

import wordvane as wv
from wordvane.reference.word2vec_and_glove import cooccurrence_matrix
from wordvane.training.counts import spill

MODEL = wv.GloVe(dim=16, epochs=2, x_max=10, sample=0, learning_rate=0.05)
lines = st.lists(st.lists(st.integers(0, 90), max_size=30), max_size=8)


@pytest.fixture(scope="module")
def wide():
    """With more tokens and cells than a megabyte holds."""
    return wv.Corpus(walks(items=3000, groups=10, count=50, length=4000, zipf=1), min_count=4)


@settings(max_examples=40)
@given(lines, st.integers(1, 12), st.integers(1, 2))
def test_flat_counts_are_the_textbooks_after_dropping_rare_words(lists, window, min_count):
    lists = [*lists, [1, 2, 1, 2]]
    corpus = wv.Corpus(lists, min_count=min_count)
    ids = {int(word): at for at, word in enumerate(corpus.words)}
    kept = [[ids[token] for token in line if token in ids] for line in lists]
    counts = wv.cooccurrences(corpus, window=window, weighting="flat")
    np.testing.assert_array_equal(counts.toarray(), cooccurrence_matrix(kept, len(ids), window))
    assert counts.has_canonical_format


def test_distance_weights_and_left_only():
    corpus = wv.Corpus([list("abcd"), list("da")], min_count=1)
    order = [corpus.words.index(word) for word in "abcd"]
    left = np.array([[0, 0, 0, 1], [1, 0, 0, 0], [1 / 2, 1, 0, 0], [1 / 3, 1 / 2, 1, 0]])
    for symmetric, expected in [(False, left), (True, left + left.T)]:
        counts = wv.cooccurrences(corpus, symmetric=symmetric).toarray()
        np.testing.assert_allclose(counts[np.ix_(order, order)], expected, rtol=1e-12)


@pytest.mark.parametrize("options", [{"sample": 0}, {"sample": 1e-3}, {"sample": 1e-5}])
def test_threads_and_spilling_change_no_byte(wide, options, monkeypatch):
    spilled, make = [], spill.Spilled
    monkeypatch.setattr(spill, "Spilled", lambda *given: spilled.append(1) or make(*given))
    model = wv.GloVe(dim=16, epochs=1, **options)
    expected = wv.train(wide, model, threads=1).matrix.tobytes()
    assert wv.train(wide, model, threads=5).matrix.tobytes() == expected
    assert not spilled
    for threads in (1, 2):
        assert wv.train(wide, model, threads=threads, memory="1M").matrix.tobytes() == expected
    assert spilled


def test_training_on_the_counts_is_training_on_the_text(groups):
    counts = wv.cooccurrences(groups)
    expected = wv.train(groups, MODEL).matrix
    for form in (counts, counts.tocoo(), sparse.csc_matrix(counts), counts.toarray()):
        np.testing.assert_array_equal(wv.train(form, MODEL, words=groups.words).matrix, expected)


@pytest.mark.parametrize(
    ("counts", "words", "message"),
    [
        ([[0, -1], [1, 0]], "ab", "'a' with 'b' is negative"),
        ([[0, 1], [np.nan, 0]], "ab", "'b' with 'a' is not finite"),
        ([[0, 1], [np.inf, 0]], "ab", "not finite"),
        ([[0, 1, 1], [1, 0, 1]], "ab", "must be square"),
        ([[0, 1], [1, 0]], "abc", "2 rows for 3 words"),
        ([[0, 1], [1, 0]], "aa", "only once"),
        ([[0, 0], [0, 0]], "ab", "no pair"),
    ],
)
def test_bad_counts(counts, words, message):
    with pytest.raises(wv.WordvaneError, match=message):
        wv.train(sparse.csr_array(np.array(counts)), MODEL, words=list(words))


def test_counts_need_words_and_glove():
    counts = sparse.csr_array(np.ones((2, 2)))
    with pytest.raises(wv.WordvaneError, match="words="):
        wv.train(counts, MODEL)
    with pytest.raises(wv.WordvaneError, match="Only GloVe"):
        wv.train(counts, wv.SkipGram(), words=["a", "b"])


@pytest.mark.parametrize("rate", [None, 0.15])
def test_the_counts_of_a_vast_corpus_do_not_diverge(rate):
    corpus = wv.Corpus(walks(items=400, groups=10, count=500, length=200, zipf=1), min_count=1)
    model = wv.GloVe(dim=32, learning_rate=rate)
    vectors = wv.train(wv.cooccurrences(corpus) * 1e4, model, words=corpus.words)
    assert purity(vectors.words, vectors.matrix, 40) > 0.95
    assert vectors.metadata["settings"]["learning_rate"] == (rate or 0.05)


@pytest.mark.skipif(os.name == "nt", reason="Windows lists a temporary file until it is closed")
def test_spilling_leaves_no_file_even_while_it_runs(wide, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    seen = []
    wv.train(wide, MODEL, memory="1M", on_epoch=lambda _: seen.append(list(tmp_path.iterdir())))
    assert seen == [[], []]


def test_a_full_disk_while_spilling_is_named(wide, monkeypatch):
    class Full(io.BytesIO):
        name = 3

        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    with pytest.raises(wv.WordvaneError, match=r"temporary file .*TMPDIR.*disk is full"):
        wv.train(wide, MODEL, memory="1M")


def test_no_pair_is_lost_between_blocks_when_few_tokens_are_kept():
    one_line = wv.Corpus([np.random.default_rng(0).integers(100, size=400_000)])
    model = wv.GloVe(dim=16, epochs=1, sample=1e-5)
    whole, in_blocks = (wv.train(one_line, model, memory=size).matrix for size in ("1G", "1M"))
    assert whole.tobytes() == in_blocks.tobytes()
