"""`debias`: choosing the words to change, changing them, and recording what was done."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvane.bias.concepts import GENDER, Concept, as_concept
from wordvane.bias.debiasing import erasers, word_choice
from wordvane.bias.debiasing.hard import equalize_sets
from wordvane.bias.debiasing.word_choice import carrying_words, protected_rows, rows_of
from wordvane.bias.directions import Direction, find_direction, neutralized
from wordvane.errors import WordvaneError, quoted
from wordvane.io.files import PathLike
from wordvane.util.arrays import Floats, Integers, inverse, row_blocks
from wordvane.util.results import plain
from wordvane.util.validation import one_of, require_memory, whole_number
from wordvane.vectors.core import Vectors, data_of, with_fields
from wordvane.vectors.lookup import Lookup, Words, warn_each
from wordvane.vectors.methods_text import DEBIASERS
from wordvane.vectors.vocabulary import Case

Mask = NDArray[np.bool_]
FitWords = Words | Mapping[str, Words] | None
Record = dict[str, Any]  # of one call of `debias`, as vectors keep it in their metadata


def debias(
    vectors: Vectors,
    concept: Concept | PathLike = GENDER,
    *,
    method: str = "hard",
    words: Words | None = None,
    fit_words: FitWords = None,
    direction: str = "pca",
    rounds: int | None = None,
    case: Case = "auto",
    seed: int = 0,
) -> Vectors:
    """New vectors, with the concept taken out of all but its protected words, or out of `words`.

    `"hard"` scales every row to unit length, removes the concept's subspace (found by the method
    `direction`) and equalizes the equality sets, in lower, Title and UPPER case.
    `"mean"`, `"inlp"` and `"leace"` learn what to erase from a seeded half of the 5,000 words that
    lean furthest, or from `fit_words`: a list, or a mapping from each pole to its words. INLP's
    `rounds` are 35, or as many as remove an eighth of the dimensions if that is fewer.

    Without `words`, subwords are changed too, and with them the vectors of unknown words. The
    result's `metadata["debias"]` says what was done. Check it with `audit`.

    >>> vectors = Vectors(["rich", "poor", "yacht"], [[1, 1], [-1, 1], [3, 4]])
    >>> fair = debias(vectors, Concept(defining=[("rich", "poor")]))
    >>> fair["yacht"].round(3) + 0, fair.metadata["debias"]["protected"]
    (array([0., 1.], dtype=float32), ['rich', 'poor'])
    """
    lookup, concept = Lookup(vectors, case), as_concept(concept)
    seed = whole_number("seed", seed, 0)
    one_of("method", method, DEBIASERS)
    one_of("direction", direction, ("pca", "mean"))
    if fit_words is not None and method == "hard":
        raise WordvaneError("Hard debiasing fits on no words. Choose mean, inlp or leace.")
    if rounds is not None and whole_number("rounds", rounds) and method != "inlp":
        raise WordvaneError(f"Only the method inlp has rounds, not {method}.")
    subwords = data_of(vectors).verified().subwords if words is None else None
    size = vectors.matrix.nbytes + (subwords.table.nbytes if subwords else 0)
    require_memory(size, "The debiased vectors", "Load fewer words, with limit= (--limit).")
    found = find_direction(lookup, concept, direction)
    # A list from the user overrules the classifier's guesses, but not the concept's own lists.
    listed = carrying_words(concept)
    protected = protected_rows(lookup, concept) if words is None else rows_of(lookup, listed)
    chosen = _chosen(lookup, concept, words, protected)
    equalized, fitted, skipped = [], [], list(found.skipped)

    if method == "hard":
        eraser = erasers.Eraser(found.basis, found.basis)
        matrix: Floats = vectors.matrix * inverse(data_of(vectors).norms)[:, None]
        _change_rows(matrix, functools.partial(neutralized, basis=found.basis), chosen)
        named = concept.neutral if words is None else _words_at(vectors, np.flatnonzero(chosen))
        done, left_out = equalize_sets(lookup, concept, found.basis, set(named))
        for group, rows in done:
            matrix[group.rows], chosen[group.rows] = rows, False
            protected = np.union1d(protected, group.rows)
            equalized.append(group.spellings)
        skipped += [group for group in left_out if group not in skipped]
    else:
        not_fitted = protected if words is None else protected_rows(lookup, concept)
        sides = _fit_rows(lookup, found, fit_words, not_fitted, seed)
        eraser = erasers.fit(method, [vectors.matrix[rows].astype(float) for rows in sides], rounds)
        if not len(eraser.read):
            raise WordvaneError("The poles' words have the same mean. There is nothing to erase.")
        # A zero row means no vector, and stays.
        matrix = _change_rows(vectors.matrix.copy(), eraser, chosen & (data_of(vectors).norms > 0))
        fitted = _words_at(vectors, np.concatenate(sides))
    if len(eraser.read) >= vectors.dim:
        raise WordvaneError(
            f"That would remove all {vectors.dim} dimensions. Use fewer rounds, or a concept "
            "with fewer dimensions."
        )
    record = {
        "equalized": equalized,
        "fit_words": fitted,
        "skipped": skipped,
        "method": method,
        "concept": concept.to_dict(),
        "direction": direction,
        "dimensions_removed": len(eraser.read),
        "unit_length": method == "hard",
        "changed": int(chosen.sum()) + sum(map(len, equalized)),
        "words": None if words is None else _words_at(vectors, np.flatnonzero(chosen)),
        "protected": _words_at(vectors, protected),
        "missing": lookup.missing,
        "substituted": lookup.substituted,
        "subwords": subwords is not None,
        "case": case,
        "seed": seed,
        "previous": data_of(vectors).metadata.get("debias"),
    }
    changes: dict[str, Any] = {"metadata": vectors.metadata | {"debias": plain(record)}}
    if subwords:
        table = _change_rows(np.array(subwords.table), eraser, np.ones(len(subwords.table), bool))
        if method == "hard" and not subwords.splits_texts:  # as the words' rows were scaled
            table /= np.median(data_of(vectors).norms) or 1
        changes["subwords"] = dataclasses.replace(subwords, table=table)
    # The output table is dropped: it no longer matches these rows, and still holds the concept.
    result = with_fields(vectors, matrix=matrix, context=None, **changes)
    is_emptied = (data_of(result).norms == 0) & (data_of(vectors).norms > 0)
    if emptied := _words_at(vectors, np.flatnonzero(is_emptied)):
        lookup.notes.append(f"Nothing is left of {quoted(emptied)}, which lay along the direction.")
    warn_each(lookup.notes)
    return result


def debiasing_steps(metadata: Mapping[str, Any]) -> list[Record]:
    """Every step that some vectors' metadata records, earliest first."""
    last = metadata.get("debias")
    return [*debiasing_steps({"debias": last["previous"]}), last] if last else []


