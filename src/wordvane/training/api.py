"""`train` and `cooccurrences`: check what was asked, run it, and record how."""

import dataclasses
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from wordvane.corpus import Corpus, corpus_data
from wordvane.corpus.reading import DEFAULT_MIN_COUNT
from wordvane.errors import WordvaneError
from wordvane.formats.loading import load
from wordvane.io.files import PathLike
from wordvane.kernels.ahead import compiling_ahead
from wordvane.training.advice import advise, explaining_divergence
from wordvane.training.checkpoints import Checkpoints
from wordvane.training.counterfactual import checked_pairs, find_partners
from wordvane.training.distributed.client import connected, thread_total
from wordvane.training.glove.settings import GloVe
from wordvane.training.items.recommender import holds_items, with_recommender
from wordvane.training.loop import Diverged, Epoch, Run, run_epochs
from wordvane.training.models import Model, checked_model
from wordvane.training.provenance import Provenance
from wordvane.training.rare_words import rare_counts
from wordvane.training.reading import Unread, read_like
from wordvane.training.resuming import RULES, as_stored, under_stored_rules
from wordvane.training.schedule import Schedule, choose_schedule, resumed_schedule
from wordvane.training.trainers import new_trainer
from wordvane.training.warm_start import check_init, plan_warm_start
from wordvane.training.word2vec.combining import checked_combine, combined
from wordvane.training.word2vec.replicas import MAX_REPLICAS
from wordvane.util.threads import ThreadPool, thread_count
from wordvane.util.validation import byte_size, real_number, whole_number
from wordvane.vectors.core import Vectors, data_of, from_data
from wordvane.vectors.data import VectorData
from wordvane.vectors.vocabulary import Vocabulary, Word

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LEAST_MEMORY = 2**20


