import json

import pandas as pd
import pytest

import wordvane as wv
from benchmarks.planted_logs import drifting_log


@pytest.fixture
def items(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, day in zip(("old", "new"), drifting_log(2, 400, items=100), strict=True):
        events = [(user, at, item) for user, row in enumerate(day) for at, item in enumerate(row)]
        pd.DataFrame(events[::-1], columns=["user", "time", "item"]).to_csv(f"{name}.csv")
    columns = ("--column", "item", "--group-by", "user", "--order-by", "time")
    cli("train", "old.csv", *columns, "--dim", "16", "--threads", "1", "-o", "v.safetensors")
    return wv.load("v.safetensors")


def test_recommend_gives_the_methods_result(cli, items):
    a, b, c = items.words[:3]
    ran = cli(
        "recommend", "v.safetensors", a, "x", b, "--weights", "1,1,3", "--exclude", c, "--json"
    )
    expected = items.recommend([a, "x", b], weights=[1, 1, 3], exclude=[c])
    assert (json.loads(ran.out), expected.missing) == (expected.to_dict(), ("x",))
    assert "numbers with commas" in cli("recommend", "v.safetensors", a, "--weights", "a").err


def test_evaluate_next_reads_a_log_by_the_columns_of_training(cli, items):
    found = json.loads(cli("evaluate", "v.safetensors", "--next", "new.csv", "--json").out)
    sessions = list(drifting_log(2, 400, items=100))[1]
    assert found["hit_rate"] == wv.evaluate_next(items, sessions).hit_rate
    assert found["hit_rate"] == wv.evaluate_next(items, pd.Series(sessions)).hit_rate
    assert found["hit_rate"] > found["popularity_hit_rate"]
    assert "are for --next" in cli("evaluate", "v.safetensors", "new.csv", "-k", "3").err


def test_convert_shrinks(cli, items):
    ran = cli("convert", "v.safetensors", "small.safetensors", "--dim", "8", "--dtype", "int8")
    assert "top ten recommendations" in ran.err
    assert "8 dimensions of int8" in repr(wv.load("small.safetensors"))
    assert "hold no int8" in cli("convert", "v.safetensors", "v.vec", "--dtype", "int8").err


@pytest.mark.parametrize(
    "columns", [("item_id", "title"), ("title", "item_id"), ("item", "stock"), ("stock", "item")]
)
def test_lists_of_items_may_be_tables_or_their_files(cli, items, columns):
    first = items.words[0]
    top = items.recommend(first).items
    cells = {"title": ["Red mug", "Tea", "Pot"], "stock": items.words[-3:]}
    frame = pd.DataFrame({name: cells.get(name, top[:3]) for name in columns})
    frame = frame.astype({name: int for name in columns if name != "title"})
    frame.to_csv("list.csv", index=False)
    for source in frame, "list.csv", ",".join(top[:3]):
        assert items.recommend(first, 7, exclude=source).items == top[3:]
        assert items.recommend_batch([[first]] * 50, 7, exclude=source).items == [top[3:]] * 50
        assert items.recommend(first, among=source).items == top[:3]
        assert {each.word for each in items.neighbors(first, among=source)} == set(top[:3])
    assert items.recommend(first, exclude=frame[:0]).items == top
    for flag, expected in ("--exclude", top[3:6]), ("--among", top[:3]):
        ran = cli("recommend", "v.safetensors", first, "-k", "3", flag, "list.csv", "--json")
        assert json.loads(ran.out)["items"] == expected


def test_a_history_may_have_commas_and_repeats(cli, items):
    a, b = items.words[:2]
    ran = cli("recommend", "v.safetensors", f"{a},{b}", b, "--repeats", "-k", "2", "--json")
    assert json.loads(ran.out)["items"] == [b, a]
    pd.DataFrame({"item": [a, b, b]}).to_csv("history.csv")
    assert cli("recommend", "v.safetensors", "history.csv", "--repeats", "-k", "2", "--json") == ran


def test_the_next_log_may_be_several_files(cli, items):
    log = pd.read_csv("new.csv")
    log[::2].to_csv("a.csv.gz"), log[1::2].to_csv("b.csv.gz")
    parts = cli("evaluate", "v.safetensors", "--next", "a.csv.gz", "b.csv.gz")
    assert parts == cli("evaluate", "v.safetensors", "--next", "new.csv")


def test_the_next_log_is_read_alike_whatever_is_named_again(cli, items):
    log = pd.read_csv("new.csv", index_col=0).assign(visit=lambda log: log.user // 2, note="é")
    log.to_csv("new.txt", index=False, sep="\t", encoding="cp1252")

    def scored(*options):
        return json.loads(cli("evaluate", "v.safetensors", "--next", *options, "--json").out)

    expected = scored("new.csv")
    assert scored("new.csv", "--column", "item") == expected
    assert scored("new.txt", "--encoding", "cp1252") == expected
    assert scored("new.txt", "--encoding", "cp1252", "--group-by", "visit")["sequences"] == 200
    assert scored("new.csv", "--last", "all")["last"] is None
    assert "item-kNN" in cli("evaluate", "v.safetensors", "--next", "new.csv", "--methods").out
    assert "trained on all" in cli("evaluate", "v.safetensors", "--next", "old.csv").err

    def updated(*options):
        cli("train", *options, "--update", "v.safetensors", "--threads", "1", "-o", "w.parquet")
        return wv.load("w.parquet").matrix.tobytes()

    expected = updated("new.csv")
    assert updated("new.csv", "--column", "item") == expected
    assert updated("new.txt", "--encoding", "cp1252") == expected
    assert updated("new.txt", "--encoding", "cp1252", "--group-by", "visit") != expected
    assert "count twice" in cli("train", "new.csv", "--update", "w.parquet", "-o", "x.parquet").err


def test_a_log_is_no_history_since_its_order_would_be_lost(cli, items):
    log = pd.read_csv("new.csv", index_col=0)
    for source in log[log.user == 0], "new.csv":
        with pytest.raises(wv.WordvaneError, match="sorted by 'time'"):
            items.recommend(source)
    assert items.recommend(log[["item"]][:1]) == items.recommend(log["item"][:1])
    with pytest.raises(wv.WordvaneError, match="groupby"):
        items.recommend_batch(log)
    assert items.recommend(log[:0]).method == "popular"


@pytest.mark.parametrize(("heading", "cells"), [("stock", [4, 0]), ("In stock", [True, False])])
def test_sold_out_rows_are_not_taken_for_candidates(cli, items, heading, cells):
    frame = pd.DataFrame({"item": items.words[1:3], heading: cells})
    frame.to_csv("stock.csv", index=False)
    assert "sold out" in cli("recommend", "v.safetensors", "--among", "stock.csv").err
    with pytest.raises(wv.WordvaneError, match="sold out"):
        items.recommend([], among=frame)
    assert items.recommend([], among=frame[:1]).items == [items.words[1]]
