"""Defaults for logs and graph walks, in which even the median item is common.

They repeat the same pairs of items many times, so they need fewer epochs than text. With more, the
vectors memorize single pairs, and items of one group are no longer neighbours.
"""

import numpy as np

from wordvane.corpus.stream import TokenStream, blocks
from wordvane.util.arrays import Integers

_LEAST_MEDIAN_COUNT = 30  # text's is 10 to 15
_STOP_WORD_SHARE = 0.02  # of the tokens; "the" has about 0.05
_SAMPLED_WORDS = 256
_EPOCHS_IF_ALL_NEW = 70
_LEAST_USES, _MOST_USES = 200, 1000  # of the median item, in a whole run
_LEAST_TOKENS = 400_000  # in a whole run: less is too little to learn from, however it repeats


def is_repetitive(counts: Integers) -> bool:
    return bool(np.median(counts) >= _LEAST_MEDIAN_COUNT)


def has_stop_words(counts: Integers) -> bool:
    """Without them, subsampling only thins out the items that most need to be predicted."""
    return bool(counts.max() > _STOP_WORD_SHARE * counts.sum())


def most_epochs(stream: TokenStream, counts: Integers) -> float:
    """The passes of skip-gram after which training only overfits."""
    first, median = max(0, (len(counts) - _SAMPLED_WORDS) // 2), float(np.median(counts))
    share = _share_of_new_pairs(stream, first, min(len(counts), first + _SAMPLED_WORDS))
    uses = np.clip(_EPOCHS_IF_ALL_NEW * share**2 * median, _LEAST_USES, _MOST_USES)
    return float(max(uses / median, _LEAST_TOKENS / counts.sum()))


def _share_of_new_pairs(stream: TokenStream, first: int, last: int) -> float:
    """Of some words' uses, the share that is followed by a word for the first time."""
    pairs, uses = np.zeros(0, np.int64), 0
    for block in blocks(stream):
        at = np.flatnonzero((block[:-1] >= first) & (block[:-1] < last) & (block[1:] >= 0))
        pairs = np.union1d(pairs, block[at].astype(np.int64) << 32 | block[at + 1])
        uses += len(at)
    return len(pairs) / uses if uses else 1.0
