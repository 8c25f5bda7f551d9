"""Rules that hold for every command that they apply to."""

import pytest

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
