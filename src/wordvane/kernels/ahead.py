"""Compiling a model's largest kernels in a second process, while the first reads the corpus.

Numba compiles on one core, and reading has kernels of its own. The two meet in the disk cache.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from wordvane.kernels import cbow, glove, planning, skip_gram
from wordvane.kernels.compiling import awaits_caching
from wordvane.kernels.negative_sampling import new_scratch
from wordvane.kernels.randomness import Noise
from wordvane.kernels.tables import new_table
from wordvane.util.progress import hint

_LARGEST = {"skipgram": skip_gram.run_skip_gram, "cbow": cbow.run_cbow, "glove": glove.fit_cells}


@contextmanager
def compiling_ahead(
    model: str, dim: int, threads: int, progress: bool | None
) -> Iterator[Callable[[], object]]:
    """Yields a function that waits for the process. What that fails to do is done when needed."""
    is_first_run = model in _LARGEST and awaits_caching(_LARGEST[model])
    if is_first_run and progress is not False:
        hint("Compiling the training code for this CPU. That takes a few seconds, once.", None)
    process = _start(model, dim) if is_first_run and threads > 1 else None
    if process is None:
        yield lambda: None
        return
    with process:
        try:
            yield process.wait
        finally:
            process.kill()


def _start(model: str, dim: int) -> "subprocess.Popen[bytes] | None":
    if not sys.executable or hasattr(sys, "frozen"):
        return None
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, model, str(dim)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    except OSError:  # as in a sandbox or an emulator
        return None


def _compile(model: str, dim: int) -> None:
    """Call the kernels on nothing, with the types that training has."""
    table, tokens, steps = new_table(1, dim), np.zeros(0, np.int32), np.zeros((0, 1), np.int32)
    how = 0, 0, 1, False, 1, Noise(np.zeros(0, np.uint64), np.zeros(0, int)), 0, steps
    if model == "glove":
        cells, scratch = np.zeros(0, glove.CELL), glove.new_scratch(dim)
        glove.fit_cells(cells, table, table, table, table, 1.0, 1.0, 1.0, 1, scratch)
        return
    if model == "cbow":
        cbow.plan_cbow(tokens, 1, *how)
    else:
        planning.plan_skip_gram(tokens, tokens, *how)
    _LARGEST[model](table, table, tokens, steps, 0, 0, 1.0, new_scratch(dim))


if __name__ == "__main__":
    _compile(sys.argv[1], int(sys.argv[2]))
    os._exit(0)  # Tearing Numba down takes a while, and the caller waits.
