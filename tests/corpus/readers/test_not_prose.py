"""Records, logs, lists and subtitles are read as what they are, or refused."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from corpus.decoding import read

import wordvane as wv


@pytest.mark.parametrize(
    ("line", "looks"),
    [
        ("{n}::10{n}::5::97837{n}\n", "4 fields with '::'"),
        ("speech-{n}.u1\twe cut the tax, again\n", "2 fields with tabs"),
        ("{n} 10{n} 5 97837133{n}\n", "4 fields with spaces"),
        ("{n}|Ann|we cut the tax\n", "3 fields"),
        ("{n},2014-04-07T10:54:09Z,50{n}\n", "3 fields with commas"),
        ("{n}\n00:00:0{n},000 --> 00:00:0{n},500\nwe cut\nthe tax\n\n", "subtitles"),
        ("[1{n}/01/2020, 10:0{n}] Ann: we cut the tax\n", "a chat"),
    ],
)
def test_lines_of_one_shape_are_refused(tmp_path, line, looks):
    (tmp_path / "a.txt").write_text("".join(line.format(n=n) for n in range(6)), "utf-8")
    for source in tmp_path / "a.txt", tmp_path:
        with pytest.raises(wv.WordvaneError, match=f"{looks}.*column.*prose=True"):
            read(source)
    assert read(tmp_path / "a.txt", prose=True)


@pytest.mark.parametrize(
    "text",
    [
        "Well, we cut the tax\nSo, it fell\nAnd, it rose\n",
        "\tWe cut the tax.\n\tIt fell.\n\tIt rose.\n",
        "10:11 And it fell\n10:12 And it rose\n10:13 And it fell\n",
        "we paid 1,500 pounds\nit fell by 2,000 more\nso 3,000 were left\n",
        "red tea\tthé rouge\nhot pie\ttarte chaude\nold map\tvieille carte\n",
        "1 2 3\n2 3 4\n3 4 5\n",
    ],
)
def test_regular_prose_is_read(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    assert len(read(tmp_path / "a.txt")) == 3


@pytest.mark.parametrize("separator", ["::", " "])
def test_the_named_options_read_it(tmp_path, separator):
    (tmp_path / "log.dat").write_text(
        "1,103,5,9\n1.0,102,3,8\n2,108,4,7\n".replace(",", separator), "utf-8"
    )
    log = read(tmp_path, header=False, column=2, group_by=1, order_by=4)
    assert log == [["102", "103"], ["108"]]


LISTS = [["SKU-1.5/XL", "Red Hat", "it's", "é"], [], ["Red Hat"]]


@pytest.mark.parametrize("written", [str, json.dumps, lambda items: str(np.array(items))])
def test_lists_in_cells_hold_tokens(tmp_path, written):
    pd.DataFrame({"items": list(map(written, LISTS))}).to_csv(tmp_path / "a.csv")
    assert read(tmp_path / "a.csv", column="items") == [LISTS[0], LISTS[2]]


def test_a_broken_list_is_named_and_a_bracket_is_text():
    with pytest.raises(wv.WordvaneError, match="not a whole list"):
        read(pd.Series(["[1, 2]", "[3]", "[4 5 ... 9]"]))
    assert read(pd.Series(["[deleted]", "[1] we say"])) == [["deleted"], ["1", "we", "say"]]


def test_lists_are_no_items_of_a_log():
    with pytest.raises(wv.WordvaneError, match="leave out group_by"):
        read({"user": [1], "items": ["['a', 'b']"]}, column="items", group_by="user")


def test_baskets(tmp_path):
    (tmp_path / "a.csv").write_text('red apples,oat milk\noat milk\n"tea, green",rye,oat milk\n')
    with pytest.raises(wv.WordvaneError, match=r"header=False.*basket"):
        read(tmp_path / "a.csv")
    baskets = [["red apples", "oat milk"], ["oat milk"], ["tea, green", "rye", "oat milk"]]
    assert read(tmp_path / "a.csv", header=False) == baskets
    (tmp_path / "a.csv").write_text("1,2020-01-01,a\n1,2020-01-02,b\n2,2020-01-02,a\n")
    with pytest.raises(wv.WordvaneError, match="Say which column"):
        read(tmp_path / "a.csv", header=False)


def test_records_are_no_baskets(tmp_path):
    pl.DataFrame({"id": [1], "text": ["tea"]}).write_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.jsonl").write_text('{"id": 1, "text": "tea"}')
    for path in tmp_path.iterdir():
        with pytest.raises(wv.WordvaneError, match="Say which column"):
            read(path, header=False)


def test_each_row_s_list_of_events_is_a_sequence(tmp_path):
    rows = [
        {"events": [{"aid": 15, "ts": 1}, {"aid": 16, "ts": 2}]},
        {"events": [{"aid": 9, "ts": 3}]},
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
    pl.DataFrame(rows).write_parquet(tmp_path / "a.parquet")
    frames = pl.DataFrame(rows), pd.DataFrame(rows), pd.read_parquet(tmp_path / "a.parquet")
    for source in *tmp_path.iterdir(), *frames:
        assert read(source, column="events.aid") == [["15", "16"], ["9"]]
