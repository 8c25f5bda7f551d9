"""The options of every command that loads vectors."""

import dataclasses
from typing import TYPE_CHECKING

import wordvane as wv
from wordvane.cli.options import Encoding, Limit, Member, grouped

if TYPE_CHECKING:
    from wordvane.vectors.core import Vectors

_SECTION = "Loading the vectors"


@dataclasses.dataclass(frozen=True)
class PartOfFile:
    """For a command that also reads a corpus, whose `--encoding` is the corpus's."""

    member: Member = None
    limit: Limit = None

    def load(self, path: str) -> "Vectors":
        return wv.load(path, **vars(self))


@dataclasses.dataclass(frozen=True)
class Source(PartOfFile):
    encoding: Encoding = "utf-8"


loads_vectors = grouped("source", Source, _SECTION)
loads_vectors_for_corpus = grouped("source", PartOfFile, _SECTION)
