"""The options of every command that reads a corpus."""

import dataclasses
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wordvane.cli.options import Encoding, grouped, option
from wordvane.errors import WordvaneError

if TYPE_CHECKING:
    from wordvane.corpus import Corpus, Phrases

CorpusPaths = Annotated[
    list[str],
    typer.Argument(
        metavar="CORPUS...",
        help="Files, folders, archives, tables, a saved corpus, or - for standard input.",
    ),
]


@dataclasses.dataclass(frozen=True)
class Reading:
    """How to read a corpus. Each field is an option of the commands under `@reads_corpus`."""

    min_count: Annotated[int | None, option("Leave out rarer words.  [default: 5]")] = None
    max_vocab: Annotated[int | None, option("Keep only so many of the commonest words.")] = None
    pretokenized: Annotated[
        bool, option("Only split on white space, and keep case.", "--pretokenized")
    ] = False
    keep_case: Annotated[bool, option("Do not lower-case.", "--keep-case")] = False
    encoding: Encoding = "utf-8"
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
        self, sources: Sequence[str], *, threads: int | None = None, progress: bool | None = None
    ) -> "Corpus":
        from wordvane.corpus import Corpus
        from wordvane.corpus.readers.sources import Paths
        from wordvane.text.tokenizer import Tokenizer

        tokenizer = Tokenizer(keep_case=self.keep_case, pretokenized=self.pretokenized)
        return Corpus(
            Paths(sources),
            min_count=self.min_count,
            max_vocab=self.max_vocab,
            tokenizer=None if tokenizer == Tokenizer() else tokenizer,
            encoding=self.encoding,
            documents=self.documents,
            column=self.column,
            group_by=self.group_by,
            order_by=self.order_by,
            phrases=self._phrase_settings(),
            threads=threads,
            progress=progress,
        )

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


def _connectors(text: str) -> str | list[str]:
    from wordvane.io.small_tables import read_words

    if text.lower() == "english":
        return "english"
    if os.path.isfile(text) or "." in text or os.sep in text:
        return read_words(text)
    if not (words := text.replace(",", " ").split()):
        raise WordvaneError("--connectors takes english, a list such as de,la, or a file.")
    return words


reads_corpus = grouped("reading", Reading)
