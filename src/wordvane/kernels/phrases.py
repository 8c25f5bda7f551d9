"""Finding and joining phrases in a token stream.

A candidate is a word, any connectors after it, and the next word. Its key is a polynomial hash
of its joined spelling, so `new york` and `new_york` count as one, as they do in gensim.
"""

import numpy as np

from wordvane.kernels.compiling import inlined, kernel
from wordvane.util.arrays import Integers

_BASE = np.uint64(0x9E3779B97F4A7C15)
_UNDERSCORE = np.uint64(ord("_") + 1)


@kernel
def hash_words(text: Integers, offsets: Integers, hashes: Integers) -> None:
    """Each word's hash, and the factor by which appending the word multiplies another hash."""
    for word in range(len(hashes)):
        value, factor = np.uint64(0), _BASE
        for at in range(offsets[word], offsets[word + 1] - 1):
            value = (value + np.uint64(text[at]) + np.uint64(1)) * _BASE
            factor *= _BASE
        hashes[word, 0], hashes[word, 1] = value, factor


@kernel
def list_candidates(
    tokens: Integers,
    starts_before: int,
    longest: int,
    is_connector: Integers,
    hashes: Integers,
    keys: Integers,
    spans: Integers,
) -> int:
    """The key, and the first and last place, of each candidate. Returns how many there are."""
    size, first, key = 0, -1, np.uint64(0)
    for at in range(len(tokens)):
        if tokens[at] < 0:
            first = -1
            continue
        word = np.uint64(tokens[at])
        key = (key + _UNDERSCORE) * hashes[word, 1] + hashes[word, 0]
        if not is_connector[word]:
            if 0 <= first < starts_before and at - first < longest:
                keys[size], spans[size, 0], spans[size, 1] = key, first, at
                size += 1
            first, key = at, hashes[word, 0]
    return size


@inlined
def _slot(table: Integers, key: np.uint64) -> int:
    """The row of `table` that holds `key` and a value above zero, or the empty one for it."""
    slot = np.int64(((key ^ (key >> np.uint64(32))) * _BASE) >> np.uint64(32)) & (len(table) - 1)
    while table[slot, 1] != 0 and table[slot, 0] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot  # type: ignore[return-value]


@kernel
def fill_table(keys: Integers, values: Integers, table: Integers) -> None:
    for at in range(len(keys)):
        slot = _slot(table, keys[at])
        table[slot, 0], table[slot, 1] = keys[at], values[at]


@kernel
def read_table(keys: Integers, table: Integers, values: Integers) -> None:
    """Each key's value, or zero."""
    for at in range(len(keys)):
        values[at] = table[_slot(table, keys[at]), 1]


@kernel
def join_phrases(
    tokens: Integers,
    starts_before: int,
    followers: Integers,
    branches: Integers,
    phrase_at: Integers,
    phrase_words: Integers,
    times: Integers,
) -> tuple[int, int]:
    """Join phrases in place, the longest first. Returns the tokens read and written.

    The phrases form a tree, in which a first word's node is its id plus one. The table `branches`
    leads from `node << 32 | word` to the next node, and `phrase_at` gives a node's phrase, or -1.
    Most look-ups are spared by `followers[first]`, which has bit `second % 64` for each phrase.
    """
    at = size = 0
    while at < starts_before:
        token, stop, phrase = tokens[at], at + 1, -1
        node = np.uint64(0)
        if token >= 0 and at + 1 < len(tokens):
            may_begin = (followers[token] >> np.uint64(tokens[at + 1] & 63)) & np.uint64(1)
            node = may_begin * np.uint64(token + 1)
        for ahead in range(at + 1, len(tokens)):
            if node == 0 or tokens[ahead] < 0:
                break
            node = branches[_slot(branches, node << np.uint64(32) | np.uint64(tokens[ahead])), 1]
            if phrase_at[node] >= 0:
                phrase, stop = phrase_at[node], ahead + 1
        if phrase >= 0:
            token = phrase_words[phrase]
            times[phrase] += 1
        tokens[size] = token
        at, size = stop, size + 1
    return at, size
