import copy
import multiprocessing
import os
import pickle

import numpy as np
import pytest
import safetensors.numpy
from corpus.decoding import documents_of

import wordvane as wv
from wordvane.corpus import corpus_data, corpus_of, pooled

TEXTS = ["New York is big\nNew York", "is é big", "rare is"]


@pytest.fixture
def corpus():
    return wv.Corpus(
        TEXTS, min_count=2, tokenizer=wv.Tokenizer(keep_case=True), phrases=["New York"]
    )


@pytest.fixture
def path(corpus, tmp_path):
    corpus.save(tmp_path / "news.corpus")
    return tmp_path / "news.corpus"


def test_everything_survives(corpus, path):
    for opened in wv.Corpus.open(path), wv.Corpus(str(path)), wv.Corpus([path]):
        assert opened.words == ("is", "New_York", "big")
        assert documents_of(opened) == documents_of(corpus)
        assert (opened.tokenizer, opened.phrases) == (corpus.tokenizer, corpus.phrases)
        assert corpus_data(opened).describe() == corpus_data(corpus).describe()
        assert corpus_data(opened).fingerprint() == corpus_data(corpus).fingerprint()
    assert safetensors.numpy.load_file(path)["counts"].tolist() == [3, 2, 2, 1, 1]


def test_limits_can_change_but_not_the_reading(path):
    assert wv.Corpus.open(path, min_count=1).words[3:] == ("rare", "é")
    assert wv.Corpus.open(path, max_vocab=1).words == ("is",)
    with pytest.raises(wv.WordvaneError, match="read already"):
        wv.Corpus(path, tokenizer=wv.Tokenizer(pretokenized=True))
    with pytest.raises(wv.WordvaneError, match="phrases already"):
        wv.Corpus(path, phrases=True)


@pytest.mark.skipif(os.name == "nt", reason="Windows replaces no file that is open")
def test_a_corpus_can_be_saved_over_its_own_file(corpus, path):
    opened = wv.Corpus.open(path)
    opened.save(path)
    assert documents_of(opened) == documents_of(wv.Corpus.open(path)) == documents_of(corpus)


def test_any_damage_is_refused(path):
    whole = path.read_bytes()
    for at in range(0, len(whole), 3):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]:
            path.write_bytes(damaged)
            with pytest.raises(wv.WordvaneError, match=r"damaged|not a saved corpus|Upgrade"):
                wv.Corpus.open(path)


def test_cluster_workers_get_the_stream_by_path(path, tmp_path):
    long = wv.Corpus(["a b c"] * 10_000)
    long.save(tmp_path / "long.corpus")
    opened = wv.Corpus.open(tmp_path / "long.corpus")
    for source in long, opened, opened.select([True] * 10_000):
        pickled = pickle.dumps(corpus_data(source).stream)
        assert len(pickled) < 2000
        np.testing.assert_array_equal(
            pickle.loads(pickled).read(0, 99), corpus_data(long).stream.read(0, 99)
        )
    pickled = pickle.dumps(corpus_data(wv.Corpus.open(path)).stream)
    wv.Corpus(["other text"], min_count=1).save(path)
    with pytest.raises(wv.WordvaneError, match="replaced"):
        pickle.loads(pickled)


def test_a_pickle_outlives_its_corpus_and_file(corpus, path):
    described = wv.Corpus(corpus, table={"n": [1, 2, 3]})
    sources = [
        wv.Corpus.open(path),
        described.select({"n": 2}),
        corpus_of(corpus_data(corpus).with_documents([2, 0])),
    ]
    pickles = list(map(pickle.dumps, sources))
    facts = [
        (corpus_data(s).fingerprint(), s.words, s.table, s.phrases, corpus_data(s).describe())
        for s in sources
    ]
    del sources
    path.unlink()
    assert not any(b"wordvane." in pickled for pickled in pickles)
    loaded = map(pickle.loads, pickles)
    assert facts == [
        (corpus_data(s).fingerprint(), s.words, s.table, s.phrases, corpus_data(s).describe())
        for s in loaded
    ]


def test_a_corpus_returns_from_a_pool():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        corpus = pool.apply_async(wv.Corpus, (TEXTS,), {"min_count": 1}).get(timeout=120)
    assert documents_of(corpus) == documents_of(wv.Corpus(TEXTS, min_count=1))


@pytest.mark.parametrize("other", ["c b a d", "a b c d e f", "a b"])
def test_overwriting_a_corpus_in_training_is_an_error(tmp_path, other):
    wv.Corpus(["a b c d"] * 500).save(path := tmp_path / "in use")
    wv.Corpus([other] * 500).save(tmp_path / "other")
    os.utime(path, (0, 0))

    def overwrite(_):
        path.write_bytes((tmp_path / "other").read_bytes())

    with pytest.raises(wv.WordvaneError, match=r"(overwritten|cut short) while it was in use"):
        wv.train(path, wv.SkipGram(dim=4, epochs=3), threads=1, on_epoch=overwrite)


def test_touching_a_corpus_in_use_does_no_harm(corpus, path):
    opened = wv.Corpus.open(path)
    os.utime(path, (0, 0))
    assert documents_of(opened) == documents_of(corpus)


def test_the_named_copy_goes_with_its_corpus():
    corpus = wv.Corpus(TEXTS, min_count=1)
    copy = corpus_data(corpus).stream.path
    assert os.path.exists(copy)
    del corpus
    assert not os.path.exists(copy)


@pytest.mark.parametrize("posix", [True, False])
def test_a_view_has_the_chosen_documents(corpus, path, monkeypatch, posix):
    if not posix:
        monkeypatch.delattr(os, "pread", raising=False)
        monkeypatch.delattr(os, "preadv", raising=False)
    first, second, third = documents_of(corpus)
    view = corpus_of(corpus_data(wv.Corpus.open(path)).with_documents([2, 0, 1, 0]))
    assert documents_of(view, resampled=True) == [third, first, second, first]
    assert documents_of(corpus_of(corpus_data(view).with_documents([1, 0])), resampled=True) == [
        first,
        third,
    ]
    assert view.words == corpus.words
    assert view.counts.tolist() == [4, 4, 3]
    whole = corpus_data(view).stream.read(0, 99)
    for start in range(len(whole) + 1):
        np.testing.assert_array_equal(
            corpus_data(view).stream.read(start, start + 5), whole[start : start + 5]
        )


def test_a_file_that_is_cut_while_in_use_is_named(path):
    view = corpus_of(corpus_data(wv.Corpus.open(path)).with_documents([2, 0]))
    os.truncate(path, 10)
    with pytest.raises(wv.WordvaneError, match="cut short"):
        corpus_data(view).stream.read(0, 99)


def test_pooling_equals_reading_together():
    pool = corpus_of(
        pooled(
            [
                corpus_data(wv.Corpus(TEXTS[:1], min_count=2)),
                corpus_data(wv.Corpus(TEXTS[1:], min_count=1)),
            ]
        )
    )
    assert (
        corpus_data(pool).fingerprint() == corpus_data(wv.Corpus(TEXTS, min_count=1)).fingerprint()
    )


def test_a_copy_shares_the_tokens_and_keeps_the_rows_without_words():
    corpus = wv.Corpus(["a", "", "b"], min_count=1)
    assert corpus_data(copy.copy(corpus)) is corpus_data(corpus)
