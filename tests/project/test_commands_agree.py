"""Rules that hold for every command that they apply to."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from surface import commands

import wordvane as wv


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "news.txt").write_text("new york is big\n" * 20)
    wv.save(wv.Vectors(["he", "she", "it"], [[1, 0], [0, 1], [1, 2]]), "v.vec")


@pytest.mark.parametrize(
    "command",
    [
        "train news.txt -o ./news.txt",
        "phrases news.txt -o ./news.txt",
        "convert v.vec ./v.vec --limit 1",
        "debias v.vec -o ./v.vec",
    ],
)
def test_no_command_writes_over_its_input(cli, tmp_path, command):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "is the input itself" in cli(*command.split()).err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_words_are_given_with_commas_or_in_a_file(cli, tmp_path):
    (tmp_path / "list.txt").write_text("he\nit\n")
    typed, listed = (
        cli("compare", "v.vec", "v.vec", "--csv", "--words", w).out for w in ("he, it", "list.txt")
    )
    assert typed == listed
    assert len(typed.splitlines()) == 3


def test_two_corpora_must_be_read_alike(cli, tmp_path):
    (tmp_path / "more.txt").write_text("new york is big\nyork new big is\nnew\nis\n" * 20)
    how = ("--corpora", "--phrases", "--phrase-scoring", "npmi", "--phrase-threshold", "0.99")
    assert "same phrases" in cli("compare", "news.txt", "more.txt", *how).err
    cased = wv.Corpus("news.txt", tokenizer=wv.Tokenizer(keep_case=True))
    with pytest.raises(wv.WordvaneError, match="different tokenizers"):
        wv.compare("news.txt", cased)


@pytest.mark.parametrize(
    "command",
    [
        "neighbors he v.vec",
        "regress v.vec news.txt york --on party",
        "score news.txt v.vec --axis he:she",
        "recommend he v.vec",
    ],
)
def test_arguments_in_the_wrong_order_are_named(cli, command):
    ran = cli(*command.split())
    assert (ran.code, "wrong order: v.vec holds the vectors" in ran.err) == (1, True), ran.err


def test_among_takes_commas_or_a_file(cli, tmp_path):
    (tmp_path / "list.txt").write_text("she\nit\n")
    typed, listed = (cli("neighbors", "v.vec", "he", "--among", w) for w in ("she,it", "list.txt"))
    assert (typed, typed.code) == (listed, 0)


@pytest.mark.parametrize(("name", "command"), list(commands()), ids=dict(commands()))
def test_help_has_short_sections(cli, name, command):
    sections = Counter(map(command.section_of, command.params))
    assert max(sections.values()) <= 20
    printed = cli(*name.split()[1:], "--help").out
    assert not re.search(r"\{|\[\[", printed.splitlines()[0])
    assert all(f"\n{section}:\n" in printed for section in sections)


@pytest.mark.parametrize(
    "flag", ["--limit", "--member", "--methods", "--case", "--json", "--split", "--column"]
)
def test_a_flag_means_one_thing(flag):
    helps = {p.help for _, command in commands() for p in command.params if flag in p.opts}
    assert len(helps) == 1


def test_no_part_of_a_list_that_is_given_twice_is_lost(cli):
    twice = cli("neighbors", "v.vec", "he", "--among=it", "--among", "she")
    assert (twice.code, twice) == (0, cli("neighbors", "v.vec", "he", "--among", "it,she"))
    for flag in ("--exclude", "--among"):
        twice = cli("recommend", "v.vec", "he", flag, "it", flag, "she")
        assert (twice.code, twice) == (0, cli("recommend", "v.vec", "he", flag, "it,she"))
    Path("stock.csv").write_text("item,stock\nshe,0\nit,2\n")
    assert "sold out" in cli("recommend", "v.vec", "he", "--among=it", "--among=stock.csv").err
    stopped = cli(
        "count", "news.txt", "york,is,big", "--stop-words=en", "--stop-words=york,", "--json"
    )
    assert json.loads(stopped.out)["missing"] == ["york", "is"]


def test_caveats_go_to_standard_error_beside_a_table(cli):
    ran = cli("count", "news.txt", "york", "yak", "--csv")
    assert ran.out.startswith("word,count")
    assert "'yak'" in ran.err
