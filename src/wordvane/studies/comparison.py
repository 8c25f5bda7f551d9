"""Finding the words that moved most between two corpora or two sets of vectors."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wordvane.corpus import CorpusData, pooled
from wordvane.corpus.phrases.joining import occurring
from wordvane.corpus.phrases.settings import found_in
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs import as_words, expand_stems
from wordvane.io.files import PathLike
from wordvane.regression.units import Unit
from wordvane.studies import comparison_result as result
from wordvane.studies import document_draws as draws
from wordvane.studies.alignment import require_same_dim, shared_words, warn_if_few_anchors
from wordvane.studies.comparison_result import MEASURES, Change, Comparison
from wordvane.studies.measures import placeholder_vectors
from wordvane.studies.runner import MAX_RUNS, Runner, run_folder
from wordvane.training.models import Model
from wordvane.util.validation import one_of, whole_number
from wordvane.vectors.core import Vectors, data_of, take_rows
from wordvane.vectors.methods_text import vector_sentences
from wordvane.vectors.vocabulary import CASES, Case, warn_if_alphabetical

_CONTROLS = 5
_USUAL_OCCURRENCES, _LEAST_WORDS = 50, 500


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
        return compared(Selection(options, old, new), {"old": old, "new": new}, {})

    controls = _CONTROLS if controls is None else controls
    if whole_number("controls", controls, 0, MAX_RUNS) == 1:
        raise WordvaneError("One shuffle cannot show how chance varies. Ask for 2 or more, or 0.")
    runner = Runner(model, seed, threads, cluster, progress)
    with run_folder(checkpoint) as folder:
        sides = [runner.read(side, unit, folder) for side in (old, new)]
        _require_read_alike(*sides)
        selection = Selection(options, *map(placeholder_vectors, sides))
        pool, sizes = pooled(sides), [side.document_count for side in sides]
        units, reason, testable = draws.study_units(pool, unit, folder.record(), sides)
        units = tuple(draws.numbered(each, pool, folder.record(), sizes[0]) for each in units)
        controls = controls if testable else 0
        if controls:
            draws.require_enough(units, "shuffle", "the estimate of chance is rough")
        real = draws.splits(units[0].codes, sizes[0], 0, runner.seed)
        samples = [one._replace(origin=side.origin) for one, side in zip(real, sides, strict=True)]
        for number, each in enumerate(units):
            prefix = draws.crossed_prefix(number)
            samples += draws.splits(each.codes, sizes[0], controls, runner.seed, prefix)[2:]
        study = {"study": "compare", "documents": sizes, "seed": runner.seed}
        study |= draws.units_record(units, reason, pool) | {"options": dataclasses.asdict(options)}
        smaller = min(sides, key=lambda side: side.counts.sum())
        fits = runner.train(pool, samples, folder, study, smaller)
    return compared(selection, fits, study)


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


@dataclasses.dataclass(frozen=True)
class ComparisonOptions:
    """The checked options of `compare`."""

    words: list[str] | None = None
    by: str = "cosine"
    k: int = 25
    min_occurrences: int | None = None
    max_words: int | None = 20_000
    labels: Sequence[str] = ("old", "new")
    case: Case = "auto"


class Selection:
    """The `words` to align and find neighbours among, and the places of those `asked` about."""

    def __init__(self, options: ComparisonOptions, old: Vectors, new: Vectors) -> None:
        shared, rows = shared_words([old, new])
        self.options, self.shared, self.least = options, len(shared), options.min_occurrences
        if old.counts is not None and new.counts is not None:
            counts = np.minimum(old.counts[rows[0]], new.counts[rows[1]])
            order = np.argsort(-counts, kind="stable")
            usual = min(_USUAL_OCCURRENCES, int(counts[order[:_LEAST_WORDS][-1]]))
            self.least = self.least or usual
            order = order[counts[order] >= self.least][: options.max_words]
        elif self.least:
            raise WordvaneError("These vectors hold no counts for min_occurrences. Use max_words.")
        else:
            order = np.argsort(np.maximum(*rows), kind="stable")[: options.max_words]
            if len(order) < len(shared):
                warn_if_alphabetical([shared[at] for at in order])
        places = {shared[at]: place for place, at in enumerate(order.tolist())}

        words = expand_stems(options.words or [], shared, options.case)
        found = data_of(old).match(words, options.case)
        unshared = [word for word in found.words if found.substituted.get(word, word) not in new]
        lacking = zip(options.labels, [found.missing, unshared], strict=True)
        faults = "; ".join(f"{label} lacks {quoted(lost)}" for label, lost in lacking if lost)
        listed = list(dict.fromkeys(form for form in found.spellings if form in new))
        if options.words is None:
            listed = list(places)
        elif not listed:
            raise WordvaneError(f"No word to compare: {faults or 'the list is empty'}.")
        elif faults:
            warn(f"Some words cannot be compared: {faults}.")
        self.asked = np.array([places.setdefault(word, len(places)) for word in listed], np.int64)
        self.words, self.substituted = list(places), found.substituted
        self.missing = tuple(w for w in words if found.substituted.get(w, w) not in places)
        if len(places) < 2:
            raise WordvaneError(
                f"A comparison takes at least two words, and has {len(places)} of {len(shared):,} "
                f"shared.{' Lower min_occurrences.' if len(shared) > 1 else ''}"
            )


def compared(
    selection: Selection, fits: Mapping[str, Vectors], study: Mapping[str, Any]
) -> Comparison:
    """Rank the words. `fits` are the runs by name: "old", "new", and the sides of any shuffles."""
    options, words, crossed = selection.options, selection.words, study.get("crossed", [])
    caveats, k = warn_if_few_anchors(len(words), fits["old"].dim), min(options.k, len(words) - 1)
    prefixes = [f"{draws.crossed_prefix(at)}shuffle-" for at in range(1 + len(crossed))]
    controls = 0
    while all(f"{p}{controls + 1:03}-{side}" in fits for p in prefixes for side in ("old", "new")):
        controls += 1
    controls = controls if controls > 1 else 0  # One shuffle alone is no control.
    # The control is calibrated on every word, whichever are listed.
    measured = np.arange(len(words)) if controls else selection.asked

    def movement_in(run: str) -> result.Movement:
        sides = (fits[f"{run}{side}"] for side in ("old", "new"))
        old, new = (take_rows(side, [side.index(word) for word in words]) for side in sides)
        return result.movement(old, new, measured, k)

    moved = movement_in("")
    ranking = [moved["cosine"], moved[options.by]]
    if controls:
        shuffles = [[movement_in(f"{p}{at + 1:03}-") for at in range(controls)] for p in prefixes]
        moved |= result.against_chance(moved, shuffles, options.by)
        ranking.append(-moved["excess"])
        caveats += ["The largest of a word's q-values is given."] if crossed else []
    order, changes = np.lexsort(ranking), []
    for at in order[np.isin(measured[order], selection.asked)]:
        cells: Any = {n: tuple(v[at]) if v.ndim > 1 else v[at].item() for n, v in moved.items()}
        changes.append(Change(word=words[measured[at]], **cells))
    return Comparison(
        labels=(options.labels[0], options.labels[1]),
        by=options.by,
        k=k,
        shared=selection.shared,
        compared=len(words),
        min_occurrences=selection.least,
        controls=controls,
        substituted=selection.substituted,
        changes=tuple(changes),
        missing=selection.missing,
        unit=study.get("unit"),
        units=study.get("units", sum(study["documents"])) if study else None,
        seed=study.get("seed"),
        unit_reason=study.get("unit_reason", ""),
        _sides=tuple(" ".join(vector_sentences(data_of(fits[side]))) for side in ("old", "new")),
        _shuffled_units=draws.in_words(study),
        _caveats=tuple(caveats),
    )
