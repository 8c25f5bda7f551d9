"""What to tell the user about a run: a better way to do it, or why it diverged."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from wordvane.corpus import Corpus, corpus_data
from wordvane.errors import WordvaneError, warn
from wordvane.training.items.recommender import holds_items
from wordvane.training.loop import Diverged
from wordvane.training.settings import Model
from wordvane.training.warm_start import WarmStart
from wordvane.util.progress import hint
from wordvane.vectors.core import data_of

_SVD_WINS_BELOW = 2_000_000  # tokens; see the table in docs/training.md
_LONGEST_USUAL_ROW = 30


def advise(model: Any, corpus: Corpus, warm_start: WarmStart, progress: bool | None) -> None:
    """`model` is as the user gave it, with its open settings still None."""
    tokens, init = corpus_data(corpus).describe()["tokens"], warm_start.init
    if init is None:
        is_plain = model.name == "skipgram" and not (model.subwords or model.combine)
        if is_plain and tokens < _SVD_WINS_BELOW and not holds_items(corpus_data(corpus)):
            hint(
                f"On a small corpus such as this, of {tokens:,} tokens, an SVD often finds similar "
                "words better than skip-gram. Try --model svd (wordvane.SVD() in Python).",
                progress,
            )
        return
    is_full_run = model.epochs is model.learning_rate is None and not len(warm_start.frozen)
    if is_full_run and init.counts is not None and 3 * tokens < init.counts.sum():
        warn(
            "The corpus is much smaller than the one that init was trained on, so a full run "
            "will forget much of that. To add to the vectors, use wordvane.update (--update)."
        )


@contextmanager
def explaining_divergence(
    model: Model, warm_start: WarmStart, replicas: int | None
) -> Iterator[None]:
    try:
        yield
    except Diverged as error:
        cause = _cause_of_divergence(model, warm_start, replicas)
        raise WordvaneError(f"Training diverged in epoch {error.args[0]}: {cause}") from None


def _cause_of_divergence(model: Any, warm_start: WarmStart, replicas: int | None) -> str:
    usual = dataclasses.replace(model, learning_rate=None).resolved(np.ones(1, int)).learning_rate
    if warm_start.init is not None:
        longest = (
            data_of(warm_start.init).norms[warm_start.init_rows[warm_start.init_rows >= 0]].max()
        )
        if longest > _LONGEST_USUAL_ROW:
            return (
                f"the vectors that it starts from have lengths of up to {longest:.3g}, and trained "
                "ones have 1 to 10. Divide them all by one number first."
            )
    if model.learning_rate > 1.5 * usual:
        return f"the learning rate {model.learning_rate:g} is too high for this corpus. Lower it."
    if replicas and replicas > 1:
        return f"the merges of {replicas:,} replicas overshoot on this corpus. Use fewer."
    return (
        "a few words or pairs are repeated so often that their steps overshoot. Look for repeated "
        "text (dedupe), or use a smaller window, fewer negatives or a lower sample."
    )
