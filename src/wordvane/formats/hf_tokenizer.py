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
from wordvane.util.arrays import Floats, Integers, unit_rows
from wordvane.vectors.subwords import Subwords

_PIECE_MARK = "##"


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class TokenizerPieces(Subwords):
    """`table` has a row for each token id of a Hugging Face tokenizer."""

    tokenizer: str = dataclasses.field(repr=False)  # the text of its tokenizer.json
    unknown_id: int | None = None
    prefix: str = ""  # a space, for tokenizers that spell a word differently after one
    normalize: bool = False

    splits_texts = True

    def rows(self, words: Sequence[str], as_texts: bool) -> tuple[Integers, Integers]:
        # A lone word is spelled as it would be inside a text. A text is taken as it is.
        prefix = "" if as_texts else self.prefix
        texts = [prefix + word if word.strip() else "" for word in words]
        texts = [t if t.isascii() else t.encode(errors="replace").decode() for t in texts]
        tokenizer = parse_tokenizer(self.tokenizer)
        encode = getattr(tokenizer, "encode_batch_fast", None) or tokenizer.encode_batch
        try:
            pieces = [encoding.ids for encoding in encode(texts, add_special_tokens=False)]
        except Exception as error:  # tokenizers raises no narrower type
            raise WordvaneError(f"The model's tokenizer fails: {error}.") from error
        owners = np.repeat(np.arange(len(texts)), list(map(len, pieces)))
        ids = np.fromiter(itertools.chain.from_iterable(pieces), np.int64, len(owners))
        known = (ids != self.unknown_id) & (ids < len(self.table))
        return ids[known], np.bincount(owners[known], minlength=len(texts))

    def compose(self, words: Sequence[str], as_texts: bool = False) -> Floats:
        means = super().compose(words, as_texts)
        return unit_rows(means) if self.normalize else means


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
