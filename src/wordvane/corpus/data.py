"""The data behind `Corpus`, and the views of it that the inner layers take."""

import copy
import dataclasses
import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.corpus.columns import building, selecting
from wordvane.corpus.documents import concatenate, document_starts, reranked, select
from wordvane.corpus.lexicon import PackedWords
from wordvane.corpus.phrases.settings import FoundPhrase, PhraseTable, found_in
from wordvane.corpus.source_rows import SourceRows
from wordvane.corpus.stream import TemporaryStream, TokenStream, blocks
from wordvane.corpus.tokens import Tokens
from wordvane.errors import WordvaneError
from wordvane.inputs.tables.conditions import Condition, rows_meeting
from wordvane.pickles import public
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Integers, read_only
from wordvane.util.validation import require_memory
from wordvane.vectors.vocabulary import Vocabulary

if TYPE_CHECKING:
    import pyarrow


@public
@dataclasses.dataclass(frozen=True, eq=False)
class CorpusData:
    """Everything that a corpus holds. Change it with `dataclasses.replace`."""

    tokens: Tokens
    tokenizer: Tokenizer
    phrases: PhraseTable | None
    origin: dict[str, Any]  # the sources and settings of the reading, as plain data
    kept: Any = None  # an Arrow table, or None, so that plain text needs no Arrow
    words: tuple[str, ...] = ()  # the vocabulary: the words of the first ids
    source_rows: SourceRows | None = None  # None if the documents are the source's rows

    @classmethod
    def restored(cls, tokens: Tokens, settings: dict[str, Any], table: bytes) -> "CorpusData":
        """From what `settings` and `building.to_bytes` gave. No vocabulary is chosen yet."""
        found = [FoundPhrase(tuple(words), *rest) for words, *rest in settings["phrases"] or []]
        return cls(
            tokens,
            Tokenizer.from_dict(settings["tokenizer"]),
            None if settings["phrases"] is None else PhraseTable(tuple(found)),
            dict(settings["origin"]),
            building.from_bytes(table),
        )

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
            "table": building.to_bytes(self.kept),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(self.from_state(state)))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "CorpusData":
        stream = TemporaryStream()
        stream.append(state["stream"])
        tokens = Tokens(stream, PackedWords.from_text(np.array(state["words"])), *state["sizes"])
        words = tuple(tokens.words.strings(np.arange(state["vocabulary"])))
        return dataclasses.replace(cls.restored(tokens, state, state["table"]), words=words)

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
    def table(self) -> "pyarrow.Table":
        return building.without_columns(self.document_count) if self.kept is None else self.kept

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
        return joiner_of(found_in(self.phrases)) if self.phrases else None

    @cached_property
    def document_starts(self) -> Integers:
        return document_starts(self.stream)

    def groups(self, by: Any, bins: Any = None) -> tuple[list[Any], Integers]:
        """The labels in order, and each document's place among them, or -1 if it has none."""
        return selecting.groups(self.table, by, bins)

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

    def with_documents(self, indices: Sequence[int] | Integers) -> "CorpusData":
        """A view of some documents, in that order, with their own counts but the same words."""
        chosen = np.asarray(indices, np.int64)
        tokens = select(self.tokens, self.document_starts, chosen)
        kept, rows = self.kept and self.kept.take(chosen), self.numbered().of_documents(chosen)
        return dataclasses.replace(self, tokens=tokens, kept=kept, source_rows=rows)

    def numbered(self) -> SourceRows:
        """The source's rows, also where they are just the documents."""
        if self.source_rows is not None:
            return self.source_rows
        numbers = np.arange(self.document_count) + 1
        return SourceRows(numbers, numbers[:0], None, len(numbers))

    def selection(
        self, indices: Integers, conditions: Sequence[Condition] = (), wordless: Any = slice(0)
    ) -> "CorpusData":
        """Some documents, with a vocabulary of their own. `conditions` are recorded.

        `wordless` chooses among the source's rows that had no word.
        """
        view = self.with_documents(indices)
        records = [*self.origin.get("conditions", ()), *(each.record() for each in conditions)]
        return dataclasses.replace(
            view,
            tokens=reranked(view.tokens),
            origin=self.origin | ({"conditions": records} if records else {}),
            source_rows=self.numbered().of_documents(indices, wordless),
        ).with_vocabulary()

    def meeting(self, conditions: Sequence[Condition]) -> "CorpusData":
        """The documents that meet all the conditions."""
        import pyarrow as pa

        for condition in conditions:
            selecting.column(self.table, condition.column)
        wordless = self.numbered().wordless_table
        table = pa.concat_tables([self.table, wordless]) if wordless else self.table
        is_chosen = rows_meeting(table, conditions, "document")
        if not (ours := is_chosen[: self.document_count]).any():
            raise WordvaneError("The rows that meet the conditions hold no word.")
        others = is_chosen[self.document_count :] if wordless else slice(0)
        return self.selection(np.flatnonzero(ours), conditions, others)

    def under_rules(self, rules: int) -> "CorpusData":
        """The same tokens, credited to an older version of the tokenizer's rules.

        For resuming a job of that version, whose hash of the corpus shows if the tokens differ.
        """
        if rules == 1 and (self.tokenizer.language or self.tokenizer.social):  # It has neither.
            return self
        return dataclasses.replace(self, tokenizer=dataclasses.replace(self.tokenizer, rules=rules))


def joiner_of(found: Sequence[FoundPhrase]) -> PhraseJoiner:
    steps = sorted({phrase.step for phrase in found})
    return PhraseJoiner(tuple(tuple(p.tokens for p in found if p.step == step) for step in steps))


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
    pool = dataclasses.replace(
        corpora[0],
        tokens=concatenate([corpus.tokens for corpus in corpora]),
        origin=origin,
        kept=building.stacked([corpus.kept for corpus in corpora]),
        source_rows=None,
    )
    return pool.with_vocabulary().require_vocabulary()
