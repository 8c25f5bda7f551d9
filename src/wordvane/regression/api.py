"""Embedding regression (Rodriguez, Spirling and Stewart 2023), and à la carte vectors."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from wordvane.axes import Axis
from wordvane.corpus import Corpus, CorpusData, corpus_data
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs import as_dictionary
from wordvane.regression.contexts import ContextFinder, chosen_transform
from wordvane.regression.fitting import POOLED
from wordvane.regression.formula import columns_of, products_of
from wordvane.regression.model import Question
from wordvane.regression.results import Regression, regression_of
from wordvane.regression.units import UnitFinder, column_names
from wordvane.training.settings import flag
from wordvane.util.validation import MAX_WINDOW, check_level, whole_number
from wordvane.vectors.core import Vectors, require_vectors, with_fields
from wordvane.vectors.lookup import Lookup
from wordvane.vectors.methods_text import corpus_sentences
from wordvane.vectors.vocabulary import Case

_MAX_PERMUTATIONS = 10_000_000


def regress(
    corpus: Corpus,
    vectors: Vectors,
    words: Any,
    *,
    on: str | Sequence[str],
    along: Any = None,
    unit: str | Sequence[str] | None = None,
    baseline: Mapping[str, Any] | None = None,
    center: bool = True,
    window: int = 6,
    transform: Any = None,
    independent_uses: bool = False,
    permutations: int = 999,
    level: float = 0.95,
    seed: int = 0,
    case: Case = "auto",
) -> Regression:
    """Test whether, and `along` an axis how, groups of documents use a word differently.

    Each use is embedded as `transform @ mean vector of its context`, and regressed on the columns.

    Args:
        corpus: A `Corpus` that keeps the columns.
        vectors: Pretrained or trained vectors. The word itself needs none.
        words: A word, phrase or stem, or several whose uses are pooled. A mapping, or a dictionary
            with categories, gives a regression for each name. None scores whole documents.
        on: The columns, or a formula such as `"party * year + gender"`. Numbers are slopes, and
            dates are slopes a year. Any other column has a term for each level but its first.
        along: An `Axis` or a list of words. The outcome is then a cosine, and terms are signed.
        unit: The column of what was sampled, several, or `"document"`. By default each term's is
            inferred from the table. Every unit weighs the same, however often it uses the word.
        baseline: The level to compare with, as in `{"party": "R"}`. It makes numbers levels too.
        center: Measure a number in an interaction from its mean. With False, `party * year`
            compares the parties in the year 0, as R does.
        window: How many tokens on each side make a context.
        transform: A matrix such as `induction_matrix` fits, its file, or False for none. By
            default it is fitted on this corpus.
        independent_uses: Make each use a unit, as R's conText does by default. Uses from one
            document are not independent, so this finds effects that do not exist.
        permutations: How many sign flips a test draws, or 0 for no test.
        level: The intervals' confidence level.
        case: How the corpus's words are matched with those of the vectors.

    >>> texts = ["cut tax now", "cut tax soon", "fair tax now", "fair tax soon"] * 3
    >>> texts = [f"{text} ({number})" for number, text in enumerate(texts)]
    >>> table = {"text": texts, "party": list("RRDD") * 3}
    >>> corpus = Corpus(table, column="text", keep_columns=True)
    >>> vectors = Vectors(["cut", "fair", "now", "soon"], np.eye(4))
    >>> fit = regress(corpus, vectors, "tax", on="party", transform=False)
    >>> fit.terms[0].term, fit.terms[0].p_value < 0.05
    ('party=R', True)
    """
    if not isinstance(corpus, Corpus):
        order = "The corpus comes first. " if isinstance(corpus, Vectors) else ""
        raise WordvaneError(
            f"{order}regress takes a Corpus that keeps its table's columns, as in "
            'Corpus(table, column="text", keep_columns=True).'
        )
    data, baseline = corpus_data(corpus), dict(baseline or {})
    products = products_of(column_names("on", on), data.table.column_names)
    if unknown := quoted(name for name in baseline if name not in columns_of(products)):
        raise WordvaneError(f"baseline names {unknown}, not among {quoted(columns_of(products))}.")
    if flag("independent_uses", independent_uses) and unit is not None:
        raise WordvaneError("Give a unit or independent_uses, not both.")
    if words is None and along is None:
        raise WordvaneError("Name a word, or give along= an axis or dictionary to score documents.")
    question = Question(
        corpus=data,
        vectors=require_vectors(vectors),
        targets={} if words is None else _targets(data, words),
        products=products,
        unit=None if unit is None else column_names("unit", unit),
        baseline=baseline,
        center=flag("center", center),
        along=_measure(along),
        window=whole_number("window", window, 1, MAX_WINDOW),
        transform=transform,
        independent_uses=independent_uses,
        permutations=whole_number("permutations", permutations, 0, _MAX_PERMUTATIONS),
        level=check_level(level),
        seed=whole_number("seed", seed, 0),
        case=case,
    )
    fit = regression_of(question)
    for caveat in fit.caveats:
        warn(caveat)
    return fit


def induce(
    corpus: Any,
    vectors: Vectors,
    words: Any,
    *,
    by: str | Sequence[str] | None = None,
    unit: str | None = None,
    window: int = 6,
    transform: Any = None,
    case: Case = "auto",
) -> Vectors:
    """Embed words or phrases from their contexts in a corpus, in the space of `vectors`.

    The result has a row for each word or, with the words pooled, for each group of the column or
    columns `by`. A row is the mean of its uses, which `counts` counts, or with `unit` the mean of
    its units' means. The other options are as in `regress`. `axis.project` places the rows.

    >>> vectors = Vectors(["hot", "cold", "drink"], [[1, 0], [-1, 0], [0, 1]])
    >>> induce(["hot chai drink"] * 5, vectors, "chai", transform=False)["chai"].tolist()
    [0.5, 0.5]
    """
    by = [] if by is None else column_names("by", by)
    data = corpus_data(corpus if isinstance(corpus, Corpus) else Corpus(corpus))
    window, targets = whole_number("window", window, 1, MAX_WINDOW), _targets(data, words)
    if list(targets) != [POOLED]:
        raise WordvaneError(f"induce takes one list of words. Choose among {quoted(targets)}.")
    words, finder = targets[POOLED], UnitFinder(data, unit)
    if len(finder.named) > 1:
        raise WordvaneError(f"induce averages within one unit. Choose among {quoted(unit or ())}.")
    lookup = Lookup(vectors, case)
    matrix = partial(chosen_transform, transform, data, lookup, window)
    contexts = ContextFinder(data, lookup, words, window, matrix).contexts(words)
    kept, caveats = finder.complete_rows(contexts.uses.documents, [*map(finder.column, by)])
    contexts = contexts.take(kept)
    uses = contexts.uses
    labels, codes = data.groups(by) if by else (uses.words, None)
    rows = uses.which if codes is None else codes[uses.documents]
    present, groups, counts = np.unique(rows, return_inverse=True, return_counts=True)
    unused = [label for at, label in enumerate(labels) if at not in present]
    if unused := [label for label in unused if by or label not in uses.missing]:
        caveats.append(f"There is no use with a context for {quoted(unused)}, and so no row.")
    for caveat in (*contexts.caveats, *caveats):
        warn(caveat)
    weights = np.ones(len(uses))
    if unit is not None:
        pairs = finder.named[0].among(uses.documents).codes * len(present) + groups
        _, members, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
        weights /= sizes[members]
    weights /= np.bincount(groups, weights)[groups]
    means = contexts.sums(sparse.csr_array((weights, (groups, np.arange(len(uses))))))
    names = (labels[at] if isinstance(labels[at], tuple) else [labels[at]] for at in present)
    induced = Vectors([", ".join(map(str, name)) for name in names], means, counts=counts)
    mapped = "" if transform is False else ", times an à la carte transform [@Khodak et al. 2018]"
    sentences = [
        *corpus_sentences(data.describe(), data.tokenizer.to_dict()),
        f"Each use of {quoted(words, 50)} was embedded as the mean vector of the {window} tokens "
        f"on each side{mapped}, and the uses were averaged"
        + (f" within each {unit}, and then" if unit else "")
        + f" by {' and '.join(by) or 'word'}.",
        *caveats,
    ]
    record = {"words": words, "by": by, "methods": sentences}
    record["first_row"] = [vectors.words[0], vectors.matrix[0, :32].tolist()]  # to tell the space
    return with_fields(induced, metadata={"induced": record})


def _measure(along: Any) -> Any:
    """An axis, or a dictionary's words by name, so that the result no longer needs their file."""
    listed = along.values() if isinstance(along, Mapping) else [along]
    if along is None or any(isinstance(each, Axis) for each in listed):
        return along
    found = as_dictionary(along, "along")
    return {name or "".join(words[:1]): words for name, words in found.items()}


def _targets(corpus: CorpusData, words: Any) -> dict[str, list[str]]:
    """The words of each named target, or those of the one target `POOLED`."""
    if isinstance(words, str) and corpus.vocabulary.exact(words) is not None:
        return {POOLED: [words]}  # It may have a comma, as 1,000 has.
    return as_dictionary(words, "words", unnamed=POOLED)
