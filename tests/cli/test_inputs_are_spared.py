import os
import sys
from pathlib import Path

import pytest

import wordvane as wv
from wordvane.cli.inputs import GuardedCommand

QUICK = ("--dim", "4", "--epochs", "1", "--min-count", "1", "-q")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("texts/deep").mkdir(parents=True)
    for name in ("texts/a.txt", "texts/deep/b.txt", "texts/c.bin", "one.txt", "far.txt"):
        Path(name).write_text("tea and milk\nmilk and sugar\n" * 5)
    for name in ("list.txt", "list.svg", "list.html", "v.labels.tsv"):
        Path(name).write_text("tea\nmilk\n")
    Path("texts/linked.txt").symlink_to(tmp_path / "far.txt")
    Path("link.txt").symlink_to("one.txt")
    os.link("one.txt", "hard.txt")
    wv.save(wv.Vectors(["tea", "milk", "and"], [[1, 0], [0, 1], [1, 1]]), "v.vec")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "train texts -o texts/a.txt",
        "train texts -o texts/deep/../deep/b.txt",
        "train texts -o texts/c.bin",
        "train texts -o far.txt",
        "train one.txt -o link.txt",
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


def test_a_second_run_never_trains_on_the_output_of_the_first(cli):
    first, second = (cli("train", "texts", "-o", "texts/out.vec", *QUICK) for _ in range(2))
    assert (first.code, "would read it as text" in first.err) == (0, True)
    assert (second.code, "move any earlier output away" in second.err) == (1, True)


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

    assert {type(command) for _, command in commands()} == {GuardedCommand}
