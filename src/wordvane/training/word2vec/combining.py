"""The setting `combine`, which adds word2vec's output table to the input table."""

import dataclasses

import numpy as np

from wordvane.errors import WordvaneError, warn
from wordvane.training.settings import Model
from wordvane.vectors.data import VectorData


def checked_combine(model: Model, keep_context: bool | None, freeze: object) -> bool:
    combine = getattr(model, "combine", False)
    if combine and freeze is not None and freeze is not False:
        raise WordvaneError("combine changes every vector, so none can be frozen. Leave one out.")
    if combine and keep_context:
        warn("combine adds the output table to the vectors, so it is not kept apart from them.")
    return combine


def combined(data: VectorData) -> VectorData:
    """Input plus output, centred. A word composed from subwords has only the centred input."""
    assert data.context is not None
    pieces, matrix = data.subwords, data.matrix + data.context
    matrix -= matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
    if pieces:
        mean = data.matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
        pieces = dataclasses.replace(pieces, table=pieces.table - mean)
    return dataclasses.replace(data, matrix=matrix, context=None, subwords=pieces)
