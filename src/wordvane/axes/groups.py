"""Groups of anchors with a word for each pole, such as pairs. Each is used whole or not at all."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from wordvane.errors import WordvaneError, quoted
from wordvane.pickles import public
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import ROUNDING, Lookup

_REVERSED = -0.1  # an agreement below this suggests words in the wrong order


@public
class SkippedGroup(NamedTuple):
    """A group that could not be used, and why."""

    words: list[str]
    reason: str


def whole_groups(
    lookup: Lookup, groups: Iterable[Sequence[str]]
) -> tuple[list[Matches], list[SkippedGroup]]:
    """The groups that have all their words, with vectors that differ; and the others."""
    usable, skipped = [], []
    for group in groups:
        found = lookup.find(group, stems=False)
        if found.missing:
            skipped.append(SkippedGroup(list(group), f"no vector for {quoted(found.missing)}"))
        elif np.ptp(found.units, axis=0).max() <= ROUNDING:
            skipped.append(SkippedGroup(list(group), "the words' vectors do not differ"))
        else:
            usable.append(found)
    return usable, skipped


def required_groups(
    lookup: Lookup, groups: Sequence[Sequence[str]], label: str
) -> tuple[list[Matches], list[SkippedGroup]]:
    """Like `whole_groups`, but a loss is noted, and one group must remain."""
    usable, skipped = whole_groups(lookup, groups)
    if skipped:
        lacking = (word for group in skipped for word in group.words if word in lookup.missing)
        report = f"{listed(skipped)}.{lookup.other_cases(lacking)}"
        if not usable:
            raise WordvaneError(f"None of the {label} can be used: {report}")
        lookup.notes.append(f"Left out {len(skipped):,} of {len(groups):,} {label}: {report}")
    return usable, skipped


def note_reversed(
    lookup: Lookup, groups: Sequence[Matches], agreements: Sequence[float | None], label: str
) -> None:
    """Note the groups that point against the others."""
    both = zip(groups, agreements, strict=True)
    if opposed := ["/".join(group.words) for group, cosine in both if (cosine or 0) < _REVERSED]:
        lookup.notes.append(
            f"Pointing against the other {label}: {quoted(opposed)}. Check their words' order."
        )


def listed(skipped: list[SkippedGroup], most: int = 10) -> str:
    rest = f"; and {len(skipped) - most} more" if len(skipped) > most else ""
    return "; ".join(f"{'/'.join(words)} ({reason})" for words, reason in skipped[:most]) + rest
