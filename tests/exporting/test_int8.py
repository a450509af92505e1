from pathlib import Path

import numpy as np
import onnx.parser
import onnx_ir
import pytest

from causalnlp.exporting.quantising import quantise
from causalnlp.inference.exported_classifier import open_session


def test_the_largest_int8_product_does_not_overflow():
    """Every input rounds to 255 and every weight to 127, and two such products exceed 16 bits."""
    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["" : 18]>
        sums (float[2, 8, 64] x) => (float[2, 8, 16] y) { y = MatMul(x, w) }
    """)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((64, 16), "f"), "w"))
    small = quantise(onnx_ir.from_proto(model))
    assert "MatMulIntegerToFloat" in [node.op_type for node in small.graph]
    onnx_ir.save(small, "model.onnx")
    session = open_session(Path("model.onnx"), int8=True)
    (sums,) = session.run(None, {"x": np.ones((2, 8, 64), "f")})
    assert sums == pytest.approx(np.full((2, 8, 16), 64))
