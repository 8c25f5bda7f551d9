"""A sentence encoder from the hub or a folder, run by ONNX Runtime with its own pooling."""

import itertools
import os
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from wordvane.distillation import bert
from wordvane.errors import WordvaneError, import_extra
from wordvane.formats.hf_tokenizer import token_ids
from wordvane.formats.model_folder import Folder, Repository, holds_model, open_folder, read_model
from wordvane.io.files import PathLike, read_text
from wordvane.util.arrays import Floats, Integers, unit_rows
from wordvane.vectors.data import VectorData

Step = Callable[[Floats], Floats]

_TOKENS_AT_ONCE = 1024
_ONNX_FILES = ("onnx/model.onnx", "model.onnx")
# From the tokens' vectors of equally long texts to the texts' vectors.
_POOLINGS: dict[str, Step] = {
    "cls": lambda tokens: tokens[:, 0],
    "max": lambda tokens: tokens.max(axis=1),
    "mean": lambda tokens: tokens.mean(axis=1),
    "lasttoken": lambda tokens: tokens[:, -1],
}
_ACTIVATIONS: dict[str, Step] = {"Tanh": np.tanh, "Identity": np.asarray}


class PretrainedTeacher:
    """Called with texts, it gives what sentence-transformers' `encode` would."""

    def __init__(self, address: PathLike, threads: int) -> None:
        folder = open_folder(address)
        if folder is None or (isinstance(folder, Repository) and folder.named_file):
            raise WordvaneError(
                f"The teacher {address} is not a model's folder or a .npy file. A model on the "
                "Hugging Face hub is written hf://owner/name."
            )
        # From its import on, ONNX Runtime would otherwise report its use to Microsoft.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        runtime = import_extra("onnxruntime", "distill")
        if "tokenizer.json" not in folder.files:
            raise _unsupported(folder, "no tokenizer.json")
        self.name, self._original = folder.name, _original(folder)
        self._tokenizer = read_text(folder.fetch("tokenizer.json"))
        modules = list(self._original.settings("modules.json"))[1:]
        self._steps = [_step(module, self._original) for module in modules] or [_POOLINGS["mean"]]
        reading = self._original.settings("sentence_bert_config.json")
        self._lowers = bool(reading.get("do_lower_case"))
        self._limit = reading.get("max_seq_length") or min(
            folder.settings("tokenizer_config.json").get("model_max_length") or 512,
            folder.settings("config.json").get("max_position_embeddings") or 512,
        )
        usage = self._original.settings("config_sentence_transformers.json")
        self._prompt = usage.get("prompts", {}).get(usage.get("default_prompt_name"), "")
        self.max_tokens: int = self._limit - len(self._ids([""])[0])

        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        graph, self._inputs = _graph(folder)
        self._session = runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def input_table(self) -> VectorData:
        if not holds_model(self._original.files):
            raise WordvaneError(
                f"{self.name} has no model.safetensors, so its input table cannot be the start. "
                "Give any static vectors as start= (--start)."
            )
        return read_model(self._original, None)[0]

    def __call__(self, texts: list[str]) -> Floats:
        ids, found = self._ids(texts), dict[int, Floats]()
        by_length = sorted(range(len(ids)), key=lambda at: len(ids[at]))
        # Texts of one length need no padding, which would cost time and have to be masked.
        for length, alike in itertools.groupby(by_length, lambda at: len(ids[at])):
            while batch := list(itertools.islice(alike, 1 + _TOKENS_AT_ONCE // length)):
                inputs = self._inputs(np.array([ids[at] for at in batch], np.int64))
                needed = {each.name: inputs[each.name] for each in self._session.get_inputs()}
                vectors = self._session.run(None, needed)[0]
                for step in self._steps if vectors.ndim == 3 else ():  # else the graph has pooled
                    vectors = step(vectors)
                found |= dict(zip(batch, vectors, strict=True))
        return np.array([found[at] for at in range(len(texts))])

    def _ids(self, texts: list[str]) -> list[list[int]]:
        texts = [(self._prompt + text).strip() for text in texts]
        texts = [text.lower() for text in texts] if self._lowers else texts
        return [
            ids if len(ids) <= self._limit else ids[: self._limit - 1] + ids[-1:]
            for ids in token_ids(self._tokenizer, texts, special=True)
        ]


def _original(folder: Folder) -> Folder:
    """A conversion to ONNX lacks the pooling and the weights, and names where they are."""
    if {"modules.json", "model.safetensors"} & set(folder.files) or "README.md" not in folder.files:
        return folder
    facts = import_extra("huggingface_hub", "distill").metadata_load(folder.fetch("README.md"))
    base = np.ravel((facts or {}).get("base_model") or [])
    return Repository(f"hf://{base[0]}") if len(base) == 1 else folder


def _unsupported(folder: Folder, part: str) -> WordvaneError:
    return WordvaneError(
        f"wordvane cannot run {folder.name}, which has {part}. Give a function as the teacher, "
        f'such as SentenceTransformer("{folder.name}").encode.'
    )


def _graph(folder: Folder) -> tuple[str | bytes, Callable[[Integers], dict[str, Any]]]:
    """The model's ONNX graph, and a function from token ids to the inputs that it may ask for."""
    name = next((name for name in _ONNX_FILES if name in folder.files), None)
    if name is None:
        config = folder.settings("config.json")
        if "model.safetensors" not in folder.files or not bert.is_supported(config):
            raise _unsupported(folder, "no model.onnx, nor a BERT's or MPNet's safetensors")
        model = bert.Bert(config, folder.tensors("model.safetensors"))
        return model.graph(), model.inputs
    for weights in (other for other in folder.files if other.startswith(name)):
        folder.fetch(weights)  # A large model keeps them beside its graph, in model.onnx_data.
    return str(folder.fetch(name)), lambda ids: {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
        "position_ids": np.zeros_like(ids) + np.arange(ids.shape[1]),
    }


def _step(module: dict[str, str], folder: Folder) -> Step:
    """One of the modules that a sentence-transformers model lists after its transformer."""
    kind, path = module["type"].rpartition(".")[2], module["path"]
    config, weights = folder.settings(f"{path}/config.json"), f"{path}/model.safetensors"
    # Earlier versions name a pooling by a flag, such as pooling_mode_mean_tokens.
    flags = (key for key, is_on in config.items() if key.startswith("pooling_mode_") and is_on)
    pooling = config.get("pooling_mode") or re.sub("pooling_mode_|_tokens?", "", "+".join(flags))
    activation = _ACTIVATIONS.get(config.get("activation_function", "").rpartition(".")[2])
    if kind == "Normalize":
        return unit_rows
    if kind == "Pooling" and str(pooling) in _POOLINGS and config.get("include_prompt", True):
        return _POOLINGS[pooling]
    if kind == "Dense" and activation and weights in folder.files:
        tensors = folder.tensors(weights)
        bias = tensors["linear.bias"] if "linear.bias" in tensors else 0  # noqa: SIM401
        return lambda vectors: activation(vectors @ tensors["linear.weight"].T + bias)
    raise _unsupported(folder, f"the module {path} with the settings {config}")
