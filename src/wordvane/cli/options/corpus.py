"""The options of every command that reads a corpus."""

import dataclasses
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wordvane.cli.options import Command, Encoding, grouped, in_section, option
from wordvane.errors import WordvaneError

if TYPE_CHECKING:
    from wordvane.corpus import Corpus, Phrases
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
    option(
        "Group documents by a column: party, year=1900,1950,2000 or date=month.", metavar="NAME"
    ),
]

_TABLE_OPTIONS = ("column", "group_by", "order_by", "sheet", "date_format", "where")
_PASSED_ON = (*_TABLE_OPTIONS, "encoding", "errors", "documents", "prose")


@dataclasses.dataclass(frozen=True)
class Reading:
    """How to read a corpus. Each field is an option of the commands under `@reads_corpus`."""

    min_count: Annotated[
        int | None, option("Leave out rarer words.  [default: 5; 1 for a sparse log]")
    ] = None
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
    stop_words: Annotated[
        str | None,
        option("Words to drop: a language's code such as en, or your own.", metavar="WORDS"),
    ] = None
    no_numbers: Annotated[bool, option("Drop words that have no letter.", "--no-numbers")] = False
    lemmas: Annotated[
        str | None, option("Put words in their dictionary form in this language.", metavar="CODE")
    ] = None
    encoding: Encoding = "utf-8"
    errors: Annotated[
        str, option("What to do with undecodable bytes.", metavar="strict|replace|ignore")
    ] = "strict"
    documents: Annotated[
        str | None, option("The unit of resampling and swapping.", metavar="lines|files")
    ] = None
    prose: Annotated[
        bool, option("Read a file as text although it looks like a table or a log.", "--prose")
    ] = False
    column: Annotated[
        str | None,
        option("The column of text or of items, by name or position from 1.", metavar="NAME"),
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
    header: Annotated[
        bool | None,
        option("Whether the table has a header.  [default: found]", "--header/--no-header"),
    ] = None
    header_row: Annotated[int | None, option("The header's row, from 1.", metavar="N")] = None
    sheet: Annotated[
        str | None, option("The workbook's sheet, by name or position.", metavar="NAME")
    ] = None
    date_format: Annotated[
        str | None, option("How dates are written, such as '%d/%m/%Y'.", metavar="CODES")
    ] = None
    table: Annotated[
        str | None, option("A table that describes the files in its column 'file'.", metavar="FILE")
    ] = None
    where: Annotated[
        list[str] | None,
        option(
            "Use only such rows: party=R,D, year=1950..1979 or 'year>=1950'. Repeatable.",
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
        keep_short: bool = False,
        like: "Vocabulary | None" = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> "Corpus":
        """Read the corpus. `like` gives a tokenizer and phrases.

        `keep` names columns that the command needs. `keep_short` keeps all that may be units.
        """
        from wordvane.corpus import corpus_of
        from wordvane.corpus.phrases.settings import as_settings
        from wordvane.corpus.readers.request import checked_request
        from wordvane.corpus.readers.sources import Paths
        from wordvane.corpus.reading import checked_limits, read_corpus
        from wordvane.corpus.storage import is_saved_corpus
        from wordvane.text.tokenizer import Tokenizer
        from wordvane.util.threads import thread_count

        is_saved = len(sources) == 1 and is_saved_corpus(sources[0])
        kept = [name for names in self.keep_columns or () for name in _listed(names)]
        keeps_all = "all" in kept
        if kept or not (is_saved or self.table):  # Those two bring all their columns.
            kept += [name for name in keep if name]
        request = checked_request(
            keep_columns=keeps_all or kept,
            keep_short=keep_short,
            header=self.header if self.header_row is None else self.header_row,
            **{name: getattr(self, name) for name in _PASSED_ON},
        )
        options = ("keep_case", "pretokenized", "language", "social", "stop_words", "lemmas")
        given = {name: getattr(self, name) for name in options if getattr(self, name)}
        if self.stop_words and os.path.isfile(self.stop_words):
            given["stop_words"] = Path(self.stop_words)
        given |= {"numbers": False} if self.no_numbers else {}
        like = None if is_saved else like
        phrases: Any = self._phrase_settings() or (like and like.phrases)
        data = read_corpus(
            Paths(sources),
            request,
            limits=checked_limits(self.min_count, self.max_vocab),
            tokenizer=Tokenizer(**given) if given else like.tokenizer if like else None,
            table=self.table,
            dedupe=self.dedupe,
            phrases=as_settings(phrases),
            threads=thread_count(threads),
            progress=progress,
        )
        return corpus_of(data)

    def corpus_like(
        self, sources: Sequence[str], data: "VectorData | None", **options: Any
    ) -> "Corpus":
        """A corpus that is read as the vectors' own was, where the options do not say otherwise."""
        from wordvane.training.reading import stored_columns, tokenizer_of

        if data is None:
            return self.corpus(sources, **options)
        like = dataclasses.replace(data.vocabulary, tokenizer=tokenizer_of(data))
        columns = stored_columns(data, sources[0], vars(self))
        return dataclasses.replace(self, **columns).corpus(sources, like=like, **options)

    def corpora(
        self, sources: Sequence[str], split: str, *, keep: Sequence[str | None] = (), **options: Any
    ) -> dict[Any, "Corpus"]:
        """The corpus of each group that `--split` names."""
        by, bins = parse_split(split)
        whole = self.corpus(sources, keep=[*by, *keep], **{"keep_short": True, **options})
        return whole.split(by, bins=bins)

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
    """The first argument is a path. So are the next, while they exist and have a dot or a slash.

    A plain name that exists may be either, unless it is the last argument, which must be a word.
    """
    paths, words = list(arguments[:1]), list(arguments[1:])
    while words and (os.path.exists(words[0]) or "://" in words[0]):
        if re.search(r"[./\\]", words[0]):
            paths.append(words.pop(0))
        elif len(words) > 1:
            raise WordvaneError(
                f"{words[0]!r} may be a word, or part of the corpus. Write ./{words[0]} for the "
                f"path, or '{words[0]},' with a comma for the word."
            )
        else:
            break
    return paths, [word for given in words for word in _listed(given)]


def _listed(text: str) -> list[str]:
    from wordvane.inputs.tables.conditions import listed

    return listed(text)


def _connectors(text: str) -> str | list[str]:

    from wordvane.inputs import as_words

    if text.lower() == "english":
        return "english"
    if os.path.isfile(text) or "." in text or os.sep in text:
        return as_words(Path(text))
    if not (words := text.replace(",", " ").split()):
        raise WordvaneError("--connectors takes english, a list such as de,la, or a file.")
    return words


def reads_corpus(command: Command) -> Command:
    """A decorator that gives a command the options of `Reading`, in sections."""
    names = [field.name for field in dataclasses.fields(Reading)]
    tables = [*_TABLE_OPTIONS, "keep_columns", "header", "header_row", "table"]
    phrases = [name for name in names if name.startswith(("phrase", "connectors"))]
    command = grouped("reading", Reading, "Reading the corpus")(command)
    command = in_section("Tables and logs", *tables)(command)
    return in_section("Phrases", *phrases)(command)
