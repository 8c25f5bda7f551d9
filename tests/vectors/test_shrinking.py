import pickle

import numpy as np
import pytest
import safetensors.numpy

import wordvane as wv
from wordvane.io import safetensors_io
from wordvane.vectors.core import data_of, stored_data_of, with_fields
from wordvane.vectors.quantized import Quantized

RNG = np.random.default_rng(0)
PLAIN = wv.Vectors(range(300), RNG.normal(size=(300, 12)) * np.arange(1, 13), counts=range(300))
ITEMS = with_fields(
    PLAIN, context=np.float32(RNG.normal(size=(300, 12)) @ RNG.normal(size=(12, 12)))
)


def test_every_finite_float16_reads_exactly():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)].reshape(-1, 2)
    np.testing.assert_array_equal(Quantized(halves)[:], halves.astype(np.float32))


@pytest.mark.parametrize(("dtype", "error"), [("float16", 2**-11), ("int8", 1 / 254)])
def test_a_small_type_is_saved_mapped_and_searched_at_its_size(dtype, error, tmp_path, monkeypatch):
    monkeypatch.setattr(safetensors_io, "_SMALLEST_MAPPED", 0)
    wv.save(wv.shrink(ITEMS, dtype=dtype), path := tmp_path / "v.safetensors")
    stored = safetensors.numpy.load_file(path)
    assert stored["matrix"].dtype == stored["context"].dtype == dtype
    for small in (wv.load(path), pickle.loads(pickle.dumps(wv.load(path)))):
        answers = [
            small.neighbors(3),
            small.neighbors(3, among=range(100)),
            small.recommend([3, 4]).items,
            small.neighbors_batch().indices.tolist(),
        ]
        assert repr(small.subset([1, 2])) == f"<Vectors: 2 words, 12 dimensions of {dtype}>"
        assert "_expanded" not in vars(stored_data_of(small))
        assert small.matrix.dtype == small[3].dtype == small.context.dtype == np.float32
        largest = np.abs(ITEMS.matrix).max(axis=1, keepdims=True)
        assert (np.abs(small.matrix - ITEMS.matrix) <= 1.001 * error * largest).all()
        full = wv.shrink(small, dtype="float32")
        assert dict(answers[0]) == pytest.approx(dict(full.neighbors(3)), abs=1e-6)
        assert dict(answers[1]) == pytest.approx(
            dict(full.neighbors(3, among=range(100))), abs=1e-6
        )
        assert answers[2:] == [
            full.recommend([3, 4]).items,
            full.neighbors_batch().indices.tolist(),
        ]


@pytest.mark.parametrize("vectors", [PLAIN, ITEMS])
def test_fewer_dimensions_keep_the_products_as_well_as_can_be(vectors):
    def products(each):
        return each.matrix.astype(float) @ (each.matrix if each.context is None else each.context).T

    left, values, right = np.linalg.svd(products(vectors))
    best = left[:, :5] * values[:5] @ right[:5]
    np.testing.assert_allclose(products(wv.shrink(vectors, dim=5)), best, atol=1e-5 * values[0])


def test_spare_dimensions_cost_no_neighbour():
    spread = np.float32(RNG.normal(size=(12, 20)))
    wide = with_fields(ITEMS, matrix=ITEMS.matrix @ spread, context=ITEMS.context @ spread)
    for dim in (12, 15):
        record = wv.shrink(wide, dim=dim).metadata["shrink"]
        assert min(record["neighbors_kept"], record["recommendations_kept"]) > 0.998


def test_the_share_of_neighbours_kept_is_recorded():
    small = wv.shrink(PLAIN, dim=6, dtype=np.int8)
    pairs = zip(PLAIN.neighbors_batch().indices, small.neighbors_batch().indices, strict=True)
    share = np.mean([len(set(before) & set(after)) / 10 for before, after in pairs])
    assert 0.2 < small.metadata["shrink"]["neighbors_kept"] == pytest.approx(share)
    assert share < 0.9


def test_subwords_shrink_too():
    vectors = wv.train([["otter", "otters", "ox"]] * 9, wv.SkipGram(dim=8, epochs=1, subwords=True))
    small = wv.shrink(vectors, dtype="float16")
    assert stored_data_of(small).subwords.table.dtype == np.float16
    assert data_of(small).subwords.table.dtype == np.float32
    np.testing.assert_allclose(small["otterish"], vectors["otterish"], atol=1e-4)
    assert wv.shrink(small, dim=2)["otterish"].shape == (2,)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({}, "Give dim"), ({"dim": 13}, "dim must"), ({"dtype": "int4"}, "'float16', 'int8'")],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        wv.shrink(PLAIN, **options)
    with pytest.raises(wv.WordvaneError, match="too large for float16"):
        wv.shrink(wv.Vectors(["a"], [[1e5]]), dtype="float16")


def test_int8_keeps_the_neighbours_of_google_news(gnews26k):
    assert wv.shrink(gnews26k, dtype="int8").metadata["shrink"]["neighbors_kept"] >= 0.97
