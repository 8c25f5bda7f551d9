"""How vectors were made, in sentences for a paper, from their metadata."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from wordvane.vectors.data import VectorData

Record = Mapping[str, Any]

_MODELS = {
    "skipgram": "skip-gram with negative sampling [@Mikolov et al. 2013]",
    "cbow": "CBOW [@Mikolov, Chen, Corrado and Dean 2013] with negative sampling",
    "glove": "GloVe [@Pennington et al. 2014]",
    "svd": "a truncated SVD of positive PMI [@Levy et al. 2015]",
}
# Each debiaser's name, and the key of the work that it comes from.
DEBIASERS = {
    "hard": ("hard debiasing", "Bolukbasi et al. 2016"),
    "mean": ("mean-difference projection", None),
    "inlp": ("INLP", "Ravfogel et al. 2020"),
    "leace": ("LEACE", "Belrose et al. 2023"),
}
_CENTERED = "The direction that the encoder's vectors have in common was first removed from them."


def vector_sentences(data: VectorData, *, corpus: Record | None = None) -> list[str]:
    """The corpus, the training, and any later changes to some vectors.

    `corpus` is one that the paragraph has described already.
    """
    record = data.metadata
    words = record.get("subset", {}).get("original_words", len(data.words))
    dim = record.get("shrink", {}).get("original_dim", data.matrix.shape[1])
    if "wordvane" in record and "settings" in record:
        own, sentences = record.get("corpus"), []
        if own and own != corpus:
            subject = "The vectors' own corpus" if corpus else "The corpus"
            sentences = corpus_sentences(own, record.get("tokenizer"), subject=subject)
        if own and data.phrases and not own.get("phrases"):
            sentences.append("The phrases of earlier vectors were joined into single tokens.")
        sentences += _training(record)
        made = record.get("words")  # Older files do not say.
    elif distillation := record.get("distillation"):
        sentences, made = _distilling(distillation), distillation["words"]
    else:
        file = record.get("source", {}).get("file")
        origin = f", read from {PurePath(file).name}" if file else ""
        origin += ", each a text encoder's vector of that word" if "encoder" in record else ""
        if record.get("source", {}).get("format") == "transformer":
            origin += ", whose input embeddings they are"
        sentences, made = [f"The vectors held {_size(words, dim)}{origin}."], words
    sentences += _changes(record)
    if "subset" in record:
        made = record["subset"]["words"]
        sentences.append(f"Only {made:,} of their {words:,} words were kept.")
    if made != len(data.words):
        sentences.append(f"As used, they hold {len(data.words):,} words.")
    return sentences


def corpus_sentences(
    corpus: Record, tokenizer: Record | None, *, subject: str = "The corpus"
) -> list[str]:
    """A corpus's size and reading, from its `describe()` and its tokenizer's `to_dict()`."""
    from wordvane.inputs.tables.conditions import conditions_text

    duplicates, conditions = corpus.get("duplicates"), corpus.get("selection", [])  # in old files
    conditions = [*conditions, *filter(None, [conditions_text(corpus.get("conditions", []))])]
    sentences = [
        f"{subject} has {corpus['tokens']:,} tokens in {corpus['documents']:,} documents"
        + (f", those where {' and '.join(conditions)}" if conditions else "")
        + (f", after {duplicates:,} exact duplicates were removed." if duplicates else "."),
        *_tokenizing(dict(tokenizer or {})),
    ]
    if phrases := corpus.get("phrases"):
        settings = dict(phrases) | {"connectors": len(phrases["connectors"]) or None}
        own = settings.pop("include")
        if own:
            sentences.append(f"{own:,} listed phrases were joined into single tokens.")
        if settings["passes"]:
            sentences.append(f"Collocations were joined into single tokens ({_listed(settings)}).")
    return sentences


def _tokenizing(settings: dict[str, Any]) -> list[str]:
    if settings.get("pretokenized"):
        sentences = ["Tokens were taken as given."]
    else:
        case = "with its case kept" if settings.get("keep_case") else "lower-cased"
        options = _listed({name: settings.get(name) for name in ("language", "social", "rules")})
        sentences = [
            f"Text was {case} and split into words by wordvane's tokenizer"
            + (f" ({options})." if options else ".")
        ]
    stop_words = settings.get("stop_words")
    removed = [f"{len(stop_words):,} stop words"] if stop_words else []
    removed += [] if settings.get("numbers", True) else ["numbers"]
    steps = [f"{' and '.join(removed)} were removed"] if removed else []
    steps += ["words were replaced by their lemmas"] if settings.get("lemmas") else []
    if steps:
        sources = " and ".join(settings.get("sources", ()))
        sentences.append(
            f"Then {', and '.join(steps)}" + (f", with {sources}." if sources else ".")
        )
    return sentences


def _training(record: Record) -> list[str]:
    settings, corpus = dict(record["settings"]), record.get("corpus", {})
    model = _MODELS.get(record["model"]) or str(record["model"])
    size = _size(record.get("words"), settings.pop("dim"))
    if settings.get("subwords"):
        model += " and character n-grams [@Bojanowski et al. 2017]"
    else:
        settings.pop("buckets", None)
    settings |= {name: corpus.get(name) for name in ("min_count", "max_vocab")}
    settings |= {name: record.get(name) for name in ("replicas", "threads", "seed")}
    source = " on given co-occurrence counts" if "cooccurrences" in record else ""
    sentences = [
        f"Vectors of {size} were trained{source} by {model} in wordvane {record['wordvane']} "
        f"({_listed(settings)})."
    ]
    if record.get("repeatable") is False:
        sentences.append("Threads shared the tables, so a repeated run gives other vectors.")
    if start := record.get("init"):
        step, frozen = start.get("metadata", {}).get("debias"), start["frozen_words"]
        debiased = f" that had been debiased by {cited_name(step['method'])}" if step else ""
        held = f", and {frozen:,} that the corpus has were held fixed" if frozen else ""
        sentences.append(
            f"Training began from vectors of {start['words']:,} words{debiased}{held}."
        )
    if pairs := record.get("swap"):
        count = record.get("swapped_pairs", len(pairs))
        sentences.append(f"{count:,} pairs of words were swapped in half of the documents.")
    return sentences


def _distilling(record: Record) -> list[str]:
    held_out, start = record["held_out"], record["start"]
    cut, reduced, kind = "", "", "texts"
    if record["passages"] != record["texts"]:
        kind = "passages"
        cut = f", cut into {record['passages']:,} passages of at most {record['max_tokens']} tokens"
    if record["teacher_dim"] != record["dim"]:
        reduced = f", reduced from {record['teacher_dim']} dimensions by SVD"
    return [
        f"Static vectors of {_size(record['words'], record['dim'])} were distilled from "
        f"{record['teacher'] or 'a text encoder'} in wordvane {record['wordvane']}, on "
        f"{record['texts']:,} distinct unlabelled texts{cut}.",
        *[_CENTERED] * record.get("centered", False),
        "A linear map of the starting vectors, and then a correction to each word's vector, were "
        f"fitted by ridge regression (ridge {record['ridge']:.3g}, chosen on held-out texts) so "
        f"that a text's mean vector matches the encoder's{reduced}.",
        f"On {held_out['texts']:,} held-out {kind} the mean cosine with the encoder's vectors was "
        f"{held_out['cosine']:.2f}, and the cosines between texts correlated "
        f"{held_out['correlation']:.2f} with the encoder's ({held_out['start_correlation']:.2f} "
        "for the starting vectors). The final fit included them.",
        f"The starting vectors were made as follows. {start}"
        if start
        else "The starting vectors were the encoder's input embeddings.",
    ]


def _changes(record: Record) -> list[str]:
    sentences = []
    if method := record.get("debiased_before_update"):
        sentences.append(f"They were debiased by {cited_name(method)}, before an update.")
    if updates := record.get("updates"):
        times = "once" if updates["count"] == 1 else f"{updates['count']:,} times"
        sentences.append(f"They were updated {times}, with {updates['tokens']:,} more tokens.")
    if shrink := record.get("shrink"):
        before, after = shrink["original_dim"], shrink["dim"]
        reduced = f"reduced from {before} to {after} dimensions by truncated SVD"
        steps = [reduced] if before != after else []
        steps += [f"stored as {shrink['dtype']}"] if shrink["dtype"] != "float32" else []
        sentences += [f"They were {' and '.join(steps)}."] if steps else []
    sentences += _debiasing(record.get("debias"))
    if alignment := record.get("alignment"):
        sentences.append(
            "They were rotated onto other vectors by orthogonal Procrustes [@Hamilton et al. 2016] "
            f"on {alignment['anchors']:,} anchor words."
        )
    return sentences


def _debiasing(step: Record | None) -> list[str]:
    if not step:
        return []
    sentence = f"They were debiased for {step['concept']['name']} by {cited_name(step['method'])}."
    return [*_debiasing(step.get("previous")), sentence]


def cited_name(method: str) -> str:
    name, work = DEBIASERS.get(method, (method, None))
    return f"{name} [@{work}]" if work else name


def _size(words: int | None, dim: int) -> str:
    dimensions = "1 dimension" if dim == 1 else f"{dim} dimensions"
    return dimensions if words is None else f"{words:,} word{'s' * (words != 1)} in {dimensions}"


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
