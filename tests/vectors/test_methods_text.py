"""A methods paragraph is true of the vectors that it describes."""

import pytest

import wordvane as wv

ROWS = {"text": ["a b c d e f g"] * 20, "party": ["D", "R"] * 10, "year": range(1940, 1960)}
CORPUS = wv.Corpus(ROWS, column="text", keep_columns=True)
TRAINED = "Vectors of 7 words in 2 dimensions were trained"


@pytest.fixture(scope="module")
def vectors():
    return wv.train(CORPUS, wv.CBOW(dim=2, epochs=1, sample=0), threads=1)


def test_shrink_and_subset_leave_the_training_as_it_was(vectors, tmp_path):
    small = wv.shrink(vectors.subset(["a", "b", "c"]), dim=1, dtype="int8").subset(["a", "b"])
    assert TRAINED in small.methods
    assert "from 2 to 1 dimensions by truncated SVD and stored as int8" in small.methods
    assert "Only 2 of their 7 words were kept" in small.methods
    wv.save(vectors, tmp_path / "v.safetensors")
    first = wv.load(tmp_path / "v.safetensors", limit=3).methods
    assert TRAINED in first
    assert "they hold 3 words" in first


def test_cbow_cites_its_own_paper(vectors):
    [reference] = wv.Axis(vectors, "a", "b").citations[-1:]
    assert "Efficient estimation of word representations" in reference


def test_conditions_are_stated():
    part = CORPUS.select({"party": "R"}).select("year>=1945")
    said = wv.train(part, wv.SVD(dim=2)).methods
    assert "8 documents, those where party is R and year is at least 1945" in said
