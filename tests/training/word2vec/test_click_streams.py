"""Logs in which one item comes many times in a row."""

from planted import purity, walks

import wordvane as wv


def test_cbow_learns_the_groups_from_long_runs_of_one_item():
    """Windows that share a step and lie in the same run score about .62."""
    shape = {"items": 2000, "groups": 40, "length": 100, "zipf": 1, "count": 8000}
    clicks = wv.Corpus(walks(**shape, stay=0.99, repeat=0.95), min_count=1)
    vectors = wv.train(clicks, wv.CBOW(), keep_context=False)
    assert purity(vectors.words, vectors.matrix, 50) > 0.72
