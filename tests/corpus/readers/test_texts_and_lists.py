import numpy as np
import pandas as pd
import pytest
from corpus.decoding import documents_of, lines_of, read

import wordvane as wv
from wordvane.corpus import corpus_data


def test_the_vocabulary_is_by_falling_count_and_then_by_word():
    texts = ["b a c c", "z é a b c", "rare z é"]
    corpus = wv.Corpus(texts, min_count=2)
    assert corpus.words == ("c", "a", "b", "z", "é")
    assert corpus.counts.tolist() == [3, 2, 2, 2, 2]
    assert not corpus.counts.flags.writeable
    assert lines_of(corpus) == [text.split() for text in texts]
    assert wv.Corpus(texts, min_count=1, max_vocab=2).words == ("c", "a")
    assert repr(corpus) == "<Corpus of 12 tokens in 3 documents; 5 words in the vocabulary>"


def test_a_text_is_a_document_of_lines():
    texts = ["a b\n\n...\nc", "", "?!", "d\r\n"]
    assert documents_of(wv.Corpus(texts, min_count=1)) == [[["a", "b"], ["c"]], [["d"]]]
    assert corpus_data(wv.Corpus(texts, min_count=1, documents="lines")).document_count == 3


def test_token_lists_are_used_as_they_are():
    lists = [["New York", "C++", "a\nb"], [], ["e\u0301", "é"]]
    corpus = wv.Corpus(lists, min_count=1)
    assert lines_of(corpus) == [lists[0], lists[2]]
    assert corpus.tokenizer == wv.Tokenizer(pretokenized=True)


@pytest.mark.parametrize(
    "source",
    [
        [[7, -1], ["7", 2**70]],
        [np.array([7, -1]), (np.uint8(7), 2**70)],
        (iter(ids) for ids in [[7, -1], [7, 2**70]]),
    ],
)
def test_ids_stand_for_their_decimal_strings(source):
    assert read(source) == [["7", "-1"], ["7", str(2**70)]]


def test_a_matrix_and_sets_are_token_lists():
    assert read(np.array([[1, 2], [2, 3]])) == [["1", "2"], ["2", "3"]]
    assert read([{"milk", "eggs", "tea"}]) == [["eggs", "milk", "tea"]]


def test_a_generator_is_read_once():
    texts = (text for text in ["a b", "b c"])
    assert read(texts) == [["a", "b"], ["b", "c"]]
    with pytest.raises(wv.WordvaneError, match="only once"):
        wv.Corpus(texts)


def test_a_generators_own_error_comes_through():
    with pytest.raises(ZeroDivisionError):
        wv.Corpus(f"a {1 // number}" for number in (1, 0))


def test_empty_tokens_are_left_out_with_a_warning():
    with pytest.warns(wv.WordvaneWarning, match="1 empty token"):
        assert read([["a", "", "b"]]) == [["a", "b"]]


def test_threads_do_not_change_the_result():
    ids = np.random.default_rng(0).zipf(1.2, (3000, 150))
    texts = [" ".join(map("W{}é".format, row)) for row in ids.tolist()]
    one, three = (wv.Corpus(texts, threads=threads) for threads in (1, 3))
    assert corpus_data(one).fingerprint() == corpus_data(three).fingerprint()
    assert lines_of(three) == [text.lower().split() for text in texts]


def test_names_of_files_are_not_taken_for_texts(tmp_path):
    (tmp_path / "a.txt").write_text("a b")
    with pytest.raises(wv.WordvaneError, match="pass Paths"):
        wv.Corpus([str(tmp_path / "a.txt")])


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([], {}, "corpus is empty"),
        (["", "..."], {}, "corpus is empty"),
        ([[], []], {}, "corpus is empty"),
        (["a b a"], {}, "minimum count of 5: the commonest has 2"),
        ([["a"], ["b", 1.5]], {}, r"Item 2 has the token 1.5 \(float\)"),
        ([["a", None]], {}, "token None"),
        ([[True]], {}, "token True"),
        (np.ones((2, 2)), {}, "float"),
        (["a", None], {}, "Item 2 is None"),
        (["a", float("nan")], {}, "Item 2 is nan"),
        (["a", ["b"]], {}, "texts only, token lists only"),
        ([b"a b"], {}, "Decode it"),
        ([{"text": "a b"}], {}, "column="),
        ([1, 2, 3], {}, "one list a sequence"),
        (["a \ud83d"], {}, "half a character"),
        (7, {}, "not from int"),
        ("the cat sat on the mat", {}, "a string is a path"),
        (["a"], {"min_count": 0}, "min_count must be"),
        (["a"], {"max_vocab": 1.5}, "max_vocab must be"),
        (["a"], {"documents": "pages"}, "'lines', 'files'"),
        (["a"], {"encoding": "klingon"}, "no encoding"),
        (["a"], {"tokenizer": str.split}, "pass token lists"),
    ],
)
def test_bad_input_is_named(source, options, message):
    with pytest.raises(wv.WordvaneError, match=message):
        wv.Corpus(source, **options)


def test_vectors_are_no_texts():
    with pytest.raises(wv.WordvaneError, match="not from Vectors"):
        wv.Corpus(wv.Vectors(["a"], [[1.0]]), min_count=1)


def test_a_set_of_texts_has_one_order():
    assert read(set("fedcba")) == [[letter] for letter in "abcdef"]


@pytest.mark.parametrize("kind", [list, tuple, set, pd.array])
def test_a_cell_may_hold_its_items_in_any_collection(tmp_path, kind):
    frame = pd.DataFrame({"basket": pd.Series([kind(["Tea, hot", "jam"]), kind(["jam"])])})
    frame.to_csv(tmp_path / "b.csv")
    for source in [frame] if kind is pd.array else [frame, tmp_path / "b.csv"]:
        assert wv.Corpus(source, column="basket", min_count=1).words == ("jam", "Tea, hot")


def test_shapes_that_would_train_noise_are_named(tmp_path):
    with pytest.raises(wv.WordvaneError, match=r"give \[words\]"):
        wv.train([f"word{n % 9}" for n in range(200)] + ["word1 word2"])
    with pytest.raises(wv.WordvaneError, match="one-hot"):
        wv.Corpus(np.eye(9, dtype=int))
    with pytest.warns(wv.WordvaneWarning, match="' jam' and 'jam'"):
        wv.Corpus([line.split(",") for line in ["tea, jam", "jam, tea"] * 5])
    (tmp_path / "b.txt").write_text("Whole Milk,Red Mug,Jam\nJam\nRed Mug,Jam\n" * 5)
    with pytest.raises(wv.WordvaneError, match="looks like baskets"):
        wv.Corpus(tmp_path / "b.txt")
    assert wv.Corpus(tmp_path / "b.txt", header=False).words == ("Jam", "Red Mug", "Whole Milk")
