"""A BERT encoder as an ONNX graph, built straight from its stored int8 weights.

The graph takes one window with no padding. Activations are quantised by that window's own range,
so a result cannot depend on a batch, and no calibration data has to be stored.
"""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from bioner_core.models.quantisation import SCALE, SHAPES_TENSOR, Array, Tensors
from bioner_core.models.subwords import SHAPE_BITS, SHAPE_COUNT

_FUSED = "com.microsoft"


def is_supported(config: dict[str, Any]) -> bool:
    return (
        config["model_type"] == "bert"
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def build_graph(config: dict[str, Any], weights: Tensors) -> bytes:
    """From `ids`, `shapes`, `texts` and `positions`, each [1, length], to a vector for each."""
    graph = _Graph(config, weights)
    hidden = graph.embeddings()
    for index in range(config["num_hidden_layers"]):
        hidden = graph.layer(hidden, f"encoder.layer.{index}")
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "length"])
        for name in ("ids", "shapes", "texts", "positions")
    ]
    output = helper.make_tensor_value_info(hidden, TensorProto.FLOAT, None)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)],
        ir_version=9,
    )
    serialised: bytes = model.SerializeToString()
    return serialised


class _Graph:
    def __init__(self, config: dict[str, Any], weights: Tensors) -> None:
        self._config, self._weights = config, weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def embeddings(self) -> str:
        table = self._weights["embeddings.word_embeddings.weight"]
        scales = self._weights["embeddings.word_embeddings.weight" + SCALE][:, None]
        words = self._node("Cast", self._node("Gather", table, "ids"), to=TensorProto.FLOAT)
        words = self._node("Mul", words, self._node("Gather", scales, "ids"))
        words = self._node("Add", words, self._shape_vectors())
        placed = self._node(
            "Add",
            self._node(
                "Gather", self._weights["embeddings.position_embeddings.weight"], "positions"
            ),
            self._node("Gather", self._weights["embeddings.token_type_embeddings.weight"], "texts"),
        )
        return self._normalised_sum(words, placed, "embeddings.LayerNorm")

    def _shape_vectors(self) -> str:
        """The row of each piece's shape, plus a row for each of its marks from the name lists."""
        shape_rows, mark_rows = np.split(self._weights[SHAPES_TENSOR], [SHAPE_COUNT])
        shapes = self._node("BitwiseAnd", "shapes", np.array([2**SHAPE_BITS - 1]))
        vectors = self._node("Gather", shape_rows, shapes)
        if not len(mark_rows):
            return vectors
        column = self._node("Unsqueeze", "shapes", np.array([2]))
        bits = self._node("BitwiseAnd", column, 2 ** (SHAPE_BITS + np.arange(len(mark_rows))))
        marks = self._node("Cast", self._node("Sign", bits), to=TensorProto.FLOAT)
        return self._node("Add", vectors, self._node("MatMul", marks, mark_rows))

    def layer(self, hidden: str, name: str) -> str:
        parts = [
            self._linear(hidden, f"{name}.attention.self.{p}") for p in ("query", "key", "value")
        ]
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *parts, num_heads=heads, domain=_FUSED)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        hidden = self._normalised_sum(attended, hidden, f"{name}.attention.output.LayerNorm")
        # The tanh form is within 0.001 of the exact one, far below int8's rounding, and quicker.
        wide = self._linear(hidden, f"{name}.intermediate.dense")
        narrow = self._linear(self._node("FastGelu", wide, domain=_FUSED), f"{name}.output.dense")
        return self._normalised_sum(narrow, hidden, f"{name}.output.LayerNorm")

    def _linear(self, hidden: str, name: str) -> str:
        weight, scale, bias = (
            self._weights[name + part] for part in (".weight", ".weight" + SCALE, ".bias")
        )
        return self._node("DynamicQuantizeMatMul", hidden, weight.T, scale, "", bias, domain=_FUSED)

    def _normalised_sum(self, first: str, second: str, name: str) -> str:
        """Layer normalisation of their sum, by InstanceNormalization, which runs faster."""
        width, epsilon = self._config["hidden_size"], self._config["layer_norm_eps"]
        rows = self._node("Reshape", self._node("Add", first, second), np.array([-1, 1, width]))
        one, zero = np.ones(1, np.float32), np.zeros(1, np.float32)
        rows = self._node("InstanceNormalization", rows, one, zero, epsilon=epsilon)
        rows = self._node("Reshape", rows, np.array([1, -1, width]))
        scaled = self._node("Mul", rows, self._weights[f"{name}.weight"])
        return self._node("Add", scaled, self._weights[f"{name}.bias"])

    def _node(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name
