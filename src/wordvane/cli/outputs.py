"""Checks on the files that commands write, made before the work, and drawing into them."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from wordvane.cli.options import option
from wordvane.cli.printing import note
from wordvane.errors import WordvaneError
from wordvane.io.files import check_writable

Plot = Annotated[str | None, option("Also draw a .png, .svg or .pdf.", metavar="FILE")]


def check_page(path: str) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise WordvaneError(f"Cannot write {path}: a page's name must end in .html.")
    check_writable(path)


def check_plot(path: str | None) -> None:
    if path is not None:
        from wordvane.viz.drawing.saving import check_picture_path

        check_picture_path(path)


def draw(plot: str, result: object, path: str | None, **settings: object) -> None:
    if path is not None:
        from wordvane import viz
        from wordvane.viz.drawing.saving import offscreen_axes

        viz.save(getattr(viz, plot)(result, ax=offscreen_axes(), **settings), path)
        note(f"Saved {path}.")


def draw_facets(
    plot: Callable[..., object], groups: object, path: str, *, same_scale: bool = True
) -> None:
    from matplotlib.figure import Figure

    from wordvane import viz

    viz.save(
        viz.facets(plot, groups, same_scale=same_scale, figure=Figure(layout="constrained")), path
    )
    note(f"Saved {path}.")
