"""Figures as files for a journal: editable text, embedded fonts, the same bytes each time."""

import io
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wordvane.errors import WordvaneError
from wordvane.io.files import PathLike, atomic_path, check_writable
from wordvane.util.validation import whole_number
from wordvane.viz.drawing.chart import UNSIZED, figure_of

MAX_PIXELS = 200_000_000

# Each format's metadata, without the date that it would carry.
_FORMATS: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def save(plot: Axes | Figure, path: PathLike, *, dpi: int = 300) -> None:
    """Write a plot's figure as PNG, SVG or PDF, by the suffix of `path`.

    Unlike with `savefig`'s defaults, words stay text in an SVG, a PDF embeds TrueType fonts, as
    most publishers ask, and a failure leaves an existing file unharmed.
    """
    if not isinstance(plot, Axes | Figure):
        raise WordvaneError(
            f"Expected a plot's axes or figure, not {type(plot).__name__}. "
            "A page is written by its own save method."
        )
    kind, dpi = check_picture_path(path), whole_number("dpi", dpi, 10, 2400)
    figure = figure_of(plot)
    if kind == "png" and figure.get_size_inches().prod() * dpi**2 > MAX_PIXELS:
        raise WordvaneError(
            f"The picture would have over {MAX_PIXELS:,} pixels. Lower dpi, or write SVG or PDF."
        )
    picture = as_bytes(figure, kind, dpi)
    with atomic_path(path) as temporary:
        temporary.write_bytes(picture)


def check_picture_path(path: PathLike) -> str:
    """The format that a path asks for, if it is one of ours and the file can be written."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _FORMATS:
        raise WordvaneError(f"Cannot write {path}: a plot's name must end in .png, .svg or .pdf.")
    check_writable(path)
    return kind


def offscreen_axes(size: tuple[float, float] | None = None) -> Axes:
    """Axes that no window or notebook shows. Without a size, the plot drawn on them picks one."""
    return Figure(size, layout="constrained").add_subplot(gid="" if size else UNSIZED)


def as_bytes(figure: Figure, kind: str, dpi: int = 300) -> bytes:
    picture = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "", "pdf.fonttype": 42}):
        figure.savefig(picture, format=kind, dpi=dpi, metadata=_FORMATS[kind])
    return picture.getvalue()
