import contextlib

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import wordvane as wv
from wordvane.formats import word2vec
from wordvane.formats.saving import check_destination

FORMATS = ["native", "word2vec-binary", "word2vec-text", "glove", "fasttext", "projector"]

tricky_words = st.one_of(
    st.text(max_size=4),
    st.text("0123456789.-e,", min_size=1, max_size=5),
    st.sampled_from(["nan", "inf", "</s>", " ", "a b", "a\tb", "\x85", "PK\x03\x04", "word", "{"]),
)


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=50, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_whatever_is_written_reads_back_exactly(format, data, tmp_path, assert_same):
    words = data.draw(st.lists(tricky_words, min_size=1, max_size=5, unique=True))
    values = st.floats(-(2.0**100), 2.0**100, width=32)
    shape = (len(words), data.draw(st.integers(1, 4)))
    vectors = wv.Vectors(words, data.draw(arrays(np.float32, shape, elements=values)))
    with contextlib.suppress(Refused):
        assert_same(wv.load(saved_or_refused(vectors, tmp_path / "v.out", format)), vectors)


class Refused(Exception):
    pass


def saved_or_refused(vectors, path, format):
    try:
        wv.save(vectors, path, format=format)
    except wv.WordvaneError:
        assert format != "native"
        raise Refused from None
    return path


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("word", ["PK\x03\x04", "<!DOCTYPE", "{", "404", "3"])
def test_a_first_word_is_not_taken_for_another_format(format, word, tmp_path, assert_same):
    vectors = wv.Vectors([word, "a"], [[0, 1, 2], [0, 1, 2]])
    wv.save(vectors, tmp_path / "v", format=format)
    assert_same(wv.load(tmp_path / "v"), vectors)


@pytest.mark.parametrize("suffix", [".safetensors", ".bin", ".vec", ".txt", ".tsv"])
@pytest.mark.parametrize("compression", ["", ".gz", ".bz2", ".xz"])
def test_suffixes_pick_format_and_compression(suffix, compression, toy, tmp_path, assert_same):
    path = tmp_path / f"v{suffix}{compression}"
    wv.save(toy, path)
    magic = {"": b"", ".gz": b"\x1f\x8b", ".bz2": b"BZh", ".xz": b"\xfd7z"}[compression]
    assert path.read_bytes().startswith(magic)
    assert_same(wv.load(path), toy)
    assert_same(wv.load(path, limit=3), toy.subset(toy.words[:3]))
    assert_same(wv.load(path, limit=1000), toy)


@pytest.mark.parametrize("format", FORMATS)
def test_files_of_many_blocks(format, tmp_path, assert_same):
    matrix = np.random.default_rng(1).normal(size=(9000, 64))
    vectors = wv.Vectors([f"wörd{i * 7919 % 9001}" for i in range(9000)], matrix)
    wv.save(vectors, tmp_path / "v", format=format)
    assert_same(wv.load(tmp_path / "v"), vectors)
    assert_same(wv.load(tmp_path / "v", limit=5000), vectors.subset(vectors.words[:5000]))


@pytest.mark.parametrize("format", ["word2vec-binary", "word2vec-text", "glove", "fasttext"])
@pytest.mark.parametrize("word", ["sea otter", "a\nb", "", "\ud800"])
def test_an_unfit_word_is_refused_and_the_old_file_kept(format, word, file_of):
    path = file_of(b"precious")
    with pytest.raises(wv.WordvaneError, match=r"cannot hold.*\.safetensors"):
        wv.save(wv.Vectors(["a", word], np.eye(2)), path, format=format)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"precious"]


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_a_table_refuses_half_a_character(format, tmp_path):
    with pytest.raises(wv.WordvaneError, match=r"cannot hold.*\.safetensors"):
        wv.save(wv.Vectors(["a", "\ud800"], np.eye(2)), tmp_path / "v", format=format)


def test_a_full_disk_keeps_the_old_file(toy, file_of, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(word2vec, "_write_rows", fail)
    path = file_of(b"precious", "v.vec")
    with pytest.raises(wv.WordvaneError, match="disk is full"):
        wv.save(toy, path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"precious"]


@pytest.mark.parametrize(
    ("name", "format", "cause"),
    [
        ("v.model", None, "names no format"),
        ("v.vec.zip", None, "does not write .zip"),
        ("v.bin", "w2v", "word2vec-binary"),
        ("absent/v.bin", None, "no folder"),
    ],
)
def test_a_bad_destination_is_refused_before_any_work(name, format, cause, tmp_path):
    with pytest.raises(wv.WordvaneError, match=cause):
        check_destination(tmp_path / name, format)


def test_swapped_arguments_are_named(toy):
    with pytest.raises(wv.WordvaneError, match="Vectors and then a path"):
        wv.save("v.bin", toy)


@pytest.mark.parametrize(
    "reading",
    [
        {"phrases": wv.Phrases(include=["a b"], passes=0)},
        {"tokenizer": wv.Tokenizer(numbers=False)},
    ],
)
def test_a_format_that_loses_how_texts_are_read_says_so(tmp_path, reading):
    vectors = wv.train(wv.Corpus(["a b c d 7"] * 9, **reading), wv.SkipGram(dim=4, epochs=1))
    with pytest.warns(wv.WordvaneWarning, match="embeds texts differently"):
        wv.save(vectors, tmp_path / "v.vec")
    wv.save(vectors, tmp_path / "v.parquet")
    assert (wv.load(tmp_path / "v.parquet").embed("a b 7") == vectors.embed("a b 7")).all()
