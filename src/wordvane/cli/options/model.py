"""The options of every command that trains a model."""

import dataclasses
from typing import TYPE_CHECKING, Annotated

from wordvane.cli.options import grouped, option
from wordvane.errors import WordvaneError
from wordvane.util.validation import one_of

if TYPE_CHECKING:
    from wordvane.training.models import Model

_FOLLOWS = "  [default: follows the corpus]"


@dataclasses.dataclass(frozen=True)
class Training:
    """Which model to train. Each field is an option of the commands under `@trains_model`."""

    model: Annotated[str, option("The model.", metavar="skipgram|cbow|glove|svd")] = "skipgram"
    dim: Annotated[int | None, option("Dimensions.  [default: 100]")] = None
    window: Annotated[
        str | None,
        option("Words on each side.  [default: 5; glove, svd: 10]", metavar="N|document"),
    ] = None
    epochs: Annotated[int | None, option("Passes over the corpus." + _FOLLOWS)] = None
    learning_rate: Annotated[float | None, option("The first learning rate." + _FOLLOWS)] = None
    sample: Annotated[
        float | None, option("Thin out words above this frequency; 0 keeps all." + _FOLLOWS)
    ] = None
    negatives: Annotated[int | None, option("skipgram, cbow: negative samples.  [default: 5]")] = (
        None
    )
    noise_exponent: Annotated[
        float | None,
        option(
            "skipgram, cbow: draw negatives by count to this power.  [default: 0.75; subwords: 0.5]"
        ),
    ] = None
    combine: Annotated[
        bool, option("skipgram, cbow: add the output table to the input table.", "--combine")
    ] = False
    subwords: Annotated[
        bool, option("skipgram, cbow: also learn character n-grams.", "--subwords")
    ] = False
    min_n: Annotated[int | None, option("The shortest n-gram.  [default: 3]")] = None
    max_n: Annotated[int | None, option("The longest n-gram.  [default: 6]")] = None
    buckets: Annotated[int | None, option("Hash buckets for n-grams.  [default: 2000000]")] = None
    x_max: Annotated[float | None, option("glove: counts above this weigh 1." + _FOLLOWS)] = None
    alpha: Annotated[float | None, option("glove: the weight's exponent.  [default: 0.75]")] = None
    weighting: Annotated[
        str | None,
        option("glove, svd: what a pair counts.  [default: distance]", metavar="distance|flat"),
    ] = None
    left_only: Annotated[bool, option("glove: count only words to the left.", "--left-only")] = (
        False
    )
    smoothing: Annotated[
        float | None, option("svd: the exponent of contexts' counts.  [default: 0.75]")
    ] = None
    shift: Annotated[float | None, option("svd: subtract its log from PMI.  [default: 1]")] = None
    power: Annotated[
        float | None, option("svd: the exponent of the singular values.  [default: 0.5]")
    ] = None

    def settings(self) -> "Model":
        from wordvane.training.models import MODELS

        name = one_of("--model", self.model.lower().replace("-", ""), MODELS)
        given = {key: value for key, value in vars(self).items() if value is not None}
        given = {key: value for key, value in given.items() if value is not False}
        del given["model"]
        accepted = {field.name for field in dataclasses.fields(MODELS[name])}
        accepted |= {"left_only"} if "symmetric" in accepted else set()
        accepted |= {"min_n", "max_n"} if "subwords" in accepted else set()
        for key in given.keys() - accepted:
            flag = "--" + key.replace("_", "-")
            raise WordvaneError(f"{flag} does not apply to --model {name}. Leave it out.")
        if self.window and self.window.lstrip("-").isdecimal():
            given["window"] = int(self.window)
        if given.keys() & {"min_n", "max_n", "buckets"}:  # each implies --subwords
            given["subwords"] = (given.pop("min_n", 3), given.pop("max_n", 6))
        if given.pop("left_only", False):
            given["symmetric"] = False
        return MODELS[name](**given)


trains_model = grouped("training", Training, "The model")
