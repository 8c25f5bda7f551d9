"""`update`: folding new text or events into trained vectors.

Training on a little data makes every row fit that data, and forget the rest. So an old row keeps
only part of its move, in proportion to how much of its word's evidence is new.
"""

import dataclasses
import math
import os
from collections import Counter
from contextlib import ExitStack
from typing import Any

import numpy as np

from wordvane.corpus import Corpus, corpus_data, corpus_of
from wordvane.corpus.reading import DEFAULT_MIN_COUNT
from wordvane.corpus.stream import DOCUMENT_END, LINE_END, TemporaryStream, blocks
from wordvane.errors import WordvaneError, warn
from wordvane.formats import load
from wordvane.io.files import PathLike
from wordvane.training.advice import explaining_divergence
from wordvane.training.chunks import NoPairs
from wordvane.training.loop import Run, run_epochs
from wordvane.training.models import MODELS, Model
from wordvane.training.rare_words import pack_counts, unpack_counts
from wordvane.training.reading import Unread, read_like
from wordvane.training.warm_start import plan_warm_start
from wordvane.training.word2vec.settings import SkipGram
from wordvane.util.arrays import Floats, Integers, row_blocks
from wordvane.util.threads import ThreadPool, thread_count
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, data_of, from_data
from wordvane.vectors.data import VectorData

_GAIN = 3  # A short training goes only part of the way to where the new data puts a row.
_LEAST_SHARE = 0.06  # so that a word with a long past still follows a drift


