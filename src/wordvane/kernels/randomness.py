"""Counter-based random numbers, and the tables that turn them into word samples."""

from typing import NamedTuple

import numpy as np

from wordvane.kernels.compiling import inlined, kernel
from wordvane.util.arrays import Floats, Integers

U64 = np.uint64
_GOLDEN = U64(0x9E3779B97F4A7C15)  # 2 ** 64 over the golden ratio


@inlined
def random_bits(key: int, counter: int) -> np.uint64:
    """SplitMix64's output number `counter` (Steele, Lea and Flood 2014).

    Having no state, it gives the same bits whichever thread asks, and in whatever order.
    """
    z = U64(key) + U64(counter) * _GOLDEN
    z = (z ^ (z >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U64(27))) * U64(0x94D049BB133111EB)
    return z ^ (z >> U64(31))


@inlined
def below(bits: np.uint64, bound: int) -> np.int64:
    """A whole number in [0, bound), from the upper 32 bits."""
    return np.int64(((bits >> U64(32)) * U64(bound)) >> U64(32))


class Noise(NamedTuple):
    """How one of `2 ** n` threads draws negatives, so that the threads seldom want the same row.

    A draw picks a run of words of equal weight, and then one of its words. There are so few runs
    that their table stays in the cache.

    Rare words form groups of that many neighbours, whose weights are about equal. In each round
    a group's words are dealt out afresh, and a thread that draws the group gets its own word. A
    fixed deal would let the vectors learn which thread a word belongs to.
    """

    aliases: Integers  # for each run, an alias packed above a threshold
    runs: Integers  # the first word of each, and then the number of words
    first_rare: int = 0
    rare_words: int = 0
    last_thread: int = 0  # 2 ** n - 1
    thread: int = 0
    round_key: int = 0


def noise_of(weights: Floats) -> Noise:
    """For drawing words in proportion to `weights`, with none dealt."""
    starts = np.flatnonzero(np.diff(weights, prepend=-1))
    return Noise(alias_table(np.add.reduceat(weights, starts)), np.append(starts, len(weights)))


@inlined
def draw(noise: Noise, bits: np.uint64) -> np.int64:
    run = below(bits, len(noise.aliases))
    entry = noise.aliases[U64(run)]
    # Masks, for branches here would be mispredicted.
    aliased = -np.int64(np.uint32(bits) >= np.uint32(entry))
    run ^= (run ^ np.int64(entry >> U64(32))) & aliased
    first, stop = noise.runs[U64(run)], noise.runs[U64(run + 1)]
    word = first + below(bits * _GOLDEN, stop - first)  # The product mixes all of the bits anew.
    dealt = noise.last_thread & -np.int64(U64(word - noise.first_rare) < U64(noise.rare_words))
    own = noise.thread + (((word | dealt) * noise.round_key) >> 48)
    return word ^ (word ^ own) & dealt


def thresholds(probabilities: Floats) -> Integers:
    """Probabilities as bounds on 32 random bits."""
    return (np.minimum(probabilities, 1) * (2**32 - 1)).astype(np.uint32)


def alias_table(weights: Floats) -> Integers:
    """Walker's table for drawing in proportion to `weights` in constant time."""
    mass, alias = weights / weights.mean(), np.arange(len(weights))
    _pair_off(mass, alias, np.flatnonzero(mass < 1), np.flatnonzero(mass >= 1))
    return alias.astype(U64) << U64(32) | thresholds(mass)


@kernel
def _pair_off(mass: Floats, alias: Integers, light: Integers, heavy: Integers) -> None:
    donor = 0
    for word in light:
        # A donor that falls below its own share is topped up by the next one.
        while donor < len(heavy) and mass[word] < 1:
            alias[word] = heavy[donor]
            mass[heavy[donor]] -= 1 - mass[word]
            word = heavy[donor]
            donor += mass[word] < 1


@kernel
def select(
    tokens: Integers, position: int, start: int, stop: int, keep: Integers, key: int
) -> tuple[int, int, int]:
    """Drop rare words and subsample common ones, in place.

    `tokens` begins at `position` of the stream, so a token's fate is the same in every chunk that
    sees it. Returns where `start`, `stop` and the end have moved to. End marks stay.
    """
    kept = new_start = new_stop = 0
    for at in range(len(tokens)):
        token = tokens[at]
        tokens[kept] = token
        known = U64(token) < U64(len(keep))
        bound = keep[U64(token) if known else U64(0)]
        kept += (token < 0) | (known & (np.uint32(random_bits(key, position + at)) <= bound))
        new_start = kept if at < start else new_start
        new_stop = kept if at < stop else new_stop
    return new_start, new_stop, kept


@kernel
def swap_words(
    tokens: Integers, partners: Integers, document: int, document_end: int, key: int
) -> None:
    """Exchange words for their partners in a random half of the documents, in place."""
    for at in range(len(tokens)):
        token = tokens[at]
        document += token == document_end
        if 0 <= token < len(partners) and below(random_bits(key, document), 2):
            tokens[at] = partners[token]
