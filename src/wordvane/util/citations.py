"""Methods paragraphs for papers, and the references that they cite."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from wordvane.util.results import Result
from wordvane.version import __version__

_ENTRY_TYPES = {"journal": "article", "booktitle": "inproceedings", "howpublished": "misc"}


class Citable(Result):
    """A result that can say how it was made."""

    def method_sentences(self) -> list[str]:
        """The sentences of `methods`, without the last, which names wordvane."""
        raise NotImplementedError

    @property
    def methods(self) -> str:
        """A paragraph for a paper on how this result was made."""
        return paragraph(self.method_sentences())

    @property
    def citations(self) -> list[str]:
        """The references for `methods`."""
        return references(self.methods)

    @property
    def bibtex(self) -> str:
        """The references for `methods`, as BibTeX entries."""
        return bibtex(self.methods)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with the keys of the command line's `--json`."""
        return super().to_dict() | {"methods": self.methods, "citations": self.citations}


def paragraph(sentences: Iterable[str]) -> str:
    return " ".join([*sentences, f"The analysis used wordvane {__version__}."])


@cache
def works() -> dict[str, dict[str, Any]]:
    """Each work under its key, such as "Garg et al. 2018". A paragraph cites it by that key."""
    import tomllib

    listed = tomllib.loads(Path(__file__).with_name("references.toml").read_text("utf-8"))
    return {key: work | {"year": key[-4:]} for key, work in sorted(listed.items())}


def references(text: str) -> list[str]:
    """The references that a paragraph cites, in alphabetical order."""
    return [_reference(work) for key, work in works().items() if key in text]


def bibtex(text: str) -> str:
    """The BibTeX entries of the works that a paragraph cites."""
    return "\n".join(_entry(work) for key, work in works().items() if key in text)


def _reference(work: dict[str, Any]) -> str:
    *others, last = (name.partition(",")[0] for name in work["author"])
    authors = f"{', '.join(others)} and {last}" if others else last
    place = next(work[field] for field in _ENTRY_TYPES if field in work)
    if "volume" in work:
        issue = f"({work['number']})" if "number" in work else ""
        place += f" {work['volume']}{issue}: {work['pages']}"
    return f"{authors} {work['year']}. {work['title']}. {place}."


def _entry(work: dict[str, Any]) -> str:
    kind = next(kind for field, kind in _ENTRY_TYPES.items() if field in work)
    surname, first_word = (
        re.findall(r"\w{3,}", text)[0] for text in (work["author"][0], work["title"])
    )
    fields = work | {"author": " and ".join(work["author"]), "title": f"{{{work['title']}}}"}
    fields |= {"pages": work["pages"].replace("-", "--")} if "pages" in work else {}
    lines = [f"  {name} = {{{value}}}," for name, value in fields.items()]
    return "\n".join([f"@{kind}{{{(surname + work['year'] + first_word).lower()},", *lines, "}\n"])
