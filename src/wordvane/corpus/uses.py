"""Finding where words and phrases occur, and the words around them.

The search reads each joined phrase as its words, so it finds the same uses with phrases or without.
"""

import dataclasses
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from wordvane.corpus.columns import plain_rows
from wordvane.corpus.data import CorpusData
from wordvane.corpus.phrases.settings import found_in
from wordvane.corpus.stream import BLOCK_TOKENS, DOCUMENT_END, LINE_END, spread
from wordvane.inputs.tables.columns import unused_name
from wordvane.inputs.texts import PASSAGE_KEYS
from wordvane.inputs.words import as_words, stems_in
from wordvane.pickles import public
from wordvane.text.phrases import JOINER
from wordvane.util.arrays import Integers
from wordvane.util.results import Row
from wordvane.util.validation import MAX_WINDOW, require_memory, whole_number
from wordvane.vectors.vocabulary import Vocabulary

Pattern = list[list[int]]  # for each place in a run of words, the ids that may stand there


@public
@dataclasses.dataclass(frozen=True, eq=False)
class Uses:
    """Where some words occur. Each array has an entry for each use, in the order of the text."""

    words: tuple[str, ...]  # as they were asked for
    which: Integers  # the place in `words`
    starts: Integers  # in the token stream
    stops: Integers
    documents: Integers
    missing: tuple[str, ...]
    substituted: dict[str, str]
    # With phrases, (n, 2): how many words of its first token precede a use, and of its last follow.
    margins: Integers | None = None

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, chosen: Integers | slice) -> "Uses":
        arrays: Any = {name: own for name, own in vars(self).items() if isinstance(own, np.ndarray)}
        return dataclasses.replace(self, **{name: array[chosen] for name, array in arrays.items()})

    def distinct(self) -> "Uses":
        """Of the uses that begin at one word, only the longest."""
        is_first = np.diff(self.starts, prepend=-1) != 0
        if self.margins is not None:
            is_first |= np.diff(self.margins[:, 0], prepend=-1) != 0
        return self.take(np.flatnonzero(is_first))


class PhraseParts:
    """Token `t`, or an end mark, is the `lengths[t]` words from `words[firsts[t]]` on."""

    def __init__(self, corpus: CorpusData) -> None:
        self.vocabulary = corpus.vocabulary  # the tokens, then the words that only phrases have
        self.joined: dict[int, list[int]] = {}
        if corpus.phrases:
            phrases = {JOINER.join(each.tokens): each.tokens for each in found_in(corpus.phrases)}
            ids = dict(corpus.vocabulary.rows)

            def words_of(token: str) -> list[int]:
                if token in phrases:
                    return [word for part in phrases[token] for word in words_of(part)]
                return [ids.setdefault(token, len(ids))]

            self.joined = {ids[token]: words_of(token) for token in phrases if token in ids}
            self.vocabulary = Vocabulary(tuple(ids), corpus.tokenizer)
        plain = np.r_[np.arange(len(corpus.all_words)), DOCUMENT_END, LINE_END]
        self.words = np.r_[plain, np.fromiter(chain(*self.joined.values()), np.int64)]
        self.firsts, self.lengths = np.arange(len(plain)), np.ones_like(plain)
        sizes = np.fromiter(map(len, self.joined.values()), np.int64)
        self.lengths[list(self.joined)] = sizes
        self.firsts[list(self.joined)] = len(plain) + np.cumsum(sizes) - sizes

    def split(self, tokens: Integers) -> tuple[Integers, Integers]:
        """The words of some tokens, and the bounds of each token in them."""
        if not self.joined:
            return tokens, np.arange(len(tokens) + 1)
        places = spread(self.firsts[tokens], self.lengths[tokens])[1]
        return self.words[places], np.r_[0, np.cumsum(self.lengths[tokens])]


_KNOWN_PARTS: WeakKeyDictionary[CorpusData, PhraseParts] = WeakKeyDictionary()


def phrase_parts(corpus: CorpusData) -> PhraseParts:
    if corpus not in _KNOWN_PARTS:
        _KNOWN_PARTS[corpus] = PhraseParts(corpus)
    return _KNOWN_PARTS[corpus]


