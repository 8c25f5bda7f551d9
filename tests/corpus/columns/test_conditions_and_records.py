"""`where`, added columns, and what a corpus records of its source."""

import pandas as pd
import pytest
from corpus.decoding import documents_of, read

import wordvane as wv
from wordvane.cli.commands.corpora import paths_and_words
from wordvane.cli.options.corpus import Reading, Tables
from wordvane.corpus import corpus_data, pooled, splitting
from wordvane.corpus.readers.request import RECORDED_OPTIONS
from wordvane.inputs.tables.conditions import conditions_text

FRAME = pd.DataFrame(
    {
        "who": ["Ann", "Bo", "Ann", "Cy", "Bo"],
        "date": ["2019-12-31", "2020-01-05", "2020-01-31", "2020-02-01", "2020-02-09"],
        "text": ["tax cut", "?", "tax cut", "tea", "pie"],
        "whole": ["word " * 50] * 5,
    }
)
LOG = pd.DataFrame(
    {
        "user": [1, 2, 1, 2, 1],
        "item": list("abcde"),
        "event": ["view", "buy", "buy", "view", "buy"],
        "day": ["1/2/2011", "1/3/2011", "2/1/2011", "1/4/2011", "1/13/2011"],
    }
)
EVENTS = {"column": "item", "group_by": "user", "order_by": "day"}


def corpus(source=FRAME, **options):
    return wv.Corpus(source, column="text", min_count=1, **options)


def test_conditions_come_before_duplicates():
    chosen = corpus(where="date>=2020-01-01", dedupe=True)
    assert documents_of(chosen) == [[["tax", "cut"]], [["tea"]], [["pie"]]]


def test_conditions_choose_a_log_s_events(tmp_path):
    LOG.to_csv(tmp_path / "log.csv", index=False)
    for source in LOG, tmp_path / "log.csv":
        assert read(source, where={"event": "buy"}, **EVENTS) == [["b"], ["e", "c"]]
        assert read(source, where="day<2011-01-04", **EVENTS) == [["a"], ["b"]]


def test_dates_that_nothing_settles_need_their_format():
    with pytest.raises(wv.WordvaneError, match="date_format"):
        read(LOG[:4], **EVENTS)
    assert read(LOG[:4], date_format="%m/%d/%Y", **EVENTS)[0] == ["a", "c"]
    assert read(LOG[:4], date_format="%d/%m/%Y", **EVENTS)[0] == ["c", "a"]


def test_the_recorded_options_read_the_next_log_alike():
    first = wv.Corpus(LOG, where={"event": "buy"}, date_format="%m/%d/%Y", min_count=1, **EVENTS)
    origin = corpus_data(first).origin
    again = {name: origin[name] for name in RECORDED_OPTIONS if name in origin}
    assert read(LOG[:4], **again) == [["b"], ["c"]]


def test_an_id_that_stands_for_everyone_is_noted():
    log = {"user": [0] * 100 + list(range(1, 50)), "item": list(range(149))}
    with pytest.warns(wv.WordvaneWarning, match="67% of the events.*where='user!=0'"):
        read(log, column="item", group_by="user")
    assert len(read(log, column="item", group_by="user", where="user!=0")) == 49


def test_conditions_are_recorded_as_plain_data(tmp_path):
    whole = corpus(keep_columns=True, where="date>=2020-01-01")
    whole.select({"who": ["Ann", "Cy"]}).save(tmp_path / "saved")
    recorded = corpus_data(wv.Corpus.open(tmp_path / "saved")).origin["conditions"]
    assert conditions_text(recorded) == "date is at least 2020-01-01 and who is Ann or Cy"
    pool = pooled([corpus_data(part) for part in whole.split("who").values()])
    assert pool.origin["conditions"] == recorded[:1]


def test_short_columns_that_were_not_kept_are_recorded(tmp_path):
    FRAME.to_csv(tmp_path / "a.csv")
    FRAME.to_parquet(tmp_path / "a.parquet")
    FRAME.to_excel(tmp_path / "a.xlsx")
    FRAME.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    for source in FRAME, *tmp_path.iterdir():
        assert corpus_data(corpus(source, keep_columns="Who")).origin["unkept_columns"] == ["date"]
        assert "unkept_columns" not in corpus_data(corpus(source, keep_columns=True)).origin
    for path in tmp_path.iterdir():
        kept = Reading(min_count=1, tables=Tables("text")).corpus([str(path)], keep_short=True)
        assert kept.table.column_names == ["who", "date"]
        assert "unkept_columns" not in corpus_data(kept).origin
    fewer = wv.Corpus(corpus(keep_columns=True), keep_columns="who")
    assert corpus_data(fewer).origin["unkept_columns"] == ["date"]


