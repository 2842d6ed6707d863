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
        elif node.op_type == "Reshape" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]].reshape(weights[node.input[1]])
        else:
            nodes.append(node)
    nodes = _without_prelu(nodes, weights)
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


def _without_prelu(
    nodes: list[onnx.NodeProto], weights: dict[str, np.ndarray]
) -> list[onnx.NodeProto]:
    """SFace's chain of Conv, BatchNormalization and PRelu, in operators that the runtime fuses.

    PRelu(x) = (1 - a) (Relu(x) + x a / (1 - a)), and the next layer's weights take the 1 - a.
    """
    layers = [i for i, node in enumerate(nodes) if node.op_type == "PRelu"]
    if not layers:
        return nodes
    chain, pending = [], np.ones(3)
    for i in layers:
        conv, norm, prelu = nodes[i - 2 : i + 1]
        kernel, bias = _folded(conv, norm, pending, weights)
        slope = weights[prelu.input[1]].ravel().astype(float)
        chain += _layer(conv, prelu.output[0], kernel, bias, slope / (1 - slope), weights)
        pending = 1 - slope
    last = chain[-1].output[0]
    chain[-1].output[0] = f"{last}/sum"
    weights[f"{last}/pending"] = pending.reshape(-1, 1, 1).astype(np.float32)
    chain.append(helper.make_node("Mul", [f"{last}/sum", f"{last}/pending"], [last]))
    return [*nodes[: layers[0] - 2], *chain, *nodes[layers[-1] + 1 :]]


def _folded(
    conv: onnx.NodeProto, norm: onnx.NodeProto, pending: np.ndarray, weights: dict[str, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The kernel and bias that scale the input's channels, convolve and normalise."""
    kernel = weights[conv.input[1]]
    gain, shift, mean, variance = (weights[name] for name in norm.input[1:])
    gain = gain / np.sqrt(variance + helper.get_node_attr_value(norm, "epsilon"))
    per_input = pending.reshape(-1, kernel.shape[1], 1, 1)
    return kernel * per_input * gain.reshape(-1, 1, 1, 1), shift - gain * mean


def _layer(
    conv: onnx.NodeProto,
    y: str,
    kernel: np.ndarray,
    bias: np.ndarray,
    ratio: np.ndarray,
    weights: dict[str, np.ndarray],
) -> list[onnx.NodeProto]:
    """The nodes of y = Relu(x) + ratio x, where x is the convolution's output."""

    def convolve(source: str, output: str, *arrays: np.ndarray) -> onnx.NodeProto:
        named = {f"{output}/{i}": array.astype(np.float32) for i, array in enumerate(arrays)}
        weights.update(named)
        return helper.make_node("Conv", [source, *named], [output])

    x = convolve(conv.input[0], f"{y}/x", kernel, bias)
    x.attribute.extend(conv.attribute)
    column = ratio.reshape(-1, 1, 1, 1)
    if kernel.shape[1] == 1:
        # To convolve each channel alone a second time is cheaper than two more passes over x.
        linear = convolve(conv.input[0], f"{y}/linear", column * kernel, ratio * bias)
        linear.attribute.extend(conv.attribute)
    else:
        linear = convolve(f"{y}/x", f"{y}/linear", column)
        linear.attribute.append(helper.make_attribute("group", len(ratio)))
    relu = helper.make_node("Relu", [f"{y}/x"], [f"{y}/relu"])
    return [x, relu, linear, helper.make_node("Add", [f"{y}/linear", f"{y}/relu"], [y])]