def find_uses(corpus: CorpusData, words: Any, *, distinct: bool = True) -> Uses:
    """Every use of some words or phrases, rare ones too. A `*` ends a stem: `asylum seek*`.

    If `distinct`, a use that several of the words fit is listed once.
    """
    parts = phrase_parts(corpus)
    asked = tuple(dict.fromkeys(as_words(words, vocabulary=corpus.all_words, stems=False)))
    stems = _stems(parts, asked)
    found = {at: _pattern(parts, stems, word) for at, word in enumerate(asked)}
    patterns = {at: found[at] for at in sorted(found, key=lambda at: -len(found[at])) if found[at]}
    matches = _search(corpus, parts, list(patterns.values())) if patterns else ()
    pattern, starts, stops, documents, *margins = np.concatenate(
        [np.zeros((6, 0), np.int64), *matches], axis=1
    )
    which = np.array(list(patterns), np.int64)[pattern]
    counts = np.bincount(which, minlength=len(asked))
    missing = tuple(word for word, count in zip(asked, counts, strict=True) if not count)
    forms = {
        asked[at]: " ".join(parts.vocabulary.words[ids[0]] for ids in own)
        for at, own in found.items()
        if counts[at] and all(len(ids) == 1 for ids in own)
    }
    substituted = {
        w: form for w, form in forms.items() if w not in (form, form.replace(" ", JOINER))
    }
    inside = np.stack(margins, axis=1) if corpus.phrases else None
    uses = Uses(asked, which, starts, stops, documents, missing, substituted, inside)
    return uses.distinct() if distinct else uses


def _stems(parts: PhraseParts, queries: tuple[str, ...]) -> dict[str, list[int]]:
    """The words, and not the phrases, for each stem in some queries."""
    vocabulary, text = parts.vocabulary, " ".join(queries)
    forms = {}
    for stem in re.findall(r"(?<!\S)[^*\s]+\*(?!\S)", f"{text} {text.replace(JOINER, ' ')}"):
        # A stem is no word, so it has no lemma and is no stop word.
        words = vocabulary.tokenizer.split(stem[:-1]) if vocabulary.tokenizer else []
        forms[stem] = f"{words[0]}*" if len(words) == 1 and len(words[0]) + 1 >= len(stem) else stem
    found = stems_in(list(forms.values()), vocabulary.words)
    ids = {stem: [vocabulary.rows[w] for w in found.get(form, ())] for stem, form in forms.items()}
    return {stem: [at for at in own if at not in parts.joined] for stem, own in ids.items()}


def _pattern(parts: PhraseParts, stems: dict[str, list[int]], query: str) -> Pattern:
    """The run of words that a query stands for, which is empty if the corpus lacks one."""
    vocabulary = parts.vocabulary

    def plain(text: str) -> Pattern:
        return [[word] for t in _tokens(vocabulary, text) for word in parts.joined.get(t, [t])]

    if vocabulary.exact(query) is not None or "*" not in query:
        return plain(query)
    for form in query, query.replace(JOINER, " "):
        pattern: Pattern = []
        for piece in form.split():
            if piece in stems:
                pattern += [stems[piece]]
            elif "*" in piece or vocabulary.tokens(piece):  # A stop word is in no text.
                pattern += plain(piece) or [[]]
        if all(pattern):
            return pattern
    return []


def _tokens(vocabulary: Vocabulary, query: str) -> list[int]:
    if (row := vocabulary.exact(query)) is not None:
        return [row]
    kept = "".join(vocabulary.tokens(query))
    # "U.S." may be read as "u s", but "C++" is not "c".
    if any(unicodedata.category(c)[0] == "S" or c in "#%&@*" for c in set(query) - set(kept)):
        return []
    for form in query, query.replace(JOINER, " "):
        if (row := vocabulary.find(form, "auto")) is not None:
            return [row]
        rows = [vocabulary.find(token, "auto") for token in vocabulary.tokens(form)]
        if rows and None not in rows:
            return [row for row in rows if row is not None]
    return []


