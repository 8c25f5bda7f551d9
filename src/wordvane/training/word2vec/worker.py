"""Training word2vec on one chunk of the corpus: the work that threads and replicas share."""

import dataclasses
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from wordvane.corpus.stream import DOCUMENT_END, TokenStream
from wordvane.kernels import planning, randomness, subwords, word2vec
from wordvane.kernels.negative_sampling import new_scratch, take_loss
from wordvane.kernels.simd import BFLOAT16
from wordvane.training.chunks import Chunks, Shard
from wordvane.training.loss import Loss
from wordvane.training.seeding import random_key
from wordvane.training.settings import keep_probabilities
from wordvane.training.word2vec.settings import Word2Vec
from wordvane.util.arrays import Floats, Integers

_TYPICAL_WORDS = 512
_STEPS_PER_PLAN = 1 << 15
_LEAST_RATE = 1e-4  # as a share of the first, as in word2vec
_LEAST_BFLOAT16_DIM = 48  # with fewer, packing the numbers costs what it saves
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
    chunks: Chunks | Shard
    keep: Integers
    aliases: Integers
    typical: Integers  # a few hundred words, drawn as often as negatives are
    partners: Integers | None
    composition: subwords.Composition | None

    def reading(self, chunks: Chunks | Shard) -> "TrainingPlan":
        return dataclasses.replace(self, chunks=chunks)

    def rate(self, epoch: int, share: float) -> float:
        """The learning rate when `share` of an epoch is done."""
        assert self.model.epochs
        assert self.model.learning_rate
        return self.model.learning_rate * max(_LEAST_RATE, 1 - (epoch + share) / self.model.epochs)


def plan_training(
    stream: TokenStream,
    counts: Integers,
    model: Word2Vec,
    *,
    seed: int,
    reach: int,
    most_tokens: int,
    partners: Integers | None,
    composition: subwords.Composition | None,
) -> TrainingPlan:
    assert model.sample is not None
    work_per_token = (1 + reach / 5) * (1 + model.negatives / 5) * (1 + model.dim / 100) / 8
    size = min(int(2**17 / max(1, work_per_token)), most_tokens)  # short enough for Ctrl-C
    size = max(size, 1 if work_per_token > 512 else 64)
    # Subsampling stretches a window, so the margin allows for several times its words.
    margin = reach if model.window == "document" else 8 * reach
    chunks, frequencies = Chunks(stream, len(counts), size, margin), counts.astype(float)
    if partners is not None:
        chunks, frequencies = chunks.numbering_documents(), (frequencies + counts[partners]) / 2
    keep = randomness.thresholds(keep_probabilities(frequencies, model.sample))
    noise = np.maximum(frequencies, 1e-9) ** (model.noise_exponent or 0) * (frequencies > 0)
    quantiles = (np.arange(_TYPICAL_WORDS) + 0.5) / _TYPICAL_WORDS
    typical = np.searchsorted(np.cumsum(noise), quantiles * noise.sum())
    aliases = randomness.alias_table(noise)
    window = model.window if isinstance(model.window, int) else reach
    return TrainingPlan(model, seed, window, chunks, keep, aliases, typical, partners, composition)


class Worker:
    """Trains word2vec on one chunk at a time, with this thread's buffers."""

    def __init__(self, plan: TrainingPlan) -> None:
        model = plan.model
        self._skip_gram = not model.averages_window
        most_steps = 2 * plan.reach if self._skip_gram else 1
        most_steps *= model.negatives // planning.OUTPUTS + 1
        self._steps = np.empty((_STEPS_PER_PLAN + most_steps, planning.FIELDS), np.int32)
        self._noise = np.empty(len(self._steps) + planning.SPARE_DRAWS, np.int32)
        self._recent = np.empty((planning.RECENT, 2), np.int32)
        self._scratch = new_scratch(
            model.dim, bfloat16=BFLOAT16 and model.dim >= _LEAST_BFLOAT16_DIM
        )
        if plan.composition is not None:
            span = subwords.BATCH + 2 * plan.reach + 1
            self._batch = subwords.new_batch(plan.composition, span, model.dim)

    def learn(
        self,
        plan: TrainingPlan,
        epoch: int,
        index: int,
        rate: float,
        tables: tuple[Floats, Floats],
        copies: Sequence[Rows],
    ) -> Loss:
        """Train on one chunk. With `copies`, `tables` are theirs, and rows are copied in as met."""
        tokens, start, stop = self._tokens(plan, epoch, index)
        crowded_from = np.empty_like(tokens)
        if self._skip_gram:
            planning.find_repeats(tokens, self._recent, crowded_from)
        inputs = tokens if not copies and plan.composition is None else tokens.copy()
        if copies and plan.composition is None:
            copies[0].localize(inputs[:, None])
        elif copies and plan.composition is not None:
            copies[0].borrow_pieces(tokens, plan.composition)
        model, key, terms = plan.model, random_key(plan.seed, "plan", epoch, index), 0
        while start < stop:
            start, count, predictions = planning.plan_steps(
                tokens,
                crowded_from,
                start,
                stop,
                plan.reach,
                model.window == "document",
                self._skip_gram,
                model.negatives,
                plan.aliases,
                key,
                self._steps,
                self._noise,
            )
            if not count:
                continue
            steps, terms = self._steps[:count], terms + predictions
            if copies:
                copies[1].localize(steps[:, planning.OUTPUT :])
            how = (self._skip_gram, rate, self._scratch)
            if plan.composition is None:
                word2vec.run_steps(*tables, inputs, steps, 0, count, *how)
            else:
                pieces = (plan.composition, copies[0].slots if copies else _NO_ROWS, self._batch)
                subwords.run_composed_steps(*tables, tokens, inputs, steps, *how, *pieces)
        return Loss(float(take_loss(self._scratch)), terms)

    def _tokens(self, plan: TrainingPlan, epoch: int, index: int) -> tuple[Integers, int, int]:
        tokens, start, stop, position, document = plan.chunks.read(index)
        if plan.partners is not None:
            key = random_key(plan.seed, "swap", epoch)
            randomness.swap_words(tokens, plan.partners, document, DOCUMENT_END, key)
        key = random_key(plan.seed, "sample", epoch)
        start, stop, end = randomness.select(tokens, position, start, stop, plan.keep, key)
        return tokens[:end], start, stop
