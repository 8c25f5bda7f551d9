"""What every command does besides its own job: help in sections, and a check of its arguments."""

import os
import warnings
from typing import Any

from typer.core import TyperCommand

import wordvane as wv
from wordvane.errors import WordvaneError
from wordvane.io.output_guard import guarding_outputs


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        records: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                records.setdefault(self.section_of(parameter), []).append(record)
        for section in filter(records.get, records):
            with formatter.section(section):
                formatter.write_dl(records[section])

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(each.metavar for each in self._arguments())]

    def _arguments(self) -> list[Any]:
        return [each for each in self.params if self.section_of(each) == "Arguments"]

    def section_of(self, parameter: Any) -> str:
        return parameter.rich_help_panel or "Options"

    def invoke(self, context: Any) -> Any:
        given = {name: _texts(value) for name, value in context.params.items()}
        try:
            with guarding_outputs([text for texts in given.values() for text in texts]):
                return super().invoke(context)
        except WordvaneError:
            self._refuse_wrong_order(given)
            raise

    def _refuse_wrong_order(self, given: dict[str, list[str]]) -> None:
        """Name the cause of a failure if the vectors were given in another argument's place."""
        if "vectors_path" not in given or _holds_vectors(given["vectors_path"][0]):
            return
        arguments = self._arguments()
        inputs = [text for each in arguments if each.name != "output" for text in given[each.name]]
        if misplaced := next(filter(_holds_vectors, inputs), None):
            raise WordvaneError(
                f"The arguments are in the wrong order: {misplaced} holds the vectors. "
                f"Write: wordvane {self.name} {' '.join(each.metavar for each in arguments)}"
            )


def _texts(value: Any) -> list[str]:
    values = value if isinstance(value, list | tuple) else [value]
    return [each for each in values if isinstance(each, str)]


def _holds_vectors(path: str) -> bool:
    if not os.path.exists(os.path.expanduser(path)):
        return path.startswith("hf://")
    try:
        with warnings.catch_warnings(action="ignore"):
            wv.load(path, limit=2)
    except WordvaneError:
        return False
    return True
