"""Finding the words that moved most between two corpora or two sets of vectors."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wordvane.corpus import Corpus
from wordvane.corpus.core import pooled
from wordvane.errors import WordvaneError
from wordvane.io.files import PathLike
from wordvane.studies.alignment import require_same_dim, warn_if_few_anchors
from wordvane.studies.changes import MEASURES, Change, Comparison, movement
from wordvane.studies.run_folder import run_folder
from wordvane.studies.runs import MAX_RUNS, Runner
from wordvane.studies.samples import placeholder_vectors, require_documents, splits
from wordvane.studies.shuffle_control import beyond_chance, matched_in_frequency
from wordvane.studies.word_selection import ComparisonOptions, Selection
from wordvane.training.models import Model
from wordvane.util.validation import one_of, whole_number
from wordvane.vectors.core import Vectors, take_rows
from wordvane.vectors.vocabulary import CASES, Case, Word, as_words

DEFAULT_CONTROLS = 5


def compare(
    old: Any,
    new: Any,
    model: Model | None = None,
    *,
    words: Iterable[Word] | None = None,
    by: str = "cosine",
    k: int = 25,
    min_occurrences: int | None = None,
    max_words: int | None = 20_000,
    labels: tuple[str, str] = ("old", "new"),
    case: Case = "auto",
    controls: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    checkpoint: PathLike | None = None,
    cluster: Any = None,
    progress: bool | None = None,
) -> Comparison:
    """Rank words by how far they moved from `old` to `new`, which are two `Vectors` or two corpora.

    Given corpora, it trains `model` on each, then on `controls` random splits of all their
    documents, and ranks words by how much farther they moved than they do by chance. `seed`,
    `threads`, `checkpoint`, `cluster` and `progress` are as in `bootstrap`.

    Args:
        words: List only these words, however rare.
        by: `"cosine"`, of a word's two vectors after `align`, or `"overlap"`, the share of its
            `k` nearest neighbours that both sides have.
        min_occurrences: Leave out words that are rarer on either side. By default 50, or less
            if that would leave fewer than 500 words.
        max_words: Use only so many of the commonest shared words.
        labels: The names of the two sides.
        controls: How many times to shuffle the documents: 5 by default, or 0 for no control.

    >>> old = Vectors(["a", "b", "c", "d"], [[1, 0], [0, 1], [1, 1], [2, 1]])
    >>> new = Vectors(["a", "b", "c", "d"], [[0, 1], [-1, 0], [-1, 1], [1, -1]])
    >>> compare(old, new).changes[0].word
    'd'
    """
    if isinstance(labels, str) or not isinstance(labels, Sequence) or len(labels) != 2:
        raise WordvaneError(f"labels must be two names, one for each side, not {labels!r}.")
    options = ComparisonOptions(
        None if words is None else as_words(words),
        one_of("by", by, MEASURES),
        whole_number("k", k),
        None if min_occurrences is None else whole_number("min_occurrences", min_occurrences),
        None if max_words is None else whole_number("max_words", max_words, 2),
        (str(labels[0]), str(labels[1])),
        one_of("case", case, CASES),
    )
    if any(hasattr(side, "matrix") or hasattr(side, "most_similar") for side in (old, new)):
        require_same_dim(old, new)
        if controls or any(option is not None for option in (model, checkpoint, cluster)):
            raise WordvaneError(
                "A model, controls, a checkpoint and a cluster are for training. "
                "Give the two corpora in place of the vectors, or leave those out."
            )
        return _compared(options, options.select(old, new), [old, new])

    controls = DEFAULT_CONTROLS if controls is None else controls
    if whole_number("controls", controls, 0, MAX_RUNS) == 1:
        raise WordvaneError("One shuffle cannot show how chance varies. Ask for 2 or more, or 0.")
    runner = Runner(model, seed, threads, cluster, progress)
    with run_folder(checkpoint) as folder:
        sides = [side if isinstance(side, Corpus) else runner.read(side) for side in (old, new)]
        _require_read_alike(*sides)
        selection = options.select(*map(placeholder_vectors, sides))
        pool, sizes = pooled(sides), [side._document_count for side in sides]
        if controls:
            require_documents(pool, "shuffle")
        fits = runner.train(
            pool,
            splits(sizes[0], sizes[1], controls, runner.seed),
            folder,
            {"study": "compare", "documents": sizes},
            settings_for=min(sides, key=lambda side: side.counts.sum()),
        )
    return _compared(options, selection, fits)


def _require_read_alike(old: Corpus, new: Corpus) -> None:
    """Refuse other tokenizers or phrases: a word would move because one side splits or joins it."""
    if old.tokenizer != new.tokenizer:
        raise WordvaneError("The two corpora have different tokenizers. Read both with the same.")
    settings = [side._describe()["phrases"] for side in (old, new)]
    if settings[0] != settings[1] or (settings[0] and settings[0]["passes"]):
        raise WordvaneError(
            "The two corpora must join the same phrases. List them once with `wordvane phrases "
            "OLD NEW --csv`, and give both that file as --phrase-list (phrases= in Python)."
        )


def _compared(options: ComparisonOptions, selection: Selection, fits: list[Vectors]) -> Comparison:
    """Rank the words. `fits` are the old and new vectors, then the two sides of each shuffle."""
    words, asked = selection.words, selection.asked
    warn_if_few_anchors(len(words), fits[0].dim)
    k = min(options.k, len(words) - 1)
    # The control is calibrated on every word, whichever are listed.
    measured = np.arange(len(words)) if fits[2:] else asked
    pairs = (
        [take_rows(fit, [fit.index(word) for word in words]) for fit in fits[at : at + 2]]
        for at in range(0, len(fits), 2)
    )
    old, new = next(pairs)
    moved = movement(old, new, measured, k)
    columns: dict[str, Any] = {name: getattr(moved, name) for name in MEASURES}
    ranking = [columns["cosine"], columns[options.by]]
    if shuffled := [movement(before, after, measured, k) for before, after in pairs]:
        for name in MEASURES:
            by_chance = matched_in_frequency(
                np.array([getattr(each, name) for each in shuffled]),
                np.array([each.counts for each in shuffled]),
                np.array(moved.counts),
            )
            columns[f"chance_{name}"] = by_chance.mean(axis=0)
            if name == options.by:
                columns["excess"], columns["q_value"] = beyond_chance(columns[name], by_chance)
        ranking.append(-columns["excess"])
    if moved.counts is not None:
        columns["old_count"], columns["new_count"] = moved.counts
    order = np.lexsort(ranking)
    changes = tuple(
        Change(
            word=words[measured[at]],
            old_neighbors=tuple(words[row] for row in moved.old_neighbors[at]),
            new_neighbors=tuple(words[row] for row in moved.new_neighbors[at]),
            **{name: column[at].item() for name, column in columns.items()},
        )
        for at in order[np.isin(measured[order], asked)]
    )
    return Comparison(
        labels=options.labels,
        by=options.by,
        k=k,
        shared=selection.shared,
        compared=len(words),
        min_occurrences=selection.min_occurrences,
        controls=len(shuffled),
        substituted=selection.substituted,
        changes=changes,
    )
