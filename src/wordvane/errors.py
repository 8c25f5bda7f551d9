"""The errors and warnings that wordvane raises."""

import importlib
import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from types import ModuleType

_PACKAGE_FOLDER = os.path.dirname(__file__)


class WordvaneError(Exception):
    """Bad input or an impossible request. The message names the cause and the cure."""


class UnknownWordError(WordvaneError, KeyError):
    """A word that the vectors lack, with the close spellings that they have."""

    def __init__(
        self,
        word: str,
        suggestions: Sequence[str] | Callable[[], Sequence[str]] = (),
        is_zero: bool = False,
    ) -> None:
        super().__init__(word)
        self.word, self._suggestions, self._is_zero = word, suggestions, is_zero

    @cached_property
    def suggestions(self) -> tuple[str, ...]:
        """Close spellings. The search is slow, so it waits until they are read."""
        return tuple(self._suggestions() if callable(self._suggestions) else self._suggestions)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.word, self.suggestions, self._is_zero)

    def __str__(self) -> str:
        if self._is_zero:
            return f"{self.word!r} has a vector of zeros, so it has no cosine with any word."
        hint = f" Close spellings: {quoted(self.suggestions)}." if self.suggestions else ""
        return f"{self.word!r} is not in the vocabulary.{hint}"


class WordvaneWarning(UserWarning):
    """The work went on, but something in it deserves a look."""


def damaged(name: str, cause: str) -> WordvaneError:
    return WordvaneError(f"{name} is damaged: {cause}. Download or copy it again.")


def truncated(name: str, cause: str) -> WordvaneError:
    return WordvaneError(f"{name} is truncated: {cause}. Download or copy it again.")


def warn(message: str) -> None:
    """Warn, pointing at the first caller outside wordvane, or log if that logger is set up."""
    import inspect
    import logging

    log = logging.getLogger("wordvane")
    if log.level or log.handlers:
        log.warning("%s", message)
        return
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, WordvaneWarning, stacklevel=level)


def quoted(items: Iterable[object], most: int = 8) -> str:
    """List items for a message: `'a', 'b' and 12 more`."""
    shown = [repr(item) for item in items]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise WordvaneError(
            f"This needs {module}, which comes with the extra {extra!r}. "
            f'In a clone of wordvane, run: pip install ".[{extra}]"'
        ) from error
