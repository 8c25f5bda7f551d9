"""Which words the explorer holds, and with how many bits a number, within its size."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from wordvane.errors import WordvaneError, quoted, warn
from wordvane.util.arrays import Integers
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.vocabulary import Case, is_alphabetical
from wordvane.viz.drawing.lookup import Words, known
from wordvane.viz.pages.neighbor_lists import NEIGHBORS, NeighborLists

LEAST_BITS, MOST_BITS = 8, 16

_PLACE_BITS = 32  # two 16-bit coordinates
_COSINE_BITS = 16


class Budget(NamedTuple):
    """A page's bytes, those that are not data, and its most words and maps of each set."""

    size: int
    overhead: int
    max_words: int | None
    maps: int


class Contents(NamedTuple):
    """The words on the map, their neighbours, and a sentence on what was left out."""

    words: list[str]
    bits: int
    neighbors: NeighborLists
    holdings: str


def choose(
    sets: list[Vectors],
    words: Words | None,
    include: Words | None,
    case: Case,
    budget: Budget,
    progress: bool | None,
) -> Contents:
    first, last = sets[0], sets[-1]
    own = np.zeros(0, np.int64) if include is None else _listed_rows(sets, include, case)
    rest = data_of(first).commonest(None) if words is None else _listed_rows(sets, words, case)
    shared = asked = np.concatenate([own, rest[~np.isin(rest, own)]])
    if last.words != first.words:
        shared = asked[np.array([first.words[row] in last for row in asked.tolist()], bool)]
    if not len(shared):
        raise WordvaneError("The two sets of vectors have none of these words in common.")

    numbers = sum(each.dim for each in sets)

    def word_bytes(bits: int, index_bits: int) -> float:
        extras = _PLACE_BITS * budget.maps + NEIGHBORS * (index_bits + _COSINE_BITS)
        return (numbers * bits + len(sets) * extras) / 6  # Base64 holds six bits in a byte.

    room, wanted = budget.size - budget.overhead, shared[: budget.max_words]
    rows: Integers = wanted[: max(0, int(room / word_bytes(LEAST_BITS, 1)))]
    unranked = words is None and first.counts is None and is_alphabetical(first.words)
    lists = NeighborLists(sets, [first.words[row] for row in rows], progress)
    spellings = np.array([_bytes_in_page(word) for word in lists.words])

    def size(count: int, bits: int) -> float:
        text = spellings[:count].sum() + spellings[lists.others(count)].sum()
        return text + count * word_bytes(bits, lists.index_bits(count))

    # More words matter more than more digits.
    counts = range(1, len(rows) + 1)
    count = bisect_right(counts, float(room), key=lambda count: size(count, LEAST_BITS))
    if not count:
        raise WordvaneError(
            f"No word fits in a page of {budget.size:,} bytes. Allow a larger size."
        )
    if count < len(own):
        raise WordvaneError(
            f"The page has room for {count:,} of the {len(own):,} words to include. Allow more "
            "words, or a larger size."
        )
    finer = range(LEAST_BITS + 1, MOST_BITS + 1) if count == len(wanted) else ()
    bits = LEAST_BITS + len([bits for bits in finer if size(count, bits) <= room])

    is_limited = any(data_of(each).limited for each in sets)
    if count < len(shared):
        if words is None:
            data_of(first).commonest(count)  # warns if the file's order is not by frequency
        which = "commonest" if words is None and not unranked else "first"
        reason = "" if count == budget.max_words else f" to stay within {budget.size / 1e6:.3g} MB"
        listed = f"{len(own):,} listed word{'s' * (len(own) > 1)} and " if len(own) else ""
        holdings = (
            f"The page holds {listed}the {which} {count - len(own):,} of {len(shared):,} words; "
            f"{len(shared) - count:,} were left out{reason}."
        )
    elif words is not None:
        holdings = f"The page holds the {count:,} words asked for."
    elif is_limited or count < max(map(len, sets)):
        holdings = f"The page holds {count:,} words."
    else:
        holdings = f"The page holds all {count:,} words."
    if unshared := len(asked) - len(shared) + (len(last) - len(shared) if words is None else 0):
        holdings += f" Left out because only one set has them: {unshared:,} more."
    if is_limited:
        holdings += f" Only the file's first {max(map(len, sets)):,} words were read."
    if unranked:  # Labels go to the first words, which would all begin with A.
        lists.shuffle(count)
    return Contents(lists.words[:count], bits, lists, holdings)


def _listed_rows(sets: list[Vectors], words: Words, case: Case) -> Integers:
    """The first set's rows of a user's words, of which any that the second lacks are named."""
    found = known(sets[0], words, case, compose=False)
    is_shared = np.array([word in sets[-1] for word in found.spellings])
    if lacking := np.compress(~is_shared, found.spellings).tolist():
        warn(f"Left out, as the second set lacks them: {quoted(lacking, 50)}.")
    return found.rows[is_shared]


def _bytes_in_page(word: str) -> int:
    text = word if word.isalnum() else htmlsafe_json_dumps(word, ensure_ascii=False)[1:-1]
    return len(text.encode("utf-8", "backslashreplace")) + len('"",')
