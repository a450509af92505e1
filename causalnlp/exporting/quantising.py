"""Int8 weights and products for an ONNX graph.

Each token's activations get their own scale. onnxruntime's own quantiser takes one for the whole
batch, which doubles the error and makes a row's answer depend on the rows beside it.
"""

from typing import Any

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray
from onnx_ir.passes.common import NameFixPass, RemoveUnusedNodesPass

_ONNXRUNTIME = "com.microsoft"


def quantise(model: ir.Model) -> ir.Model:
    """Quantise the encoders' linear layers and embeddings in place. Heads stay in float32."""
    quantiser = _Quantiser(model.graph)
    for node in list(model.graph):
        if len(node.inputs) < 2:
            continue
        first, second = node.inputs[0], node.inputs[1]
        if first is None or second is None:
            continue
        if node.op_type == "MatMul" and _is_matrix(second) and len(first.shape or ()) == 3:
            quantiser.replace(node, quantiser.product(first, second))
        elif node.op_type == "Gather" and _is_matrix(first) and not node.attributes.get_int("axis"):
            quantiser.replace(node, quantiser.lookup(first, second))
    model.opset_imports[_ONNXRUNTIME] = 1
    return NameFixPass()(RemoveUnusedNodesPass()(model).model).model


def _is_matrix(value: ir.Value) -> bool:
    weights = value.const_value
    return weights is not None and len(weights.shape) == 2 and weights.dtype == ir.DataType.FLOAT


def _to_int8(value: ir.Value, axis: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the weights as integers from -127 to 127, and the scales that restore them."""
    assert value.const_value is not None
    weights = value.const_value.numpy()
    scales = np.abs(weights).max(axis=axis, keepdims=True).clip(min=1e-12) / 127
    return np.round(weights / scales).astype(np.int8), scales


class _Quantiser:
    def __init__(self, graph: ir.Graph) -> None:
        self._graph, self._new_nodes = graph, list[ir.Node]()
        self._quantised_inputs: dict[ir.Value, tuple[ir.Value, ir.Value]] = {}
        self._step = self._constant(np.float32(1 / 127))
        self._zero = self._constant(np.uint8(128))
        self._epsilon = self._constant(np.float32(1e-12))
        self._last_axis = self._constant(np.array([-1], np.int64))

    def product(self, x: ir.Value, weights: ir.Value) -> ir.Value:
        """Build the int8 nodes that compute `x @ weights`, and return their output."""
        if x not in self._quantised_inputs:  # queries, keys and values share it
            largest = self._op("ReduceMax", self._op("Abs", x), self._last_axis)
            largest = self._op("Max", largest, self._epsilon)
            scaled = self._op("Div", x, largest)
            x_int = self._op("QuantizeLinear", scaled, self._step, self._zero)
            self._quantised_inputs[x] = x_int, largest
        x_int, largest = self._quantised_inputs[x]
        matrix, scales = _to_int8(weights, axis=0)
        inputs = x_int, self._constant(matrix), self._step, self._constant(scales[0]), self._zero
        product = self._op("MatMulIntegerToFloat", *inputs, domain=_ONNXRUNTIME)
        return self._op("Mul", product, largest)

    def lookup(self, table: ir.Value, ids: ir.Value) -> ir.Value:
        """Build the nodes that look `ids` up in an int8 table, and return their output."""
        rows, scales = (self._op("Gather", self._constant(a), ids) for a in _to_int8(table, axis=1))
        return self._op("Mul", self._op("Cast", rows, to=ir.DataType.FLOAT), scales)

    def replace(self, node: ir.Node, value: ir.Value) -> None:
        """Replace `node` with the nodes built since the last call, whose output is `value`."""
        old = node.outputs
        ir.convenience.replace_nodes_and_values(
            self._graph, node, [node], self._new_nodes, old, [value]
        )
        self._new_nodes = []

    def _op(self, name: str, *inputs: ir.Value, domain: str = "", **attributes: Any) -> ir.Value:
        self._new_nodes.append(ir.node(name, inputs, attributes, domain=domain))
        return self._new_nodes[-1].outputs[0]

    def _constant(self, array: Any) -> ir.Value:
        name = f"int8_{len(self._graph.initializers)}"
        value = ir.Value(name=name, const_value=ir.tensor(np.asarray(array), name=name))
        self._graph.register_initializer(value)
        return value
