"""The words that a corpus's joined phrases are made of."""

import dataclasses
from weakref import WeakKeyDictionary

import numpy as np

from wordvane.corpus.data import CorpusData
from wordvane.corpus.phrases.settings import found_in
from wordvane.corpus.stream import spread
from wordvane.text.phrases import JOINER
from wordvane.util.arrays import Integers
from wordvane.vectors.vocabulary import Vocabulary


@dataclasses.dataclass(frozen=True, eq=False)
class PhraseParts:
    """Token `t` is the words `words[bounds[t]:bounds[t + 1]]`. Without phrases both are empty."""

    vocabulary: Vocabulary  # the corpus's tokens, then the words that occur only in phrases
    words: Integers
    bounds: Integers

    def of(self, token: int) -> list[int]:
        if token >= len(self.bounds) - 1:
            return [token]
        return list(self.words[self.bounds[token] : self.bounds[token + 1]].tolist())

    def lengths(self, tokens: Integers) -> Integers | None:
        """How many words each token has, or None if there are no phrases. An end mark has one."""
        return np.r_[np.diff(self.bounds), 1, 1][tokens] if len(self.bounds) else None

    def split(self, tokens: Integers) -> tuple[Integers, Integers | None]:
        """The words of some tokens and, if there are phrases, the bounds of each token in them."""
        if (lengths := self.lengths(tokens)) is None:
            return tokens, None
        owners, places = spread(self.bounds[tokens.clip(0)], lengths)
        words = np.where(tokens[owners] < 0, tokens[owners], self.words[places])
        return words, np.r_[0, np.cumsum(lengths)]


_KNOWN: WeakKeyDictionary[CorpusData, PhraseParts] = WeakKeyDictionary()


def phrase_parts(corpus: CorpusData) -> PhraseParts:
    if corpus not in _KNOWN:
        _KNOWN[corpus] = _find_parts(corpus)
    return _KNOWN[corpus]


def _find_parts(corpus: CorpusData) -> PhraseParts:
    if corpus.phrases is None:
        return PhraseParts(corpus.vocabulary, *[np.zeros(0, np.int64)] * 2)
    joined = {JOINER.join(phrase.tokens): phrase.tokens for phrase in found_in(corpus.phrases)}
    ids = dict(corpus.vocabulary.rows)

    def words_of(token: str) -> list[int]:
        if token in joined:
            return [word for part in joined[token] for word in words_of(part)]
        return [ids.setdefault(token, len(ids))]

    parts = list(map(words_of, corpus.all_words))
    words = np.array([word for own in parts for word in own], np.int64)
    bounds = np.r_[0, np.cumsum(list(map(len, parts)))]
    return PhraseParts(Vocabulary(tuple(ids), corpus.tokenizer), words, bounds)
