"""Smaller vectors for serving: fewer dimensions, and fewer bytes for each."""

import dataclasses
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.util.arrays import Floats, Integers, row_blocks, unit_rows
from wordvane.util.validation import one_of, whole_number
from wordvane.vectors.core import Vectors, from_data, stored_data_of
from wordvane.vectors.data import VectorData
from wordvane.vectors.item_ranking import best_ranker
from wordvane.vectors.item_table import Histories
from wordvane.vectors.quantized import DTYPES, quantize

_SAMPLED_WORDS = 1000
_K = 10


def shrink(vectors: Vectors, *, dim: int | None = None, dtype: Any = None) -> Vectors:
    """Vectors that take less memory and disk, and record how much that changed their answers.

    `metadata["shrink"]` has `neighbors_kept`, the share of the ten nearest neighbours that stayed
    for a sample of words, and with an output table `recommendations_kept` likewise.

    Args:
        dim: Keep so many dimensions: those that best keep the products of the words' table with
            the output table or, without one, with itself.
        dtype: `"float16"` or `"int8"`. The tables are saved, mapped and searched at that size,
            and `[]` and `.matrix` still give float32.

    >>> shrink(Vectors(["a", "b"], [[3, 0, 4], [0, 0, 1]]), dim=2, dtype="int8")
    <Vectors: 2 words, 2 dimensions of int8>
    """
    before = stored_data_of(vectors)
    if dim is None and dtype is None:
        raise WordvaneError('Give dim, dtype or both, as in shrink(vectors, dtype="int8").')
    dim = vectors.dim if dim is None else whole_number("dim", dim, 1, vectors.dim)
    dtype = before.matrix.dtype if dtype is None else dtype
    name = np.dtype(dtype).name if isinstance(dtype, type | np.dtype) else dtype
    one_of("dtype", name, DTYPES)
    after = dataclasses.replace(before, stored_norms=None, check_file=None)
    if dim < vectors.dim:
        if (step := before.metadata.get("debias")) and step["words"] is None:
            raise WordvaneError(
                "These vectors were debiased, so the concept's direction is their weakest. Losing "
                "it would merge pairs such as he and she. Shrink first, and then debias."
            )
        to_input, to_output = _best_maps(before.matrix, before.context, dim)
        after = after.with_tables(
            lambda table: _mapped(table, to_output if table is before.context else to_input)
        )
    after = after.with_tables(lambda table: quantize(table, name)).checked()
    original_dim = before.metadata.get("shrink", {}).get("original_dim", vectors.dim)
    record = {"dim": dim, "dtype": name, "original_dim": original_dim, "words": len(vectors)}
    record |= _shares_kept(before, after)
    return from_data(dataclasses.replace(after, metadata={**before.metadata, "shrink": record}))


def _best_maps(inputs: Floats, outputs: Floats | None, dim: int) -> tuple[Floats, Floats]:
    """Maps to `dim` dimensions after which inputs @ outputs.T is its own truncated SVD."""
    input_root = _gram_root(inputs)
    output_root = input_root if outputs is None else _gram_root(outputs)
    # Each table is an orthonormal basis times its root, so this has the product's spectrum.
    kept = np.linalg.svd(input_root @ output_root)[0][:, :dim]
    # Many pairs of maps give that product. This one also keeps the inputs' own geometry best.
    _, lengths, turn = np.linalg.svd(input_root @ kept, full_matrices=False)
    to_input = np.linalg.pinv(input_root, 1e-6) @ kept @ turn.T * lengths
    inverse_lengths = np.divide(1, lengths, np.zeros(dim), where=lengths > 1e-6 * lengths[0])
    return to_input, input_root @ kept @ turn.T * inverse_lengths


def _gram_root(table: Floats) -> Floats:
    """The symmetric square root of table.T @ table."""
    blocks = (table[block].astype(float) for block in row_blocks(*table.shape))
    moments, axes = np.linalg.eigh(sum(rows.T @ rows for rows in blocks))
    return axes * np.sqrt(np.maximum(moments, 0)) @ axes.T


def _mapped(table: Floats, linear_map: Floats) -> Floats:
    narrow = linear_map.astype(np.float32)
    return np.vstack([table[block] @ narrow for block in row_blocks(*table.shape)])


def _shares_kept(before: VectorData, after: VectorData) -> dict[str, Any]:
    usable = np.flatnonzero(before.norms)
    rows = np.random.default_rng(0).choice(usable, min(len(usable), _SAMPLED_WORDS), replace=False)
    k = min(_K, len(usable) - 1)
    if k < 1:
        return {"sampled_words": len(rows), "neighbors_kept": None}

    own, tables = rows[:, None], (before, after)
    nearest = [data.by_cosine.best(unit_rows(data.matrix[rows]), k, own)[0] for data in tables]
    shares = {"sampled_words": len(rows), "neighbors_kept": _overlap(*nearest)}
    if best_ranker(before).method == "next":
        histories = Histories(rows, np.ones_like(rows), np.ones(len(rows)))
        ranked = [best_ranker(data).rank(histories, k, list(own))[0] for data in tables]
        shares["recommendations_kept"] = _overlap(*ranked)
    return shares


def _overlap(first: Integers, second: Integers) -> float:
    return float((first[:, :, None] == second[:, None, :]).any(axis=2).mean())
