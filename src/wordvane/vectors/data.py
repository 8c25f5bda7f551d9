"""The data behind `Vectors`, and the lookups that the inner layers make in it."""

import dataclasses
import pkgutil
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordvane.errors import UnknownWordError, WordvaneError, quoted
from wordvane.inputs.words import as_tokens
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import Tokenizer, came_as_tokens
from wordvane.util.arrays import Floats, Integers, inverse, row_blocks, row_norms, unit_rows
from wordvane.util.validation import MAX_DIM, one_of, whole_number
from wordvane.vectors.item_table import ItemArrays
from wordvane.vectors.quantized import Quantized, expand
from wordvane.vectors.search import Candidates
from wordvane.vectors.subwords import Subwords
from wordvane.vectors.vocabulary import CASES, Case, Vocabulary, Word, warn_if_alphabetical
from wordvane.vectors.word_lists import WordLists

_SUBWORD_MODULES = {
    "CharacterNgrams": "wordvane.vectors.subwords",
    "TokenizerPieces": "wordvane.formats.hf_tokenizer",
}


@dataclasses.dataclass(frozen=True, eq=False)
class Matches:
    """The result of looking up words. All fields but `missing` have an entry for each found."""

    words: list[str]  # as they were asked for
    spellings: list[str]  # as the vectors have them
    rows: Integers  # -1 for a word composed from subwords
    matrix: Floats
    missing: list[str]

    @cached_property
    def substituted(self) -> dict[str, str]:
        pairs = zip(self.words, self.spellings, strict=True)
        return {word: spelling for word, spelling in pairs if word != spelling}

    @cached_property
    def units(self) -> Floats:
        return unit_rows(self.matrix)

    def take(self, places: list[int]) -> "Matches":
        words, spellings = ([each[at] for at in places] for each in (self.words, self.spellings))
        return Matches(words, spellings, self.rows[places], self.matrix[places], self.missing)

    def without(self, spellings: Iterable[str]) -> "Matches":
        unwanted = set(spellings)
        return self.take([at for at, word in enumerate(self.spellings) if word not in unwanted])

    def distinct(self) -> "Matches":
        """Only the first of the words that share a spelling, as King and king may."""
        first = {word: at for at, word in reversed(list(enumerate(self.spellings)))}
        return self.take(sorted(first.values()))


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class VectorData:
    """Everything that `Vectors` hold. Loaders, trainers and debiasers make these.

    After `shrink`, the tables are `Quantized`. Only queries and files see them so.
    """

    words: Sequence[str]
    matrix: Floats
    stored_norms: Floats | None = None  # from a file, so that a mapped matrix need not be read
    counts: Integers | None = None
    context: Floats | None = None
    rare_counts: Integers | None = None  # for `update`: UTF-8 JSON of words below `min_count`
    item_arrays: ItemArrays = dataclasses.field(default_factory=dict)  # see item_table.py
    subwords: Subwords | None = None
    phrases: PhraseJoiner | None = None
    metadata: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    check_file: Callable[[], None] | None = None  # reads a mapped file whole, and raises if damaged
    limited: bool = False  # only the first words of a file were read

    @classmethod
    def copied(
        cls, words: Iterable[Word], matrix: ArrayLike, counts: ArrayLike | None
    ) -> "VectorData":
        """A copy of a user's words and arrays, in the types that the package relies on."""
        if isinstance(words, set | frozenset):
            raise WordvaneError("A set has no order to match the rows. Give the words as a list.")
        listed = as_tokens(list(words) if isinstance(words, Mapping) else words)
        if len(set(listed)) < len(listed):
            repeated = [word for word, count in Counter(listed).items() if count > 1]
            raise WordvaneError(f"Each word may occur only once, unlike {quoted(repeated)}.")
        try:
            with np.errstate(over="ignore", invalid="ignore"):
                table = np.array(matrix, np.float32, order="C")
                frequencies = None if counts is None else np.array(counts, np.int64)
        except (TypeError, ValueError, OverflowError) as error:
            raise WordvaneError(f"The matrix and counts must hold numbers: {error}.") from error
        if frequencies is not None and ((frequencies < 0) | (frequencies != counts)).any():
            raise WordvaneError("The counts must be whole numbers of at least 0.")
        return cls(words=listed, matrix=table, counts=frequencies)

    def to_state(self) -> dict[str, Any]:
        """The fields as built-in types and arrays, so that a pickle names no private class."""
        data = self.verified().with_tables(_pickled)
        state = _fields(data) | {"check_file": None}
        state["phrases"] = self.phrases and self.phrases.to_dict()
        if data.subwords:
            state["subwords"] = type(data.subwords).__name__, _fields(data.subwords)
        return state

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "VectorData":
        if "_parts" in state:  # as the first release pickled them
            fields = dict(vars(state["_parts"]))
            return cls(stored_norms=fields.pop("norms"), **fields)
        fields = state | {"phrases": state["phrases"] and PhraseJoiner.from_dict(state["phrases"])}
        if state["subwords"]:
            kind, values = state["subwords"]
            fields["subwords"] = pkgutil.resolve_name(f"{_SUBWORD_MODULES[kind]}:{kind}")(**values)
        return cls(**fields).with_tables(_unpickled)

    def with_tables(self, change: Callable[[Floats], Any]) -> "VectorData":
        """This data with `change` made to the words', the output and the subwords' tables."""
        pieces = self.subwords
        return dataclasses.replace(
            self,
            matrix=change(self.matrix),
            context=None if self.context is None else change(self.context),
            subwords=pieces and dataclasses.replace(pieces, table=change(pieces.table)),
        )

    def as_float32(self) -> "VectorData":
        return self._expanded.unchanged() if isinstance(self.matrix, Quantized) else self

    @cached_property
    def _expanded(self) -> "VectorData":
        return self.verified().with_tables(expand)

    def verified(self) -> "VectorData":
        """This data, once its file has been checked. For whatever reads every row."""
        if self.check_file:
            self.check_file()
        return self.unchanged()

    def unchanged(self) -> "VectorData":
        """This data, unless a library has written through a read-only table, as Faiss can."""
        if self._first_seen != self._end_rows():
            raise WordvaneError(
                "Something overwrote these vectors in memory, as faiss.normalize_L2 does. Their "
                "file is safe: load it again, and give the library vectors.matrix.copy()."
            )
        return self

    @cached_property
    def _first_seen(self) -> list[bytes]:
        return self._end_rows()

    def _end_rows(self) -> list[bytes]:
        tables = (table for table in (self.matrix, self.context) if isinstance(table, np.ndarray))
        return [table[row].tobytes() for table in tables for row in (0, -1)]

    def verify_rows(self, found: Matches) -> None:
        """A quick check for one lookup: the file is read only if a row has lost its length."""
        self.unchanged()
        if self.check_file:
            lengths, stored = row_norms(found.matrix), self.norms[found.rows]
            if (found.rows < 0).any() or not np.allclose(lengths, stored, 1e-3, 0):
                self.check_file()

    def checked(self) -> "VectorData":
        """This data with its norms, if its shapes agree and its values are finite."""
        words, matrix = tuple(self.words), self.matrix
        if not words:
            raise WordvaneError("Vectors need at least one word.")
        if matrix.ndim != 2 or len(matrix) != len(words):
            raise WordvaneError(
                f"The matrix must have a row for each of the {len(words):,} words, "
                f"but its shape is {matrix.shape}."
            )
        whole_number("The number of dimensions", matrix.shape[1], 1, MAX_DIM)
        if self.counts is not None and self.counts.shape != (len(words),):
            raise WordvaneError(f"There must be one count for each of the {len(words):,} words.")
        if not np.isfinite(self.norms).all():
            broken = (words[row] for row in np.flatnonzero(~np.isfinite(self.norms)))
            raise WordvaneError(f"The vectors of {quoted(broken, 3)} hold NaN or infinity.")
        return dataclasses.replace(self, words=words, stored_norms=self.norms)

    @cached_property
    def norms(self) -> Floats:
        """Each row's length."""
        if self.stored_norms is not None:
            return self.stored_norms
        blocks = row_blocks(*self.matrix.shape)
        return np.concatenate([row_norms(self.matrix[block]) for block in blocks])

    @cached_property
    def by_cosine(self) -> Candidates:
        """The words as candidates for neighbours, which a zero vector is not."""
        scale = inverse(self.norms)
        offset = None if scale.all() else np.where(scale > 0, 0, -np.inf).astype(np.float32)
        return Candidates(self.matrix, scale, offset)

    @cached_property
    def word_lists(self) -> WordLists:
        column = self.metadata.get("corpus", {}).get("column")
        return WordLists(self.vocabulary, [column] if isinstance(column, str) else [])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        stored = self.metadata.get("tokenizer")
        tokenizer = Tokenizer.from_dict(stored) if stored else None
        return Vocabulary(tuple(self.words), tokenizer, self.phrases)

    @property
    def is_of_tokens(self) -> bool:
        """Whether the vectors were trained on token lists, so that no rule splits their texts."""
        origin = self.metadata.get("corpus") or self.metadata.get("distillation", {})
        return came_as_tokens(origin, self.vocabulary.tokenizer)

    def match(
        self, words: Word | Iterable[Word], case: Case, *, compose: bool = False, zero: bool = False
    ) -> Matches:
        """Look up words under a case policy, and if `compose`, make the rest from subwords.

        Unless `zero`, a word whose vector is zero is missing, since it has no direction.
        """
        asked = as_tokens(words)
        rows = self.vocabulary.find_all(asked, case)
        spellings, matrix = [self.words[row] for row in rows.tolist()], self.matrix[rows]
        usable = rows >= 0 if zero else (rows >= 0) & (self.norms[rows] > 0)
        if compose and self.subwords and (unknown := np.flatnonzero(rows < 0).tolist()):
            respell = str if case == "exact" else self.vocabulary.usual_form
            for at in unknown:
                spellings[at] = respell(asked[at])
            matrix[unknown] = self.subwords.compose([spellings[at] for at in unknown])
            usable[unknown] = matrix[unknown].any(axis=1)
        missing = list(dict.fromkeys(asked[at] for at in np.flatnonzero(~usable).tolist()))
        found = Matches(asked, spellings, rows, matrix, missing)
        return found.take(np.flatnonzero(usable).tolist()) if missing else found

    def require(
        self, words: Word | Iterable[Word], case: Case, *, compose: bool = True, zero: bool = False
    ) -> Matches:
        """Like `match`, but a missing word is an error."""
        found = self.match(words, case, compose=compose, zero=zero)
        if not found.missing:
            return found
        if self.vocabulary.find(found.missing[0], case) is not None:
            raise UnknownWordError(found.missing[0], is_zero=True)
        raise self.vocabulary.unknown(found.missing[0])

    def select(self, words: Iterable[Word] | None, case: Case, *, compose: bool = True) -> Matches:
        """At least one word, each required, or for None every word, with no copy of the table."""
        if words is None:
            one_of("case", case, CASES)
            every = list(self.words)
            return Matches(every, every, np.arange(len(every)), self.matrix, [])
        found = self.require(self.word_lists.listed(words, case), case, compose=compose)
        if not found.words:
            raise WordvaneError("The list of words is empty. Give at least one word.")
        return found

    def candidates(self, among: Iterable[Word] | None, case: Case) -> Candidates:
        """`by_cosine`, limited to some words, each required."""
        if among is None:
            return self.by_cosine
        found = self.word_lists.look_up(among, case)
        if found.missing:
            raise self.vocabulary.unknown(found.missing[0])
        return found.narrow(self.by_cosine)

    def commonest(self, count: int | None) -> Integers:
        """Row numbers of the `count` commonest words, commonest first."""
        if self.counts is not None:
            return np.argsort(-self.counts, kind="stable")[:count]
        if self.subwords and self.subwords.splits_texts:
            # A tokenizer lists its markers and its alphabet first, and words by frequency after.
            lateness = [len(word) < 2 if word.isalpha() else 2 for word in self.words]
            return np.argsort(lateness, kind="stable")[:count]
        if count is not None and count < len(self.words):
            warn_if_alphabetical(self.words[:count])
        return np.arange(len(self.words))[:count]


def _fields(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def _pickled(table: Any) -> Any:
    return (table.values, table.scales) if isinstance(table, Quantized) else table


def _unpickled(table: Any) -> Any:
    return Quantized(*table) if isinstance(table, tuple) else table
