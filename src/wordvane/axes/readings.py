"""One number of a result, in the form in which a study follows it through many models."""

import dataclasses
import math


@dataclasses.dataclass(frozen=True)
class Reading:
    """A measure's value on one set of vectors. A result gives its own from `readings()`."""

    name: str
    value: float
    interval: tuple[float, float] | None = None
    resampled: str | None = None  # what that interval varies
    bounds: tuple[float, float] = (-math.inf, math.inf)  # the lowest and highest possible value
    words: tuple[str, ...] = ()  # the words that were measured, as they were asked for
    missing: tuple[str, ...] = ()
    substituted: dict[str, str] = dataclasses.field(default_factory=dict)
    is_part: bool = False  # one of a result's words or tests, whose name it always keeps
    is_effect_size: bool = False  # a difference divided by a standard deviation
    poles: tuple[str, str] | None = None  # the first word of each, for a position on an axis
    reliability: float | None = None  # of that axis
    sentences: tuple[str, ...] = ()  # for a methods paragraph
