import os
import sys
from pathlib import Path

import pytest

import wordvane as wv
from wordvane.cli.command import Command

QUICK = ("--dim", "4", "--epochs", "1", "--min-count", "1", "-q")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("texts/deep").mkdir(parents=True)
    for name in ("texts/a.txt", "texts/deep/b.txt", "texts/c.bin", "one.txt", "far.txt"):
        Path(name).write_text("tea and milk\nmilk and sugar\n" * 5)
    for name in ("list.txt", "list.svg", "list.html", "v.labels.tsv"):
        Path(name).write_text("tea\nmilk\n")
    os.link("one.txt", "hard.txt")
    wv.save(wv.Vectors(["tea", "milk", "and"], [[1, 0], [0, 1], [1, 1]]), "v.vec")
    for name in ("pair.tsv", "texts/v.safetensors"):
        wv.save(wv.load("v.vec"), name)
    Path("sweet.txt").write_text("and\n")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "train texts -o texts/a.txt",
        "train texts -o texts/deep/../deep/b.txt",
        "train texts -o texts/c.bin",
        "train one.txt -o hard.txt",
        "train - -o one.txt",
        "train one.txt -o list.txt --phrase-list list.txt",
        "train one.txt -o list.txt --init v.vec --freeze list.txt",
        "train one.txt -o v.vec --init v.vec",
        "phrases texts -o texts/a.txt",
        "convert v.vec v.vec",
        "plot v.vec --words list.svg -o list.svg",
        "explore v.vec --words list.html -o list.html",
        "track old=list.svg new=v.vec --pair tea,milk --plot list.svg",
        "score v.vec one.txt --axis c=list.txt:sweet.txt -o sweet.txt",
        "score v.vec one.txt --axis list.txt:sweet.txt -o list.txt",
        "convert pair.tsv pair_metadata.tsv",
        "train texts --init texts/v.safetensors -o texts/v.safetensors",
    ],
)
def test_no_output_replaces_an_input(cli, command, monkeypatch):
    before = contents()
    with open("one.txt") as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        outcome = cli(*command.split())
    assert (outcome.code, "is the input itself" in outcome.err) == (1, True)
    assert contents() == before


def test_a_second_file_that_a_format_writes_is_checked_too(cli):
    from wordvane.formats.projector import labels_path

    labels = Path("v.vec").rename(labels_path(Path("out.tsv")))
    assert "is the input itself" in cli("convert", labels, "out.tsv").err
    assert wv.load(labels).words == ("tea", "milk", "and")


@pytest.mark.parametrize("command", ["train texts -o far.txt", "train one.txt -o link.txt"])
def test_a_link_is_its_file(cli, command, tmp_path):
    try:
        Path("texts/linked.txt").symlink_to(tmp_path / "far.txt")
        Path("link.txt").symlink_to("one.txt")
        os.readlink("link.txt")  # Wine reports success, and makes no link.
    except OSError:
        pytest.skip("Windows lets only administrators make links")
    before = contents()
    assert "is the input itself" in cli(*command.split()).err
    assert contents() == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train texts -o texts/out.vec", "would be read as text"),
        ("score v.vec texts --axis tea:milk -o texts/deep/scores.csv", "would be read as text"),
        ("score v.vec one.txt --axis tea:milk -o x.png --plot ./x.png", "named twice"),
    ],
)
def test_an_output_that_would_do_harm_is_refused_the_first_time(cli, command, cause):
    before, outcome = contents(), cli(*command.split())
    assert (outcome.code, cause in outcome.err) == (1, True)
    assert contents() == before


@pytest.mark.parametrize(
    "command",
    [
        "train texts -o texts/out.safetensors",
        "train one.txt --model cbow -o cbow/out.txt",
        "train one.txt --checkpoint cbow -o cbow/out.vec",
    ],
)
def test_an_earlier_result_is_replaced(cli, command):
    Path("cbow").mkdir()
    assert [cli(*command.split(), *QUICK).code for _ in range(2)] == [0, 0]


def test_every_command_is_guarded():
    from surface import commands

    assert {type(command) for _, command in commands()} == {Command}
