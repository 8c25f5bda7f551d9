"""Splitting UTF-8 bytes into words, and numbering the words through a hash table.

The table is four arrays. `slots` holds word ids, or -1. `keys` holds each word's key, and
`text[offsets[id]:offsets[id + 1]]` its bytes and a closing `SPACE_BYTE`. Byte arrays have eight
spare bytes at their end, since words are read eight bytes at a time.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from wordvane.kernels.compiling import inlined, kernel
from wordvane.util.arrays import Integers

# UTF-8 never uses these three bytes, so a word may hold any character.
LINE_BYTE = 0xFD
SPACE_BYTE = 0xFE
DOCUMENT_BYTE = 0xFF

LINE_END = -1
DOCUMENT_END = -2  # ends a line too
_FIRST_UNKNOWN = -3

Table = tuple[Integers, Integers, Integers, Integers]  # slots, keys, offsets and text

_ONES = np.uint64(2**64 - 1)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_pread: Any = types.ExternalFunction(
    "pread", types.intp(types.intc, types.uintp, types.intp, types.int64)
)


@intrinsic
def _load_eight(_: Any, array: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        pointer_type = context.get_value_type(types.uint64).as_pointer()
        address = builder.bitcast(builder.gep(data, [arguments[1]]), pointer_type)
        return builder.load(address, align=1)

    return types.uint64(array, types.int64), generate


@inlined
def _eight(text: Integers, start: int, stop: int) -> np.uint64:
    """Up to eight bytes, filled out with 0xFF. Every CPU that Numba supports is little-endian."""
    bits = np.uint64(8 * min(stop - start, 8) - 1)
    return _load_eight(text, start) | (_ONES << bits << np.uint64(1))  # type: ignore[call-arg]


@inlined
def _key(text: Integers, start: int, stop: int) -> np.uint64:
    """A short word's own bytes, or a longer one's hash, which no short word can equal."""
    key = _eight(text, start, stop)
    if stop - start <= 8:
        return key
    for at in range(start + 8, stop, 8):
        key *= _GOLDEN
        key ^= (key >> np.uint64(29)) ^ _eight(text, at, stop)
    return key * _GOLDEN | np.uint64(0xFF)


@inlined
def _home(key: np.uint64, slots: Integers) -> int:
    key *= _GOLDEN
    key = (key ^ (key >> np.uint64(32))) * _GOLDEN
    return np.int64(key >> np.uint64(32)) & (len(slots) - 1)  # type: ignore[return-value]


@inlined
def _is_same(block: Integers, start: int, stop: int, word: int, table: Table) -> bool:
    _, _, offsets, text = table
    shift = offsets[word] - start
    if offsets[word + 1] - 1 != stop + shift:
        return False
    difference = np.uint64(0)
    for at in range(start, stop, 8):
        difference |= _eight(block, at, stop) ^ _eight(text, at + shift, stop + shift)
    return not difference


@inlined
def _slot(block: Integers, start: int, stop: int, table: Table) -> int:
    """The slot that holds the word `block[start:stop]`, or the empty one where it belongs."""
    slots, keys, _, _ = table
    key = _key(block, start, stop)
    slot = _home(key, slots)
    while slots[np.uint64(slot)] >= 0:
        word = np.uint64(slots[np.uint64(slot)])
        if keys[word] == key and (
            stop - start <= 8 or _is_same(block, start, stop, np.int64(word), table)
        ):
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def look_up(
    source: Integers,
    translation: Integers,
    block: Integers,
    ends: Integers,
    tokens: Integers,
    table: Table,
) -> tuple[int, int]:
    """Translate `source` into `block` and split it into `tokens`, without changing the table.

    Returns the number of tokens and of unknown words. An unknown word's token holds its place in
    `ends`, for `add_unknown`.
    """
    slots = table[0]
    ends[0] = -1
    found = np.uint64(1)
    for at in range(len(source)):  # No branch, since a word's end cannot be predicted.
        byte = translation[source[at]]
        block[at] = byte
        ends[found] = at
        found += np.uint64(byte >= LINE_BYTE)
    size = unknown = 0
    for place in range(np.int64(found) - 1):
        start, stop = ends[place] + 1, np.int64(ends[place + 1])
        if stop > start:
            word = slots[np.uint64(_slot(block, start, stop, table))]
            tokens[np.uint64(size)] = word if word >= 0 else _FIRST_UNKNOWN - place
            unknown += word < 0
            size += 1
        byte = block[np.uint64(stop)]
        # The \n of a \r\n ends no second line.
        if byte != SPACE_BYTE and not (stop and source[stop - 1] == 13 and source[stop] == 10):
            tokens[size] = LINE_END if byte == LINE_BYTE else DOCUMENT_END
            size += 1
    return size, unknown


@kernel
def add_unknown(
    block: Integers, ends: Integers, tokens: Integers, table: Table, counts: Integers, size: int
) -> int:
    """Number the words that `look_up` did not know, and count all. Returns the table's size."""
    slots, keys, offsets, text = table
    for at in range(len(tokens)):
        if tokens[at] <= _FIRST_UNKNOWN:
            place = _FIRST_UNKNOWN - tokens[at]
            start, stop = ends[place] + 1, np.int64(ends[place + 1])
            slot = _slot(block, start, stop, table)
            if slots[slot] < 0:
                slots[slot] = size
                keys[size] = _key(block, start, stop)
                for step in range(stop - start):
                    text[offsets[size] + step] = block[start + step]
                offsets[size + 1] = offsets[size] + stop - start + 1
                text[offsets[size + 1] - 1] = SPACE_BYTE
                size += 1
            tokens[at] = slots[slot]
        if tokens[at] >= 0:
            counts[np.uint64(tokens[at])] += 1
    return size


