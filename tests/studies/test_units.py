"""Studies whose unit is a speaker, and studies reopened from their folder."""

import json

import numpy as np
import pandas as pd
import pytest

import wordvane as wv
from benchmarks.planted_topics import speeches
from wordvane.studies.document_draws import resamples, splits

pytestmark = pytest.mark.filterwarnings("ignore:With only")


def read(table):
    return wv.Corpus(pd.DataFrame(table), column="text", keep_columns=True, min_count=1)


@pytest.fixture(scope="module")
def table():
    return speeches(8, 6, np.random.default_rng(0))


def test_a_resample_draws_whole_units():
    units = np.array([2, 0, 1, 2, 0, 2, 3])
    for sample in resamples(units, 20, 0):
        times = np.bincount(sample.draw(), minlength=7)
        assert (times == times[[1, 2, 0, 6]][units]).all()
        assert times[[1, 2, 0, 6]].sum() == 4


def test_a_shuffle_deals_whole_units_and_a_unit_of_both_sides_swaps_them():
    units = np.array([0, 0, 1, 2, 2, 2, 3, 4, 4, 5])  # The first five documents are old.
    samples, seen = splits(units, 5, 200, 0), set()
    for old, new in zip(samples[::2], samples[1::2], strict=True):
        assert sorted([*old.draw(), *new.draw()]) == list(range(10))
        is_old = np.isin(range(10), old.draw())
        assert is_old[[0, 3, 7]].tolist() == is_old[[1, 4, 8]].tolist()
        assert (is_old[4] != is_old[5], is_old[[0, 2, 6, 7, 9]].sum()) == (True, 2)
        seen.add(tuple(is_old))
    assert len(seen) == 2 * 10


def test_intervals_cover_only_when_speakers_are_the_unit():
    """The truth is the mean over fresh speakers. benchmarks/studies.py does this at length."""
    # Unlike skip-gram's, an SVD's training adds no noise that would hide the speakers' habits.
    model, rng = wv.SVD(dim=8, window=3), np.random.default_rng(1)
    pairs = {at: (f"t{at % 8}_{at // 8}", f"t{(at + 1) % 8}_{4 + at // 8}") for at in range(32)}
    corpora = [read(speeches(6, 16, rng)) for _ in range(15)]
    fresh = [wv.train(corpus, model, seed=at, threads=1) for at, corpus in enumerate(corpora[3:])]
    truth = np.mean([[v.similarity(*pair) for pair in pairs.values()] for v in fresh], axis=0)

    def coverage(unit):
        studies = (wv.bootstrap(corpus, model, runs=10, unit=unit) for corpus in corpora[:3])
        found = (zip(study.intervals(pairs).intervals, truth, strict=True) for study in studies)
        return np.mean([[each.low <= value <= each.high for each, value in f] for f in found])

    assert coverage("speaker") > 0.93
    with pytest.warns(wv.WordvaneWarning, match="share values of 'speaker'"):
        assert coverage(None) < 0.8


def test_unequal_units_count_as_fewer(table):
    sizes = np.array([34, *[2] * 7])
    corpus = read(table | {"speaker": np.repeat(range(8), sizes)})
    study = wv.bootstrap(corpus, wv.SVD(dim=8), runs=3, unit="speaker")
    assert study.effective_units == 2
    assert study.similarity("t0_0", "t1_0").degrees_of_freedom == pytest.approx(1 / (1 / 2 + 1))


def test_speakers_habits_are_no_change_when_speakers_are_shuffled(model):
    corpus = read(speeches(8, 24, np.random.default_rng(0)))
    sides = [corpus.select({"speaker": range(at, at + 4)}) for at in (0, 4)]

    def discoveries(unit):
        found = wv.compare(*sides, model, unit=unit)
        return sum(change.q_value < 0.1 for change in found.changes)

    assert discoveries("speaker") == 0
    assert discoveries("document") > 20


def test_a_bootstrap_reopens_with_its_unit(table, model, tmp_path):
    study = wv.bootstrap(read(table), model, runs=3, unit="speaker", checkpoint=tmp_path / "a")
    opened = wv.open_study(tmp_path / "a")
    assert (opened.unit, opened.units, opened.documents) == ("speaker", 8, 48)
    found = opened.similarity("t0_0", "t1_0")
    assert found == study.similarity("t0_0", "t1_0")
    assert found.standard_error == pytest.approx(np.std(found.values, ddof=1) * (8 / 7) ** 0.5)
    assert "3 resamples of the 8 units of speaker" in found.methods
    assert found.citations[0].startswith("Antoniak")
    for other, unit, cause in [
        (table, "document", "unit was speaker, and is now None"),
        (table | {"speaker": np.arange(48) % 8}, "speaker", "units_hash"),
    ]:
        with pytest.raises(wv.WordvaneError, match=cause):
            wv.bootstrap(read(other), model, runs=3, unit=unit, checkpoint=tmp_path / "a")


