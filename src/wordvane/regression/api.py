"""Embedding regression (Rodriguez, Spirling and Stewart 2023), and à la carte vectors."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from wordvane.corpus import Corpus, corpus_data
from wordvane.corpus.diagnostics import warn_if_duplicated
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.regression.contexts import Contexts, find_contexts, with_complete_cells
from wordvane.regression.design import INTERCEPT, Design, build_design, require_independent_terms
from wordvane.regression.least_squares import Fit, flat, unit_sums
from wordvane.regression.results import Evidence, Regression, Term
from wordvane.regression.sign_flips import sign_flip_test
from wordvane.regression.transform import given_transform, induction_matrix
from wordvane.training.settings import MAX_WINDOW, flag
from wordvane.util.arrays import Floats
from wordvane.util.validation import check_level, require_memory, whole_number
from wordvane.vectors.core import Vectors, require_vectors
from wordvane.vectors.lookup import cleaned
from wordvane.vectors.vocabulary import Case, Word

_MAX_PERMUTATIONS = 10_000_000


def regress(
    corpus: Corpus,
    vectors: Vectors,
    words: Word | Iterable[Word],
    *,
    on: str | Sequence[str],
    unit: str | None = None,
    baseline: Mapping[str, Any] | None = None,
    window: int = 6,
    transform: Any = None,
    independent_uses: bool = False,
    permutations: int = 999,
    level: float = 0.95,
    seed: int = 0,
    case: Case = "auto",
) -> Regression:
    """Test whether documents that differ in some columns use a word differently.

    Each use is embedded as `transform @ mean vector of its context`, and regressed on the columns.

    Args:
        corpus: A `Corpus` that keeps the columns.
        vectors: Pretrained or trained vectors. The word itself needs none.
        words: A word or phrase, or several whose uses are pooled.
        on: The columns. Numbers are slopes, and dates are slopes a year. Any other column has a
            term for each level but its first in sorted order.
        unit: The column of what was sampled, such as the speaker. By default each document is a
            unit. Every unit weighs the same, however often it uses the word.
        baseline: The level to compare with, as in `{"party": "R"}`. It makes numbers levels too.
        window: How many tokens on each side make a context.
        transform: A matrix such as `induction_matrix` fits, its `.npy` file, or False for none.
            By default it is fitted on this corpus.
        independent_uses: Make each use a unit, as R's conText does by default. Uses from one
            document are not independent, so this finds effects that do not exist.
        permutations: How many sign flips the test draws, or 0 for no test.
        level: The intervals' confidence level.
        case: How the corpus's words are matched with those of the vectors.

    >>> texts = ["cut tax now", "cut tax soon", "fair tax now", "fair tax soon"] * 3
    >>> texts = [f"{text} ({number})" for number, text in enumerate(texts)]
    >>> table = {"text": texts, "party": list("RRDD") * 3}
    >>> import pyarrow
    >>> corpus = Corpus(pyarrow.table(table), column="text", keep_columns=True)
    >>> vectors = Vectors(["cut", "fair", "now", "soon"], np.eye(4))
    >>> fit = regress(corpus, vectors, "tax", on="party", transform=False)
    >>> fit.terms[0].term, fit.terms[0].p_value < 0.05
    ('party=R', True)
    """
    on, baseline = _column_names("on", on), dict(baseline or {})
    if unknown := [name for name in baseline if name not in on]:
        raise WordvaneError(f"baseline names {quoted(unknown)}, which is not among {quoted(on)}.")
    if flag("independent_uses", independent_uses) and unit is not None:
        raise WordvaneError("Give a unit or independent_uses, not both.")
    permutations = whole_number("permutations", permutations, 0, _MAX_PERMUTATIONS)
    level, seed = check_level(level), whole_number("seed", seed, 0)
    if not isinstance(corpus, Corpus):
        raise WordvaneError(
            "regress takes a Corpus that keeps its table's columns, as in "
            'Corpus(table, column="text", keep_columns=True).'
        )
    found, contexts = _contexts(corpus, vectors, words, on, unit, window, case)
    design = build_design(corpus, contexts.uses.documents, on, baseline, unit, independent_uses)
    matrix = _transform(corpus, vectors, transform, window, case)
    fit, scales = _fit(design, contexts, matrix, independent_uses), design.deviations
    if unit is None:
        warn_if_duplicated(corpus_data(corpus).tokens)

    terms = []
    columns = (fit.squared_norms, fit.corrected, fit.margins(level))
    for at, (name, scale) in enumerate(zip(design.terms, scales, strict=True), 1):
        norm, corrected, margin = (float(column[at] / scale**2) for column in columns)
        test = sign_flip_test(fit, at, permutations, seed) if permutations else (None, None, False)
        terms.append(Term(name, norm, corrected, corrected - margin, corrected + margin, *test))
    if blind := [term.term for term in terms if term.enumerated and (term.smallest_p or 0) > 0.05]:
        warn(f"The units are too few for {quoted(blind)} to reach p < 0.05, whatever the effect.")
    slopes = fit.coefficients[1:] / scales[:, None]
    coefficients = np.vstack([fit.coefficients[0] - design.row({})[1:] @ slopes, slopes])
    return Regression(
        words=tuple(word for word in cleaned(words) if word not in found.uses.missing),
        terms=tuple(terms),
        coefficients=Vectors([INTERCEPT, *design.terms], coefficients),
        baseline={column.name: column.levels[0] for column in design.columns if column.levels},
        uses=len(contexts.uses),
        units=len(design.labels),
        unit=unit,
        independent_uses=independent_uses,
        dropped=found.dropped,
        incomplete=len(found.uses) - len(contexts.uses),
        window=window,
        transform="fitted" if transform is None else "none" if transform is False else "given",
        permutations=permutations,
        level=level,
        seed=seed,
        missing=tuple(found.uses.missing),
        substituted=dict(found.uses.substituted),
        _evidence=Evidence(corpus, vectors, case, contexts, matrix, design, coefficients),
    )


def induce(
    corpus: Any,
    vectors: Vectors,
    words: Word | Iterable[Word],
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
    its units' means. The other options are as in `regress`.

    >>> vectors = Vectors(["hot", "cold", "drink"], [[1, 0], [-1, 0], [0, 1]])
    >>> induce(["hot chai drink"] * 5, vectors, "chai", transform=False)["chai"].tolist()
    [0.5, 0.5]
    """
    by = [] if by is None else _column_names("by", by)
    corpus = corpus if isinstance(corpus, Corpus) else Corpus(corpus)
    _, contexts = _contexts(corpus, vectors, words, by, unit, window, case)
    uses = contexts.uses
    labels, codes = corpus_data(corpus).groups(by) if by else (uses.words, None)
    present, groups, counts = np.unique(
        uses.which if codes is None else codes[uses.documents],
        return_inverse=True,
        return_counts=True,
    )
    unused = [label for at, label in enumerate(labels) if at not in present]
    if unused := [label for label in unused if by or label not in uses.missing]:
        warn(f"There is no use with a context for {quoted(unused)}, and so no row.")
    weights = np.ones(len(uses))
    if unit is not None:
        pairs = corpus_data(corpus).groups(unit)[1][uses.documents] * len(present) + groups
        _, members, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
        weights /= sizes[members]
    weights /= np.bincount(groups, weights)[groups]
    means = contexts.sums(
        sparse.csr_array((weights, (groups, np.arange(len(uses))))),
        _transform(corpus, vectors, transform, window, case),
    )
    names = (labels[at] if isinstance(labels[at], tuple) else [labels[at]] for at in present)
    return Vectors([", ".join(map(str, name)) for name in names], means, counts=counts)


