"""Documents' scores on axes and dictionaries."""

import dataclasses
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.axes.axis import Axis
from wordvane.axes.directions import scoring_directions
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.util.arrays import Floats, Integers, read_only
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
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
    "dictionary's mean vector (Garten et al. 2018), which also grows with its length.",
}

_OWN_COLUMNS = ("document", "tokens", "coverage")
_LOW_COVERAGE = 0.5


@dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class DocumentScores(Citable, TabularResult):
    """Each document's score on each of `measures`, beside the corpus's kept columns.

    `coverage` is the share of all tokens that have a vector. The `unscored` documents have no such
    token, and their scores are None. `missing` lists the dictionaries' and axes' unknown words.
    """

    measures: tuple[str, ...]
    documents: int
    unscored: int
    coverage: float
    missing: list[str]
    substituted: dict[str, str]
    _scores: Floats  # (documents, measures)
    _counts: Integers  # (documents, 2): all tokens, and those with a vector
    _kept: "pa.Table | None"
    _sentences: list[str]
    method: str = "ddr"  # the default is for pickles from before there was a choice

    @cached_property
    def table(self) -> "pa.Table":
        """The rows as an Arrow table, whose `to_pandas()` is ready for a regression."""
        import pyarrow as pa

        tokens, known = self._counts.T
        columns = {"document": pa.array(np.arange(self.documents))}
        if self._kept is not None:
            for name in self._kept.column_names:
                columns[f"{name}_kept" if name in _OWN_COLUMNS else name] = self._kept[name]
        columns |= {"tokens": pa.array(tokens), "coverage": pa.array(known / tokens.clip(1))}
        for name, scores in zip(self.measures, self._scores.T, strict=True):
            columns[name] = pa.array(scores, mask=np.isnan(scores))
        return pa.table(columns)

    def to_dict(self) -> dict[str, Any]:
        """The scores as plain data, with the keys of the command line's `--json`."""
        return super().to_dict() | {"rows": self.rows()}

    def records(self) -> Iterator[Row]:
        """One record for each document: its number from 0, its columns, and its scores."""
        from wordvane.corpus.columns.building import plain_rows

        table = self.table
        for start in range(0, len(table), 4096):
            yield from plain_rows(table.slice(start, 4096))

    def _row_count(self) -> int:
        return self.documents

    def summary(self) -> str:
        unscored = f"; {self.unscored:,} without a known word" if self.unscored else ""
        return (
            f"{self.documents:,} documents on {', '.join(self.measures)}; {self.coverage:.1%} of "
            f"their tokens have a vector{unscored}{missing_line(self.missing)}"
        )

    def method_sentences(self) -> list[str]:
        return self._sentences


def score_documents(
    vectors: Vectors,
    corpus: Any,
    measures: Mapping[str, Any] | Axis,
    *,
    method: str = "mean",
    case: Case = "auto",
    unknown: str = "missing",
    threads: int | None = None,
) -> DocumentScores:
    """Score each document on each axis, and on each dictionary's mean vector.

    Args:
        corpus: A `Corpus`, a path, or texts or token lists, each of which gets a row.
        measures: By name, an `Axis`, a list of words, or a list's file.
        method: `"mean"` is the mean of the tokens' cosines. `"ddr"` is the cosine of their mean
            vector (Garten et al. 2018), which grows with a document's length.
        unknown: With `"compose"`, subwords give vectors to words outside the vocabulary.

    >>> vectors = Vectors(["kind", "cruel"], [[1, 0], [0, 1]])
    >>> scores = score_documents(vectors, ["kind, so kind", "hm"], {"care": ["kind"]})
    >>> [row["care"] for row in scores.rows()]
    [1.0, None]
    """
    from wordvane.axes.documents import document_scores, read_documents

    one_of("method", method, tuple(METHOD_SENTENCES))
    lookup = Lookup(vectors, case, unknown)
    measures = {measures.name: measures} if isinstance(measures, Axis) else measures
    if not isinstance(measures, Mapping) or not measures:
        raise WordvaneError('Give the measures by name, as in {"care": words, "class": axis}.')
    found = scoring_directions(lookup, measures)
    names = tuple(each.name for each in found)
    warn_each(lookup.notes)
    documents = read_documents(corpus, vectors, thread_count(threads))
    kept = None if documents.from_list else documents.corpus.table
    if taken := [n for n in names if n in (*_OWN_COLUMNS, *(kept.column_names if kept else ()))]:
        raise WordvaneError(f"The table has a column {quoted(taken)} already. Rename the measure.")
    scores, counts = document_scores(
        documents.corpus,
        lookup,
        np.array([each.vector for each in found]),
        method=method,
        threads=thread_count(threads),
    )
    counts[:, 0] -= documents.from_list
    tokens, known = counts.sum(axis=0).tolist()
    coverage, unscored = known / max(tokens, 1), int(np.isnan(scores[:, 0]).sum())
    if tokens and coverage < _LOW_COVERAGE:
        warn(
            f"Only {coverage:.0%} of the tokens have a vector. Check that the text and the vectors "
            "agree in language, letter case and tokenizer."
        )
    facts = documents.corpus.describe() | {"tokens": tokens, "documents": len(scores)}
    read = corpus_sentences(facts, documents.corpus.tokenizer.to_dict())
    made = vector_sentences(data_of(vectors))
    sentences = [
        *made,
        *(sentence for each in found for sentence in each.sentences),
        *([] if read[0] in made else [read[0].replace("corpus", "scored corpus"), *read[1:]]),
        METHOD_SENTENCES[method],
        f"Of the tokens, {coverage:.1%} have a "
        f"vector{f', and {unscored:,} documents without any have no score' if unscored else ''}.",
    ]
    return DocumentScores(
        measures=names,
        method=method,
        documents=len(scores),
        unscored=unscored,
        coverage=coverage,
        missing=lookup.missing,
        substituted=lookup.substituted,
        _scores=read_only(scores),
        _counts=counts,
        _kept=kept,
        _sentences=sentences,
    )
