"""onnxruntime sessions, with the fastest settings that give the right answer."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from causalnlp.errors import needing_extra, parsing

_CPU = ["CPUExecutionProvider"]
_PRODUCT = """
<ir_version: 8, opset_import: ["" : 17]>
product (uint8[M, K] x, int8[K, N] w) => (int32[M, N] y) { y = MatMulInteger(x, w) }
"""


def open_session(graph: Path, *, int8: bool) -> Any:
    with needing_extra("onnx"):
        import onnxruntime

    # Importing causalnlp turns telemetry off, unless the caller had imported onnxruntime before.
    onnxruntime.disable_telemetry_events()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1  # a run of rows for each core is faster than sharing one
    if int8 and _int8_overflows():  # the safe product takes three times as long
        settings.add_session_config_entry("session.x64quantprecision", "1")
    with parsing(graph, "an ONNX model"):
        return onnxruntime.InferenceSession(
            graph,
            settings,
            providers=_CPU,
            disabled_optimizers=["SkipLayerNormFusion"],  # slower than its parts on a CPU
        )


@cache
def _int8_overflows() -> bool:
    """Return whether int8 products overflow here, as on x86 processors without VNNI."""
    with needing_extra("onnx"):
        import onnx.parser
        import onnxruntime

    graph = onnx.parser.parse_model(_PRODUCT).SerializeToString()
    largest = {"x": np.full((32, 32), 255, np.uint8), "w": np.full((32, 32), 127, np.int8)}
    (sums,) = onnxruntime.InferenceSession(graph, providers=_CPU).run(None, largest)
    return bool((sums != 32 * 255 * 127).any())