@pytest.mark.parametrize("study", ["bootstrap", "compare"])
@pytest.mark.parametrize(
    "labels",
    [
        [str(number) for number in range(6, 14)],
        [f"{month} 2020" for month in ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug"]],
    ],
)
def test_a_study_resumes_with_units_that_were_sorted_as_text(table, tmp_path, study, labels):
    def run(prefix, size, folder):
        corpus = read(table | {"speaker": [prefix + labels[at] for at in table["speaker"]]})
        how = {"model": wv.SVD(dim=4), "unit": "speaker", "checkpoint": tmp_path / folder}
        if study == "bootstrap":
            return wv.bootstrap(corpus, runs=size, **how).similarity("t0_0", "t1_0").values
        halves = [[prefix + label for label in labels[at::2]] for at in (0, 1)]
        sides = [corpus.select({"speaker": half}) for half in halves]
        return wv.compare(*sides, controls=size, **how).changes

    # With a letter before them, the labels are sorted as be60183 sorted the plain ones.
    run("x", 2, "old")
    record = tmp_path / "old" / "study.json"
    record.write_text(record.read_text().replace("units_hash", "the units' hash"))
    assert run("", 3, "old") == run("x", 3, "whole") != run("", 3, "new")


def test_a_comparison_reopens_as_it_was_asked(table, model, tmp_path):
    sides = [read(table).select({"speaker": range(at, at + 4)}) for at in (0, 4)]
    how = {"unit": "speaker", "controls": 2, "by": "overlap", "labels": ("a", "b")}
    found = wv.compare(*sides, model, checkpoint=tmp_path, **how)
    assert wv.open_study(tmp_path).to_dict() == found.to_dict()
    assert "2 random splits of the 8 units of speaker" in found.methods
    assert [each.split(",")[0] for each in found.citations] == [
        "Dubossarsky",
        "Hamilton",
        "Mikolov",
    ]
    (tmp_path / "shuffle-002-new.safetensors").unlink()
    assert wv.open_study(tmp_path).controls == 0
    (tmp_path / "new.safetensors").unlink()
    with pytest.raises(wv.WordvaneError, match="unfinished"):
        wv.open_study(tmp_path)


def test_a_reopened_comparison_keeps_to_each_sides_vocabulary(table, tmp_path):
    corpus = wv.Corpus(table, column="text", keep_columns=True, max_vocab=60)
    sides = corpus.split("speaker", bins=[0, 4, 8]).values()
    found = wv.compare(*sides, wv.SVD(dim=8), controls=0, checkpoint=tmp_path)
    assert wv.open_study(tmp_path).changes == found.changes


def test_a_track_reopens_under_its_labels_and_in_their_order(corpus, tmp_path):
    parts = {"pre": corpus, "a/b": corpus, "U.S.": corpus}
    wv.track(parts, len, model=wv.SVD(dim=4), runs=2, unit="document", checkpoint=tmp_path)
    assert list(wv.open_study(tmp_path)) == list(parts)
    (tmp_path / "track.json").write_text("[")
    with pytest.raises(wv.WordvaneError, match="damaged"):
        wv.open_study(tmp_path)
    (tmp_path / "track.json").unlink()  # as release 0.1 left the folder
    assert list(wv.open_study(tmp_path)) == ["U.S.", "a/b", "pre"]


def test_mistakes_name_their_cause(table, model, tmp_path):
    gap = read(table | {"speaker": [None, *table["speaker"][1:]]})
    for call, cause in [
        (lambda: wv.bootstrap(gap, model, unit="speaker"), "speaker is missing for 1 of 48"),
        (lambda: wv.bootstrap(gap, model, unit="author"), "'speaker'"),
        (lambda: wv.bootstrap(gap.select({"speaker": 1}), model, unit="speaker"), "only one"),
        (lambda: wv.open_study(tmp_path), "holds no study"),
        (lambda: wv.open_study(tmp_path / "absent"), "not a folder"),
    ]:
        with pytest.raises(wv.WordvaneError, match=cause):
            call()


def test_the_command_compares_two_groups_of_a_table(table, cli, tmp_path):
    pd.DataFrame(table).to_csv(file := str(tmp_path / "speeches.csv"), index=False)
    how = ("--column", "text", "--dim", "8", "--epochs", "1", "--controls", "2", "--json")
    ran = cli("compare", file, "--split", "speaker=0,4,8", "--unit", "speaker", *how)
    found = json.loads(ran.out)
    assert (found["unit"], found["units"], found["controls"]) == ("speaker", 8, 2)
    assert "must give two groups" in cli("compare", file, "--split", "speaker", *how).err
    assert "or one corpus and --split" in cli("compare", file).err
