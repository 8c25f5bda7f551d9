"""Write api.md and commands.md from the code's docstrings and option help: `make docs`."""

import inspect
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from surface import commands, common_members, sections

NOTICE = "<!-- Written by docs/generate.py. Change the code, then run `make docs`. -->\n"
_COMMON = {(member.name, member.doc) for member in common_members()}


def api() -> Iterator[str]:
    yield "# API reference\n"
    yield "These names are public, and will keep working. Anything else may change.\n"
    for module, entries in sections().items():
        yield f"## {module}\n"
        if module == "Results":
            yield "Every result is frozen, and has those of these members that apply to it.\n"
            yield from (f"- `.{m.name}{m.parameters}` {m.doc}" for m in common_members())
            yield ""
        for entry in entries:
            yield f"### {entry.name}\n"
            if entry.parameters:
                yield f"`{entry.name}{entry.parameters}`\n"
            yield from _prose(entry.doc)
            if fields := [f"`{m.name}`" for m in entry.members if not (m.doc or m.parameters)]:
                yield f"Fields: {', '.join(fields)}.\n"
            described = [member for member in entry.members if member.doc or member.parameters]
            common = [f"`{m.name}`" for m in described if (m.name, m.doc) in _COMMON]
            described = [member for member in described if (member.name, member.doc) not in _COMMON]
            if common:
                yield f"As [any result](#results): {', '.join(common)}.\n"
            for member in described:
                doc = " ".join(member.doc.partition(">>>")[0].split())
                yield f"- `.{member.name}{member.parameters}` {doc}".rstrip()
            if described:
                yield ""


def _prose(doc: str) -> Iterator[str]:
    for paragraph in filter(None, doc.split("\n\n")):
        if paragraph.startswith(">>>"):
            yield f"```pycon\n{paragraph}\n```\n"
        elif paragraph.startswith("Args:"):
            yield "| Argument | Meaning |\n|---|---|"
            for name, text in re.findall(r"^    (\w+): (.*(?:\n        .*)*)", paragraph, re.M):
                yield f"| `{name}` | {_cell(text)} |"
            yield ""
        else:
            yield f"{paragraph}\n"


def command_line() -> Iterator[str]:
    yield "# Commands\n"
    yield (
        "Results go to standard output; progress, notes and warnings go to standard error. A "
        "mistake ends\nwith one message and a non-zero exit. `--help` shows the text below.\n"
    )
    listed = {name: (command, _rows(command)) for name, command in commands()}
    uses = Counter(row for _, rows in listed.values() for row in rows)
    shared: dict[str, list[Row]] = {}
    for row, count in uses.items():
        if count > {"Arguments": len(listed), "Options": 2}.get(row.section, 1):
            shared.setdefault(row.section, []).append(row)
    for name, (command, rows) in listed.items():
        yield f"## {name}\n"
        yield f"{inspect.cleandoc(command.help)}\n".replace("\b\n", "")
        yield from _table([row for row in rows if row not in shared.get(row.section, [])])
        also = []
        for section, options in shared.items():
            flags = [f"`{row.flag}`" for row in options if row in rows]
            anchor = re.sub(r"[^\w -]", "", section.lower()).replace(" ", "-")
            some = "" if len(flags) == len(options) else f" ({', '.join(flags)})"
            also += [f"[{section.lower()}](#{anchor}){some}"] if flags else []
        if also:
            yield f"Shared: {'; '.join(also)}.\n"
    yield "## Shared options\n"
    for section, options in shared.items():
        yield f"### {section}\n"
        yield from _table(options)


class Row(NamedTuple):
    section: str
    flag: str
    usage: str
    meaning: str


def _rows(command: Any) -> list[Row]:
    shown = [parameter for parameter in command.params if not parameter.hidden]
    return [Row(command.section_of(p), p.opts[0], _usage(p), _meaning(p)) for p in shown]


def _table(rows: list[Row]) -> Iterator[str]:
    if rows:
        yield "| Argument or option | Meaning |\n|---|---|"
        yield from (f"| `{_cell(row.usage)}` | {_cell(row.meaning)} |" for row in rows)
        yield ""


def _usage(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    return f"{', '.join(parameter.opts + parameter.secondary_opts)} {parameter.metavar or ''}"


def _meaning(parameter: Any) -> str:
    text, default = parameter.help or "", parameter.default
    if type(default) in (int, float, str) and "[default" not in text:
        text += f" [default: {default}]"
    return re.sub(r"\[default: (.*)\]", r"Default: \1.", text)


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def pages() -> dict[Path, str]:
    folder = Path(__file__).parent
    return {
        folder / name: "\n".join([NOTICE, *lines]).rstrip() + "\n"
        for name, lines in {"api.md": api(), "commands.md": command_line()}.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
