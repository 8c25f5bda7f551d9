"""The classes of results and of their parts, under names that last: `wordvane.results.Regression`.

`pickles.public` puts each class here as its own module is imported.
"""

import importlib
from typing import Any

# The quickest to import come first.
_HOMES = (
    "vectors.core",
    "vectors.pca",
    "evaluation",
    "training",
    "axes",
    "regression",
    "bias",
    "studies",
)


def __getattr__(name: str) -> Any:
    if name[:1].isupper():
        for home in _HOMES:
            importlib.import_module(f"wordvane.{home}")
            if name in globals():
                return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
