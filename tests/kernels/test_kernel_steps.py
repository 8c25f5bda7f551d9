"""A kernel's step is the textbook gradient, to 2e-4 of the step's largest number."""

import os
import subprocess
import sys

import numpy as np
import pytest

from wordvane.kernels import cbow, glove, planning, skip_gram, subwords
from wordvane.kernels.negative_sampling import new_scratch, take_loss
from wordvane.kernels.tables import new_table
from wordvane.reference import word2vec_and_glove as reference

TOLERANCE = 2e-4
RATE = 0.5
WORDS = 24
DIMS = [1, 13, 100, 333]


def random_table(dim, seed, rows=WORDS):
    table = new_table(rows, dim)
    table[:, :dim] = np.random.default_rng(seed).normal(0, dim**-0.25, (rows, dim))
    return table


def one_step(size, center, outputs, has_target=True):
    steps = np.full((1 + planning.TAIL, planning.FIELDS), outputs[0], np.int32)
    steps[0, : planning.TARGET] = 0, size, center, 2 ** len(outputs) - 1 - (not has_target)
    steps.put(planning.NEGATIVE_FIELDS[: len(outputs) - 1], outputs[1:])
    return steps


def in_turn(W, C, groups, gradients):
    """The summed gradients of a kernel that scores all groups at once, and moves them in turn.

    `gradients(member)` gives the textbook's for both tables, the input, and the rows that make it.
    An input's gradient is a sum of output rows, which the groups before it have moved.
    """
    for_W, for_C = np.zeros_like(W), np.zeros_like(C)
    for group in groups:
        moves = -RATE * for_C
        for member in group:
            own_W, own_C, x, rows = gradients(member)
            for_W += own_W
            np.add.at(for_W, rows, own_C @ x / (x @ x) @ moves)
            for_C += own_C
    return for_W, for_C


def assert_step(table, before, gradient, tolerance=TOLERANCE):
    expected = -RATE * gradient
    np.testing.assert_allclose(table - before, expected, atol=tolerance * np.abs(expected).max())


@pytest.mark.parametrize("dim", DIMS)
@pytest.mark.parametrize(("inputs", "negatives"), [(1, 5), (2, 1), (5, 3), (10, 5)])
def test_skip_gram(dim, inputs, negatives):
    W, C, scratch = random_table(dim, 0), random_table(dim, 1), new_scratch(dim)
    W0, C0 = W.astype(float), C.astype(float)
    tokens, noise = np.arange(inputs + 1, dtype=np.int32), list(range(15, 15 + negatives))
    skip_gram.run_skip_gram(W, C, tokens, one_step(inputs + 1, 1, [1, *noise]), 0, 1, RATE, scratch)
    words = [word for word in tokens if word != 1]
    gradients = [reference.sgns_gradients(W0, C0, word, 1, noise) for word in words]
    assert_step(W, W0, sum(own["W"] for own in gradients))
    assert_step(C, C0, sum(own["C"] for own in gradients))
    loss = sum(reference.sgns_loss(W0, C0, word, 1, noise) for word in words)
    assert take_loss(scratch) == pytest.approx(loss, rel=TOLERANCE)


def test_a_word_that_is_in_a_window_twice_moves_twice():
    W, C, tokens = random_table(13, 0), random_table(13, 1), np.array([2, 1, 2], np.int32)
    W0, C0 = W.astype(float), C.astype(float)
    skip_gram.run_skip_gram(W, C, tokens, one_step(3, 1, [1, 7]), 0, 1, RATE, new_scratch(13))
    gradients = reference.sgns_gradients(W0, C0, 2, 1, [7])
    assert_step(W, W0, 2 * gradients["W"])


@pytest.mark.parametrize("dim", DIMS)
@pytest.mark.parametrize(
    "contexts", [[[4], [], [], []], [[4, 5, 4], [5], [], [6, 7]], [list(range(4, 16))] * 4]
)
def test_cbow_gives_each_context_row_the_whole_gradient(dim, contexts):
    W, C, scratch = random_table(dim, 0), random_table(dim, 1), new_scratch(dim)
    W0, C0, noise = W.astype(float), C.astype(float), [20, 21, 22]
    tokens, windows = [], []
    for target, context in enumerate(contexts):
        first, used = len(tokens), 0b1111 * bool(context)
        tokens += [*context[:1], target, *context[1:]]
        windows += [first, len(tokens), first + bool(context), used]
    step = np.array([[0, len(tokens), *windows, 0, 1, 2, 3, *noise, 20, 20]], np.int32)
    cbow.run_cbow(W, C, np.array(tokens, np.int32), step, 0, 1, RATE, scratch)

    def gradients(target):
        context = contexts[target]
        found = reference.cbow_gradients(C0, W0, target, context, noise)
        return found["C"] * len(context), found["W"], W0[context].mean(axis=0), context

    pairs = [[target for target in pair if contexts[target]] for pair in ((0, 1), (2, 3))]
    for_W, for_C = in_turn(W0, C0, pairs, gradients)
    assert_step(W, W0, for_W)
    assert_step(C, C0, for_C)
    losses = (reference.cbow_loss(C0, W0, t, contexts[t], noise) for pair in pairs for t in pair)
    assert take_loss(scratch) == pytest.approx(sum(losses), rel=TOLERANCE)


