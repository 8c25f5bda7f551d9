"""The options of every command that trains a model."""

import dataclasses
from typing import TYPE_CHECKING, Annotated

from wordvane.cli.options import Text, given
from wordvane.cli.parameters import option
from wordvane.errors import WordvaneError
from wordvane.util.validation import one_of

if TYPE_CHECKING:
    from wordvane.training.models import Model

Whole = int | None
Number = float | None
Cluster = Annotated[Text, option(metavar="ADDRESS|local")]

_FOLLOWS = "  [default: follows the corpus]"


@dataclasses.dataclass(frozen=True)
class Training:
    section = "The model"
    model: Annotated[str, "skipgram, cbow, glove or svd."] = "skipgram"
    dim: Annotated[Whole, "Dimensions.  [default: 100]"] = None
    window: Annotated[Text, "Words on each side, or document.  [default: 5; glove, svd: 10]"] = None
    epochs: Annotated[Whole, "Passes over the corpus." + _FOLLOWS] = None
    learning_rate: Annotated[Number, "The first learning rate." + _FOLLOWS] = None
    sample: Annotated[Number, "Thin out words above this frequency; 0 keeps all." + _FOLLOWS] = None
    negatives: Annotated[Whole, "skipgram, cbow: negative samples.  [default: 5]"] = None
    noise_exponent: Annotated[
        Number,
        "skipgram, cbow: draw negatives by count to this power.  [default: 0.75; subwords: 0.5]",
    ] = None
    combine: Annotated[bool, "skipgram, cbow: add the output table to the input table."] = False
    subwords: Annotated[
        bool | None,
        "skipgram, cbow: also learn character n-grams.  [default: only if --init has them]",
        option("--subwords/--no-subwords"),
    ] = None
    min_n: Annotated[Whole, "The shortest n-gram.  [default: 3]"] = None
    max_n: Annotated[Whole, "The longest n-gram.  [default: 6]"] = None
    buckets: Annotated[Whole, "Hash buckets for n-grams.  [default: 2000000]"] = None
    x_max: Annotated[Number, "glove: counts above this weigh 1." + _FOLLOWS] = None
    alpha: Annotated[Number, "glove: the weight's exponent.  [default: 0.75]"] = None
    weighting: Annotated[Text, "glove, svd: distance or flat.  [default: distance]"] = None
    left_only: Annotated[bool, "glove: count only words to the left."] = False
    smoothing: Annotated[Number, "svd: the exponent of contexts' counts.  [default: 0.75]"] = None
    shift: Annotated[Number, "svd: subtract its log from PMI.  [default: 1]"] = None
    power: Annotated[Number, "svd: the exponent of the singular values.  [default: 0.5]"] = None

    def settings(self) -> "Model":
        from wordvane.training.models import MODELS

        name = one_of("--model", self.model.lower().replace("-", ""), MODELS)
        settings = given(self)
        settings.pop("model", None)
        accepted = {field.name for field in dataclasses.fields(MODELS[name])}
        accepted |= {"left_only"} if "symmetric" in accepted else set()
        accepted |= {"min_n", "max_n"} if "subwords" in accepted else set()
        for key in settings.keys() - accepted:
            flag = "--" + key.replace("_", "-")
            raise WordvaneError(f"{flag} does not apply to --model {name}. Leave it out.")
        if self.window and self.window.lstrip("-").isdecimal():
            settings["window"] = int(self.window)
        if settings.keys() & {"min_n", "max_n", "buckets"}:  # each implies --subwords
            if self.subwords is False:
                raise WordvaneError("--no-subwords takes no --min-n, --max-n or --buckets.")
            settings["subwords"] = (settings.pop("min_n", 3), settings.pop("max_n", 6))
        if settings.pop("left_only", False):
            settings["symmetric"] = False
        return MODELS[name](**settings)
