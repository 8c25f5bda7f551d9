"""Methods paragraphs for papers, and the references that they cite.

A sentence cites a work of `references.toml` by a mark, as in Pandoc: "[@Holm 1979]". Readers see
"(Holm 1979)".
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from wordvane.util.results import Result
from wordvane.version import __version__

_MARK = re.compile(r"\[@([^][@]+ \d{4})\]")
_FIRST_VERSION = "0.1.0"  # Its pickles hold no version, and their sentences no marks.
_ENTRY_TYPES = {"journal": "article", "booktitle": "inproceedings", "howpublished": "misc"}


class Citable(Result):
    """A result that can say how it was made."""

    _version = __version__  # of the release that made it, which a pickle keeps

    def method_sentences(self) -> list[str]:
        """The sentences of `methods` with their marks, without the last, which names wordvane."""
        raise NotImplementedError

    @property
    def methods(self) -> str:
        """A paragraph for a paper on how this result was made."""
        return paragraph(self.method_sentences(), self._version)

    @property
    def citations(self) -> list[str]:
        """The references for `methods`."""
        return references(self._marked_sentences())

    @property
    def bibtex(self) -> str:
        """The references for `methods`, as BibTeX entries."""
        return bibtex(self._marked_sentences())

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with the keys of the command line's `--json`."""
        return super().to_dict() | {"methods": self.methods, "citations": self.citations}

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_version": self._version}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"_version": _FIRST_VERSION} | state)

    def _marked_sentences(self) -> list[str]:
        if self._version != _FIRST_VERSION:
            return self.method_sentences()
        return [re.sub(r"\(([^()]+ \d{4})\)", r"[@\1]", each) for each in self.method_sentences()]


def paragraph(sentences: Iterable[str], version: str = __version__) -> str:
    return rendered(" ".join([*sentences, f"The analysis used wordvane {version}."]))


def rendered(text: str) -> str:
    """The text as readers see it."""
    return _MARK.sub(r"(\1)", text)


@cache
def works() -> dict[str, dict[str, Any]]:
    """Each work under its key, such as "Garg et al. 2018", in alphabetical order."""
    import tomllib

    listed = tomllib.loads(Path(__file__).with_name("references.toml").read_text("utf-8"))
    return {key: work | {"year": key[-4:]} for key, work in sorted(listed.items())}


def references(sentences: Iterable[str]) -> list[str]:
    return [_reference(work) for work in _cited(sentences)]


def bibtex(sentences: Iterable[str]) -> str:
    return "\n".join(map(_entry, _cited(sentences)))


def _cited(sentences: Iterable[str]) -> list[dict[str, Any]]:
    keys = _MARK.findall(" ".join(sentences))
    return [work for key, work in works().items() if key in keys]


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
