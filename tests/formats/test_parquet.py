"""Parquet keeps all that recommending and updating need."""

import numpy as np
import pandas as pd
import pytest

import wordvane as wv
from wordvane.vectors.core import data_of


@pytest.fixture(scope="module")
def items():
    random = np.random.default_rng(0)
    baskets = np.repeat(np.arange(400), 3)
    log = pd.DataFrame({"basket": baskets, "item": baskets % 8 * 5 + random.integers(5, size=1200)})
    corpus = wv.Corpus(log, column="item", group_by="basket", progress=False)
    return wv.train(corpus, wv.SkipGram(dim=8, epochs=2), threads=1, progress=False)


@pytest.mark.parametrize("name", ["v.parquet", "v.parquet.gz", "v.safetensors"])
@pytest.mark.parametrize("limit", [None, 20])
def test_recommendations_come_back(items, name, limit, tmp_path):
    wv.save(items, tmp_path / name)
    wv.save(items, tmp_path / "native.safetensors")
    found = wv.load(tmp_path / name, limit=limit)
    expected = wv.load(tmp_path / "native.safetensors", limit=limit) if limit else items
    assert found.metadata == expected.metadata
    np.testing.assert_array_equal(found.context, expected.context)
    np.testing.assert_array_equal(found.counts, expected.counts)
    np.testing.assert_equal(dict(data_of(found).item_arrays), dict(data_of(expected).item_arrays))
    assert found.recommend(items.words[:2]).rows() == expected.recommend(items.words[:2]).rows()
