"""Formulas such as `party * year + gender`, with R's meaning of `+`, `:`, `*` and brackets."""

import ast
import re
from collections.abc import Collection, Sequence

from wordvane.errors import WordvaneError

Product = tuple[str, ...]  # one column, or several that interact

_NAME = re.compile(r"`([^`]+)`|[^\s`+*:()][^`+*:()]*")


def products_of(formulas: Sequence[str], columns: Collection[str] = ()) -> tuple[Product, ...]:
    """The sum of some formulas, with main effects first. One of the `columns` is no formula.

    >>> products_of(["party * year + gender"])
    (('party',), ('year',), ('gender',), ('party', 'year'))
    """
    found: dict[frozenset[str], Product] = {}
    for text in formulas:
        for product in [(text,)] if text in columns else _parsed(text):
            found.setdefault(frozenset(product), tuple(dict.fromkeys(product)))
    return tuple(sorted(found.values(), key=len))


def columns_of(products: Sequence[Product]) -> list[str]:
    return list(dict.fromkeys(name for product in products for name in product))


def _parsed(text: str) -> list[Product]:
    names: list[str] = []

    def numbered(name: re.Match[str]) -> str:
        names.append(name[1] or name[0].strip())
        return f" {len(names) - 1} "

    def expanded(node: ast.expr) -> list[Product]:
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            return [(names[node.value],)]
        if not isinstance(node, ast.BinOp):
            raise SyntaxError
        left, right = expanded(node.left), expanded(node.right)
        interactions = [] if isinstance(node.op, ast.Add) else [a + b for a in left for b in right]
        return interactions if isinstance(node.op, ast.Pow) else left + right + interactions

    # In Python's grammar ** binds tighter than * and +, as : does in R's.
    try:
        if "~" in text or "**" in text:
            raise SyntaxError
        code = _NAME.sub(numbered, text).replace(":", "**").strip()
        if re.search(r"[\d)]\s*\(", code):
            raise SyntaxError
        return expanded(ast.parse(code, mode="eval").body)
    except SyntaxError:
        raise WordvaneError(
            f"on takes columns joined by +, : and *, as in 'party * year + gender', not {text!r}. "
            "Make any other term with corpus.with_columns, and put an odd name in `backticks`."
        ) from None
