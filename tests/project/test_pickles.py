"""Pickles of the first release must open, and new ones must name only public paths.

The files in version-1-pickles were made by commit f4cd997. Never write them again.
"""

import doctest
import io
import pickle
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest

import wordvane as wv

STORED = Path(__file__).parent / "version-1-pickles"


def stored(name):
    return pickle.loads((STORED / name).read_bytes())


def repickled(value):
    """`value` after a round trip that may use only public names of wordvane."""

    class PublicOnly(pickle.Unpickler):
        def find_class(self, module, name):
            if module.startswith("wordvane"):
                assert name in sys.modules[module].__all__, f"{module}.{name}"
                assert module in ("wordvane", "wordvane.sklearn")
            return super().find_class(module, name)

    return PublicOnly(io.BytesIO(pickle.dumps(value))).load()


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
    assert trained.model == wv.CBOW(dim=2, epochs=2, sample=0)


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
    return new == old


def test_pickled_settings_and_results_open_whole():
    from wordvane.util.results import plain

    results = stored("results.pickle")  # each with what its `to_dict` gave then
    assert len(results) == 20
    for name, (result, as_it_was) in results.items():
        assert repr(result)
        assert as_it_was is None or holds(plain(result), as_it_was), name


def test_settings_pickle_by_their_public_names():
    settings = [wv.Tokenizer(), wv.SkipGram(), wv.CBOW(), wv.GloVe(), wv.Phrases()]
    assert repickled(settings) == settings


def test_examples_of_classes_that_claim_the_public_module():
    """doctest passes over a class whose `__module__` is not that of its file."""
    runner, names = doctest.DocTestRunner(), {name: getattr(wv, name) for name in wv.__all__}
    for name, value in names.items():
        if value.__module__ == "wordvane":
            for test in doctest.DocTestFinder().find(value, name, False, names):
                runner.run(test)
    assert runner.tries > 3
    assert runner.failures == 0
