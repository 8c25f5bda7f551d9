"""Making vectors, and finding words in them."""

import pickle

import numpy as np
import pytest

import wordvane as wv
from wordvane.corpus import corpus_data
from wordvane.text.phrases import PhraseJoiner
from wordvane.vectors.core import with_fields
from wordvane.vectors.subwords import CharacterNgrams
from wordvane.vectors.vocabulary import Vocabulary


def made(*words, **parts):
    return with_fields(wv.Vectors(words, np.eye(len(words))), **parts)


def found(vectors, word, case="auto"):
    return vectors.subset([word], case=case).words[0]


def test_lookup_by_word_and_list():
    vectors = wv.Vectors(["a", "b"], [[1, 2], [3, 4]], counts=[9, 5])
    assert vectors["b"].tolist() == [3, 4]
    assert vectors[["b", "a", "b"]].tolist() == [[3, 4], [1, 2], [3, 4]]
    assert vectors[[]].shape == (0, 2)
    assert (len(vectors), vectors.dim, list(vectors), vectors.index("b")) == (2, 2, ["a", "b"], 1)
    assert vectors.matrix.dtype == np.float32
    assert [key in vectors for key in ("a", "A", None, 0, 1.5)] == [True] + [False] * 4


def test_an_integer_is_an_id_and_never_a_row():
    vectors = wv.Vectors([7, 0], [[1, 0], [0, 1]])
    assert vectors.words == ("7", "0")
    assert vectors[0].tolist() == vectors[np.int64(0)].tolist() == [0, 1]
    assert vectors.neighbors(7)[0].word == "0"
    with pytest.raises(wv.UnknownWordError):
        vectors[1]


def test_nothing_changes_the_vectors():
    matrix = np.ones((1, 2), np.float32)
    vectors = wv.Vectors(["a"], matrix, counts=[1])
    matrix[:] = 5
    vectors["a"][:] = 6
    vectors.metadata["new"] = 1
    for array in (vectors.matrix, vectors.counts):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 7
    assert (vectors.matrix.tolist(), vectors.metadata) == ([[1, 1]], {})


def test_vectors_and_their_errors_cross_processes():
    vectors = pickle.loads(pickle.dumps(made("river", "bank")))
    assert vectors["bank"].tolist() == [0, 1]
    with pytest.raises(KeyError) as raised:
        vectors["rivr"]
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.parametrize(
    ("words", "matrix", "counts", "cause"),
    [
        ([], np.zeros((0, 2)), None, "at least one word"),
        (["a", "a"], np.eye(2), None, "only once"),
        ([1, "1"], np.eye(2), None, "only once"),
        ({"a", "b"}, np.eye(2), None, "no order"),
        (["a", None], np.eye(2), None, "string or an integer"),
        (["a", "b"], np.eye(3), None, "a row for each"),
        (["a", "b"], [1, 2], None, "a row for each"),
        (["a", "b"], [[1], [2, 3]], None, "must hold numbers"),
        (["a", "b"], [[1], [np.nan]], None, "'b' hold NaN"),
        (["a", "b"], [[1e300], [1]], None, "'a' hold NaN or infinity"),
        (["a", "b"], np.zeros((2, 0)), None, "dimensions"),
        (["a", "b"], np.eye(2), [1], "one count for each"),
        (["a", "b"], np.eye(2), [1, -1], "whole numbers"),
        (["a", "b"], np.eye(2), [1, 0.5], "whole numbers"),
    ],
)
def test_bad_tables_name_their_fault(words, matrix, counts, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        wv.Vectors(words, matrix, counts=counts)


def test_subset_keeps_order_counts_and_metadata():
    vectors = with_fields(
        wv.Vectors(["a", "b", "c"], np.eye(3), counts=[3, 2, 1]), metadata={"x": 1}
    )
    part = vectors.subset(["c", "A", "c"])
    assert (part.words, part.counts.tolist(), part.metadata) == (
        ("c", "a"),
        [1, 3],
        {"x": 1, "subset": {"words": 2, "original_words": 3}},
    )
    assert part.matrix.tolist() == [[0, 0, 1], [1, 0, 0]]


def test_auto_lowers_case_only_in_a_vocabulary_without_capitals():
    assert found(made("paris", "<UNK>", "[CLS]"), "Paris") == "paris"
    mixed = made("christian", "Paris")
    with pytest.raises(wv.UnknownWordError, match="Close spellings: 'christian'"):
        found(mixed, "Christian")


def test_exact_and_fold():
    vectors = made("PARIS", "paris", "Paris")
    assert [found(vectors, "Paris", case) for case in ("auto", "exact", "fold")] == [
        "Paris",
        "Paris",
        "PARIS",
    ]
    with pytest.raises(wv.UnknownWordError):
        found(made("paris"), "Paris", "exact")
    with pytest.raises(wv.WordvaneError, match="case must be one of"):
        found(vectors, "Paris", "lower")


@pytest.mark.parametrize(
    ("typed", "stored"), [("Don’t", "don't"), ("Cafe\u0301", "café"), ("New York", "new_york")]
)
def test_auto_reads_a_query_as_training_would(typed, stored):
    texts = ["don't café new york"] * 2
    corpus = wv.Corpus(texts, min_count=1, phrases=["new york"])
    phrases = PhraseJoiner.from_dict(corpus_data(corpus).phrase_joiner.to_dict())
    metadata = {"tokenizer": corpus.tokenizer.to_dict()}
    assert found(made(*corpus.words, metadata=metadata, phrases=phrases), typed) == stored


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("rivre", "river"),
        ("goverment", "government"),
        ("new york", "New_York"),
        ("river ", "river"),
    ],
)
def test_an_unknown_word_suggests_spellings(typed, meant):
    with pytest.raises(wv.UnknownWordError) as raised:
        made("bank", "government", "New_York", "river")[typed]
    assert raised.value.suggestions[0] == meant


