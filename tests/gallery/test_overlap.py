"""Two galleries that share a known person under other names, and known photos."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageOps

from facelib import clean_photos, open_gallery
from facelib.clean.scale import Scale
from facelib.errors import InputError
from facelib.gallery.overlap import match_people

SHARED_PHOTOS = [["Ada/stranger.pgm", "C/same.pgm"], ["李明/02.pgm", "B/mirrored.jpg"]]


@pytest.fixture
def other(sface, tmp_path, orl_root, photos):
    """Three new photos of Ada as A, two other people, and two photos from the first gallery."""
    root = tmp_path / "others"
    for name, person in {"A": "s01", "B": "s21", "C": "s22"}.items():
        (root / name).mkdir(parents=True)
        for number in (8, 9, 10):
            shutil.copy(orl_root / person / f"{number:02}.pgm", root / name)
    shutil.copy(photos / "Ada/stranger.pgm", root / "C/same.pgm")
    ImageOps.mirror(Image.open(photos / "李明/02.pgm")).resize((69, 84)).save(
        root / "B/mirrored.jpg"
    )
    return clean_photos(root, tmp_path / "other")


def test_shared_people_and_photos_are_listed_and_left_out(gallery, other, facelib, tmp_path):
    found = open_gallery(gallery).overlap(other)
    assert found.people[["name", "other_name", "other_faces"]].values.tolist() == [["Ada", "A", 3]]
    assert found.photos[["photo", "other_photo"]].values.tolist() == SHARED_PHOTOS
    assert "1 of the people and 2 of the photos" in repr(found)
    assert other.overlap(gallery).photos["other_photo"].nunique() == 2

    table = pd.read_csv(io.StringIO(facelib("overlap", gallery, other.folder).out))
    assert table["shared"].tolist() == ["person", "photo", "photo"]
    facelib("export", gallery, "--out", tmp_path / "set", "--exclude", other.folder)
    kept = pd.read_csv(tmp_path / "set/manifest.csv")
    faces = open_gallery(gallery).faces
    expected = faces[~faces["name"].isin(["Ada", ""]) & (faces["photo"] != "李明/02.pgm")]
    assert kept["sha256"].tolist() == expected["sha256"].tolist()


def of_embeddings(folder, people, seed, dimensions=64):
    """Five faces of each of these people, without photos. Every such gallery has the same paths."""
    centres = np.random.default_rng(0).normal(size=(99, dimensions))[people].repeat(5, axis=0)
    X = centres + 0.7 * np.random.default_rng(seed).normal(size=centres.shape)
    table = pd.DataFrame({"name": [f"n{row // 5}" for row in range(len(X))], "x": 0, "y": 0})
    table = table.assign(photo=table.index.astype(str) + ".jpg", w=50, h=50)
    return clean_photos(table, folder, embeddings=X)


@pytest.mark.filterwarnings("ignore:.*at hand")
def test_embeddings_share_people_but_no_photo_by_its_path_alone(tmp_path):
    ours = of_embeddings(tmp_path / "a", range(30), 1)
    found = ours.overlap(of_embeddings(tmp_path / "b", range(27, 60), 2))
    pairs = sorted(found.people[["name", "other_name"]].values.tolist())
    assert pairs == [["n27", "n0"], ["n28", "n1"], ["n29", "n2"]]
    assert found.photos.empty
    with pytest.raises(InputError, match=r"different models .*dimensions=64 and .*dimensions=32"):
        ours.overlap(of_embeddings(tmp_path / "c", range(30), 1, dimensions=32))


@pytest.mark.filterwarnings("ignore:.*at hand")
def test_someone_without_a_name_in_the_other_gallery_is_shared_too(tmp_path):
    ours = of_embeddings(tmp_path / "a", range(30), 1)
    theirs = of_embeddings(tmp_path / "b", range(28, 60), 2)
    theirs.correct(theirs.faces.query("name == 'n0'"), "")
    people = ours.overlap(theirs).people
    assert people[["name", "other_name"]].values.tolist() == [["n29", "n1"], ["n28", ""]]


def test_many_copies_give_a_row_each_and_not_one_for_each_pair(tmp_path, photos, features):
    for number in range(12):
        Image.open(photos / "Ada/01.pgm").save(photos / f"Ada/f{number}.jpg", quality=80 + number)
    gallery = clean_photos(photos, tmp_path / "frames", features=features)
    found, count = gallery.overlap(gallery).photos, gallery.faces["photo"].nunique()
    assert found["photo"].nunique() == found["other_photo"].nunique() == count
    assert len(found) < count + 3 * 13


def test_different_models_are_refused(sface, gallery, photos, facelib, tmp_path):
    faces = open_gallery(gallery).faces.assign(photo=lambda f: f"{photos}/" + f["photo"])
    table, X = faces[["photo", "name", *"xywh"]], open_gallery(gallery).embeddings
    ours = clean_photos(table, tmp_path / "a", embeddings=X)
    assert "different models (sface and" in facelib("overlap", gallery, ours.folder, code=2).err
    with pytest.raises(InputError, match="the same faces have other embeddings"):
        ours.overlap(clean_photos(table, tmp_path / "b", embeddings=X[:, ::-1]))


def test_a_second_name_is_listed_for_an_alias_but_not_for_a_look_alike():
    scale = Scale(np.zeros(2), other_mean=0, other_sd=0.1, same_mean=1, same_sd=0.1)
    cosines = np.array([0.99, 0.9, 0.72, 1.0])
    others = np.column_stack([cosines, np.sqrt(1 - cosines**2)])
    names = np.array(["herself", "alias", "look-alike", ""])
    people = match_people(np.array(["Ada"]), np.array([[1.0, 0]]), names, others, scale)
    assert people[["other_name", "similarity"]].values.tolist() == [
        ["herself", 0.99],
        ["alias", 0.9],
    ]
