"""Workbooks, Parquet, folders and other packages' files."""

import io
import json
import shutil
import struct
import sys
import zipfile
from datetime import date, datetime
from itertools import islice

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from corpus.decoding import read

import wordvane as wv
from wordvane.inputs import as_table, as_words
from wordvane.inputs.tables import column_types, workbooks

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def book(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def test_merged_cells_and_early_dates(tmp_path):
    workbook = book(
        ["party", "day", "text"],
        ["Whig", date(1841, 3, 4), "a"],
        [None, date(1901, 3, 4), "b"],
        ["Union", "3/14/1865", "c"],
    )
    workbook.active.merge_cells("A2:A3")
    workbook.save(tmp_path / "a.xlsx")
    table = as_table(tmp_path / "a.xlsx")
    assert table["party"].to_pylist() == ["Whig", "Whig", "Union"]
    assert table["day"].to_pylist() == [date(1841, 3, 4), date(1901, 3, 4), date(1865, 3, 14)]


def xls(rows):
    """A workbook of Excel 97: a stream of records, in a container with sectors of 512 bytes."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def part(kind, records):
        return record(0x809, struct.pack("<HH12x", 0x600, kind)) + b"".join(records) + record(0x0A)

    def cell(row, column, value):
        if isinstance(value, str):
            label = struct.pack("<4HB", row, column, 0, len(value), 1) + value.encode("utf-16-le")
            return record(0x204, label)
        return record(0x203, struct.pack("<3Hd", row, column, 0, value))

    def entry(name, kind, child, start, size):
        text = name.encode("utf-16-le")
        return struct.pack("<64sHBx3i36xiQ", text, len(text) + 2, kind, -1, -1, child, start, size)

    cells = [cell(at, to, value) for at, row in enumerate(rows) for to, value in enumerate(row)]
    listing = part(5, [record(0x85, struct.pack("<I2xBB", 100, 4, 0) + b"Data")])
    stream = listing.ljust(100, b"\0") + part(0x10, cells)
    magic = bytes.fromhex("d0cf11e0a1b11ae1")
    fields = 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    header = struct.pack("<8s16x5H6x10i", magic, *fields)
    sectors = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    start = header.ljust(512, b"\xff") + sectors.ljust(512, b"\xff") + folder.ljust(512, b"\0")
    return start + stream.ljust(4096, b"\0")


def ods(rows):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        text = f"<text:p>{value}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{text}</table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{body}</table:table>')
    return file.getvalue()


@pytest.mark.parametrize("write", [xls, ods])
def test_the_other_kinds_of_workbook(tmp_path, write):
    path = tmp_path / f"a.{write.__name__}"
    path.write_bytes(write([["My words"], ["word", "year"], ["café", 1990], ["007", 2000.5]]))
    assert as_words(path) == ["café", "007"]
    assert as_table(path, sheet="data")["year"].to_pylist() == [1990, 2000.5]
    path.write_bytes(path.read_bytes()[:600])
    with pytest.raises(wv.WordvaneError, match="damaged"):
        as_words(path)


def test_an_error_cell_is_named(tmp_path):
    book(["n", "text"], [1, "a"], ["#DIV/0!", "b"], [3, "c"]).save(tmp_path / "a.xlsx")
    with pytest.raises(wv.WordvaneError, match="'n', in row 2 of the data, has '#DIV/0!'"):
        read(tmp_path / "a.xlsx", column="text", where="n>0")


def test_an_error_in_place_of_a_text_is_named(tmp_path):
    book(["n", "text"], [1, "a"], [2, "#NAME?"]).save(tmp_path / "a.xlsx")
    with pytest.warns(wv.WordvaneWarning, match=r"line 3.*#NAME"):
        assert read(tmp_path / "a.xlsx", column="text") == [["a"]]


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    workbook = book(["text"], ["old"])
    workbook.active.title, workbook.active.sheet_state = "Draft", "hidden"
    sheet = workbook.create_sheet("Answers")
    for row in ["text"], ["new"]:
        sheet.append(row)
    workbook.active = 1
    workbook.save(tmp_path / "a.xlsx")
    shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "a.xlsx")
    for name in "a.xlsx", "packed.zip":
        assert read(tmp_path / name, column="text") == [["new"]]
    assert read(tmp_path / "a.xlsx", column="text", sheet="Draft") == [["old"]]
    with pytest.raises(wv.WordvaneError, match="no sheet 'Notes', but 'Answers'"):
        read(tmp_path / "a.xlsx", column="text", sheet="Notes")


@pytest.mark.parametrize("stray", ["Z1048576", "XFD1048576", "XFD2"])
def test_a_stray_cell_costs_little(tmp_path, stray):
    workbook = book(["n", "text"], [1, "a"], [2, "b"])
    workbook.active[stray] = "x"
    workbook.save(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:  # Unmended, it would take 500 GB.
        assert stray.encode() not in workbooks._mended(archive.read("xl/worksheets/sheet1.xml"))
    assert read(tmp_path / "a.xlsx", column="text") == [["a"], ["b"]]


def test_times_before_1677_in_int96(tmp_path):
    table = pa.table({"at": pa.array([datetime(1605, 11, 5)], pa.timestamp("us"))})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert as_table(tmp_path / "a.parquet")["at"].to_pylist() == [datetime(1605, 11, 5)]


def test_a_changed_byte_in_parquet_is_noticed(tmp_path):
    path, options = tmp_path / "a.parquet", {"compression": None, "write_statistics": False}
    pq.write_table(pa.table({"text": ["red tea"]}), path, write_page_checksum=True, **options)
    path.write_bytes(path.read_bytes().replace(b"red tea", b"red sea"))
    with pytest.raises(wv.WordvaneError, match="damaged Parquet"):
        read(path, column="text")


def test_what_spark_leaves_beside_a_table(tmp_path):
    for folder, text in ("share%25=5", "a"), ("_temporary/0", "b"), ("_backup", "c"):
        (tmp_path / folder).mkdir(parents=True)
        pq.write_table(pa.table({"text": [text]}), tmp_path / folder / "part-0.parquet")
    with pytest.warns(wv.WordvaneWarning, match="_backup"):
        corpus = wv.Corpus(tmp_path, column="text", keep_columns=True, min_count=1)
    assert (corpus.words, corpus.table.to_pydict()) == (("a",), {"share%": [5]})
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(wv.WordvaneError, match="Delta table"):
        read(tmp_path, column="text")


def test_a_file_url_and_a_suffix_in_capitals(tmp_path):
    (folder := tmp_path / "my files").mkdir()
    (folder / "TODAY.CSV").write_text("id,text\n1,a\n")
    for path in folder, folder / "TODAY.CSV":
        assert "%20" in path.as_uri()
        assert read(path.as_uri(), column="text") == [["a"]]


def test_zstandard_with_a_long_window(tmp_path):
    with zstd.open(
        tmp_path / "RC.zst", "w", options={zstd.CompressionParameter.window_log: 28}
    ) as f:
        f.write(b'{"body": "red tea"}\n')
    assert read(tmp_path / "RC.zst", column="body") == [["red", "tea"]]
    (tmp_path / "RC.zst").write_bytes((tmp_path / "RC.zst").read_bytes()[:-5])
    with pytest.raises(wv.WordvaneError, match="truncated"):
        read(tmp_path / "RC.zst", column="body")


def test_other_packages_files_are_refused_by_name(tmp_path):
    frame = pd.DataFrame({"text": ["a"]})
    frame.to_stata(tmp_path / "Stata.dta", version=114)
    frame.to_stata(tmp_path / "Stata.118.dta", version=118)
    pyarrow.feather.write_feather(frame, tmp_path / "Feather.feather")
    (tmp_path / "SPSS.sav").write_bytes(b"$FL2@(#) SPSS DATA FILE" + bytes(200))
    (tmp_path / "RDS.rds").write_bytes(zstd.compress(b"X\n\0\0\0\3\0\4\3\1" + bytes(50)))
    for path in tmp_path.iterdir():
        for reader in as_table, lambda path: read(path, column="text"):
            with pytest.raises(wv.WordvaneError, match=f"of .*{path.name.split('.')[0]}.*as CSV"):
                reader(path)


def test_the_limits_on_width_and_nesting():
    def endless():
        for number in range(10**9):
            yield {"text": "a", "seen": {f"k{number}": 1}}

    with pytest.raises(wv.WordvaneError, match="more than 2,000 columns"):
        read(endless(), column="text", keep_columns=True)
    wide = pd.DataFrame(islice(endless(), 3000))
    assert len(read(wide, column="text")) == 3000
    deep = json.loads('{"a":' * 40 + "1" + "}" * 40)
    with pytest.raises(wv.WordvaneError, match="nested more than 32"):
        read([deep | {"text": "a"}], column="text", keep_columns=True)
    assert read([deep | {"text": "a"}], column="text") == [["a"]]


def test_a_large_column_keeps_wide_offsets(monkeypatch):
    monkeypatch.setattr(column_types, "_LARGE", 100)
    rows = {"text": ["a", "b"], "whole": ["x" * 2000, "y"]}
    corpus = wv.Corpus(rows, column="text", keep_columns=True, min_count=1)
    assert corpus.table.schema.types == [pa.large_string()]
    assert corpus.select({"whole": "y"}).words == ("b",)


def test_a_data_set_on_the_hub_is_refused_with_the_cure():
    with pytest.raises(wv.WordvaneError, match="names only a model"):
        read("hf://datasets/someone/notes.csv", column="text")


@pytest.mark.parametrize("column", ["tracks.uri", "playlists.tracks.uri"])
def test_lists_within_the_records_of_one_json_value(tmp_path, column):
    lists = [{"tracks": [{"uri": "a"}, {"uri": "b"}]}, {"tracks": [{"uri": "c"}]}]
    (tmp_path / "a.json").write_text(json.dumps({"info": {"slice": 1}, "playlists": lists}))
    assert read(tmp_path / "a.json", column=column) == [["a", "b"], ["c"]]


@pytest.mark.parametrize("times", [[1500000000, 1600000000], [0, 20190131, 20200131]])
def test_times_held_as_numbers_are_not_compared_with_a_year(times):
    with pytest.raises(wv.WordvaneError, match=r"1577836800 in seconds since 1970.*20200101"):
        as_table({"at": times}, where="at>=2020")
    assert len(as_table({"at": [5, *times]}, where="at>=2020")) == 2
