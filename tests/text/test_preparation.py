"""Stop words, numbers and lemmas."""

import pickle

import pytest

import wordvane as wv

TEXTS = ["The taxes of 1990 were cut by 3 percent.", "A", "Immigrants don’t pay a tax in the 1990s"]


@pytest.mark.parametrize(
    ("options", "first"),
    [
        ({"stop_words": "en"}, "taxes 1990 cut 3 percent"),
        ({"stop_words": ["The", "of"]}, "taxes 1990 were cut by 3 percent"),
        ({"stop_words": "the,of", "keep_case": True}, "taxes 1990 were cut by 3 percent"),
        ({"stop_words": "en", "pretokenized": True}, "taxes 1990 cut 3 percent."),
        ({"numbers": False}, "the taxes of were cut by percent"),
        ({"lemmas": "en"}, "the tax of 1990 be cut by 3 percent"),
        ({"stop_words": "en", "numbers": False, "lemmas": "en"}, "tax cut percent"),
    ],
)
def test_a_corpus_is_prepared_as_the_tokenizer_prepares_a_text(options, first):
    tokenizer = wv.Tokenizer(**options)
    assert tokenizer(TEXTS[0]) == first.split()
    table = {"text": TEXTS, "n": [0, 1, 2]}
    corpus = wv.Corpus(table, column="text", keep_columns=True, tokenizer=tokenizer, min_count=1)
    words = [word for text in TEXTS for word in tokenizer(text)]
    counts = dict(zip(corpus.words, corpus.counts, strict=True))
    assert counts == {word: words.count(word) for word in words}
    assert corpus.table["n"].to_pylist() == [n for n, text in enumerate(TEXTS) if tokenizer(text)]
    assert wv.Tokenizer(**tokenizer.to_dict()) == pickle.loads(pickle.dumps(tokenizer)) == tokenizer


def test_the_preparation_is_stored_applied_to_queries_and_stated(tmp_path):
    tokenizer = wv.Tokenizer(stop_words="en", numbers=False, lemmas="en")
    corpus = wv.Corpus(TEXTS * 20, tokenizer=tokenizer)
    found = corpus.word_counts(["taxes", "pay a tax", "immigrants*", "immigr*", "the"])
    assert [row["count"] for row in found.rows()] == [40, 20, 0, 20, 0]
    assert "1990s" in corpus.words
    wv.save(wv.train(corpus, wv.SVD(dim=2)), tmp_path / "v.safetensors")
    vectors = wv.load(tmp_path / "v.safetensors")
    assert vectors.embed("The taxes").tolist() == vectors["tax"].tolist()
    for said in "174 stop words", "numbers were removed", "lemmas (en) from simplemma":
        assert said in vectors.methods


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stop_words": "xx"}, "no stop words for the language 'xx'"),
        ({"stop_words": "absent.txt"}, "absent.txt"),
        ({"stop_words": ["th*"]}, "not stems"),
        ({"lemmas": "xx"}, "no lemmas for the language 'xx'"),
        ({"lemmas": True}, "code"),
        ({"numbers": "no"}, "True or False"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(wv.WordvaneError, match=message):
        wv.Tokenizer(**options)
