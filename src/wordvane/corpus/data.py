"""The data behind `Corpus`, and the views of it that the inner layers take."""

import copy
import dataclasses
import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wordvane.corpus import columns
from wordvane.corpus.lexicon import PackedWords
from wordvane.corpus.phrases.settings import FoundPhrase, PhraseTable, found_in
from wordvane.corpus.stream import TemporaryStream, TokenStream, blocks, document_starts
from wordvane.corpus.tokens import Tokens, concatenate
from wordvane.errors import WordvaneError
from wordvane.inputs.tables.conditions import Condition, rows_meeting
from wordvane.pickles import public
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Integers, read_only
from wordvane.util.validation import require_memory
from wordvane.vectors.vocabulary import Vocabulary


@public
@dataclasses.dataclass(frozen=True, eq=False)
class CorpusData:
    """Everything that a corpus holds. Change it with `dataclasses.replace`.

    Its rows are the documents, and then the source's rows that had no word, which are not saved.
    """

    tokens: Tokens
    tokenizer: Tokenizer
    origin: dict[str, Any]  # the sources and settings of the reading, as plain data
    phrases: PhraseTable | None = None
    cells: Any = None  # each row's kept columns, or None, so that plain text needs no Arrow
    words: tuple[str, ...] = ()  # the vocabulary: the words of the first ids
    numbering: Callable[[], Integers] | None = None  # gives `row_numbers` once they are wanted
    source_size: int = 0  # the rows of the whole source, or 0 if they are the documents

    @classmethod
    def restored(cls, tokens: Tokens, settings: dict[str, Any], table: bytes) -> "CorpusData":
        """From what `settings` and `columns.to_bytes` gave. No vocabulary is chosen yet."""
        tokenizer = Tokenizer.from_dict(settings["tokenizer"])
        found = [FoundPhrase(tuple(words), *rest) for words, *rest in settings["phrases"] or []]
        phrases = None if settings["phrases"] is None else PhraseTable(tuple(found))
        return cls(tokens, tokenizer, dict(settings["origin"]), phrases, columns.from_bytes(table))

    def settings(self) -> dict[str, Any]:
        """What is stored beside the tokens and the table."""
        return {
            "origin": self.origin,
            "tokenizer": self.tokenizer.to_dict(),
            "phrases": list(map(tuple, found_in(self.phrases))) if self.phrases else None,
        }

    def __getstate__(self) -> dict[str, Any]:
        """Everything, as plain data: the tokens' file may not outlive this process."""
        require_memory(8 * len(self.stream), "Pickling this corpus", "Use corpus.save().")
        return self.settings() | {
            "stream": self.stream.read(0, len(self.stream)),
            "words": self.tokens.words.text,
            "sizes": (self.tokens.counts, self.tokens.lines, self.tokens.documents),
            "vocabulary": len(self.words),
            "table": columns.to_bytes(self.kept),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        stream = TemporaryStream()
        stream.append(state["stream"])
        tokens = Tokens(stream, PackedWords.from_text(np.array(state["words"])), *state["sizes"])
        words = tuple(tokens.words.strings(np.arange(state["vocabulary"])))
        vars(self).update(vars(self.restored(tokens, state, state["table"])), words=words)

    @property
    def counts(self) -> Integers:
        return read_only(self.tokens.counts[: len(self.words)])

    @property
    def stream(self) -> TokenStream:
        return self.tokens.stream

    @property
    def document_count(self) -> int:
        return self.tokens.documents

    @property
    def kept(self) -> Any:
        """The documents' kept columns, or None."""
        return self.cells and self.cells.slice(0, self.document_count)

    @property
    def table(self) -> Any:
        import pyarrow as pa

        return self.kept or pa.table({"": pa.nulls(self.document_count)}).select([])

    @cached_property
    def row_numbers(self) -> Integers:
        """Each row's place in the source, from 0."""
        return self.numbering() if self.numbering else np.arange(self.document_count)

    @cached_property
    def all_words(self) -> tuple[str, ...]:
        """The word of every id, rare ones too."""
        return tuple(self.tokens.words.strings(np.arange(len(self.tokens.words))))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Looks up the ids of `all_words`."""
        return Vocabulary(self.all_words, self.tokenizer, self.phrase_joiner)

    @cached_property
    def phrase_joiner(self) -> PhraseJoiner | None:
        if self.phrases is None:
            return None
        found = found_in(self.phrases)
        steps = sorted({phrase.step for phrase in found})
        return PhraseJoiner(tuple(tuple(p.tokens for p in found if p.step == s) for s in steps))

    @cached_property
    def document_starts(self) -> Integers:
        return document_starts(self.stream)

    def groups(self, by: Any, bins: Any = None) -> tuple[list[Any], Integers]:
        """The labels in order, and each document's place among them, or -1 if it has none."""
        return columns.groups(self.table, by, bins)

    def describe(self) -> dict[str, Any]:
        """Provenance, as plain data."""
        return copy.deepcopy(self.origin) | {
            "tokens": len(self.stream) - self.tokens.lines,
            "lines": self.tokens.lines,
            "documents": self.document_count,
        }

    def fingerprint(self) -> str:
        """A hash of the vocabulary and the stream."""
        text = self.tokens.words.text[: self.tokens.words.offsets[len(self.words)]]
        digest = hashlib.sha256(text.tobytes() + self.counts.tobytes())
        for block in blocks(self.stream):
            digest.update(block.data)
        return digest.hexdigest()

    def with_vocabulary(self) -> "CorpusData":
        """With the words that the limits in `origin` allow."""
        size = int(np.count_nonzero(self.tokens.counts >= self.origin["min_count"]))
        size = min(size, self.origin["max_vocab"] or size)
        return dataclasses.replace(self, words=tuple(self.tokens.words.strings(np.arange(size))))

    def require_vocabulary(self) -> "CorpusData":
        """A selection may have none, and still serve for counts and passages."""
        if not self.words:
            raise WordvaneError(
                f"No word reaches the minimum count of {self.origin['min_count']:,}: the "
                f"commonest has {self.tokens.counts[0]:,}. Use more text, or lower --min-count "
                "(min_count= in Python)."
            )
        return self

    def with_tokens(self, **changes: Any) -> "CorpusData":
        """With other fields of `Tokens`, such as `counts` or `stream`."""
        return dataclasses.replace(self, tokens=dataclasses.replace(self.tokens, **changes))

    def with_origin(self, **facts: Any) -> "CorpusData":
        return dataclasses.replace(self, origin=self.origin | facts)

    def with_cells(self, cells: Any, short: Iterable[str] = ()) -> "CorpusData":
        """With other kept columns. The source's `short` ones that they lack are recorded."""
        origin, kept = dict(self.origin), cells.column_names if cells else []
        names = dict.fromkeys([*origin.pop("unkept_columns", ()), *short])
        if unkept := [name for name in names if name not in kept]:
            origin["unkept_columns"] = unkept
        return dataclasses.replace(self, cells=cells, origin=origin)

    def with_documents(self, indices: Sequence[int] | Integers) -> "CorpusData":
        """A view of some rows, documents first, with their own counts but the same words."""
        rows, starts = np.asarray(indices, np.int64), self.document_starts
        chosen, numbers = rows[rows < self.document_count], self.row_numbers[rows]
        return dataclasses.replace(
            self,
            tokens=self.tokens.spliced(starts[chosen], starts[chosen + 1]),
            cells=self.cells and self.cells.take(rows),
            numbering=lambda: numbers,
            source_size=self.source_size or self.document_count,
        )

    def selection(self, rows: Integers, conditions: Sequence[Condition] = ()) -> "CorpusData":
        """Some rows, with a vocabulary of their own. `conditions` are recorded."""
        view = self.with_documents(rows)
        if conditions:
            records = [condition.record() for condition in conditions]
            view = view.with_origin(conditions=[*self.origin.get("conditions", ()), *records])
        return dataclasses.replace(view, tokens=view.tokens.reranked()).with_vocabulary()

    def meeting(self, conditions: Sequence[Condition]) -> "CorpusData":
        """The rows that meet all the conditions."""
        for condition in conditions:
            columns.column(self.table, condition.column)
        rows = np.flatnonzero(rows_meeting(self.cells or self.table, conditions, "document"))
        if rows[0] >= self.document_count:
            raise WordvaneError("The rows that meet the conditions hold no word.")
        return self.selection(rows, conditions)

    def source_rows(self) -> tuple[Integers, Integers, Any]:
        """The rows in the source's order: their numbers, their documents or -1, and their cells."""
        order = np.argsort(self.row_numbers, kind="stable")
        documents = np.where(order < self.document_count, order, -1)
        return self.row_numbers[order], documents, self.cells and self.cells.take(order)

    def under_rules(self, rules: int) -> "CorpusData":
        """The same tokens, credited to an older version of the tokenizer's rules.

        For resuming a job of that version, whose hash of the corpus shows if the tokens differ.
        """
        if rules == 1 and (self.tokenizer.language or self.tokenizer.social):  # It has neither.
            return self
        return dataclasses.replace(self, tokenizer=dataclasses.replace(self.tokenizer, rules=rules))


def pooled(corpora: Sequence[CorpusData]) -> CorpusData:
    """All the documents of several corpora in order, under the loosest of their limits."""
    origins = [corpus.origin for corpus in corpora]
    sizes = [origin["max_vocab"] for origin in origins]
    origin: dict[str, Any] = origins[0] | {
        "sources": [name for origin in origins for name in origin["sources"]],
        "min_count": min(origin["min_count"] for origin in origins),
        "max_vocab": None if None in sizes else sum(sizes),
        "unkept_columns": sorted({n for each in origins for n in each.get("unkept_columns", ())}),
    }
    for key in "conditions", "selection":  # The second is what earlier releases recorded.
        origin[key] = [
            condition
            for condition in origin.get(key, ())
            if all(condition in each.get(key, ()) for each in origins)
        ]
    origin = {key: value for key, value in origin.items() if key != "split" and value != []}
    tokens = concatenate([corpus.tokens for corpus in corpora])
    cells = columns.stacked([corpus.kept for corpus in corpora])
    pool = CorpusData(tokens, corpora[0].tokenizer, origin, corpora[0].phrases, cells)
    return pool.with_vocabulary().require_vocabulary()
