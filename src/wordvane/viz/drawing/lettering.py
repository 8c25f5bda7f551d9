"""Words in a figure: shown as they are written, in a font that has their letters."""

import re
import unicodedata
import warnings
from collections.abc import Sequence
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from wordvane.errors import quoted, warn

# Characters that have no glyph, or are not allowed in an SVG file.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def shortened(word: str, most: int = 40) -> str:
    """A word on one line, with control characters spelt out, cut with `…` if it is very long."""
    shown = _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], word)
    return shown if len(shown) <= most else f"{shown[: most - 1]}…"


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
    for family in _installed_families() if lacking else ():
        if found := lacking & _letters_of(family):
            families.append(family)
            lacking -= found
        if not lacking:
            break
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
    names = {
        font.name
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight in (400, "normal")
    }
    # Last Resort has a box for every letter, and the bundled maths fonts map letters to symbols.
    usable = [name for name in names if not re.match("Last ?Resort|cm|STIX(Non|Size)", name)]
    return sorted(usable, key=lambda name: ("Sans" not in name, name))


@cache
def _letters_of(family: str) -> frozenset[str]:
    path = font_manager.findfont(font_manager.FontProperties(family=[family]))
    return frozenset(map(chr, FT2Font(path).get_charmap()))
