"""A vector for each text, as an average of its words' vectors."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, warn
from wordvane.inputs.texts import Text, as_texts
from wordvane.inputs.words import is_path
from wordvane.util.arrays import Floats, Integers, row_norms
from wordvane.util.validation import one_of
from wordvane.vectors.data import Matches, VectorData
from wordvane.vectors.subwords import mean_rows
from wordvane.vectors.vocabulary import CASES, Case, Vocabulary, is_alphabetical

WEIGHTINGS = ("mean", "frequency")

_SMOOTHING = 1e-3  # the `a` of Arora, Liang and Ma (2017)
_CHARACTERS_AT_ONCE = 1 << 22
_WORTH_IMPORTING_ARROW = 100_000  # characters

Runs = tuple[Integers, Integers]  # the tokens' numbers for text after text, and how many each has


def embed_texts(texts: Any, data: VectorData, weighting: str, case: Case) -> Floats:
    """A row for each text, or one vector for one string. A text with no known word gets zeros."""
    one_of("case", case, CASES)
    if isinstance(texts, str):
        if is_path(texts) and os.path.isfile(texts):
            raise WordvaneError(
                f"{texts} is a file, and embed takes texts. Give its texts, or use the command "
                "wordvane embed. To embed the name itself, put it in a list."
            )
        return embed_texts([texts], data, weighting, case)[0]
    blocks = list(embedded_blocks(as_texts(texts), data, weighting, case))
    empty = np.zeros((0, data.matrix.shape[1]), np.float32)
    return blocks[0] if len(blocks) == 1 else np.concatenate([empty, *blocks])


def embedded_blocks(
    texts: Iterable[Text], data: VectorData, weighting: str, case: Case
) -> Iterator[Floats]:
    """The vectors of some texts at a time, and then one warning for all that are zero."""
    weights = word_weights(data, weighting)
    pieces = own_pieces(data) if weights is None else None
    total = empty = 0
    for some in text_blocks(texts):
        if pieces:
            runs = pieces.text_rows(as_strings(some))
            block = mean_rows(pieces.table, *runs, unit=pieces.normalize)
        else:
            found, (places, counts) = found_words(some, data, case)
            shares = None if weights is None else weights[found.rows][places]
            matrix, unit = (found.matrix, False) if shares is not None else _as_weighed(found, data)
            block = mean_rows(matrix, places, counts, shares, unit=unit)
        total += len(block)
        empty += int(np.count_nonzero(~block[block[:, 0] == 0].any(axis=1)))
        yield block
    if empty:
        warn(f"{empty:,} of {total:,} texts have no known word. Their vectors are zero.")


def own_pieces(data: VectorData) -> Any:
    """A model's own tokenizer and table, if a text's vector is the mean over its pieces."""
    # A debiaser may spare a word and yet change its pieces, so then the words' rows decide.
    has_tokenizer = data.subwords and data.subwords.splits_texts
    return data.subwords if has_tokenizer and "debias" not in data.metadata else None


def _as_weighed(found: Matches, data: VectorData) -> tuple[Floats, bool]:
    """The words' rows, and whether their mean is to be normalized.

    A model with its own tokenizer holds each word's weight in the length of its pieces' sum.
    """
    pieces = data.subwords
    if not (pieces and pieces.splits_texts):
        return found.matrix, False
    rows, counts = pieces.rows(found.spellings)
    lengths = row_norms(mean_rows(pieces.table, rows, counts)) * counts.astype(np.float32)
    return found.units * lengths[:, None], pieces.normalize


def as_strings(texts: Iterable[Any]) -> list[str]:
    return [text if isinstance(text, str) else " ".join(text) for text in texts]


def text_blocks(texts: Iterable[Text]) -> Iterator[list[Text]]:
    """Some texts at a time, so that their tokens take little memory however long they are."""
    block, size = [], 0
    for text in texts:
        block.append(text)
        size += len(text) + 50  # which also bounds the number of texts
        if size >= _CHARACTERS_AT_ONCE:
            yield block
            block, size = [], 0
    if block:
        yield block


def word_weights(data: VectorData, weighting: str) -> Floats | None:
    """None for the mean. Else a / (a + p) for each row, and last a 1 for composed words."""
    if one_of("weighting", weighting, WEIGHTINGS) == "mean":
        return None
    is_input_table = data.metadata.get("source", {}).get("format") == "transformer"
    is_model2vec = data.subwords and data.subwords.splits_texts and not is_input_table
    if is_model2vec or "distillation" in data.metadata:
        raise WordvaneError(
            "The vectors of a model2vec model or of distill are weighted already, and weighting "
            'them again makes them worse. Use weighting="mean".'
        )
    counts: Any = data.counts
    if counts is None:  # Zipf's law, since files list their commonest words first
        counts = 1 / np.arange(1, len(data.words) + 1)
        if is_alphabetical(data.words[:: 1 + len(data.words) // 1000]):
            cause = "their words are in alphabetical order"
            if "encoder" in data.metadata:
                cause = "from_encoder was not given a list with the commonest words first"
            raise WordvaneError(
                f"These vectors have no counts, and {cause}, so the words' frequencies are "
                'unknown. Use weighting="mean".'
            )
    shares = counts / max(counts.sum(), 1)
    return np.append(_SMOOTHING / (_SMOOTHING + shares), 1).astype(np.float32)


def found_words(texts: list[Text], data: VectorData, case: Case) -> tuple[Matches, Runs]:
    """The distinct words of some texts that have vectors, and each text's places among them."""
    if data.is_of_tokens and (text := next((t for t in texts if t and isinstance(t, str)), "")):
        raise WordvaneError(
            f"These vectors were trained on token lists, so wordvane cannot split {text!r:.40} as "
            "their texts were. Give token lists too: [tokenize(text) for text in texts]."
        )
    vocabulary, numbers = data.vocabulary, dict[str, int]()

    def split(some: Sequence[Any]) -> Runs:
        lists = [_tokens(text, vocabulary) for text in some]
        tokens = itertools.chain.from_iterable(lists)
        numbered = [numbers.setdefault(token, len(numbers)) for token in tokens]
        return np.array(numbered, np.int64), np.array(list(map(len, lists)), np.int64)

    # Phrases span spaces, and so may a word that a soft hyphen breaks at a line's end.
    is_plain = all(isinstance(text, str) and "\xad" not in text for text in texts)
    strings: list[Any] = texts
    tokens, counts = (
        by_distinct_words(strings, split) if is_plain and not vocabulary.phrases else split(texts)
    )
    found = data.match(list(numbers), case, compose=True)
    places = np.full(len(numbers), -1)
    places[[numbers[word] for word in found.words]] = np.arange(len(found.words))
    return found, without_negatives(places[tokens], counts)


