"""Load the two models into ONNX Runtime, which runs them about twice as fast as OpenCV.

The runtime refuses both files as published, so they are rewritten in memory. The arithmetic is
unchanged, and the tests compare the outputs with OpenCV's.
"""

import os
from functools import cache
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Its official builds report to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime


@cache
def session(path: Path, *, any_size: bool) -> onnxruntime.InferenceSession:
    """A one-thread session, made once in each process."""
    model = onnx.load(path)
    graph = model.graph
    del graph.input[1:]  # SFace lists its weights as inputs.
    del graph.value_info[:]
    if any_size:
        for axis, name in ((2, "height"), (3, "width")):
            graph.input[0].type.tensor_type.shape.dim[axis].dim_param = name
        for output in graph.output:
            output.type.tensor_type.ClearField("shape")

    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type == "DequantizeLinear":
            weights[node.output[0]] = _dequantized(node, weights)
        elif node.op_type == "PRelu":
            nodes += _prelu_as_convolutions(node, weights)
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    del graph.node[:], graph.initializer[:]
    graph.node.extend(nodes)
    graph.initializer.extend(numpy_helper.from_array(weights[n], n) for n in weights if n in used)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = not any_size  # It would keep a plan for every photo size.
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )


def _dequantized(node: onnx.NodeProto, weights: dict[str, np.ndarray]) -> np.ndarray:
    values, scale, zero = (weights[name] for name in node.input)
    attributes = {attribute.name: attribute.i for attribute in node.attribute}
    axis = attributes.get("axis", 1) if values.ndim > 1 else 0
    block = np.arange(values.shape[axis]) // attributes["block_size"]
    return (values.astype(np.float32) - zero.take(block, axis)) * scale.take(block, axis)


def _prelu_as_convolutions(
    node: onnx.NodeProto, weights: dict[str, np.ndarray]
) -> list[onnx.NodeProto]:
    """PRelu(x) = a x + (1 - a) Relu(x), which stays in the runtime's fast memory layout."""
    x, y = node.input[0], node.output[0]
    a = weights[node.input[1]].reshape(-1, 1, 1, 1)
    weights[f"{y}/a"], weights[f"{y}/b"] = a, 1 - a
    return [
        helper.make_node("Relu", [x], [f"{y}/relu"]),
        helper.make_node("Conv", [x, f"{y}/a"], [f"{y}/linear"], group=len(a)),
        helper.make_node("Conv", [f"{y}/relu", f"{y}/b"], [f"{y}/bent"], group=len(a)),
        helper.make_node("Add", [f"{y}/linear", f"{y}/bent"], [y]),
    ]
