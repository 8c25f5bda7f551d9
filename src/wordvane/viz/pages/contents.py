"""Which words the explorer holds, with their neighbours, and their numbers packed as text."""

import base64
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.util.arrays import Floats, Integers, inverse, row_blocks, row_norms, unit_rows
from wordvane.util.progress import progress_bar
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import Words
from wordvane.vectors.vocabulary import Case, is_alphabetical, warn_if_alphabetical
from wordvane.viz.plots.words import known

_NEIGHBORS = 10
WORDS_SAMPLED = 200
_LEAST_BITS, _MOST_BITS = 8, 16
_PLACE_BITS, _COSINE_BITS = 32, 16  # A place on a map is two 16-bit coordinates.
_BITS_A_BYTE = 6  # of base64
# A cosine is stored as the step that holds it. Every edge at which rounding to four places or
# fewer changes is the edge of a step, so the page prints the library's digits.
_COSINE_STEPS = 20_000

NeighborLists = dict[str, dict[str, float]]  # each word's neighbours, with their cosines


class Selection:
    """The `words` that a page should hold as far as it has room, the user's own first."""

    def __init__(
        self, sets: list[Vectors], words: Words | None, include: Words | None, case: Case
    ) -> None:
        first, last = data_of(sets[0]), data_of(sets[-1])
        self._sets, self._is_list = sets, words is not None
        own = [] if include is None else known(sets[0], include, case, compose=False).spellings
        if words is None:
            rest = [first.words[row] for row in first.commonest(None).tolist()]
        else:
            rest = known(sets[0], words, case, compose=False).spellings
        asked = dict.fromkeys(own + rest)
        listed = asked if self._is_list else own
        if lacking := [word for word in listed if word not in last.vocabulary.rows]:
            warn(f"Left out, as the second set lacks them: {quoted(lacking, 50)}.")
        self.words = [word for word in asked if word in last.vocabulary.rows]
        self._own = len(set(own).difference(lacking))
        self._unshared = len(asked) - len(self.words)
        self._unshared += 0 if self._is_list else len(last.words) - len(self.words)
        if not self.words:
            raise WordvaneError("The two sets of vectors have none of these words in common.")
        self.is_sorted = words is None and first.counts is None and is_alphabetical(first.words)
        self.is_limited = first.limited or last.limited

    def holdings(self, count: int, reason: str) -> str:
        """What a page of the first `count` words holds. `reason` says why it holds no more."""
        own, total, sizes = self._own, len(self.words), list(map(len, self._sets))
        if count < own:
            raise WordvaneError(
                f"The page has room for {count:,} of the {own:,} words to include. Allow more "
                "words, or a larger size."
            )
        if count < total:
            warn_if_alphabetical(self.words[own:count] if self.is_sorted else [])
            listed = f"{own:,} listed word{'s' * (own > 1)} and " if own else ""
            which = "first" if self._is_list or self.is_sorted else "commonest"
            held = f"{listed}the {which} {count - own:,} of {total:,} words"
            held += f"; {total - count:,} were left out{reason}"
        elif self._is_list:
            held = f"the {count:,} words asked for"
        else:
            held = f"{'' if self.is_limited or count < max(sizes) else 'all '}{count:,} words"
        text = f"The page holds {held}."
        if self._unshared:
            text += f" Left out because only one set has them: {self._unshared:,} more."
        if self.is_limited:
            text += f" Only the file's first {max(sizes):,} words were read."
        return text


