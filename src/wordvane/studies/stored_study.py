"""Reopening a study from its folder, without the corpus."""

from itertools import count, takewhile
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.io.files import PathLike
from wordvane.studies.bootstrapping import LEAST_RUNS, Bootstrap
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
    names = [name for name in folder.names() if name.startswith("run-")]
    if "whole" not in folder or len(names) < LEAST_RUNS:
        raise _unfinished(folder, "bootstrap")
    runs = tuple(folder[name] for name in sorted(names, key=len))
    facts = (record["documents"], record["seed"], record["unit"], record.get("units"))
    return Bootstrap(folder["whole"], runs, *facts)


def _comparison(folder: RunFolder, record: dict[str, Any]) -> Comparison:
    pairs = (
        [f"shuffle-{at:03}-old", f"shuffle-{at:03}-new"] if at else ["old", "new"] for at in count()
    )
    names = [
        name
        for pair in takewhile(lambda pair: all(n in folder for n in pair), pairs)
        for name in pair
    ]
    if not names:
        raise _unfinished(folder, "comparison")
    # One shuffle alone is no control.
    fits = [folder[name] for name in (names[:2] if len(names) == 4 else names)]
    options = ComparisonOptions(**record.get("options", {}))
    return compared(options, options.select(*map(_own_vocabulary, fits[:2])), fits, record)


def _own_vocabulary(side: Vectors) -> Vectors:
    """A run has the words of both sides. These are its own corpus's, in that corpus's order."""
    assert side.counts is not None
    order = np.lexsort((np.array(side.words), -side.counts))
    return take_rows(side, order[side.counts[order] >= side.metadata["corpus"]["min_count"]])


def _unfinished(folder: RunFolder, study: str) -> WordvaneError:
    return WordvaneError(f"The {study} in {folder.path} is unfinished. Run it again to finish it.")
