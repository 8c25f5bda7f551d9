import base64
import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordvane as wv
from wordvane import viz
from wordvane.util.arrays import unit_rows
from wordvane.viz.drawing import layouts
from wordvane.viz.pages import packing


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.html, re.S)[1])


def test_a_full_page_keeps_the_commonest_words_and_says_so(planted):
    reverse = wv.Vectors(planted.words, planted.matrix, counts=np.arange(600))
    whole = len(viz.explorer(reverse, method="pca", max_words=1).html.encode())
    page = viz.explorer(reverse, method="pca", max_size=whole + 15_000)
    words = data_of(page)["words"]
    assert len(page.html.encode()) <= whole + 15_000
    assert words == list(planted.words[::-1][: len(words)])
    assert f"commonest {len(words)} of 600 words; {600 - len(words)} were left out" in page.html
    assert data_of(page)["bits"] == 8


def test_two_sets_share_their_words(planted):
    other = wv.Vectors(["queen", "new", "king"], np.eye(3))
    page = viz.explorer(planted, after=other)
    assert data_of(page)["words"] == ["king", "queen"]
    assert "only one set has them: 599" in repr(page)


def test_unknown_words_are_listed(planted):
    with pytest.warns(wv.WordvaneWarning, match="'nope'"):
        assert data_of(viz.explorer(planted, ["King", "nope"]))["words"] == ["king"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_size": 100}, "No word fits"),
        ({"max_size": "2G"}, "Browsers cannot open"),
        ({"method": "umap"}, "method must be"),
        ({"labels": "one"}, "two names"),
        ({"after": wv.Vectors(["other"], [[1]])}, "none of these words in common"),
        ({"after": "file.bin"}, "Expected Vectors"),
    ],
)
def test_impossible_pages_are_refused(planted, options, message):
    with pytest.raises(wv.WordvaneError, match=message):
        viz.explorer(planted, **options)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(1, 40), st.sampled_from([8, 16]))
def test_the_stated_bound_holds_for_every_pair(seed, dim, bits):
    units = unit_rows(np.random.default_rng(seed).standard_t(2, (30, dim)))
    integers = packing.rounded(units, bits)
    stored = unit_rows(integers.astype(float))
    assert np.abs(stored @ stored.T - units @ units.T).max() <= (
        packing.fidelity(units, integers).bound + 1e-6
    )


def test_words_past_the_landmarks_land_in_their_own_cluster(monkeypatch):
    monkeypatch.setattr(layouts, "LANDMARKS", 60)
    random, cluster = np.random.default_rng(0), np.arange(240) % 4
    matrix = 4 * np.eye(8)[cluster] + random.normal(0, 0.5, (240, 8))
    vectors = wv.Vectors(range(240), matrix, counts=np.arange(240, 0, -1))
    for each in data_of(viz.explorer(vectors, after=vectors))["sets"]:
        packed = base64.b64decode(each["maps"]["tsne"]["places"])
        places = np.frombuffer(packed, "<i2").reshape(-1, 2).astype(float)
        centers = np.array([places[cluster == number].mean(axis=0) for number in range(4)])
        nearest = np.linalg.norm(places[:, None] - centers, axis=2).argmin(axis=1)
        assert (nearest == cluster).all()
