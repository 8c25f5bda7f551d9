"""The same regression under other reasonable settings."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.regression.follow_ups import FollowUp, shared_fields
from wordvane.regression.question import Question
from wordvane.regression.targets import Fitted, fit_targets, term_rows
from wordvane.regression.transform import mismatch
from wordvane.training.settings import MAX_WINDOW
from wordvane.util.results import Row
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, data_of, require_vectors
from wordvane.vectors.methods_text import vector_sentences


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Specifications(FollowUp):
    """A regression's terms under each of `count` combinations of the `settings` that are named."""

    settings: tuple[str, ...]
    count: int
    level: float
    caveats: tuple[str, ...]

    def summary(self) -> str:
        return "\n".join([f"{self._heading()}, under {self.count} settings", *_ranges(self.rows())])


def vary(fitted: Fitted, window: Any, vectors: Any, transform: Any) -> Specifications:
    question = fitted.question
    if window is None and vectors is None and transform is None:
        raise WordvaneError("Give vary the settings to try, as in vary(window=[3, 6, 12]).")
    if not question.targets and (window is not None or transform is not None):
        raise WordvaneError("Documents' scores have no window or transform. Vary their vectors.")
    if vectors is not None and not (isinstance(vectors, Mapping) and vectors):
        raise WordvaneError('Give the vectors by name, as in vectors={"glove": glove, "own": own}.')
    rows, caveats, tried = [], [], []
    for setting, varied in _settings(question, window, vectors, transform):
        refitted = fit_targets(varied)
        tried.append(setting)
        rows += [setting | row for row in term_rows(refitted.terms)]
        caveats += [caveat for caveat in refitted.caveats if caveat not in fitted.caveats]
    values = {name: dict.fromkeys(str(each[name]) for each in tried) for name in tried[0]}
    listed = "; ".join(f"{name} {', '.join(own)}" for name, own in values.items())
    sentences = [f"The regression was repeated under {len(tried)} settings ({listed})."]
    facts = question.corpus.describe()
    for name, own in (vectors or {}).items():
        if own is not question.vectors:
            made = " ".join(vector_sentences(data_of(own), corpus=facts))
            sentences.append(f"For the vectors {name}: {made}")
    caveats = list(dict.fromkeys(caveats))
    return Specifications(
        settings=tuple(values),
        count=len(tried),
        level=question.level,
        caveats=tuple(caveats),
        **shared_fields(fitted, rows, [*sentences, *_ranges(rows), *caveats]),
    )


def _settings(
    question: Question, windows: Any, vectors: Mapping[str, Vectors] | None, transforms: Any
) -> Iterator[tuple[Row, Question]]:
    """Each combination's labels, and its question."""
    windows = [question.window] if windows is None else np.ravel(windows).tolist()
    windows = list(dict.fromkeys(whole_number("window", each, 1, MAX_WINDOW) for each in windows))
    if not windows:
        raise WordvaneError("The list of windows is empty.")
    choices = (vectors or {"": question.vectors}).items(), windows, _named(transforms).items()
    for (name, own), window, (label, transform) in itertools.product(*choices):
        require_vectors(own)
        if transforms is None:
            # The regression's own matrix serves only where it fits. Elsewhere another is fitted.
            fits = own is question.vectors and not mismatch(question.matrix, own, window)
            is_given = question.transform_kind == "given"
            transform = (question.matrix if fits else None) if is_given else question.transform
        changes = {"vectors": own, "window": window, "transform": transform, "matrix": None}
        varied = dataclasses.replace(question, **changes)
        setting: Row = {"vectors": str(name)} if vectors else {}
        if question.targets:
            setting |= {"window": window, "transform": label or varied.transform_kind}
        yield setting, varied


def _named(transforms: Any) -> dict[str, Any]:
    if transforms is None:
        return {"": None}
    if isinstance(transforms, Mapping) and transforms:
        return {str(name): each for name, each in transforms.items()}
    if not isinstance(transforms, list | tuple) or not transforms:
        raise WordvaneError(
            "Give the transforms as a list, such as [None, False] for a fitted one and none, or "
            "by name in a mapping."
        )
    return {
        "fitted" if each is None else "none" if each is False else f"given {number}": each
        for number, each in enumerate(transforms, 1)
    }


def _ranges(rows: list[Row]) -> list[str]:
    """For each term, a sentence on how far its estimate and its p-value move."""
    terms: dict[str, list[Row]] = {}
    for row in rows:
        target = f" for {row['target']}" if "target" in row else ""
        terms.setdefault(row["term"] + target, []).append(row)
    sentences = []
    for name, own in terms.items():
        parts = []
        if estimates := [row["estimate"] for row in own if "estimate" in row]:
            parts.append(f"the estimate ran from {min(estimates):.2g} to {max(estimates):.2g}")
        key = "p_holm" if "target" in own[0] else "p_value"
        if p_values := [row[key] for row in own if row[key] is not None]:
            small = sum(p < 0.05 for p in p_values)
            parts.append(
                f"{'p' if key == 'p_value' else 'the corrected p'} ran from {min(p_values):.2g} to "
                f"{max(p_values):.2g}, below 0.05 in {small} of {len(own)}"
            )
        sentences += [f"For {name}, {' and '.join(parts)}."] if parts else []
    return sentences
