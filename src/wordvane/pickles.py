"""Pickles name classes by their module. This keeps those names working when code moves.

New pickles name public paths, through `public`. Those of the first release name its private
modules, which `FirstReleaseModules` stands in for.
"""

import importlib
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)

# Where each module's classes are now. A module that became a package asks `moved_from` itself.
_MOVED = {
    "bias.association": "bias.association.weat",
    "bias.batteries": "bias.association.battery",
    "bias.findings": "bias.auditing.results",
    "bias.lookup": "vectors.lookup",
    "bias.scores": "bias.association.measure_result",
    "bias.stimuli": "bias.association.word_sets",
    "bias.subspace": "bias.directions",
    "corpus.phrases": "corpus.phrases.settings",
    "formats.pieces": "formats.hf_tokenizer",
    "parts": "pickles",
    "phrasebook": "text.phrases",
    "projection": "vectors.pca",
    "queries": "vectors.queries",
    "search": "vectors.search",
    "spelling": "pickles",
    "subwords": "vectors.subwords",
    "text": "text.tokenizer",
    "vectors": "vectors.core",
}
_RENAMED = {"Phrasebook": "PhraseJoiner"}

Parts = Spellings = SimpleNamespace  # `Vectors.__setstate__` takes what it needs from these


def public(cls: Class) -> Class:
    """Have a class pickled as `wordvane.<its name>`."""
    cls.__module__ = "wordvane"
    return cls


def moved_from(module: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which finds the classes that it had in the first release."""

    def find(name: str) -> Any:
        if not name[:1].isupper():
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        home = importlib.import_module(f"wordvane.{_MOVED[module.removeprefix('wordvane.')]}")
        return getattr(home, _RENAMED.get(name, name))

    return find


class FirstReleaseModules:
    """An importer of the modules that no longer exist."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        ours = name.startswith("wordvane.") and name.removeprefix("wordvane.") in _MOVED
        return ModuleSpec(name, self) if ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = moved_from(module.__name__)


sys.meta_path.append(FirstReleaseModules())
