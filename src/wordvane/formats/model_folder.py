"""A model's folder, here or on the hub, and the table of token embeddings in it.

The model is model2vec's, a static one of sentence-transformers, or a transformer.
"""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from wordvane.errors import WordvaneError, damaged, import_extra, quoted
from wordvane.formats import hf_tokenizer, rows, sniffing
from wordvane.io.archives import walk
from wordvane.io.files import PathLike, explained, read_text
from wordvane.io.safetensors_io import TensorFile, read_tensors
from wordvane.util.arrays import Floats, unit_rows
from wordvane.vectors.data import VectorData

_REPOSITORY = r"(?:(model|dataset|space)s/)?+([\w.-]+/[\w.-]+)"
_REVISION = r"(refs/(?:pr|convert)/[^/]+|[^/]+)"
_ADDRESS = rf"hf://{_REPOSITORY}(?:@{_REVISION})?(?:/(.*))?"
# A page of the hub's site. Its links to files, which have /resolve/, are read as any URL is.
_PAGE = rf"https://(?:huggingface|hf)\.co/{_REPOSITORY}(?:/(?:tree|blob)/{_REVISION}(?:/(.*))?)?/?"
_WEIGHTS, _SHARDS = "model.safetensors", "model.safetensors.index.json"
_PLACES = ("", "0_StaticEmbedding/", "0_Transformer/")
_STATIC_TABLES = ("embeddings", "embedding.weight")
_INPUT_TABLE = r"(^|\.)((word|tok|token)_embeddings?|wte|shared|embed_(tokens|in))\.weight$"


class Folder:
    def __init__(self, path: PathLike) -> None:
        self._root = Path(path).expanduser()
        self.name = self._root.resolve().name

    @cached_property
    def files(self) -> list[str]:
        """The files' names, to the depth that models use."""
        with explained("read", self._root):
            return _files_in(self._root, "*", "[0-9]_*/*", "onnx/*")

    def fetch(self, file: str) -> Path:
        """Where a file is on this machine."""
        return self._root / file

    def settings(self, file: str) -> Any:
        """The content of a JSON file, which is empty if there is no such file."""
        try:
            return json.loads(read_text(self.fetch(file))) if file in self.files else {}
        except ValueError as error:
            raise WordvaneError(f"{file} of {self.name} is not JSON: {error}.") from error

    def tensors(self, file: str) -> TensorFile:
        with closing(walk(self.fetch(file))) as entries:
            if sniffing.identify(entry := next(entries)) != "native":
                raise sniffing.refusal(entry)
            return read_tensors(entry)


class Repository(Folder):
    """`hf://[datasets/]owner/name[@revision][/path]`, fetched into Hugging Face's own cache."""

    def __init__(self, address: str) -> None:
        if not (found := re.fullmatch(_ADDRESS, address) or re.fullmatch(_PAGE, address)):
            raise WordvaneError(
                f"{address} is not hf://owner/name, as in hf://google-bert/bert-base-uncased."
            )
        kind, self.name, revision, path = (unquote(part or "") for part in found.groups())
        self._where = {"revision": revision or None, "repo_type": kind or None}
        self._hub = import_extra("huggingface_hub", "hub")
        self.named_file, self._folder = path.strip("/"), ""
        # A folder's name may have a dot too, as in v1.5, but then hardly a letter after it.
        if self.named_file and not Path(path).suffix[1:2].isalpha():
            folder = f"{self.named_file}/"
            if any(file.startswith(folder) for file in self._all_files):
                self.named_file, self._folder = "", folder

    @cached_property
    def files(self) -> list[str]:
        inside = (file for file in self._all_files if file.startswith(self._folder))
        return [file.removeprefix(self._folder) for file in inside]

    @cached_property
    def _all_files(self) -> list[str]:
        """The names of the repository's files or, with no connection, of those in the cache."""
        with self._explained():
            try:
                return list(self._hub.list_repo_files(self.name, **self._where))
            except Exception:  # Each version's HTTP client has errors of its own.
                with suppress(OSError):
                    wanted = {"local_files_only": True, "ignore_patterns": "*"} | self._where
                    snapshot = Path(self._hub.snapshot_download(self.name, **wanted))
                    files = _files_in(snapshot, "**/*")
                    # Settings are fetched first, so with nothing else the download never ended.
                    if not all(file.endswith((".json", ".md")) for file in files):
                        return files
                raise

    def fetch(self, file: str) -> Path:
        with self._explained():
            return Path(self._hub.hf_hub_download(self.name, self._folder + file, **self._where))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
                cause = (
                    "the hub has no such model or file, or it is closed to you. Check the name. "
                    "For a private or gated model, run `hf auth login`"
                )
            raise WordvaneError(f"Cannot read hf://{self.name}: {cause}.") from error


def _files_in(root: Path, *patterns: str) -> list[str]:
    paths = (path for pattern in patterns for path in root.glob(pattern))
    return sorted(path.relative_to(root).as_posix() for path in paths if path.is_file())


def open_folder(path: PathLike) -> Folder | None:
    """The folder or repository that `path` names, or None for anything else."""
    address = str(path).partition("?")[0]
    if address.startswith("hf://") or re.fullmatch(_PAGE, address):
        return Repository(address)
    return Folder(path) if str(path) and os.path.isdir(os.path.expanduser(path)) else None


def holds_model(files: Collection[str]) -> bool:
    """Whether these are a model's files, even if some that are needed are missing."""
    telling = (_WEIGHTS, _SHARDS, "pytorch_model.bin")
    is_native_file = _WEIGHTS in files and not {"config.json", "tokenizer.json"} & set(files)
    return not is_native_file and any(p + name in files for p in _PLACES for name in telling)


def read_model(folder: Folder, limit: int | None) -> tuple[VectorData, str]:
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
