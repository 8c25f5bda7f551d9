"""Taking planned steps of skip-gram or CBOW."""

from wordvane.kernels.cbow import run_cbow
from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.negative_sampling import Scratch
from wordvane.kernels.simd import LINE, prefetch
from wordvane.kernels.skip_gram import run_skip_gram
from wordvane.util.arrays import Floats, Integers


@inlined
def prefetch_row(table: Floats, row: int) -> None:
    for column in range(0, table.shape[1], LINE):
        prefetch(table, row * table.shape[1], column)


@kernel
def run_steps(
    W: Floats,
    C: Floats,
    inputs: Integers,
    steps: Integers,
    start: int,
    stop: int,
    skip_gram: bool,
    rate: float,
    scratch: Scratch,
) -> None:
    """Take `steps[start:stop]`. `inputs` has the row of `W` for each position."""
    if skip_gram:
        run_skip_gram(W, C, inputs, steps, start, stop, rate, scratch)
    else:
        run_cbow(W, C, inputs, steps, start, stop, rate, scratch)
