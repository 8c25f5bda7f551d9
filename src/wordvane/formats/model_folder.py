"""A model's token table and tokenizer: model2vec, static sentence-transformers or a transformer."""

import dataclasses
import json
import re
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError, damaged, quoted
from wordvane.formats import hf_tokenizer, rows, sniffing
from wordvane.io.archives import walk
from wordvane.io.files import read_text
from wordvane.io.safetensors_io import TensorFile, read_tensors
from wordvane.util.arrays import Floats, unit_rows
from wordvane.vectors.data import VectorData

Fetch = Callable[[str], Path]  # from a file's name in the model to where it is on this machine

_WEIGHTS, _SHARDS = "model.safetensors", "model.safetensors.index.json"
_PLACES = ("", "0_StaticEmbedding/", "0_Transformer/")
_STATIC_TABLES = ("embeddings", "embedding.weight")
_INPUT_TABLE = re.compile(
    r"(^|\.)(word_embeddings?|wte|shared|embed_tokens|embed_in|tok(en)?_embeddings?)\.weight$"
)


def holds_model(files: Collection[str]) -> bool:
    """Whether these are a model's files, even if some that `read` needs are missing."""
    telling = (_WEIGHTS, _SHARDS, "pytorch_model.bin")
    is_native_file = _WEIGHTS in files and not {"config.json", "tokenizer.json"} & set(files)
    return not is_native_file and any(p + name in files for p in _PLACES for name in telling)


def read(
    name: str, files: Collection[str], fetch: Fetch, limit: int | None
) -> tuple[VectorData, str]:
    """The model's vectors, and which kind of model it is."""
    place = next((p for p in _PLACES if {p + _WEIGHTS, p + _SHARDS} & set(files)), None)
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
    tokenizer = read_text(fetch(f"{place}tokenizer.json"))
    hf_tokenizer.parse_tokenizer(tokenizer)  # before the long download
    try:
        weights = _WEIGHTS
        if place + _WEIGHTS not in files:
            shards = read_json(fetch(place + _SHARDS))["weight_map"]
            weights = Path(shards[_table_key(name, shards)]).name
        tensors = open_tensors(fetch(place + weights))
        key = _table_key(name, tensors.header)
        table, is_static = _token_table(tensors, key), key in _STATIC_TABLES
        rows.check_dim(name, table.shape[1])
        config = read_json(fetch("config.json")) if is_static and "config.json" in files else {}
        normalize = is_static and _normalizes(config, files, fetch)
        record = dict(config.get("wordvane", {}))
        subwords, words = hf_tokenizer.from_tokenizer(tokenizer, table, normalize=normalize)
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise damaged(name, f"its files do not fit together ({error})") from error
    ids = list(words)[:limit]
    matrix = table[: len(ids)] if ids == list(range(len(ids))) else table[ids]
    with np.errstate(invalid="ignore"):  # `assemble` reports such rows
        matrix = unit_rows(matrix) if normalize else matrix
    data = rows.assemble(name, [words[i] for i in ids], matrix, subwords=subwords)
    return dataclasses.replace(data, metadata=record), "model2vec" if is_static else "transformer"


def read_json(path: Path) -> Any:
    return json.loads(read_text(path))


def open_tensors(path: Path) -> TensorFile:
    with closing(walk(path)) as entries:
        entry = next(entries)
        if sniffing.identify(entry) != "native":
            raise sniffing.refusal(entry)
        return read_tensors(entry)


def _table_key(name: str, keys: Collection[str]) -> str:
    found = [key for key in keys if key in _STATIC_TABLES or _INPUT_TABLE.search(key)]
    if not found:
        raise WordvaneError(
            f"{name} has no table of token embeddings under a name that wordvane knows. "
            f"Its tensors are {quoted((key for key in keys if key != '__metadata__'), 5)}."
        )
    return min(found, key=lambda key: ("decoder" in key, len(key)))


def _token_table(tensors: TensorFile, key: str) -> Floats:
    """model2vec may share rows among tokens, and give each token a weight."""
    with np.errstate(over="ignore", invalid="ignore"):
        table = tensors[key].astype(np.float32, copy=False)
        if table.ndim != 2:
            raise ValueError(f"{key} is not a matrix")
        if key == "embeddings" and "mapping" in tensors:
            table = table[tensors["mapping"].ravel()]
        if key == "embeddings" and "weights" in tensors:
            table = table * tensors["weights"].astype(np.float32).reshape(len(table), 1)
    return table


def _normalizes(config: dict[str, Any], files: Collection[str], fetch: Fetch) -> bool:
    if "normalize" in config or "modules.json" not in files:
        return bool(config.get("normalize"))
    return any(module["type"].endswith(".Normalize") for module in read_json(fetch("modules.json")))