def train(
    corpus: Any,
    model: Model | None = None,
    *,
    seed: int = 0,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool | None = None,
    on_epoch: Callable[[Epoch], object] | None = None,
    keep_context: bool | None = None,
    replicas: int | None = None,
    checkpoint: PathLike | None = None,
    checkpoint_every: float = 600,
    init: Vectors | PathLike | None = None,
    freeze: Iterable[Word] | bool | None = None,
    cluster: Any = None,
    swap: Iterable[Sequence[Word]] | None = None,
    words: Iterable[Word] | None = None,
) -> Vectors:
    """Train word vectors.

    Args:
        corpus: A `Corpus`, anything that `Corpus` reads or, with `words`, a square array of
            co-occurrence counts for GloVe or SVD.
        model: A `SkipGram` (the default), `CBOW`, `GloVe` or `SVD`.
        seed: Fixes the result. That of skip-gram and CBOW also depends on `threads`, and on more
            than eight it varies from run to run. `metadata["repeatable"]` says which holds.
        threads: By default all usable cores, but at most eight for a short skip-gram or CBOW run.
        memory: The budget for GloVe's and SVD's counts, such as `"2G"`; the rest goes to disk. By
            default a quarter of the machine's memory.
        progress: By default, shown only in a terminal or notebook.
        on_epoch: Called after each epoch with an object that has `number`, `epochs`, `loss`,
            `seconds` and `vectors`.
        keep_context: Keep the output table as `vectors.context`, for `recommend` and `update`.
            By default, skip-gram and CBOW keep it for event logs and token lists.
        replicas: Train so many copies and merge them. The result is then the same on any number
            of threads or workers.
        checkpoint: A folder for checkpoints. The same call resumes from the latest.
        checkpoint_every: Seconds between checkpoints, besides one after each epoch.
        init: Vectors, or their file, to start from. Text is read as theirs was, and the result
            keeps all of their words. To add a little new text, see `update`.
        freeze: Words of `init` to hold still, or True for all of them.
        cluster: A Dask client, a scheduler's address, or `"local"`, to run the replicas on.
        swap: Pairs of words that change places in a random half of the documents.
        words: The word of each row of the counts.

    >>> from wordvane import SkipGram
    >>> baskets = [["tea", "milk"], ["tea", "sugar"], ["nails", "glue"]] * 5
    >>> train(baskets, SkipGram(dim=8)).matrix.shape
    (5, 8)
    """
    given = model = _checked_model(model, from_counts=words is not None, source=corpus)
    seed = whole_number("seed", seed, 0, 2**63 - 1)
    all_cores, threads, budget = threads is None, thread_count(threads), _checked_memory(memory)
    every = real_number("checkpoint_every", checkpoint_every, zero=True)
    if replicas is not None:
        replicas = whole_number("replicas", replicas, 1, MAX_REPLICAS)
    if model.fits_counts:
        _refuse_for_counts(model, replicas, cluster, swap if words is not None else None)
    if not (on_epoch is None or callable(on_epoch)):
        raise WordvaneError("on_epoch must be a function of one argument.")
    pairs = None if swap is None else checked_pairs(swap)
    if isinstance(init, str | os.PathLike):
        init = load(init)
    check_init(init, freeze, model)
    combine = checked_combine(model, keep_context, freeze)

    with ExitStack() as stack:
        compiled = stack.enter_context(compiling_ahead(model.name, model.dim, threads, progress))
        checkpoints = client = None
        if checkpoint is not None:
            checkpoints = stack.enter_context(Checkpoints(checkpoint, every))
        stored = checkpoints.stored() if checkpoints else {}
        if cluster is not None:
            client = stack.enter_context(
                connected(cluster, workers=min(threads, replicas or threads))
            )
            replicas = replicas or min(MAX_REPLICAS, thread_total(client))
        if words is None:
            # The first release's runs read their text without regard to init.
            like = None if init is None or (stored and RULES not in stored) else data_of(init)
            source = _as_corpus(corpus, threads, progress, like)
            if stored:
                again = partial(_as_corpus, corpus, threads, progress)
                source = under_stored_rules(source, stored, corpus, again)
                is_sparse = corpus_data(source).origin.get("is_sparse_log")
                if is_sparse and stored.get("words") != len(source.words):
                    source = Corpus(source, min_count=DEFAULT_MIN_COUNT)  # as before version 0.2
            corpus_data(source).require_vocabulary()
            model, base = as_stored(model, stored).resolved_for(source), _fields_of(source)
        else:
            source, model, base = _from_counts(corpus, as_stored(model, stored), words)
        warm_start = plan_warm_start(base["words"], model, init, freeze)
        if words is None:
            advise(given, source, warm_start, progress)
        if model.fits_counts or replicas:
            schedule = Schedule(threads, repeatable=True)
        elif stored:
            schedule = resumed_schedule(stored, threads)
        else:
            schedule = choose_schedule(model, source.counts, threads, may_use_fewer=all_cores)
        provenance = Provenance(model, warm_start, seed, replicas, pairs, schedule)
        metadata = base.pop("metadata") | provenance.metadata()
        if checkpoints:
            checkpoints.claim(provenance.identity(source), schedule._asdict())
        run = Run(
            seed=seed,
            pool=stack.enter_context(ThreadPool(threads)),
            stack=stack,
            progress=progress,
            memory=budget,
            partners=find_partners(pairs, _vocabulary(source)) if pairs else None,
            replicas=replicas,
            client=client,
            schedule=schedule,
        )
        trainer = new_trainer(model, run, source, warm_start)
        if keep_context is None:
            keep_context = model.family == "word2vec" and holds_items(corpus_data(source))
        old = None if init is None else data_of(init)
        if keeps_items := keep_context and not combine and words is None:
            base["rare_counts"] = rare_counts(corpus_data(source), old)

        def vectors(losses: list[float], final: bool = False) -> Vectors:
            trained = trainer.trained(context=keep_context or combine, final=final)
            if not np.isfinite(trained["matrix"].sum(dtype=float)):
                raise Diverged(len(losses))
            facts = metadata | {"loss": losses}
            data = warm_start.completed(VectorData(**base, **trained, metadata=facts))
            if final and keeps_items and model.family == "word2vec":
                data = with_recommender(data, corpus_data(source), old, run.pool)
            return from_data(combined(data) if combine else data)

        compiled()
        how = (checkpoints, run.pool, progress, on_epoch, vectors)
        with explaining_divergence(model, warm_start, replicas):
            return vectors(run_epochs(trainer, model, *how), final=True)


