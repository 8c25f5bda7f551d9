"""A model's token table and tokenizer: model2vec, static sentence-transformers or a transformer."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from wordvane.errors import WordvaneError, damaged, quoted
from wordvane.formats import hf_tokenizer, rows
from wordvane.formats.folders import Folder
from wordvane.io.files import read_text
from wordvane.util.arrays import Floats, unit_rows
from wordvane.vectors.data import VectorData

_WEIGHTS, _SHARDS = "model.safetensors", "model.safetensors.index.json"
_PLACES = ("", "0_StaticEmbedding/", "0_Transformer/")
_STATIC_TABLES = ("embeddings", "embedding.weight")
_INPUT_TABLE = r"(^|\.)((word|tok|token)_embeddings?|wte|shared|embed_(tokens|in))\.weight$"


def holds_model(files: Collection[str]) -> bool:
    """Whether these are a model's files, even if some that `read` needs are missing."""
    telling = (_WEIGHTS, _SHARDS, "pytorch_model.bin")
    is_native_file = _WEIGHTS in files and not {"config.json", "tokenizer.json"} & set(files)
    return not is_native_file and any(p + name in files for p in _PLACES for name in telling)


def read(folder: Folder, limit: int | None) -> tuple[VectorData, str]:
    """The model's vectors, and which kind of model it is."""
    name, files = folder.name, folder.files
    place = next((p for p in _PLACES if p + _WEIGHTS in files or p + _SHARDS in files), None)
    if place is None:
        raise WordvaneError(
            f"{name} has its weights only as a PyTorch pickle. wordvane never opens pickles, since "
            "they can run any code. Use a copy of the model that has model.safetensors."
        )
    if f"{place}tokenizer.json" not in files:
        raise WordvaneError(
            f"{name} has no tokenizer.json, so its rows have no words. For a text model, "
            "transformers writes one: AutoTokenizer.from_pretrained(model).save_pretrained(folder)."
        )
    tokenizer = read_text(folder.fetch(f"{place}tokenizer.json"))
    hf_tokenizer.parse_tokenizer(tokenizer)  # before the long download
    try:
        table, is_static = _token_table(folder, place)
        config = folder.settings("config.json") if is_static else {}
        steps = folder.settings("modules.json") if is_static else []
        normalize = config.get("normalize", any(s["type"].endswith(".Normalize") for s in steps))
        record = dict(config.get("wordvane", {}))
        pieces, words = hf_tokenizer.from_tokenizer(tokenizer, table, normalize=bool(normalize))
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise damaged(name, f"its files do not fit together ({error})") from error
    ids = list(words)[:limit]
    matrix = table[: len(ids)] if ids == list(range(len(ids))) else table[ids]
    with np.errstate(invalid="ignore"):  # `assemble` reports such rows.
        matrix = unit_rows(matrix) if normalize else matrix
    data = rows.assemble(name, [words[i] for i in ids], matrix, subwords=pieces, metadata=record)
    return data, "model2vec" if is_static else "transformer"


def _token_table(folder: Folder, place: str) -> tuple[Floats, bool]:
    """A row for each token, and whether that is all of the model."""
    weights = _WEIGHTS
    if place + _WEIGHTS not in folder.files:
        shards = folder.settings(place + _SHARDS)["weight_map"]
        weights = Path(shards[_table_key(folder.name, shards)]).name
    tensors = folder.tensors(place + weights)
    key = _table_key(folder.name, tensors.header)
    with np.errstate(over="ignore", invalid="ignore"):
        table = tensors[key].astype(np.float32, copy=False)
        if table.ndim != 2:
            raise ValueError(f"{key} is not a matrix")
        # model2vec may share rows among tokens, and give each token a weight.
        if key == "embeddings" and "mapping" in tensors:
            table = table[tensors["mapping"].ravel()]
        if key == "embeddings" and "weights" in tensors:
            table = table * tensors["weights"].astype(np.float32).reshape(len(table), 1)
    return table, key in _STATIC_TABLES


def _table_key(name: str, keys: Collection[str]) -> str:
    found = [key for key in keys if key in _STATIC_TABLES or re.search(_INPUT_TABLE, key)]
    if not found:
        raise WordvaneError(
            f"{name} has no table of token embeddings under a name that wordvane knows. "
            f"Its tensors are {quoted((key for key in keys if key != '__metadata__'), 5)}."
        )
    return min(found, key=lambda key: ("decoder" in key, len(key)))
