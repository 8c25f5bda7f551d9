import csv
import io
import json
import re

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
    assert "against R" in (tmp_path / "a.svg").read_text("utf-8")
    assert "party=D" in (tmp_path / "b.svg").read_text("utf-8")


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
        ("--on party+ ", "on takes columns"),
        ("--on party --vary window=wide", "window=3,6,12"),
        ("--on party --axis cut0:fair0 --dictionary cut0", "not both"),
        ("--on party --plot-words a.png", "--contrast"),
        ("--on party --csv --contrast party --passages party", "one table"),
    ],
)
def test_mistakes_are_one_message(cli, arguments, cause):
    ran = cli(*COMMAND, *arguments.split())
    assert (ran.code, ran.out) == (1, "")
    assert cause in ran.err.splitlines()[-1]


def test_signed_effects_and_their_follow_ups(cli, corpus, vectors, tmp_path):
    asked = (
        "--on",
        "party * year",
        "--axis",
        "tone=cut0,cut1:fair0,fair1",
        "--means",
        "party,year",
    )
    asked += ("--test", "party", "--vary", "window=3", "--vary", "transform=fitted,none")
    asked += ("--vary", "window=6")
    pictures = ("--plot", "a.svg", "--plot-means", "b.svg", "--plot-vary", "c.svg")
    found = json.loads(cli(*COMMAND, *asked, *pictures, "--json").out)
    axis = wv.Axis(vectors, ["cut0", "cut1"], ["fair0", "fair1"])
    fit = wv.regress(corpus, vectors, "tax", on="party * year", along=axis)
    assert found["terms"] == fit.to_dict()["terms"]
    assert found["means"]["rows"] == fit.means(["party", "year"]).rows()
    assert found["test"]["rows"] == fit.test("party").rows()
    assert found["vary"]["rows"] == fit.vary(window=[3, 6], transform=[None, False]).rows()
    for name in "abc":
        assert re.search("←.fair0.*cut0.→", (tmp_path / f"{name}.svg").read_text("utf-8"), re.S)


def test_many_words_whole_documents_and_a_papers_forms(cli):
    def table(*arguments):
        return list(csv.DictReader(io.StringIO(cli(*arguments, "--on", "party", "--csv").out)))

    each = table(*COMMAND, "unlisted", "--each")
    assert [row["target"] for row in each] == ["tax", "unlisted"]
    assert {"p_holm", "unit", "units", "uses"} <= set(each[0])
    assert [row["target"] for row in table(*COMMAND, "any=any1,any2")] == ["any", "tax"]
    (scores,) = table(*COMMAND[:3], *COMMAND[4:], "--dictionary", "cut*")
    assert (scores["unit"], scores["uses"], float(scores["low"]) > 0) == ("speaker", "60", True)
    ran = cli(*COMMAND, "--on", "party", "--unit", "document", "--latex", "--methods", "--bibtex")
    assert ran.out.startswith(r"\begin{tabular}")
    assert "tested on 60 documents" in ran.err
    assert "@article{bell2002" in ran.err


def test_the_figures_show_means_and_each_specification(corpus, vectors, axis):
    fit = wv.regress(corpus, vectors, "tax", on="party * year", along=axis)
    means = fit.means("party")
    ax = viz.means(means, ax=offscreen_axes())
    assert list(ax.lines[0].get_xdata()) == [row["estimate"] for row in means.rows()]
    means = fit.means(["party", "year"])
    ax = viz.means(means, ax=offscreen_axes())
    assert ax.lines[1].get_xydata().tolist() == [
        [r["year"], r["estimate"]] for r in means.rows()[5:]
    ]
    varied = fit.vary(window=[2, 4, 8])
    rows = sorted((r for r in varied.rows() if r["term"] == "year"), key=lambda r: r["estimate"])
    above, below = viz.specification_curve(varied, "year", ax=offscreen_axes()).figure.axes
    assert [line.get_ydata()[0] for line in above.lines[:3]] == [row["estimate"] for row in rows]
    assert [rows[line.get_xdata()[0]]["window"] for line in below.lines[:3]] == [2, 4, 8]
