"""Texts and token lists in memory, as the bytes that `splitting` reads."""

import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice
from typing import Any

from wordvane.corpus.lexicon import DOCUMENT, SPACE
from wordvane.errors import WordvaneError, warn
from wordvane.inputs.tables.arrays import column_values
from wordvane.kernels.tokenizing import LINE_BYTE

_LINE = bytes([LINE_BYTE])
_PIECE = 1 << 16


def is_token_list(item: object) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | bytes | bytearray | Mapping)


def cell_values(cells: Any) -> Sequence[Any]:
    """A batch's cells as Python's values."""
    return cells if isinstance(cells, tuple) else column_values(cells)


def encode_items(
    items: Iterable[Any],
    *,
    as_tokens: bool,
    label: str,
    errors: str,
    one_document: bool = False,
    first_number: int = 1,
) -> Iterator[bytes]:
    """Each item is a document, unless all are one. `label` names an item in messages."""
    end = _LINE if one_document else DOCUMENT
    empty_tokens = 0
    for number, item in enumerate(items, first_number):
        try:
            if isinstance(item, str) and not as_tokens:
                for start in range(0, len(item), _PIECE):
                    yield item[start : start + _PIECE].encode(errors=errors)
            elif as_tokens and (isinstance(item, list) or is_token_list(item)):
                for tokens in _slices(item):
                    encoded = encode_tokens(tokens, f"{label} {number:,}", errors)
                    empty_tokens += 0 if all(encoded) else encoded.count(b"")
                    yield SPACE.join(encoded) + SPACE
            elif item is not None:
                raise wrong_item(item, f"{label} {number:,}")
        except UnicodeEncodeError as error:
            raise broken_text(error, f"{label} {number:,}") from error
        yield end
    if empty_tokens:
        warn(f"Left out {empty_tokens:,} empty tokens. str.split() without an argument makes none.")


def encode_tokens(tokens: list[Any], where: str, errors: str) -> list[bytes]:
    """Strings, and integer ids as their decimal strings, in UTF-8."""
    try:
        return list(map(str.encode, tokens))
    except (TypeError, UnicodeEncodeError):
        return [b"%d" % t if type(t) is int else _encode(t, where, errors) for t in tokens]


def _encode(token: object, where: str, errors: str) -> bytes:
    if isinstance(token, str):
        return token.encode(errors=errors)
    if isinstance(token, numbers.Integral) and not isinstance(token, bool):
        return b"%d" % int(token)
    cure = "drop missing values, and convert the rest with str() or int()"
    if isinstance(token, Mapping):
        cure = "name the field that holds them with a dot, as in column='events.id'"
    elif isinstance(token, list):
        cure = "if each row's list is a sequence, leave out group_by (--group-by)"
    raise WordvaneError(
        f"{where} has the token {token!r:.40} ({type(token).__name__}). Tokens must be strings or "
        f"integer ids: {cure}."
    )


def _slices(tokens: Any) -> Iterator[list[Any]]:
    if isinstance(tokens, list) and len(tokens) <= _PIECE:
        yield tokens
    elif getattr(tokens, "ndim", 0) == 1 and hasattr(tokens, "tolist"):
        for start in range(0, len(tokens), _PIECE):
            yield tokens[start : start + _PIECE].tolist()
    else:
        # A set's order differs from one process to the next.
        rest = iter(sorted(tokens, key=str) if isinstance(tokens, Set) else tokens)
        while part := list(islice(rest, _PIECE)):
            yield part


def wrong_item(item: object, where: str) -> WordvaneError:
    if isinstance(item, bytes | bytearray):
        cure = "Decode it first."
    elif isinstance(item, Mapping):
        cure = "Name the field that holds the text with column=, with a dot if it is nested."
    elif isinstance(item, numbers.Integral):
        cure = "Put ids in one list a sequence, or, for an event log, give group_by (--group-by)."
    else:
        cure = "Drop missing values, and give texts only, token lists only or Paths only."
    return WordvaneError(f"{where} is {item!r:.40} ({type(item).__name__}). {cure}")


def broken_text(error: UnicodeEncodeError, where: str) -> WordvaneError:
    return WordvaneError(
        f"{where} holds {error.object[error.start]!a}, which is half a character. Decode the text "
        'with its true encoding, or read past it with errors="replace" (--errors replace).'
    )
