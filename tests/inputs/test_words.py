"""Word lists, as people type them and as spreadsheets save them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import wordvane as wv
from wordvane.inputs import as_words

WORDS = ["nurse", "New York", "café", "#metoo"]


def read(tmp_path, content):
    path = tmp_path / "words.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return as_words(path)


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
        '["nurse", "New York", "café", "#metoo"]',
        '[["nurse", 0.0, 0.4], ["New York", 0, -1], ["café", 0.1, 0], ["#metoo", 1, 1]]',
        '{"nurse": 0.5, "New York": 2, "café": 1, "#metoo": 3}',
        '{"name": "jobs", "words": ["nurse", "New York", "café", "#metoo"]}',
        '{"job": {"0": "nurse", "1": "New York", "2": "café", "3": "#metoo"}}',
        '{"0": "nurse", "1": "New York", "2": "café", "3": "#metoo"}',
        "".join(f'{{"n": {n}, "word": "{word}"}}\n' for n, word in enumerate(WORDS)),
        "['nurse', 'New York',\n 'café', '#metoo']\n",
        "nurse,0.5\nNew York,2\ncafé,1\n#metoo,NA\n",
        "0.5\tnurse\n2\tNew York\n1\tcafé\n7\t#metoo\n",
        "Beruf;Häufigkeit\nnurse;0,5\nNew York;2\ncafé;1\n#metoo;3\n",
        "N\tnurse\nPROPN\tNew York\nN\tcafé\nX\t#metoo\n",
        "job,nurse,1\njob,New York,2\njob,café,3\njob,#metoo,5\n",
        ",0\n0,nurse\n1,New York\n2,café\n3,#metoo\n",
        ",job\n4,nurse\n9,New York\n2,café\n7,#metoo\n",
        "0\nnurse\nNew York\ncafé\n#metoo\n",
        '"","x"\n"1","nurse"\n"2","New York"\n"3","café"\n"4","#metoo"\n"5",NA\n',
        '"x"\n"1" "nurse"\n"2" "New York"\n"3" "café"\n"4" "#metoo"\n',
        '"V1"\n"nurse"\n"New York"\n"café"\n"#metoo"\n',
        ";;;;;;\n; A lexicon\n;\n\nnurse\nNew York\ncafé\n#metoo\n",
        "// jobs\n% by me\n#my own list\nnurse  # or carer\nNew York\ncafé\n#metoo\n",
        "- nurse\n- New York\n- café\n- #metoo\n",
        "1. nurse\n2. New York\n3. café\n4. #metoo\n",
        "| word | n |\n|---|--:|\n| nurse | 1 |\n| New York | 2 |\n| café | 3 |\n| #metoo | 4 |\n",
        "nurse、New York、café、#metoo",
        "\u200fnurse، New York، café، #metoo",
    ],
)
def test_every_form_gives_the_same_words(tmp_path, text):
    assert read(tmp_path, text) == WORDS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("the 1061396\nof 593677\n", ["the", "of"]),
        ("11\n7\n30\n", ["11", "7", "30"]),
        (",0\n0,11\n1,7\n", ["11", "7"]),
        ("he,she\nhim,her\nman,woman\n", ["he", "she", "him", "her", "man", "woman"]),
        ("[CLS]\n[SEP]\n%\n;\n", ["[CLS]", "[SEP]", "%"]),
        ("word,n\n'=sum,1\n'tis,2\n", ["=sum", "'tis"]),
        ("word,n\npart,5\nwhole,2\ntotal,1\n", ["part", "whole", "total"]),
        ("part,whole\ntotal\n", ["part", "whole", "total"]),
        ("word,n\ncat,1\n# pig,3\n#,4\n", ["cat", "#"]),
        ("covid\nvirus\n2020\n2021\n", ["covid", "virus", "2020", "2021"]),
        (
            "Alien: Covenant,2017\nRogue One: A Story,2016\n",
            ["Alien: Covenant", "Rogue One: A Story"],
        ),
        ("猫,٣\n犬,١٫٥\n", ["猫", "犬"]),
    ],
)
def test_what_only_looks_like_a_table_or_a_mark(tmp_path, text, words):
    assert read(tmp_path, text) == words


@pytest.mark.parametrize("last", ["Total,3", "TOTAL:,3\nMean,1.5", "合計,3"])
def test_a_total_is_no_word(tmp_path, last):
    with pytest.warns(wv.WordvaneWarning, match="as a total"):
        assert read(tmp_path, f"word,n\ncat,1\ndog,2\n{last}\n") == ["cat", "dog"]


def test_a_bare_total_under_numbers_is_no_row(tmp_path):
    with pytest.warns(wv.WordvaneWarning, match="as a total"):
        assert read(tmp_path, "n,word\n5,cat\n2,dog\ntotal,\n") == ["cat", "dog"]


def test_a_doubtful_total_is_noted(tmp_path):
    with pytest.warns(wv.WordvaneWarning, match="'Total' was read as data"):
        assert read(tmp_path, "cat\ndog\nTotal\n") == ["cat", "dog", "Total"]


def test_one_line_of_words(tmp_path):
    assert read(tmp_path, "he she  it\n") == ["he", "she", "it"]


def test_word_is_a_word_below_the_first_line(tmp_path):
    assert read(tmp_path, "verse\nword\nline\n") == ["verse", "word", "line"]


@pytest.mark.parametrize("title", ["My list of jobs:\n\n", "Jobs:\n", "x\n"])
def test_a_title_is_no_word(tmp_path, title):
    with pytest.warns(wv.WordvaneWarning, match="taken for a heading"):
        assert read(tmp_path, f"{title}nurse\npolice officer\n") == ["nurse", "police officer"]


@pytest.mark.parametrize("first", ["New York\n\n", "God\n\n", "jobs\n\n", "my list of jobs\n"])
def test_what_may_be_an_entry_or_a_title_stays_and_is_noted(tmp_path, first):
    with pytest.warns(wv.WordvaneWarning, match="was read as a word.*with a colon"):
        assert read(tmp_path, f"{first}nurse\nice cream\n") == [first.strip(), "nurse", "ice cream"]


def test_a_first_line_that_may_be_a_title_is_noted(tmp_path):
    with pytest.warns(wv.WordvaneWarning, match="'God' was read as a word"):
        assert read(tmp_path, "God\nlove\npeace\n") == ["God", "love", "peace"]
    assert as_words(tmp_path / "words.txt", vocabulary=["God"]) == ["God", "love", "peace"]
    assert read(tmp_path, "New York\n\nParis\n\nRome\n") == ["New York", "Paris", "Rome"]


def test_a_list_on_one_of_several_sheets_is_refused_with_the_cure(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        for name in "Jobs", "Foods":
            pd.DataFrame({"word": ["tea"]}).to_excel(writer, sheet_name=name, index=False)
    with pytest.raises(wv.WordvaneError, match=r"'Jobs', 'Foods'.*a file of its own"):
        as_words(tmp_path / "a.xlsx")


def test_a_lone_heading_is_noted(tmp_path):
    with pytest.warns(wv.WordvaneWarning, match="taken for a heading"):
        assert read(tmp_path, "word\nnurse\n") == ["nurse"]
    with pytest.warns(wv.WordvaneWarning, match="'sku' was taken for a heading"):
        assert read(tmp_path, "sku\n11\n7\n") == ["11", "7"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n# nothing\n", "lists no words"),
        ("word,n\n,1\n,2\n", "lists no words"),
        ("Fruit:\napple\nTools:\nsaw\n", "categories 'Fruit', 'Tools'"),
        ("nurse\ncafé\n".encode("cp1252"), "line 2, is not UTF-8"),
        ("nurse\n".encode("utf-16"), "not UTF-8"),
        ("nurse\n".encode("utf-16-le"), "not UTF-8"),
        ('nurse\n"doctor\npilot\n', "line 2, has a quotation"),
        ('{"male": ["he"], "female": ["she"]}', "columns 'male', 'female'"),
        ('[[["cat"]]]', "nested too deeply"),
    ],
)
def test_unreadable_lists_name_the_cause(tmp_path, content, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "source",
    [
        ["tea", "7"],
        ("tea", 7),
        "tea, 7",
        iter(["tea", "7"]),
        {"tea": 1, "7": 2}.keys(),
        np.array(["tea", "7"]),
        pd.Series(["tea", None, "7"]),
        pl.Series(["tea", "7"]),
        pa.array(["tea", "7"]),
        pd.DataFrame({"count": [5, 2], "word": ["tea", "7"]}),
        pl.DataFrame({"item_id": ["tea", "7"], "title": ["Green tea", "Up"]}),
        pa.table({"item": ["tea", "7"], "stock": [1, 0]}),
        [{"word": "tea", "similarity": 0.5}, {"word": "7", "similarity": 0.1}],
    ],
    ids=lambda source: type(source).__name__,
)
def test_whatever_holds_words_gives_them(source):
    assert as_words(source) == ["tea", "7"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"a": ["tea"]}, "exclude must be words, not a mapping"),
        (wv.Vectors(["left", "right"], np.eye(2)), "exclude must be words, not Vectors"),
        ([["tea", "milk"]], "A word must be a string"),
        (pd.DataFrame({"left": ["tea", "jam"], "right": ["cup", "pot"]}), "'left', 'right'"),
        ("absent.csv", "no such file"),
        (None, "not NoneType"),
    ],
)
def test_nothing_is_words_because_it_iterates(source, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        as_words(source, "exclude")


def test_a_word_is_no_file_and_no_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tea").write_text("milk\n")
    assert as_words("tea") == ["tea"]
    assert as_words(",") == [","]
    for word in ("1,000", "notes.txt"):
        assert as_words(word, vocabulary=[word]) == [word]


@pytest.mark.parametrize(
    "text",
    [
        "item_id,title\n31,Heat\n47,Up\n",
        "title,item_id\nHeat,31\nUp,47\n",
        "item,stock\n31,47\n47,0\n",
        "title;sku\nHeat;31\nUp;47\n",
        "31,Heat\n47,Up\n",
        "Heat\t31\nUp\t47\n",
        "31,0\n47,5\n",
    ],
)
def test_the_column_of_items_is_the_one_that_the_vectors_know(tmp_path, text):
    (tmp_path / "items.csv").write_text(text, "utf-8")
    assert as_words(tmp_path / "items.csv", vocabulary=["31", "47", "52"]) == ["31", "47"]


def test_a_caller_names_its_column(tmp_path):
    (tmp_path / "t.csv").write_text("word,film\ntea,Heat\njam,Up\n")
    assert as_words(tmp_path / "t.csv", prefer=["sku", "film"]) == ["Heat", "Up"]


@pytest.mark.parametrize(
    ("words", "case", "expected"),
    [
        (["kind*", "sad"], "auto", ["kindly", "kind", "sad"]),
        (["kind", "kind*", "ki*"], "auto", ["kind", "kindly", "king"]),
        (["Kind*"], "auto", ["Kinder"]),
        (["KING*"], "auto", ["king"]),
        (["KING*"], "exact", ["KING*"]),
        (["kind*"], "fold", ["kindly", "Kinder", "kind"]),
        (["zebra*", "*", "a*"], "auto", ["zebra*", "*", "a*"]),
    ],
)
def test_a_stem_stands_for_the_words_that_begin_so(words, case, expected):
    vocabulary = ["kindly", "Kinder", "unkind", "kind", "king", "sad", "a*", "ant"]
    assert as_words(words, vocabulary=vocabulary, case=case) == expected


def test_a_list_and_a_text_file_import_no_arrow(tmp_path):
    (tmp_path / "words.txt").write_text("tea\nmilk\n")
    script = (
        "import sys; from wordvane.inputs.words import as_words;"
        "print(as_words(sys.argv[1]) + as_words(['jam']), 'pyarrow' in sys.modules)"
    )
    ran = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "words.txt"], capture_output=True
    )
    assert ran.stdout.strip() == b"['tea', 'milk', 'jam'] False"


def test_a_list_in_another_encoding_is_told_a_cure_that_every_taker_has(tmp_path):
    with pytest.raises(wv.WordvaneError, match="line 2, is not UTF-8 text") as raised:
        read(tmp_path, "tea\ncafé\n".encode("cp1252"))
    assert "--" not in str(raised.value).partition("line 2")[2]


def test_a_usual_heading_is_no_word_of_the_list(tmp_path):
    with pytest.warns(wv.WordvaneWarning, match="'Occupation' was taken for a heading"):
        assert read(tmp_path, "Occupation\nNurse\nCEO\npilot\n") == ["Nurse", "CEO", "pilot"]
    assert read(tmp_path, "Job\nMoses\nAbraham\n") == ["Job", "Moses", "Abraham"]
