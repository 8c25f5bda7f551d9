"""The options of every command that reads a corpus."""

import csv
import dataclasses
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wordvane.cli.options import Encoding, grouped, option
from wordvane.errors import WordvaneError

if TYPE_CHECKING:
    from wordvane.corpus import Corpus, Phrases
    from wordvane.text.tokenizer import Tokenizer
    from wordvane.vectors.data import VectorData
    from wordvane.vectors.vocabulary import Vocabulary

CorpusPaths = Annotated[
    list[str],
    typer.Argument(
        metavar="CORPUS...",
        help="Files, folders, archives, tables, a saved corpus, or - for standard input.",
    ),
]
CorpusAndWords = Annotated[
    list[str],
    typer.Argument(
        metavar="CORPUS... WORD...",
        help="The corpus's files or folders, then words, quoted phrases or stems such as 'tax*'.",
    ),
]
Split = Annotated[
    str | None,
    option("Group documents by a column: party, or year=1900,1950,2000 for bins.", metavar="NAME"),
]

_CONDITION = re.compile(r"\s*(.+?)\s*(<=|>=|!=|==|=|<|>)\s*(.*?)\s*")


@dataclasses.dataclass(frozen=True)
class Reading:
    """How to read a corpus. Each field is an option of the commands under `@reads_corpus`."""

    min_count: Annotated[int | None, option("Leave out rarer words.  [default: 5]")] = None
    max_vocab: Annotated[int | None, option("Keep only so many of the commonest words.")] = None
    pretokenized: Annotated[
        bool, option("Only split on white space, and keep case.", "--pretokenized")
    ] = False
    keep_case: Annotated[bool, option("Do not lower-case.", "--keep-case")] = False
    language: Annotated[
        str | None,
        option("Split elisions (fr, it, ca), or lower-case I as ı (tr).", metavar="CODE"),
    ] = None
    social: Annotated[
        bool, option("Keep hashtags, mentions and emoji, and drop links.", "--social")
    ] = False
    encoding: Encoding = "utf-8"
    errors: Annotated[
        str, option("What to do with undecodable bytes.", metavar="strict|replace|ignore")
    ] = "strict"
    documents: Annotated[
        str | None, option("The unit of resampling and swapping.", metavar="lines|files")
    ] = None
    column: Annotated[
        str | None, option("The table's column of text, or of events' items.", metavar="NAME")
    ] = None
    group_by: Annotated[
        str | None, option("The column that groups events into sequences.", metavar="NAME")
    ] = None
    order_by: Annotated[
        str | None, option("The column that orders a group's events.", metavar="NAME")
    ] = None
    keep_columns: Annotated[
        list[str] | None, option("Other columns to keep: party,year, or all.", metavar="NAMES")
    ] = None
    table: Annotated[
        str | None, option("A table that describes the files in its column 'file'.", metavar="FILE")
    ] = None
    where: Annotated[
        list[str] | None,
        option(
            "Use only such documents: party=R,D, year=1950..1979 or 'year>=1950'. Repeatable.",
            metavar="CONDITION",
        ),
    ] = None
    dedupe: Annotated[bool, option("Drop exact duplicates of documents.", "--dedupe")] = False
    phrases: Annotated[bool, option("Find and join phrases: new_york.", "--phrases")] = False
    phrase_scoring: Annotated[
        str | None, option("How pairs are scored.  [default: mikolov]", metavar="mikolov|npmi")
    ] = None
    phrase_threshold: Annotated[
        float | None, option("The score that a phrase must exceed.  [default: 10; npmi: 0.5]")
    ] = None
    phrase_min_count: Annotated[
        int | None, option("Rarer pairs are never phrases.  [default: 5]")
    ] = None
    phrase_passes: Annotated[
        int | None, option("Each pass can join the phrases of the last.  [default: 1]")
    ] = None
    connectors: Annotated[
        str | None,
        option(
            "Words allowed inside phrases: english, a list such as de,la, or a file.",
            metavar="WORDS",
        ),
    ] = None
    phrase_list: Annotated[
        str | None, option("Your own phrases to join, one a line.", metavar="FILE")
    ] = None

    def corpus(
        self,
        sources: Sequence[str],
        *,
        keep: Sequence[str | None] = (),
        like: "Vocabulary | None" = None,
        tokenizer: "Tokenizer | None" = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> "Corpus":
        """`keep` names columns that the command needs. `like` gives a tokenizer and phrases."""
        from wordvane.corpus import Corpus, corpus_data, corpus_of
        from wordvane.corpus.columns.selecting import rows_meeting
        from wordvane.corpus.readers.sources import Paths
        from wordvane.corpus.storage import is_saved_corpus
        from wordvane.text.tokenizer import Tokenizer

        conditions = [condition for text in self.where or () for condition in _conditions(text)]
        is_saved = len(sources) == 1 and is_saved_corpus(sources[0])
        kept = [name for names in self.keep_columns or () for name in _listed(names)]
        if kept or not (is_saved or self.table):  # Those two bring all their columns.
            kept += [name for name in [*keep, *dict(conditions)] if name]
        options = ("keep_case", "pretokenized", "language", "social")
        given = {name: getattr(self, name) for name in options if getattr(self, name)}
        like = None if is_saved else like
        phrases: Any = self._phrase_settings() or (like and like.phrases)
        corpus = Corpus(
            Paths(sources),
            min_count=self.min_count,
            max_vocab=self.max_vocab,
            tokenizer=tokenizer
            or (Tokenizer(**given) if given else like and like.tokenizer)
            or None,
            encoding=self.encoding,
            errors=self.errors,
            documents=self.documents,
            column=self.column,
            group_by=self.group_by,
            order_by=self.order_by,
            keep_columns=True if "all" in kept else kept,
            table=self.table,
            dedupe=self.dedupe,
            phrases=phrases,
            threads=threads,
            progress=progress,
        )
        if not conditions:
            return corpus
        return corpus_of(
            corpus_data(corpus).selection(
                rows_meeting(corpus.table, conditions), list(self.where or ())
            )
        )

    def corpus_like(
        self, sources: Sequence[str], data: "VectorData | None", **options: Any
    ) -> "Corpus":
        """A corpus that is read as the vectors' own was, where the options do not say otherwise."""
        from wordvane.training.reading import stored_columns

        if data is None:
            return self.corpus(sources, **options)
        columns = {} if self.column else stored_columns(data, sources[0])
        return dataclasses.replace(self, **columns).corpus(sources, like=data.vocabulary, **options)

    def corpora(
        self, sources: Sequence[str], split: str, *, keep: Sequence[str | None] = (), **options: Any
    ) -> dict[Any, "Corpus"]:
        """The corpus of each group that `--split` names."""
        by, bins = parse_split(split)
        return self.corpus(sources, keep=[*by, *keep], **options).split(by, bins=bins)

    def for_counting(self) -> "Reading":
        """Without the default minimum count, which a small corpus would fail."""
        return dataclasses.replace(self, min_count=self.min_count or 1)

    def _phrase_settings(self) -> "Phrases | None":
        """Any setting for finding phrases implies `--phrases`."""
        from wordvane.corpus import Phrases

        given: dict[str, Any] = {
            "scoring": self.phrase_scoring,
            "threshold": self.phrase_threshold,
            "min_count": self.phrase_min_count,
            "passes": self.phrase_passes,
            "connectors": self.connectors and _connectors(self.connectors),
        }
        given = {name: value for name, value in given.items() if value is not None}
        if self.phrases or given:
            return Phrases(include=self.phrase_list or (), **given)
        return Phrases(include=self.phrase_list, passes=0) if self.phrase_list else None


def parse_split(text: str) -> tuple[list[str], list[str] | None]:
    """The columns and the bins of `party`, `party,gender` or `year=1900,1950,2000`."""
    names, has_bins, edges = text.partition("=")
    return _listed(names), _listed(edges) if has_bins else None


def paths_and_words(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The first argument is a path. So are the next, while they exist and have a dot or a slash."""
    paths, words = list(arguments[:1]), list(arguments[1:])
    while (
        words and re.search(r"[./\\]", words[0]) and (os.path.exists(words[0]) or "://" in words[0])
    ):
        paths.append(words.pop(0))
    return paths, [word for given in words for word in _listed(given)]


def _listed(text: str) -> list[str]:
    """Items with commas between. One that holds a comma is put in double quotes."""
    return [
        item
        for cell in next(csv.reader([text], skipinitialspace=True), [])
        if (item := cell.strip())
    ]


def _conditions(text: str) -> list[tuple[str, Any]]:
    from wordvane.corpus.columns.selecting import Comparison

    if not (found := _CONDITION.fullmatch(text)) or not (found[3] or found[2] in ("=", "==")):
        raise WordvaneError(
            f"--where takes a condition such as party=R, year=1950..1979 or 'year>=1950', not "
            f"{text!r}. In a shell, put quotation marks around one with < or >."
        )
    name, sign, value = found[1], found[2].replace("==", "="), found[3]
    if sign == "=" and (ends := re.fullmatch(r"(-?\d[^,]*?)\.\.(-?\d[^,]*)", value)):
        return [(name, Comparison(">=", [ends[1]])), (name, Comparison("<=", [ends[2]]))]
    values: list[Any] = _listed(value) if sign in ("=", "!=") else [value]
    return [(name, Comparison(sign, values or [None]))]


def _connectors(text: str) -> str | list[str]:
    from wordvane.io.small_tables import read_words

    if text.lower() == "english":
        return "english"
    if os.path.isfile(text) or "." in text or os.sep in text:
        return read_words(text)
    if not (words := text.replace(",", " ").split()):
        raise WordvaneError("--connectors takes english, a list such as de,la, or a file.")
    return words


reads_corpus = grouped("reading", Reading, "Reading the corpus")
