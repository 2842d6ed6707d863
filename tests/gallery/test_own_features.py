"""A user's own ONNX model, or embeddings, get everything that the built-in features get."""

import shutil

import numpy as np
import onnx
import pandas as pd
import pytest
from onnx import TensorProto, helper, numpy_helper

from facelib import clean_photos, find_faces, open_gallery
from facelib.faces.five_points import align
from facelib.faces.photo import read_photo
from facelib.faces.user_model import UserModel


def write_model(path, *, shape=("N", 3, 112, 112), seed=0, flatten=True):
    """Average pooling, then a random projection: simple enough to repeat in NumPy."""
    weights = np.random.default_rng(seed).normal(size=(3 * 14 * 14, 40)).astype("f4")
    nodes = [helper.make_node("AveragePool", ["in"], ["out"], kernel_shape=[8, 8], strides=[8, 8])]
    if flatten:
        nodes[0].output[0] = "pooled"
        nodes += [
            helper.make_node("Flatten", ["pooled"], ["flat"]),
            helper.make_node("MatMul", ["flat", "weights"], ["out"]),
        ]
    graph = helper.make_graph(
        nodes,
        "model",
        [helper.make_tensor_value_info("in", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(weights, "weights")],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path
    )
    return weights


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("batch", ["N", 1, 4])
def test_a_model_gets_rgb_in_insightfaces_convention(tmp_path, batch):
    weights = write_model(tmp_path / "m.onnx", shape=(batch, 3, 112, 112))
    crop = np.random.default_rng(1).integers(256, size=(112, 112, 3)) // [1, 2, 4]
    pooled = ((crop - 127.5) / 127.5).reshape(14, 8, 14, 8, 3).mean(axis=(1, 3))
    expected = pooled.transpose(2, 0, 1).ravel() @ weights
    found = UserModel.open(tmp_path / "m.onnx").embed(crop.astype(np.uint8))
    assert np.allclose(found, expected / np.linalg.norm(expected), atol=1e-5)


def test_a_model_cleans_names_and_exports(sface, photos, tmp_path, facelib, monkeypatch):
    write_model(model := tmp_path / "m.onnx")
    monkeypatch.chdir(tmp_path)
    facelib("clean", photos, "--out", "gallery", "--features", "m.onnx")
    monkeypatch.chdir(photos)
    gallery = open_gallery(tmp_path / "gallery")
    crop = align(read_photo(photos / gallery.faces["photo"][0]), gallery.stored.points[0])
    assert np.allclose(gallery.embeddings[0], UserModel.open(model).embed(crop), atol=1e-5)
    assert np.array_equal(find_faces(photos, model)[1], gallery.embeddings)
    answers = (
        gallery.name(gallery.faces["photo"][0]),
        gallery.name(embeddings=gallery.embeddings[:1]),
    )
    assert answers[0][["name", "score"]].equals(answers[1][["name", "score"]])
    assert len(gallery.export(tmp_path / "set", kind="aligned")) >= 25


def test_a_missing_or_changed_model_leaves_the_gallery_whole(sface, photos, tmp_path):
    write_model(model := tmp_path / "m.onnx")
    gallery = clean_photos(photos, tmp_path / "gallery", features=model)
    before, original = contents(gallery.folder), model.rename(tmp_path / "original")
    for cause in ("is missing", "has changed"):
        with pytest.raises(ValueError, match=f"m.onnx, {cause}"):
            gallery.name(photos / "Ada/01.pgm")
        with pytest.raises(ValueError, match=f"m.onnx, {cause}"):
            clean_photos(photos, gallery.folder)
        write_model(model, seed=1)
    assert contents(gallery.folder) == before
    shutil.copy(original, gallery.folder / "m.onnx")
    assert len(gallery.name(photos / "Ada/01.pgm")) == 1
    with pytest.warns(UserWarning, match="described anew"):
        clean_photos(photos, gallery.folder, features=model)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            {"shape": ("N", 112, 112, 3), "flatten": False},
            r"takes floats of shape \[N, 3, 112, 112",
        ),
        ({"shape": (1, 3, 160, 160), "flatten": False}, "takes floats of shape"),
        ({"flatten": False}, "not a vector per face"),
        (None, "not an ONNX model"),
    ],
)
def test_a_model_of_the_wrong_shape_is_explained(tmp_path, options, cause):
    path = tmp_path / "m.onnx"
    path.write_text("version https://git-lfs") if options is None else write_model(path, **options)
    with pytest.raises(ValueError, match=cause):
        UserModel.open(path)


