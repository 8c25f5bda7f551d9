"""The sentences that the measures of association share in their methods paragraphs."""

from collections.abc import Iterable, Mapping, Sequence

from wordvane.bias.association import permutation
from wordvane.errors import quoted
from wordvane.vectors.core import data_of
from wordvane.vectors.lookup import Lookup
from wordvane.vectors.methods_text import vector_sentences

P_METHODS = {
    "exact": "exact",
    "bracketed": "an upper bound from counting every split on a grid",
    "sampled": f"from {permutation.SAMPLES:,} random splits",
}


def origin(lookup: Lookup) -> tuple[str, ...]:
    """Where the vectors came from, and the words that a lookup added to those listed."""
    sentences = vector_sentences(data_of(lookup.vectors))
    if lookup.unknown == "compose":
        sentences.append("Words outside the vocabulary were composed from subwords.")
    if lookup.stems:
        sentences.append(
            f"Each stem stood for all words that begin so: {quoted(lookup.stems, 20)}."
        )
    return tuple(sentences)


def word_sentences(missing: Sequence[str], substituted: Mapping[str, str]) -> list[str]:
    """The words that were not used as they were listed."""
    sentences = [f"Left out for lack of a vector: {quoted(missing, 50)}."] if missing else []
    if pairs := [f"{asked!r} as {found!r}" for asked, found in substituted.items()]:
        rest = f", and {len(pairs) - 5:,} more" if len(pairs) > 5 else ""
        sentences.append(f"Found under another spelling: {', '.join(pairs[:5])}{rest}.")
    return sentences


def paragraph(lookup: Lookup, *procedure: str) -> tuple[str, ...]:
    """The sentences of a measure whose words all went through one lookup."""
    words = word_sentences(lookup.missing, lookup.substituted)
    return (*origin(lookup), *procedure, *words, *lookup.notes)


def deviation(ddof: int) -> str:
    return f"the {'sample' if ddof else 'population'} standard deviation"


def p_values(alternative: str, methods: Iterable[str]) -> str:
    """What kind of p-values, as in "two-sided permutation p-values (exact)"."""
    sides = "two-sided" if alternative == "two-sided" else f"one-sided ({alternative})"
    ways = ", or ".join(P_METHODS[method] for method in dict.fromkeys(methods))
    return f"{sides} permutation p-values ({ways})"
