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

Weights = dict[str, np.ndarray]


@cache
def yunet(path: Path) -> onnxruntime.InferenceSession:
    """YuNet, for an input of any size. Like every session here, it is made once in a process.

    It gives a (1, 16, rows, columns) map per stride: two logits, the box and the five points.
    """
    model = onnx.load(path)
    nodes, weights = _unpacked(model)
    source = {node.output[0]: node for node in nodes}
    lasts = [source[output.name] for output in model.graph.output]
    for i in range(len(lasts)):
        while lasts[i].op_type != "Conv":
            lasts[i] = source[lasts[i].input[0]]
    firsts = [source[node.input[0]] for node in lasts]
    nodes = nodes[: min(map(nodes.index, firsts))]
    for level in range(3):
        # The runtime works on 16 channels at once, so the four heads together cost as much as one.
        first, last = (_joined(heads[level::3], weights) for heads in (firsts, lasts))
        next(attribute for attribute in last.attribute if attribute.name == "group").i = 16
        nodes += [first, last]
    outputs = [node.output[0] for node in lasts[:3]]
    return _session(model, nodes, weights, "input", [1, 3, "height", "width"], outputs)


def _joined(convolutions: list[onnx.NodeProto], weights: Weights) -> onnx.NodeProto:
    """The first of some convolutions, widened to give the channels of them all."""
    for i in (1, 2):
        parts = [weights[node.input[i]] for node in convolutions]
        weights[convolutions[0].input[i]] = np.concatenate(parts)
    return convolutions[0]


@cache
def sface(path: Path) -> tuple[onnxruntime.InferenceSession, onnxruntime.InferenceSession]:
    """SFace's convolutions, for one face, and its last layer, for many.

    The last layer holds most of the weights, and reading them costs the same for 1 face as for 10.
    """
    model = onnx.load(path)
    nodes, weights = _unpacked(model)
    nodes = _without_prelu(nodes, weights)
    cut = [node.op_type for node in nodes].index("Gemm")
    flat, output = nodes[cut].input[0], model.graph.output[0].name
    return (
        _session(model, nodes[:cut], weights, "data", [1, 3, 112, 112], [flat]),
        _session(model, nodes[cut:], weights, flat, ["faces", "numbers"], [output]),
    )


def _unpacked(model: onnx.ModelProto) -> tuple[list[onnx.NodeProto], Weights]:
    """The model's weights as floats, and the nodes that are left to run."""
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    nodes = []
    for node in model.graph.node:
        if node.op_type == "DequantizeLinear":
            weights[node.output[0]] = _dequantized(node, weights)
        elif node.op_type == "Reshape" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]].reshape(weights[node.input[1]])
        else:
            nodes.append(node)
    return nodes, weights


def _session(
    model: onnx.ModelProto,
    nodes: list[onnx.NodeProto],
    weights: Weights,
    source: str,
    shape: list[int | str],
    outputs: list[str],
) -> onnxruntime.InferenceSession:
    """Run these nodes of a model on one thread."""
    used = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        model.graph.name,
        [helper.make_tensor_value_info(source, onnx.TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(array, name) for name, array in weights.items() if name in used],
    )
    part = helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # It would keep a plan for every size of input.
    options.enable_mem_pattern = all(isinstance(side, int) for side in shape)
    return onnxruntime.InferenceSession(
        part.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )


def _dequantized(node: onnx.NodeProto, weights: Weights) -> np.ndarray:
    values, scale, zero = (weights[name] for name in node.input)
    attributes = {attribute.name: attribute.i for attribute in node.attribute}
    axis = attributes.get("axis", 1) if values.ndim > 1 else 0
    block = np.arange(values.shape[axis]) // attributes["block_size"]
    return (values.astype(np.float32) - zero.take(block, axis)) * scale.take(block, axis)


def _without_prelu(nodes: list[onnx.NodeProto], weights: Weights) -> list[onnx.NodeProto]:
    """SFace's chain of Conv, BatchNormalization and PRelu, in operators that the runtime fuses.

    PRelu(x) = (1 - a) (Relu(x) + x a / (1 - a)), and the next layer's weights take the 1 - a.
    """
    layers = [i for i, node in enumerate(nodes) if node.op_type == "PRelu"]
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
    conv: onnx.NodeProto, norm: onnx.NodeProto, pending: np.ndarray, weights: Weights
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
    weights: Weights,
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
