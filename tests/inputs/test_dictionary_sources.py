"""Dictionaries, in the formats in which they are published and typed."""

import gzip

import pandas as pd
import polars as pl
import pytest

import wordvane as wv
from wordvane.inputs import as_dictionary, as_words

EXPECTED = {"calm": ["mild", "quiet*", "no"], "storm": ["gale", "wild"]}
LONG = [(word, category) for category, words in EXPECTED.items() for word in words]


def lines(form):
    return "".join(form.format(word=word, category=category) for word, category in LONG)


def flags(form, on="1", off="0"):
    return "".join(
        form.format(word=word, **{name: on if name == own else off for name in EXPECTED})
        for word, own in LONG
    )


FILES = {
    "liwc.dic": "%\n1\tcalm\n2\tstorm\n%\nmild\t1\nquiet*\t1\nno\t1\ngale\t2\nwild\t2\n",
    "aligned.dic": (
        "\ufeff%\t\r\n01    calm (Calm)\r\n\t02   storm\r\n\r\n%\r\nmild   01\r\nquiet* 1\t\t\r\n"
        "no\t(02)2/1\r\n\r\ngale 02\r\nwild 2"
    ),
    "labels.csv": "word,sentiment\n" + lines("{word},{category}\n"),
    "labels_first.csv": "Category;Wort\n" + lines("{category};{word}\n"),
    "labels_beside_others.csv": "id,term,kind,note\n" + lines("7,{word},{category},checked\n"),
    "unheaded.txt": lines("{word}\t{category}\n"),
    "columns.csv": "calm,storm\nmild,gale\nquiet*,wild\nno,\n",
    "columns.txt": "calm\tstorm\nmild\tgale\nquiet*\twild\nno\n",
    "from_r.csv": '"","calm","storm"\n"1","mild","gale"\n"2","quiet*","wild"\n"3","no",NA\n',
    "titled.csv": "Weather,\ncalm,,storm,Remarks\nmild,,gale,ask\nquiet*,,wild,ask\nno,,,ask\n",
    "flags.csv": "word,calm,storm\n" + flags("{word},{calm},{storm}\n") + "road,0,0\n",
    "flags_unnamed_words.csv": "Wort,calm,storm\n" + flags("{word},{calm},{storm}\n"),
    "crosses.dicx": "DicTerm,calm,storm\n" + flags("{word},{calm},{storm}\n", "X", ""),
    "years.csv": "Word,Word Count,calm,storm\n" + flags("{word},52,{calm},{storm}\n", "2009"),
    "truths.tsv": "word\tcalm\tstorm\n" + flags("{word}\t{calm}\t{storm}\n", "True", "False"),
    "long_flags.txt": flags("{word}\tcalm\t{calm}\n{word}\tstorm\t{storm}\n") + "road\tcalm\t0\n",
    "long_flags.csv": "word,emotion,on\n" + flags("{word},calm,{calm}\n{word},storm,{storm}\n"),
    "lists.json": '{"calm": ["mild", "quiet*", "no"], "storm": ["gale", "wild"]}',
    "labels.json": str(dict(LONG)).replace("'", '"'),
    "records.jsonl": lines('{{"word": "{word}", "category": "{category}"}}\n'),
    "outline.yml": "# mine\ncalm:\n  - mild\n  - quiet*\n  - no\nstorm: [gale, wild]\n",
    "outline.txt": "calm:\n- mild\n- quiet*\n- no\nstorm:\n- gale\n- wild\n",
    "wordstat.cat": "calm\n\tMILD (1)\n\tQUIET* (1)\n\tNO (1)\nstorm\n\tGALE (1)\n\tWILD (1)\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_categories(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name].encode())
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(FILES[name].encode()))
    assert as_dictionary(tmp_path / name) == EXPECTED
    assert as_dictionary(str(tmp_path / f"{name}.gz")) == EXPECTED


@pytest.mark.parametrize("name", ["labels.csv", "columns.csv", "flags.csv", "long_flags.csv"])
def test_every_container_gives_the_same_categories(name, tmp_path):
    (tmp_path / name).write_text(FILES[name])
    frame = pd.read_csv(tmp_path / name)
    frame.to_parquet(tmp_path / "d.parquet")
    frame.to_excel(tmp_path / "d.xlsx", index=False)
    for source in (frame, pl.from_pandas(frame), tmp_path / "d.parquet", tmp_path / "d.xlsx"):
        assert as_dictionary(source) == EXPECTED


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.dic", "%\n1 a\n2 b\n%\nkind of\t1\t2\n", {"a": ["kind of"], "b": ["kind of"]}),
        (
            "a.yml",
            "care:\n  good: [kind]\n  bad: [cruel]\n",
            {"care.good": ["kind"], "care.bad": ["cruel"]},
        ),
        ("a.json", '{"care": {"good": ["kind"]}}', {"care.good": ["kind"]}),
        ("a.cat", "CARE\n\tGOOD\n\t\tKIND (1)\n", {"CARE.GOOD": ["kind"]}),
        (
            "a.csv",
            "up,down\nhigh,low\n,deep\n,sunk\n,under\n,below\n",
            {"up": ["high"], "down": ["low", "deep", "sunk", "under", "below"]},
        ),
        ("a.csv", "word,label\nmild,1\ngale,0\n", {"1": ["mild"], "0": ["gale"]}),
        ("a.csv", "price,product\ncheap,lamp\n", {"price": ["cheap"], "product": ["lamp"]}),
        ("a.txt", "mild\nquiet*\n", {"own": ["mild", "quiet*"]}),
        (
            "a.txt",
            "mild, calm, still\ngentle, soft\n",
            {"own": ["mild", "calm", "still", "gentle", "soft"]},
        ),
        ("a.csv", "word,count\nmild,1\ncalm,1\n", {"own": ["mild", "calm"]}),
        (
            "a.csv",
            "word,similarity,nearest_seed\nmild,,\ncalm,0.5,mild\nsoft,-0.1,mild\n",
            {"own": ["mild", "calm", "soft"]},
        ),
    ],
)
def test_nested_categories_and_plain_lists(name, text, expected, tmp_path):
    (tmp_path / name).write_text(text)
    assert as_dictionary(tmp_path / name, unnamed="own") == expected


