"""An ONNX graph for a model that is published without one: BERT, RoBERTa, XLM-R or MPNet."""

import re
from typing import Any

import numpy as np

from wordvane.errors import import_extra
from wordvane.io.safetensors_io import TensorFile
from wordvane.util.arrays import Floats, Integers

_TYPES = ("bert", "roberta", "xlm-roberta", "camembert", "mpnet")
# Other spellings of the weights' names, and BERT's.
_RENAMED = {
    r"^(bert|roberta|mpnet)\.": "",
    r"gamma$": "weight",
    r"beta$": "bias",
    r"attn\.q\.": "self.query.",
    r"attn\.k\.": "self.key.",
    r"attn\.v\.": "self.value.",
    r"attn\.o\.": "output.dense.",
    r"attention\.LayerNorm": "attention.output.LayerNorm",
}
_DISTANCE_BIAS = "encoder.relative_attention_bias.weight"


def is_supported(config: dict[str, Any]) -> bool:
    is_absolute = config.get("position_embedding_type", "absolute") == "absolute"
    return config.get("model_type") in _TYPES and config.get("hidden_act") == "gelu" and is_absolute


class Bert:
    """The layers are the graph. The lookups before them are made in NumPy, by `inputs`."""

    def __init__(self, config: dict[str, Any], tensors: TensorFile) -> None:
        self._config, self._weights = config, {}
        for stored in tensors.header.keys() - {"__metadata__"}:
            name = stored
            for pattern, usual in _RENAMED.items():
                name = re.sub(pattern, usual, name)
            self._weights[name] = tensors[stored].astype(np.float32, copy=False)

    def inputs(self, ids: Integers) -> dict[str, Floats]:
        config, weights, length = self._config, self._weights, ids.shape[1]
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        tokens = weights["embeddings.word_embeddings.weight"][ids]
        tokens += weights["embeddings.position_embeddings.weight"][first : first + length]
        if _DISTANCE_BIAS in weights:
            bias = weights[_DISTANCE_BIAS][_distance_buckets(length)].transpose(2, 0, 1)[None]
            return {"tokens": tokens, "bias": np.ascontiguousarray(bias)}
        return {"tokens": tokens + weights["embeddings.token_type_embeddings.weight"][0]}

    def graph(self) -> bytes:
        onnx, config = import_extra("onnx", "distill"), self._config
        helper, nodes, constants = onnx.helper, list[Any](), []

        def node(operator: str, *inputs: str, **attributes: Any) -> str:
            nodes.append(helper.make_node(operator, inputs, [f"n{len(nodes)}"], **attributes))
            return nodes[-1].output[0]

        def weight(name: str) -> str:
            constants.append(onnx.numpy_helper.from_array(self._weights[name].T, name))
            return name

        def dense(x: str, name: str) -> str:
            return node("Add", node("MatMul", x, weight(f"{name}.weight")), weight(f"{name}.bias"))

        def norm(x: str, name: str) -> str:
            scale, shift = (weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
            return node("LayerNormalization", x, scale, shift, epsilon=config["layer_norm_eps"])

        def added(x: str, change: str, name: str) -> str:
            return norm(node("Add", x, dense(change, f"{name}.dense")), name)

        bias = ["bias"] if _DISTANCE_BIAS in self._weights else []
        heads = dict.fromkeys(["q_num_heads", "kv_num_heads"], config["num_attention_heads"])
        x = norm("tokens", "embeddings")
        for layer in (f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])):
            parts = [dense(x, f"{layer}.attention.self.{p}") for p in ("query", "key", "value")]
            x = added(x, node("Attention", *parts, *bias, **heads), f"{layer}.attention.output")
            x = added(x, node("Gelu", dense(x, f"{layer}.intermediate.dense")), f"{layer}.output")
        *inputs, output = (
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            for name in ["tokens", *bias, x]
        )
        graph = helper.make_graph(nodes, "bert", inputs, [output], constants)
        opsets = [helper.make_opsetid("", 23)]  # the first with Attention
        return helper.make_model(graph, opset_imports=opsets, ir_version=11).SerializeToString()


def _distance_buckets(length: int) -> Integers:
    """MPNet has 16 buckets each way: one for each distance below 8, then a log scale to 128."""
    offsets = np.arange(length) - np.arange(length)[:, None]
    distances = np.abs(offsets)
    far = 8 + (2 * np.log2(np.maximum(distances, 8) / 8)).astype(int)
    return 16 * (offsets > 0) + np.where(distances < 8, distances, np.minimum(far, 15))
