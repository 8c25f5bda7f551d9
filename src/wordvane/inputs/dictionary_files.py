"""Dictionaries in formats of their own: LIWC's, WordStat's, and outlines in YAML or JSON."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from wordvane.errors import WordvaneError, warn
from wordvane.inputs.tables.cells import label_key
from wordvane.inputs.tables.kinds import is_workbook
from wordvane.io.archives import walk
from wordvane.io.decoding import checked_decoding, opening, suffix, text_lines
from wordvane.io.files import PathLike

Categories = dict[str, list[str]]

_COMMENTS = r"(\s*#.*\n|---\s*\n)*\s*"
_LIWC = re.compile(_COMMENTS + r"%[\s,;]*\n[\s,;]*\d+[\s,;]+\S")
_WORDSTAT = re.compile(r"(?m)\A\s*\S.*\n(\s+\S.*\n)*?[\t ]+\S.* \(\d+\)\s*$")
# A name and a colon, and then a list or a further name. A title and its colon have neither.
_YAML = re.compile(_COMMENTS + r"[^\s,:{\[][^\n,:]*:( *\[|\s*\n(\s*#.*\n)*(\s*- | +[^\n,:]+:))")
_YAML_SUFFIXES = (".yml", ".yaml")
_NESTED_JSON = re.compile(r'\s*\{[^\[]*:\s*\{[^\[{]*"\s*:\s*\[\s*"')
_XML = re.compile(r"\s*<(\?xml|dictionary)\b")
_LEGEND_ENTRY = re.compile(r"(\d+)[\s,;]+(.+?)( +\(.*\))?")  # 20  affect (Affect)
_LIWC_ENTRY = re.compile(r"(.+?)((?:[\s,;]+\d+)+)")
_LIWC_CONDITION = re.compile(r"(<[^>]*>|\([\d ]+\))\d+/?")  # like  (02 134)125/464


def read_dictionary_file(path: PathLike, encoding: str) -> Categories | None:
    """Each category's entries, or None if the file is in none of these formats."""
    decoding = checked_decoding(encoding)
    with closing(walk(path, whole=is_workbook)) as entries:
        if not (entry := next(entries, None)):
            return None
        head = re.sub(r"\r\n?", "\n", opening(entry, decoding))
        if _XML.match(head):
            raise WordvaneError(
                f"{path} is XML, as Lexicoder and Yoshikoder write. Save it as CSV, with the "
                "columns word and category."
            )
        if _LIWC.match(head):
            read = _liwc
        elif _YAML.match(head) or _NESTED_JSON.match(head) or suffix(entry.name) in _YAML_SUFFIXES:
            read = _outline
        elif _WORDSTAT.match(head):
            read = _wordstat
        else:
            return None
        return gathered(read(str(path), "".join(text_lines(entry, decoding))))


def gathered(pairs: Iterable[tuple[str, str]]) -> Categories:
    """The words under each label. Labels that differ only in case or in form are one."""
    spellings: dict[str, str] = {}
    categories: Categories = {}
    for label, word in pairs:
        categories.setdefault(spellings.setdefault(label_key(label), label), []).append(word)
    return categories


def _liwc(name: str, text: str) -> Iterator[tuple[str, str]]:
    """A legend of numbered categories between two % lines, then words with their numbers."""
    legend: dict[int, str] = {}
    words: dict[int, list[str]] = {}
    marks = 0
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip().rstrip("\t,; \x1a")
        marks += line == "%"
        if not marks or line in ("", "%") or line.startswith(("# ", "//")):
            continue
        if marks == 1 and (found := _LEGEND_ENTRY.fullmatch(line)):
            legend[int(found[1])] = found[2]
            continue
        # A rule about neighbouring words cannot be followed, so the category for other uses counts.
        found = _LIWC_ENTRY.fullmatch(_LIWC_CONDITION.sub("", line).strip())
        codes = [int(code) for code in re.findall(r"\d+", found[2])] if found else []
        if not (found and marks > 1 and set(codes) <= set(legend)):
            wanted = "a word and numbers from the legend" if marks > 1 else "a number and a name"
            raise WordvaneError(
                f"{name}, line {number}, must hold {wanted}, as in LIWC's format, not {line!r}."
            )
        for code in codes:
            words.setdefault(code, []).append(found[1])
    if empty := [category for code, category in legend.items() if code not in words]:
        warn(f"{name} lists no words for {', '.join(empty)}.")
    return ((category, word) for code, category in legend.items() for word in words.get(code, ()))


def _wordstat(name: str, text: str) -> Iterator[tuple[str, str]]:
    """An indented outline, in which an entry ends with its weight. WordStat writes capitals."""
    above: dict[int, str] = {}
    for line in filter(str.strip, text.split("\n")):
        depth = len(line) - len(line.lstrip())
        above = {level: heading for level, heading in above.items() if level < depth}
        if found := re.fullmatch(r"(.+) \(\d+\)", line.strip()):
            yield ".".join(above.values()), found[1].lower()
        else:
            above[depth] = line.strip()


def _outline(name: str, text: str) -> Iterator[tuple[str, str]]:
    """YAML's lists under their names. The names of nested lists are joined, as in quanteda."""
    import yaml

    seen: set[int] = set()

    # Nodes keep every scalar as text, so that "no" and "null" stay words, and repeated names too.
    def entries(node: Any, names: list[str]) -> Iterator[tuple[str, str]]:
        if isinstance(node, yaml.ScalarNode):
            yield from ((".".join(names), word.strip()) for word in node.value.split(","))
            return
        if id(node) in seen:
            raise WordvaneError(f"{name} repeats a list by an alias. Write its words out.")
        seen.add(id(node))
        for item in node.value if node else ():
            if isinstance(node, yaml.MappingNode):
                yield from entries(item[1], [*names, str(item[0].value)])
            else:
                yield from entries(item, names)

    try:
        return iter(list(entries(yaml.compose(text.expandtabs(2), yaml.BaseLoader), [])))
    except (yaml.YAMLError, RecursionError) as error:
        raise WordvaneError(f"{name} is not valid YAML: {' '.join(str(error).split())}.") from error