def test_a_mapping_holds_whatever_holds_words(tmp_path):
    (tmp_path / "storm.txt").write_text("gale\nwild\n")
    assert as_dictionary({"calm": "mild,quiet*,no", "storm": tmp_path / "storm.txt"}) == EXPECTED


@pytest.mark.parametrize("name", ["liwc.dic", "long_flags.txt", "outline.yml"])
def test_categories_are_never_run_together_as_one_list(name, tmp_path):
    (tmp_path / name).write_text(FILES[name])
    with pytest.raises(wv.WordvaneError, match="has the categories 'calm', 'storm'"):
        as_words(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("%\n1 calm\n%\nmild 1\ngale 2\n", "line 5, must hold a word and numbers from the legend"),
        ("%\n1 calm\nmild 1\n", "line 3, must hold a number and a name"),
        ("calm:\n  - mild\n - *wild\n", "not valid YAML"),
        ('<?xml version="1.0"?><dictionary/>', "is XML"),
        ("word,calm\nmild,1\nsoft,1\nstill,1\ngale,0\nwild,#REF!\n", "hold '#REF!'"),
        ("mild 2\ngale -3\nwild -2\n", "positive and with negative weights"),
        ("mild\t2\ngale\t-3\nwild\t-2\n", "positive and with negative weights"),
        ("word,mood,place\na,x1y,sea\nb,x1y,sea\nc,zz,sky\nd,zz,sky\n", "'mood', 'place'"),
    ],
)
def test_what_is_unclear_is_refused(text, cause, tmp_path):
    (tmp_path / "d.txt").write_text(text)
    with pytest.raises(wv.WordvaneError, match=cause):
        as_dictionary(tmp_path / "d.txt")


def test_rows_of_words_in_a_sheet_are_refused(tmp_path):
    (tmp_path / "d.csv").write_text("sea,wave,salt\nsky,sun,star,moon\n")
    with pytest.raises(wv.WordvaneError, match="Give each category a column"):
        as_dictionary(tmp_path / "d.csv")


def test_labels_repeat_in_any_letter_case(tmp_path):
    (tmp_path / "d.csv").write_text("tea,Food\njam,food\ngun,war\ntank,war\n")
    assert as_dictionary(tmp_path / "d.csv") == {"Food": ["tea", "jam"], "war": ["gun", "tank"]}


def test_spaces_may_part_words_from_their_categories_and_flags(tmp_path):
    (path := tmp_path / "flags.txt").write_text(
        "grim fear 1\ngrim joy 0\nglad fear 0\nglad joy 1\n"
    )
    assert as_dictionary(path) == {"fear": ["grim"], "joy": ["glad"]}
    with pytest.raises(wv.WordvaneError, match="has the categories 'fear', 'joy'"):
        as_words(path)
    path.write_text("income tax\nsales tax\nestate tax\npoll tax\ntax cut\nwage cut\nwelfare\n")
    assert as_dictionary(path)[""][0] == "income tax"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grim bad\ndire bad\nfoul bad\nglad good\nfine good\nkind good\n", "put a comma"),
        ("grim,1,0\ndire,1,0\nglad,0,1\nfine,0,1\n", "Name their categories"),
    ],
)
def test_categories_that_cannot_be_told_are_not_read_as_one_list(tmp_path, text, message):
    (path := tmp_path / "unclear.txt").write_text(text)
    with pytest.raises(wv.WordvaneError, match=message):
        as_dictionary(path)


@pytest.mark.parametrize(
    "text", ["good: kind*, fair play\nbad: cruel\n", "good:\nkind*\nfair play\n\nbad:\ncruel\n"]
)
def test_lists_that_are_typed_after_their_names(tmp_path, text):
    (tmp_path / "typed.txt").write_text(text)
    found = as_dictionary(tmp_path / "typed.txt")
    assert found == {"good": ["kind*", "fair play"], "bad": ["cruel"]}
