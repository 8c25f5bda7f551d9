"""What programs may rely on.

Each file in `released/` is what one release offered, and never changes. For a new release, run
this file and keep what it prints.
"""

import ast
import re
import subprocess
import sys
from pathlib import Path

import generate
import pytest
from surface import commands, sections

import wordvane as wv

ROOT, RELEASED = Path(__file__).parents[2], Path(__file__).with_name("released")


def listing():
    for module, entries in sections().items():
        for entry in entries:
            yield f"{module}.{entry.name}{entry.parameters}"
            for member in entry.members:
                yield f"{module}.{entry.name}.{member.name}{member.parameters}"
    for name, command in commands():
        yield " ".join([name, *(flag for parameter in command.params for flag in parameter.opts)])


def offered(lines):
    """Each name or command, with its parameters' places and defaults or with its flags."""
    found = {}
    for line in lines:
        if line.startswith("wordvane "):
            name, *words = re.split(r" (?=-)", line)
            found[" ".join(name.split()[:2])] = {word.split()[0]: None for word in words}
            continue
        name, bracket, rest = line.partition("(")
        arguments = ast.parse(f"def f{bracket or '('}{rest or ')'}: ...").body[0].args
        places = [*arguments.posonlyargs, *arguments.args]
        defaults = [*[None] * (len(places) - len(arguments.defaults)), *arguments.defaults]
        found[name] = {
            argument.arg: (
                places.index(argument) if argument in places else None,
                d and ast.unparse(d),
            )
            for argument, d in zip(
                places + arguments.kwonlyargs, defaults + arguments.kw_defaults, strict=True
            )
        }
    return found


def broken(before, now):
    """What a program that was written for `before` would miss, or be given another default for."""
    for name, parameters in before.items():
        if name not in now:
            yield name, None
            continue
        for parameter, old in parameters.items():
            new = now[name].get(parameter, "gone")
            if new == "gone" or (
                old and any(a is not None and a != b for a, b in zip(old, new, strict=True))
            ):
                yield name, parameter


def is_in_changelog(name, parameter):
    """Whether one entry names both in code, as `passages --limit` or `track(equalize=)`."""
    short = re.split(r"[. ]", name)[-1]
    for entry in re.split(r"\n(?=[-|#])", (ROOT / "CHANGELOG.md").read_text("utf-8")):
        words = set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]*)`", entry))))
        if short in words and (parameter is None or parameter in words):
            return True
    return False


@pytest.mark.parametrize("release", sorted(RELEASED.glob("*.txt")), ids=lambda path: path.stem)
def test_only_what_the_changelog_names_has_left_a_releases_surface(release):
    changes = broken(offered(release.read_text("utf-8").splitlines()), offered(listing()))
    assert [change for change in changes if not is_in_changelog(*change)] == []


def test_a_break_would_be_noticed():
    before = ["m.f(a, b=1, *, c=2)", "m.g", "wordvane x path --old --kept"]
    grown = ["m.f(a, b=1, d=0, *, e=3, c=2)", "m.g", "m.h", "wordvane x path --new --old --kept"]
    assert list(broken(offered(before), offered(grown))) == []
    changed = ["m.f(b=1, a=0, *, c=3)", "wordvane x path --kept"]
    assert list(broken(offered(before), offered(changed))) == [
        *[("m.f", name) for name in "abc"],
        ("m.g", None),
        ("wordvane x", "--old"),
    ]
    assert not is_in_changelog("wordvane.load", "nothing")


def test_the_reference_pages_are_current():
    stale = [p.name for p, text in generate.pages().items() if p.read_text("utf-8") != text]
    assert not stale, "run `make docs`"


@pytest.mark.parametrize(
    "arguments", [["--help"], ["neighbors", "v.safetensors", "a"], ["info", "v.safetensors"]]
)
def test_querying_imports_nothing_heavy(tmp_path, arguments):
    wv.save(wv.Vectors(["a", "b"], [[1, 0], [1, 1]]), tmp_path / "v.safetensors")
    command = [sys.executable, "-X", "importtime", "-m", "wordvane", *arguments]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "pyarrow", "sklearn", "scipy", "matplotlib", "pandas"}


if __name__ == "__main__":
    print(*listing(), sep="\n")