def test_a_step_of_negatives_alone_has_no_target():
    W, C, scratch = random_table(13, 0), random_table(13, 1), new_scratch(13)
    W0, C0, tokens = W.astype(float), C.astype(float), np.array([0, 1], np.int32)
    skip_gram.run_skip_gram(W, C, tokens, one_step(2, 1, [1, 7, 8], False), 0, 1, RATE, scratch)
    with_noise, without = (reference.sgns_gradients(W0, C0, 0, 1, noise) for noise in ([7, 8], []))
    assert_step(W, W0, with_noise["W"] - without["W"])
    assert_step(C, C0, with_noise["C"] - without["C"])


def test_each_of_a_words_pieces_gains_the_gradient_of_their_mean():
    W, C, scratch = random_table(13, 0), random_table(13, 1), new_scratch(13)
    W0, C0, tokens = W.astype(float), C.astype(float), np.array([0, 1], np.int32)
    pieces = subwords.Composition(
        np.array([0, 3, 4]), np.array([0, 5, 6, 1], np.int32), np.zeros(2, bool)
    )
    batch = subwords.new_batch(pieces, 8, 13)
    steps, how = one_step(2, 1, [1, 7, 8]), (True, RATE, scratch, pieces, tokens[:0], batch)
    subwords.run_composed_steps(W, C, tokens, tokens.copy(), steps, 1, *how)
    gradients = reference.sgns_gradients(W0[[0, 5, 6]].mean(0, keepdims=True), C0, 0, 1, [7, 8])
    assert_step(W, W0, np.isin(np.arange(WORDS), [0, 5, 6])[:, None] * gradients["W"])
    assert_step(C, C0, gradients["C"])


@pytest.mark.parametrize("dim", DIMS)
def test_glove_steps_along_half_the_gradient(dim):
    rng = np.random.default_rng(2)
    W, C = random_table(dim, 0), random_table(dim, 1)
    for table in W, C:
        table *= 0.9 / np.linalg.norm(table, axis=1).max()  # so that no step is cut short
    extras = np.ones((2, WORDS, 4), np.float32)
    extras[..., glove.BIAS] = rng.normal(size=(2, WORDS))
    before = [array.astype(float) for array in (W, C, *extras[..., glove.BIAS])]
    # One cell in each row and column, so that no step sees another's change.
    X, cells = np.zeros((WORDS, WORDS)), np.zeros(WORDS, glove.CELL)
    cells["row"], cells["column"] = np.arange(WORDS), rng.permutation(WORDS)
    cells["log_count"] = np.linspace(-3, 6, WORDS)
    X[cells["row"], cells["column"]] = np.exp(cells["log_count"])
    how = (np.log(10), 0.75, RATE, glove.BATCH, glove.new_scratch(dim))
    loss = glove.fit_cells(cells, W, C, *extras, *how)
    assert loss == pytest.approx(reference.glove_loss(*before, X, x_max=10), rel=TOLERANCE)
    for_W, for_C, for_b, for_b_tilde = reference.glove_gradients(*before, X, x_max=10).values()
    assert_step(W, before[0], for_W / 2)
    assert_step(C, before[1], for_C / 2)
    assert_step(extras[0, :, glove.BIAS], before[2], for_b / 2 / RATE)
    assert_step(extras[1, :, glove.BIAS], before[3], for_b_tilde / 2 / RATE)
    gained = ((RATE * for_W / 2) ** 2).sum(axis=1) / dim
    np.testing.assert_allclose(extras[0, :, glove.SQUARES] - 1, gained, rtol=1e-3, atol=2e-7)


def test_a_glove_step_between_long_rows_stops_at_the_optimum():
    W, C, cells = new_table(1, 2), new_table(1, 2), np.zeros(1, glove.CELL)
    W[0, 0] = C[0, 1] = 5
    cells["log_count"] = 5
    extras = np.ones((2, 1, 4), np.float32)
    extras[..., glove.BIAS] = 0
    glove.fit_cells(cells, W, C, *extras, 0.0, 0.75, RATE, 1, glove.new_scratch(2))
    assert W[0] @ C[0] == pytest.approx(5, rel=TOLERANCE)


@pytest.mark.skipif("NUMBA_CPU_NAME" in os.environ, reason="this is the run that it starts")
def test_all_of_these_hold_on_a_generic_cpu():
    generic = os.environ | {"NUMBA_CPU_NAME": "generic"}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__]
    finished = subprocess.run(
        [*command, "-k", "not 333"], env=generic, capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stdout
    assert " passed" in finished.stdout
