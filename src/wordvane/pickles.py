"""Pickles name classes by their module. This keeps those names working when code moves.

New pickles name public paths, through `public`. Those of earlier releases name private modules,
which `EarlierModules` stands in for once they are gone.
"""

import importlib
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any, TypeVar

from wordvane import results

Class = TypeVar("Class", bound=type)

# Where the classes of f4cd997's modules are now. One that became a package asks `moved_from`.
_MOVED = {
    "bias.association": "results",
    "bias.batteries": "results",
    "bias.findings": "results",
    "bias.lookup": "vectors.lookup",
    "bias.scores": "results",
    "bias.stimuli": "results",
    "corpus.phrases": "corpus.phrases.settings",
    "formats.pieces": "formats.hf_tokenizer",
    "parts": "pickles",
    "phrasebook": "text.phrases",
    "projection": "results",
    "queries": "results",
    "search": "vectors.search",
    "spelling": "pickles",
    "subwords": "vectors.subwords",
    "text": "text.tokenizer",
    "vectors": "vectors.core",
}
# The modules that be60183's pickled results name.
_MOVED |= dict.fromkeys(
    """
    axes.anchors axes.axis axes.dictionaries axes.ratings axes.scoring bias.association.battery
    bias.association.measure_result bias.association.weat bias.association.word_sets
    bias.auditing.results bias.concepts bias.subspace bias.groups corpus.results
    evaluation.next_item
    evaluation.scoring regression.contexts regression.design regression.nearest_words
    regression.results studies.changes studies.intervals studies.resampling studies.trends
    vectors.queries vectors.recommending
    """.split(),  # noqa: SIM905
    "results",
)
_RENAMED = {"Phrasebook": "PhraseJoiner"}

Parts = Spellings = SimpleNamespace  # `Vectors.__setstate__` takes what it needs from these


def public(cls: Class) -> Class:
    """Have a class pickled under `wordvane` if it is exported, else under `wordvane.results`."""
    is_exported = cls.__name__ in sys.modules["wordvane"].__all__
    cls.__module__ = "wordvane" if is_exported else results.__name__
    setattr(results, cls.__name__, cls)
    return cls


def moved_from(module: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which finds the classes that it had in an earlier release."""

    def find(name: str) -> Any:
        if not name[:1].isupper():
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        home = importlib.import_module(f"wordvane.{_MOVED[module.removeprefix('wordvane.')]}")
        return getattr(home, _RENAMED.get(name, name))

    return find


class EarlierModules:
    """An importer of the modules that no longer exist."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        ours = name.startswith("wordvane.") and name.removeprefix("wordvane.") in _MOVED
        return ModuleSpec(name, self) if ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = moved_from(module.__name__)


sys.meta_path.append(EarlierModules())
