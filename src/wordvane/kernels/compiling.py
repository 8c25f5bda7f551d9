"""How kernels are compiled and cached."""

import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba import njit
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

# Without the runtime, array views in hot loops cost no atomic reference counts.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
_SOURCES = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
).hexdigest()


class _Entries:
    """A function's compiled forms, each in a file that is named by its key and has a checksum.

    Numba's own index of numbered files can point at the wrong one after a failed write or two
    first runs at once, and it fails for good on a damaged file. Here that is only a miss.
    """

    def __init__(self, folder: str, function: str, stamp: object) -> None:
        self._folder, self._function = Path(folder), function
        # Numba's stamp alone would miss edits to helpers in other files.
        self._edition = f"{function}.{_digest((_SOURCES, stamp, numba.__version__))}"

    def _path(self, key: object) -> Path:
        return self._folder / f"{self._edition}.{_digest(key)}.nbc"

    def is_empty(self) -> bool:
        return not any(self._folder.glob(f"{self._edition}.*"))

    def load(self, key: object) -> Any:
        stored = self._path(key).read_bytes()
        checksum, payload = stored[:32], stored[32:]
        return pickle.loads(payload) if hashlib.sha256(payload).digest() == checksum else None

    def save(self, key: object, compiled: Any) -> None:
        for path in self._folder.glob(f"{self._function}.*"):
            if not path.name.startswith(self._edition):
                path.unlink(missing_ok=True)
        payload, path = dumps(compiled), self._path(key)
        temporary = path.with_suffix(f".{os.urandom(4).hex()}")
        try:
            temporary.write_bytes(hashlib.sha256(payload).digest() + payload)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


class _Cache(FunctionCache):
    """Numba's disk cache, in which any failure only means compiling again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self.entries = self._cache_file = _Entries(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # unpickling can raise nearly anything
            # Numba's own method first imports its whole compiler, which costs 0.3 s and 50 MB.
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, to run without the GIL. Cached on disk where a folder is writable."""
    compiled = njit(**_OPTIONS)(function)
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)  # noqa: SLF001 (Numba has no public way)
    return compiled


def awaits_caching(compiled: Any) -> bool:
    """Whether a kernel can be cached, and was never compiled."""
    cache = compiled._cache  # noqa: SLF001 (Numba has no public way)
    return not compiled.signatures and isinstance(cache, _Cache) and cache.entries.is_empty()


def inlined(function: Callable[..., Any]) -> Any:
    """A part of a kernel, which Python never calls."""
    return njit(**_OPTIONS, **_INLINED)(function)
