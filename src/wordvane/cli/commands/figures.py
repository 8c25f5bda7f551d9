"""The commands `plot` and `explore`."""

import dataclasses
from collections.abc import Collection
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import wordvane as wv
from wordvane.cli import options
from wordvane.cli.options import (
    OUTPUT,
    PAGE,
    PICTURE,
    Lists,
    OtherVectors,
    Text,
    Words,
    given,
    word_list,
)
from wordvane.cli.options.measures import Tests
from wordvane.cli.parameters import argument, option
from wordvane.cli.printing import note, note_substitutions
from wordvane.errors import WordvaneError
from wordvane.inputs.words import as_words, is_path
from wordvane.util.progress import hint
from wordvane.util.validation import one_of

Groups = dict[str, list[str]]

# The options that each kind of plot needs, and the others that it takes.
_KINDS: dict[str, tuple[set[str], set[str]]] = {
    "scatter": (set(), {"words", "method"}),
    "axes": ({"words", "x"}, {"y"}),
    "arrows": (set(), {"words", "pair", "method"}),
    "heatmap": ({"words"}, set()),
    "loss": (set(), set()),
    "weat": ({"test"}, set()),
    "permutations": ({"test"}, set()),
    "forest": (set(), {"test", "after"}),
    "leanings": ({"words"}, {"concept", "after", "method"}),
}


def _groups(texts: list[str]) -> Groups:
    groups: Groups = {}
    for text in texts:
        name, _, members = text.partition("=")
        if not name.strip() or not members.strip(" ,"):
            raise WordvaneError(f"--group takes NAME=WORD,WORD, as Pets=cat,dog, not {text!r}.")
        groups.setdefault(name.strip(), []).extend(word_list([members]))
    return groups


def _pairs(texts: list[str]) -> list[Any]:
    from wordvane.inputs import as_pairs

    lists = (as_pairs(text, "--pair") if is_path(text) else [as_words(text)] for text in texts)
    return [pair for pairs in lists for pair in pairs]


@dataclasses.dataclass(frozen=True)
class Subject:
    section = "What is drawn"
    method: Annotated[
        Text, "scatter: pca or tsne. arrows: offset or pca. leanings: pca or mean."
    ] = None
    x: Annotated[
        tuple[str, str] | None,
        "The ends of an axis, as he she or he,man she,woman.",
        option(metavar="RIGHT LEFT"),
    ] = None
    y: Annotated[
        tuple[str, str] | None, "The ends of the upright axis.", option(metavar="TOP BOTTOM")
    ] = None
    pair: Annotated[
        list[Any] | None,
        "An arrow, or a file of pairs. Repeat for more.",
        option(metavar="FROM,TO", parse=_pairs),
    ] = None
    test: Tests = None
    concept: Annotated[Text, "The direction of leanings: gender, or a TOML file."] = None
    after: Annotated[OtherVectors, "Debiased vectors, for leanings or a forest."] = None


def plot(
    vectors_path: options.VectorsPath,
    output: Annotated[str, "A .png, .svg or .pdf to write.", OUTPUT, PICTURE],
    subject: Subject,
    source: options.Source,
    typed: Annotated[list[str] | None, "The words to plot.", argument("[WORD]...")] = None,
    kind: Annotated[Text, f"{', '.join(_KINDS)}.  [default: the first that fits]"] = None,
    words: Annotated[Lists, "More words, which a table may put in groups."] = None,
    group: Annotated[
        Groups | None,
        "Words of one colour. Repeat for more.",
        option(metavar="NAME=WORDS", parse=_groups),
    ] = None,
    title: Annotated[Text, "A heading above the plot."] = None,
    size: Annotated[
        tuple[float, float] | None,
        "In inches. By default it suits the plot.",
        option(metavar="WIDTH HEIGHT"),
    ] = None,
    dpi: Annotated[int, "A PNG's dots per inch.", option(min=10, max=2400)] = 300,
    seed: options.Seed = 0,
    case: options.Case = "auto",
) -> None:
    """Draw words, analogies, training loss or bias tests as a figure for a paper.

    With no words and no other option, it plots the 50 commonest words by PCA. Unknown words are
    listed, and the rest are plotted.
    """
    from wordvane.inputs import as_dictionary
    from wordvane.viz.drawing import chart, saving

    if size and not all(1 <= inches <= 100 for inches in size):
        raise WordvaneError("--size takes a width and a height of 1 to 100 inches.")
    groups, asked = group or {}, given(subject)
    for each in words or ():
        for name, members in as_dictionary(each, "--words").items():
            groups.setdefault(name, []).extend(members)
    kind = _kind(kind, {*asked, "words"} if typed or groups else {*asked}, subject.test or [])
    vectors = source.load(vectors_path)
    # An argument that is no word of the vectors may be words with commas, or a file.
    plain = [
        w for text in typed or () for w in as_words(text, vocabulary=vectors.words, stems=False)
    ]
    if plain := plain + groups.pop("", []):
        asked["words"] = groups | {"Other words": plain} if groups else plain
    elif groups:
        asked["words"] = groups
    if subject.after:
        asked["after"] = source.load(subject.after, member=None)
    ax = saving.offscreen_axes(size)
    _draw(kind, vectors, asked, ax, case, seed)
    if title:
        chart.add_heading(ax, title)
    saving.save(ax, output, dpi=dpi)
    note(f"Saved {output}.")


