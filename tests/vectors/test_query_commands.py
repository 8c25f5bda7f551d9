import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest

import wordvane as wv

ROYALS = {
    "king": (2, 1),
    "queen": (2, -1),
    "prince": (1, 1),
    "princess": (1, -1),
    "man": (0, 1),
    "woman": (0, -1),
}


@pytest.fixture
def royals(tmp_path):
    wv.save(wv.Vectors(ROYALS, list(ROYALS.values())), tmp_path / "royals.safetensors")
    return tmp_path / "royals.safetensors"


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_neighbors_as_table_json_and_csv(cli, royals):
    assert cli("neighbors", royals, "king", "-k", 1).out.split()[-2:] == ["prince", "0.949"]
    found = json.loads(cli("neighbors", royals, "king", "-k", 1, "--json").out)
    assert found == [{"word": "prince", "similarity": pytest.approx(0.9486833)}]
    assert records(cli("neighbors", royals, "king", "--csv").out)[0]["word"] == "prince"


def test_all_exports_every_word(cli, royals):
    rows = records(cli("neighbors", royals, "--all", "-k", 2, "--csv").out)
    assert [row["word"] for row in rows] == [word for word in ROYALS for _ in range(2)]
    assert [rows[0][key] for key in ("rank", "neighbor")] == ["1", "prince"]


def test_analogy_and_similarity(cli, royals):
    for method in ("add", "mul"):
        ran = cli("analogy", royals, "man", "woman", "prince", "--method", method, "--json")
        assert json.loads(ran.out)[0]["word"] == "princess"
    terms = ("--positive", "woman", "--negative", "man", "--json")
    assert json.loads(cli("neighbors", royals, "prince", *terms).out)[0]["word"] == "princess"
    ran = cli("similarity", royals, "King", "queen", "--json")
    assert json.loads(ran.out)["similarity"] == pytest.approx(0.6)
    assert "'King' as 'king'" in ran.err


def test_among_reads_a_list_and_notes_its_unknown_words(cli, royals, tmp_path):
    (tmp_path / "list.csv").write_bytes(b"\xef\xbb\xbfid;word\r\n1;Woman\r\n2;duke\r\n3;queen\r\n")
    ran = cli("neighbors", royals, "king", "--among", tmp_path / "list.csv", "--csv")
    assert [row["word"] for row in records(ran.out)] == ["queen", "woman"]
    assert "'duke'" in ran.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["neighbors", "kng"], "Close spellings: 'king'"),
        (["neighbors"], "--all"),
        (["neighbors", "king", "--json", "--csv"], "one form"),
        (["similarity", "King", "man", "--case", "exact"], "'King' is not in"),
        (["analogy", "man", "woman", "king", "--method", "x"], "method must be"),
    ],
)
def test_mistakes_are_one_message(cli, royals, arguments, cause):
    ran = cli(arguments[0], royals, *arguments[1:])
    assert (ran.code, ran.out, ran.err.count("\n")) == (1, "", 1)
    assert cause in ran.err


def test_words_stay_text_in_terminals_and_spreadsheets(cli, tmp_path):
    path = tmp_path / "odd.safetensors"
    wv.save(wv.Vectors(["a", "=1+1", "\x1b[31m[b]"], np.tri(3)), path)
    assert "\\x1b[31m[b]" in cli("neighbors", path, "a").out
    assert records(cli("neighbors", path, "a", "--csv").out)[0]["word"] == "'=1+1"


def test_a_query_imports_nothing_heavy(royals):
    script = (
        "import sys\nfrom wordvane.cli import main\n"
        "try: main()\nfinally: print(*sys.modules, file=sys.stderr)"
    )
    command = [sys.executable, "-c", script, "neighbors", royals, "king"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "prince" in ran.stdout
    assert not {"numba", "pyarrow", "scipy", "sklearn", "matplotlib"} & set(ran.stderr.split())
