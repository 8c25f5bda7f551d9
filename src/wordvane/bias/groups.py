"""Finding a concept's groups of words, each of which is used whole or not at all."""

from typing import NamedTuple

import numpy as np

from wordvane.bias.concepts import Concept, Groups
from wordvane.errors import WordvaneError, quoted
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import ROUNDING, Lookup


class SkippedGroup(NamedTuple):
    """A group that could not be used, and why."""

    words: list[str]
    reason: str


def defining_groups(lookup: Lookup, concept: Concept) -> tuple[list[Matches], list[SkippedGroup]]:
    """The usable defining groups, of which there must be one, and the skipped."""
    groups, skipped = whole_groups(lookup, concept.defining)
    if skipped:
        hint = lookup.other_cases(
            word for group in skipped for word in group.words if word in lookup.missing
        )
        report = f"{listed(skipped)}.{hint}"
        if not groups:
            raise WordvaneError(f"No defining group of {concept.name} can be used: {report}")
        lookup.notes.append(f"Skipped among the defining groups of {concept.name}: {report}")
    return groups, skipped


def whole_groups(lookup: Lookup, groups: Groups) -> tuple[list[Matches], list[SkippedGroup]]:
    """The groups that have all their words, with vectors that differ; and the others."""
    usable, skipped = [], []
    for group in groups:
        found = lookup.find(group)
        if found.missing:
            skipped.append(SkippedGroup(list(group), f"no vector for {quoted(found.missing)}"))
        elif np.ptp(found.units, axis=0).max() <= ROUNDING:
            skipped.append(SkippedGroup(list(group), "the words' vectors do not differ"))
        else:
            usable.append(found)
    return usable, skipped


def listed(skipped: list[SkippedGroup], most: int = 10) -> str:
    rest = f"; and {len(skipped) - most} more" if len(skipped) > most else ""
    return "; ".join(f"{'/'.join(words)} ({reason})" for words, reason in skipped[:most]) + rest