@kernel
def fill_slots(keys: Integers, slots: Integers) -> None:
    """Enter every word in an empty array of slots."""
    for word in range(len(keys)):
        slot = _home(keys[word], slots)
        while slots[slot] >= 0:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = word


@kernel
def gather_words(text: Integers, offsets: Integers, words: Integers, gathered: Integers) -> None:
    """Copy the bytes of some words, one after another."""
    size = 0
    for word in words:
        for at in range(offsets[word], offsets[word + 1]):
            gathered[size] = text[at]
            size += 1


@kernel
def read_stretches(
    descriptor: int, positions: Integers, lengths: Integers, tokens: Integers
) -> bool:
    """Fill `tokens` from many places of a file, without the GIL. Only where POSIX's pread is."""
    filled = 0
    for at in range(len(positions)):
        size = 4 * lengths[at]
        if _pread(descriptor, tokens.ctypes.data + np.uint64(filled), size, positions[at]) != size:
            return False
        filled += size
    return True


@kernel
def replace_tokens(
    tokens: Integers,
    replacements: Integers,
    lists: Integers,
    line_end: int,
    row_end: int,
    state: Integers,
    output: Integers,
    origins: Integers,
) -> tuple[int, int, int]:
    """Replace each word, and make one mark of each run of marks.

    A negative replacement `r` stands for the words from `lists[~r]` up to the next -1. `state`
    carries the mark that waits for a word, whether any word has been written, and how many marks
    were a `row_end`. `origins` gets that number for each document begun, since empty ones vanish.
    Returns the numbers of tokens read, tokens written and documents begun.
    """
    waiting, begun, rows = state[0], state[1], state[2]
    size, read, documents = 0, len(tokens), 0
    for at in range(len(tokens)):
        if tokens[at] < 0:
            waiting = min(waiting, line_end if tokens[at] == LINE_END else DOCUMENT_END)
            rows += tokens[at] == row_end
            continue
        word = replacements[np.uint64(tokens[at])]
        if word < 0 and lists[~word] < 0:
            continue
        if waiting < 0:
            output[size] = waiting
            size += begun
            origins[documents] = rows
            documents += waiting == DOCUMENT_END
            waiting = 0
        begun = 1
        if word >= 0:
            output[np.uint64(size)] = word
            size += 1
            continue
        place = ~np.int64(word)
        while lists[place] >= 0:
            output[size] = lists[place]
            size += 1
            place += 1
        if size > 2 * len(tokens):
            read = at + 1
            break
    state[0], state[1], state[2] = waiting, begun, rows
    return read, size, documents


@kernel
def hash_documents(tokens: Integers, running: Integers, hashes: Integers) -> int:
    """Hash the words of each document that ends here. `running[0]` carries an unfinished hash."""
    key, size = running[0], 0
    for token in tokens:
        if token >= 0:
            key = (key + np.uint64(token) + _GOLDEN) * _GOLDEN
            key = (key ^ (key >> np.uint64(29))) * _GOLDEN
            key ^= key >> np.uint64(32)
        elif token == DOCUMENT_END:
            hashes[size] = key
            key, size = np.uint64(0), size + 1
    running[0] = key
    return size
