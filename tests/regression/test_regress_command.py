import csv
import io
import json

import numpy as np
import pytest

import wordvane as wv
from wordvane import viz
from wordvane.viz.drawing.saving import offscreen_axes

COMMAND = ("regress", "speeches.csv", "v.safetensors", "tax", "--column", "text")


@pytest.fixture(autouse=True)
def files(speeches, vectors, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    speeches.to_csv("speeches.csv", index=False)
    wv.save(vectors, "v.safetensors")


def test_the_command_gives_the_functions_result(cli, fit, corpus, vectors):
    asked = (*COMMAND, "--on", "party,region", "--on", "year", "--unit", "speaker")
    found = json.loads(cli(*asked, "--contrast", "party=R", "--passages", "year", "--json").out)
    assert found["terms"] == fit.to_dict()["terms"]
    assert found["contrast"] == fit.contrast("party=R").to_dict()
    assert len(found["passages"]["passages"]) == 10
    np.save("a.npy", wv.induction_matrix(corpus, vectors))
    rows = list(csv.DictReader(io.StringIO(cli(*asked, "--transform", "a.npy", "--csv").out)))
    assert [float(row["corrected"]) for row in rows] == [term.corrected for term in fit.terms]


def test_selecting_and_plotting(cli, tmp_path):
    how = ("--on", "party", "--baseline", "party=R", "--where", "region=N", "--no-transform")
    ran = cli(*COMMAND, *how, "--neighbors", "party", "--plot", "a.svg", "--plot-words", "b.svg")
    assert "in 8 units of speaker; 95% intervals; against party=R" in ran.out
    assert "against R" in (tmp_path / "a.svg").read_text()
    assert "party=D" in (tmp_path / "b.svg").read_text()


def test_plots_show_the_results_numbers(fit):
    panels = viz.coefficients(fit, ax=offscreen_axes()).figure.axes
    dots = [x for panel in panels for x in panel.lines[0].get_xdata()]
    assert dots == [term.corrected for term in fit.terms]
    assert panels[1].get_xlabel().endswith("per year")
    found = fit.contrast("party=R", k=2)
    ax = viz.nearest_words(found, ax=offscreen_axes())
    first, second, *_ = found.words
    assert [t.get_text() for t in ax.get_yticklabels()[:3]] == ["party=R", first.word, second.word]
    assert list(ax.lines[1].get_xdata()) == [row["party=D"] for row in found.rows()]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--on prty", "'party'"),
        ("--on party --baseline R", "as in party=R"),
        ("--on party --transform v.safetensors", "raw float32"),
        ("--on party --transform absent.npy", "absent.npy"),
        ("--on region --contrast region", "'region=S', 'region=W'"),
        ("--on party --contrast party=X", "has the terms 'party=R'"),
        ("--on party --plot-words a.png", "--contrast"),
        ("--on party --csv --contrast party --passages party", "one table"),
    ],
)
def test_mistakes_are_one_message(cli, arguments, cause):
    ran = cli(*COMMAND, *arguments.split())
    assert (ran.code, ran.out) == (1, "")
    assert cause in ran.err.splitlines()[-1]
