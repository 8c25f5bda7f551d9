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
    assert found["hit_rate"] > found["popularity_hit_rate"]
    assert "are for --next" in cli("evaluate", "v.safetensors", "new.csv", "-k", "3").err


def test_convert_shrinks(cli, items):
    ran = cli("convert", "v.safetensors", "small.safetensors", "--dim", "8", "--dtype", "int8")
    assert "top ten recommendations" in ran.err
    assert "8 dimensions of int8" in repr(wv.load("small.safetensors"))
    assert "hold no int8" in cli("convert", "v.safetensors", "v.vec", "--dtype", "int8").err
