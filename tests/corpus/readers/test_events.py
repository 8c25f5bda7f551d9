import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from corpus.decoding import read

import wordvane as wv

COLUMNS = {"column": "item", "group_by": "session", "order_by": "time"}
LOG = pd.DataFrame(
    {
        "session": ["s2", "s1", "s2", "s1", "s2"],
        "item": ["SKU-12.5/XL", "Red Hat", "007", "Cap", "a,b"],
        "time": pd.to_datetime([10, 3, 9, 3, 100], unit="D"),
    }
)
SESSIONS = [["007", "SKU-12.5/XL", "a,b"], ["Red Hat", "Cap"]]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
def test_each_cell_of_a_file_is_one_token(tmp_path, suffix):
    path = tmp_path / f"log.{suffix}"
    if suffix == "parquet":
        LOG.to_parquet(path)
    elif suffix == "jsonl":
        LOG.to_json(path, orient="records", lines=True, date_format="iso")
    else:
        LOG.to_csv(path, index=False, sep="," if suffix == "csv" else "\t")
    assert read(path, **COLUMNS) == SESSIONS


@pytest.mark.parametrize("source", [LOG, pa.table(LOG), LOG.to_dict("records")])
def test_each_cell_in_memory_is_one_token(source):
    assert read(source, **COLUMNS) == SESSIONS


def test_groups_span_files_and_keep_their_rows_order(tmp_path):
    LOG[:2].to_csv(tmp_path / "1.csv")
    LOG[2:].to_parquet(tmp_path / "2.parquet")
    assert read(tmp_path, **COLUMNS) == SESSIONS
    assert read(tmp_path, column="item", group_by="session")[0] == ["SKU-12.5/XL", "007", "a,b"]


def test_parquet_files_may_count_time_in_different_units(tmp_path):
    LOG[:2].astype({"time": "datetime64[ms]"}).to_parquet(tmp_path / "1.parquet")
    LOG[2:].astype({"time": "datetime64[ns]"}).to_parquet(tmp_path / "2.parquet")
    assert read(tmp_path, **COLUMNS) == SESSIONS


def test_a_large_log_matches_pandas(tmp_path):
    log = pd.DataFrame(np.random.default_rng(0).integers(0, 300, (20_000, 3)), columns=LOG.columns)
    log.to_csv(tmp_path / "log.csv")
    ordered = log.sort_values("time", kind="stable").astype({"item": str})
    expected = ordered.groupby("session")["item"].agg(list)[log["session"].unique()].tolist()
    assert read(log, **COLUMNS) == read(tmp_path / "log.csv", **COLUMNS) == expected


def in_order(times):
    log = {"session": [0] * len(times), "item": list("abc")[: len(times)], "time": times}
    return "".join(read(log, **COLUMNS)[0])


@pytest.mark.parametrize(
    "times",
    [
        ["10", "9"],
        ["10,5", "9,750"],
        ["1e3", "-2.5"],
        [2**62 + 1, 2**62],
        ["2024/10/1 9:05", "2024/9/30 10:00"],
        ["2024-01-01T10:00:00Z", "2024-01-01T11:00:00+02:00"],
        ["2024-01-01 10:00:00.5 UTC", "2024-01-01 10:00:00 UTC"],
        ["10:00", "9:30"],
        ["2024-W10", "2024-W09"],
        ["20240101T100001", "20240101T100000"],
        ["2024-01-01 10:00:00.123457999 +0100", "2024-01-01 09:00:00,123456Z"],
        pd.to_timedelta([10, 9], unit="s"),
    ],
)
def test_times_are_ordered_by_value(times):
    assert in_order(times) == "ba"


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/02/2024", "02/01/2024"], "'01/02/2024'.*date_format"),
        (["1,500", "999"], "'1,500', whose comma may mark thousands"),
        (["12", "2024-01-01"], "cannot be put in order"),
        (["2024-01-01T10:00Z", "2024-01-01T10:00"], "cannot be put in order"),
    ],
)
def test_unclear_times_are_refused(times, message):
    with pytest.raises(wv.WordvaneError, match=message):
        in_order(times)