def _chosen(lookup: Lookup, concept: Concept, words: Words | None, protected: Integers) -> Mask:
    """A mask of the rows to take the concept out of."""
    vectors = lookup.vectors
    if words is None:
        neutral = rows_of(lookup.fresh(), list(concept.neutral))
    else:
        neutral = lookup.required(words, "The list of words to debias").rows
    if both := _words_at(vectors, np.intersect1d(neutral, protected)):
        lookup.notes.append(
            f"Not neutralized, as {concept.name} also has them among its defining, equalized or "
            f"protected words: {quoted(both)}."
        )
    chosen = np.full(len(vectors), words is None)
    chosen[neutral], chosen[protected] = True, False
    return chosen


def _fit_rows(
    lookup: Lookup, found: Direction, fit_words: FitWords, protected: Integers, seed: int
) -> list[Integers]:
    """The rows of each pole's examples."""
    vectors = lookup.vectors
    if isinstance(fit_words, Mapping):
        if set(fit_words) != set(found.poles):
            raise WordvaneError(
                f"fit_words must have the keys {quoted(found.poles)}, not {quoted(fit_words)}."
            )
        return [lookup.required(fit_words[p], f"The fit list of {p}").rows for p in found.poles]
    if fit_words is not None:
        given = lookup.required(fit_words, "The list of words to fit on")
        nearest = (given.units @ found.pole_vectors.T).argmax(axis=1)
        sides = [given.rows[nearest == pole] for pole in range(len(found.poles))]
    elif len(rows := word_choice.ordinary_rows(vectors, protected)):
        rng = np.random.default_rng(seed)
        halves = word_choice.half_of_extremes(vectors.matrix[rows], found.pole_vectors, rng)
        sides = [rows[half] for half in halves]
    else:
        raise WordvaneError("Every word is protected, so there is none to fit on or to change.")
    if empty := [pole for pole, side in zip(found.poles, sides, strict=True) if not len(side)]:
        raise WordvaneError(
            f"No word to fit on leans towards {quoted(empty)}. Give fit_words for every pole."
        )
    return sides


def _change_rows(table: Floats, change: Callable[[Floats], Floats], chosen: Mask) -> Floats:
    """The table, with its chosen rows changed in place."""
    for block in row_blocks(len(table), 16 * table.shape[1]):  # small enough to stay in the cache
        np.copyto(table[block], change(table[block]), where=chosen[block, None])
    return table


def _words_at(vectors: Vectors, rows: Integers) -> list[str]:
    return [vectors.words[row] for row in rows.tolist()]