def _tokens(text: Any, vocabulary: Vocabulary) -> list[str]:
    if isinstance(text, str):
        text = vocabulary.split(text)
    elif (rules := vocabulary.tokenizer) and rules.prepares:  # stop words, numbers and lemmas
        text = [word for token in text for word in ([token] if " " in token else rules(token))]
    return vocabulary.known_phrases.join(text) if vocabulary.known_phrases else text


def without_negatives(numbers: Integers, counts: Integers) -> Runs:
    owners = np.repeat(np.arange(len(counts)), counts)
    return numbers[numbers >= 0], np.bincount(owners[numbers >= 0], minlength=len(counts))


def by_distinct_words(texts: Sequence[str], split: Callable[[Sequence[str]], Runs]) -> Runs:
    """`split(texts)`, for a `split` whose tokens never span a space.

    Tokenizing is most of the time of embedding, and texts repeat their words. So each distinct
    stretch between spaces is tokenized once.
    """
    if sum(map(len, texts)) < _WORTH_IMPORTING_ARROW:
        return split(texts)
    import pyarrow
    import pyarrow.compute

    encoded = [text.encode(errors="surrogatepass") for text in texts]
    stretches = pyarrow.compute.split_pattern(pyarrow.array(encoded, pyarrow.large_binary()), " ")
    distinct = stretches.values.dictionary_encode()
    words = [word.decode(errors="surrogatepass") for word in distinct.dictionary.to_pylist()]
    tokens, counts = split(words)
    of_words = pyarrow.LargeListArray.from_arrays(np.append(0, np.cumsum(counts)), tokens)
    of_uses = of_words.take(distinct.indices)
    return of_uses.values.to_numpy(), np.diff(of_uses.offsets.take(stretches.offsets).to_numpy())
