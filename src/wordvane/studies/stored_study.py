"""Reopening a study from its folder, without the corpus."""

from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.io.files import PathLike
from wordvane.studies.bootstrapping import LEAST_RUNS, Bootstrap, from_runs
from wordvane.studies.comparison import compared
from wordvane.studies.comparison_result import Comparison
from wordvane.studies.run_folder import RunFolder
from wordvane.studies.word_selection import ComparisonOptions
from wordvane.vectors.core import Vectors, take_rows


def open_study(path: PathLike) -> Any:
    """The result of the `bootstrap` or `compare` that had this folder as its `checkpoint`.

    It holds the runs that are finished, and needs no corpus and no training. A comparison has the
    options of the call that began it. A folder of studies, such as `track` keeps, gives a dict.
    """
    folder = RunFolder(path)
    if (record := folder.record()) is None:
        if parts := sorted(file.parent for file in folder.path.glob("*/study.json")):
            return {part.name: open_study(part) for part in parts}
        what = "holds no study" if folder.path.is_dir() else "is not a folder"
        raise WordvaneError(f"{path} {what}. Give the folder that was a study's checkpoint.")
    try:
        return {"bootstrap": _bootstrap, "compare": _comparison}[record["study"]](folder, record)
    except (KeyError, TypeError) as error:
        if isinstance(error, WordvaneError):
            raise
        raise WordvaneError(f"The record of the study in {path} is damaged.") from error


def _bootstrap(folder: RunFolder, record: dict[str, Any]) -> Bootstrap:
    if "whole" in folder:
        study = from_runs(record, {name: folder[name] for name in folder.names()})
        if all(len(each.runs) >= LEAST_RUNS for each in (study, *study.crossed)):
            return study
    raise _unfinished(folder, "bootstrap")


def _comparison(folder: RunFolder, record: dict[str, Any]) -> Comparison:
    if "old" not in folder or "new" not in folder:
        raise _unfinished(folder, "comparison")
    fits = {name: folder[name] for name in folder.names()}
    options = ComparisonOptions(**record.get("options", {}))
    selection = options.select(_own_vocabulary(fits["old"]), _own_vocabulary(fits["new"]))
    return compared(options, selection, fits, record)


def _own_vocabulary(side: Vectors) -> Vectors:
    """A run has the words of both sides. These are its own corpus's, in that corpus's order."""
    assert side.counts is not None
    order = np.lexsort((np.array(side.words), -side.counts))
    return take_rows(side, order[side.counts[order] >= side.metadata["corpus"]["min_count"]])


def _unfinished(folder: RunFolder, study: str) -> WordvaneError:
    return WordvaneError(f"The {study} in {folder.path} is unfinished. Run it again to finish it.")
