"""The explorer: a map of the words, with search, neighbours and analogies, in one file."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from wordvane.errors import WordvaneError
from wordvane.util.arrays import Floats, unit_rows
from wordvane.util.validation import byte_size, one_of, whole_number
from wordvane.vectors.core import Vectors, data_of, require_vectors
from wordvane.vectors.lookup import Words
from wordvane.vectors.vocabulary import CASES, Case
from wordvane.viz.drawing import layouts
from wordvane.viz.pages import contents
from wordvane.viz.pages.contents import Contents, Selection, packed, rounded, rounding_errors
from wordvane.viz.pages.page import Page, asset, render

MAX_SIZE = 400_000_000  # Chromium's strings end at 512 MB

_MARKUP_BYTES = 10_000  # the template, and the sentences about the page
_IMPORT = re.compile(r'^import [^;]* from "\./(\w+)\.js";\n', re.MULTILINE)
_EXPORT_OR_COMMENT = re.compile(r"^export |^ */\*\*(?:(?!\*/).)*\*/\n", re.MULTILINE | re.DOTALL)


def explorer(
    vectors: Vectors,
    words: Words | None = None,
    *,
    include: Words | None = None,
    after: Vectors | None = None,
    labels: Sequence[str] = ("Before", "After"),
    title: str = "Word vectors",
    method: str = "tsne",
    max_words: int | None = None,
    max_size: int | str = 10_000_000,
    seed: int = 0,
    case: Case = "auto",
    progress: bool | None = None,
) -> Page:
    """A page on which to explore the vectors. It works offline, with no server and no WebGL.

    It holds the commonest words, as far as `max_words` and `max_size` (bytes, or a size such as
    `"25M"`) allow, and says how many it left out. Those in `include` are held however rare they
    are, and `words` are held in place of the commonest. Each word's ten neighbours are those of
    the whole vocabulary. With `after`, it holds the words that both sets have, and a switch
    between the `labels`. `method="pca"` leaves out the t-SNE map, which is slow to make.
    `case` also rules the words that are typed into the page.
    """
    sets = [require_vectors(each) for each in ([vectors] if after is None else [vectors, after])]
    if isinstance(labels, str) or len(labels) != 2:
        raise WordvaneError(f"labels must be two names, one for each set, not {labels!r}.")
    one_of("method", method, layouts.METHODS)
    one_of("case", case, CASES)
    seed = whole_number("seed", seed, 0, 2**32 - 1)
    script = Markup("".join(_modules("explorer", set())))
    overhead = len(f"{script}{asset('explorer.css')}{title * 2}{labels}".encode(errors="replace"))
    if (size := byte_size("max_size", max_size)) > MAX_SIZE:
        raise WordvaneError(f"Browsers cannot open a page of over {MAX_SIZE // 10**6} MB.")
    max_words = None if max_words is None else whole_number("max_words", max_words)
    wanted, room = Selection(sets, words, include, case), size - overhead - _MARKUP_BYTES
    held = Contents(sets, wanted.words[:max_words], room, 2 if method == "tsne" else 1, progress)
    reason = "" if len(held.words) == max_words else f" to stay within {size / 1e6:.3g} MB"
    holdings = wanted.holdings(len(held.words), reason)
    if wanted.is_sorted:  # Labels go to the first words, which would all begin with A.
        np.random.default_rng(0).shuffle(held.words)

    units = [unit_rows(each[held.words]) for each in sets]
    integers = [rounded(each, held.bits) for each in units]
    maps, vocabulary = _maps(units, method, seed), data_of(vectors).vocabulary
    data = {
        "words": held.words,
        "others": held.others,
        "bits": held.bits,
        "indexBits": held.index_bits,
        "limited": wanted.is_limited,
        "case": case,
        "lowerCases": not vocabulary.has_capitals
        or bool(vocabulary.tokenizer and vocabulary.tokenizer("A") == ["a"]),
        "sets": [
            {
                "name": str(labels[at]),
                "dim": each.dim,
                "size": len(each),
                "zeros": np.flatnonzero(~integers[at].any(axis=1)).tolist(),
                "neighbors": held.neighbors(at),
                "maps": maps[at],
            }
            for at, each in enumerate(sets)
        ],
    }
    errors = np.max(list(map(rounding_errors, units, integers)), axis=0)
    text = render(
        "explorer.html",
        title=title,
        holdings=holdings,
        # Rounded up, and never to zero, since the library's own sums are float32.
        errors=[f"{error:.4f}" for error in np.ceil(errors * 1e4 + 0.01) / 1e4],
        sampled=min(len(held.words), contents.WORDS_SAMPLED),
        landmarks=layouts.LANDMARKS,
        data=data,
        vectors=[packed(each, held.bits) for each in integers],
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return Page(text, title, holdings)


def _maps(units: list[Floats], method: str, seed: int) -> list[dict[str, Any]]:
    """Each set's maps, on common scales and arranged alike, so that a switch shows what moved."""
    planes, shares = zip(*map(layouts.pca, units), strict=True)
    # A component that runs against the first set's is flipped.
    places = {"pca": [p * np.where((p * planes[0]).sum(axis=0) < 0, -1, 1) for p in planes]}
    if method == "tsne" and all(map(layouts.suits_tsne, units)):
        first = layouts.tsne(units[0], seed)
        places["tsne"] = [first, *(layouts.tsne(rows, seed, first) for rows in units[1:])]
    maps: list[dict[str, Any]] = [{"pca": {"shares": each.tolist()}} for each in shares]
    for name, layout in places.items():
        scale = np.iinfo(np.int16).max / (np.abs(layout).max() or 1)
        for own, coords in zip(maps, layout, strict=True):
            own.setdefault(name, {})["places"] = packed(np.rint(coords * scale), 16)
    return maps


def _modules(name: str, seen: set[str]) -> Iterator[str]:
    """A script's text after those that it imports, since an inline module cannot import another."""
    if name not in seen:
        seen.add(name)
        text = str(asset(f"explorer/{name}.js"))
        for imported in _IMPORT.findall(text):
            yield from _modules(imported, seen)
        yield _EXPORT_OR_COMMENT.sub("", _IMPORT.sub("", text))
