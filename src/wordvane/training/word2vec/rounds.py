"""When replicas merge: the rounds of a run, and the spans that they are grouped in."""

import math
from typing import NamedTuple

from wordvane.training.word2vec.worker import TrainingPlan

_ROUNDS = 56  # in a run, if all were as long as the middle one
_SHORTEST = 1 / 1024  # of a run
_GROWTH = 1 / 30  # A round is at most this share of all that came before it.
_MOST_ROUND_TOKENS = 1 << 25  # for each replica
_ROUNDS_PER_SPAN = 8


class Span(NamedTuple):
    """Some rounds of an epoch, from bound to bound. In a step, each replica trains one chunk."""

    replicas: int
    epoch: int
    bounds: list[int]


def replica_chunk_tokens(tokens: int, epochs: int, replicas: int) -> int:
    """The most tokens in a chunk, so that the first rounds can be short."""
    return min(2**15, int(_SHORTEST * tokens * epochs / replicas))


def epoch_steps(plan: TrainingPlan, replicas: int) -> int:
    return -(-len(plan.chunks) // replicas)


def round_tokens(tokens: float, replicas: int, done: float) -> float:
    """A round's length, for replicas that each train `tokens` and have `done` that share of them.

    Early rounds are short, or replicas would settle on different axes. Late ones can be long,
    since the rate is low.
    """
    unseen = 1 - 1 / replicas  # the share of a round's work that a replica misses
    share = math.sqrt(0.5 / (1 - done)) / (1 + _ROUNDS * unseen)
    return min(_MOST_ROUND_TOKENS, tokens * max(_SHORTEST, min(share, _GROWTH * done)))


def next_span(plan: TrainingPlan, replicas: int, epoch: int, step: int) -> Span:
    """Early spans are short too, since the merge's constants are measured once in each."""
    assert plan.model.epochs
    steps, size = epoch_steps(plan, replicas), plan.chunks.size
    done, left, total = epoch * steps + step, steps - step, plan.model.epochs * steps
    length = max(1, round_tokens(total * size, replicas, done / total) / size)
    # The rest of the epoch in rounds of equal length.
    rounds = max(1, round(left / length))
    taken = max(1, min(rounds, _ROUNDS_PER_SPAN, int(done / 5 / length)))
    return Span(replicas, epoch, [step + left * at // rounds for at in range(taken + 1)])
