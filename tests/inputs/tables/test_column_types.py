"""A column has one type, whatever it came in, and conditions compare in that type."""

import csv
import json
from datetime import date, datetime
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordvane as wv
from wordvane.inputs import as_table, levels


def saved(folder, cells, separator=","):
    with (folder / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("n", "x"), *enumerate(cells)])
    return folder / "a.csv"


def chosen(cells, where, **options):
    source = {"n": range(len(cells)), "x": cells}
    return as_table(source, where=where, **options)["n"].to_pylist()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "2.5", "NA", "n/a", ".", "", "inf"], [1.0, 2.5, *[None] * 5]),
        (["12.0", "-3", "\u22124", "５"], [12, -3, -4, 5]),
        (["1,234.5", "20"], [1234.5, 20]),
        (["1.234,5", "1\xa0000"], [1234.5, 1000]),
        (["1,200,000", "1,500"], [1_200_000, 1500]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["12E3", "12000"], ["12E3", "12000"]),
        (["007", "12"], ["007", "12"]),
        (["123456789012345678", "123456789012345679"], [123456789012345678, 123456789012345679]),
        (["1.2.10", "1.3.1"], ["1.2.10", "1.3.1"]),
        (["TRUE", "false"], [True, False]),
        (["2010/01/18", "2010-1-9"], [date(2010, 1, 18), date(2010, 1, 9)]),
        (["1/15/2019", "3/4/2020"], [date(2019, 1, 15), date(2020, 3, 4)]),
        (["15/1/2019", "3/4/2020"], [date(2019, 1, 15), date(2020, 4, 3)]),
        (["03.04.2020"], [date(2020, 4, 3)]),
        (["31 Jan 2024", "March 4, 1861"], [date(2024, 1, 31), date(1861, 3, 4)]),
        (["1/13/2011 9:02 PM"], [datetime(2011, 1, 13, 21, 2)]),
        (["Democrat", "democrat", "Democrat ", "Whig"], [*["Democrat"] * 3, "Whig"]),
        (["Cafe\u0301", "Caf\xe9"], ["Caf\xe9"] * 2),
        (["aB3", "Ab3"], ["aB3", "Ab3"]),
        (["NA", "EMEA"], ["NA", "EMEA"]),
        (["None", "Catholic"], ["None", "Catholic"]),
    ],
)
def test_every_container_gives_one_type(tmp_path, cells, values):
    records = [{"x": cell} for cell in cells]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)), "utf-8")
    pq.write_table(pa.table({"x": cells}), tmp_path / "a.parquet")
    frames = pd.DataFrame(records), pl.DataFrame(records), records
    for source in saved(tmp_path, cells), tmp_path / "a.jsonl", tmp_path / "a.parquet", *frames:
        found = as_table(source)["x"].to_pylist()
        assert (found, type(found[0])) == (values, type(values[0]))


def test_na_beside_labels_is_a_gap_where_the_file_writes_gaps_so(tmp_path):
    (tmp_path / "a.csv").write_text("party,age\nDEM,NA\nNA,40\nREP,50\n")
    assert as_table(tmp_path / "a.csv")["party"].to_pylist() == ["DEM", None, "REP"]
    assert as_table(saved(tmp_path, ["Left", "NA"]))["x"].to_pylist() == ["Left", None]
    assert as_table(saved(tmp_path, ["Asia", "NA", ""]))["x"].to_pylist() == ["Asia", "NA", None]


