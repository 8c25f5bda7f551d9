"""Reopening a study from its folder, without the corpus."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.io.files import PathLike, read_text
from wordvane.studies.bootstrapping import LEAST_RUNS, from_runs
from wordvane.studies.comparison import ComparisonOptions, Selection, compared
from wordvane.studies.runner import TRACK_ORDER, RunFolder
from wordvane.vectors.core import Vectors, take_rows


def open_study(path: PathLike) -> Any:
    """The result of the `bootstrap` or `compare` that had this folder as its `checkpoint`.

    It holds the runs that are finished, and needs no corpus and no training. A comparison has the
    options of the call that began it. A folder of studies, such as `track` keeps, gives a dict.
    """
    folder = RunFolder(path)
    if not (record := folder.record()):
        if names := _track_folders(folder.path):
            return {unquote(name): open_study(folder.path / name) for name in names}
        what = "holds no study with a finished run" if folder.path.is_dir() else "is not a folder"
        raise WordvaneError(f"{path} {what}. Give the folder that was a study's checkpoint.")
    fits = {name: folder.load(name) for name in folder.names()}
    try:
        if record["study"] == "compare" and "old" in fits and "new" in fits:
            options = ComparisonOptions(**record.get("options", {}))
            sides = (_own_vocabulary(fits[side]) for side in ("old", "new"))
            return compared(Selection(options, *sides), fits, record)
        if record["study"] == "bootstrap" and "whole" in fits:
            study = from_runs(record, fits)
            if all(len(each.runs) >= LEAST_RUNS for each in (study, *study.crossed)):
                return study
    except (KeyError, TypeError) as error:
        raise WordvaneError(f"The record of the study in {path} is damaged.") from error
    raise WordvaneError(f"The study in {path} is unfinished. Run it again to finish it.")


def _track_folders(path: Path) -> list[str]:
    """The folders that hold studies, in the order of the track that made them, or else by name."""
    names, file = sorted(each.parent.name for each in path.glob("*/study.json")), path / TRACK_ORDER
    try:
        order = json.loads(read_text(file)) if file.is_file() else []
        return sorted(names, key=[*order, *names].index)
    except (ValueError, TypeError) as error:
        raise WordvaneError(
            f"{file} is damaged. Delete it, to order the studies by name."
        ) from error


def _own_vocabulary(side: Vectors) -> Vectors:
    """A run has the words of both sides. These are its own corpus's, in that corpus's order."""
    assert side.counts is not None
    order, limits = np.lexsort((np.array(side.words), -side.counts)), side.metadata["corpus"]
    return take_rows(side, order[side.counts[order] >= limits["min_count"]][: limits["max_vocab"]])
