import errno
import io
import tempfile
import tracemalloc
from itertools import repeat

import pytest

import wordvane as wv
from wordvane.corpus.readers import events
from wordvane.io import decoding
from wordvane.util import validation


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_memory_does_not_follow_the_corpus(tmp_path, separator):
    def peak(copies):
        path = tmp_path / "text.txt"
        path.write_text(f"{'one' * 9}{separator}two{separator}" * copies, encoding="utf-8")
        tracemalloc.start()
        try:
            assert wv.Corpus(path, threads=1).counts.tolist() == [copies] * 2
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    copies = 150_000
    peak(5)  # Compiling takes memory too.
    assert peak(4 * copies) < 1.5 * peak(copies)


def test_a_long_run_of_words_without_an_ascii_space():
    corpus = wv.Corpus(["longish\xa0wórds\u3000" * 40_000])
    assert (corpus.words, corpus.counts.tolist()) == (("longish", "wórds"), [40_000] * 2)


@pytest.mark.parametrize("tokenizer", [wv.Tokenizer(), wv.Tokenizer(pretokenized=True)])
def test_the_longest_word(tokenizer):
    longest = "x" * validation.MAX_WORD_BYTES
    assert longest in wv.Corpus(["a " * 999 + longest], min_count=1, tokenizer=tokenizer).words
    with pytest.raises(wv.WordvaneError, match="limit of 65,536 bytes"):
        wv.Corpus([f"a {longest}x"], tokenizer=tokenizer)


def test_an_endless_word_is_refused_without_reading_on(monkeypatch):
    class Endless(io.RawIOBase):
        def read(self, size):
            return b"x" * size

    monkeypatch.setattr(decoding, "MAX_ROW_CHARACTERS", 10**6)
    monkeypatch.setattr("sys.stdin", type("Input", (), {"buffer": Endless()}))
    for options in {}, {"column": "text"}:
        with pytest.raises(wv.WordvaneError, match="limit"):
            wv.Corpus("-", **options)


def test_endless_new_words_are_refused_before_memory_runs_out(monkeypatch):
    monkeypatch.setattr(validation, "usable_memory", lambda: 2**26)
    lists = (range(start, start + 10_000) for start in range(0, 10**12, 10_000))
    with pytest.raises(wv.WordvaneError, match="distinct words would take"):
        wv.Corpus(lists)


def test_endless_events_are_refused_before_memory_runs_out(monkeypatch):
    monkeypatch.setattr(validation, "usable_memory", lambda: 2**26)
    monkeypatch.setattr(events, "_PEAK_BYTES_AN_EVENT", 2**16)
    monkeypatch.setattr(events, "_ROWS_BETWEEN_CHECKS", 2**10)
    with pytest.raises(wv.WordvaneError, match="events would take"):
        wv.Corpus(repeat({"item": 1, "user": 2}), column="item", group_by="user")


def test_a_full_temporary_disk_is_named(monkeypatch):
    class Full(io.BytesIO):
        name = None

        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    with pytest.raises(wv.WordvaneError, match=r"TMPDIR.*disk is full"):
        wv.Corpus(["a b"])
