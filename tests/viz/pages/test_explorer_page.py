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
from wordvane.viz.pages import contents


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


def unpacked(text, bits, count):
    digits = np.unpackbits(np.frombuffer(base64.b64decode(text), np.uint8))[: count * bits]
    weights = 2 ** np.arange(bits - 1, -1, -1) * np.r_[-1, np.ones(bits - 1, int)]
    return digits.reshape(count, bits) @ weights


@pytest.mark.filterwarnings("ignore:The words are in alphabetical order")
@pytest.mark.parametrize("names", ["w{}", "w{:04}"], ids=["ranked", "alphabetical"])
def test_every_words_stored_neighbours_are_the_librarys_in_both_sets(names):
    random, words = np.random.default_rng(0), [names.format(n * 7 % 1000) for n in range(400)]
    words = sorted(words) if "04" in names else words
    first = wv.Vectors(words[:350], random.normal(size=(350, 8)))
    second = wv.Vectors(words[20:], random.normal(size=(380, 12)))
    data = data_of(viz.explorer(first, after=second, method="pca", max_words=60))
    assert set(data["words"]) == set(words[20:80])
    spellings = data["words"] + data["others"]
    for vectors, stored in zip((first, second), data["sets"], strict=True):
        places = unpacked(stored["neighbors"]["words"], data["indexBits"], 600).reshape(60, 10)
        steps = unpacked(stored["neighbors"]["cosines"], 16, 600).reshape(60, 10)
        for word, row, cosines in zip(data["words"], places, (steps + 0.5) / 20_000, strict=True):
            shown = [(spellings[at], f"{c:.3f}") for at, c in zip(row, cosines, strict=True)]
            assert shown == [(other, f"{c:.3f}") for other, c in vectors.neighbors(word)]


def test_spare_room_buys_more_bits(planted):
    full = len(viz.explorer(planted, method="pca").html.encode())
    data = data_of(viz.explorer(planted, method="pca", max_size=full + 1000))
    assert len(data["words"]) == 600
    assert 8 < data["bits"] < 16


def test_a_page_of_a_files_first_words_does_not_claim_all(cli, planted, tmp_path):
    wv.save(planted, tmp_path / "v.vec")
    ran = cli(
        "explore", tmp_path / "v.vec", "--limit", 30, "--method", "pca", "-o", tmp_path / "p.html"
    )
    assert "The page holds 30 words. Only the file's first 30 words were read." in ran.err


def test_the_second_set_is_read_in_the_same_encoding(cli, tmp_path):
    path = tmp_path / "v.vec"
    path.write_bytes("2 2\nмир 1 0\nвойна 0 1\n".encode("cp1251"))
    ran = cli("explore", path, "--after", path, "--encoding", "cp1251", "-o", tmp_path / "p.html")
    assert (ran.code, ran.err.partition(". ")[2]) == (0, "The page holds all 2 words.\n")


def test_two_sets_share_their_words(planted):
    other = wv.Vectors(["queen", "new", "king"], np.eye(3))
    page = viz.explorer(planted, after=other)
    assert data_of(page)["words"] == ["king", "queen"]
    assert "only one set has them: 599" in repr(page)


def test_a_list_is_held_beside_the_commonest_words(planted):
    page = viz.explorer(planted, include=["w500", "she"], max_words=4, method="pca")
    assert data_of(page)["words"] == ["w500", "she", "he", "man"]
    assert "holds 2 listed words and the commonest 2 of 600 words; 596 were left out" in repr(page)
    with pytest.warns(wv.WordvaneWarning, match="the second set lacks them: 'w500'"):
        viz.explorer(planted, include="w500", after=planted.subset(["he", "she"]))


def test_the_page_counts_listed_words_that_the_second_set_lacks(planted):
    after = planted.subset(planted.words[2:])
    with pytest.warns(wv.WordvaneWarning, match="second set lacks them: 'he', 'she'"):
        page = viz.explorer(planted, planted.words[:9], after=after, method="pca")
    assert page.summary().endswith("Left out because only one set has them: 2 more.")
    assert "a sample of 7 words" in page.html


def test_unknown_words_are_listed(planted):
    with pytest.warns(wv.WordvaneWarning, match="'nope'"):
        assert data_of(viz.explorer(planted, ["King", "nope"]))["words"] == ["king"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_size": 100}, "No word fits"),
        ({"include": ["he", "she"], "max_words": 1}, "room for 1 of the 2 words to include"),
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
    integers = contents.rounded(units, bits)
    stored = unit_rows(integers.astype(float))
    assert np.abs(stored @ stored.T - units @ units.T).max() <= (
        contents.rounding_errors(units, integers)[0] + 1e-6
    )


def test_words_past_the_landmarks_land_in_their_own_cluster(monkeypatch):
    monkeypatch.setattr(layouts, "LANDMARKS", 60)
    random, cluster = np.random.default_rng(0), np.arange(240) % 4
    matrix = 4 * np.eye(8)[cluster] + random.normal(0, 0.5, (240, 8))
    vectors = wv.Vectors(range(240), matrix, counts=np.arange(240, 0, -1))
    for each in data_of(viz.explorer(vectors, after=vectors))["sets"]:
        packed = base64.b64decode(each["maps"]["tsne"]["places"])
        places = np.frombuffer(packed, ">i2").reshape(-1, 2).astype(float)
        centers = np.array([places[cluster == number].mean(axis=0) for number in range(4)])
        nearest = np.linalg.norm(places[:, None] - centers, axis=2).argmin(axis=1)
        assert (nearest == cluster).all()