def _column_names(option: str, names: str | Sequence[str]) -> list[str]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not listed or not all(isinstance(name, str) for name in listed):
        raise WordvaneError(f"{option} must be a column's name or a list of them, not {names!r}.")
    return list(dict.fromkeys(map(str, listed)))


def _contexts(
    corpus: Corpus,
    vectors: Vectors,
    words: Word | Iterable[Word],
    columns: list[str],
    unit: str | None,
    window: int,
    case: Case,
) -> tuple[Contexts, Contexts]:
    """All the uses that have a context, and those of them whose cells are present."""
    window = whole_number("window", window, 1, MAX_WINDOW)
    found = find_contexts(corpus, require_vectors(vectors), cleaned(words), window, case)
    return found, with_complete_cells(corpus, found, columns if unit is None else [*columns, unit])


def _transform(corpus: Corpus, vectors: Vectors, given: Any, window: int, case: Case) -> Floats:
    if given is None:
        return induction_matrix(corpus, vectors, window=window, case=case)
    return given_transform(given, vectors.dim)


def _fit(design: Design, contexts: Contexts, transform: Floats, hc1: bool) -> Fit:
    """The fit on standardized terms."""
    units, terms = len(design.labels), len(design.terms)
    if units < 3:
        raise WordvaneError(
            f"The word is used by too few units to tell an effect from chance: {units}, where it "
            "takes at least 3. Choose a smaller unit, or add more words."
        )
    cure = "Use fewer terms, or larger units."
    require_memory(32 * len(design.units) * terms, f"A regression on {terms:,} terms", cure)
    x = design.standardized()
    sums = unit_sums(x, design.units)
    require_memory(32 * sums.shape[0] * len(transform), "This regression", cure)
    x = (sums @ x).reshape(units, -1, 1 + terms)
    if len(flat(x)) <= 1 + terms:
        raise WordvaneError(
            f"{units} units are too few for an intercept and {terms} terms. Leave out a column."
        )
    require_independent_terms(flat(x), design.terms)
    fit = Fit(x, contexts.sums(sums, transform).reshape(units, -1, len(transform)), hc1=hc1)
    if fit.leverage[lone := int(fit.leverage.argmax())] > 1 - 1e-7:
        # The terms in the combination that is zero on every other unit.
        combination = np.linalg.svd(flat(np.delete(x, lone, axis=0)), full_matrices=False)[2][-1]
        names = [design.terms[at] for at in np.flatnonzero(abs(combination[1:]) > 1e-4)]
        raise WordvaneError(
            f"The effect of {quoted(names)} rests on only one unit ({design.labels[lone]}), and "
            "cannot be told from that unit's own. Leave out that unit, or a column."
        )
    return fit
