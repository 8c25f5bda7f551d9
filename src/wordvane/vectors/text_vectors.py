"""A vector for each text, as an average of its words' vectors."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, warn
from wordvane.util.arrays import Floats
from wordvane.util.validation import one_of
from wordvane.vectors.data import VectorData
from wordvane.vectors.subwords import mean_rows
from wordvane.vectors.vocabulary import CASES, Case, Vocabulary, Word, as_words, is_alphabetical

WEIGHTINGS = ("mean", "frequency")

_SMOOTHING = 1e-3  # the `a` of Arora, Liang and Ma (2017)
_TEXTS_AT_ONCE = 4096

Text = str | Sequence[Word]


def embed_texts(
    texts: str | Iterable[Text], data: VectorData, weighting: str, case: Case
) -> Floats:
    """A row for each text, or one vector for one string. A text with no known word gets zeros."""
    one_of("weighting", weighting, WEIGHTINGS)
    one_of("case", case, CASES)
    if isinstance(texts, str):
        return embed_texts([texts], data, weighting, case)[0]
    weights = _frequency_weights(data) if weighting == "frequency" else None
    # A debiaser may spare a word and yet change its pieces, so then the words' rows decide.
    has_tokenizer = data.subwords and data.subwords.splits_texts
    is_models_own = has_tokenizer and weights is None and "debias" not in data.metadata
    blocks, empty = [np.zeros((0, data.matrix.shape[1]), np.float32)], 0
    remaining = iter(listed_texts(texts))
    while some := list(itertools.islice(remaining, _TEXTS_AT_ONCE)):
        if is_models_own:
            block, has_words = _by_own_tokenizer(some, data)
        else:
            block, has_words = _by_words(some, data, weights, case)
        blocks.append(block)
        empty += len(some) - int(has_words.sum())
    matrix = np.concatenate(blocks)
    if empty:
        warn(f"{empty:,} of {len(matrix):,} texts have no known word. Their vectors are zero.")
    return matrix


def listed_texts(texts: Any) -> Iterable[Text]:
    """The strings or token lists of a list or column, with `""` for a missing cell."""
    if hasattr(texts, "columns"):  # Iterating would give the names of the columns.
        if len(texts.columns) != 1:
            raise WordvaneError('Give one column of the table, such as table["text"].')
        texts = texts[getattr(texts, "column_names", texts.columns)[0]]
    elif isinstance(texts, np.ndarray) and texts.shape[1:] == (1,) and texts.dtype.kind in "OUT":
        texts = np.asarray(texts)[:, 0]  # as a ColumnTransformer passes a column
    elif (
        isinstance(texts, np.ndarray) and texts.ndim == 2 and texts.size and _holds_sentences(texts)
    ):
        raise WordvaneError(f"This array has {texts.shape[1]} columns of texts. Give one of them.")
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise WordvaneError(f"Give a list of texts or of token lists, not {type(texts).__name__}.")
    return map(_as_text, texts.to_pylist() if hasattr(texts, "to_pylist") else texts)


def _holds_sentences(array: Any) -> bool:
    """Whether an array's rows are records with texts in them, and not lists of tokens."""
    return any(np.mean([" " in str(cell) for cell in column]) > 0.5 for column in array[:100].T)


def _as_text(value: Any) -> Text:
    if isinstance(value, str):
        return value
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return as_words(value)
    if str(value) in ("None", "nan", "<NA>"):
        return ""
    raise WordvaneError(
        f"Each text must be a string or a list of tokens, not {value!r:.40}. "
        "For one list of tokens, write [tokens]."
    )


def _frequency_weights(data: VectorData) -> Floats:
    """a / (a + p) for each row, and last a 1 for composed words, whose row is -1."""
    counts: Any = data.counts
    if counts is None:  # Zipf's law, since files list their commonest words first
        counts = 1 / np.arange(1, len(data.words) + 1)
        if is_alphabetical(data.words[:: 1 + len(data.words) // 1000]):
            raise WordvaneError(
                "These vectors have no counts, and their words are in alphabetical order, so "
                'their frequencies are unknown. Use weighting="mean".'
            )
    shares = counts / max(counts.sum(), 1)
    return np.append(_SMOOTHING / (_SMOOTHING + shares), 1).astype(np.float32)


def _by_words(
    texts: list[Text], data: VectorData, weights: Floats | None, case: Case
) -> tuple[Floats, Any]:
    token_lists = [_tokens(text, data.vocabulary) for text in texts]
    tokens = list(itertools.chain.from_iterable(token_lists))
    found = data.match(list(dict.fromkeys(tokens)), case, compose=True)
    places = {word: place for place, word in enumerate(found.words)}
    columns = np.fromiter(map(places.get, tokens, itertools.repeat(-1)), np.int64, len(tokens))
    owners = np.repeat(np.arange(len(texts)), list(map(len, token_lists)))[columns >= 0]
    columns, counts = columns[columns >= 0], np.bincount(owners, minlength=len(texts))
    shares = None if weights is None else weights[found.rows][columns]
    return mean_rows(found.matrix, columns, counts, shares), counts > 0


def _tokens(text: Any, vocabulary: Vocabulary) -> list[str]:
    if isinstance(text, str):
        return vocabulary.tokens(text)
    return vocabulary.phrases.join(text) if vocabulary.phrases else text


def _by_own_tokenizer(texts: list[Any], data: VectorData) -> tuple[Floats, Any]:
    """model2vec defines a text's vector as the mean over its tokenizer's pieces."""
    assert data.subwords is not None
    joined = [text if isinstance(text, str) else " ".join(text) for text in texts]
    means = data.subwords.compose(joined, as_texts=True)
    return means, means.any(axis=1)