@pytest.mark.parametrize(
    ("cells", "tokens"), [("12.0 100.0 12", "12 100 12"), ("1.0 1.5 1", "1.0 1.5 1")]
)
def test_whole_numbers_lose_the_point_that_pandas_gave_them(tmp_path, cells, tokens):
    (tmp_path / "log.csv").write_text("\ns,".join(["session,item", *cells.split()]))
    assert read(tmp_path / "log.csv", column="item", group_by="session") == [tokens.split()]


@pytest.mark.parametrize("mark", ["NA", "null", "\\N", "None"])
@pytest.mark.parametrize("column", ["session", "item"])
def test_missing_ids_make_no_session_and_no_item(column, mark):
    log = LOG.assign(**{column: LOG[column].where(LOG["session"] == "s2", mark)})
    with pytest.warns(wv.WordvaneWarning, match=rf"no '{column}', or only .* \(2 of 5\)"):
        assert read(log, **COLUMNS) == SESSIONS[:1]


def test_gaps():
    log = pd.DataFrame({"session": [0, 0, None, 0], "item": [0, None, 2, 3], "time": [0, 1, 2, 3]})
    with pytest.warns(wv.WordvaneWarning, match="1 of 3"):
        assert read(log, **COLUMNS) == [["0", "3"]]
    records = LOG.assign(time=LOG["time"].shift()).to_dict("records")
    with pytest.warns(wv.WordvaneWarning, match="1 of 5"):
        assert read(records, **COLUMNS) == [["Cap", "Red Hat"], ["007", "a,b"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "item", "order_by": "time"}, "Give group_by"),
        ({"group_by": "session"}, "needs column"),
        ({"column": "item", "group_by": "user"}, "no column 'user'.*'session', 'item', 'time'"),
        ({"column": "item", "group_by": ["session", "time"]}, "Name one column"),
        ({**COLUMNS, "documents": "files"}, "documents are its groups"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(wv.WordvaneError, match=message):
        wv.Corpus(LOG, **options)


def test_a_first_item_with_a_letter_makes_no_header(tmp_path):
    items = ["85123A", "71053", "22752", "21730"]
    (tmp_path / "log.dat").write_text("".join(f"536365\t{item}\n" for item in items))
    corpus = wv.Corpus(tmp_path / "log.dat", column=2, group_by=1, min_count=1)
    assert set(corpus.words) == set(items)


@pytest.mark.parametrize(
    ("column", "values", "cause"),
    [
        ("session", [1.2345678901234568e18 + 256 * n for n in range(60)], "last digits were lost"),
        ("item", ["1.23457E+18"] * 60, "last digits were lost"),
        ("item", [f"{n // 2 + 1:0{n % 2 * 5}}" for n in range(60)], "without leading zeros"),
        ("time", [890_000_000 * 1000 ** (n % 2) + n for n in range(60)], "different units"),
    ],
)
def test_a_damaged_export_is_refused_by_its_cause(tmp_path, column, values, cause):
    log = pd.DataFrame({"session": np.arange(60) // 3, "item": range(60), "time": range(60)})
    log.assign(**{column: values}).to_csv(tmp_path / "log.csv")
    with pytest.raises(wv.WordvaneError, match=cause):
        wv.Corpus(tmp_path / "log.csv", min_count=1, **COLUMNS)


def test_times_that_only_span_a_wide_range_are_in_one_unit():
    times = [int(10**power) for power in np.linspace(0, 18, 60)]
    log = pd.DataFrame({"session": 1, "item": range(60), "time": times})
    assert read(wv.Corpus(log[::-1], min_count=1, **COLUMNS)) == [list(map(str, range(60)))]


def test_an_early_date_or_a_row_that_is_left_out_is_in_no_other_unit():
    log = pd.DataFrame({"session": 1, "item": [1, 2], "time": ["1970-01-01 01:00", "2020-10-18"]})
    assert read(wv.Corpus(log, min_count=1, **COLUMNS)) == [["1", "2"]]
    log["time"] = [1_600_000_000_000, 1_600_000_000]
    assert read(wv.Corpus(log, min_count=1, where="item=2", **COLUMNS)) == [["2"]]
