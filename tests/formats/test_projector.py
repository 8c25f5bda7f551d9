import numpy as np
import pytest

import wordvane as wv

VALUES = "0.5\t-1.5\n2.5\t3.5\n-4.5\t5.5\n"


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ("vectors.tsv", "metadata.tsv"),
        ("vecs.tsv", "meta.tsv"),
        ("news_tensor.tsv", "news_metadata.tsv"),
    ],
)
@pytest.mark.parametrize(
    "content", ["a\nb c\n7\n", "\ufeffa\r\nb c\r\n7\r\n\r\n", "n\tWord\n9\ta\n8\tb c\n1\t7"]
)
def test_other_tools_pairs(values, labels, content, file_of):
    path = file_of(VALUES, values)
    file_of(content, labels)
    for source in (path, path.parent):
        vectors = wv.load(source)
        assert (vectors.words, vectors["7"].tolist()) == (("a", "b c", "7"), [-4.5, 5.5])


def test_words_that_would_shift_the_labels_are_escaped(tmp_path, assert_same):
    vectors = wv.Vectors([" ", "a\tb", "c\nd", "", "e"], np.arange(10).reshape(5, 2))
    wv.save(vectors, tmp_path / "v.tsv")
    lines = (tmp_path / "v_metadata.tsv").read_text("utf-8").splitlines()
    assert [len(line.split("\t")) for line in lines if line.split("\t")[0].strip()] == [2] * 6
    assert_same(wv.load(tmp_path / "v.tsv"), vectors)


def test_absent_or_unmatched_labels_are_named(file_of):
    path = file_of(VALUES, "v.tsv")
    with pytest.raises(wv.WordvaneError, match=r"no words.*v_metadata\.tsv"):
        wv.load(path)
    file_of("word\na\nb\nc\n", "v_metadata.tsv")
    with pytest.raises(wv.WordvaneError, match=r"3 vectors.*4 words"):
        wv.load(path)
