"""Distinct words, kept as bytes: a Python string each would take four times the memory."""

import dataclasses
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.kernels import tokenizing
from wordvane.util.arrays import Integers
from wordvane.util.validation import require_memory

SPACE = bytes([tokenizing.SPACE_BYTE])
LINE = bytes([tokenizing.LINE_BYTE])
DOCUMENT = bytes([tokenizing.DOCUMENT_BYTE])
UNCHANGED = np.arange(256, dtype=np.uint8)
MAX_DISTINCT_WORDS = 1_000_000_000

_PEAK_BYTES_A_WORD = 150


@dataclasses.dataclass(frozen=True)
class PackedWords:
    """Words in UTF-8, each followed by `SPACE`."""

    text: Integers
    offsets: Integers

    @classmethod
    def from_text(cls, text: Integers) -> "PackedWords":
        return cls(text, np.r_[0, np.flatnonzero(text == tokenizing.SPACE_BYTE) + 1])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, ids: Integers) -> "PackedWords":
        offsets = np.r_[0, np.cumsum(self.offsets[ids + 1] - self.offsets[ids])]
        text = np.empty(offsets[-1], np.uint8)
        tokenizing.gather_words(self.text, self.offsets, ids.astype(np.int64, copy=False), text)
        return PackedWords(text, offsets)

    def strings(self, ids: Integers) -> list[str]:
        return list(map(bytes.decode, self.take(ids).text.tobytes().split(SPACE)[:-1]))

    def commonest_first(self, counts: Integers) -> Integers:
        """The words that occur, by falling count and then by code points."""
        ids = np.flatnonzero(counts)
        starts, lengths = self.offsets[ids], np.diff(self.offsets)[ids] - 1
        prefixes = np.zeros(len(ids), np.uint64)
        for place in range(8):
            prefixes <<= np.uint64(8)
            prefixes |= self.text.take(starts + place, mode="clip") * (lengths > place)
        del starts, lengths
        order = np.argsort(prefixes)
        ids, prefixes = ids[order], prefixes[order]
        # Only words that begin alike need the slower comparison of all their bytes.
        alike = prefixes[1:] == prefixes[:-1]
        tied = np.flatnonzero(np.r_[alike, False] | np.r_[False, alike])
        vocabulary = self.take(ids[tied]).text.tobytes().split(SPACE)
        ids[tied] = ids[tied][sorted(range(len(tied)), key=vocabulary.__getitem__)]
        return ids[np.argsort(-counts[ids], kind="stable")]


class Split(NamedTuple):
    """A block of text as tokens, of which some may not have their numbers yet."""

    block: Integers
    ends: Integers
    tokens: Integers
    unknown: int


class Lexicon:
    """Numbers words in the order in which they first come, and counts them."""

    def __init__(self) -> None:
        self.size = 0
        self._slots = np.full(16, -1, np.int32)
        self._keys: Integers = np.zeros(0, np.uint64)
        self._offsets: Integers = np.zeros(1, np.int64)
        self._text: Integers = np.zeros(8, np.uint8)
        self._counts: Integers = np.zeros(0, np.int64)

    @property
    def words(self) -> PackedWords:
        return PackedWords(self._text[: self._offsets[self.size]], self._offsets[: self.size + 1])

    @property
    def counts(self) -> Integers:
        return self._counts[: self.size]

    def split(self, text: bytes, translation: Integers = UNCHANGED) -> Split:
        """Split text that ends with a separator. Threads may split at once, between `add`s."""
        block = np.empty(len(text) + 8, np.uint8)
        ends, tokens = np.empty(len(text) + 2, np.int32), np.empty(len(text), np.int32)
        size, unknown = tokenizing.look_up(
            np.frombuffer(text, np.uint8), translation, block, ends, tokens, self._table()
        )
        return Split(block, ends, tokens[:size], unknown)

    def add(self, split: Split) -> Integers:
        """Count a block's words, and give all its tokens."""
        self._reserve(self.size + split.unknown, self._offsets[self.size] + len(split.block))
        self.size = tokenizing.add_unknown(
            split.block, split.ends, split.tokens, self._table(), self._counts, self.size
        )
        return split.tokens

    def number(self, words: Iterable[str] | PackedWords) -> Integers:
        """The ids of some words, none of them empty. New ones are added with a count of zero."""
        if isinstance(words, PackedWords):
            cuts = np.r_[words.offsets[: -1 : 1 << 16], len(words.text)]
            texts = (words.text[cut].tobytes() for cut in map(slice, cuts[:-1], cuts[1:]))
            ids = np.concatenate([self.add(self.split(text)).copy() for text in texts])
        else:
            ids = self.add(self.split(SPACE.join(map(str.encode, words)) + SPACE)).copy()
        np.subtract.at(self._counts, ids, 1)
        return ids

    def _table(self) -> tokenizing.Table:
        return self._slots, self._keys, self._offsets, self._text

    def _reserve(self, words: int, text_bytes: int) -> None:
        if words > len(self._keys):
            cure = "Remove ids, numbers and other one-off strings from the text."
            if words > MAX_DISTINCT_WORDS:
                raise WordvaneError(f"The corpus has over a billion distinct words. {cure}")
            require_memory(words * _PEAK_BYTES_A_WORD, f"{words:,} distinct words", cure)
            room = words * 3 // 2
            self._keys, self._counts = _grown(self._keys, room), _grown(self._counts, room)
            self._offsets = _grown(self._offsets, room + 1)
        if text_bytes > len(self._text):
            self._text = _grown(self._text, text_bytes * 3 // 2)
        if 2 * words > len(self._slots):
            self._slots = np.full(1 << (2 * words).bit_length(), -1, np.int32)
            tokenizing.fill_slots(self._keys[: self.size], self._slots)


def _grown(array: Integers, size: int) -> Integers:
    grown = np.zeros(size, array.dtype)
    grown[: len(array)] = array
    return grown
