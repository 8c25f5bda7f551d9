"""Finding the words that moved most between two corpora or two sets of vectors."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wordvane.corpus import CorpusData, pooled
from wordvane.corpus.phrases.joining import occurring
from wordvane.corpus.phrases.settings import found_in
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs import as_words
from wordvane.io.files import PathLike
from wordvane.regression.units import Units
from wordvane.studies.alignment import require_same_dim, warn_if_few_anchors
from wordvane.studies.comparison_result import MEASURES, Change, Comparison, Movement, movement
from wordvane.studies.document_draws import crossed_prefix, placeholder_vectors, splits
from wordvane.studies.run_folder import run_folder
from wordvane.studies.runner import MAX_RUNS, Runner
from wordvane.studies.shuffle_control import beyond_chance, matched_in_frequency
from wordvane.studies.units import (
    Unit,
    in_words,
    outside_count,
    require_enough,
    study_units,
    units_record,
)
from wordvane.studies.word_selection import ComparisonOptions, Selection
from wordvane.training.models import Model
from wordvane.util.validation import one_of, whole_number
from wordvane.vectors.core import Vectors, data_of, take_rows
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.vocabulary import CASES, Case

DEFAULT_CONTROLS = 5


def compare(
    old: Any,
    new: Any,
    model: Model | None = None,
    *,
    words: Any = None,
    by: str = "cosine",
    k: int = 25,
    min_occurrences: int | None = None,
    max_words: int | None = 20_000,
    labels: tuple[str, str] = ("old", "new"),
    case: Case = "auto",
    controls: int | None = None,
    unit: Unit = None,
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
        unit: A kept column, such as the speaker, whose documents are shuffled together, or
            `"document"`. By default it is inferred from the kept columns, as in `regress`. A unit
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
        return compared(options, options.select(old, new), {"old": old, "new": new})

    controls = DEFAULT_CONTROLS if controls is None else controls
    if whole_number("controls", controls, 0, MAX_RUNS) == 1:
        raise WordvaneError("One shuffle cannot show how chance varies. Ask for 2 or more, or 0.")
    runner = Runner(model, seed, threads, cluster, progress)
    with run_folder(checkpoint) as folder:
        sides = [runner.read(side, unit, folder) for side in (old, new)]
        _require_read_alike(*sides)
        selection = options.select(*map(placeholder_vectors, sides))
        pool, sizes = pooled(sides), [side.document_count for side in sides]
        units, reason, testable = study_units(pool, unit, folder.begun(), sides)
        units = tuple(_old_side_first(each, sizes[0]) for each in units)
        controls = controls if testable else 0
        if controls:
            require_enough(units, "shuffle", "the estimate of chance is rough")
        real = splits(units[0].codes, sizes[0], 0, runner.seed)
        samples = [one._replace(origin=side.origin) for one, side in zip(real, sides, strict=True)]
        for at, each in enumerate(units):
            samples += splits(each.codes, sizes[0], controls, runner.seed, crossed_prefix(at))[2:]
        study = {"study": "compare", "documents": sizes, "seed": runner.seed}
        study |= {"options": dataclasses.asdict(options), "outside": outside_count(sides)}
        study |= units_record(units, reason, pool)
        smaller = min(sides, key=lambda side: side.counts.sum())
        fits = runner.train(pool, samples, folder, study, smaller)
    return compared(options, selection, fits, study)


def _old_side_first(units: Units, old: int) -> Units:
    """The same units, numbered as the stored studies of every release number them."""
    order = np.argsort(~np.isin(np.arange(units.count), units.codes[:old]), kind="stable")
    return units._replace(codes=np.argsort(order)[units.codes])


def _require_read_alike(old: CorpusData, new: CorpusData) -> None:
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
        for phrase in occurring(side.tokens, sorted(others))
    ]
    if split or old.origin["phrases"] != new.origin["phrases"]:
        which = f", but only one joins {quoted(split, 3)}" if split else ""
        raise WordvaneError(
            f"The two corpora must join the same phrases{which}. Split one corpus, or list the "
            "phrases once with `wordvane phrases OLD NEW --csv` and give both that file as "
            "--phrase-list (phrases= in Python)."
        )


def compared(
    options: ComparisonOptions,
    selection: Selection,
    fits: Mapping[str, Vectors],
    study: Mapping[str, Any] | None = None,
) -> Comparison:
    """Rank the words. `fits` are the runs by name: "old", "new", and the sides of any shuffles."""
    words, asked, study = selection.words, selection.asked, study or {}
    caveats = warn_if_few_anchors(len(words), fits["old"].dim)
    k, crossed = min(options.k, len(words) - 1), study.get("crossed", [])
    prefixes = [f"{crossed_prefix(at)}shuffle-" for at in range(1 + len(crossed))]
    controls = min(_finished_shuffles(fits, prefix) for prefix in prefixes)
    # The control is calibrated on every word, whichever are listed.
    measured = np.arange(len(words)) if controls else asked

    def movement_in(run: str) -> Movement:
        sides = (fits[f"{run}{side}"] for side in ("old", "new"))
        old, new = (take_rows(side, [side.index(word) for word in words]) for side in sides)
        return movement(old, new, measured, k)

    moved = movement_in("")
    columns: dict[str, Any] = {name: getattr(moved, name) for name in MEASURES}
    ranking = [columns["cosine"], columns[options.by]]
    if controls:
        shuffles = [[movement_in(f"{p}{at + 1:03}-") for at in range(controls)] for p in prefixes]
        columns |= _against_chance(moved, shuffles, options.by)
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
        controls=controls,
        substituted=selection.substituted,
        changes=changes,
        missing=selection.missing,
        unit=study.get("unit"),
        units=study.get("units", sum(study["documents"])) if study else None,
        seed=study.get("seed"),
        unit_reason=study.get("unit_reason", ""),
        outside=study.get("outside", 0),
        _sides=tuple(" ".join(vector_sentences(data_of(fits[side]))) for side in ("old", "new")),
        _shuffled_units=in_words(study),
        _is_crossed=bool(crossed),
        _caveats=tuple(caveats),
    )


def _finished_shuffles(fits: Mapping[str, Vectors], prefix: str) -> int:
    """How many shuffles have both their sides. One alone is no control, so counts as none."""
    finished = 0
    while all(f"{prefix}{finished + 1:03}-{side}" in fits for side in ("old", "new")):
        finished += 1
    return finished if finished > 1 else 0


def _against_chance(moved: Movement, shuffles: list[list[Movement]], by: str) -> dict[str, Any]:
    """The columns of the control. Of several units' shuffles, the least favourable counts."""
    columns = {}
    for name in MEASURES:
        by_chance = [
            matched_in_frequency(
                np.array([getattr(each, name) for each in own]),
                np.array([each.counts for each in own]),
                np.array(moved.counts),
            )
            for own in shuffles
        ]
        columns[f"chance_{name}"] = np.mean(by_chance, axis=1).min(axis=0)
        if name == by:
            found = np.array([beyond_chance(getattr(moved, name), each) for each in by_chance])
            columns["excess"], columns["q_value"] = found[:, 0].min(axis=0), found[:, 1].max(axis=0)
    return columns
