"""`update`: folding new text or events into trained vectors.

Training on a little data makes every row fit that data, and forget the rest. So an old row keeps
only part of its move, in proportion to how much of its word's evidence is new.
"""

import dataclasses
import math
import os
from collections import Counter
from typing import Any

import numpy as np

from wordvane.corpus import CorpusData, corpus_data, corpus_of
from wordvane.corpus.reading import DEFAULT_MIN_COUNT
from wordvane.corpus.stream import DOCUMENT_END, LINE_END, TemporaryStream, blocks
from wordvane.errors import WordvaneError, warn
from wordvane.formats.loading import load
from wordvane.io.files import PathLike
from wordvane.training.chunks import NoPairs
from wordvane.training.items import recommender
from wordvane.training.items.overlap import counts_hash, share_seen
from wordvane.training.loop import run_epochs
from wordvane.training.models import MODELS, Model
from wordvane.training.reading import read_like
from wordvane.training.run import Run
from wordvane.training.warm_start import plan_warm_start
from wordvane.training.word2vec.settings import SkipGram
from wordvane.training.word2vec.trainer import Word2VecTrainer
from wordvane.util.arrays import Integers, row_blocks
from wordvane.util.threads import ThreadPool, thread_count
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, data_of, from_data, stored_data_of
from wordvane.vectors.data import VectorData
from wordvane.vectors.quantized import quantize

_GAIN = 3  # A short training goes only part of the way to where the new data puts a row.
_LEAST_SHARE = 0.06  # so that a word with a long past still follows a drift
_FINGERPRINTS_KEPT = 400  # a year of daily updates


