"""The kinds of argument and option that several commands share."""

import dataclasses
import os
from pathlib import Path
from typing import Annotated, Any

import wordvane as wv
from wordvane.cli.parameters import argument, option
from wordvane.errors import WordvaneError
from wordvane.inputs.words import as_words
from wordvane.io.files import check_writable
from wordvane.util.validation import check_level


def file_or_text(text: str) -> Path | str:
    """On the command line, even a name without a suffix means the file, if there is one."""
    return Path(text) if os.path.isfile(text) else text


def word_list(texts: list[str]) -> list[str]:
    return [word for text in texts for word in as_words(file_or_text(text))]


def name_list(texts: list[str]) -> list[str]:
    from wordvane.inputs.tables.conditions import listed

    return [name for text in texts for name in listed(text)]


def _sources(texts: list[str]) -> list[Path | str]:
    return [file_or_text(text) for text in texts]


def _check_picture(path: str) -> None:
    from wordvane.viz.drawing.saving import check_picture_path

    check_picture_path(path)


def _check_page(path: str) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise WordvaneError(f"Cannot write {path}: a page's name must end in .html.")
    check_writable(path)


def given(group: Any) -> dict[str, Any]:
    """The options of a group that are not at their defaults."""
    return {name: v for name, v in vars(group).items() if v != getattr(type(group), name)}


OUTPUT = option("--output", "-o", metavar="OUT")
NAMES = option(metavar="NAMES", parse=name_list)
PICTURE = option(metavar="PICTURE", check=_check_picture)
PAGE = option(metavar="PAGE", check=_check_page)
_LISTED = "With commas, or a file."

Text = str | None
Words = Annotated[list[str] | None, _LISTED, option(metavar="WORDS", parse=word_list)]
# For lists that the library reads itself, since it knows a table's column or a special name.
Lists = Annotated[list[Any] | None, _LISTED, option(metavar="WORDS", parse=_sources)]
Names = Annotated[list[str] | None, NAMES]
Name = Annotated[str | None, option(metavar="NAME")]
File = Annotated[str | None, option(metavar="FILE")]
Folder = Annotated[str | None, option(metavar="DIR")]
OtherVectors = Annotated[str | None, option(metavar="VECTORS")]
Picture = Annotated[str | None, PICTURE]
Count = Annotated[int, option("-k", min=1)]

VectorsPath = Annotated[
    str, "A vector file of any format, or hf://owner/name.", argument("VECTORS")
]
Encoding = Annotated[str, "The encoding of the input's text."]
Case = Annotated[str, "How words are matched: auto, exact or fold."]
Unknown = Annotated[str, "Words that only subwords can give: missing or compose."]
Seed = Annotated[int, "The seed of all random choices."]
Level = Annotated[float, "The intervals' confidence level.", option(check=check_level)]
Unit = Annotated[Names, "What was sampled: columns, or document.  [default: inferred]"]
Plot = Annotated[Picture, "Also draw a .png, .svg or .pdf."]
Quiet = Annotated[bool, "Show no progress.", option("--quiet", "-q")]
Repeats = Annotated[bool, "Let the history's own items be answers."]
AllowOverlap = Annotated[bool, "Go on even if the vectors were trained on this data."]


@dataclasses.dataclass(frozen=True)
class Running:
    section = "Running"
    threads: Annotated[int | None, "Threads.  [default: all usable cores]"] = None
    quiet: Quiet = False

    @property
    def arguments(self) -> dict[str, Any]:
        return {"threads": self.threads, "progress": not self.quiet}


@dataclasses.dataclass(frozen=True)
class PartOfFile:
    """How to load vectors in a command that also reads text, whose `--encoding` is the text's."""

    section = "Loading the vectors"
    member: Annotated[Text, "Which file of an archive holds the vectors."] = None
    limit: Annotated[int | None, "Read only the file's first so many words."] = None

    def load(self, path: str, **changes: Any) -> "wv.Vectors":
        from wordvane.formats.loading import Loader

        return Loader(**vars(self) | changes).load(path)


@dataclasses.dataclass(frozen=True)
class Source(PartOfFile):
    encoding: Annotated[str, "The encoding of the vectors' words."] = "utf-8"
