"""Stored galleries open for ever, and their corrections survive damage."""

import io
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facelib import clean_photos, open_gallery
from facelib.errors import InputError
from facelib.faces.gist import Gist
from facelib.files import read_csv, write_csv
from facelib.gallery.corrections import FORMAT_1_COLUMNS, read_corrections
from facelib.gallery.store import field_values, load_gallery, salvage_log
from facelib.gallery.thumbnails import cut_thumbnails

OLD = Path(__file__).parent / "format1"
FORMATS = sorted(OLD.parent.glob("format*"))


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(OLD, tmp_path / "old")


@pytest.fixture
def old_table(orl_root):
    faces = open_gallery(OLD).faces
    return pd.DataFrame({"photo": [orl_root / p for p in faces.photo], "name": faces.given_name})


def flip(path, after):
    content = bytearray(path.read_bytes())
    content[content.index(after) + 200] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_stored_gallery_holds_what_its_faces_csv_says(folder):
    before = sorted(folder.iterdir())
    gallery, text = open_gallery(folder), io.StringIO()
    write_csv(gallery.stored.faces_csv, text)
    assert text.getvalue() == (folder / "faces.csv").read_text(encoding="utf-8")
    assert gallery.skipped["photo"].tolist() == ["gone.jpg"]
    assert "Nobody Yet" in set(gallery.findings["name"])
    assert gallery.faces["corrected"].sum() == 3 and "李明" in gallery._repr_html_()
    assert sorted(folder.iterdir()) == before


def test_format_2_keeps_its_merge_and_takes_a_new_correction(tmp_path):
    gallery = open_gallery(shutil.copytree(OLD.with_name("format2"), tmp_path / "gallery"))
    assert sorted(gallery.corrections["action"]) == ["merge", "name", "name", "owner"]
    gallery.withdraw(gallery.corrections.query("action == 'owner'"))
    assert set(gallery.withdraw("Ada")["was"]) == {"Ada L"}


@pytest.mark.parametrize(
    ("sample", "changed"), [("rejected-copy", [["Ann", ""]]), ("two-renames", [["Di", "Ann"]] * 3)]
)
def test_format_2_opens_with_what_its_user_said(sample, changed):
    gallery = open_gallery(OLD.with_name("format2") / sample)
    assert gallery.changes[["was", "name"]].values.tolist() == changed


def open_to_others(folder):
    paths = [*folder.glob("[grt]*"), *folder.glob("review-files/*")]
    return [path for path in paths if path.stat().st_mode & 0o77]


def test_format_2_keeps_its_thumbnails_and_is_private_once_opened(tmp_path, orl_root):
    folder = shutil.copytree(OLD.with_name("format2") / "with-page", tmp_path / "gallery")
    for path in folder.rglob("*"):
        path.chmod(0o755)
    gallery = open_gallery(folder)
    identity, thumbnails = gallery.stored.identity, gallery.thumbnails(range(len(gallery.faces)))
    assert thumbnails == cut_thumbnails(gallery.faces, orl_root).tolist()
    assert not open_to_others(folder)
    assert len(gallery.withdraw("Eve")) == 5 and not open_to_others(folder)
    shutil.rmtree(folder / "review-files")
    again = open_gallery(folder)
    assert again.thumbnails(range(len(thumbnails))) == thumbnails
    assert again.stored.identity == identity and len(again.corrections) == 1