def update(
    vectors: Vectors | PathLike,
    corpus: Any,
    *,
    epochs: int | None = None,
    learning_rate: float | None = None,
    min_count: int | None = None,
    allow_overlap: bool = False,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Vectors:
    """Fold new text or events into skip-gram or CBOW vectors, at a cost that follows the new data.

    Old words keep their rows and their space, new words are appended, and counts add up. A log's
    co-occurrences add up too. Vectors without counts, as from another tool, only gain words.

    Args:
        corpus: What `train` takes. It is read with the vectors' tokenizer, phrases and columns.
        epochs: By default half of those that the vectors were trained for.
        learning_rate: By default half of theirs.
        min_count: The total count from which a new word gets a vector. By default as in training.
            Vectors that keep their output table remember the counts of words that are below it.
        allow_overlap: Take even data that the vectors have seen, which is otherwise refused.

    >>> from wordvane import train
    >>> old = train([["tea", "milk"], ["tea", "sugar"]] * 5)
    >>> update(old, [["coffee", "milk"]] * 5).words
    ('tea', 'milk', 'sugar', 'coffee')
    """
    vectors = load(vectors) if isinstance(vectors, str | os.PathLike) else vectors
    old = data_of(vectors)
    seed, threads = whole_number("seed", seed, 0, 2**63 - 1), thread_count(threads)
    least = old.metadata.get("corpus", {}).get("min_count", DEFAULT_MIN_COUNT)
    least = least if min_count is None else whole_number("min_count", min_count)
    model = _model_of(old)
    dataclasses.replace(model, epochs=epochs, learning_rate=learning_rate)  # checks them
    new = corpus_data(read_like(corpus, old, min_count=1, threads=threads, progress=progress))
    rows = _old_rows(new, old)
    if not allow_overlap:
        _refuse_seen(new, rows, old)
    joint, waiting = _under_joint_vocabulary(new, rows, old, least)
    model = model.resolved(joint.counts)
    model = dataclasses.replace(
        model,
        epochs=epochs or -(-model.epochs // 2),
        learning_rate=learning_rate or model.learning_rate / 2,
    )
    if old.counts is None and len(joint.words) == len(old.words):
        raise WordvaneError(
            "These vectors have no counts, so an update holds their rows still and only adds "
            "words, and no new word reaches the minimum count. Update the .safetensors or "
            ".parquet file that training wrote, or retrain with init= (--init)."
        )
    start = plan_warm_start(joint.words, model, vectors, freeze=old.counts is None)
    with ThreadPool(threads) as pool:
        run = Run(model, corpus_of(joint), start, pool, progress, seed)
        try:
            trainer = Word2VecTrainer(run)
            losses = run_epochs(trainer, run)
            fields = trainer.trained(context=old.context is not None, final=True)
            _shorten_moves(fields, old, joint.counts[: len(old.words)])
        except NoPairs:
            if old.counts is None:
                raise
            if len(new.stream) == 2 * new.tokens.lines:
                warn(
                    "Every line or sequence of the new data has one word, so no vector moved, and "
                    "only the counts were added. For an event log, check its grouping."
                )
            (joint, waiting), losses = _under_joint_vocabulary(new, rows, old, math.inf), []
            fields = {"matrix": old.matrix, "context": old.context}
        record = {"epochs": model.epochs, "learning_rate": model.learning_rate, "seed": seed}
        record |= {"new_words": len(joint.words) - len(old.words), "loss": losses}
        fields = {"subwords": old.subwords, "phrases": old.phrases} | fields
        data = VectorData(
            words=joint.words,
            counts=None if old.counts is None else np.array(joint.counts),
            rare_counts=None if old.context is None else recommender.pack_counts(waiting),
            metadata=_metadata(old, new, record),
            **fields,
        )
        if old.item_arrays:  # Counts of the new data alone would outvote all that came before.
            data = recommender.with_recommender(data, joint, old, pool)
    dtype = stored_data_of(vectors).matrix.dtype.name
    return from_data(data.with_tables(lambda table: quantize(table, dtype)))


def _model_of(old: VectorData) -> Any:
    """The settings that the vectors were trained with, or skip-gram's defaults."""
    if (old.subwords and old.subwords.splits_texts) or "distillation" in old.metadata:
        raise WordvaneError(
            "These vectors come from a model2vec model, a transformer or distill, and training on "
            "words would damage them. To fit them to new texts, use "
            "wordvane.distill(teacher, texts, start=vectors)."
        )
    if old.counts is not None and old.metadata.get("debias", {}).get("unit_length"):
        raise WordvaneError(
            "Hard debiasing scaled these vectors to unit length, so an update would scramble them. "
            "Update the vectors from before it, and then debias again."
        )
    kind: type[Model] | None = MODELS.get(str(old.metadata.get("model")))
    dim = old.matrix.shape[1]
    if kind is None or "settings" not in old.metadata:
        return SkipGram(dim=dim)
    if kind.fits_counts:
        raise WordvaneError(
            f"{kind.__name__} is fitted to a whole corpus's counts, which the vectors do not keep. "
            "Train again on the old and new text together, or use skip-gram or CBOW."
        )
    settings = old.metadata["settings"] | {"dim": dim}  # fastText's have more than a model's.
    if not old.subwords:  # Their file's format may have lost them.
        settings["subwords"] = False
    return kind(**{name: value for name, value in settings.items() if name in kind.checks})


def _old_rows(new: CorpusData, old: VectorData) -> Integers:
    """The vectors' row for each word of the new corpus, or -1."""
    words = list(new.all_words)
    rows = old.vocabulary.find_all(words, "exact")
    if old.vocabulary.tokenizer is None and not recommender.holds_items(new):
        # Their rule for case is unknown, and a word must not get a twin in another case.
        rows = np.where(rows < 0, old.vocabulary.find_all(words, "fold"), rows)
    if (rows < 0).all():
        raise WordvaneError(
            f"The vectors have none of the new corpus's words, such as {words[0]!r}, so nothing "
            "ties it to them. Check its columns, and that ids are written alike."
        )
    return rows


def _refuse_seen(new: CorpusData, rows: Integers, old: VectorData) -> None:
    if share := share_seen(old, new, rows):
        raise WordvaneError(
            f"The vectors have seen {'all' if share > 0.95 else f'about {share:.0%}'} of this data "
            "already, in training or in an update, and it would count twice. Give only what is "
            "new. If the same data truly came again, pass allow_overlap=True (--allow-overlap)."
        )


def _under_joint_vocabulary(
    new: CorpusData, old_rows: Integers, old: VectorData, min_count: float
) -> tuple[CorpusData, Counter[str]]:
    """The new tokens under the old rows and the total counts, and the words still too rare."""
    words, counts, rows = new.all_words, new.tokens.counts, old_rows.copy()
    unknown, waiting = np.flatnonzero(rows < 0).tolist(), recommender.unpack_counts(old)
    waiting.update({words[at]: int(counts[at]) for at in unknown})
    added = [at for at in unknown if waiting[words[at]] >= min_count]
    added.sort(key=lambda at: (-waiting[words[at]], words[at]))
    before = np.zeros(len(old.words)) if old.counts is None else old.counts
    totals = np.r_[before, [waiting.pop(words[at]) for at in added]].astype(np.int64)
    np.add.at(totals, rows[rows >= 0], counts[rows >= 0])
    rows[unknown] = len(totals)  # outside the vocabulary
    rows[added] = len(old.words) + np.arange(len(added))
    stream, numbers = TemporaryStream(), np.r_[rows, 0, 0].astype(np.int32)
    numbers[[LINE_END, DOCUMENT_END]] = LINE_END, DOCUMENT_END
    for block in blocks(new.stream):
        stream.append(numbers[block])
    vocabulary = (*old.words, *(words[at] for at in added))
    joint = new.with_tokens(stream=stream, counts=totals)
    return dataclasses.replace(joint, words=vocabulary), waiting


def _shorten_moves(trained: dict[str, Any], old: VectorData, totals: Integers) -> None:
    before = totals if old.counts is None else old.counts  # Without counts, no row moves.
    share_new = (totals - before) / np.maximum(totals, 1)
    shares = np.clip(_GAIN * share_new, _LEAST_SHARE * (share_new > 0), 1).astype(np.float32)
    for name, start in ("matrix", old.matrix), ("context", old.context):
        if start is not None:
            for block in row_blocks(*start.shape):
                move = trained[name][block] - start[block]
                trained[name][block] = start[block] + shares[block, None] * move


def _metadata(old: VectorData, new: CorpusData, last: dict[str, Any]) -> dict[str, Any]:
    """The old record, with the updates' totals and the last one's facts."""
    metadata = dict(old.metadata)
    if step := metadata.pop("debias", None):
        metadata["debiased_before_update"] = step["method"]
        warn("These vectors were debiased, and the update can bring the bias back. Debias again.")
    before, tokens = metadata.get("updates", {}), new.describe()["tokens"]
    totals = {"count": before.get("count", 0) + 1, "tokens": before.get("tokens", 0) + tokens}
    applied = [*before.get("fingerprints", ()), counts_hash(new)]
    totals["fingerprints"] = applied[-_FINGERPRINTS_KEPT:]
    return metadata | {"updates": totals | {"last": last | {"tokens": tokens}}}
