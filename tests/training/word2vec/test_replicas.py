import numpy as np
import pytest
from planted import purity, walks

import wordvane as wv
from wordvane.kernels.merging import Curvature
from wordvane.kernels.tables import new_table
from wordvane.training.word2vec.merge import Sums, Wave, apply
from wordvane.util.threads import ThreadPool

MODELS = [
    wv.SkipGram(dim=16, epochs=5),
    wv.CBOW(dim=16, epochs=5),
    wv.SkipGram(dim=16, epochs=5, subwords=(4, 5), buckets=1000),
]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("replicas", [1, 2, 7])
def test_the_result_does_not_depend_on_threads(groups, model, replicas):
    runs = [wv.train(groups, model, replicas=replicas, threads=threads) for threads in (1, 2, 5)]
    assert len({run.matrix.tobytes() for run in runs}) == 1
    assert runs[0].metadata["replicas"] == replicas
    assert purity(runs[0].words, runs[0].matrix, 15) > 0.98


def test_the_result_depends_on_the_seed_and_the_number(groups):
    options = [{"replicas": 2}, {"replicas": 3}, {"replicas": 2, "seed": 1}]
    assert len({wv.train(groups, MODELS[0], **how).matrix.tobytes() for how in options}) == 3


def test_more_replicas_than_chunks():
    vectors = wv.train([["a", "b", "c"]] * 5, MODELS[0], replicas=64)
    assert all(loss > 0 for loss in vectors.metadata["loss"])
    assert len(vectors) == 3


UNIT = 2.0**-18


def summed(changes, pool, replicas=32):
    """The sums of some replicas' changes to a table of ones."""
    table = new_table(*changes[0].shape)
    table[:], dim = 1, changes[0].shape[1]
    wave, sums = Wave(table, len(changes)), Sums(len(table), dim)
    for copy, change in zip(wave.copies, changes, strict=True):
        copy.localize(np.arange(len(table), dtype=np.int32)[:, None])
        copy.table[:, :dim] += change
    wave.add_to(sums, UNIT, replicas, pool)
    return sums


def merged(changes, settled, steepness=(1.0, 1.0)):
    """A row's change after the merge. The one axis is the first dimension."""
    table, axes = new_table(1, 8), new_table(1, 8)
    axes[0, 0] = 1
    with ThreadPool(1) as pool:
        sums = summed([change[None] for change in changes], pool, len(changes))
        curvature = Curvature(axes, np.array(steepness), settled / UNIT**2)
        apply(table, sums.merge(sums.changed(), curvature, pool), UNIT, pool)
    return table[0, :8]


@pytest.mark.parametrize("groups", [[6], [1, 5], [2, 2, 2]])
def test_sums_are_exact_however_the_replicas_are_grouped_and_sent(groups):
    random = np.random.default_rng(0)
    units = (random.normal(size=(6, 40, 5)) * np.geomspace(1, 1e5, 40)[:, None]).round()
    total, kinds = Sums(40, 5), set()
    with ThreadPool(1) as pool:
        for group in np.split(random.permutation(units), np.cumsum(groups)[:-1]):
            own = summed(list((group + 0.25) * UNIT), pool)
            sent = own.take(own.changed(), pool)
            assert not own.arrays.values.any()
            total.add(sent, pool)
            kinds |= {block.values.itemsize for block in sent}
    assert kinds == {1, 2, 4}
    np.testing.assert_array_equal(total.arrays.values[:, :5], units.sum(axis=0))
    np.testing.assert_allclose(total.arrays.squares, (units**2).sum(axis=(0, 2)), rtol=1e-6)


def test_small_changes_add_up_and_those_of_settled_rows_are_averaged():
    changes = np.random.default_rng(0).normal(size=(4, 8))
    np.testing.assert_allclose(merged(changes, settled=1e6), changes.sum(axis=0), atol=1e-4)
    np.testing.assert_allclose(merged(changes, settled=1.0), changes.mean(axis=0), atol=1e-4)
    np.testing.assert_allclose(merged(changes[:1], settled=1.0), changes[0], atol=UNIT)


def test_the_merge_is_training_in_turn_on_a_quadratic_loss():
    x, steepness = 0.3, np.array([20.0, *[1.0] * 7])
    distance = np.linspace(1, 2, 8)
    alone, in_turn = (distance * (1 - np.exp(-n * x * steepness)) for n in (1, 4))
    settled = (alone @ alone) * (1 + x) / x
    np.testing.assert_allclose(merged([alone] * 4, settled, (20.0, 1.0)), in_turn, rtol=1e-4)


@pytest.mark.parametrize("kind", [wv.SkipGram, wv.CBOW])
@pytest.mark.parametrize("window", [5, 30])
def test_many_replicas_stay_stable_on_crowded_windows(kind, window):
    lists = walks(items=20, count=1000, length=80, repeat=0.5)
    model = kind(dim=16, window=window, learning_rate=0.05, sample=0, epochs=3)
    vectors = wv.train(lists, model, replicas=32)
    assert purity(vectors.words, vectors.matrix, 5) > 0.95


def test_changes_that_agree_add_up_to_three_at_most():
    np.testing.assert_allclose(merged([np.ones(8)] * 16, settled=1e6), 3 * np.ones(8), rtol=1e-3)