class Contents:
    """The first `words` that fit in `size` bytes, and the `others` that are their neighbours."""

    def __init__(
        self, sets: list[Vectors], words: list[str], size: int, maps: int, progress: bool | None
    ) -> None:
        room, numbers = size * _BITS_A_BYTE, sum(each.dim for each in sets)
        extras = len(sets) * (_PLACE_BITS * maps + _NEIGHBORS * _COSINE_BITS)
        word_bits = numbers * _LEAST_BITS + extras
        words = words[: max(0, room // word_bits)]
        self._lists = [_neighbor_lists(each, words, progress) for each in sets]
        # A word also costs the spellings that it is the first to need: its own and its neighbours'.
        spelled, spelling_bits = set[str](), []
        for word in words:
            new = {word}.union(*(lists[word] for lists in self._lists)) - spelled
            spelled |= new
            spelling_bits.append(_BITS_A_BYTE * sum(map(_bytes_in_page, new)))
        self.index_bits = 1 + len(spelled).bit_length()
        word_bits += len(sets) * _NEIGHBORS * self.index_bits
        totals = np.cumsum(np.add(spelling_bits, word_bits))
        if not (count := int(np.count_nonzero(totals <= room))):
            raise WordvaneError("No word fits in the page. Allow a larger size.")
        # More words matter more than more digits, which get only the room that is left.
        spare = int(room - totals[count - 1]) // (count * numbers)
        self.bits = min(_MOST_BITS, _LEAST_BITS + spare)
        self.words = words[:count]
        found = [other for lists in self._lists for word in self.words for other in lists[word]]
        self.others = list(dict.fromkeys(self.words + found))[count:]

    def neighbors(self, number: int) -> dict[str, Any]:
        """One set's lists, as places in `words` followed by `others`, where -1 is none."""
        place_of = {word: at for at, word in enumerate(self.words + self.others)}
        places, cosines = np.full((2, len(self.words), _NEIGHBORS), -1.0)
        for at, found in enumerate(self._lists[number][word] for word in self.words):
            places[at, : len(found)] = [place_of[word] for word in found]
            cosines[at, : len(found)] = list(found.values())
        steps = np.floor(cosines * _COSINE_STEPS).clip(max=_COSINE_STEPS - 1)
        words = packed(places, self.index_bits)
        return {"k": _NEIGHBORS, "words": words, "cosines": packed(steps, _COSINE_BITS)}


def rounded(units: Floats, bits: int) -> Integers:
    """Each row stretched to fill the integers' range. Cosines do not need the scale."""
    scale = (2 ** (bits - 1) - 1) * inverse(np.abs(units).max(axis=1))
    return np.rint(units * scale[:, None]).astype(np.int16)


def packed(integers: np.ndarray, bits: int) -> str:
    """Signed whole numbers of `bits` each, highest bit first, as base64."""
    flat, parts = integers.ravel(), []
    for block in row_blocks(len(flat), 32):  # Each block is a whole number of bytes.
        digits = np.unpackbits(flat[block].astype(">i4").view(np.uint8)).reshape(-1, 32)
        parts.append(np.packbits(digits[:, -bits:]).tobytes())
    return base64.b64encode(b"".join(parts)).decode("ascii")


def rounding_errors(units: Floats, integers: Integers) -> list[float]:
    """A bound on any cosine's error, and the largest errors of sampled cosines and positions."""
    stored = unit_rows(integers.astype(np.float32))
    # |u'v' - uv| <= |u' - u| + |v' - v| for unit vectors.
    bound = 2 * row_norms(stored - units).max()
    sample = np.unique(np.linspace(0, len(units) - 1, WORDS_SAMPLED).astype(int))
    cosines = units[sample] @ units.T
    largest = np.abs(stored[sample] @ stored.T - cosines).max()
    # Poles such as he and she are close, which makes their axis the more sensitive to rounding.
    poles = np.where(cosines < 0.8, cosines, -1).argmax(axis=1)
    rough, exact = (unit_rows(each[sample] - each[poles]) @ each.T for each in (stored, units))
    return [bound, largest, np.abs(rough - exact).max()]


def _neighbor_lists(vectors: Vectors, words: list[str], progress: bool | None) -> NeighborLists:
    """The library's own neighbours, found in the whole vocabulary. A zero vector has none."""
    lists: NeighborLists = {word: {} for word in words}
    asked = data_of(vectors).match(words, "exact").words
    with progress_bar("Finding neighbours", len(asked), progress) as report:
        for block in row_blocks(len(asked), 1024):
            for row in vectors.neighbors_batch(asked[block], _NEIGHBORS, case="exact").records():
                lists[row["word"]][row["neighbor"]] = row["similarity"]
            report(block.stop)
    return lists


def _bytes_in_page(word: str) -> int:
    text = word if word.isalnum() else htmlsafe_json_dumps(word, ensure_ascii=False)[1:-1]
    return len(text.encode("utf-8", "backslashreplace")) + len('"",')
