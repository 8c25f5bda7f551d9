"""Documents' scores on axes and dictionaries."""

import dataclasses
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.axes.dictionaries import scoring_directions
from wordvane.axes.measurement import Measurement, record
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.util.arrays import Floats, Integers, read_only
from wordvane.util.results import Row
from wordvane.util.threads import thread_count
from wordvane.util.validation import one_of
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import Lookup, missing_line, warn_each
from wordvane.vectors.methods_text import corpus_sentences, vector_sentences
from wordvane.vectors.vocabulary import Case

if TYPE_CHECKING:
    import pyarrow as pa

METHOD_SENTENCES = {
    "mean": "A document's score is the mean, over its tokens, of each one's cosine with the axis "
    "or with the dictionary's mean vector.",
    "ddr": "A document's score is the cosine of its words' mean vector with the axis or with the "
    "dictionary's mean vector [@Garten et al. 2018], which also grows with its length.",
}

_OWN_COLUMNS = ("document", "tokens", "coverage")


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class DocumentScores(Measurement):
    """Each document's score on each of `measures`, beside the corpus's kept columns.

    `coverage` is the share of all tokens that have a vector. The `unscored` documents have no such
    token, and their scores are None. `missing` lists the dictionaries' and axes' unknown words.
    `poles` and `reliability` describe the measures that are axes, and `unkept` lists the short
    columns of the source that were not kept.
    """

    measures: tuple[str, ...]
    documents: int
    unscored: int
    coverage: float
    _scores: Floats  # (documents, measures)
    _counts: Integers  # (documents, 2): all tokens, and those with a vector
    _kept: "pa.Table | None"
    method: str = "ddr"  # the default is for pickles from before there was a choice
    poles: dict[str, tuple[str, str]] | None = None
    reliability: dict[str, float] | None = None
    unkept: tuple[str, ...] = ()
    _numbers: Integers | None = None  # each row's number in the source
    _hashes: Integers | None = None  # the same for exact copies

    @cached_property
    def table(self) -> "pa.Table":
        """The rows as an Arrow table, whose `to_pandas()` is ready for a regression."""
        import pyarrow as pa

        tokens, known = self._counts.T
        numbers = np.arange(self.documents) if self._numbers is None else self._numbers
        columns, taken = {"document": pa.array(numbers)}, (*_OWN_COLUMNS, *self.measures)
        if self._kept is not None:
            for name in self._kept.column_names:
                columns[f"{name}_kept" if name in taken else name] = self._kept[name]
        columns |= {"tokens": pa.array(tokens), "coverage": pa.array(known / tokens.clip(1))}
        for name, scores in zip(self.measures, self._scores.T, strict=True):
            columns[name] = pa.array(scores, mask=np.isnan(scores))
        return pa.table(columns)

    def copies(self) -> Integers:
        """A number for each row, which it shares with its exact copies."""
        hashes = np.arange(self.documents) if self._hashes is None else self._hashes
        return np.unique(hashes, return_inverse=True)[1]

    def to_dict(self) -> dict[str, Any]:
        """The scores as plain data, with the keys of the command line's `--json`."""
        return super().to_dict() | {"rows": self.rows()}

    def records(self) -> Iterator[Row]:
        """For each document: its row in the source from 0, its columns, and its scores."""
        from wordvane.corpus.columns import plain_rows

        table = self.table
        for start in range(0, len(table), 4096):
            yield from plain_rows(table.slice(start, 4096))

    def summary(self) -> str:
        unscored = f"; {self.unscored:,} without a known word" if self.unscored else ""
        checks = {k: f" (reliability {v:.2f})" for k, v in (self.reliability or {}).items()}
        names = ", ".join(name + checks.get(name, "") for name in self.measures)
        return (
            f"{self.documents:,} documents on {names}; {self.coverage:.1%} of their tokens have a "
            f"vector{unscored}{missing_line(self.missing)}"
        )


def score_documents(
    vectors: Vectors,
    corpus: Any,
    measures: Any,
    *,
    method: str = "mean",
    case: Case = "auto",
    unknown: str = "missing",
    threads: int | None = None,
) -> DocumentScores:
    """Score each document on each axis, and on each dictionary's mean vector.

    Args:
        corpus: A `Corpus`, a path, texts, token lists, or passages. Each gets a row, with empty
            scores if it has no word.
        measures: An `Axis` or a dictionary, or a mapping of those by name. A dictionary is a list
            of words and stems, or its file. Each of its categories gets a column.
        method: `"mean"` is the mean of the tokens' cosines. `"ddr"` is the cosine of their mean
            vector (Garten et al. 2018), which grows with a document's length.
        unknown: With `"compose"`, subwords give vectors to words outside the vocabulary.

    >>> vectors = Vectors(["kind", "cruel"], [[1, 0], [0, 1]])
    >>> scores = score_documents(vectors, ["kind, so kind", "hm"], {"care": ["kind"]})
    >>> [row["care"] for row in scores.rows()]
    [1.0, None]
    """
    from wordvane.axes.documents import coverage_caveat, document_scores, originals, read_documents

    one_of("method", method, tuple(METHOD_SENTENCES))
    lookup, threads = Lookup(vectors, case, unknown), thread_count(threads)
    found = scoring_directions(lookup, measures)
    if taken := [each.name for each in found if each.name in _OWN_COLUMNS]:
        raise WordvaneError(f"The table has a column {quoted(taken)} already. Rename the measure.")
    warn_each(lookup.notes)
    data = read_documents(corpus, vectors, threads)
    directions = np.array([each.vector for each in found])
    scores, counts = document_scores(data, lookup, directions, method, threads)
    numbers, documents, kept = data.source_rows()
    scores, counts = scores[documents], counts[documents]
    scores[documents < 0], counts[documents < 0] = np.nan, 0
    tokens, known = counts.sum(axis=0).tolist()
    coverage, unscored = known / max(tokens, 1), int(np.isnan(scores[:, 0]).sum())
    if caveat := coverage_caveat(counts):
        warn(caveat)
    empty = int(np.count_nonzero(documents < 0))
    lost = f", and {unscored - empty:,} of the documents have none and so no score"
    lost = lost if unscored > empty else ""
    sentences = [
        *corpus_sentences(data.describe(), data.tokenizer.to_dict()),
        *vector_sentences(data_of(vectors), corpus=data.describe()),
        *(sentence for each in found for sentence in each.sentences),
        METHOD_SENTENCES[method],
        f"Of the tokens, {coverage:.1%} have a vector{lost}.",
        *([f"A further {empty:,} rows have no word, and no score."] if empty else []),
    ]
    return DocumentScores(
        measures=tuple(each.name for each in found),
        method=method,
        documents=len(scores),
        unscored=unscored,
        coverage=coverage,
        poles={each.name: each.poles for each in found if each.poles},
        reliability={e.name: e.reliability for e in found if e.reliability is not None},
        unkept=tuple(data.origin.get("unkept_columns") or ()),
        _scores=read_only(scores),
        _counts=counts,
        _kept=kept,
        _numbers=numbers,
        _hashes=np.where(documents < 0, -1, originals(data)[documents]),
        **record(lookup, sentences),
    )
