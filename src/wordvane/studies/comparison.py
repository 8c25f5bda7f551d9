"""Finding the words that moved most between two corpora or two sets of vectors."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wordvane.corpus import Corpus, corpus_data, corpus_of, pooled
from wordvane.corpus.diagnostics import warn_if_duplicated
from wordvane.corpus.phrases.joining import occurring
from wordvane.corpus.phrases.settings import found_in
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.io.files import PathLike
from wordvane.studies.alignment import require_same_dim, warn_if_few_anchors
from wordvane.studies.comparison_result import MEASURES, Change, Comparison, movement
from wordvane.studies.document_draws import placeholder_vectors, splits
from wordvane.studies.run_folder import run_folder
from wordvane.studies.runner import MAX_RUNS, Runner
from wordvane.studies.shuffle_control import beyond_chance, matched_in_frequency
from wordvane.studies.units import units_of
from wordvane.studies.word_selection import ComparisonOptions, Selection
from wordvane.training.models import Model
from wordvane.util.validation import one_of, whole_number
from wordvane.vectors.core import Vectors, data_of, take_rows
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.vocabulary import CASES, Case, Word, as_words

DEFAULT_CONTROLS = 5
SHARE_PHRASES = (
    "Split one corpus, or list the phrases once with `wordvane phrases OLD NEW --csv` and give "
    "both that file as --phrase-list (phrases= in Python)."
)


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
    unit: str | None = None,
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
        unit: A kept column, such as the speaker, whose documents are shuffled together. A unit
            with documents on both sides swaps its sides at random.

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
        if controls or any(option is not None for option in (model, unit, checkpoint, cluster)):
            raise WordvaneError(
                "A model, controls, a unit, a checkpoint and a cluster are for training. "
                "Give the two corpora in place of the vectors, or leave those out."
            )
        return compared(options, options.select(old, new), [old, new])

    controls = DEFAULT_CONTROLS if controls is None else controls
    if whole_number("controls", controls, 0, MAX_RUNS) == 1:
        raise WordvaneError("One shuffle cannot show how chance varies. Ask for 2 or more, or 0.")
    runner = Runner(model, seed, threads, cluster, progress)
    with run_folder(checkpoint) as folder:
        sides = [runner.read(side, unit, folder) for side in (old, new)]
        _require_read_alike(*sides)
        selection = options.select(*map(placeholder_vectors, sides))
        pool, sizes = (
            corpus_of(pooled(list(map(corpus_data, sides)))),
            [corpus_data(side).document_count for side in sides],
        )
        units = units_of(sides, unit)
        if controls:
            units.require_enough("shuffle", "the estimate of chance is rough")
            for side in sides if unit is None else []:
                warn_if_duplicated(corpus_data(side).tokens)
        study = {"study": "compare", "documents": sizes, "seed": runner.seed, **units.record()}
        study["options"] = dataclasses.asdict(options)
        fits = runner.train(
            pool,
            splits(units.codes, sizes[0], controls, runner.seed),
            folder,
            study,
            settings_for=min(sides, key=lambda side: side.counts.sum()),
        )
    return compared(options, selection, fits, study)


def _require_read_alike(old: Corpus, new: Corpus) -> None:
    """Refuse other tokenizers or phrases: a word would move because one side splits or joins it."""
    if not old.tokenizer.same_options(new.tokenizer):
        raise WordvaneError(
            f"The two corpora have different tokenizers, {old.tokenizer} and {new.tokenizer}. "
            "Read both with the same."
        )
    if old.tokenizer != new.tokenizer:
        warn(
            f"The two corpora were read under versions {old.tokenizer.rules} and "
            f"{new.tokenizer.rules} of the tokenizer's rules, so a few words may be split "
            "differently. To be sure, read the older one's text again."
        )
    joined = [
        {found.tokens for found in found_in(side.phrases)} if side.phrases else set()
        for side in (old, new)
    ]
    # A list leaves no record of a phrase that one side never says, which is no difference.
    split = [
        " ".join(phrase)
        for side, others in ((old, joined[1] - joined[0]), (new, joined[0] - joined[1]))
        for phrase in occurring(corpus_data(side).tokens, sorted(others))
    ]
    if split or corpus_data(old).describe()["phrases"] != corpus_data(new).describe()["phrases"]:
        which = f", but only one joins {quoted(split, 3)}" if split else ""
        raise WordvaneError(f"The two corpora must join the same phrases{which}. {SHARE_PHRASES}")


def compared(
    options: ComparisonOptions,
    selection: Selection,
    fits: list[Vectors],
    study: dict[str, Any] | None = None,
) -> Comparison:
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
        labels=(options.labels[0], options.labels[1]),
        by=options.by,
        k=k,
        shared=selection.shared,
        compared=len(words),
        min_occurrences=selection.min_occurrences,
        controls=len(shuffled),
        substituted=selection.substituted,
        changes=changes,
        unit=study["unit"] if study else None,
        units=study.get("units", sum(study["documents"])) if study else None,
        seed=study["seed"] if study else None,
        _sides=tuple(" ".join(vector_sentences(data_of(fit))) for fit in fits[:2]),
    )
