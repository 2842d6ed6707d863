"""Format 1 opens for ever: format1/ holds files written by version 1.0."""

import io
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from facelib.clean.naming import name_faces
from facelib.cli.main import main
from facelib.errors import InputError
from facelib.faces.gist import Gist
from facelib.files import read_csv, write_csv
from facelib.gallery.corrections import match_corrections, read_corrections
from facelib.gallery.store import FACE_COLUMNS, field_values, load_gallery, save_gallery

OLD = Path(__file__).parent / "format1"


def test_format_1_holds_what_its_faces_csv_says():
    gallery, text = load_gallery(OLD), io.StringIO()
    write_csv(gallery.faces[FACE_COLUMNS], text)
    assert text.getvalue() == (OLD / "faces.csv").read_text(encoding="utf-8")
    assert gallery.skipped["photo"].tolist() == ["gone.jpg"]
    assert "Nobody Yet" in set(gallery.findings["name"])


def test_format_1_names_faces():
    gallery = load_gallery(OLD)
    labels = gallery.faces["name"].to_numpy()
    names, _ = name_faces(gallery.features, labels, gallery.scale, gallery.features[-3:], 1)
    assert names[:, 0].tolist() == ["", "李明", "Ada"]


def test_the_first_corrections_file_still_matches():
    gallery, rows = load_gallery(OLD), read_corrections(OLD / "corrections.csv")
    assert rows.to_numpy().tolist() == gallery.corrections.to_numpy().tolist()
    latest, _ = match_corrections(rows, gallery.faces)
    assert set(gallery.faces["photo"][latest >= 0]) == set(rows["photo"])


def test_format_1_is_exported_and_cleaned_again_with_its_corrections(orl, tmp_path):
    root, home = orl.paths[0].parents[1], shutil.copytree(OLD, tmp_path / "gallery")
    assert main(["export", str(home), "--out", str(tmp_path / "set"), "--photos", str(root)]) == 0
    assert len(list(tmp_path.glob("set/*/*.jpg"))) == 25
    old = load_gallery(home).faces
    table = pd.DataFrame(
        {"photo": [str(root / p) for p in old["photo"]], "name": old["given_name"]}
    )
    write_csv(table, tmp_path / "list.csv")
    assert main(["clean", str(tmp_path / "list.csv"), f"--out={home}", "--features=gist"]) == 0
    faces = read_csv(home / "faces.csv", ["photo"])
    assert faces.loc[faces["status"] == "corrected", "name"].tolist() == ["=1+1", "Ada"]


def test_saving_keeps_the_keys_of_format_1(tmp_path):
    save_gallery(load_gallery(OLD), tmp_path / "gallery.npz")
    with np.load(OLD / "gallery.npz") as old, np.load(tmp_path / "gallery.npz") as new:
        assert old.files == new.files
        assert all(np.array_equal(old[key], new[key]) for key in old.files)


@given(st.floats(0, 1, exclude_max=True), st.binary(min_size=1, max_size=40))
def test_damage_anywhere_is_refused_or_harmless(tmp_path_factory, place, junk):
    content = bytearray((OLD / "gallery.npz").read_bytes())
    start = int(place * len(content))
    content[start : start + len(junk)] = junk
    path = tmp_path_factory.getbasetemp() / "damaged.npz"
    path.write_bytes(content)
    with suppress(InputError):
        damaged, whole = load_gallery(path), load_gallery(OLD)
        assert np.array_equal(damaged.features, whole.features)
        assert damaged.faces.equals(whole.faces) and damaged.corrections.equals(whole.corrections)


def test_a_gist_gallery_of_format_1_still_finds_its_fields():
    stored = dict.fromkeys(["template", "mean", "projection"], np.zeros(1, np.float32))
    assert field_values(Gist(**stored)).keys() == stored.keys()
