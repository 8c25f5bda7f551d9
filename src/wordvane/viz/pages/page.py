"""A self-contained HTML page, and the templates from which pages are made."""

import dataclasses
import html
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from wordvane.io.files import PathLike, write_text
from wordvane.version import __version__


@dataclasses.dataclass(frozen=True, repr=False)
class Page:
    """One HTML file that needs no server and no network. It shows itself in Jupyter."""

    html: str
    _title: str
    _summary: str

    def save(self, path: PathLike) -> None:
        """Write the page to a file."""
        write_text(path, self.html)

    def summary(self) -> str:
        """What the page holds, or the audit's verdict."""
        return self._summary

    def __repr__(self) -> str:
        return f"<Page: {self._title}. {self._summary}>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles, scripts and dollar signs apart from the notebook's.
        return (
            f'<iframe title="{html.escape(self._title)}" '
            'sandbox="allow-scripts allow-forms allow-downloads" '
            'style="width: 100%; height: 760px; border: 1px solid #ccd" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )


def asset(name: str) -> Markup:
    """One of the package's own style sheets or scripts, to be put in a page as it is."""
    return Markup((resources.files(__package__) / "assets" / name).read_text(encoding="utf-8"))


def render(template: str, **values: Any) -> str:
    """Fill a template. Every value is escaped unless it is `Markup`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    text = environment.get_template(template).render(version=__version__, asset=asset, **values)
    # A file's name may hold bytes that are not text.
    return text.encode("utf-8", "backslashreplace").decode("utf-8")
