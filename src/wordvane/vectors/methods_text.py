"""How vectors were made, in sentences for a paper, from their metadata."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from wordvane.vectors.data import VectorData

Record = Mapping[str, Any]

_MODELS = {
    "skipgram": "skip-gram with negative sampling (Mikolov et al. 2013)",
    "cbow": "CBOW (Mikolov, Chen, Corrado and Dean 2013) with negative sampling",
    "glove": "GloVe (Pennington et al. 2014)",
    "svd": "a truncated SVD of positive PMI (Levy et al. 2015)",
}
# Each debiaser's name, and the key of the work that it comes from.
DEBIASERS = {
    "hard": ("hard debiasing", "Bolukbasi et al. 2016"),
    "mean": ("mean-difference projection", None),
    "inlp": ("INLP", "Ravfogel et al. 2020"),
    "leace": ("LEACE", "Belrose et al. 2023"),
}


def vector_sentences(data: VectorData, *, corpus: Record | None = None) -> list[str]:
    """The corpus, the training, and any later changes to some vectors.

    `corpus` is one that the paragraph has described already.
    """
    record = data.metadata
    size = f"{len(data.words):,} words in {data.matrix.shape[1]} dimensions"
    if "wordvane" in record and "settings" in record:
        own = record.get("corpus")
        sentences = corpus_sentences(own, record.get("tokenizer")) if own and own != corpus else []
        if sentences and corpus:
            sentences[0] = sentences[0].replace("The corpus", "The vectors' own corpus", 1)
        sentences += _training(record, size)
    else:
        file = record.get("source", {}).get("file")
        origin = f", read from {PurePath(file).name}" if file else ""
        sentences = [f"The vectors hold {size}{origin}."]
    if updates := record.get("updates"):
        times = "once" if updates["count"] == 1 else f"{updates['count']:,} times"
        sentences.append(f"They were updated {times}, with {updates['tokens']:,} more tokens.")
    if debiasing := record.get("debias"):
        method, work = DEBIASERS.get(debiasing["method"], (debiasing["method"], None))
        method += f" ({work})" if work else ""
        sentences.append(f"They were debiased for {debiasing['concept']['name']} by {method}.")
    if alignment := record.get("alignment"):
        sentences.append(
            "They were rotated onto other vectors by orthogonal Procrustes (Hamilton et al. 2016) "
            f"on {alignment['anchors']:,} anchor words."
        )
    return sentences


def corpus_sentences(corpus: Record, tokenizer: Record | None) -> list[str]:
    """A corpus's size and reading, from its `_describe()` and its tokenizer's `to_dict()`."""
    rules = dict(tokenizer or {})
    if rules.pop("pretokenized", False):
        reading = "Tokens were taken as given"
    else:
        case = "with its case kept" if rules.get("keep_case") else "lower-cased"
        reading = f"Text was {case} and split into words by wordvane's tokenizer"
        options = {name: value for name, value in rules.items() if name != "keep_case"}
        reading += f" ({listed})" if (listed := _listed(options)) else ""
    duplicates = corpus.get("duplicates")
    sentences = [
        f"The corpus has {corpus['tokens']:,} tokens in {corpus['documents']:,} documents"
        f"{f', after {duplicates:,} exact duplicates were removed' if duplicates else ''}.",
        f"{reading}.",
    ]
    if phrases := corpus.get("phrases"):
        settings = dict(phrases) | {"connectors": len(phrases["connectors"]) or None}
        own = settings.pop("include")
        if own:
            sentences.append(f"{own:,} listed phrases were joined into single tokens.")
        if settings["passes"]:
            sentences.append(f"Collocations were joined into single tokens ({_listed(settings)}).")
    return sentences


def _training(record: Record, size: str) -> list[str]:
    settings, corpus = dict(record["settings"]), record.get("corpus", {})
    model = _MODELS.get(record["model"]) or str(record["model"])
    del settings["dim"]
    if settings.get("subwords"):
        model += " and character n-grams (Bojanowski et al. 2017)"
    else:
        settings.pop("buckets", None)
    settings |= {name: corpus.get(name) for name in ("min_count", "max_vocab")}
    settings |= {name: record.get(name) for name in ("replicas", "threads", "seed")}
    source = " on given co-occurrence counts" if "cooccurrences" in record else ""
    sentences = [
        f"Vectors of {size} were trained{source} by {model} in wordvane {record['wordvane']} "
        f"({_listed(settings)})."
    ]
    if start := record.get("init"):
        frozen = f", {start['frozen_words']:,} of them held fixed" if start["frozen_words"] else ""
        sentences.append(f"Training began from vectors of {start['words']:,} words{frozen}.")
    if pairs := record.get("swap"):
        sentences.append(f"{len(pairs):,} pairs of words were swapped in half of the documents.")
    return sentences


def _listed(settings: Record) -> str:
    """Settings under the names of their arguments, so that a reader can repeat them."""

    def text(value: Any) -> str:
        if isinstance(value, list | tuple):
            return " to ".join(map(text, value))
        return f"{value:.4g}" if isinstance(value, float) else str(value)

    # An option that is off says nothing, except for symmetric, which is on by default.
    return ", ".join(
        f"{name} {text(value)}"
        for name, value in settings.items()
        if value is not None and (value is not False or name == "symmetric")
    )
