"""Files of format version 1, which every release must open. Never write them again.

Those of vectors and checkpoints are with their own tests.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import wordvane as wv

HERE = Path(__file__).parent
TEXTS = [f"New York has {animal} and {animal}" for animal in ("cats", "dogs", "émus")] * 10
MODEL = wv.SkipGram(dim=2, epochs=1, sample=0, learning_rate=0.05)


def test_a_saved_corpus_opens_whole():
    stored = wv.Corpus.open(HERE / "version-1.corpus")
    assert stored.words == ("and", "has", "new_york", "cats", "dogs", "émus")
    assert stored.counts.tolist() == [30, 30, 30, 20, 20, 20]
    assert stored.phrases.rows() == [{"phrase": "new_york", "count": 30, "score": None, "pass": 0}]
    assert wv.cooccurrences(stored, window=1).toarray().tolist() == [
        [0, 0, 0, 20, 20, 20],
        [0, 0, 30, 10, 10, 10],
        [0, 30, 0, 0, 0, 0],
        [20, 10, 0, 0, 0, 0],
        [20, 10, 0, 0, 0, 0],
        [20, 10, 0, 0, 0, 0],
    ]


@pytest.mark.filterwarnings("ignore:.*exact duplicates")
def test_a_study_goes_on_from_its_finished_runs(tmp_path):
    folder = shutil.copytree(HERE / "version-1-study", tmp_path / "study")
    study = wv.bootstrap(TEXTS, MODEL, runs=3, checkpoint=folder)
    assert len(study.runs) == 3
    assert study.runs[1].words == ("and", "has", "new", "york", "cats", "dogs", "émus")
    np.testing.assert_allclose(
        study.runs[1].matrix,
        [
            [-0.76497, -0.86279],
            [-0.90801, -0.69912],
            [-0.44956, -0.63534],
            [-0.38877, -0.9379],
            [-0.63514, -0.61386],
            [-0.68305, -0.45977],
            [-0.18482, -0.4303],
        ],
        atol=1e-5,
    )
    assert (folder / "study.json").read_text("utf-8") == (
        HERE / "version-1-study/study.json"
    ).read_text("utf-8")
