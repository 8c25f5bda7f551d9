import csv
import io
import json

import numpy as np
import pytest

import wordvane as wv
from benchmarks.planted_topics import documents

QUICK = ("--dim", 16, "--epochs", 5, "--sample", 0, "--learning-rate", 0.05, "--quiet")


@pytest.fixture(autouse=True)
def corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    for name, moved in (("early", []), ("late", ["t2_1"])):
        lines = (text.replace("\n", " ") for text in documents(60, rng, moved=moved))
        (tmp_path / f"{name}.txt").write_text("\n".join(lines))


def records(ran):
    assert ran.code == 0, ran.err
    return list(csv.DictReader(io.StringIO(ran.out)))


def test_compare_corpora_and_then_their_vectors(cli, tmp_path):
    arguments = ("early.txt", "late.txt", "--corpora", "--checkpoint", "runs", *QUICK)
    result = json.loads(cli("compare", *arguments, "--json", "--top", 3).out)
    assert (result["labels"], result["controls"]) == (["early", "late"], 5)
    assert [len(result["changes"]), result["changes"][0]["word"]] == [3, "t2_1"]
    files = ("runs/old.safetensors", "runs/new.safetensors")
    rows = records(cli("compare", *files, "--csv"))
    assert len(rows) == result["compared"]
    assert float(rows[0]["cosine"]) == pytest.approx(result["changes"][0]["cosine"], abs=1e-5)
    (tmp_path / "words.txt").write_text("T0_0\nt2_1\n")
    ran = cli("compare", *files, "--words", "words.txt", "--plot", "moved.svg")
    assert [line.split()[0] for line in ran.out.splitlines()[4:]] == ["t2_1", "t0_0"]
    assert "t2_1" in (tmp_path / "moved.svg").read_text("utf-8")


def test_bootstrap_and_then_track(cli, tmp_path):
    (tmp_path / "test.csv").write_text("x,y,a,b\nt0_0,t1_0,t2_0,t3_0\nt0_1,t1_1,t2_2,t3_1\n")
    asked = ("--pair", "t2_1,t2_3", "--weat", "test.csv")

    def bootstrap(name, *more):
        return cli("bootstrap", f"{name}.txt", "--runs", 3, "--checkpoint", name, *QUICK, *more)

    found = json.loads(bootstrap("early", *asked, "--neighbors", "t0_0", "--json").out)
    assert (found["runs"], len(found["neighbors"][0]["neighbors"])) == (3, 10)
    assert len(records(bootstrap("early", *asked, "--neighbors", "t0_0", "--csv"))) == 12
    assert "95% intervals from 3 runs" in bootstrap("late", *asked).out
    rows = records(cli("track", "1900=early", "late", *asked, "--csv", "--plot", "trend.svg"))
    assert [row["label"] for row in rows] == ["1900", "1900", "late", "late"]
    assert [float(row["low"]) for row in rows[:2]] == [each["low"] for each in found["intervals"]]
    assert (tmp_path / "trend.svg").exists()
    both = cli(
        "track",
        "pre=early.txt",
        "U.S.=late.txt",
        "--runs",
        2,
        "--checkpoint",
        "both",
        *QUICK,
        *asked,
    )
    assert cli("track", "both", *asked).out == both.out
    files = ("early/whole.safetensors", "late/whole.safetensors")
    plain = records(cli("track", *files, "--pair", "t2_1 t2_3", "--csv"))
    assert [row["value"] for row in plain] == [row["value"] for row in rows[::2]]
    assert [row["label"] for row in plain] == list(files)


def test_track_tests_a_difference_and_draws_a_panel_for_each_measure(cli, tmp_path):
    how = ("early.txt", "late.txt", "--corpora", "--runs", 4, "--checkpoint", "runs", *QUICK)
    how += ("--pair", "t2_1,t2_3", "--pair", "t0_0,t0_1", "--difference", "early", "late")
    moved, steady = records(cli("track", *how, "--csv", "--facets", "--plot", "panels.svg"))
    assert float(moved["p_value"]) < 0.05 < float(steady["p_value"])
    assert "similarity of t0_0 and t0_1" in (tmp_path / "panels.svg").read_text("utf-8")
    assert cli("track", *how, "--methods").out.count("The analysis used wordvane") == 1
    assert json.loads(cli("track", *how, "--json").out)["difference"]["labels"] == ["early", "late"]


def test_every_study_prints_its_methods(cli):
    ran = cli("bootstrap", "early.txt", "--runs", 2, "--pair", "t0_0,t0_1", "--methods", *QUICK)
    assert "2 resamples of the 60 documents" in ran.out
    how = ("early.txt", "late.txt", "--corpora", "--controls", 0, "--methods", "--csv", *QUICK)
    assert "There was no control" in cli("compare", *how).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("compare early.txt late.txt", "add --corpora"),
        ("compare a.vec a.vec --dim 8", "need --corpora"),
        ("compare early.txt late.txt --corpora --plot no/a.png", "no folder"),
        ("bootstrap early.txt", "nothing to measure"),
        ("bootstrap early.txt --pair t0_0", "two words"),
        ("bootstrap early.txt --pair t0_0,t0_00 --checkpoint runs", "Close spellings"),
        ("bootstrap early.txt --neighbors t0_0 --documents files", "too few documents"),
        ("track a.vec", "nothing to follow"),
        ("track a.vec a.vec --pair a,b", "same label"),
    ],
)
def test_mistakes_are_one_message_before_any_training(cli, tmp_path, arguments, cause):
    wv.save(wv.Vectors(["a", "b"], np.eye(2)), "a.vec")
    ran = cli(*arguments.split())
    assert (ran.code, ran.out) == (1, "")
    assert cause in ran.err.splitlines()[-1]
    assert not list(tmp_path.rglob("*.safetensors"))
