"""Vectors for any word from a tokenizer's pieces, as in model2vec and transformers."""

import dataclasses
import functools
import itertools
import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, import_extra
from wordvane.util.arrays import Floats
from wordvane.vectors.subwords import Subwords
from wordvane.vectors.text_vectors import Runs, by_distinct_words, without_negatives

_PIECE_MARK = "##"
_WORDS_AT_ONCE = 128
# Normalizers that never look past a space, and pre-tokenizers that drop every space.
_BY_CHARACTER = (None, "BertNormalizer", "Lowercase", "NFC", "NFD", "NFKC", "NFKD", "Precompiled")
_AT_SPACES = ("BertPreTokenizer", "Whitespace", "WhitespaceSplit")


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class TokenizerPieces(Subwords):
    """`table` has a row for each token id of a Hugging Face tokenizer."""

    tokenizer: str = dataclasses.field(repr=False)  # the text of its tokenizer.json
    unknown_id: int | None = None
    prefix: str = ""  # a space, for tokenizers that spell a word differently after one
    normalize: bool = False

    splits_texts = True

    def rows(self, words: Sequence[str]) -> Runs:
        return self._rows([self.prefix + word for word in words])  # as spelled inside a text

    def text_rows(self, texts: Sequence[str]) -> Runs:
        if len(texts) > 1 and (separator := _separator(self.tokenizer, self.unknown_id)):
            return by_distinct_words(texts, lambda words: self._rows_of_many(words, *separator))
        return self._rows(texts)

    def _rows(self, texts: Sequence[str]) -> Runs:
        pieces = token_ids(self.tokenizer, [text if text.strip() else "" for text in texts])
        ids = np.fromiter(itertools.chain.from_iterable(pieces), np.int64)
        ids[(ids == self.unknown_id) | (ids >= len(self.table))] = -1
        return without_negatives(ids, np.array(list(map(len, pieces)), np.int64))

    def _rows_of_many(self, words: Sequence[str], mark: str, mark_id: int) -> Runs:
        """The library's cost for each string is more than a word's own, so words are sent in
        long strings, with a token such as [SEP] after each."""
        groups = (words[at : at + _WORDS_AT_ONCE] for at in range(0, len(words), _WORDS_AT_ONCE))
        ids, _ = self._rows([f" {mark} ".join([*group, ""]) for group in groups])
        ends = np.flatnonzero(ids == mark_id)
        if len(ends) != len(words):  # The words themselves hold that token.
            return self._rows(words)
        return np.delete(ids, ends), np.diff(ends, prepend=-1) - 1


def token_ids(tokenizer: str, texts: Sequence[str], *, special: bool = False) -> list[list[int]]:
    """Each text's ids, with those such as [CLS] that a transformer needs if `special`."""
    texts = [t if t.isascii() else t.encode(errors="replace").decode() for t in texts]
    parsed = parse_tokenizer(tokenizer)
    encode = getattr(parsed, "encode_batch_fast", None) or parsed.encode_batch
    try:
        return [encoding.ids for encoding in encode(texts, add_special_tokens=special)]
    except Exception as error:  # tokenizers raises no narrower type
        raise WordvaneError(f"The model's tokenizer fails: {error}.") from error


@functools.lru_cache(maxsize=4)
def _separator(text: str, unknown_id: int | None) -> tuple[str, int] | None:
    """An added token and its id, if a text's pieces are sure to be those of its words alone."""
    settings = json.loads(text)
    cleaning, splitting = (settings.get(step) or {} for step in ("normalizer", "pre_tokenizer"))
    first, *later = splitting.get("pretokenizers") or [splitting]
    added = {token["content"]: token["id"] for token in settings.get("added_tokens") or []}
    is_sure = (
        all(step.get("type") in _BY_CHARACTER for step in cleaning.get("normalizers", [cleaning]))
        and first.get("type") in _AT_SPACES
        and all(step.get("prepend_scheme") != "first" for step in later)
        and all(" " not in token for token in added)
    )
    return next((pair for pair in added.items() if is_sure and pair[1] != unknown_id), None)


@functools.lru_cache(maxsize=4)
def parse_tokenizer(text: str) -> Any:
    tokenizers = import_extra("tokenizers", "hub")
    try:
        settings = json.loads(text) | {"padding": None, "truncation": None}
        tokenizer = tokenizers.Tokenizer.from_str(json.dumps(settings))
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # since 1.0
    except Exception as error:  # tokenizers raises no narrower type
        raise WordvaneError(f"The model's tokenizer.json is unreadable: {error}.") from error


def from_tokenizer(
    text: str, table: Floats, *, normalize: bool
) -> tuple[TokenizerPieces, dict[int, str]]:
    """The pieces, and a distinct word for each token id, in ascending order.

    Every tokenizer's tokens are spelled as BERT's are: `king` for GPT-2's `Ġking` and
    SentencePiece's `▁king`, and `##king` for the end of `smoking`, which those call `king`.
    """
    settings = json.loads(text)
    model = settings["model"]
    vocabulary = model["vocab"]
    if isinstance(vocabulary, list):  # Unigram lists tokens with their scores
        tokens = {i: token for i, (token, _) in enumerate(vocabulary)}
        unknown_id = model.get("unk_id")
    else:
        tokens = {i: token for token, i in vocabulary.items()}
        unknown_id = vocabulary.get(model.get("unk_token"))
    if max(tokens) >= len(table):
        raise ValueError(f"{max(tokens) + 1:,} tokens have only {len(table):,} rows")
    added = {token["id"]: token["content"] for token in settings.get("added_tokens") or []}
    steps = json.dumps([settings.get(step) for step in ("normalizer", "pre_tokenizer", "decoder")])
    suffix = model.get("end_of_word_suffix")
    is_byte_level = '"ByteLevel"' in steps
    spelled = dict(tokens)
    if is_byte_level or suffix or "\\u2581" in steps:
        decode = parse_tokenizer(text).decode
        for i, token in tokens.items():
            plain = decode([i]) if is_byte_level else token.replace("▁", " ")
            spelled[i] = _spelling(token, plain, suffix)
    spelled |= added
    words, taken = {}, set()
    for i in sorted(i for i in spelled if i < len(table)):
        word = spelled[i]
        words[i] = f"{word}<{i}>" if word in taken else word
        taken.add(words[i])
    prefix = " " if is_byte_level and not suffix else ""
    subwords = TokenizerPieces(
        table=table, tokenizer=text, unknown_id=unknown_id, prefix=prefix, normalize=normalize
    )
    return subwords, words


def _spelling(token: str, text: str, suffix: str | None) -> str:
    if suffix:  # Such a tokenizer marks the ends of words, and not their beginnings.
        word = text.removesuffix(suffix).strip() if token.endswith(suffix) else text + _PIECE_MARK
    else:
        word = text[1:] if text.startswith(" ") else _PIECE_MARK + text
    # White space, and part of a character, keep the tokenizer's own visible spelling.
    is_visible = word and not re.search(r"[\s\x00-\x1f\ufeff\ufffd]", word)
    return word if is_visible else f"<{token}>"
