"""Training word2vec on one chunk of the corpus: the work that threads and replicas share."""

import dataclasses
from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np

from wordvane.corpus import corpus_data
from wordvane.corpus.stream import DOCUMENT_END
from wordvane.kernels import cbow, planning, randomness, skip_gram, subwords
from wordvane.kernels.negative_sampling import new_scratch, take_loss
from wordvane.kernels.randomness import Noise
from wordvane.training.chunks import Chunks, window_reach
from wordvane.training.loss import Loss
from wordvane.training.run import Run
from wordvane.training.seeding import random_key
from wordvane.training.settings import keep_probabilities
from wordvane.training.word2vec.settings import Word2Vec
from wordvane.util.arrays import Floats, Integers

_TYPICAL_WORDS = 512
_STEPS_PER_PLAN = 1 << 16
_LEAST_RATE = 1e-4  # as a share of the first, as in word2vec
_RARE_SHARE = 2e-5  # of the negatives. Dealing commoner words to threads costs quality.
_LEAST_COMMON = 1024  # words; further down, neighbours in rank have about the same count
_NO_ROWS = np.zeros(0, np.int32)


class Rows(Protocol):
    """A private copy of some of a table's rows."""

    table: Floats
    slots: Integers

    def localize(self, rows: Integers) -> None: ...

    def borrow_pieces(self, words: Integers, composition: subwords.Composition) -> None: ...


@dataclasses.dataclass(frozen=True)
class TrainingPlan:
    """All that is fixed during a word2vec run. Cluster workers get a copy."""

    model: Word2Vec
    seed: int
    reach: int
    chunks: Chunks
    counts: Floats  # after swapping
    keep: Integers
    noise: Noise
    typical: Integers  # a few hundred words, drawn as often as negatives are
    partners: Integers | None
    composition: subwords.Composition | None

    def rate(self, epoch: int, share: float) -> float:
        """The learning rate when `share` of an epoch is done."""
        assert self.model.epochs
        assert self.model.learning_rate
        return self.model.learning_rate * max(_LEAST_RATE, 1 - (epoch + share) / self.model.epochs)

    def of_inputs(self, of_words: Floats, rows: int) -> Floats:
        """For each row of the input table, the sum over the words that it is part of."""
        if self.composition is None:
            return of_words
        weights = np.repeat(of_words, np.diff(self.composition.starts))
        return np.bincount(self.composition.rows, weights, rows).astype(float)


def plan_training(
    run: Run, composition: subwords.Composition | None, most_tokens: int, lockstep_threads: int
) -> TrainingPlan:
    model, corpus, partners = run.model, corpus_data(run.source), run.partners
    reach = window_reach(corpus.stream, len(corpus.words), model.window)
    work_per_token = (1 + reach / 5) * (1 + model.negatives / 5) * (1 + model.dim / 100) / 8
    size = min(int(2**17 / max(1, work_per_token)), most_tokens)  # short enough for Ctrl-C
    size = max(size, 1 if work_per_token > 512 else 64)
    # Subsampling stretches a window, so the margin allows for several times its words.
    margin = reach if model.window == "document" else 8 * reach
    chunks = Chunks(corpus.stream, len(corpus.words), size, margin)
    counts = corpus.counts.astype(float)
    if partners is not None:
        chunks, counts = chunks.numbering_documents(), (counts + counts[partners]) / 2
    noise = noise_weights(model, counts)
    quantiles = (np.arange(_TYPICAL_WORDS) + 0.5) / _TYPICAL_WORDS
    return TrainingPlan(
        model=model,
        seed=run.seed,
        reach=model.window if isinstance(model.window, int) else reach,
        chunks=chunks,
        counts=counts,
        keep=randomness.thresholds(keep_probabilities(counts, model.sample)),
        noise=_noise(noise, lockstep_threads),
        typical=np.searchsorted(np.cumsum(noise), quantiles * noise.sum()),
        partners=partners,
        composition=composition,
    )


def noise_weights(model: Word2Vec, counts: Floats) -> Floats:
    """In proportion to each word's chance of being drawn as a negative."""
    return np.maximum(counts, 1e-9) ** (model.noise_exponent or 0) * (counts > 0)


