"""Words and numbers in a figure: shown as they are written, in a font that has their letters."""

import re
import textwrap
import unicodedata
import warnings
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from wordvane.errors import quoted, warn
from wordvane.util.layouts import without_controls


def shortened(word: str, most: int = 40) -> str:
    """A word on one line, with control characters spelt out, cut with `…` if it is very long."""
    shown = without_controls(word).replace("\n", "\\n")
    return shown if len(shown) <= most else f"{shown[: most - 1]}…"


def wrapped(text: str, letters: int) -> tuple[str, ...]:
    """A text as at most three short lines."""
    return tuple(textwrap.wrap(shortened(text, 3 * letters), letters)) or ("",)


def fitting(words: Sequence[str], letters: int) -> Sequence[str]:
    """The first words, as many as fit in so many letters with commas between, and at least one."""
    ends = accumulate(len(word) + len(", ") for word in words)
    return words[: max(1, sum(end <= letters + len(", ") for end in ends))]


def between(poles: Sequence[str], measure: str) -> str:
    """The title of an axis that runs from the second of two poles up to the first."""
    space = "\N{NO-BREAK SPACE}"  # An SVG runs plain spaces together, and a line breaks at one.
    high, low = (shortened(pole).replace(" ", space) for pole in poles)
    return f"←{space}{low}{space * 4} ({measure}) {space * 4}{high}{space}→"


def signed(number: float, digits: int = 2) -> str:
    """A number with a true minus sign, which zero never has."""
    return f"{number:z.{digits}f}".replace("-", "−")


def p_text(p: float | None) -> str:
    """A p-value as journals print it."""
    return "none" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def width_of(text: str, size: float) -> float:
    """In points. The font may lack other scripts' letters, so each is measured as a square."""
    latin = "".join(letter if ord(letter) < 0x530 or letter in "−…" else "W" for letter in text)
    font = font_manager.FontProperties(size=size)
    return float(text_to_path.get_text_width_height_descent(latin, font, ismath=False)[0])


def keep_as_written(texts: Sequence[Text]) -> None:
    """Turn off mathtext, and add fallback fonts for the letters. Warn once if none has them."""
    for text in texts:
        text.set(parse_math=False, usetex=False)
    lacking = {letter for text in texts for letter in text.get_text() if not letter.isascii()}
    if not lacking:
        return
    families = list(texts[0].get_fontfamily())
    for family in families:
        lacking -= _letters_of(family)
    for family in _installed_families():
        if lacking and (found := lacking & _letters_of(family)):
            families.append(family)
            lacking -= found
    for text in texts:
        text.set_fontfamily(families)
    if not lacking:
        return
    # matplotlib would warn again for each of these letters, each time that the figure is drawn.
    codes = "|".join(str(ord(letter)) for letter in sorted(lacking))
    warnings.filterwarnings("ignore", rf"Glyph ({codes}) |Matplotlib currently does not support")
    visible = {letter for letter in lacking if unicodedata.category(letter) != "Cf"}
    if words := [text.get_text() for text in texts if visible.intersection(text.get_text())]:
        warn(
            f"No installed font has all the letters of {quoted(dict.fromkeys(words), 5)}, so they "
            "will show as boxes. Install a font for their script, such as one of the Noto fonts, "
            "and delete matplotlib's list of fonts from the folder matplotlib.get_cachedir()."
        )


def _installed_families() -> list[str]:
    fonts = font_manager.fontManager.ttflist
    names = {f.name for f in fonts if f.style == "normal" and f.weight in (400, "normal")}
    # Last Resort has a box for every letter, and the bundled maths fonts map letters to symbols.
    usable = [name for name in names if not re.match("Last ?Resort|cm|STIX(Non|Size)", name)]
    return sorted(usable, key=lambda name: ("Sans" not in name, name))


@cache
def _letters_of(family: str) -> frozenset[str]:
    path = font_manager.findfont(font_manager.FontProperties(family=[family]))
    return frozenset(map(chr, FT2Font(path).get_charmap()))