def cooccurrences(
    corpus: Any,
    *,
    window: int | Literal["document"] = 10,
    weighting: str = "distance",
    symmetric: bool = True,
    threads: int | None = None,
    progress: bool | None = None,
) -> "csr_array":
    """How often each two words occur together, in the order of `corpus.words`.

    A pair counts 1 / its distance, or 1 if `weighting` is `"flat"` or the window is `"document"`.
    Unless `symmetric`, row i counts only the words to the left of word i. Words outside the
    vocabulary are dropped before windowing, as in Stanford's GloVe.

    >>> corpus = Corpus([["a", "b", "c"]], min_count=1)
    >>> cooccurrences(corpus).toarray()[0].tolist()
    [0.0, 1.0, 0.5]
    """
    from wordvane.training.counts.counting import Counter
    from wordvane.training.counts.sparse import to_sparse

    model = GloVe(window=window, weighting=weighting, symmetric=symmetric, sample=0)
    corpus = _as_corpus(corpus, threads, progress)
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPool(thread_count(threads)))
        run = Run(seed=0, pool=pool, stack=stack, progress=progress)
        pieces = Counter(corpus, model, run, symmetric=symmetric).pieces()
    return to_sparse(pieces, len(corpus.words))


def _checked_model(model: object, *, from_counts: bool, source: object) -> Model:
    sparse = sys.modules.get("scipy.sparse")
    if not from_counts and sparse and sparse.issparse(source):
        raise WordvaneError("Counts need their words: train(counts, GloVe(), words=[...]).")
    chosen = GloVe() if from_counts and model is None else checked_model(model)
    if from_counts and not chosen.fits_counts:
        raise WordvaneError("Only GloVe and SVD train on counts; skip-gram and CBOW need the text.")
    return chosen


def _checked_memory(memory: int | str | None) -> int | None:
    budget = None if memory is None else byte_size("memory", memory)
    if budget is not None and budget < _LEAST_MEMORY:
        raise WordvaneError(f"memory must be at least 1M, not {memory}. Give a unit: 300M, 2G.")
    return budget


def _refuse_for_counts(
    model: Model, replicas: int | None, cluster: object, swap_of_counts: object
) -> None:
    name = type(model).__name__
    if cluster is not None:
        raise WordvaneError(
            f"{name} cannot run on a cluster. Train it here, or use skip-gram or CBOW."
        )
    if replicas is not None:
        raise WordvaneError(
            f"{name} needs no replicas: it gives the same bytes on any number of threads. "
            "Leave them out."
        )
    if swap_of_counts is not None:
        raise WordvaneError("swap exchanges words in text, so it needs a corpus and not counts.")


def _as_corpus(
    source: Any,
    threads: int | None,
    progress: bool | None,
    like: VectorData | None = None,
    **options: Any,
) -> Corpus:
    source = source.read(like, **options) if isinstance(source, Unread) else source
    if like is not None:
        return read_like(source, like, threads=threads, progress=progress)
    if isinstance(source, Corpus):
        return source
    return Corpus(source, threads=threads, progress=progress, **options)


def _vocabulary(corpus: Corpus) -> Vocabulary:
    return Vocabulary(corpus.words, corpus.tokenizer, corpus_data(corpus).phrase_joiner)


def _fields_of(corpus: Corpus) -> dict[str, Any]:
    return {
        "words": corpus.words,
        "counts": np.array(corpus.counts),
        "phrases": corpus_data(corpus).phrase_joiner,
        "metadata": {
            "corpus": corpus_data(corpus).describe(),
            "tokenizer": corpus.tokenizer.to_dict(),
        },
    }


def _from_counts(
    counts: Any, model: Any, words: Iterable[Word]
) -> tuple[Any, Model, dict[str, Any]]:
    from wordvane.training.counts.sparse import checked_counts

    if model.sample:
        raise WordvaneError("sample thins out text before counting, so it cannot apply to counts.")
    table, listed = checked_counts(counts, words)
    metadata = {"cooccurrences": {"cells": int(table.nnz), "total": float(table.sum())}}
    tokens = table.data.sum() / 5 + 1  # a token of text adds about 5 at the default window
    model = dataclasses.replace(model, sample=0).resolved(np.array([tokens]))
    return table, model, {"words": listed, "metadata": metadata}
