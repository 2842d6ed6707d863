import shutil

import numpy as np
import pytest
from PIL import Image

from facelib.credits import Credit, write_credits
from facelib.files import read_csv
from facelib.gallery.store import load_gallery


@pytest.fixture
def out(tmp_path):
    return tmp_path / "set"


def manifest(out):
    """The manifest, which must list exactly the files in the names' folders."""
    rows = read_csv(out / "manifest.csv", ["file"]).astype(dict.fromkeys("xywh", int))
    assert set(rows["file"]) == {path.relative_to(out).as_posix() for path in out.glob("*/*")}
    return rows


def test_crops_are_the_named_faces_boxes(gallery, photos, out, facelib):
    facelib("export", gallery, "--out", out, "--margin", 0)
    rows, faces = manifest(out), load_gallery(gallery).faces
    assert rows["name"].tolist() == [name for name in faces["name"] if name]
    for row in rows.itertuples():
        box = np.asarray(Image.open(photos / row.photo))[
            row.y : row.y + row.h, row.x : row.x + row.w
        ]
        crop = np.asarray(Image.open(out / row.file).convert("L"), float)
        assert np.abs(crop - box).mean() < 2


def test_whole_photos_are_exact_copies_and_carry_their_credits(gallery, photos, out, facelib):
    credit = Credit("1", "https://example.org/a", "=Author", "CC BY 4.0")
    write_credits(photos / "=1+1", {"02.pgm": credit})
    facelib("clean", photos, "--out", gallery)
    facelib("export", gallery, "--out", out, "--as", "photos")
    rows = manifest(out)
    assert all(
        (out / r.file).read_bytes() == (photos / r.photo).read_bytes() for r in rows.itertuples()
    )
    credited = rows.loc[rows["licence"] != "", ["photo", "source", "author", "licence"]]
    assert credited.to_numpy().tolist() == [["=1+1/02.pgm", credit.source, "=Author", "CC BY 4.0"]]


def test_an_aligned_crop_has_its_points_on_the_frame(sface, gallery, out, facelib):
    from facelib.faces.five_points import FRAME

    facelib("export", gallery, "--out", out, "--as", "aligned", "--size", 224)
    crop = np.asarray(Image.open(out / manifest(out)["file"].iloc[0]))
    assert crop.shape == (224, 224, 3)
    assert np.abs(sface.detect(crop).points[0] - 2 * FRAME).max() < 12


def test_a_second_export_replaces_the_first_and_nothing_else(gallery, photos, out, facelib):
    shutil.copy(photos / "Ada/01.pgm", photos / "Ada/copy.pgm")
    facelib("clean", photos, "--out", gallery)
    facelib("export", gallery, "--out", out)
    everything = manifest(out)
    (out / "notes.txt").write_text("mine")
    side = int(everything[["w", "h"]].min(axis=1).median())
    facelib("export", gallery, "--out", out, "--no-duplicates", "--min-size", side, "--size", 64)
    rows = manifest(out)
    assert everything["sha256"].duplicated().any() and not rows["sha256"].duplicated().any()
    assert len(rows) < len(everything) - 1 and rows[["w", "h"]].min(axis=None) >= side
    assert max(Image.open(out / rows["file"].iloc[0]).size) == 64
    assert (out / "notes.txt").read_text() == "mine"


def test_out_must_be_ours(gallery, photos, facelib):
    for folder in (photos, gallery):
        assert "not an earlier export" in facelib("export", gallery, "--out", folder, code=2).err


def test_an_export_that_was_cleaned_is_not_exported_over(gallery, out, facelib):
    facelib("export", gallery, "--out", out, "--as", "photos")
    facelib("clean", out, "--out", gallery)
    assert "own photos" in facelib("export", gallery, "--out", out, code=2).err


def test_moved_or_changed_photos(gallery, photos, out, facelib, tmp_path):
    (tmp_path / "new").mkdir()
    gallery, photos = (path.rename(tmp_path / "new" / path.name) for path in (gallery, photos))
    facelib("export", gallery, "--out", out)
    before = manifest(out)
    photos = photos.rename(tmp_path / "elsewhere")
    assert "--photos" in facelib("export", gallery, "--out", out, code=2).err
    assert manifest(out).equals(before)
    (photos / before["photo"].iloc[0]).write_bytes(b"another photo")
    assert "has changed" in facelib("export", gallery, "--out", out, "--photos", photos).err
    assert manifest(out)["photo"].tolist() == before["photo"].tolist()[1:]