@pytest.fixture
def made_up(tmp_path, monkeypatch):
    """Five names of 12 faces, without their photos. The last face belongs to the first name."""
    monkeypatch.chdir(tmp_path)
    rng, people = np.random.default_rng(0), np.repeat(np.arange(5), 12)
    table = pd.DataFrame({"photo": [f"{i}.pgm" for i in range(60)], "name": people + 100})
    people[-1] = 0
    X = rng.normal(size=(5, 64))[people] + 0.6 * rng.normal(size=(60, 64))
    return table.assign(x=-1.375, y=2, w=60.0, h=70), X


@pytest.mark.filterwarnings("ignore:.*at hand")
def test_embeddings_need_no_model_and_no_photo(made_up, orl_root, facelib, monkeypatch):
    table, X = made_up
    monkeypatch.setenv("FACELIB_MODELS", "nowhere")
    with pytest.warns(UserWarning, match="60 of 60 photos are not at hand"):
        gallery = clean_photos(table, "gallery", embeddings=X)
    assert gallery.changes[["was", "name"]].values.tolist() == [["104", "100"]]
    assert gallery.name(embeddings=X[[0, 20]] + 0.1)["name"].tolist() == ["100", "101"]
    gallery.correct([3], "")
    shutil.copy(orl_root / "s01/01.pgm", "3.pgm")
    table.round().to_csv("faces.csv")
    np.save("X.npy", X)
    facelib("clean", "faces.csv", "--out", "gallery", "--embeddings", "X.npy")
    assert open_gallery("gallery").faces.query("corrected")["photo"].tolist() == ["3.pgm"]
    assert facelib("name", "gallery", "--embeddings", "X.npy").out.splitlines()[1][:8] == "0,1,100,"
    np.save("X.npy", X[::-1])
    said = facelib("clean", "faces.csv", "--out", "gallery", "--embeddings", "X.npy").err
    assert "Nothing has changed" not in said


@pytest.mark.filterwarnings("ignore:.*at hand")
def test_embeddings_that_do_not_match_leave_the_gallery_whole(made_up, orl_root, facelib, tmp_path):
    table, X = made_up
    shutil.copy(orl_root / "s01/01.pgm", "0.pgm")
    gallery = clean_photos(table, "gallery", embeddings=X)
    before = contents(gallery.folder)
    for rows, embeddings, cause in [
        (table, X[1:], "has 59 rows, but the table has 60"),
        (table, X * np.nan, "NaN"),
        (table.drop(columns="w"), X, "column named 'w'"),
        (table.assign(w=0.3), X, "row 0: the box has no width"),
        (table.assign(x=500), X, "does not match 0.pgm"),
        (table.assign(photo="1.pgm"), X, "twice"),
        (table, None, "needs `embeddings`"),
        (tmp_path, X, "this is a folder"),
    ]:
        with pytest.raises(ValueError, match=cause):
            clean_photos(rows, "gallery", embeddings=embeddings)
    with pytest.raises(ValueError, match="has 3 numbers per face, but this gallery's have 64"):
        gallery.name(embeddings=X[:, :3])
    assert "needs --embeddings" in facelib("name", "gallery", "0.pgm", code=2).err
    assert contents(gallery.folder) == before
