"""What an axis is, and what its results say of it."""

import dataclasses
from functools import cached_property
from typing import Any

from wordvane.axes.anchors import SPLITS, Anchors
from wordvane.util.arrays import Floats
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.vectors.core import data_of
from wordvane.vectors.lookup import Lookup, missing_line
from wordvane.vectors.methods_text import vector_sentences


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class AxisDefinition(Citable, TabularResult):
    """An axis's anchors and direction. `Axis` builds these, and measures with them."""

    name: str
    first: tuple[str, ...]
    second: tuple[str, ...]
    paired: bool
    vector: Floats
    missing: tuple[str, ...]
    substituted: dict[str, str]
    _asked: tuple[list[str], list[str]]
    _anchors: Anchors
    _lookup: Lookup

    @property
    def poles(self) -> tuple[str, str]:
        """The first word of the positive pole, and of the negative."""
        return self.first[0], self.second[0]

    @cached_property
    def reliability(self) -> float | None:
        """The mean cosine between the axes of random halves of the anchors, or None for too few."""
        return self._anchors.reliability()

    def records(self) -> list[Row]:
        """One record for each pair or, for two lists, each word."""
        if self.paired:
            keys, anchors = ("first", "second"), list(zip(self.first, self.second, strict=True))
        else:
            keys = ("word", "pole")
            anchors = [(word, pole) for pole in ("first", "second") for word in getattr(self, pole)]
        return [
            dict(zip(keys, anchor, strict=True), agreement=agreement)
            for anchor, agreement in zip(anchors, self._anchors.agreements(), strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        """The axis as plain data, with the keys of the command line's `--json`."""
        return super().to_dict() | {"reliability": self.reliability, "anchors": self.rows()}

    def summary(self) -> str:
        check = "too few to check" if self.reliability is None else f"{self.reliability:.2f}"
        return (
            f"Axis {self.name}: {self.first[0]} (+) to {self.second[0]} (-), "
            f"from {self._extent()}; reliability {check}{missing_line(self.missing)}"
        )

    def reliability_note(self) -> str:
        """A few words for beside a figure, or none if the anchors are too few."""
        return "" if self.reliability is None else f"Axis reliability {self.reliability:.2f}."

    def definition(self) -> list[str]:
        """The sentences of `methods` on the anchors, without those on the vectors."""
        if self.paired:
            anchors = ", ".join(map("{}/{}".format, self.first, self.second))
        else:
            anchors = f"{', '.join(self.first)} against {', '.join(self.second)}"
        lacking = f" The vectors lack {', '.join(self.missing)}." if self.missing else ""
        check = "These anchors are too few to check the axis's reliability."
        if self.reliability is not None:
            check = (
                f"The axes from two halves of the anchors of {self.name} have a mean cosine of "
                f"{self.reliability:.2f}, over {SPLITS} random splits."
            )
        return [
            f"The axis {self.name} is the difference between the mean unit vectors of two poles "
            f"(Kozlowski et al. 2019), from {self._extent()}: {anchors}.{lacking}",
            check,
        ]

    def method_sentences(self) -> list[str]:
        return [*vector_sentences(data_of(self._lookup.vectors)), *self.definition()]

    def _extent(self) -> str:
        if self.paired:
            return f"{len(self.first):,} pair{'s' * (len(self.first) > 1)} of words"
        return f"{len(self.first):,} and {len(self.second):,} words"