def update(
    vectors: Vectors | PathLike,
    corpus: Any,
    *,
    epochs: int | None = None,
    learning_rate: float | None = None,
    min_count: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Vectors:
    """Fold new text or events into skip-gram or CBOW vectors, at a cost that follows the new data.

    Old words keep their rows and their space, new words are appended, and counts add up. Vectors
    without counts, as from another tool, only gain words.

    Args:
        corpus: What `train` takes. It is read with the vectors' tokenizer, phrases and columns.
        epochs: By default half of those that the vectors were trained for.
        learning_rate: By default half of theirs.
        min_count: The total count from which a new word gets a vector. By default as in training.
            Vectors that keep their output table remember the counts of words that are below it.

    >>> from wordvane import train
    >>> old = train([["tea", "milk"], ["tea", "sugar"]] * 5)
    >>> update(old, [["coffee", "milk"]] * 5).words
    ('tea', 'milk', 'sugar', 'coffee')
    """
    vectors = load(vectors) if isinstance(vectors, str | os.PathLike) else vectors
    old = data_of(vectors).verified()
    if (old.subwords and old.subwords.splits_texts) or "distillation" in old.metadata:
        raise WordvaneError(
            "These vectors come from a model2vec model, a transformer or distill, and training on "
            "words would damage them. To fit them to new texts, use "
            "wordvane.distill(teacher, texts, start=vectors)."
        )
    seed, threads = whole_number("seed", seed, 0, 2**63 - 1), thread_count(threads)
    least = old.metadata.get("corpus", {}).get("min_count", DEFAULT_MIN_COUNT)
    least = least if min_count is None else whole_number("min_count", min_count)
    model = _model_of(old)
    dataclasses.replace(model, epochs=epochs, learning_rate=learning_rate)  # checks them
    corpus = corpus.read(old) if isinstance(corpus, Unread) else corpus
    new = read_like(corpus, old, min_count=1, threads=threads, progress=progress)
    joint, waiting = _under_joint_vocabulary(new, old, least)
    model = model._resolved(joint.counts)
    model = dataclasses.replace(
        model,
        epochs=epochs or -(-model.epochs // 2),
        learning_rate=learning_rate or model.learning_rate / 2,
    )
    try:
        with ExitStack() as stack:
            pool = stack.enter_context(ThreadPool(threads))
            run = Run(seed=seed, pool=pool, stack=stack, progress=progress)
            fields, losses = _trained(model, run, joint, vectors)
    except NoPairs:  # A quiet day only adds to the counts.
        (joint, waiting), losses = _under_joint_vocabulary(new, old, math.inf), []
        context = None if old.context is None else old.context.copy()
        fields = {"matrix": old.matrix.copy(), "context": context}

    shares = _shares_kept(old, joint.counts)
    _shorten_moves(fields["matrix"], old.matrix, shares)
    if old.context is not None:
        _shorten_moves(fields["context"], old.context, shares)
        fields["rare_counts"] = pack_counts(waiting)
    counts = None if old.counts is None else np.array(joint.counts)
    record = {"epochs": model.epochs, "learning_rate": model.learning_rate, "seed": seed}
    metadata = _metadata(
        old, new, record | {"new_words": len(joint.words) - len(old.words), "loss": losses}
    )
    kept: dict[str, Any] = {"subwords": old.subwords, "phrases": old.phrases, "metadata": metadata}
    return from_data(VectorData(words=joint.words, counts=counts, **kept | fields))


def _trained(
    model: Model, run: Run, corpus: Corpus, old: Vectors
) -> tuple[dict[str, Any], list[float]]:
    warm_start = plan_warm_start(corpus.words, model, old, freeze=old.counts is None)
    trainer = model._trainer(run, corpus, warm_start)
    with explaining_divergence(model, warm_start, None):
        losses = run_epochs(trainer, model, None, run.pool, run.progress, None, lambda _: old)
    return trainer.trained(context=data_of(old).context is not None, final=True), losses


def _model_of(old: VectorData) -> Any:
    """The settings that the vectors were trained with, or skip-gram's defaults."""
    kind: type[Model] | None = MODELS.get(str(old.metadata.get("model")))
    dim = old.matrix.shape[1]
    if kind is None or "settings" not in old.metadata:
        return SkipGram(dim=dim)
    if kind._fits_counts:
        raise WordvaneError(
            f"{kind.__name__} is fitted to a whole corpus's counts, which the vectors do not keep. "
            "Train again on the old and new text together, or use skip-gram or CBOW."
        )
    return kind(**old.metadata["settings"] | {"dim": dim})


def _under_joint_vocabulary(
    new: Corpus, old: VectorData, min_count: float
) -> tuple[Corpus, dict[str, int]]:
    """The new tokens under the old rows and the total counts, and the words still too rare."""
    words, counts = corpus_data(new).all_words, corpus_data(new).tokens.counts
    rows = np.array([old.vocabulary.rows.get(word, -1) for word in words])
    if (rows < 0).all():
        raise WordvaneError(
            f"The vectors have none of the new corpus's words, such as {words[0]!r}, so nothing "
            "ties it to them. Check its columns, and that ids are written alike."
        )
    unknown, waiting = np.flatnonzero(rows < 0).tolist(), Counter(unpack_counts(old))
    waiting.update({words[at]: int(counts[at]) for at in unknown})
    added = [at for at in unknown if waiting[words[at]] >= min_count]
    added.sort(key=lambda at: (-waiting[words[at]], words[at]))
    before = np.zeros(len(old.words)) if old.counts is None else old.counts
    totals = np.r_[before, [waiting.pop(words[at]) for at in added]].astype(np.int64)
    totals[rows[rows >= 0]] += counts[rows >= 0]
    rows[unknown] = len(totals)  # outside the vocabulary
    rows[added] = len(old.words) + np.arange(len(added))
    stream, numbers = TemporaryStream(), np.r_[rows, 0, 0].astype(np.int32)
    numbers[[LINE_END, DOCUMENT_END]] = LINE_END, DOCUMENT_END
    for block in blocks(corpus_data(new).stream):
        stream.append(numbers[block])
    joint = corpus_data(new).with_tokens(stream=stream, counts=totals)
    vocabulary = (*old.words, *(words[at] for at in added))
    return corpus_of(dataclasses.replace(joint, words=vocabulary)), waiting


def _shares_kept(old: VectorData, totals: Integers) -> Floats:
    if old.counts is None:
        return np.zeros(len(old.words), np.float32)
    totals = totals[: len(old.words)]
    share_new = (totals - old.counts) / np.maximum(totals, 1)
    return np.clip(_GAIN * share_new, _LEAST_SHARE * (share_new > 0), 1).astype(np.float32)


def _shorten_moves(trained: Floats, old: Floats, shares: Floats) -> None:
    for block in row_blocks(*old.shape):
        trained[block] = old[block] + shares[block, None] * (trained[block] - old[block])


def _metadata(old: VectorData, new: Corpus, last: dict[str, Any]) -> dict[str, Any]:
    """The old record, with the updates' totals and the last one's facts."""
    metadata = dict(old.metadata)
    if metadata.pop("debias", None):
        warn("These vectors were debiased, and the update can bring the bias back. Debias again.")
    before, tokens = metadata.get("updates", {}), corpus_data(new).describe()["tokens"]
    totals = {"count": before.get("count", 0) + 1, "tokens": before.get("tokens", 0) + tokens}
    return metadata | {"updates": totals | {"last": last | {"tokens": tokens}}}
