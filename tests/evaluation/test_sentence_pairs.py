import numpy as np
import pytest

import wordvane as wv

VECTORS = wv.Vectors(["cat", "dog", "tax"], [[1, 0], [1, 1], [0, 1]])
ROWS = [
    ("The cat sat.", "A cat, it seems", 5),
    ("The cat sat.", "There is a dog", 2),
    ("The cat sat.", "Pay the tax now", 0),
    ("The cat sat.", "The cat and the dog", 1),
    ("The cat sat.", "None of them is known", 4),
]


def test_sentences_are_scored_by_their_means(tmp_path):
    lines = [f'"{first}","{second}",{score}' for first, second, score in ROWS]
    (path := tmp_path / "sts.csv").write_text("\n".join(["first,second,score", *lines]))
    with pytest.warns(wv.WordvaneWarning, match="1 of 10 texts"):
        result = wv.evaluate(VECTORS, path)
    # The ranks are 4 3 1 2 by people and 4 2 1 3 by cosine.
    assert (result.score, result.answered, result.total) == (pytest.approx(0.8), 4, 5)
    assert result.pearson == pytest.approx(
        np.corrcoef([5, 2, 0, 1], [1, 0.5**0.5, 0, 0.8**0.5])[0, 1]
    )
    with pytest.raises(wv.WordvaneError, match="max_vocab"):
        wv.evaluate(VECTORS, path, max_vocab=2)


def test_the_titles_of_known_items_are_not_sentences(tmp_path):
    titles = ["The Big Sleep", "The Big Heat", "The Third Man", "On the Town"]
    vectors = wv.Vectors(titles, [[1, 0], [1, 1], [0, 1], [-1, 0]])
    lines = [f"{titles[0]}\t{title}\t{-at}" for at, title in enumerate(titles[1:])]
    (path := tmp_path / "films.tsv").write_text("\n".join(lines))
    assert wv.evaluate(vectors, path).score == pytest.approx(1)


def test_a_header_can_say_that_short_cells_are_sentences(tmp_path):
    rows = "cat,a cat,5\ncat,the dog,2\ncat,tax,0\ndog,a dog,5\n"
    (path := tmp_path / "short.csv").write_text("sentence1,sentence2,score\n" + rows)
    result = wv.evaluate(VECTORS, path)
    assert (result.of_sentences, result.answered) == (True, 4)
    path.write_text(rows)
    with pytest.raises(wv.WordvaneError, match="head their columns sentence1"):
        wv.evaluate(VECTORS, path)


def test_words_with_their_contexts_are_scored_as_words(tmp_path):
    rows = "cat,dog,a cat,a tax,5\ncat,tax,a cat,a cat,0\ndog,tax,a dog,a cat,4\n"
    (tmp_path / "pairs.csv").write_text("word1,word2,sentence1,sentence2,score\n" + rows)
    assert not wv.evaluate(VECTORS, tmp_path / "pairs.csv").of_sentences
