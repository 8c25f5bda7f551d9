"""Vectors for any word from a tokenizer's pieces, as in model2vec and transformers."""

import dataclasses
import functools
import json
import re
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

    def rows(self, word: str) -> Integers:
        text = (self.prefix + word).encode(errors="replace").decode()
        tokenizer = parse_tokenizer(self.tokenizer)
        try:
            ids = tokenizer.encode(text, add_special_tokens=False).ids
        except Exception as error:  # tokenizers raises no narrower type
            raise WordvaneError(f"The model's tokenizer fails on {word!r:.40}: {error}.") from error
        known = [i for i in ids if i != self.unknown_id and i < len(self.table)]
        return np.array(known if word.strip() else [], np.int64)

    def compose(self, word: str) -> Floats | None:
        mean = super().compose(word)
        return unit_rows(mean[None])[0] if self.normalize and mean is not None else mean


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