def test_text_is_left_as_it_is_written(tmp_path):
    cells = ["007", "NA", "US", "us", "1.0"]
    table = as_table(saved(tmp_path, cells), columns=[2, "N"], text=[2])
    assert [each.to_pylist() for each in table.columns] == [cells, [0, 1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("cells", "separator", "message"),
    [
        (["950", "1.200", "25.000"], ";", r"row 2 .* '1\.200', whose point may mark thousands"),
        (["1,500", "20"], ",", "'1,500', whose comma"),
        (["1", "#DIV/0!", "3"], ",", "row 2 .* '#DIV/0!'"),
        (["01/02/2024", "03/02/2024"], ",", "'01/02/2024'.*date_format"),
        (["1/15/19"], ",", "no century.*date_format"),
        (["13/1/2020", "1/13/2020"], ",", "one form"),
    ],
)
def test_a_doubtful_column_stays_text_and_is_refused_in_use(tmp_path, cells, separator, message):
    path = tmp_path / "b.csv"
    frame = pd.DataFrame({"x": cells, "text": "a"})
    frame.to_csv(path, sep=separator, index=False)
    with pytest.warns(wv.WordvaneWarning, match=message):
        corpus = wv.Corpus(path, column="text", keep_columns=True, min_count=1)
    assert corpus.table["x"].to_pylist() == cells
    corpus.save(tmp_path / "saved")
    for use in (
        lambda: wv.Corpus.open(tmp_path / "saved").split("x"),
        lambda: wv.Corpus(path, column="text", where="x>=1"),
        lambda: as_table(path, columns=["x"]),
    ):
        with pytest.raises(wv.WordvaneError, match=message):
            use()


def test_points_are_decimal_in_a_file_with_commas(tmp_path):
    assert as_table(saved(tmp_path, ["950", "1.200"]))["x"].to_pylist() == [950, 1.2]


@pytest.mark.parametrize(
    ("cell", "date_format"),
    [("01/02/2024", "%d/%m/%Y"), ("2/1/24", "%m/%d/%y"), ("20240201", "%Y%m%d")],
)
def test_a_stated_date_format(cell, date_format):
    table = as_table({"x": [cell], "n": ["12"]}, date_format=date_format)
    assert table.to_pylist() == [{"x": date(2024, 2, 1), "n": 12}]


def test_a_date_that_breaks_the_stated_format_is_named():
    with pytest.raises(wv.WordvaneError, match="'1/15/2019', which does not fit"):
        as_table({"x": ["1/2/2019", "1/15/2019"]}, columns=["x"], date_format="%d/%m/%Y")


TIMES = ["2020-01-01 00:00", "2020-01-31 18:30", "2020-02-01 00:00"]
ZONED = ["2020-12-31T21:00-05:00", "2021-01-01T01:00-05:00"]
SIZES = pd.Categorical(["low", "high", "mid"], ["low", "mid", "high"], ordered=True)


@pytest.mark.parametrize(
    ("cells", "where", "rows"),
    [
        (["1/15/2019", "10/2/2021", "3/4/2020"], "x>=2020-01-01", [1, 2]),
        (TIMES, "x=2020-01-01..2020-01-31", [0, 1]),
        (TIMES, "x>2020-01-31", [2]),
        (TIMES, "x=2020-01-31", [1]),
        (TIMES, "x<=2020-01", [0, 1]),
        (TIMES, "x>2020-01-31 12:00", [1, 2]),
        (TIMES, {"x": date(2020, 1, 31)}, [1]),
        (ZONED, "x=2020", [0]),
        (ZONED, "x<2021-01-01T03:00Z", [0]),
        ([ZONED[0], "2021-01-01T01:00+09:00"], "x=2020", [0]),
        (pd.to_datetime(pd.Series(ZONED)), "x=2020", [0]),
        (["Wed Oct 10 20:19:24 +0000 2018", "Thu Oct 11 01:00:00 +0000 2018"], "x=2018-10-11", [1]),
        (pd.period_range("2019-12", periods=3, freq="M"), "x=2020", [1, 2]),
        (pd.period_range("2019-12-31", periods=2, freq="D"), "x>=2020-01-01", [1]),
        (pd.cut([5, 50, 500], [0, 9, 99, 999]), "x>(0, 9]", [1, 2]),
        (SIZES, "x>=mid", [1, 2]),
        (np.array([0.2, 0.3], np.float32), "x<=0.2", [0]),
        (["Democrat", "democrat ", "Whig"], "x=DEMOCRAT", [0, 1]),
        (["1.1", "1.10"], "x=1.10", [1]),
        (["007", "012"], "x>9", [1]),
        (["a", None, "b"], "x!=", [0, 2]),
        (
            [Decimal("123456789012345678"), Decimal("123456789012345679")],
            "x=123456789012345679",
            [1],
        ),
    ],
)
def test_conditions_compare_in_the_type_of_the_column(cells, where, rows):
    assert chosen(cells, where) == rows


@pytest.mark.parametrize(
    ("cells", "where", "message"),
    [
        (["1", "2", "about 3"], "x>=2", "the cell 'about 3'"),
        (["spring", "fall"], "x>=2020-01-01", "cannot be compared"),
        (TIMES, "x>=01/02/2020", "Write it as in 2024-01-31"),
        (["9:30", "10:15"], "x>=10:00", "cannot be compared"),
        (["Fall 2020", "Spring 2021"], "x>=Spring 2021", "cannot be compared"),
        (["2020-01-01", "2020-13-01", "2020-01-05"], "x>2019", "'2020-13-01', which is no real"),
        (SIZES, "x>=huge", "'low', 'mid', 'high'"),
    ],
)
def test_what_cannot_be_compared_is_named(cells, where, message):
    with pytest.raises(wv.WordvaneError, match=message):
        chosen(cells, where)


def test_factors_keep_their_order(tmp_path):
    frame = pd.DataFrame({"x": pd.Categorical(["D", "R", "D"], ["R", "Whig", "D"]), "text": "a"})
    frame.to_parquet(tmp_path / "a.parquet", row_group_size=1)
    enum = pl.DataFrame({"x": pl.Series(["D", "R", "D"], dtype=pl.Enum(["R", "D"])), "text": "a"})
    for source in frame, tmp_path / "a.parquet", enum:
        corpus = wv.Corpus(source, column="text", keep_columns=True, min_count=1)
        corpus.save(tmp_path / "saved")
        assert list(wv.Corpus.open(tmp_path / "saved").split("x")) == ["R", "D"]
    by_first_use = pl.DataFrame({"x": pl.Series(["R", "D"], dtype=pl.Categorical)})
    assert levels(as_table(by_first_use)["x"], "x")[0] == ["D", "R"]


def test_periods_and_intervals_in_parquet(tmp_path):
    months = pd.period_range("2020-01", periods=2, freq="M")
    spans = pd.IntervalIndex.from_breaks([5, 10, 20])
    pd.DataFrame({"month": months, "span": spans}).to_parquet(tmp_path / "a.parquet")
    table = as_table(tmp_path / "a.parquet")
    assert table["month"].to_pylist() == ["2020-01", "2020-02"]
    assert levels(table["span"], "span")[0] == ["(5, 10]", "(10, 20]"]


def test_the_rarer_types_of_polars():
    frame = pl.DataFrame(
        {
            "text": [b"tea", b"cake"],
            "id": pl.Series([2**100, 1], dtype=pl.Int128),
            "tags": pl.Series([["a"], ["b"]], dtype=pl.List(pl.Categorical)),
            "raw": [b"x", b"\xff"],
            "user": [UUID(int=7), UUID(int=8)],
        }
    )
    corpus = wv.Corpus(frame, column="text", keep_columns=True, min_count=1)
    assert corpus.words == ("cake", "tea")
    expected = {"id": str(2**100), "tags": "['a']", "raw": "x", "user": str(UUID(int=7))}
    assert corpus.table.to_pylist()[0] == expected
