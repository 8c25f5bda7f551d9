"""The registry of models. Each has a folder of its own, and a place in this list."""

from wordvane.errors import WordvaneError
from wordvane.training.glove.settings import GloVe
from wordvane.training.settings import Model as Model
from wordvane.training.svd.settings import SVD
from wordvane.training.word2vec.settings import CBOW, SkipGram

MODELS: dict[str, type[Model]] = {model.name: model for model in (SkipGram, CBOW, GloVe, SVD)}


def checked_model(model: object) -> Model:
    """The user's model, or the default."""
    if not isinstance(model, Model | None):
        *others, last = (f"{kind.__name__}()" for kind in MODELS.values())
        raise WordvaneError(f"model must be {', '.join(others)} or {last}, not {model!r:.60}.")
    return model or SkipGram()
