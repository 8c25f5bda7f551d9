"""Finding the words that occur together far more often than by chance, and joining them."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from wordvane.corpus.lexicon import Lexicon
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
_TOKENS_PER_PARTITION = 1 << 20  # what a thread counts at once
_MAX_PARTITIONS = 1 << 12
_BLOCKS_PER_RUN = 4


def join_phrases(
    tokens: Tokens, settings: Phrases, tokenizer: Tokenizer, threads: int
) -> tuple[Tokens, PhraseTable]:
    found: list[FoundPhrase] = []
    if settings.include:
        tokens, found = _join(tokens, dict.fromkeys(_tokenized(settings.include, tokenizer)), 0)
        if absent := [" ".join(phrase.tokens) for phrase in found if not phrase.times]:
            warn(f"These phrases of yours were never joined in the corpus: {quoted(absent)}.")
    # A connector such as "The" is also wanted in the form that the tokenizer gives it.
    connectors = [form for word in settings.connectors for form in (word, *tokenizer(word)[:1])]
    with ThreadPool(min(threads, _MOST_THREADS)) as pool:
        for step in range(1, settings.passes + 1):
            if not (scores := _Candidates(tokens, connectors).passing(settings, pool)):
                break
            tokens, joined = _join(tokens, scores, step)
            found += joined
    if settings.passes and not any(phrase.step for phrase in found):
        warn("No phrases were found. Lower the phrase threshold, or use more text.")
    return tokens, PhraseTable(tuple(phrase for phrase in found if phrase.times))


def join_known_phrases(tokens: Tokens, joiner: PhraseJoiner) -> tuple[Tokens, PhraseTable]:
    """Join the phrases of some vectors. All stay listed, since queries may use any of them."""
    found: list[FoundPhrase] = []
    for step, phrases in enumerate(joiner.passes):
        tokens, joined = _join(tokens, dict.fromkeys(phrases), step)
        found += joined
    return tokens, PhraseTable(tuple(found))


def occurring(tokens: Tokens, phrases: Sequence[Phrase]) -> list[Phrase]:
    """Those of the phrases that stand in the tokens as separate words."""
    found = _join(tokens, dict.fromkeys(phrases), 0)[1] if phrases else []
    return [phrase.tokens for phrase in found if phrase.times]


def _tokenized(include: Any, tokenizer: Tokenizer) -> list[Phrase]:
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


class _Candidates:
    """The pairs of words in some tokens, with any connectors between them."""

    def __init__(self, tokens: Tokens, connectors: list[str]) -> None:
        self.tokens = tokens
        self.is_connector = np.isin(
            np.arange(len(tokens.words)), _lexicon_of(tokens).number(connectors)
        )
        self.hashes = np.empty((len(tokens.words), 2), np.uint64)
        kernels.hash_words(tokens.words.text, tokens.words.offsets, self.hashes)

    def passing(self, settings: Phrases, pool: ThreadPool) -> dict[Phrase, float | None]:
        """Those that pass the threshold, with their scores."""
        tokens = self.tokens
        table, distinct = self._count(settings.min_count, pool)
        word_counts = np.maximum(tokens.counts, _look_up(table, self.hashes[:, 0].copy()))
        word_counts, total = word_counts.astype(float), float(tokens.counts.sum())

        def score(pair: Any, first: Any, last: Any) -> Any:
            """In gensim's order of operations, so that scores at the threshold fall alike."""
            if settings.scoring == "mikolov":
                return (pair - settings.min_count) / (first * last) * distinct
            with np.errstate(divide="ignore", invalid="ignore"):
                share = pair / total
                return np.log(share / (first / total * (last / total))) / -np.log(share)

        found: dict[tuple[int, ...], float] = {}
        # Marks of the phrases already in `found`. A collision only stores a phrase a second time.
        recorded = np.zeros(min(len(table), 1 << 22) - 1, np.uint64)

        def search(_: int, start: int) -> None:
            block, keys, spans = self._of_block(start)
            counts = _look_up(table, keys)
            kept = np.flatnonzero(counts)
            first, last = block.take(spans.take(kept, axis=0).T)
            scores = score(counts.take(kept), word_counts.take(first), word_counts.take(last))
            passed = np.flatnonzero(scores > settings.threshold)
            # `a_b c` and `a b_c` share a key, so a candidate's mark takes in its ends too.
            ends = first[passed].astype(np.int64) << 32 | last[passed]
            marks, places = np.unique(keys[kept[passed]] ^ ends.view(np.uint64), return_index=True)
            slots = marks % np.uint64(len(recorded))
            fresh = passed[places[recorded[slots] != marks]]
            recorded[slots] = marks
            for (begin, end), at in zip(spans[kept[fresh]].tolist(), fresh, strict=True):
                found[tuple(block[begin : end + 1].tolist())] = float(scores[at])

        pool.map(search, range(0, len(tokens.stream), BLOCK_TOKENS))
        phrases = sorted(found)
        words = iter(tokens.words.strings(np.fromiter(chain.from_iterable(phrases), np.int64)))
        return {tuple(islice(words, len(ids))): found[ids] for ids in phrases}

    def _of_block(self, start: int) -> tuple[Integers, Integers, Integers]:
        """Some tokens, and the keys and spans of the candidates that begin in their block."""
        block = self.tokens.stream.read(start, start + BLOCK_TOKENS + MAX_PHRASE_TOKENS)
        keys, spans = np.empty(len(block), np.uint64), np.empty((len(block), 2), np.int32)
        size = kernels.list_candidates(
            block, BLOCK_TOKENS, MAX_PHRASE_TOKENS, self.is_connector, self.hashes, keys, spans
        )
        return block, keys[:size], spans[:size]

    def _count(self, min_count: int, pool: ThreadPool) -> tuple[Integers, int]:
        """A table of the keys that reach `min_count`, and the number of distinct words and pairs.

        The distinct pairs grow almost as fast as the corpus. So their keys go to disk in sorted
        runs, and are counted one range of keys at a time.
        """
        size, spill = len(self.tokens.stream), TemporaryStream()
        partitions = min(size // _TOKENS_PER_PARTITION + 1, _MAX_PARTITIONS)
        edges = np.array([(at << 64) // partitions for at in range(partitions)], np.uint64)
        run_tokens = _BLOCKS_PER_RUN * BLOCK_TOKENS

        def write_run(_: int, start: int) -> Integers:
            starts = range(start, start + run_tokens, BLOCK_TOKENS)
            keys = np.sort(np.concatenate([self._of_block(at)[1] for at in starts]))
            return spill.append(keys) + 2 * np.r_[np.searchsorted(keys, edges), len(keys)]

        runs = pool.map(write_run, range(0, size, run_tokens))
        words = np.flatnonzero(~self.is_connector)
        words = words[np.argsort(self.hashes[words, 0])]
        word_parts = np.split(words, np.searchsorted(self.hashes[words, 0], edges[1:]))

        def count_partition(_: int, at: int) -> tuple[Integers, Integers, int]:
            word_keys = self.hashes[word_parts[at], 0]
            parts = (spill.read(run[at], run[at + 1]).view(np.uint64) for run in runs)
            keys, counts = np.unique(np.concatenate([*parts, word_keys]), return_counts=True)
            counts[np.searchsorted(keys, word_keys)] += self.tokens.counts[word_parts[at]] - 1
            return keys[counts >= min_count], counts[counts >= min_count], len(keys)

        keys, counts, sizes = zip(*pool.map(count_partition, range(partitions)), strict=True)
        return _hash_table(np.concatenate(keys), np.concatenate(counts)), sum(sizes)


def _hash_table(keys: Integers, values: Integers) -> Integers:
    table = np.zeros((1 << (2 * len(keys) + 1).bit_length(), 2), np.uint64)
    kernels.fill_table(keys, values, table)
    return table


def _look_up(table: Integers, keys: Integers) -> Integers:
    values = np.empty(len(keys), np.int64)
    kernels.read_table(keys, table, values)
    return values


def _lexicon_of(tokens: Tokens) -> Lexicon:
    lexicon = Lexicon()
    lexicon.number(tokens.words)
    lexicon.counts[:] = tokens.counts
    return lexicon


def _join(
    tokens: Tokens, phrases: dict[Phrase, float | None], step: int
) -> tuple[Tokens, list[FoundPhrase]]:
    """The tokens with these phrases joined, and each with its score and how often it was."""
    lexicon, lengths = _lexicon_of(tokens), np.fromiter(map(len, phrases), np.int64)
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
    found = map(FoundPhrase, phrases, [step] * len(phrases), times.tolist(), phrases.values())
    return rank(blocks(joined), lexicon.words, lexicon.counts), list(found)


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
    table = _hash_table(branches.view(np.uint64), np.arange(words + 1, len(phrase_at)))
    return followers, table, phrase_at
