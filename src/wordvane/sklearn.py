"""Word vectors as a step of a scikit-learn pipeline."""

import dataclasses
import os
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from wordvane.errors import WordvaneError
from wordvane.formats.loading import load
from wordvane.inputs.texts import as_texts
from wordvane.io.files import PathLike
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Floats, unit_rows
from wordvane.util.validation import one_of
from wordvane.vectors.core import Vectors, require_vectors, stored_data_of
from wordvane.vectors.text_vectors import WEIGHTINGS, word_weights
from wordvane.vectors.vocabulary import CASES, Case

__all__ = ["EmbeddingVectorizer"]


class EmbeddingVectorizer(TransformerMixin, BaseEstimator):
    """Turns each text or token list into the mean of its words' vectors, by `Vectors.embed`.

    Args:
        vectors: `Vectors`, or a file that each `fit` loads. With none, `fit` trains vectors on its
            own texts, so that cross-validation never trains on held-out ones.
        weighting: `"mean"`, or `"frequency"`, in which common words count less.
        normalize: Scale each text's vector to unit length.
        case: How words are matched: `"auto"`, `"exact"` or `"fold"`.
        model: The `SkipGram`, `CBOW` or `GloVe` to train.
        min_count: Train only words that occur so often.
        seed: The seed of training.
        threads: The threads that train. With one, the seed fixes the result.

    Attributes:
        vectors_: The vectors in use, after `fit`.

    >>> vectors = Vectors(["good", "film"], [[1, 0], [0, 1]])
    >>> EmbeddingVectorizer(vectors).fit_transform(["A good film."]).tolist()
    [[0.5, 0.5]]
    """

    # A pipeline that version 0.1 fitted may have split strings for vectors of token lists.
    _splits_strings = True

    def __init__(
        self,
        vectors: Vectors | PathLike | None = None,
        *,
        weighting: str = "mean",
        normalize: bool = False,
        case: Case = "auto",
        model: Any = None,
        min_count: int | None = None,
        seed: int = 0,
        threads: int | None = 1,
    ) -> None:
        self.vectors = vectors
        self.weighting = weighting
        self.normalize = normalize
        self.case = case
        self.model = model
        self.min_count = min_count
        self.seed = seed
        self.threads = threads

    def set_params(self, **params: Any) -> Self:
        """Set parameters, among them those of the model, as in `model__dim=50`."""
        nested = {key: params.pop(key) for key in list(params) if key.startswith("model__")}
        super().set_params(**params)
        if settings := {key.removeprefix("model__"): value for key, value in nested.items()}:
            from wordvane.training.models import checked_model

            self.model = dataclasses.replace(checked_model(self.model), **settings)
        return self

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train vectors on the texts `X`, or take the given ones. `y` is ignored."""
        one_of("weighting", self.weighting, WEIGHTINGS)
        one_of("case", self.case, CASES)
        if self.vectors is None:
            from wordvane.corpus import Corpus  # Only training should wait for Numba.
            from wordvane.training import train

            corpus = Corpus(as_texts(X), min_count=self.min_count, progress=False)
            self.vectors_ = train(
                corpus,
                self.model,
                seed=self.seed,
                threads=self.threads,
                progress=False,
                keep_context=False,
            )
        elif self.model is not None or self.min_count is not None:
            raise WordvaneError("model and min_count are for training. Give them or vectors.")
        elif isinstance(self.vectors, str | os.PathLike):
            self.vectors_ = load(self.vectors)
        else:
            self.vectors_ = require_vectors(self.vectors)
        word_weights(stored_data_of(self.vectors_), self.weighting)  # which may be refused
        self._splits_strings = False
        return self

    def transform(self, X: Any) -> Floats:
        """A float32 row for each text. A text with no known word gets zeros, and a warning."""
        check_is_fitted(self)
        texts, is_given = as_texts(X), self.vectors is not None
        if self._splits_strings and is_given and stored_data_of(self.vectors_).is_of_tokens:
            split = Tokenizer(pretokenized=True)
            texts = (split(text) if isinstance(text, str) else text for text in texts)
        matrix = self.vectors_.embed(texts, weighting=self.weighting, case=self.case)
        return unit_rows(matrix) if self.normalize else matrix

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """`fit` and then `transform`, also for texts that can be iterated only once."""
        texts = X if hasattr(X, "__len__") else list(as_texts(X))
        return self.fit(texts).transform(texts)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """`embedding0`, `embedding1` and so on, one for each dimension."""
        check_is_fitted(self)
        return np.array([f"embedding{i}" for i in range(self.vectors_.dim)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
