"""The options of every command that reads a corpus."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import wordvane as wv
from wordvane.cli.options import (
    Encoding,
    File,
    Lists,
    Name,
    Names,
    Running,
    Text,
    Words,
    given,
    name_list,
)
from wordvane.cli.parameters import argument, option

if TYPE_CHECKING:
    from wordvane.vectors.data import VectorData
    from wordvane.vectors.vocabulary import Vocabulary


class Grouping(NamedTuple):
    by: list[str]
    bins: list[str] | None


def _grouping(texts: list[str]) -> Grouping:
    names, has_bins, edges = ",".join(texts).partition("=")
    return Grouping(name_list([names]), name_list([edges]) if has_bins else None)


CorpusPaths = Annotated[
    list[str],
    "Files, folders, archives, tables, a saved corpus, or - for standard input.",
    argument("CORPUS..."),
]
Split = Annotated[
    Grouping | None,
    "Group documents by a column: party, year=1900,1950,2000 or date=month.",
    option(metavar="NAME", parse=_grouping),
]
Column = Annotated[Name, "The column of text or of items, by name or position from 1."]
GroupBy = Annotated[Name, "The column that groups events into sequences."]
OrderBy = Annotated[Name, "The column that orders a group's events."]
Header = Annotated[
    bool | None, "Whether the table has a header.  [default: found]", option("--header/--no-header")
]
Sheet = Annotated[Name, "The workbook's sheet, by name or position."]
DateFormat = Annotated[Text, "How dates are written, such as '%d/%m/%Y'."]
Errors = Annotated[str, "What to do with undecodable bytes: strict, replace or ignore."]
Where = Annotated[
    list[str] | None,
    "Use only such rows: party=R,D, year=1950..1979 or 'year>=1950'. Repeat for more.",
    option(metavar="CONDITION"),
]


@dataclasses.dataclass(frozen=True)
class Tokenizing:
    section = "Splitting text into words"
    pretokenized: Annotated[bool, "Only split on white space, and keep case."] = False
    keep_case: Annotated[bool, "Do not lower-case."] = False
    language: Annotated[Text, "Split elisions (fr, it, ca), or lower-case I as ı (tr)."] = None
    social: Annotated[bool, "Keep hashtags, mentions and emoji, and drop links."] = False
    stop_words: Annotated[Lists, "Words to drop, or a language's code such as en."] = None
    no_numbers: Annotated[bool, "Drop words that have no letter."] = False
    lemmas: Annotated[Text, "Put words in their dictionary form in this language, as en."] = None

    def tokenizer(self) -> "wv.Tokenizer | None":
        if not (settings := given(self)):
            return None
        if self.stop_words:  # Each list may be a language's code, which a tokenizer expands.
            parts = [wv.Tokenizer(pretokenized=True, stop_words=each) for each in self.stop_words]
            words = [word for part in parts for word in part.stop_words]
            settings["stop_words"] = words if len(parts) > 1 else self.stop_words[0]
        return wv.Tokenizer(numbers=not settings.pop("no_numbers", False), **settings)


@dataclasses.dataclass(frozen=True)
class Tables:
    section = "Tables and logs"
    column: Column = None
    group_by: GroupBy = None
    order_by: OrderBy = None
    keep_columns: Annotated[Names, "Other columns to keep: party,year, or all."] = None
    header: Header = None
    header_row: Annotated[int | None, "The header's row, from 1."] = None
    sheet: Sheet = None
    date_format: DateFormat = None
    table: Annotated[File, "A table that describes the files in its column 'file'."] = None
    where: Where = None


@dataclasses.dataclass(frozen=True)
class Phrasing:
    section = "Phrases"
    phrases: Annotated[bool, "Find and join phrases: new_york."] = False
    phrase_scoring: Annotated[Text, "Score pairs by mikolov or npmi.  [default: mikolov]"] = None
    phrase_threshold: Annotated[
        float | None, "The score that a phrase must exceed.  [default: 10; npmi: 0.5]"
    ] = None
    phrase_min_count: Annotated[int | None, "Rarer pairs are never phrases.  [default: 5]"] = None
    phrase_passes: Annotated[
        int | None, "Each pass can join the phrases of the last.  [default: 1]"
    ] = None
    connectors: Annotated[Words, "Words allowed inside phrases, or english."] = None
    phrase_list: Annotated[File, "Your own phrases to join, one a line."] = None

    def settings(self) -> "wv.Phrases | None":
        """Any setting for finding phrases implies `--phrases`."""
        settings = {name.removeprefix("phrase_"): value for name, value in given(self).items()}
        include = settings.pop("list", ())
        if not settings:
            return wv.Phrases(include=include, passes=0) if include else None
        settings.pop("phrases", None)
        words = " ".join(self.connectors or ())
        settings["connectors"] = "english" if words.lower() == "english" else words.split()
        return wv.Phrases(include=include, **settings)


@dataclasses.dataclass(frozen=True)
class Reading:
    section = "Reading the corpus"
    min_count: Annotated[int | None, "Leave out rarer words.  [default: 5; 1 for a sparse log]"] = (
        None
    )
    max_vocab: Annotated[int | None, "Keep only so many of the commonest words."] = None
    encoding: Encoding = "utf-8"
    errors: Errors = "strict"
    documents: Annotated[Text, "The unit of resampling and swapping: lines or files."] = None
    prose: Annotated[bool, "Read a file as text although it looks like a table or a log."] = False
    dedupe: Annotated[bool, "Drop exact duplicates of documents."] = False
    tokenizing: Tokenizing = dataclasses.field(default_factory=Tokenizing)
    tables: Tables = dataclasses.field(default_factory=Tables)
    phrasing: Phrasing = dataclasses.field(default_factory=Phrasing)
    running: Running = dataclasses.field(default_factory=Running)

    def corpus(
        self,
        sources: Sequence[str],
        *,
        keep: Sequence[str] = (),
        unit: list[str] | None = None,
        keep_short: bool = False,
        like: "Vocabulary | None" = None,
        tokenizer: "wv.Tokenizer | None" = None,
    ) -> "wv.Corpus":
        """Read the corpus. `like` gives a default tokenizer and phrases; `tokenizer` is binding.

        `keep` and `unit` name columns that the command needs. `keep_short` keeps all that may be
        units.
        """
        from wordvane.corpus import corpus_of
        from wordvane.corpus.readers.request import Request
        from wordvane.corpus.reading import Paths, read_corpus
        from wordvane.corpus.storage import is_saved_corpus

        is_saved = len(sources) == 1 and is_saved_corpus(sources[0])
        like = None if is_saved else like
        tables = given(self.tables)
        kept = tables.pop("keep_columns", [])
        if kept or not (is_saved or self.tables.table):  # Those two bring all their columns.
            kept = [*kept, *keep, *(name for name in unit or () if name != "document")]
        if "header_row" in tables:
            tables["header"] = tables.pop("header_row")
        request = Request(
            min_count=self.min_count,
            max_vocab=self.max_vocab,
            tokenizer=tokenizer
            or self.tokenizing.tokenizer()
            or (like.tokenizer if like else None),
            keep_columns="all" in kept or kept,
            keep_short=keep_short,
            encoding=self.encoding,
            errors=self.errors,
            documents=self.documents,
            prose=self.prose,
            dedupe=self.dedupe,
            phrases=self.phrasing.settings() or (like and like.phrases),
            threads=self.running.threads,
            progress=not self.running.quiet,
            **tables,
        )
        return corpus_of(read_corpus(Paths(sources), request))

    def corpus_like(
        self, sources: Sequence[str], data: "VectorData | None", **options: Any
    ) -> "wv.Corpus":
        """A corpus that is read as the vectors' own was, where the options do not say otherwise."""
        from wordvane.training.reading import stored_columns, tokenizer_of

        if data is None:
            return self.corpus(sources, **options)
        like = dataclasses.replace(data.vocabulary, tokenizer=tokenizer_of(data))
        columns = stored_columns(data, sources[0], vars(self.tables))
        tables = dataclasses.replace(self.tables, **columns)
        return dataclasses.replace(self, tables=tables).corpus(sources, like=like)

    def for_counting(self) -> "Reading":
        """Without the default minimum count, which a small corpus would fail."""
        return dataclasses.replace(self, min_count=self.min_count or 1)
