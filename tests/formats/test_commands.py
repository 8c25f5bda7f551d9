import json
from pathlib import Path

import pytest

import wordvane as wv
from wordvane.formats.description import metadata_lines

VERSION_1 = Path(__file__).with_name("version-1.safetensors")


def test_info_shows_the_parts_and_the_record(cli):
    lines = {" ".join(line.split()) for line in cli("info", VERSION_1).out.splitlines()}
    assert lines >= {"format native", "words 3, no capitals", "dimensions 2", "loss 0.75, 0.5"}
    assert not any(line.startswith(("zero vectors", "stored as")) for line in lines)
    found = json.loads(cli("info", VERSION_1, "--json").out)
    assert (found["words"], found["dim"], found["phrases"]) == (3, 2, 1)
    assert found["counts"] == {"total": 57, "least": 7, "greatest": 30}
    assert found["metadata"] == wv.load(VERSION_1).metadata


def test_info_tells_a_file_from_its_source(cli, file_of, tmp_path):
    cli("convert", file_of("a 0.0 0.0\n\x1b[2J 3.0 4.0\n"), tmp_path / "v.safetensors")
    shown = cli("info", tmp_path / "v.safetensors").out
    lines = {" ".join(line.split()) for line in shown.splitlines()}
    assert lines >= {"format native", "source file vectors.data, format glove", "zero vectors 1"}
    assert "\x1b" not in shown


def test_metadata_becomes_short_lines():
    record = {
        "loss": list(range(20)),
        "settings": {"learning_rate": 0.025, "subwords": False, "unset": None},
        "debias": {"concept": {"name": "age", "swap": []}, "pairs": [["he", "she"]]},
    }
    assert dict(metadata_lines(record)) == {
        "loss": "0, 1, 2, …, 19 (20 in all)",
        "settings": "learning_rate 0.025, subwords no",
        "debias: concept": "age",
        "debias: pairs": "(he, she)",
    }


def test_convert(cli, toy, tmp_path, assert_same):
    source, target = tmp_path / "v.vec.gz", tmp_path / "v.out"
    wv.save(toy, source)
    outcome = cli("convert", source, target, "--format", "fasttext", "--limit", 3)
    assert (outcome.code, outcome.out) == (0, "")
    assert "3 words" in outcome.err
    assert wv.load(target).metadata["source"]["format"] == "fasttext"
    assert_same(wv.load(target), toy.subset(toy.words[:3]))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["info", "absent.bin"], "no such file"),
        (["convert", "absent.bin", "v.model"], "names no format"),
    ],
)
def test_a_mistake_is_one_message(arguments, cause, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli(*arguments)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert cause in outcome.err