def test_rows_keep_their_numbers():
    data = corpus_data(corpus(keep_columns="who", where="date>=2020-01-01"))
    numbers, documents, cells = data.source_rows()
    assert (numbers.tolist(), documents.tolist()) == ([1, 2, 3, 4], [-1, 0, 1, 2])
    assert cells["who"].to_pylist() == ["Bo", "Ann", "Cy", "Bo"]
    assert corpus_data(corpus(where="who!=Bo")).source_rows()[0].tolist() == [0, 2, 3]
    texts = corpus_data(wv.Corpus(["", "a", "!", "b", ""], min_count=1))
    assert texts.source_rows()[1].tolist() == [-1, 0, -1, 1, -1]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last", ["?!", "?!\n"])
def test_a_lone_file_s_blank_lines_are_rows(tmp_path, monkeypatch, line_end, last):
    (tmp_path / "a.txt").write_text(f"\ntax\n\n\nwar\ntax\n{last}", newline=line_end)
    for size in 1, 2, 3, 1000:
        monkeypatch.setattr(splitting, "BLOCK_BYTES", size)
        data = corpus_data(wv.Corpus(tmp_path / "a.txt", min_count=1, dedupe=True))
        numbers, documents, _ = data.source_rows()
        assert numbers.tolist() == [0, 1, 2, 3, 4, 6]
        assert documents.tolist() == [-1, 0, -1, -1, 1, -1]


def test_a_row_without_a_word_gains_the_added_columns_too():
    more = corpus_data(corpus().with_columns({"age": [45, 61, 45, 30, 61]}))
    assert more.source_rows()[2]["age"].to_pylist() == [45, 61, 45, 30, 61]


def test_bins_of_months_and_years():
    whole = corpus(keep_columns=True)
    sizes = {label: len(part.table) for label, part in whole.split("date", bins="month").items()}
    assert sizes == {"2019-12": 1, "2020-01": 1, "2020-02": 2}
    assert list(whole.split("date", bins="year")) == ["2019", "2020"]
    with pytest.raises(wv.WordvaneError, match="'who'"):
        whole.split("who", bins="month")


def test_documents_outside_the_bins_are_counted():
    [part] = corpus(keep_columns=True).split("date", bins=[2020, 2021]).values()
    assert corpus_data(part).origin["split"] == {"by": ["date"], "outside": 1}


def test_with_columns():
    whole = corpus(keep_columns="who")
    for cells in [1, 3, 4, 5], [1, 2, 3, 4, 5]:  # for each document, or each row of the source
        assert whole.with_columns({"n": cells}).table["n"].to_pylist() == [1, 3, 4, 5]
    assert whole.with_columns({"age": [45, 45, None, 61]}).select("age>50").words == ("pie",)
    assert whole.table.column_names == ["who"]
    assert "unkept_columns" not in corpus_data(whole.with_columns(FRAME[["date"]])).origin
    with pytest.raises(wv.WordvaneError, match=r"2 rows for 4 documents.*merging"):
        whole.with_columns({"age": [61, 45]})


def test_a_saved_corpus_s_selection_takes_a_column_of_the_whole(tmp_path):
    corpus(keep_columns="who").save(tmp_path / "saved")
    part = wv.Corpus.open(tmp_path / "saved").select({"who": ["Cy", "Bo"]})
    assert part.with_columns({"n": [1, 2, 3, 4]}).table["n"].to_pylist() == [3, 4]


def test_added_rows_in_another_order_are_refused():
    whole = corpus(keep_columns="date")
    for other in FRAME.drop(index=1)[::-1], FRAME.iloc[[4, 1, 3, 2, 0]]:
        with pytest.raises(wv.WordvaneError, match="'date' in another order"):
            whole.with_columns(other.reset_index(drop=True))


def test_a_second_folder_is_not_taken_for_a_word(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "d1", "d2":
        (tmp_path / name).mkdir()
    with pytest.raises(wv.WordvaneError, match=r"Write \./d2"):
        paths_and_words(["d1", "d2", "tax"])
    assert paths_and_words(["d1", "./d2", "tax"]) == (["d1", "./d2"], ["tax"])
    assert paths_and_words(["d1", "d2,", "tax"]) == (["d1"], ["d2", "tax"])
    with pytest.raises(wv.WordvaneError, match="The corpus comes first"):
        paths_and_words(["tax", "d1"])


def test_a_sorted_series_is_not_matched_by_position():
    frame = pd.DataFrame({"text": ["a b", "c d", "e f"], "x": [3, 1, 2]})
    corpus = wv.Corpus(frame, column="text", min_count=1)
    for added in {"y": frame.x.sort_values()}, frame.sort_values("x")[["x"]]:
        with pytest.raises(wv.WordvaneError, match="index is out of order"):
            corpus.with_columns(added)
    added = {"y": frame.x.sort_values().sort_index()}
    assert corpus.with_columns(added).table["y"].to_pylist() == [3, 1, 2]
