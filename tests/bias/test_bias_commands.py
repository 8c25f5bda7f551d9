import csv
import hashlib
import json
import shlex

import pytest

import wordvane as wv
from wordvane import bias

CONCEPT = 'defining = [["rich0", "poor0"], ["rich1", "poor1"]]\nequality = [["lord", "serf"]]'
OWN = ["--x", "w1,w2,=sum", "--y", "w3, w4", "--a", "rich0,rich1", "--b", "poor.txt"]


@pytest.fixture(autouse=True)
def folder(planted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wv.save(wv.Vectors([*planted.words[:-1], "=sum"], planted.matrix), "v.safetensors")
    (tmp_path / "wealth.toml").write_text(CONCEPT)
    (tmp_path / "poor.txt").write_text("poor0\npoor1\n")
    (tmp_path / "own.csv").write_text("x,y,a,b\nw1,w3,rich0,poor0\nw2,w4,rich1,poor1\n=sum,,,")
    return tmp_path


def test_weat_from_options_or_a_file(cli):
    expected = bias.weat(wv.load("v.safetensors"), "own.csv").to_dict()
    assert json.loads(cli("weat", "v.safetensors", "own.csv", "--json").out) == expected
    assert (
        json.loads(cli("weat", "v.safetensors", *OWN, "--json").out)["scores"] == expected["scores"]
    )
    assert f"{expected['effect_size']:.3f}" in cli("weat", "v.safetensors", "--test", "own.csv").out


def test_a_word_like_a_formula_stays_text_in_csv(cli):
    rows = list(csv.DictReader(cli("weat", "v.safetensors", *OWN, "--csv").out.splitlines()))
    assert [row["word"] for row in rows] == ["w1", "w2", "'=sum", "w3", "w4"]


def test_a_battery_says_what_it_skipped(cli, folder):
    outcome = cli("weat", "v.safetensors", "own.csv", "--test=weat7", "--plot", "forest.svg")
    assert "1 of 2 association tests ran (two-sided" in outcome.out
    assert "own" in (folder / "forest.svg").read_text("utf-8")
    assert (
        "Skipped: Set x (math)"
        in cli("weat", "v.safetensors", "--test=own.csv", "--test=weat7", "--csv").err
    )


def test_methods_for_a_paper(cli):
    assert "Semantics derived" in cli("weat", "v.safetensors", "--test=own.csv", "--methods").out


def test_wefat(cli):
    scores = json.loads(cli("weat", "v.safetensors", *OWN[:2], *OWN[4:], "--json").out)["scores"]
    assert [score["word"] for score in scores] == ["w1", "w2", "=sum"]


def test_debias_then_audit(cli, folder):
    outcome = cli("debias", "v.safetensors", "-o", "f.safetensors", "--concept", "wealth.toml")
    assert "Changed     807 of 811 words" in outcome.out
    suggested = shlex.split(outcome.err.split("did not do: wordvane")[1])
    outcome = cli(*suggested, "--test", "own.csv", "--placebos", 1, "-o", "report.html", "--json")
    audit = json.loads(outcome.out)
    assert audit["direct_bias"]["after"] == 0
    assert "What can still be recovered" in (folder / "report.html").read_text("utf-8")
    assert audit["command"].count(" --output report.html") == 1
    digest = hashlib.sha256((folder / "f.safetensors").read_bytes()).hexdigest()
    assert audit["provenance"][1]["file_sha256"] == digest
    assert digest in (folder / "report.html").read_text("utf-8")
    repeated = shlex.split(audit["command"])[1:]
    assert json.loads(cli(*repeated, "--json").out) == audit
    printed = cli(*repeated).out
    assert printed.startswith(audit["verdict"][:40])
    for figure in (audit["probes"][1]["after"], audit["battery"]["results"][0]["effect_size"]):
        assert f" {figure:.3f} " in printed


def test_an_audit_of_one_set_has_no_after_column(cli):
    arguments = "audit", "v.safetensors", "--concept", "wealth.toml", "--placebos", 1, "-q"
    assert ["word", "pole", "before"] in map(str.split, cli(*arguments).out.splitlines())
    assert cli(*arguments, "--csv").out.startswith("section,measure,before,after,chance")


def test_losing_the_fitted_words_is_flagged(cli):
    arguments = "v.safetensors", "-o", "f.vec", "--concept", "wealth.toml", "--method", "leace"
    outcome = cli("debias", *arguments, "--csv")
    assert "does not record the words that were fitted on" in outcome.err
    assert "lord,protected" in outcome.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("weat v.safetensors", "No test can run"),
        ("weat absent.bin --test weat11", "'weat1' to 'weat10'"),
        ("weat v.safetensors --x w1", "needs --x, --y, --a and --b"),
        ("weat v.safetensors --x absent.txt --a w1 --b w2", "Cannot read absent.txt"),
        ("audit absent.bin --test weat11", "'weat1' to 'weat10'"),
        ("debias absent.bin -o f.bin --method soft", "--method must be one of"),
        ("debias v.safetensors -o f.bin", "defining groups of gender"),
        ("debias v.safetensors -o v.safetensors", "is the input"),
        ("debias absent.bin -o nowhere/f.bin", "no folder"),
        ("audit absent.bin -o v.safetensors", "must end in .html"),
        ("audit v.safetensors --concept class", "no concept or file called 'class'"),
    ],
)
def test_mistakes_get_one_message(cli, arguments, message):
    outcome = cli(*arguments.split())
    assert (outcome.code, outcome.out) == (1, "")
    assert message in outcome.err