def _noise(weights: Floats, threads: int) -> Noise:
    """Rare words are dealt to threads only if they come by falling weight, as a corpus's do."""
    group = 1 << (threads - 1).bit_length()
    common = np.flatnonzero(weights > _RARE_SHARE * weights.sum()).max(initial=_LEAST_COMMON)
    first = int(-(-common // group) * group)
    rare = weights[first:] if (np.diff(weights[first:]) <= 0).all() else ()
    return randomness.noise_of(weights)._replace(
        first_rare=first, rare_words=len(rare) // group * group, last_thread=group - 1
    )


class Worker:
    """Plans one chunk at a time and then trains on it, with this thread's buffers."""

    def __init__(self, plan: TrainingPlan) -> None:
        model = plan.model
        self._skip_gram = not model.averages_window
        parts = -(-model.negatives // planning.NEGATIVES)
        if self._skip_gram:
            self.first_output, span = planning.TARGET, subwords.BATCH
            self._shape = _STEPS_PER_PLAN + 2 * plan.reach * parts, planning.FIELDS
            self._recent = np.empty((planning.RECENT, 2), np.int32)
        else:
            apart = cbow.centres_apart(plan.reach, composed=plan.composition is not None)
            self._apart = apart
            self.first_output, span = cbow.OUTPUT, cbow.WINDOWS * apart
            self._shape = _STEPS_PER_PLAN // cbow.WINDOWS + apart * parts, cbow.FIELDS
        self._tail = planning.TAIL if self._skip_gram else 0
        self._scratch = new_scratch(model.dim)
        if plan.composition is not None:
            self._batch = subwords.new_batch(plan.composition, span + 2 * plan.reach + 1, model.dim)
        self._buffers: list[Integers] = []
        self.tokens: Integers = _NO_ROWS
        self.steps: list[Integers] = []
        self._predictions = 0

    def plan(self, plan: TrainingPlan, epoch: int, index: int | None, noise: Noise) -> None:
        """Fill `tokens` and `steps` for a chunk, or for none."""
        self.tokens, self.steps, self._predictions = _NO_ROWS, [], 0
        if index is None:
            return
        self.tokens, start, stop = _sampled(plan, epoch, index)
        if self._skip_gram:
            crowded_from = np.empty_like(self.tokens)
            planning.find_repeats(self.tokens, self._recent, crowded_from)
            planner = partial(planning.plan_skip_gram, self.tokens, crowded_from)
        else:
            planner = partial(cbow.plan_cbow, self.tokens, self._apart)
        model, key = plan.model, random_key(plan.seed, "plan", epoch, index)
        how = plan.reach, model.window == "document", model.negatives, noise, key
        while start < stop:
            if len(self._buffers) == len(self.steps):
                self._buffers.append(np.empty(self._shape, np.int32))
            buffer = self._buffers[len(self.steps)]
            start, count, predictions = planner(start, stop, *how, buffer)
            if count:
                self.steps.append(buffer[: count + self._tail])
            self._predictions += predictions

    def train(
        self,
        plan: TrainingPlan,
        rate: float,
        tables: tuple[Floats, Floats],
        piece_places: Integers = _NO_ROWS,
    ) -> Loss:
        """Take the planned steps. `piece_places`, unless empty, maps subwords' rows to copies."""
        tokens, scratch = self.tokens, self._scratch
        for steps in self.steps:
            count = len(steps) - self._tail
            if plan.composition is None:
                run = skip_gram.run_skip_gram if self._skip_gram else cbow.run_cbow
                run(*tables, tokens, steps, 0, count, rate, scratch)
            else:
                how = self._skip_gram, rate, scratch, plan.composition, piece_places, self._batch
                subwords.run_composed_steps(*tables, tokens, tokens.copy(), steps, count, *how)
        return Loss(float(take_loss(scratch)), self._predictions)

    def learn(
        self,
        plan: TrainingPlan,
        epoch: int,
        index: int,
        rate: float,
        tables: tuple[Floats, Floats],
        copies: Sequence[Rows],
    ) -> Loss:
        """Plan and train a chunk. With `copies`, `tables` are theirs, and get the rows it needs."""
        self.plan(plan, epoch, index, plan.noise)
        if not copies:
            return self.train(plan, rate, tables)
        if plan.composition is None:
            copies[0].localize(self.tokens[:, None])
        else:
            copies[0].borrow_pieces(self.tokens, plan.composition)
        for steps in self.steps:
            copies[1].localize(steps[:, self.first_output :])
        return self.train(plan, rate, tables, copies[0].slots)


def _sampled(plan: TrainingPlan, epoch: int, index: int) -> tuple[Integers, int, int]:
    """A chunk's tokens after swapping and subsampling, and where its centres start and stop."""
    tokens, start, stop, position, document = plan.chunks.read(index)
    if plan.partners is not None:
        key = random_key(plan.seed, "swap", epoch)
        randomness.swap_words(tokens, plan.partners, document, DOCUMENT_END, key)
    key = random_key(plan.seed, "sample", epoch)
    start, stop, end = randomness.select(tokens, position, start, stop, plan.keep, key)
    return tokens[:end], start, stop
