"""The kinds of `plot`. Each is a function whose arguments are the options that it takes."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from wordvane import bias, viz
from wordvane.cli.options import word_list
from wordvane.cli.printing import note_substitutions
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs.dictionaries import as_dictionary
from wordvane.inputs.pairs import as_pairs
from wordvane.inputs.words import as_words, is_path
from wordvane.util.validation import one_of
from wordvane.vectors.core import Vectors

Listed = list[str] | dict[str, list[str]]
Ends = tuple[str, str]

_UNGROUPED = "Other words"


class Context(NamedTuple):
    """The arguments that every kind of plot takes."""

    vectors: Vectors
    ax: Axes
    case: str
    seed: int


def scatter(on: Context, words: Listed | None = None, method: str = "pca") -> None:
    viz.scatter(on.vectors, words, method=method, seed=on.seed, case=on.case, ax=on.ax)


def axes(on: Context, words: Listed, x: Ends, y: Ends | None = None) -> None:
    viz.word_axes(on.vectors, words, x=x, y=y, case=on.case, ax=on.ax)


def arrows(
    on: Context, words: Listed | None = None, pair: list[str] | None = None, method: str = "offset"
) -> None:
    listed = _flat(words or [])
    pairs = [list(ends) for given in pair or [] for ends in _pairs(given)]
    pairs += [listed[at : at + 2] for at in range(0, len(listed), 2)]
    if not pairs or any(len(each) != 2 for each in pairs):
        raise WordvaneError("Give each arrow two words, as in --pair man,woman --pair king,queen.")
    viz.arrows(on.vectors, pairs, method=method, case=on.case, ax=on.ax)


def heatmap(on: Context, words: Listed) -> None:
    viz.heatmap(on.vectors, words, case=on.case, ax=on.ax)


def loss(on: Context) -> None:
    viz.loss(on.vectors, ax=on.ax)


def weat(on: Context, test: list[str]) -> None:
    viz.weat_scores(_one_result(on, test), ax=on.ax)


def permutations(on: Context, test: list[str]) -> None:
    viz.permutations(_one_result(on, test), ax=on.ax)


def forest(on: Context, test: list[str] | None = None, after: Vectors | None = None) -> None:
    def run(vectors: Vectors) -> bias.Battery:
        return bias.battery(vectors, test, case=on.case, seed=on.seed)

    before = run(on.vectors)
    note_substitutions(before.substituted)
    viz.forest(before, after=None if after is None else run(after), ax=on.ax)


def leanings(
    on: Context,
    words: Listed,
    concept: str = "gender",
    after: Vectors | None = None,
    method: str = "pca",
) -> None:
    direction = bias.direction(on.vectors, concept, method=method, case=on.case)
    viz.leanings(direction, _flat(words), after=after, ax=on.ax)


_KINDS: dict[str, Callable[..., None]] = {
    kind.__name__: kind
    for kind in (scatter, axes, arrows, heatmap, loss, weat, permutations, forest, leanings)
}


def chosen(kind: str | None, given: Mapping[str, Any]) -> Callable[..., None]:
    """The kind asked for, or else the first that takes these options. All must be used."""
    if kind is None:
        names = ["forest"] if len(given.get("test", ())) > 1 else list(_KINDS)
        fitting = (name for name in names if given.keys() <= _options(name).keys())
        kind = next(fitting, None)
        if kind is None:
            raise WordvaneError(f"No kind of plot takes {_flags(list(given))} together.")
    taken = _options(one_of("--kind", kind, _KINDS))
    if unused := [name for name in given if name not in taken]:
        raise WordvaneError(f"A plot of the kind {kind} does not take {_flags(unused)}.")
    if absent := [name for name, is_needed in taken.items() if is_needed and name not in given]:
        raise WordvaneError(f"A plot of the kind {kind} needs {_flags(absent)}.")
    return _KINDS[kind]


def gathered_words(typed: list[str], listed: str | None, groups: list[str]) -> Listed:
    """The arguments, --words and --group as one list, or as a mapping if any word has a group."""
    grouped: dict[str, list[str]] = {}
    for text in groups:
        name, _, members = text.partition("=")
        if not name.strip() or not members.strip(" ,"):
            raise WordvaneError(f"--group takes NAME=WORD,WORD, as Pets=cat,dog, not {text!r}.")
        grouped.setdefault(name.strip(), []).extend(word_list(members))
    if listed:
        source = Path(listed) if os.path.isfile(listed) else listed
        for name, words in as_dictionary(source, "--words").items():
            grouped.setdefault(name, []).extend(words)
    plain = typed + grouped.pop("", [])
    return grouped | ({_UNGROUPED: plain} if plain else {}) if grouped else plain


def split_arguments(words: Listed, typed: list[str], vectors: Vectors) -> Listed:
    """Read each argument that is no word of the vectors as words with commas, or as a file."""
    if isinstance(words, dict):
        return {name: _flat(split_arguments(own, typed, vectors)) for name, own in words.items()}
    lists = (
        as_words(w, vocabulary=vectors.words, stems=False) if w in typed else [w] for w in words
    )
    return [word for each in lists for word in each]


def _pairs(given: str) -> Sequence[Sequence[str]]:
    return as_pairs(given, "--pair") if is_path(given) else [as_words(given)]


def _one_result(on: Context, tests: list[str]) -> bias.WeatResult:
    if len(tests) > 1:
        raise WordvaneError(f"This plot shows one test, not {quoted(tests)}. Use --kind forest.")
    result = bias.weat(on.vectors, tests[0], case=on.case, seed=on.seed)
    note_substitutions(result.substituted)
    return result


def _options(kind: str) -> dict[str, bool]:
    """The options that a kind takes, and whether it needs each."""
    _, *parameters = inspect.signature(_KINDS[kind]).parameters.values()
    return {each.name: each.default is each.empty for each in parameters}


def _flags(names: list[str]) -> str:
    return " and ".join("words" if name == "words" else f"--{name}" for name in names)


def _flat(words: Listed) -> list[str]:
    return words if isinstance(words, list) else [w for group in words.values() for w in group]
