import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wordvane as wv
from wordvane import viz
from wordvane.viz.drawing.saving import offscreen_axes

ANGLES = np.linspace(0.2, 3, 200)
VECTORS = wv.Vectors(
    ["up", "down", *(f"w{at}" for at in range(200))],
    np.r_[[[1, 0], [-1, 0]], np.c_[np.cos(ANGLES), np.sin(ANGLES)]],
)
AXIS = wv.Axis(VECTORS, "up", "down")


def scored(keep=True, **columns):
    """Sixteen speakers with their own habits and ten texts each."""
    rng = np.random.default_rng(0)
    places = np.repeat(rng.integers(30, 150, 16), 10) + rng.integers(0, 20, (5, 160))
    texts = [" ".join(f"w{at}" for at in own) for own in places.T]
    table = pd.DataFrame({"text": texts, "speaker": [f"s{at // 10}" for at in range(160)]})
    corpus = wv.Corpus(table.assign(**columns), column="text", keep_columns=keep, min_count=1)
    return wv.score_documents(VECTORS, corpus, {"height": AXIS})


def drawn(result, **options):
    ax = viz.scores(result, ax=offscreen_axes(), **options)
    spans = [segment for each in ax.collections for segment in each.get_segments()]
    return ax, np.array(spans), " ".join(text.get_text() for text in ax.texts)


def t_interval(values):
    return stats.ttest_1samp(values, 0).confidence_interval()


def test_a_groups_interval_is_over_its_inferred_units():
    result = scored(party=np.repeat(["D", "R"], 80))
    first = result.table.to_pandas().query("party == 'D'")
    ax, spans, note = drawn(result, by="party")
    assert spans[0, :, 0] == pytest.approx(t_interval(first.groupby("speaker").height.mean()))
    assert "95% intervals, by speaker" in note
    assert drawn(result, by="Party")[1] == pytest.approx(spans)
    assert ax.get_xlabel().split() == ["←", "down", "(mean", "cosine)", "up", "→"]
    assert drawn(result, by="party", unit="document")[1][0, :, 0] == pytest.approx(
        t_interval(first.height)
    )


def test_answers_of_one_word_are_no_copies_of_each_other():
    table = {"text": ["up"] * 9 + ["down", "up"] + ["down"] * 9, "side": [*"a" * 10, *"b" * 10]}
    corpus = wv.Corpus(table, column="text", keep_columns=True)
    spans = drawn(wv.score_documents(VECTORS, corpus, AXIS), by="side")[1]
    assert spans[:, :, 0].mean(axis=1) == pytest.approx([0.8, -0.8])


@pytest.mark.parametrize("is_date", [False, True])
def test_means_run_over_time_with_a_line_for_each_group(is_date):
    years = np.random.default_rng(1).permutation(160) + 1850
    times = pd.to_datetime([f"{year}-03-04" for year in years]) if is_date else years
    result = scored(when=times, party=np.repeat(["D", "R"], 80))
    assert len(drawn(result, by="when")[1]) == 6
    ax, spans, note = drawn(result, by=["party", "when"], bins=[1850, 1900, 2000])
    assert [text.get_text() for text in ax.get_legend().texts] == ["D", "R"]
    assert (len(spans), "10 in no group are left out" in note) == (4, True)


def test_there_is_no_interval_where_the_unit_cannot_be_known():
    _, spans, note = drawn(scored(["party"], party=np.repeat(["D", "R"], 80)), by="party")
    assert (len(spans), "'speaker' were not kept" in note) == (0, True)


def test_mistakes_name_their_cause():
    result = scored()
    for options, cause in [
        ({"measure": "width"}, "'height'"),
        ({"by": "party"}, "speaker"),
        ({"by": "speaker", "bins": [0, 1]}, "numbers or dates"),
    ]:
        with pytest.raises(wv.WordvaneError, match=cause):
            drawn(result, **options)


def test_groups_of_one_time_do_not_hide_each_others_intervals():
    result = scored(year=np.tile([1900, 1950, 2000, 2010], 40), party=np.repeat(["D", "R"], 80))
    spans = drawn(result, by=["year", "party"])[1]
    assert len(set(spans[:, 0, 0])) == 8
