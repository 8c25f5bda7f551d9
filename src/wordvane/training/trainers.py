"""Each model's trainer. They are imported when needed, since SVD's loads SciPy."""

from typing import Any

from wordvane.training.glove.settings import GloVe
from wordvane.training.loop import Run, Trainer
from wordvane.training.settings import Model
from wordvane.training.svd.settings import SVD
from wordvane.training.warm_start import WarmStart
from wordvane.training.word2vec.settings import Word2Vec


def new_trainer(model: Model, run: Run, source: Any, warm_start: WarmStart) -> Trainer:
    """`source` is a corpus or, if the model fits counts, a checked sparse array."""
    if isinstance(model, Word2Vec):
        from wordvane.training.word2vec.trainer import Word2VecTrainer

        return Word2VecTrainer(model, run, source, warm_start)
    if isinstance(model, GloVe):
        from wordvane.training.glove.trainer import GloVeTrainer

        return GloVeTrainer(model, run, source, warm_start)
    from wordvane.training.svd.trainer import SVDTrainer

    assert isinstance(model, SVD)
    return SVDTrainer(model, run, source, len(warm_start.words))
