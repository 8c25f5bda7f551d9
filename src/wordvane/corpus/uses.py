"""Finding where words and phrases occur, and the words around them.

The search reads each joined phrase as its words, so it finds the same uses with phrases or without.
"""

import dataclasses
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordvane.corpus.columns.building import plain_rows
from wordvane.corpus.data import CorpusData
from wordvane.corpus.phrases.parts import PhraseParts, phrase_parts
from wordvane.corpus.stream import BLOCK_TOKENS, DOCUMENT_END, LINE_END, spread
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.tables.columns import unused_name
from wordvane.inputs.words import as_words
from wordvane.pickles import public
from wordvane.text.phrases import JOINER
from wordvane.util.arrays import Integers
from wordvane.util.results import Row
from wordvane.util.validation import require_memory, whole_number
from wordvane.vectors.vocabulary import Vocabulary

MAX_WINDOW = 10_000

_PASSAGE_KEYS = ("before", "word", "after")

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
        names = ("which", "starts", "stops", "documents", "margins")
        arrays = {name: array for name in names if (array := getattr(self, name)) is not None}
        return dataclasses.replace(self, **{name: array[chosen] for name, array in arrays.items()})

    def distinct(self) -> "Uses":
        """Of the uses that begin at one word, only the longest."""
        is_first = np.diff(self.starts, prepend=-1) != 0
        if self.margins is not None:
            is_first |= np.diff(self.margins[:, 0], prepend=-1) != 0
        return self.take(np.flatnonzero(is_first))


def find_uses(corpus: CorpusData, words: Any, *, distinct: bool = True) -> Uses:
    """Every use of some words or phrases, rare ones too. A `*` ends a stem: `asylum seek*`.

    If `distinct`, a use that several of the words fit is listed once.
    """
    parts = phrase_parts(corpus)
    asked = tuple(dict.fromkeys(as_words(words, vocabulary=corpus.all_words, stems=False)))
    patterns = {at: found for at, word in enumerate(asked) if (found := _pattern(parts, word))}
    matches = _search(corpus, parts, list(patterns.values())) if patterns else ()
    pattern, starts, stops, documents, *margins = np.concatenate(
        [np.zeros((6, 0), np.int64), *matches], axis=1
    )
    which = np.array(list(patterns), np.int64)[pattern]
    counts = np.bincount(which, minlength=len(asked))
    missing = tuple(word for word, count in zip(asked, counts, strict=True) if not count)
    forms = {
        asked[at]: " ".join(parts.vocabulary.words[ids[0]] for ids in found)
        for at, found in patterns.items()
        if counts[at] and all(len(ids) == 1 for ids in found)
    }
    substituted = {
        w: form for w, form in forms.items() if w not in (form, form.replace(" ", JOINER))
    }
    inside = np.stack(margins, axis=1) if corpus.phrases else None
    uses = Uses(asked, which, starts, stops, documents, missing, substituted, inside)
    return uses.distinct() if distinct else uses


def required_uses(corpus: CorpusData, words: Any, distinct: bool) -> Uses:
    uses = find_uses(corpus, words, distinct=distinct)
    if not uses.words:
        raise WordvaneError("Name at least one word.")
    return uses


def absent_note(missing: Sequence[str]) -> str:
    return f" Not in the corpus: {quoted(missing)}." if missing else ""


def _pattern(parts: PhraseParts, query: str) -> Pattern:
    """The run of words that a query stands for, which is empty if the corpus lacks one."""
    vocabulary = parts.vocabulary
    if vocabulary.exact(query) is not None or "*" not in query:
        return [[word] for token in _tokens(vocabulary, query) for word in parts.of(token)]
    for form in query, query.replace(JOINER, " "):
        pattern: Pattern = []
        for piece in form.split():
            if re.fullmatch(r"[^*]+\*", piece):
                pattern += [[w for w in _stem_words(vocabulary, piece[:-1]) if parts.of(w) == [w]]]
            elif "*" in piece or vocabulary.tokens(piece):  # A stop word is in no text.
                pattern += [[w] for t in _tokens(vocabulary, piece) for w in parts.of(t)] or [[]]
        if all(pattern):
            return pattern
    return []


def _stem_words(vocabulary: Vocabulary, stem: str) -> list[int]:
    # A stem is no word, so it has no lemma and is no stop word.
    forms = vocabulary.tokenizer.split(stem) if vocabulary.tokenizer else []
    stem = forms[0] if len(forms) == 1 and len(forms[0]) >= len(stem) else stem
    stem = stem if stem == stem.lower() or vocabulary.has_capitals else stem.lower()
    return [at for at, word in enumerate(vocabulary.words) if word.startswith(stem)]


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


class _Index(NamedTuple):
    """Patterns as arrays, so that one pass finds them all."""

    lengths: Integers
    first_words: Integers  # sorted, and for each word the longest pattern first
    first_patterns: Integers
    later: list[Integers]  # for each further place, the sorted keys pattern * words + word

    @classmethod
    def of(cls, patterns: list[Pattern], words: int) -> "_Index":
        firsts = sorted((w, -len(p), at) for at, p in enumerate(patterns) for w in p[0])
        lengths = np.array(list(map(len, patterns)))
        later = [
            np.sort(
                [
                    at * words + w
                    for at, p in enumerate(patterns)
                    if len(p) > depth
                    for w in p[depth]
                ]
            )
            for depth in range(1, lengths.max())
        ]
        first_words, _, first_patterns = np.array(firsts).T
        return cls(lengths, first_words, first_patterns, later)


def _search(corpus: CorpusData, parts: PhraseParts, patterns: list[Pattern]) -> Iterator[Integers]:
    """For each block of the stream, six rows: each match's pattern, span, document and margins."""
    words = len(parts.vocabulary.words)
    index = _Index.of(patterns, words)
    begins = np.zeros(words + 2, bool)  # The two end marks index its end.
    begins[index.first_words] = True
    before = 0
    for start in range(0, len(corpus.stream), BLOCK_TOKENS):
        tokens = corpus.stream.read(start, start + BLOCK_TOKENS + index.lengths.max())
        block, bounds = parts.split(tokens)
        own = BLOCK_TOKENS if bounds is None else bounds[min(BLOCK_TOKENS, len(tokens))]
        places = np.flatnonzero(begins.take(block[:own]))
        first, last = np.searchsorted(index.first_words, [block[places], block[places] + 1])
        hits, rows = spread(first, last - first)
        places, found = places[hits], index.first_patterns[rows]
        for depth, keys in enumerate(index.later, 1):
            following = block.take(places + depth, mode="clip")
            fits = (following >= 0) & np.isin(found * words + following, keys)
            fits |= index.lengths[found] <= depth
            places, found = places[fits], found[fits]
        ends = places + index.lengths[found]
        starts, stops, margins = places, ends, [np.zeros_like(places)] * 2
        if bounds is not None:
            starts, stops = (
                np.searchsorted(bounds, places, "right") - 1,
                np.searchsorted(bounds, ends),
            )
            margins = [places - bounds[starts], bounds[stops] - ends]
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
        nearest = (
            parts.bounds[phrases + 1] - margins if side else parts.bounds[phrases] + margins - 1
        )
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
        names = [
            unused_name(n, {*_PASSAGE_KEYS, *names}) if n in _PASSAGE_KEYS else n for n in names
        ]
        cells = plain_rows(corpus.kept.rename_columns(names).take(uses.documents))
        for row, own in zip(rows, cells, strict=True):
            row |= own
    return rows
