"""Counterfactual training: which words change places."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from wordvane.corpus import CorpusData
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.pairs import as_pairs
from wordvane.util.arrays import Integers
from wordvane.vectors.vocabulary import Vocabulary, Word


def checked_pairs(swap: Iterable[Sequence[Word]]) -> list[list[str]]:
    """Pairs of words, from plain pairs or from anything with a `swap` list, as a concept has."""
    pairs = [list(pair) for pair in as_pairs(getattr(swap, "swap", swap), "swap")]
    _refuse_repeats(word for pair in pairs for word in pair)
    return pairs


def find_partners(pairs: list[list[str]], corpus: CorpusData) -> Integers:
    """Each word's partner, or the word itself."""
    vocabulary = Vocabulary(corpus.words, corpus.tokenizer, corpus.phrase_joiner)
    rows = [[vocabulary.find(word, "auto") for word in pair] for pair in pairs]
    usable = np.array([pair for pair in rows if None not in pair], np.int32)
    skipped = ["/".join(pair) for pair, found in zip(pairs, rows, strict=True) if None in found]
    if not len(usable):
        raise WordvaneError(f"The vocabulary lacks a word of every swap pair: {quoted(skipped)}.")
    if skipped:
        warn(f"Swap pairs skipped, as the vocabulary lacks a word of each: {quoted(skipped)}.")
    _refuse_repeats(vocabulary.words[row] for row in usable.ravel())
    partners = np.arange(len(vocabulary.words), dtype=np.int32)
    partners[usable] = usable[:, ::-1]
    return partners


def _refuse_repeats(words: Iterable[str]) -> None:
    if repeated := [word for word, count in Counter(words).items() if count > 1]:
        raise WordvaneError(
            f"A word may occur only once in the swap pairs, unlike {quoted(repeated)}. "
            "Keep one pair for it."
        )
