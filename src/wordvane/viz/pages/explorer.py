"""The explorer: a map of the words, with search, neighbours and analogies, in one file."""

import base64
import hashlib
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from wordvane.errors import WordvaneError
from wordvane.util.arrays import Floats, Integers, unit_rows
from wordvane.util.validation import byte_size, one_of, whole_number
from wordvane.vectors.core import Vectors, data_of, require_vectors
from wordvane.vectors.vocabulary import Case, is_alphabetical
from wordvane.viz.drawing import layouts
from wordvane.viz.drawing.lookup import Words, known
from wordvane.viz.pages import packing
from wordvane.viz.pages.page import Page, asset, render

MAX_SIZE = 400_000_000  # Chromium's strings end at 512 MB

_MODULES = (
    "browser",
    "space",
    "vocabulary",
    "layouts",
    "labels",
    "painter",
    "map",
    "completion",
    "explorer",
)
_MARKUP_BYTES = 10_000  # the template, and the sentences about the page
_PLACE_BYTES = 4  # two 16-bit coordinates


class _Budget(NamedTuple):
    """A page's bytes, those that are not data, and the numbers and map places of each word."""

    size: int
    overhead: int
    numbers: int
    places: int

    def fitting(self, words: list[str], bits: int) -> int:
        """How many of the first words fit."""
        encoded = 4 / 3 * (self.numbers * bits // 8 + _PLACE_BYTES * self.places)
        needed = np.cumsum([_bytes_in_page(word) + encoded for word in words])
        return int((needed <= self.size - self.overhead).sum())


def explorer(
    vectors: Vectors,
    words: Words | None = None,
    *,
    after: Vectors | None = None,
    labels: Sequence[str] = ("Before", "After"),
    title: str = "Word vectors",
    method: str = "tsne",
    max_words: int | None = None,
    max_size: int | str = 10_000_000,
    seed: int = 0,
    case: Case = "auto",
) -> Page:
    """A page on which to explore the vectors. It works offline, with no server and no WebGL.

    It holds `words`, by default the commonest, as far as `max_words` and `max_size` (bytes, or
    a size such as `"25M"`) allow, and says how many it left out. With `after`, it holds the words
    that both sets have, and a switch between the `labels`. `method="pca"` leaves out the t-SNE
    map, which takes most of the time.
    """
    sets = [require_vectors(each) for each in ([vectors] if after is None else [vectors, after])]
    if isinstance(labels, str) or len(labels) != 2:
        raise WordvaneError(f"labels must be two names, one for each set, not {labels!r}.")
    one_of("method", method, layouts.METHODS)
    seed = whole_number("seed", seed, 0, 2**32 - 1)
    script = _script()
    overhead = len(f"{script}{asset('explorer.css')}{title * 2}{labels}".encode(errors="replace"))
    budget = _Budget(
        size=byte_size("max_size", max_size),
        overhead=overhead + _MARKUP_BYTES,
        numbers=sum(each.dim for each in sets),
        places=len(sets) * (2 if method == "tsne" else 1),
    )
    if budget.size > MAX_SIZE:
        raise WordvaneError(f"Browsers cannot open a page of over {MAX_SIZE // 10**6} MB.")
    most = None if max_words is None else whole_number("max_words", max_words)
    rows, bits, holdings = _choose(sets, words, case, most, budget)

    chosen = [vectors.words[row] for row in rows]
    units = [unit_rows(data_of(each).match(chosen, "exact", zero=True).matrix) for each in sets]
    integers = [packing.rounded(rows, bits) for rows in units]
    maps = _maps(units, method, seed)
    tokenizer = data_of(vectors).vocabulary.tokenizer
    data = {
        "words": chosen,
        "bits": bits,
        "complete": len(chosen) == max(map(len, sets)),
        "lowerCases": not data_of(vectors).vocabulary.has_capitals
        or bool(tokenizer and tokenizer("A") == ["a"]),
        "sets": [
            {"name": str(name), "vectors": packing.as_text(table), "maps": places}
            for name, table, places in zip(labels, integers, maps, strict=False)
        ],
    }
    text = render(
        "explorer.html",
        title=title,
        names=[each["name"] for each in data["sets"]],  # type: ignore[attr-defined]
        count=len(chosen),
        dims=list(dict.fromkeys(each.dim for each in sets)),
        holdings=holdings,
        rounding=_rounding(bits, list(map(packing.fidelity, units, integers))),
        has_tsne="tsne" in maps[0],
        landmarks=layouts.LANDMARKS,
        data=data,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return Page(text, title, holdings)


def _choose(
    sets: list[Vectors], words: Words | None, case: Case, most: int | None, budget: _Budget
) -> tuple[Integers, int, str]:
    """The first set's rows that the page holds, their bits a number, and a sentence on them."""
    first, last = sets[0], sets[-1]
    asked = (
        data_of(first).commonest(None)
        if words is None
        else known(first, words, case, compose=False).rows
    )
    shared = asked
    if last.words != first.words:
        shared = asked[[first.words[row] in last for row in asked.tolist()]]
        if not len(shared):
            raise WordvaneError("The two sets of vectors have none of these words in common.")

    size = budget.size
    candidates = [first.words[row] for row in shared[:most][: size // budget.numbers]]
    # More words matter more than more digits.
    bits = 16 if budget.fitting(candidates, 16) == len(shared[:most]) else 8
    rows = shared[: budget.fitting(candidates, bits)]
    if not len(rows):
        raise WordvaneError(f"No word fits in a page of {size:,} bytes. Allow a larger size.")

    unranked = words is None and first.counts is None and is_alphabetical(first.words)
    if len(rows) == len(shared):
        holdings = f"The page holds all {len(rows):,} words{'' if words is None else ' asked for'}."
    else:
        if words is None:
            data_of(first).commonest(len(rows))  # warns if the file's order is not by frequency
        which = "commonest" if words is None and not unranked else "first"
        reason = "" if len(rows) == most else f" to stay within {size / 1e6:.3g} MB"
        holdings = (
            f"The page holds the {which} {len(rows):,} of {len(shared):,} words; "
            f"{len(shared) - len(rows):,} were left out{reason}."
        )
    unshared = len(asked) - len(shared) + (len(last) - len(shared) if words is None else 0)
    if unshared:
        holdings += f" Left out because only one set has them: {unshared:,} more."
    if unranked:  # labels go to the first words, and would all begin with A
        rows = np.random.default_rng(0).permutation(rows)
    return rows, bits, holdings


def _bytes_in_page(word: str) -> int:
    text = word if word.isalnum() else htmlsafe_json_dumps(word, ensure_ascii=False)[1:-1]
    return len(text.encode("utf-8", "backslashreplace")) + len('"",')


def _maps(units: list[Floats], method: str, seed: int) -> list[dict[str, Any]]:
    """Each set's maps, on common scales and arranged alike, so that a switch shows what moved."""
    components = [layouts.pca(rows) for rows in units]
    places = {"pca": [layouts.turned_towards(each, components[0][0]) for each, _ in components]}
    if method == "tsne" and all(map(layouts.suits_tsne, units)):
        first = layouts.tsne(units[0], seed)
        places["tsne"] = [first, *(layouts.tsne(rows, seed, first) for rows in units[1:])]
    maps: list[dict[str, Any]] = [{} for _ in units]
    for name, layout in places.items():
        extent = float(np.abs(layout).max())
        for own, coords in zip(maps, layout, strict=True):
            own[name] = {"places": packing.as_text(packing.rounded_places(coords, extent))}
    for own, (_, shares) in zip(maps, components, strict=True):
        own["pca"]["shares"] = shares.tolist()
    return maps


def _rounding(bits: int, checks: list[packing.Fidelity]) -> str:
    # Rounded up, and no finer than the float32 sums of the library itself.
    bound, seen = (
        f"{math.ceil(max(errors) * 1e4 + 0.01) / 1e4:.4f}"
        for errors in zip(*((check.bound, check.largest_seen) for check in checks), strict=True)
    )
    kept = math.floor(1000 * min(check.neighbors_kept for check in checks)) / 10
    return (
        f"Numbers are stored in {bits} bits, so the cosine of two words can differ from the "
        f"library's by at most {bound}, and near ties can change places. For a sample of "
        f"{checks[0].sampled} words, no cosine differed by more than {seen}, and {kept:g}% of "
        "their ten nearest neighbours among the page's words were the same."
    )


def _script() -> Markup:
    """The modules as one script, since an inline module cannot import another."""
    joined = "\n".join(asset(f"{name}.js") for name in _MODULES)
    return Markup(re.sub(r"^(import .*\n|export )", "", joined, flags=re.MULTILINE))
