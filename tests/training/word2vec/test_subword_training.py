import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import walks

import wordvane as wv
from wordvane.training.word2vec.subwords import ngram_rows

STEMS = ["walk", "größ", "слов", "नमस्"]
UNSEEN = [f"{stem}zz" for stem in STEMS]


@pytest.fixture(scope="module", params=[wv.SkipGram, wv.CBOW])
def vectors(request):
    """Each group's words share a stem."""
    lists = [[STEMS[int(item) // 15] + item for item in walk] for walk in walks()]
    model = request.param(dim=16, epochs=5, subwords=True, buckets=5000)
    return wv.train(lists, model, threads=1, keep_context=False)


@given(
    st.lists(st.text(st.characters(codec="utf-8"), min_size=1, max_size=9), min_size=1),
    st.integers(1, 4),
)
def test_ngrams_hash_as_in_gensim(words, min_n):
    model = wv.SkipGram(subwords=(min_n, 5), buckets=997)
    starts, rows, used = ngram_rows(words, model, np.zeros(0, int), None)
    for at, word in enumerate(words):
        own, *pieces = rows[starts[at] : starts[at + 1]]
        expected = (
            []
            if word == "</s>"
            else pytest.importorskip("gensim.models.fasttext").ft_ngram_hashes(word, min_n, 5, 997)
        )
        assert (own, [used[piece - len(words)] for piece in pieces]) == (at, expected)


def test_an_unknown_word_lands_among_its_kin(vectors, tmp_path):
    wv.save(vectors, tmp_path / "v.safetensors")
    loaded = wv.load(tmp_path / "v.safetensors")
    for stem, word in zip(STEMS, UNSEEN, strict=True):
        assert word not in loaded
        assert all(found.word.startswith(stem) for found in loaded.neighbors(word))
        np.testing.assert_array_equal(loaded[word], vectors[word])


def test_gensim_and_fasttext_load_equal_vectors(vectors, tmp_path):
    path, words = tmp_path / "v.bin", [*vectors.words, *UNSEEN]
    wv.save(vectors, path, format="fasttext")
    np.testing.assert_allclose(
        pytest.importorskip("gensim.models.fasttext").load_facebook_vectors(path)[words],
        vectors[words],
        atol=1e-5,
    )
    if not shutil.which("fasttext"):
        pytest.skip("needs the program fasttext")
    command = ["fasttext", "print-word-vectors", path]
    printed = subprocess.check_output(command, input="\n".join(words), encoding="utf-8")
    theirs = np.array([line.split()[1:] for line in printed.splitlines()], float)
    np.testing.assert_allclose(theirs, vectors[words], atol=1e-4)


@pytest.mark.parametrize("subwords", [(0, 3), (5, 4), (3, 99), 3, "yes"])
def test_an_impossible_range_is_refused(subwords):
    with pytest.raises(wv.WordvaneError, match=r"n-gram must be|such as \(3, 6\)"):
        wv.SkipGram(subwords=subwords)
