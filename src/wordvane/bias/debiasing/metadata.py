"""The record of a debiasing step, which vectors keep under `metadata["debias"]`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from wordvane.axes.anchors import SkippedGroup
from wordvane.vectors.methods_text import DEBIASERS


class DebiasRecord(NamedTuple):
    """What one call of `debias` did. The fields' names are the stored keys."""

    equalized: list[list[str]]
    fit_words: list[str]
    skipped: list[SkippedGroup]
    method: str
    concept: dict[str, Any]
    direction: str
    dimensions_removed: int
    unit_length: bool
    changed: int
    words: list[str] | None  # None if all unprotected words were changed
    protected: list[str]
    missing: list[str]
    substituted: dict[str, str]
    subwords: bool
    case: str
    seed: int
    previous: dict[str, Any] | None  # the stored record of the step before


def cited_name(method: str) -> str:
    name, work = DEBIASERS[method]
    return f"{name} ({work})" if work else name


def debiasing_steps(metadata: Mapping[str, Any]) -> list[DebiasRecord]:
    """Every step that some vectors' metadata records, earliest first."""
    steps, stored = [], metadata.get("debias")
    while stored:
        skipped = [SkippedGroup(**group) for group in stored["skipped"]]
        steps.append(DebiasRecord(**stored | {"skipped": skipped}))
        stored = stored["previous"]
    return steps[::-1]