def _search(corpus: CorpusData, parts: PhraseParts, patterns: list[Pattern]) -> Iterator[Integers]:
    """For each block of the stream, six rows: each match's pattern, span, document and margins.

    One pass finds all the patterns, which come longest first.
    """
    count, lengths = len(patterns), np.array(list(map(len, patterns)))
    # For each place in a pattern, the sorted keys `word * count + pattern` of what may stand there.
    keys: list[list[int]] = [[] for _ in range(lengths[0])]
    for at, pattern in enumerate(patterns):
        for own, words in zip(keys, pattern, strict=False):
            own.extend(word * count + at for word in words)
    first_keys, *later_keys = map(np.sort, keys)
    begins = np.zeros(len(parts.vocabulary.words) + 2, bool)  # The two end marks index its end.
    begins[first_keys // count] = True
    before = 0
    for start in range(0, len(corpus.stream), BLOCK_TOKENS):
        tokens = corpus.stream.read(start, start + BLOCK_TOKENS + lengths[0])
        block, bounds = parts.split(tokens)
        places = np.flatnonzero(begins.take(block[: bounds[min(BLOCK_TOKENS, len(tokens))]]))
        first, last = np.searchsorted(first_keys // count, [block[places], block[places] + 1])
        hits, rows = spread(first, last - first)
        places, found = places[hits], first_keys[rows] % count
        for depth, allowed in enumerate(later_keys, 1):
            following = block.take(places + depth, mode="clip").astype(np.int64)
            fits = np.isin(following * count + found, allowed) | (lengths[found] <= depth)
            places, found = places[fits], found[fits]
        ends = places + lengths[found]
        starts, stops = np.searchsorted(bounds, places, "right") - 1, np.searchsorted(bounds, ends)
        margins = places - bounds[starts], bounds[stops] - ends
        document_ends = np.flatnonzero(tokens[:BLOCK_TOKENS] == DOCUMENT_END)
        documents = before + np.searchsorted(document_ends, starts)
        yield np.stack([found, start + starts, start + stops, documents, *margins])
        before += len(document_ends)


def context_windows(corpus: CorpusData, uses: Uses, window: int) -> Integers:
    """A row of ids for each use: the `window` words before it, then those after it.

    A window crosses the ends of lines. Beyond the ends of its document it holds -1. For a use
    inside a phrase, the rest of the phrase comes first, with -1 for a word that is never alone.
    """
    windows = _token_windows(corpus, uses, window)
    if uses.margins is None:
        return windows
    parts, steps = phrase_parts(corpus), np.arange(window)
    for side, outward in enumerate((windows[:, window - 1 :: -1], windows[:, window:])):
        rows = np.flatnonzero(uses.margins[:, side])
        if not len(rows):
            continue
        margins = uses.margins[rows, side, None]
        places = (uses.stops - 1 if side else uses.starts)[rows]
        phrases = corpus.stream.gather(places, places + 1)[:, None]
        firsts = parts.firsts[phrases]
        nearest = firsts + parts.lengths[phrases] - margins if side else firsts + margins - 1
        inside = parts.words.take(nearest + steps if side else nearest - steps, mode="clip")
        inside[inside >= len(corpus.all_words)] = -1
        beyond = np.take_along_axis(outward[rows], (steps - margins).clip(0), axis=1)
        outward[rows] = np.where(steps < margins, inside, beyond)
    return windows


def _token_windows(corpus: CorpusData, uses: Uses, window: int) -> Integers:
    window = whole_number("window", window, 1, MAX_WINDOW)
    require_memory(8 * window * len(uses), f"The contexts of {len(uses):,} uses", "Narrow them.")
    windows = np.empty((len(uses), 2 * window), np.int32)
    steps, edge = np.arange(window), np.full(window, DOCUMENT_END, np.int32)
    order = np.argsort(uses.starts, kind="stable")
    cuts = np.flatnonzero(np.diff(uses.starts[order] // BLOCK_TOKENS)) + 1
    for rows in np.split(order, cuts) if len(uses) else ():
        starts, stops = uses.starts[rows], uses.stops[rows]
        first = max(0, starts[0] - 2 * window)  # At most every other token ends a line.
        block = corpus.stream.read(first, stops.max() + 2 * window)
        line_ends = np.flatnonzero(block == LINE_END)
        tokens = np.concatenate([edge, np.delete(block, line_ends), edge])
        starts, stops = (
            places - first - np.searchsorted(line_ends, places - first) + window
            for places in (starts, stops)
        )
        for columns, outward in (
            (slice(window - 1, None, -1), tokens[starts[:, None] - 1 - steps]),
            (slice(window, None), tokens[stops[:, None] + steps]),
        ):
            outward[np.logical_or.accumulate(outward < 0, axis=1)] = -1
            windows[rows, columns] = outward
    return windows


def passage_rows(corpus: CorpusData, uses: Uses, window: int) -> list[Row]:
    """For each use, the words `before` it, the `word`, those `after`, and its document's cells."""
    windows, words = _token_windows(corpus, uses, window), corpus.all_words
    if not len(uses):
        return []

    def text(ids: list[int]) -> str:
        return " ".join([words[token] for token in ids if token >= 0])

    found = corpus.stream.gather(uses.starts, uses.stops).tolist()
    ends = np.cumsum(uses.stops - uses.starts).tolist()
    rows: list[Row] = [
        {"before": text(ids[:window]), "word": text(found[a:b]), "after": text(ids[window:])}
        for ids, a, b in zip(windows.tolist(), [0, *ends], ends, strict=False)
    ]
    if corpus.kept is not None:
        names = corpus.kept.column_names
        names = [unused_name(n, {*PASSAGE_KEYS, *names}) if n in PASSAGE_KEYS else n for n in names]
        cells = plain_rows(corpus.kept.rename_columns(names).take(uses.documents))
        for row, own in zip(rows, cells, strict=True):
            row |= own
    return rows
