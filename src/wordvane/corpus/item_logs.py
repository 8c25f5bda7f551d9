"""Telling a log of items from text, since the two need other defaults."""

import re

import numpy as np

from wordvane.corpus.data import CorpusData
from wordvane.text.tokenizer import came_as_tokens

_SAMPLED_WORDS = 1000
_STOP_WORD_SHARE = 0.05  # of the tokens, which "the" reaches and hardly any product
_LEAST_SPARSE_ITEMS = 1000
_LEAST_SPARSE_SHARE = 0.02  # of the events


def holds_ids(corpus: CorpusData) -> bool:
    """Whether a corpus is an event log, or most of its words look like the ids or names of items.

    In token lists such a word has a digit or a space. In text it must begin with a digit.
    """
    if corpus.origin.get("group_by") is not None:
        return True
    words = corpus.tokens.words.strings(np.arange(min(len(corpus.tokens.counts), _SAMPLED_WORDS)))
    mark = re.compile(r"[\d ]" if came_as_tokens(corpus.origin, corpus.tokenizer) else r"^\d")
    return 2 * sum(bool(mark.search(word)) for word in words) > len(words)


def is_sparse_log(corpus: CorpusData, min_count: int) -> bool:
    """Whether `min_count` would cost a log many events, whose items could not be recommended."""
    counts = corpus.tokens.counts
    if len(counts) < _LEAST_SPARSE_ITEMS or not holds_ids(corpus):
        return False
    if corpus.origin.get("group_by") is None and counts[0] > _STOP_WORD_SHARE * counts.sum():
        return False  # text whose words were numbered
    return bool(counts[counts < min_count].sum() > _LEAST_SPARSE_SHARE * counts.sum())
