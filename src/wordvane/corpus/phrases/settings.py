"""What phrases to look for, and the table of those that were found."""

import dataclasses
import numbers
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.kinds import is_table
from wordvane.inputs.words import as_list, as_words
from wordvane.pickles import public
from wordvane.text.phrases import JOINER, Phrase, PhraseJoiner
from wordvane.util.results import Row, TabularResult
from wordvane.util.validation import one_of, real_number, whole_number

MAX_PASSES = 8
MAX_PHRASE_TOKENS = 64

# The same words as gensim's, so that equal settings give equal phrases.
_ENGLISH = "a an and at by for from in of on or the to with without"
_THRESHOLDS = {"mikolov": 10.0, "npmi": 0.5}


@public
@dataclasses.dataclass(frozen=True, kw_only=True)
class Phrases:
    """How a corpus finds phrases, such as `new_york`, and joins each into one word.

    Args:
        scoring: `"mikolov"`, (count(a b) - min_count) / (count(a) count(b)) times the number of
            distinct words and pairs; or `"npmi"`, normalised pointwise mutual information.
        threshold: The score that a phrase must exceed: by default 10, or 0.5 for NPMI.
        min_count: Rarer pairs are never phrases.
        passes: Each pass can join the phrases of the last. With 0, only `include` is joined.
        connectors: Words that may stand inside a phrase without counting in its score, as in
            `bank_of_america`: a list, or `"english"`.
        include: Phrases of your own, joined before any others: strings, token lists, or the path
            of a file that lists them.
    """

    scoring: str = "mikolov"
    threshold: float | None = None
    min_count: int = 5
    passes: int = 1
    connectors: Iterable[str] = ()
    include: Iterable[Any] | os.PathLike[str] = ()

    def __post_init__(self) -> None:
        default = _THRESHOLDS[one_of("The phrase scoring", self.scoring, _THRESHOLDS)]
        threshold = default if self.threshold is None else self.threshold
        if self.scoring == "mikolov":
            real_number("The phrase threshold", threshold)
        elif not (isinstance(threshold, numbers.Real) and -1 <= threshold < 1):
            raise WordvaneError(
                f"With NPMI the phrase threshold must be from -1 to below 1, not {threshold!r}."
            )
        include = _own_phrases(self.include)
        settled = {
            "threshold": float(threshold),
            "min_count": whole_number("The phrases' min_count", self.min_count),
            "passes": whole_number("passes", self.passes, 0 if include else 1, MAX_PASSES),
            "connectors": _connector_words(self.connectors),
            "include": include,
        }
        vars(self).update(settled)


def as_settings(phrases: Any) -> Phrases | PhraseJoiner | None:
    if phrases is None or isinstance(phrases, bool):
        return Phrases() if phrases else None
    if isinstance(phrases, PhraseJoiner):
        return phrases if any(phrases.passes) else None
    if isinstance(phrases, Phrases):
        return phrases
    include = _own_phrases(phrases)
    return Phrases(include=include, passes=0) if include else None


def _connector_words(connectors: Any) -> tuple[str, ...]:
    if isinstance(connectors, str) and connectors.isalpha():
        one_of("connectors, unless a list of words,", connectors, ["english"])
        connectors = _ENGLISH.split()
    return tuple(sorted(set(as_words(connectors, "connectors"))))


def _own_phrases(include: Any) -> tuple[Any, ...]:
    if isinstance(include, str | os.PathLike) or is_table(include):
        return tuple(as_words(Path(include) if isinstance(include, str) else include, phrases=True))
    listed = as_list(include)
    if listed is None or not all(isinstance(phrase, Iterable) for phrase in listed):
        raise WordvaneError(
            "phrases must be True, a Phrases, a path, or a list in which each phrase is a string "
            f"or a list of tokens, not {include!r:.60}."
        )
    return tuple(each if isinstance(each, str) else tuple(map(str, each)) for each in listed)


@public
class FoundPhrase(NamedTuple):
    tokens: Phrase
    step: int  # the pass that joins it, or 0 for the user's own
    times: int
    score: float | None


@dataclasses.dataclass(frozen=True, repr=False)
class PhraseTable(TabularResult):
    """The phrases that a corpus joined, the commonest first."""

    _found: tuple[FoundPhrase, ...]
    _most: int | None = None

    def records(self) -> list[Row]:
        """Each phrase, how often it was joined, its score, and its pass (0 for your own)."""
        rows: list[Row] = [
            {"phrase": JOINER.join(tokens), "count": times, "score": score, "pass": step}
            for tokens, step, times, score in self._found
        ]
        return sorted(rows, key=lambda row: (-row["count"], row["phrase"]))[: self._most]

    def to_dict(self) -> dict[str, Any]:
        return {"phrases": self.rows()}

    def summary(self) -> str:
        size = len(self._found)
        is_cut = self._most is not None and self._most < size
        return f"Phrases: {size:,}" + (f", of which the commonest {self._most:,}" if is_cut else "")


def found_in(table: PhraseTable) -> tuple[FoundPhrase, ...]:
    """The phrases in the order in which they are joined."""
    return table._found  # noqa: SLF001 (a field that `to_dict` leaves out)
