"""Copies against known origins: edited ORL photos, with boxes given so that no model is needed."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from experiments.export.crawls import FaceTable, face_table, joined, with_copies
from experiments.export.edits import EDITS, edited
from facelib.faces.extract import extract
from facelib.faces.photo import read_photo
from facelib.faces.thumbnail import thumbnail
from facelib.gallery import copies
from facelib.gallery.copies import find_copies

BOX = np.array([10, 24, 72, 76])
NO_POINTS = np.full((5, 2), np.nan)


def table_of(shots, seed=0):
    """Faces from (pixels, box) pairs, whose features are noise and so propose nothing."""
    rows = [(f"{i:064}", *box, *image.shape[1::-1]) for i, (image, box) in enumerate(shots)]
    return FaceTable(
        pd.DataFrame(rows, columns=["sha256", "x", "y", "w", "h", "width", "height"]),
        np.random.default_rng(seed).normal(size=(len(shots), 16)),
        np.full((len(shots), 5, 2), np.nan),
        [thumbnail(image, box, NO_POINTS) for image, box in shots],
    )


def copy_of(shot, edits, seed=0):
    rng = np.random.default_rng(seed)
    content, box = edited(Image.fromarray(shot[0]), shot[1], edits, rng)
    return read_photo(content), (box + rng.uniform(-0.02, 0.02, 4) * box[2]).round().clip(0)


def groups_of(table, **options):
    return find_copies(table.faces, table.X, table.points, table.thumbnails, **options)


@pytest.fixture(scope="module")
def shots(orl):
    """Two photos of each of twenty people."""
    paths = [path for path in orl.paths[200:] if path.stem in ("01", "06")]
    return [(read_photo(path), BOX) for path in paths]


@pytest.mark.parametrize("edit", EDITS)
def test_each_edit_is_found_and_no_other_photo_of_the_person(shots, edit):
    made = [copy_of(shots[row], [edit], row) for row in range(4)]
    groups = groups_of(table_of(shots + made))
    assert groups.tolist() == [0, 1, 2, 3] + [-1] * (len(shots) - 4) + [0, 1, 2, 3]


def test_a_shared_watermark_makes_no_copies(shots):
    marked = [copy_of(shot, ["watermarked"], seed=3) for shot in shots]
    assert (groups_of(table_of(marked)) == -1).all()


def test_two_crowds_of_copies_become_one_group(shots):
    small = copy_of(shots[0], ["resized", "watermarked"])
    table = table_of([shots[0]] * 15 + [small] * 15 + shots[1:])
    table.X[:15], table.X[15:30] = table.X[0], table.X[15]
    assert groups_of(table).tolist() == [0] * 30 + [-1] * (len(shots) - 1)


def test_equal_features_do_not_outvote_the_pixels(shots):
    table = table_of(shots)
    table.X[1] = table.X[0]
    assert (groups_of(table) == -1).all()


def test_blank_pictures_and_single_faces_are_no_copies(shots):
    blank = [(np.full((112, 92, 3), level, np.uint8), BOX) for level in (0, 0, 255)]
    assert (groups_of(table_of(blank)) == -1).all()
    assert groups_of(table_of(shots[:1])).tolist() == [-1]


def test_comparisons_grow_with_the_faces_and_none_is_made_twice(shots, monkeypatch):
    calls = []
    compare = copies.compare
    monkeypatch.setattr(copies, "compare", lambda a, b: calls.append(1) or compare(a, b))
    table = table_of([copy_of(shots[0], ["recompressed"], seed) for seed in range(60)] + shots[1:9])
    verdicts = {1: True}
    first = groups_of(table, verdicts=verdicts)
    assert first.tolist() == [0] * 60 + [-1] * 8
    assert len(verdicts) == len(calls) < 2 * len(first)
    calls.clear()
    assert (groups_of(table, verdicts=verdicts) == first).all()
    assert not calls


def test_long_features_of_many_faces_are_searched_in_a_projection(monkeypatch):
    monkeypatch.setattr("facelib.gallery.copies._EXACT_SEARCH", 100)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 512)).repeat(20, axis=0) + 0.8 * rng.normal(size=(600, 512))
    X[590:] = X[:100:10] + 0.1 * rng.normal(size=(10, 512))
    faces = pd.DataFrame(dict.fromkeys([*"xywh", "width", "height"], 9) | {"sha256": [""] * 600})
    with pytest.warns(UserWarning, match="no photo at hand"):
        groups = find_copies(faces, X, np.full((600, 5, 2), np.nan), [b""] * 600)
    assert groups[:100:10].tolist() == groups[590:].tolist() == list(range(10))
    assert (groups >= 0).sum() == 20


def test_a_boundary_limits_the_search_to_pairs_across_it(shots):
    made = [copy_of(shots[row], ["mirrored"]) for row in (0, 2)]
    table = table_of([*shots[:4], *made])
    table.faces["duplicate_group"] = -1
    groups = groups_of(table, boundary=5)
    assert groups.tolist() == [-1, -1, 0, -1, -1, 0]


@pytest.mark.parametrize("dimensions, noise", [(2, 0), (7, 0.01), (128, 0.3)])
def test_without_pixels_it_warns_and_joins_only_nearly_equal_rows(dimensions, noise):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, dimensions)).repeat(60, axis=0) + rng.normal(size=(1200, dimensions))
    X[-1] = X[0] + rng.normal(size=dimensions) * noise
    faces = pd.DataFrame(dict.fromkeys(["x", "y", "w", "h", "width", "height"], [50] * 1200))
    with pytest.warns(UserWarning, match="1,200 of 1,200 faces have no photo at hand"):
        groups = find_copies(
            faces.assign(sha256=""), X, np.full((1200, 5, 2), np.nan), [b""] * 1200
        )
    assert groups[0] == groups[-1] >= 0
    assert (groups >= 0).mean() < 0.03


def test_detected_copies_are_found_even_sideways(orl, sface, tmp_path):
    photos = orl.take(np.arange(200, 398, 10))
    table = with_copies(face_table(photos, extract(photos.paths, sface)), 18, sface, seed=5)
    stream = io.BytesIO()
    Image.fromarray(np.rot90(read_photo(photos.paths[0]))).save(stream, "PNG")
    (tmp_path / "turned.png").write_bytes(stream.getvalue())
    turned = type(photos)("", [tmp_path / "turned.png"], photos.names[:1])
    groups = groups_of(joined(table, face_table(turned, extract(turned.paths, sface))))
    origin = np.append(table.faces["origin"], 0)
    same_group = (groups[:, None] == groups) & (groups >= 0)
    assert not (same_group & (origin[:, None] != origin)).any()
    assert same_group[np.arange(20, len(origin)), origin[20:]].sum() >= 18
    assert same_group[-1, 0]
