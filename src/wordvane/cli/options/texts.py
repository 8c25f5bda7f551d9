"""The options of the commands that take texts as they were written, and not as a corpus."""

import dataclasses
from typing import Annotated, Any

import typer

from wordvane.cli.options import Encoding, grouped, option

TextsPath = Annotated[
    str,
    typer.Argument(
        metavar="TEXTS", help="A table, a file with a text a line, or a folder with a text a file."
    ),
]


@dataclasses.dataclass(frozen=True)
class Texts:
    column: Annotated[str | None, option("The table's column of text.", metavar="NAME")] = None
    no_header: Annotated[bool, option("The table has no header.", "--no-header")] = False
    sheet: Annotated[str | None, option("The workbook's sheet.", metavar="NAME")] = None
    where: Annotated[
        list[str] | None,
        option("Use only such rows: party=R,D or 'year>=1950'. Repeatable.", metavar="CONDITION"),
    ] = None
    encoding: Encoding = "utf-8"
    errors: Annotated[
        str, option("What to do with undecodable bytes.", metavar="strict|replace|ignore")
    ] = "strict"

    def read(self, path: str, keep: list[str] | None = None) -> tuple[list[Any], dict[str, Any]]:
        from wordvane.inputs.tables.conditions import listed
        from wordvane.inputs.texts import read_texts

        options = dict(vars(self))
        header = False if options.pop("no_header") else None
        names = [name for given in keep or () for name in listed(given)]
        return read_texts(path, keep=names, header=header, **options)


reads_texts = grouped("reading", Texts, "Reading the texts")