def test_subwords_compose_unknown_words_for_queries_but_not_for_index():
    table = np.random.default_rng(0).normal(size=(50, 2)).astype(np.float32)
    ngrams = CharacterNgrams(table=table, min_n=3, max_n=4, buckets=50)
    vectors = made("cat", "dog", subwords=ngrams)
    assert vectors["cats"] == pytest.approx(table[ngrams.rows(["cats"])[0]].mean(axis=0))
    assert len(vectors.neighbors("cats")) == 2
    assert vectors.neighbors_batch(["cats"]).indices.shape == (1, 2)
    assert "cats" not in vectors
    with pytest.raises(wv.UnknownWordError):
        vectors.index("cats")


def test_a_word_with_no_known_ngram_is_unknown():
    vectors = wv.train([["otter", "otters"]] * 9, wv.SkipGram(dim=4, epochs=1, subwords=True))
    assert vectors["otterish"].any()
    for query in (lambda: vectors["qqq"], lambda: vectors.similarity("otter", "qqq")):
        with pytest.raises(wv.UnknownWordError, match="qqq"):
            query()


@pytest.mark.parametrize("typed", ["C++", "C#", "$c", "c%", ".c", "@c", "-c"])
def test_a_lookup_drops_no_symbols(typed):
    vectors = made("c", "java", metadata={"tokenizer": wv.Tokenizer().to_dict()})
    with pytest.raises(wv.UnknownWordError) as raised:
        vectors.similarity(typed, "java")
    assert raised.value.suggestions == ("c",)
    assert [found(vectors, word) for word in ("C,", '"C"', " (c). ")] == ["c"] * 3


@pytest.mark.parametrize(
    "keys",
    [
        ["cat_NOUN", "run_VERB", "kitten_NOUN"],
        ["/c/en/cat", "/c/en/run", "/c/en/kitten"],
        ["en:cat|N", "en:run|V", "en:kitten|N"],
        ["itemcat", "itemrun", "itemkitten"],
        ["s", "ten", "▁kitten"],
    ],
)
def test_the_tag_that_most_keys_carry_is_suggested(keys):
    with pytest.raises(wv.UnknownWordError) as raised:
        made(*keys).neighbors("kitten")
    assert raised.value.suggestions[0] == keys[-1]


def test_suggestions_are_sought_only_when_read(monkeypatch):
    asked = []
    monkeypatch.setattr(Vocabulary, "suggestions", lambda _, word: asked.append(word) or ["cat"])
    with pytest.raises(KeyError) as raised:
        made("cat")["cta"]
    assert asked == []
    assert str(pickle.loads(pickle.dumps(raised.value))).endswith("Close spellings: 'cat'.")
    assert (raised.value.suggestions, asked) == (("cat",), ["cta"])


def test_a_plain_missing_word_is_not_tokenized(monkeypatch):
    vectors = made("cat", metadata={"tokenizer": wv.Tokenizer().to_dict()})
    monkeypatch.setattr(Vocabulary, "tokens", lambda _, text: pytest.fail(text))
    with pytest.raises(KeyError):
        found(vectors, "dog2")


def test_a_phrase_with_spaces_finds_its_row_with_underscores():
    vectors = made("Air_Force", "pier 9", "pier_9")
    assert found(vectors, "Air Force") == found(vectors, "air force", "fold") == "Air_Force"
    assert found(vectors, "pier 9") == "pier 9"
    with pytest.raises(wv.UnknownWordError):
        found(vectors, "Air Force", "exact")


def test_a_stray_token_with_an_underscore_does_not_hide_a_phrases_uses():
    corpus = wv.Corpus(["the air force is big"] * 20 + ["an air_force tag"])
    assert corpus.word_counts(["air force"]).rows()[0]["count"] == 20


def test_a_phrase_is_found_as_its_text_spelled_it():
    phrases = wv.Phrases(include=["Mr. Darcy"], passes=0)
    vectors = wv.train(wv.Corpus(["said Mr. Darcy to her"] * 9, phrases=phrases), wv.SVD(dim=2))
    assert found(vectors, "Mr. Darcy") == "mr_darcy"
