"""Joining phrases in a token stream, one pass after another."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from wordvane.corpus.lexicon import Lexicon
from wordvane.corpus.phrases.collocations import find_collocations, hash_table
from wordvane.corpus.phrases.settings import MAX_PHRASE_TOKENS, FoundPhrase, Phrases, PhraseTable
from wordvane.corpus.splitting import check_lengths
from wordvane.corpus.stream import BLOCK_TOKENS, TemporaryStream, blocks
from wordvane.corpus.tokens import Tokens, rank
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.kernels import phrases as kernels
from wordvane.text.phrases import JOINER, Phrase, PhraseJoiner
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Integers
from wordvane.util.threads import ThreadPool

_MOST_THREADS = 8  # Each holds a few million keys.


def join_phrases(
    tokens: Tokens, settings: Phrases, tokenizer: Tokenizer, threads: int
) -> tuple[Tokens, PhraseTable]:
    found: list[FoundPhrase] = []
    if settings.include:
        own = _tokenized(settings.include, tokenizer)  # type: ignore[arg-type]
        tokens, times = _join(tokens, _lexicon_of(tokens), own)
        found += [FoundPhrase(phrase, 0, n, None) for phrase, n in zip(own, times, strict=True)]
        if absent := [" ".join(phrase.tokens) for phrase in found if not phrase.times]:
            warn(f"These phrases of yours were never joined in the corpus: {quoted(absent)}.")
    # A connector such as "The" is also wanted in the form that the tokenizer gives it.
    connectors = [form for word in settings.connectors for form in (word, *tokenizer(word)[:1])]
    with ThreadPool(min(threads, _MOST_THREADS)) as pool:
        for step in range(1, settings.passes + 1):
            lexicon = _lexicon_of(tokens)
            ids = lexicon.number(connectors)
            scored = find_collocations(tokens, settings, ids[ids < len(tokens.words)], pool)
            if not scored:
                break
            words = iter(tokens.words.strings(np.fromiter(chain.from_iterable(scored), np.int64)))
            phrases = [tuple(islice(words, len(phrase))) for phrase in scored]
            tokens, times = _join(tokens, lexicon, phrases)
            found += map(FoundPhrase, phrases, [step] * len(phrases), times, scored.values())
    if settings.passes and not any(phrase.step for phrase in found):
        warn("No phrases were found. Lower the phrase threshold, or use more text.")
    return tokens, PhraseTable(tuple(phrase for phrase in found if phrase.times))


def join_known_phrases(tokens: Tokens, joiner: PhraseJoiner) -> tuple[Tokens, PhraseTable]:
    """Join the phrases of some vectors. All stay listed, since queries may use any of them."""
    found: list[FoundPhrase] = []
    for step, phrases in enumerate(joiner.passes):
        tokens, times = _join(tokens, _lexicon_of(tokens), phrases)
        found += [FoundPhrase(p, step, n, None) for p, n in zip(phrases, times, strict=True)]
    return tokens, PhraseTable(tuple(found))


def occurring(tokens: Tokens, phrases: Sequence[Phrase]) -> list[Phrase]:
    """Those of the phrases that stand in the tokens as separate words."""
    times = _join(tokens, _lexicon_of(tokens), phrases)[1] if phrases else []
    return [phrase for phrase, count in zip(phrases, times, strict=True) if count]


def _tokenized(include: Iterable[Any], tokenizer: Tokenizer) -> list[Phrase]:
    phrases: dict[Phrase, None] = {}
    for given in include:
        words = tokenizer(given) if isinstance(given, str) else given
        if len(words) == 1:  # It may be written as it will be joined.
            words = words[0].split(JOINER)
        phrase = tuple(filter(None, words))
        if len(phrase) > MAX_PHRASE_TOKENS:
            raise WordvaneError(
                f"The phrase {given!r:.60} is longer than the limit of {MAX_PHRASE_TOKENS} words. "
                "List one phrase a line."
            )
        phrases[phrase] = None
    if single := [" ".join(phrase) for phrase in phrases if len(phrase) < 2]:
        warn(f"These phrases of yours are single words, and need no joining: {quoted(single)}.")
    return [phrase for phrase in phrases if len(phrase) > 1]


def _lexicon_of(tokens: Tokens) -> Lexicon:
    lexicon = Lexicon()
    lexicon.number(tokens.words)
    lexicon.counts[:] = tokens.counts
    return lexicon


def _join(tokens: Tokens, lexicon: Lexicon, phrases: Sequence[Phrase]) -> tuple[Tokens, list[int]]:
    """The tokens with these phrases joined, and how often each was."""
    lengths = np.fromiter(map(len, phrases), np.int64)
    parts = lexicon.number(chain.from_iterable(phrases))
    wholes = lexicon.number(map(JOINER.join, phrases))
    check_lengths(lexicon, len(tokens.words))
    tree = _tree(parts, lengths, lexicon.size)
    joined, times, start = TemporaryStream(), np.zeros(len(phrases), np.int64), 0
    while start < len(tokens.stream):
        block = tokens.stream.read(start, start + BLOCK_TOKENS + MAX_PHRASE_TOKENS)
        read, size = kernels.join_phrases(
            block, min(BLOCK_TOKENS, len(block)), *tree, wholes, times
        )
        joined.append(block[:size])
        start += read
    np.subtract.at(lexicon.counts, parts, np.repeat(times, lengths))
    np.add.at(lexicon.counts, wholes, times)
    return rank(blocks(joined), lexicon.words, lexicon.counts), times.tolist()


def _tree(parts: Integers, lengths: Integers, words: int) -> tuple[Integers, Integers, Integers]:
    """The phrases as `kernels.join_phrases` takes them. Node 0 is a dead end."""
    starts = np.cumsum(lengths) - lengths
    followers = np.zeros(words, np.uint64)
    bits = np.uint64(1) << (parts[starts + 1] % 64).astype(np.uint64)
    np.bitwise_or.at(followers, parts[starts], bits)

    nodes, branches = parts[starts].astype(np.int64) + 1, np.zeros(0, np.int64)
    for depth in range(1, lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > depth)
        steps = nodes[longer] << 32 | parts[starts[longer] + depth]
        steps, places = np.unique(steps, return_inverse=True)
        nodes[longer] = words + 1 + len(branches) + places
        branches = np.r_[branches, steps]
    phrase_at = np.full(words + 1 + len(branches), -1, np.int32)
    phrase_at[nodes] = np.arange(len(nodes))
    table = hash_table(branches.view(np.uint64), np.arange(words + 1, len(phrase_at)))
    return followers, table, phrase_at
