"""An export under the safe rules: the user's edits, lost drives, kills and full disks."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from facelib import clean_photos, open_gallery
from facelib.errors import InputError
from facelib.gallery.export.choose import CONTESTED
from tests.disk_faults import failing_at

RELEASED = Path(__file__).parent / "export1"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "set"


def held(out):
    """Every file that a user or a loader sees, and the record of the split."""
    paths = [*out.rglob("[!.]*"), *out.glob(".facelib-split")]
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in paths if path.is_file()}


def test_an_edited_file_stops_the_export_until_it_is_moved(gallery, out):
    export = open_gallery(gallery).export
    for file in ("README.md", "manifest.csv", export(out)["file"][0]):
        with (out / file).open("ab") as stream:
            stream.write(b"mine")
        before = held(out)
        with pytest.raises(InputError, match=r"has been changed.*move it away"):
            export(out, split=0.3)
        assert held(out) == before
        (out / file).unlink()
        export(out)


def test_a_lost_drive_or_another_gallery_deletes_nothing(gallery, photos, features, out, tmp_path):
    open_gallery(gallery).export(out)
    before = held(out)
    (photos / "Ada").rename(tmp_path / "drive")
    other = clean_photos(photos, tmp_path / "other", features=features)
    with pytest.raises(InputError, match="another gallery"):
        other.export(out)
    (photos / "Ada").symlink_to(tmp_path / "unmounted")
    with pytest.raises(InputError, match="leads nowhere"):
        open_gallery(gallery).export(out)
    assert held(out) == before


def test_new_tags_take_no_face_out_of_an_export_and_move_none(gallery, photos, out):
    def sides():
        return dict(open_gallery(gallery).export(out, split=0.4)[["photo", "split"]].values)

    before = sides()
    for path in sorted(photos.glob("*/*"))[1:]:
        path.write_bytes(path.read_bytes().replace(b"P5\n", b"P5\n# a tag\n", 1))
    assert sides() == before
    clean_photos(photos, gallery)
    assert sides() == before


def test_no_home_path_is_in_any_file(photos, features, out, tmp_path):
    paths = sorted(photos.glob("*/0[1-4].pgm"))
    table = pd.DataFrame({"photo": paths, "name": [path.parent.name for path in paths]})
    gallery = clean_photos(table.assign(source=paths), tmp_path / "gallery", features=features)
    gallery.export(out, kind="photos", split=0.3)
    everything = b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert b"01.pgm" in everything and tmp_path.name.encode() not in everything


def crawl(root, orl_root, **folders):
    for name, people in folders.items():
        (root / name).mkdir(parents=True)
        for person, numbers in people.items():
            for number in numbers:
                shutil.copy(
                    orl_root / f"{person}/{number:02}.pgm", root / name / f"{person}{number}"
                )
    return root


def test_a_contested_name_waits_for_the_user(sface, photos, orl_root, out, tmp_path):
    crawl(photos, orl_root, Owner={"s06": range(1, 7), "s07": range(1, 8)})
    gallery = clean_photos(photos, tmp_path / "gallery")
    rows = gallery.export(out)
    assert "Owner" not in set(rows["name"]) and rows.attrs["names_left_out"] == {"Owner": CONTESTED}
    gallery.correct(gallery.faces.query("photo == 'Owner/s061'"), "Owner", owner=True)
    assert set(gallery.export(out).query("name == 'Owner'")["photo"].str[:9]) == {"Owner/s06"}


def test_a_copied_folder_gets_one_label_and_an_alias_one_side(
    sface, photos, orl_root, out, tmp_path
):
    crawl(photos, orl_root, Copy={"s03": range(1, 7)}, Alias={"s02": range(7, 11)})
    gallery = clean_photos(photos, tmp_path / "gallery")
    assert {"Copy", "=1+1", "Alias"} < set(gallery.faces["name"])
    for seed in range(4):
        rows = gallery.export(out, split=0.5, split_by="people", seed=seed)
        sides = rows.groupby("name")["split"].first()
        assert sides["Alias"] == sides["José O'Neill"] and not rows["sha256"].duplicated().any()


def test_after_a_kill_or_a_full_disk_the_export_is_the_old_or_the_new(gallery, out):
    export, rng = open_gallery(gallery).export, np.random.default_rng(0)
    options, exports = {"split": 0.5, "max_per_name": 3, "size": 16}, []
    export(out)
    (out / "notes.txt").write_text("mine")
    for seed in (0, 1):
        with failing_at(np.inf, "kill") as steps:
            export(out, **options, seed=seed)
        exports.append(held(out))
    changed = []
    # One fault at random in each stretch of a run, which goes on from what the last one left.
    for turn, stop in enumerate((np.arange(10) + rng.random(10)) * len(steps) / 10):
        now = exports.index(held(out))
        with failing_at(stop, ["full disk", "kill"][turn % 2]):
            export(out, **options, seed=1 - now)
        changed.append(exports.index(held(out)) != now)
    assert set(changed) == {False, True}
    export(out, **options, seed=0)
    assert held(out) == exports[0] and not list(out.parent.glob(".*"))


@pytest.fixture
def released(out):
    """The stored export of this gallery."""
    shutil.copytree(RELEASED / "set", out)
    return pd.read_csv(out / "manifest.csv")


def test_a_released_export_is_exported_into_and_keeps_its_sides(sface, gallery, out, released):
    (out / "notes.txt").write_text("mine")
    rows = open_gallery(gallery).export(out, split=0.3, size=32, max_per_name=3)
    assert set(held(out)) == {
        *rows["file"],
        "README.md",
        "manifest.csv",
        ".facelib-split",
        "notes.txt",
    }
    was = dict(zip(released["sha256"], released["file"].str.split("/").str[0], strict=True))
    moved = rows[rows["sha256"].map(was) != rows["split"]]
    # That release split some sittings, whose photos now go together.
    assert len(rows) >= 12 and len(moved) <= 4
    assert not {"Ada", "=1+1", "李明"} & set(moved["name"])


def test_a_released_export_is_kept_from_another_gallery_and_with_its_notes(
    gallery, features, orl_root, out, released, tmp_path
):
    others = crawl(tmp_path / "others", orl_root, A={"s20": (1, 2, 3)}, B={"s21": (1, 2, 3)})
    with pytest.raises(InputError, match="another gallery"):
        clean_photos(others, tmp_path / "other", features=features).export(out)
    with (out / "README.md").open("a") as card:
        card.write("\nCite my paper.\n")
    with pytest.raises(InputError, match=r"README.md has been changed"):
        open_gallery(gallery).export(out)
    assert set(released["file"]) < set(held(out))
