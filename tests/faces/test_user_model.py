import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from facelib.errors import InputError
from facelib.faces.pipelines import Prepared
from facelib.faces.user_model import UserModel

CROP = (np.random.default_rng(1).integers(256, size=(112, 112, 3)) // [1, 2, 4]).astype(np.uint8)


def write(path, *, seed=0, scaling=(), **saving):
    """A projection of the pixels, after some steps of scaling. Returns what it should give."""
    weights = np.random.default_rng(seed).normal(size=(3 * 112 * 112, 4)).astype("f4")
    arrays = {"weights": weights} | {f"by{i}": np.float32(by) for i, (_, by) in enumerate(scaling)}
    nodes = [
        helper.make_node(op, [f"x{i}", f"by{i}"], [f"x{i + 1}"])
        for i, (op, _) in enumerate(scaling)
    ]
    nodes += [
        helper.make_node("Flatten", [f"x{len(scaling)}"], ["flat"]),
        helper.make_node("MatMul", ["flat", "weights"], ["out"]),
    ]
    graph = helper.make_graph(
        nodes,
        "model",
        [helper.make_tensor_value_info("x0", TensorProto.FLOAT, ["N", 3, 112, 112])],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(array), name) for name, array in arrays.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, path, **saving)
    vector = (CROP - 127.5).transpose(2, 0, 1).ravel() @ weights
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize(
    "scaling",
    [(), [("Sub", 127.5), ("Mul", 1 / 128)], [("Sub", 127.5), ("Div", 128)], [("Mul", 2)]],
)
def test_the_pixels_are_scaled_once(tmp_path, scaling):
    expected = write(tmp_path / "m.onnx", scaling=scaling)
    np.testing.assert_allclose(UserModel.open(tmp_path / "m.onnx").embed(CROP), expected, atol=1e-4)


def test_the_file_s_name_asks_for_blue_first(tmp_path):
    expected = write(tmp_path / "m.onnx")
    write(tmp_path / "m.bgr.onnx")
    rgb, bgr = (UserModel.open(tmp_path / name) for name in ("m.onnx", "m.bgr.onnx"))
    np.testing.assert_allclose(bgr.embed(CROP[..., ::-1]), expected, atol=1e-4)
    assert rgb.sha256 == bgr.sha256 and not Prepared(bgr).compares_with(rgb.key)


def test_new_weights_beside_a_model_are_another_model(tmp_path):
    path, data, models = tmp_path / "m.onnx", tmp_path / "m.onnx.data", []
    for seed in (0, 1):
        expected = write(path, seed=seed, save_as_external_data=True, location=data.name)
        models.append(UserModel.open(path))
        np.testing.assert_allclose(models[-1].embed(CROP), expected, atol=1e-4)
        data.unlink()
    old, new = models
    assert old.sha256 == new.sha256 and not Prepared(new).compares_with(old.key)
    assert Prepared(new).compares_with(f"onnx revision=1 model={new.sha256}")  # Release 1.1's.
    with pytest.raises(InputError, match=r"m\.onnx\.data"):
        UserModel.open(path)
