"""Documents' scores on axes and dictionaries (Garten et al. 2018)."""

import dataclasses
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.axes.axis import Axis
from wordvane.axes.word_files import listed_words
from wordvane.corpus import corpus_data
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.util.arrays import Floats, Integers, read_only
from wordvane.util.citations import Citable
from wordvane.util.results import Row, TabularResult
from wordvane.util.threads import thread_count
from wordvane.vectors.core import Vectors, data_of
from wordvane.vectors.lookup import ROUNDING, Lookup, missing_line, warn_each
from wordvane.vectors.methods_text import corpus_sentences, vector_sentences
from wordvane.vectors.vocabulary import Case

if TYPE_CHECKING:
    import pyarrow as pa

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
        from wordvane.corpus.columns.typing import plain_rows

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
    case: Case = "auto",
    unknown: str = "missing",
    threads: int | None = None,
) -> DocumentScores:
    """The cosine of each document's mean vector with each axis, or each dictionary's mean vector.

    Args:
        corpus: A `Corpus`, a path, or texts or token lists, each of which gets a row.
        measures: By name, an `Axis`, a list of words, or a list's file.
        unknown: With `"compose"`, subwords give vectors to words outside the vocabulary.

    >>> vectors = Vectors(["kind", "cruel"], [[1, 0], [0, 1]])
    >>> scores = score_documents(vectors, ["kind, so kind", "hm"], {"care": ["kind"]})
    >>> [row["care"] for row in scores.rows()]
    [1.0, None]
    """
    from wordvane.axes.documents import document_cosines, read_documents

    lookup = Lookup(vectors, case, unknown)
    measures = {measures.name: measures} if isinstance(measures, Axis) else measures
    if not isinstance(measures, Mapping) or not measures:
        raise WordvaneError('Give the measures by name, as in {"care": words, "class": axis}.')
    names = tuple(map(str, measures))
    found = [_direction(lookup, str(name), measure) for name, measure in measures.items()]
    warn_each(lookup.notes)
    documents = read_documents(corpus, vectors, thread_count(threads))
    kept = None if documents.from_list else documents.corpus.table
    if taken := [n for n in names if n in (*_OWN_COLUMNS, *(kept.column_names if kept else ()))]:
        raise WordvaneError(f"The table has a column {quoted(taken)} already. Rename the measure.")
    directions = np.array([direction for direction, _ in found])
    scores, counts = document_cosines(documents, lookup, directions, thread_count(threads))
    tokens, known = counts.sum(axis=0).tolist()
    coverage, unscored = known / max(tokens, 1), int(np.isnan(scores[:, 0]).sum())
    if tokens and coverage < _LOW_COVERAGE:
        warn(
            f"Only {coverage:.0%} of the tokens have a vector. Check that the text and the vectors "
            "agree in language, letter case and tokenizer."
        )
    facts = corpus_data(documents.corpus).describe() | {"tokens": tokens, "documents": len(scores)}
    read = corpus_sentences(facts, documents.corpus.tokenizer.to_dict())
    made = vector_sentences(data_of(vectors))
    sentences = [
        *made,
        *(sentence for _, own in found for sentence in own),
        *([] if read[0] in made else [read[0].replace("corpus", "scored corpus"), *read[1:]]),
        "A document's score is the cosine of its words' mean vector with the axis or with the "
        f"dictionary's mean vector (Garten et al. 2018). Of the tokens, {coverage:.1%} have a "
        f"vector{f', and {unscored:,} documents without any have no score' if unscored else ''}.",
    ]
    return DocumentScores(
        measures=names,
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


def _direction(lookup: Lookup, name: str, measure: Any) -> tuple[Floats, list[str]]:
    """A measure's unit vector, and the sentences that define it."""
    if isinstance(measure, Axis):
        # An axis's vector means nothing in another space, even one of the same dimension.
        axis = measure if measure._lookup.vectors is lookup.vectors else measure.of(lookup.vectors)
        lookup.find(chain(*axis._asked))  # to record what was missing or respelt
        return axis.vector, [*axis._definition(), *axis._check()]
    found = lookup.required(listed_words(measure), f"The dictionary {name}")
    mean = found.matrix.mean(axis=0)
    if np.linalg.norm(mean) <= ROUNDING * np.abs(found.matrix).max():
        raise WordvaneError(f"The words of the dictionary {name} cancel out. Choose others.")
    lacking = f" The vectors lack {', '.join(found.missing)}." if found.missing else ""
    listed = f": {', '.join(found.words)}" if len(found.words) <= 30 else ""
    return mean / np.linalg.norm(mean), [
        f"The dictionary {name} has {len(found.words):,} words{listed}.{lacking}"
    ]
