import dataclasses
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_hex

import wordvane as wv
from wordvane import bias, viz
from wordvane.vectors.core import with_fields
from wordvane.viz.drawing import style


def row_names(ax):
    return [text.get_text() for text in ax.get_yticklabels()]


def marked(ax, marker):
    """Each row's name, with the value that this marker shows for it."""
    points = [xy for line in ax.lines if line.get_marker() == marker for xy in line.get_xydata()]
    return {row_names(ax)[round(y)]: x for x, y in points}


def test_weat_scores_show_each_words_score(planted, trial):
    result = bias.weat(planted, trial)
    ax = viz.weat_scores(result)
    for marker, role in ("ox", "sy"):
        assert marked(ax, marker) == {s.word: s.score for s in result.scores if s.role == role}


@pytest.mark.parametrize("alternative", ["greater", "less"])
def test_the_coloured_tail_is_the_p_value(planted, trial, alternative):
    result = bias.weat(planted, trial, alternative=alternative)
    bars = viz.permutations(result).patches
    tail = [bar for bar in bars if to_hex(bar.get_facecolor()) == style.ORANGE.lower()]
    assert sum(bar.get_height() for bar in bars) == pytest.approx(1)
    assert sum(bar.get_height() for bar in tail) == pytest.approx(result.p_value)


def test_forest_shows_effects_intervals_and_skipped_tests(audit):
    ax = viz.forest(audit.battery, after=audit.battery_after)
    for marker, lines, battery in zip(
        "os", ax.collections, (audit.battery, audit.battery_after), strict=True
    ):
        assert list(marked(ax, marker).values()) == [battery.results[0].effect_size]
        assert tuple(lines.get_segments()[0][:, 0]) == battery.results[0].interval
    assert ax.texts[-1].get_text() == "Skipped for lack of words: weat7"


def test_a_battery_that_ran_nothing_says_why(planted):
    with pytest.raises(wv.WordvaneError, match=r"No test ran.*weat7"):
        viz.forest(bias.battery(planted, "weat7"))


def test_leanings_show_before_and_after(planted, fair, concept):
    direction, words = bias.direction(planted, concept), ["w1", "w2", "w3", "w4"]
    with pytest.warns(wv.WordvaneWarning, match="'nope', 'w5'") as caught:
        ax = viz.leanings(direction, [*words, "nope", "w5"], after=fair.subset(words))
    assert len(caught) == 1
    assert marked(ax, "o") == pytest.approx(direction.project(words).projections)
    assert marked(ax, "s") == pytest.approx(dict.fromkeys(words, 0), abs=1e-6)


def test_probes_stand_beside_chance_and_placebos(audit):
    ax = viz.probes(audit)
    for marker, field in (("o", "before"), ("s", "after"), ("|", "chance")):
        assert list(marked(ax, marker).values()) == [getattr(p, field) for p in audit.probes]
    assert [bar.get_x() for bar in ax.patches] == [p.placebo_low for p in audit.probes]


@pytest.mark.parametrize("by", ["cosine", "overlap"])
def test_changes_show_the_top_words_with_their_neighbours(planted, fair, by):
    comparison = wv.compare(planted, fair, by=by, labels=("then", "now"))
    top = comparison.changes[:4]
    ax = viz.changes(comparison, top=4)
    assert marked(ax, "o") == {change.word: getattr(change, by) for change in top}
    assert ax.texts[0].get_text() == "Neighbours in then"
    assert ax.texts[1].get_text().startswith(top[0].old_neighbors[0])

    controlled = [c._replace(chance_cosine=0.9, chance_overlap=0.9, q_value=0.02) for c in top]
    ax = viz.changes(dataclasses.replace(comparison, changes=controlled, controls=5))
    assert list(marked(ax, "s").values()) == [0.9] * 4
    assert ax.texts[1].get_text() == "0.020"


def test_trend_spaces_years_by_value_and_names_in_order(planted, fair, trial):
    track = wv.track({1900: planted, 1910: fair, 2000: planted}, trial)
    ax = viz.trend(track)
    assert ax.lines[0].get_xydata().tolist() == [[int(p.label), p.value] for p in track.points]
    drawn = [tuple(segment[:, 1]) for segment in ax.collections[0].get_segments()]
    assert drawn == [(point.low, point.high) for point in track.points]

    ax = viz.trend(wv.track({"z": planted, "a": fair}, {"k": ("he", "w1"), "q": ("she", "w1")}))
    assert [text.get_text() for text in ax.get_xticklabels()] == ["z", "a"]
    assert [text.get_text() for text in ax.get_legend().texts] == ["k", "q"]


@pytest.mark.parametrize(
    "plot", ["weat_scores", "permutations", "forest", "probes", "changes", "trend", "report"]
)
def test_vectors_in_place_of_a_result_say_where_one_comes_from(planted, plot):
    with pytest.raises(wv.WordvaneError, match=r"must come from (bias|wordvane)\."):
        getattr(viz, plot)(planted)


def test_words_stay_text_in_every_svg(planted, concept, trial, awkward, tmp_path):
    few, result = awkward[:4], bias.weat(planted, trial)
    trained = with_fields(planted, metadata={"loss": [1.0]})
    plots = [
        (viz.scatter(planted, {word: [word] for word in awkward}), awkward * 2),
        (viz.word_axes(planted, ["he"], x=few[:2], y=few[2:]), few),
        (viz.word_axes(planted, awkward, x=("he", "she")), awkward),
        (viz.arrows(planted, [few[:2], few[2:]]), few),
        (viz.heatmap(planted, few), few * 2),
        (viz.loss(dict.fromkeys(awkward, trained)), awkward),
        (viz.weat_scores(result), awkward + few),
        (viz.permutations(result), few[:2]),
        (viz.forest(bias.battery(planted, trial)), [*few, trial.name]),
        (viz.leanings(bias.direction(planted, concept), awkward), awkward),
        (viz.changes(wv.compare(planted, planted, words=few[:2], labels=few[2:])), few),
        (viz.trend(wv.track(dict.fromkeys(few[:2], planted), few[2:])), few),
    ]
    for ax, words in plots:
        viz.save(ax, tmp_path / "plot.svg")
        shown = " ".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
        assert all(shown.count(word) >= words.count(word) for word in words)


def test_control_characters_do_not_break_an_svg(tmp_path):
    viz.save(viz.scatter(wv.Vectors(["a\x01b", "c\nd"], np.eye(2))), tmp_path / "plot.svg")
    shown = list(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert {"a\\x01b", "c\\nd"} <= set(shown)


def test_files_repeat_exactly_and_a_pdf_embeds_truetype(planted, tmp_path):
    for name in ("a.pdf", "b.pdf", "a.svg", "b.svg"):
        viz.save(viz.scatter(planted, ["he", "she", "king"]), tmp_path / name)
    for kind in ("pdf", "svg"):
        assert (tmp_path / f"a.{kind}").read_bytes() == (tmp_path / f"b.{kind}").read_bytes()
    assert b"/CIDFontType2" in (tmp_path / "a.pdf").read_bytes()
