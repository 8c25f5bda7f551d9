"""Parquet keeps all that recommending and updating need."""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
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


def test_rows_that_were_sorted_keep_only_what_is_theirs(items, tmp_path):
    wv.save(items, tmp_path / "v.parquet")
    pq.write_table(pq.read_table(tmp_path / "v.parquet").sort_by("word"), tmp_path / "v.parquet")
    with pytest.warns(wv.WordvaneWarning, match="have changed since"):
        found = wv.load(tmp_path / "v.parquet")
    np.testing.assert_array_equal(found.context, items.subset(found.words).context)
    assert not data_of(found).item_arrays


def test_a_format_that_cannot_recommend_says_so(items, tmp_path):
    with pytest.warns(wv.WordvaneWarning, match="not all that recommending needs"):
        wv.save(items, tmp_path / "v.vec")
