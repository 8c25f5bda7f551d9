"""`train` and `cooccurrences`: check what was asked, run it, and record how."""

import dataclasses
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from wordvane.corpus import corpus_data
from wordvane.errors import WordvaneError, warn
from wordvane.formats.loading import load
from wordvane.io.files import PathLike
from wordvane.kernels.ahead import compiling_ahead
from wordvane.training.checkpoints import Checkpoints
from wordvane.training.counterfactual import checked_pairs
from wordvane.training.counts.counting import Counts
from wordvane.training.counts.glove import GloVeTrainer
from wordvane.training.distributed.client import connected, live_workers
from wordvane.training.items.recommender import holds_items, rare_counts, with_recommender
from wordvane.training.loop import Epoch, Trainer, diverged, run_epochs
from wordvane.training.models import SVD, GloVe, Model, checked_model
from wordvane.training.reading import read_to_train
from wordvane.training.resuming import as_stored
from wordvane.training.run import Run
from wordvane.training.schedule import Schedule, choose_schedule, resumed_schedule
from wordvane.training.warm_start import check_init, plan_warm_start
from wordvane.training.word2vec.combining import checked_combine, combined
from wordvane.training.word2vec.replicas import MAX_REPLICAS
from wordvane.training.word2vec.subwords import with_ngrams_of
from wordvane.training.word2vec.trainer import Word2VecTrainer
from wordvane.util.progress import hint
from wordvane.util.threads import ThreadPool, thread_count
from wordvane.util.validation import byte_size, real_number, whole_number
from wordvane.vectors.core import Vectors, data_of, from_data
from wordvane.vectors.data import VectorData
from wordvane.vectors.vocabulary import Word

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LEAST_MEMORY = 2**20
_FEWEST_TOKENS, _LEAST_LINE_LENGTH = 100, 1.1
_SVD_WINS_BELOW = 2_000_000  # tokens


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
    given = _checked_model(model, corpus, words, swap)
    seed = whole_number("seed", seed, 0, 2**63 - 1)
    all_cores, threads, budget = threads is None, thread_count(threads), _checked_memory(memory)
    every = real_number("checkpoint_every", checkpoint_every, zero=True)
    replicas = _checked_replicas(given, replicas, cluster)
    if not (on_epoch is None or callable(on_epoch)):
        raise WordvaneError("on_epoch must be a function of one argument.")
    pairs = None if swap is None else checked_pairs(swap)
    init = load(init) if isinstance(init, str | os.PathLike) else init
    check_init(init, freeze, given)
    checked_combine(given, keep_context, freeze)

    with ExitStack() as stack:
        compiled = stack.enter_context(compiling_ahead(given.name, given.dim, threads, progress))
        checkpoints = None if checkpoint is None else Checkpoints(checkpoint, every, stack)
        stored, client = checkpoints.identity if checkpoints else {}, None
        given = with_ngrams_of(init, given, stored)
        if cluster is not None:
            workers = min(threads, replicas or threads)
            client = stack.enter_context(connected(cluster, workers=workers))
            replicas = replicas or min(MAX_REPLICAS, sum(live_workers(client).values()))
        if words is None:
            source = read_to_train(corpus, init, stored, threads=threads, progress=progress)
            model, listed = as_stored(given, stored).resolved_for(source), source.words
        else:
            source, model, listed = _from_counts(corpus, as_stored(given, stored), words)
        if model.fits_counts or replicas:
            schedule = Schedule(threads, repeatable=True)
        elif stored:
            schedule = resumed_schedule(stored, threads)
        else:
            schedule = choose_schedule(model, source.counts, threads, may_use_fewer=all_cores)
        run = Run(
            model,
            source,
            plan_warm_start(listed, model, init, freeze),
            stack.enter_context(ThreadPool(threads)),
            progress,
            seed=seed,
            swap=pairs,
            replicas=replicas,
            schedule=schedule,
            memory=budget,
            client=client,
            stack=stack,
        )
        if run.has_corpus:
            _advise(given, run)
        if checkpoints:
            checkpoints.claim(run.identity(), schedule._asdict())
        trainer = _new_trainer(run)
        vectors = partial(_vectors, run, trainer, keep_context)

        def after_epoch(losses: list[float], seconds: float) -> None:
            if on_epoch:
                on_epoch(Epoch(len(losses), trainer.epochs, losses[-1], seconds, vectors(losses)))

        compiled()
        return vectors(run_epochs(trainer, run, checkpoints, after_epoch), final=True)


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

    >>> from wordvane import Corpus
    >>> corpus = Corpus([["a", "b", "c"]], min_count=1)
    >>> cooccurrences(corpus).toarray()[0].tolist()
    [0.0, 1.0, 0.5]
    """
    from wordvane.training.counts.sparse import to_sparse

    model = GloVe(window=window, weighting=weighting, symmetric=symmetric, sample=0)
    corpus = read_to_train(corpus, None, {}, threads=threads, progress=progress)
    with ThreadPool(thread_count(threads)) as pool:
        start = plan_warm_start(corpus.words, model, None, None)
        return to_sparse(Counts(Run(model, corpus, start, pool, progress)))


def _checked_model(model: object, source: object, words: object, swap: object) -> Model:
    if words is None:
        if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(source):
            raise WordvaneError("Counts need their words: train(counts, GloVe(), words=[...]).")
        return checked_model(model)
    chosen = checked_model(GloVe() if model is None else model)
    if not chosen.fits_counts:
        raise WordvaneError("Only GloVe and SVD train on counts; skip-gram and CBOW need the text.")
    if swap is not None:
        raise WordvaneError("swap exchanges words in text, so it needs a corpus and not counts.")
    return chosen


def _checked_memory(memory: int | str | None) -> int | None:
    budget = None if memory is None else byte_size("memory", memory)
    if budget is not None and budget < _LEAST_MEMORY:
        raise WordvaneError(f"memory must be at least 1M, not {memory}. Give a unit: 300M, 2G.")
    return budget


def _checked_replicas(model: Model, replicas: int | None, cluster: object) -> int | None:
    if model.fits_counts and (cluster is not None or replicas is not None):
        raise WordvaneError(
            f"{type(model).__name__} cannot run on a cluster, and needs no replicas: it gives the "
            "same bytes on any number of threads. Leave them out, or use skip-gram or CBOW."
        )
    return None if replicas is None else whole_number("replicas", replicas, 1, MAX_REPLICAS)


def _from_counts(counts: Any, model: Any, words: Iterable[Word]) -> tuple[Any, Any, Any]:
    from wordvane.training.counts.sparse import checked_counts

    if model.sample:
        raise WordvaneError("sample thins out text before counting, so it cannot apply to counts.")
    table, listed = checked_counts(counts, words)
    tokens = table.data.sum() / 5 + 1  # a token of text adds about 5 at the default window
    return table, dataclasses.replace(model, sample=0).resolved(np.array([tokens])), listed


def _advise(given: Any, run: Run) -> None:
    """Refuse a mere list of words, or point to a better way. `given` is the user's own model."""
    corpus, init = corpus_data(run.source), run.warm_start.init
    tokens = corpus.describe()["tokens"]
    is_list = _FEWEST_TOKENS < tokens < _LEAST_LINE_LENGTH * corpus.tokens.lines
    if is_list and not holds_items(corpus):
        raise WordvaneError(
            "Nearly every line or text has one word, so there are hardly any pairs to learn from. "
            "Put each text on one line. If this is a list of one text's words, give [words]."
        )
    if init is None:
        is_plain = given.name == "skipgram" and not (given.subwords or given.combine)
        if is_plain and tokens < _SVD_WINS_BELOW and not holds_items(corpus):
            hint(
                f"On a small corpus such as this, of {tokens:,} tokens, an SVD often finds similar "
                "words better than skip-gram. Try --model svd (wordvane.SVD() in Python).",
                run.progress,
            )
        return
    is_full_run = given.epochs is given.learning_rate is None and not len(run.warm_start.frozen)
    if is_full_run and init.counts is not None and 3 * tokens < init.counts.sum():
        warn(
            "The corpus is much smaller than the one that init was trained on, so a full run "
            "will forget much of that. To add to the vectors, use wordvane.update (--update)."
        )