def _kind(kind: str | None, asked: set[str], tests: list["wv.bias.WeatTest"]) -> str:
    """The kind asked for, or else the first that takes these options. All must be used."""
    if kind is None:
        names = ["forest"] if len(tests) > 1 else _KINDS
        kind = next((name for name in names if asked <= set.union(*_KINDS[name])), None)
        if kind is None:
            raise WordvaneError(f"No kind of plot takes {_flags(asked)} together.")
    needed, optional = _KINDS[one_of("--kind", kind, _KINDS)]
    if unused := asked - needed - optional:
        raise WordvaneError(f"A plot of the kind {kind} does not take {_flags(unused)}.")
    if absent := needed - asked:
        raise WordvaneError(f"A plot of the kind {kind} needs {_flags(absent)}.")
    if "test" in needed and len(tests) > 1:
        raise WordvaneError(f"This plot shows one test, not {len(tests)}. Use --kind forest.")
    return kind


def _flags(names: Collection[str]) -> str:
    return " and ".join("words" if name == "words" else f"--{name}" for name in sorted(names))


def _draw(
    kind: str, vectors: "wv.Vectors", asked: dict[str, Any], ax: Any, case: str, seed: int
) -> None:
    from wordvane import bias, viz

    words, after = asked.pop("words", None), asked.pop("after", None)
    flat = [*chain(*words.values())] if isinstance(words, dict) else words or []
    match kind:
        case "scatter":
            viz.scatter(vectors, words, seed=seed, case=case, ax=ax, **asked)
        case "axes":
            viz.word_axes(vectors, words, case=case, ax=ax, **asked)
        case "arrows":
            pairs = asked.pop("pair", []) + [flat[at : at + 2] for at in range(0, len(flat), 2)]
            if not pairs or any(len(pair) != 2 for pair in pairs):
                raise WordvaneError("Give each arrow two words, as in --pair man,woman.")
            viz.arrows(vectors, pairs, case=case, ax=ax, **asked)
        case "heatmap":
            viz.heatmap(vectors, words, case=case, ax=ax)
        case "loss":
            viz.loss(vectors, ax=ax)
        case "weat" | "permutations":
            result = bias.weat(vectors, asked["test"][0], case=case, seed=seed)
            note_substitutions(result.substituted)
            (viz.weat_scores if kind == "weat" else viz.permutations)(result, ax=ax)
        case "forest":
            before = bias.battery(vectors, asked.get("test"), case=case, seed=seed)
            note_substitutions(before.substituted)
            if after is not None:
                after = bias.battery(after, asked.get("test"), case=case, seed=seed)
            viz.forest(before, after=after, ax=ax)
        case "leanings":
            direction = bias.direction(vectors, asked.pop("concept", "gender"), case=case, **asked)
            viz.leanings(direction, flat, after=after, ax=ax)


@dataclasses.dataclass(frozen=True)
class Exploring:
    section = "The page"
    words: Annotated[Words, "The only words to show."] = None
    include: Annotated[Words, "Words to hold beside the commonest."] = None
    max_words: Annotated[int | None, "Hold at most so many words."] = None
    max_size: Annotated[str, "The page's greatest size, in bytes or as 25M."] = "10000000"
    method: Annotated[str, "tsne for a t-SNE and a PCA map; pca, which is quick, for one."] = "tsne"
    labels: Annotated[
        tuple[str, str], "What to call the two sets.", option(metavar="NAME NAME")
    ] = ("Before", "After")
    seed: options.Seed = 0
    case: options.Case = "auto"


def explore(
    vectors_path: options.VectorsPath,
    output: Annotated[str, "The .html file to write.", OUTPUT, PAGE],
    how: Exploring,
    source: options.Source,
    after: Annotated[OtherVectors, "A second set of vectors, such as debiased ones."] = None,
    title: Annotated[Text, "The page's heading.  [default: the file's name]"] = None,
) -> None:
    """Write one offline page with a map of the words, search, neighbours, analogies and axes.

    It holds the commonest words that fit in --max-size, and says how many it left out. Their
    neighbours are those of the whole vocabulary.
    """
    vectors = source.load(vectors_path)
    later = None if after is None else source.load(after, member=None)
    if how.method == "tsne":
        hint("laying out the map. --method pca is much quicker.", None)
    title = Path(source.member or vectors_path).name if title is None else title
    page = wv.viz.explorer(vectors, after=later, title=title, **vars(how))
    page.save(output)
    note(f"Saved {output}. {page.summary()}")
