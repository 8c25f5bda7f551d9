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

    def section_of(self, parameter: Any) -> str:
        if parameter.param_type_name == "argument":
            return "Arguments"
        return str(getattr(self.callback, "sections", {}).get(parameter.name, "Options"))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a list that is given twice, since the first would be lost without a word."""
        flags = [argument.partition("=")[0] for argument in args]
        for option in self.params:
            takes_list = option.metavar == "WORDS" or option.opts[0] in (
                "--split",
                "--on",
                "--unit",
            )
            if takes_list and not option.multiple and sum(map(flags.count, option.opts)) > 1:
                raise WordvaneError(f"Give {option.opts[0]} once, with commas between its values.")
        return super().parse_args(ctx, args)

    def invoke(self, context: Any) -> Any:
        values = [v if isinstance(v, list | tuple) else [v] for v in context.params.values()]
        texts = [str(v) for each in values for v in each if isinstance(v, str | os.PathLike)]
        try:
            with guarding_outputs(texts):
                return super().invoke(context)
        except WordvaneError:
            self._refuse_wrong_order(context)
            raise

    def _refuse_wrong_order(self, context: Any) -> None:
        """Name the cause of a failure if the vectors were given in another argument's place."""
        arguments = [p for p in self.params if p.param_type_name == "argument"]
        given: dict[bool, list[str]] = {True: [], False: []}  # by whether vectors belong there
        for argument in arguments:
            value = context.params.get(argument.name) or []
            if argument.metavar != "OUT":
                texts = [value] if isinstance(value, str) else list(map(str, value))
                given["VECTORS" in (argument.metavar or "")] += texts
        if not given[True] or any(map(_holds_vectors, given[True])):
            return
        if misplaced := next(filter(_holds_vectors, given[False]), None):
            usage = " ".join(argument.metavar or "" for argument in arguments)
            raise WordvaneError(
                f"The arguments are in the wrong order: {misplaced} holds the vectors. "
                f"Write: wordvane {self.name} {usage}"
            )


def _holds_vectors(path: str) -> bool:
    if not os.path.exists(os.path.expanduser(path)):
        return path.startswith("hf://")
    try:
        with warnings.catch_warnings(action="ignore"):
            wv.load(path, limit=2)
    except WordvaneError:
        return False
    return True
