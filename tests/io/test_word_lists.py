"""Word lists, as people type them and as spreadsheets save them."""

import pytest

import wordvane as wv
from wordvane.io.small_tables import read_words

WORDS = ["nurse", "New York", "café", "#metoo"]


def read(tmp_path, content):
    path = tmp_path / "words.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_words(path)


@pytest.mark.parametrize(
    "text",
    [
        "nurse\nNew York\ncafé\n#metoo",
        "\ufeffnurse\r\nNew York\r\ncafé\r\n#metoo\r\n\r\n",
        "nurse\rNew York\rcafé\r#metoo\r",
        "# my list\n\n  nurse \nNew York\xa0\n\ncafé\t\nnurse\n#metoo\n",
        "nurse, New York, café,\n#metoo\n",
        '"nurse";;\n"New York";;\n;;\n"café";;\n"#metoo";;\n',
        "Word,count\nnurse,1\nNew York,2\ncafé,3\n#metoo,4\n",
        "Jobs,Use\nword,count\nnurse,1\nNew York,2\ncafé,3\n#metoo,4\n",
        "sep=;\nMy list;\n;\nid;words\n1;nurse\n2;New York\n3;café\n4;#metoo\n",
    ],
)
def test_every_form_gives_the_same_words(tmp_path, text):
    assert read(tmp_path, text) == WORDS


def test_one_line_of_words(tmp_path):
    assert read(tmp_path, "he she  it\n") == ["he", "she", "it"]


def test_word_is_a_word_below_the_first_line(tmp_path):
    assert read(tmp_path, "verse\nword\nline\n") == ["verse", "word", "line"]


def test_a_lone_heading_is_noted(tmp_path):
    with pytest.warns(wv.WordvaneWarning, match="taken for a heading"):
        assert read(tmp_path, "word\nnurse\n") == ["nurse"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n# nothing\n", "lists no words"),
        ("nurse\ncafé\n".encode("cp1252"), "line 2, is not UTF-8"),
        ("nurse\n".encode("utf-16"), "not UTF-8"),
        ("nurse\n".encode("utf-16-le"), "not UTF-8"),
        ('nurse\n"doctor\npilot\n', "line 2, opens a quotation"),
    ],
)
def test_unreadable_lists_name_the_cause(tmp_path, content, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        read(tmp_path, content)
