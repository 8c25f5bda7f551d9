"""Phrases that were joined in training, so that they can be joined again in new text."""

import dataclasses
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from wordvane.errors import WordvaneError

JOINER = "_"

Phrase = tuple[str, ...]


@dataclasses.dataclass(frozen=True)
class PhraseJoiner:
    """The phrases of each pass, as their tokens. A pass joins the tokens that the last one left.

    >>> joiner = PhraseJoiner(((("new", "york"),), (("new_york", "times"),)))
    >>> joiner.join("a new york times".split())
    ['a', 'new_york_times']
    """

    passes: tuple[tuple[Phrase, ...], ...]

    @cached_property
    def _indexes(self) -> list[tuple[frozenset[Phrase], dict[str, int]]]:
        """Each pass's phrases, and the length of the longest that begins with each word."""
        return [
            (frozenset(phrases), {phrase[0]: len(phrase) for phrase in sorted(phrases, key=len)})
            for phrases in self.passes
        ]

    def join(self, tokens: Sequence[str]) -> list[str]:
        """Join phrases from left to right, the longest first."""
        joined = list(tokens)
        for phrases, longest in self._indexes:
            tokens, joined, start = joined, [], 0
            while start < len(tokens):
                stop = min(start + longest.get(tokens[start], 1), len(tokens))
                while stop > start + 1 and tuple(tokens[start:stop]) not in phrases:
                    stop -= 1
                joined.append(JOINER.join(tokens[start:stop]))
                start = stop
        return joined

    def among(self, words: Iterable[str]) -> "PhraseJoiner":
        """Only the phrases that make one of these words, or a part of one."""
        wanted, passes = set(words), list[tuple[Phrase, ...]]()
        for phrases in reversed(self.passes):
            passes.insert(0, tuple(each for each in phrases if JOINER.join(each) in wanted))
            wanted.update(*passes[0])
        return PhraseJoiner(tuple(passes))

    def to_dict(self) -> dict[str, Any]:
        return {"passes": [[list(phrase) for phrase in phrases] for phrases in self.passes]}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "PhraseJoiner":
        with suppress(KeyError, TypeError):
            passes = tuple(tuple(map(tuple, phrases)) for phrases in data["passes"])
            phrases = [phrase for own in passes for phrase in own]
            if all(len(p) > 1 and all(isinstance(word, str) for word in p) for p in phrases):
                return cls(passes)
        raise WordvaneError("The stored phrases are damaged.")
