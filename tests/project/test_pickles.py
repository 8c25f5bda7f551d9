"""Pickles of every release must open, and new ones must name only public paths.

Commit f4cd997 made the files in version-1-pickles, and be60183 those in version-2. Never write
them again.
"""

import doctest
import pickle
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
from pickling import repickled

import wordvane as wv
from wordvane import results
from wordvane.util.results import plain

STORED = Path(__file__).parent / "version-1-pickles"
SECOND = Path(__file__).parent / "version-2"
SECOND_RESULTS = pickle.loads((SECOND / "results.pickle").read_bytes())  # pickles, with their rows


def stored(name):
    return pickle.loads((STORED / name).read_bytes())


both_ages = pytest.mark.parametrize("again", [lambda value: value, repickled], ids=["old", "new"])


@both_ages
def test_pickled_vectors_open_whole(again):
    plain, trained, pieces = again(stored("vectors.pickle")).values()
    assert plain.words == ("cat", "dog", "fig")
    assert plain.matrix.tolist() == [[1, 0], [1, 1], [-1, 0]]
    assert plain.counts.tolist() == [3, 2, 1]
    assert plain.neighbors("Cat", k=1)[0].word == "dog"
    np.testing.assert_allclose(trained.embed("New York"), [-1.011599, -0.871974], atol=1e-6)
    np.testing.assert_allclose(trained["catz"], [-0.631234, -0.545162], atol=1e-6)
    np.testing.assert_allclose(trained.context[0], [0.552874, 0.602502], atol=1e-6)
    assert trained.metadata["settings"]["buckets"] == 16
    assert pieces["cats"].tolist() == [0.5, 0.5]


@both_ages
def test_fitted_vectorizers_transform_as_they_did(again):
    given, trained = again(joblib.load(STORED / "vectorizers.joblib"))
    assert given.transform(["A cat, a dog."]).tolist() == [[1, 0.5]]
    found = trained.transform(["cats and dogs"])
    np.testing.assert_allclose(found, [[-0.347146, -0.286472]], atol=1e-6)
    assert trained.model == wv.CBOW(dim=2, epochs=2, sample=0, subwords=False)


def test_an_old_pickle_opens_before_wordvane_is_imported():
    code = "import pickle, sys; print(*pickle.load(sys.stdin.buffer)['pieces'])"
    old = (STORED / "vectors.pickle").read_bytes()
    done = subprocess.run([sys.executable, "-c", code], input=old, capture_output=True, check=True)
    assert b"dog" in done.stdout


def holds(new, old):
    """Whether `new` has all of `old`. Later releases may add keys."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == (pytest.approx(old, rel=1e-5, abs=1e-7) if isinstance(old, float) else old)


def test_pickled_settings_and_results_open_whole():
    stored_results = stored("results.pickle")  # each with what its `to_dict` gave then
    assert len(stored_results) == 20
    for name, (result, as_it_was) in stored_results.items():
        assert repr(result)
        assert as_it_was is None or holds(plain(result), as_it_was), name


@pytest.mark.parametrize("name", SECOND_RESULTS)
def test_results_of_the_second_release_open_whole(name):
    pickled, rows = SECOND_RESULTS[name]
    for result in (old := pickle.loads(pickled)), pickle.loads(pickle.dumps(old)):
        assert repr(result)
        if rows is not None:
            assert holds(plain(result.rows()), plain(rows))
            assert result.to_dict()
            assert getattr(result, "methods", "wordvane 0.1.0.").endswith("wordvane 0.1.0.")


@pytest.mark.parametrize(
    ("name", "author"),
    [("track", "Garg"), ("audit", "Gonen"), ("weat", "Caliskan"), ("battery", "Holm")],
)
def test_old_results_keep_their_citations(name, author):
    assert author in " ".join(pickle.loads(SECOND_RESULTS[name][0]).citations)


@both_ages
def test_vectors_corpora_and_vectorizers_of_the_second_release_open_whole(again):
    for vectors, matrix, words, metadata in pickle.loads(
        (SECOND / "vectors.pickle").read_bytes()
    ).values():
        vectors = again(vectors)
        assert (vectors.words, vectors.metadata) == (words, metadata)
        np.testing.assert_array_equal(vectors.matrix, matrix)
        assert "skip-gram" in vectors.methods
        if vectors.context is not None:
            assert len(vectors.recommend(words[:1], k=2).items) == 2
    pickled, *facts = pickle.loads((SECOND / "corpus.pickle").read_bytes())
    for corpus in again(pickled), wv.Corpus.open(SECOND / "speeches.corpus"):
        assert [corpus.words, corpus.counts.tolist(), corpus.table.to_pylist()] == facts
        assert corpus.word_counts("york").rows()[0]["count"] == 48
    for vectorizer, texts, rows in joblib.load(SECOND / "vectorizers.joblib"):
        np.testing.assert_allclose(again(vectorizer).transform(texts), rows, atol=1e-6)
    assert len(wv.load(SECOND / "items.safetensors").recommend([1, 2], k=3).items) == 3


def test_settings_pickle_by_their_public_names():
    settings = [wv.Tokenizer(), wv.SkipGram(), wv.CBOW(), wv.GloVe(), wv.Phrases()]
    assert repickled(settings) == settings


def test_examples_of_classes_that_claim_the_public_module():
    """doctest passes over a class whose `__module__` is not that of its file."""
    runner, names = doctest.DocTestRunner(), {name: getattr(wv, name) for name in wv.__all__}
    names |= {name: getattr(wv.bias, name) for name in wv.bias.__all__}
    for name, value in vars(results).items():
        if isinstance(value, type) and value.__module__.startswith("wordvane"):
            for test in doctest.DocTestFinder().find(value, name, False, names):
                runner.run(test)
    assert runner.tries > 3
    assert runner.failures == 0
