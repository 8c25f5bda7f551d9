"""Finding where words and phrases occur, and the words around them."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wordvane.corpus.columns.typing import plain_rows
from wordvane.corpus.data import CorpusData
from wordvane.corpus.readers.tables.columns import unused_name
from wordvane.corpus.stream import BLOCK_TOKENS, DOCUMENT_END, LINE_END, spread
from wordvane.errors import WordvaneError, quoted
from wordvane.text.phrases import JOINER
from wordvane.util.arrays import Integers
from wordvane.util.results import Row
from wordvane.util.validation import require_memory, whole_number
from wordvane.vectors.vocabulary import Vocabulary, Word, as_words

MAX_WINDOW = 10_000

_PASSAGE_KEYS = ("before", "word", "after")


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

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, chosen: Integers | slice) -> "Uses":
        names = ("which", "starts", "stops", "documents")
        return dataclasses.replace(self, **{name: getattr(self, name)[chosen] for name in names})


def find_uses(corpus: CorpusData, words: Word | Iterable[Word], *, distinct: bool = True) -> Uses:
    """Every use of some words or phrases, rare ones too. A final `*` stands for any ending.

    If `distinct`, a use that several of the words fit is listed once.
    """
    asked = tuple(dict.fromkeys(as_words(words)))
    patterns, owners, substituted = [], [], dict[str, str]()
    for number, word in enumerate(asked):
        found = _patterns(corpus.vocabulary, word)
        patterns += found
        owners += [number] * len(found)
        if len(found) == 1:
            form = " ".join(corpus.all_words[token] for token in found[0])
            substituted |= {word: form} if form != word else {}
    pattern, starts, documents = np.concatenate(
        [np.zeros((3, 0), np.int64), *(_search(corpus, patterns) if patterns else ())], axis=1
    )
    which = np.array(owners, np.int64)[pattern]
    stops = starts + np.array(list(map(len, patterns)), np.int64)[pattern]
    counts = np.bincount(which, minlength=len(asked))
    missing = tuple(word for word, count in zip(asked, counts, strict=True) if not count)
    substituted = {word: form for word, form in substituted.items() if word not in missing}
    uses = Uses(asked, which, starts, stops, documents, missing, substituted)
    # Of the uses that begin together, the longest comes first.
    return uses.take(np.flatnonzero(np.diff(starts, prepend=-1))) if distinct else uses


def required_uses(corpus: CorpusData, words: Word | Iterable[Word], distinct: bool) -> Uses:
    uses = find_uses(corpus, words, distinct=distinct)
    if not uses.words:
        raise WordvaneError("Name at least one word.")
    return uses


def absent_note(missing: Sequence[str]) -> str:
    return f" Not in the corpus: {quoted(missing)}." if missing else ""


def _patterns(vocabulary: Vocabulary, word: str) -> list[list[int]]:
    """The runs of word ids that a query stands for."""
    if (row := vocabulary.exact(word)) is not None:
        return [[row]]
    if re.fullmatch(r"[^*\s]+\*", word):
        stem = vocabulary.usual_form(word[:-1])
        return [[at] for at, other in enumerate(vocabulary.words) if other.startswith(stem)]
    tokens = "".join(vocabulary.tokens(word))
    # "U.S." may be read as "u s", but "C++" is not "c".
    if any(unicodedata.category(c)[0] == "S" or c in "#%&@*" for c in set(word) - set(tokens)):
        return []
    for form in word, word.replace(JOINER, " "):
        if (row := vocabulary.find(form, "auto")) is not None:
            return [[row]]
        rows = [vocabulary.find(token, "auto") for token in vocabulary.tokens(form)]
        if rows and None not in rows:
            return [[row for row in rows if row is not None]]
    return []


def _search(corpus: CorpusData, patterns: list[list[int]]) -> Iterator[Integers]:
    """For each block of the stream, three rows: the pattern, start and document of each match."""
    order = np.array(
        sorted(range(len(patterns)), key=lambda p: (patterns[p][0], -len(patterns[p])))
    )
    longest = max(map(len, patterns))
    padded = np.array([patterns[p] + [-1] * (longest - len(patterns[p])) for p in order])
    begins = np.zeros(len(corpus.all_words) + 2, bool)  # The two end marks index its end.
    begins[padded[:, 0]] = True
    before = 0
    for start in range(0, len(corpus.stream), BLOCK_TOKENS):
        block = corpus.stream.read(start, start + BLOCK_TOKENS + longest)
        places = np.flatnonzero(begins.take(block[:BLOCK_TOKENS]))
        first, last = np.searchsorted(padded[:, 0], [block[places], block[places] + 1])
        hits, rows = spread(first, last - first)
        places = places[hits]
        for depth in range(1, longest):
            wanted = padded[rows, depth]
            fits = (wanted < 0) | (wanted == block.take(places + depth, mode="clip"))
            places, rows = places[fits], rows[fits]
        ends = np.flatnonzero(block[:BLOCK_TOKENS] == DOCUMENT_END)
        yield np.stack([order[rows], start + places, before + np.searchsorted(ends, places)])
        before += len(ends)


def context_windows(corpus: CorpusData, uses: Uses, window: int) -> Integers:
    """A row of ids for each use: the `window` words before it, then those after it.

    A window crosses the ends of lines. Beyond the ends of its document it holds -1.
    """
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
    windows, words = context_windows(corpus, uses, window), corpus.all_words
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