def _new_trainer(run: Run) -> Trainer:
    if isinstance(run.model, SVD):
        from wordvane.training.counts.svd import SVDTrainer  # which loads SciPy

        return SVDTrainer(run)
    if isinstance(run.model, GloVe):
        return GloVeTrainer(run)
    return Word2VecTrainer(run)


def _vectors(
    run: Run, trainer: Trainer, keep_context: bool | None, losses: list[float], final: bool = False
) -> Vectors:
    """The vectors after these epochs, with all that their kind of corpus and model keeps."""
    corpus, start = corpus_data(run.source) if run.has_corpus else None, run.warm_start
    is_word2vec, combine = run.model.family == "word2vec", getattr(run.model, "combine", False)
    if keep_context is None:
        keep_context = is_word2vec and holds_items(corpus_data(run.source))
    fields = trainer.trained(context=keep_context or combine, final=final)
    if not np.isfinite(fields["matrix"].sum(dtype=float)):
        raise diverged(run, len(losses))
    if corpus is not None:
        fields |= {"counts": np.array(corpus.counts), "phrases": corpus.phrase_joiner}
    metadata = run.metadata() | {"loss": losses}
    data = start.completed(VectorData(words=start.words, metadata=metadata, **fields))
    if combine:
        return from_data(combined(data))
    if keep_context and corpus is not None:
        old = None if start.init is None else data_of(start.init)
        data = dataclasses.replace(data, rare_counts=rare_counts(corpus, old))
        if final and is_word2vec:
            data = with_recommender(data, corpus, old, run.pool)
    return from_data(data)