def test_names_typed_into_the_faces_csv_of_an_earlier_release_are_kept(old):
    text = (old / "faces.csv").read_text("utf-8").replace("Ada,Ada", "Ada,Typed", 1)
    (old / "faces.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=r"faces\.csv has been edited"):
        open_gallery(old).correct("Ada", "Eve")
    assert (old / "faces.csv").read_text("utf-8") == text


def test_format_3_keeps_its_swapped_names_and_its_unticked_face(tmp_path):
    gallery = open_gallery(shutil.copytree(OLD.with_name("format3"), tmp_path / "gallery"))
    assert sorted(gallery.corrections["action"]) == ["merge"] * 3 + ["name"] * 3 + ["not"]
    assert all(gallery.thumbnails(range(len(gallery.faces))))
    assert gallery.correct(gallery.faces.query("corrected and name == ''"), "").empty
    assert set(map(tuple, gallery.withdraw("Bob")[["was", "name"]].values)) == {("Bob", "Third")}


def test_format_1_names_faces_without_its_photos(sface, orl_root):
    gallery = open_gallery(OLD)
    assert gallery.name(embeddings=gallery.embeddings[-3:])["name"].tolist() == ["", "李明", "Ada"]
    assert gallery.name(orl_root / "s01/09.pgm")["name"].tolist() == ["Ada"]


def test_the_first_corrections_file_still_matches():
    gallery, rows = open_gallery(OLD), read_corrections(OLD / "corrections.csv")
    stored = gallery.corrections
    assert rows[FORMAT_1_COLUMNS].values.tolist() == stored[FORMAT_1_COLUMNS].values.tolist()
    assert set(gallery.faces.query("corrected")["photo"]) == set(rows["photo"])


def test_format_1_is_corrected_without_its_photos(old):
    gallery = open_gallery(old)
    gallery.correct(gallery.faces.query("not corrected")[:1], "Cy")
    again = open_gallery(old)
    assert len(again.corrections) == 4
    pd.testing.assert_frame_equal(again.faces, gallery.faces)
    assert np.array_equal(again.embeddings, open_gallery(OLD).embeddings)


def test_format_1_keeps_its_thumbnails_and_rows(old, orl_root):
    gallery = open_gallery(old / "with-page")
    rows = read_csv(gallery.folder / "faces.csv", ["photo"])[["photo", "given_name"]]
    assert (len(rows), len(gallery.faces)) == (22, 20) and "renamed" not in {*gallery.faces.status}
    thumbnails = gallery.thumbnails(range(20))
    photos = gallery.faces.assign(photo=gallery.faces["photo"].str.replace(".png", ".pgm"))
    assert thumbnails == cut_thumbnails(photos.drop(columns="sha256"), orl_root).tolist()

    changes = gallery.correct("Cy", "Eve")
    assert changes.query("name == 'Ada'")["photo"].str.startswith("s01").sum() == 7
    assert open_gallery(gallery.folder).thumbnails(range(20)) == thumbnails
    assert read_csv(gallery.folder / "faces.csv", ["photo"])[["photo", "given_name"]].equals(rows)


def test_format_1_is_exported_and_cleaned_again(old, old_table, orl_root, tmp_path):
    open_gallery(old).export(tmp_path / "set", photos=orl_root)
    assert len(list(tmp_path.glob("set/*/*.jpg"))) == 25
    clean_photos(old_table, old, features="gist")
    faces = read_csv(old / "faces.csv", ["photo"])
    assert faces.loc[faces["status"] == "corrected", "name"].tolist() == ["=1+1", "Ada"]


@pytest.mark.parametrize("damage", ["a flipped bit", "a lost end"])
def test_the_corrections_of_format_1_survive_damage_to_the_rest(old, old_table, features, damage):
    path = old / "gallery.npz"
    if damage == "a flipped bit":
        flip(path, b"features.npy")
    else:
        path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match=r"damaged.*`clean_photos`"):
        open_gallery(old)
    with pytest.warns(UserWarning, match="made again with its corrections"):
        gallery = clean_photos(old_table, old, features=features)
    assert gallery.faces["corrected"].sum() == 3


def test_a_gallery_whose_corrections_cannot_be_saved_is_left_alone(old, old_table):
    path = old / "gallery.npz"
    path.write_bytes(before := path.read_bytes()[:2000])
    with pytest.raises(InputError, match="its corrections cannot be read"):
        clean_photos(old_table, old)
    assert path.read_bytes() == before


@pytest.mark.filterwarnings("ignore:.*made again")
@pytest.mark.parametrize("lost", ["gallery.npz", "its bytes", "stored-corrections.csv"])
def test_corrections_survive_the_loss_of_either_file(gallery, photos, lost):
    opened = open_gallery(gallery)
    opened.correct(opened.faces.query("photo == 'Ada/stranger.pgm'"), "Cy")
    opened.correct("李明", "Li Ming")
    corrections, names = opened.corrections, opened.faces["name"].tolist()
    (gallery / "gallery.npz").write_bytes(b"") if lost == "its bytes" else (gallery / lost).unlink()
    again = clean_photos(photos, gallery)
    assert again.corrections.equals(corrections)
    assert again.faces["name"].tolist() == names


@settings(max_examples=40)
@given(st.floats(0, 1, exclude_max=True), st.binary(min_size=1, max_size=40))
def test_damage_anywhere_is_refused_or_harmless(tmp_path_factory, place, junk):
    content = bytearray((OLD / "gallery.npz").read_bytes())
    start = int(place * len(content))
    content[start : start + len(junk)] = junk
    path = tmp_path_factory.getbasetemp() / "damaged.npz"
    path.write_bytes(content)
    whole, salvaged = load_gallery(OLD), salvage_log(path)
    assert salvaged is None or salvaged.values.tolist() == whole.log.values.tolist()
    with suppress(InputError):
        damaged = load_gallery(path)
        assert np.array_equal(damaged.embeddings, whole.embeddings)
        assert damaged.faces.equals(whole.faces) and damaged.log.equals(whole.log)


def test_a_gist_gallery_of_format_1_still_finds_its_fields():
    stored = dict.fromkeys(["template", "mean", "projection"], np.zeros(1, np.float32))
    assert field_values(Gist(**stored)).keys() == stored.keys()
