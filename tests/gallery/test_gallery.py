"""The gallery object: cleaning, showing, naming and correcting from Python."""

import base64
import re
import shutil
import threading
import warnings

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from facelib import clean_photos, find_faces, open_gallery
from facelib.files import read_csv
from facelib.gallery.decisions import naming
from facelib.gallery.state import State


@pytest.fixture
def opened(sface, gallery):
    return open_gallery(gallery)


def face(gallery, photo):
    return gallery.faces[gallery.faces["photo"] == photo]


def names(gallery):
    return dict(gallery.faces[["photo", "name"]].values)


def jpegs(shown):
    found = re.findall(r'src="data:image/jpeg;base64,([^"]+)"', shown._repr_html_())
    return [base64.b64decode(text) for text in found]


def test_a_data_frame_gives_the_gallery_that_the_command_gives(
    opened, photos, tmp_path, monkeypatch
):
    monkeypatch.chdir(photos)
    table = opened.faces[["photo", "given_name"]].set_axis(["Photo", "Name"], axis=1)
    gallery = clean_photos(table, tmp_path / "other")
    assert_frame_equal(gallery.faces, opened.faces)
    assert (gallery.folder / "faces.csv").read_text() == (opened.folder / "faces.csv").read_text()
    assert gallery.embeddings.shape == (32, 128) and len(repr(gallery)) < 100


def test_editing_a_table_leaves_the_gallery(opened):
    faces = opened.faces
    faces.loc[0, "name"] = "Eve"
    assert "Eve" not in set(opened.faces["name"])


def test_show_draws_the_faces_asked_for_and_keeps_names_as_text(opened, photos):
    shutil.rmtree(photos)
    shown = opened.show("ada")
    assert len(jpegs(shown)) == 8 and len(repr(shown)) < 100
    assert shown._repr_html_().count("solid #d7191c") == shown._repr_html_().count("dashed") == 1
    rows = opened.faces[::-3].reset_index(drop=True)
    assert jpegs(opened.show(rows)) == opened.thumbnails(range(31, -1, -3))
    assert "Faces not shown: 30" in opened.show(limit=2)._repr_html_()
    for html in (opened._repr_html_(), opened.show("<b>A&B")._repr_html_()):
        assert "&lt;b&gt;A&amp;B" in html and "<b>A&B" not in html
    with pytest.raises(ValueError, match="did you mean 'Ada'"):
        opened.show("Adda")


@pytest.mark.parametrize("file", ["thumbnails-*", "review-files/faces-*"])
def test_a_cut_file_of_thumbnails_is_mended(opened, photos, file):
    (script,) = opened.folder.glob(file)
    whole, before = script.read_bytes(), opened.thumbnails(range(32))
    script.write_bytes(whole[:-100])
    assert all(map(len, opened.thumbnails(range(32))))
    assert clean_photos(photos, opened.folder).thumbnails(range(32)) == before
    assert script.read_bytes() == whole


def test_new_photos_are_named_and_shown(opened, orl_root):
    new = [orl_root / "s01/09.pgm", str(orl_root / "s30/01.pgm")]
    answers = opened.name(new)
    assert answers["name"].tolist() == ["Ada", ""] and answers["face"].tolist() == [0, 1]
    assert len(jpegs(opened.show(answers))) == 2
    assert opened.name(new[0], top=3)["rank"].tolist() == [1, 2, 3]


def test_found_faces_can_be_cleaned_as_embeddings(opened, photos, tmp_path):
    faces, X = find_faces(photos)
    assert np.array_equal(X, opened.embeddings)
    gallery = clean_photos(faces, tmp_path / "own", embeddings=X)
    assert gallery.faces["name"].tolist() == opened.faces["name"].tolist()
    assert len(gallery.export(tmp_path / "set")) == 31 and len(jpegs(gallery.show())) == 32


def test_the_first_changes_are_from_the_given_names_and_a_rerun_has_none(sface, photos, tmp_path):
    opened = clean_photos(photos, tmp_path / "gallery")
    assert opened.changes[["photo", "was", "name"]].values.tolist() == [
        ["Ada/stranger.pgm", "Ada", ""],
        ["Ada/swapped.pgm", "Ada", "李明"],
    ]
    assert clean_photos(photos, opened.folder).changes.empty
    (photos / "Ada/swapped.pgm").rename(photos / "Ada/renamed.pgm")
    assert clean_photos(photos, opened.folder).changes.empty


def test_a_correction_is_stored_reported_and_withdrawn_exactly(opened):
    before, text = opened.faces, (opened.folder / "faces.csv").read_bytes()
    changes = opened.correct(face(opened, "Ada/stranger.pgm"), "ada")
    assert changes[["photo", "was", "name", "corrected"]].values.tolist() == [
        ["Ada/stranger.pgm", "", "Ada", True]
    ]
    again = open_gallery(opened.folder)
    assert_frame_equal(again.faces, opened.faces)
    assert_frame_equal(again.changes, changes)
    assert (opened.folder / "faces.csv").read_bytes() != text

    assert again.withdraw(again.corrections)[["was", "name"]].values.tolist() == [["Ada", ""]]
    assert_frame_equal(again.faces, before)
    assert again.corrections.empty and (opened.folder / "faces.csv").read_bytes() == text


def test_rows_may_be_picked_as_pandas_users_pick_them(opened):
    faces, stored = opened.faces, opened.stored
    mask = faces["photo"] == "Ada/02.pgm"
    one_row = faces.set_index("photo", drop=False).loc["Ada/02.pgm"]
    for rows in (mask, mask.to_numpy(), faces.index[mask], faces[mask].reset_index(drop=True)):
        assert naming(stored, stored, rows, "", False)["photo"].tolist() == ["Ada/02.pgm"]
    assert opened.correct(one_row, "")["photo"].tolist() == ["Ada/02.pgm"]


def test_a_merge_is_about_the_name_and_holds_for_later_photos(opened, photos, orl_root):
    before = opened.faces
    changes = opened.correct("Ada", "=1+1")
    assert set(changes["was"]) == {"Ada"} and len(changes) == 6
    assert opened.faces["name"].tolist() == before["name"].replace("Ada", "=1+1").tolist()
    assert not opened.faces["corrected"].any()
    shutil.copy(orl_root / "s01/08.pgm", photos / "Ada")
    later = clean_photos(photos, opened.folder)
    assert names(later)["Ada/08.pgm"] == "=1+1" and later.corrections["matched"].all()
    assert later.name(orl_root / "s01/09.pgm")["name"].tolist() == ["=1+1"]
    assert len(later.withdraw("Ada")) == 7 and names(later)["Ada/08.pgm"] == "Ada"


def test_a_name_can_be_respelt(opened):
    opened.correct("Ada", "ADA")
    opened.correct(face(opened, "Ada/stranger.pgm"), "ada")
    assert (opened.faces["name"] == "ADA").sum() == 7


def test_what_is_no_face_or_name_of_the_gallery_is_refused(opened):
    for rows in (face(opened, "Ada/01.pgm").assign(x=900), "Nobody", [99], opened.findings):
        with pytest.raises(ValueError, match=r"no such face|no name|`rows`"):
            opened.correct(rows, "Ada")
    with pytest.raises(ValueError, match="`name` must be text"):
        opened.correct(face(opened, "Ada/01.pgm"), None)
    assert opened.corrections.empty


def test_a_decision_outlives_a_kill_before_its_effects_were_written(opened, photos):
    State(opened.folder).record(face(opened, "Ada/01.pgm").assign(name="Cy"))
    assert names(open_gallery(opened.folder))["Ada/01.pgm"] == "Cy"
    clean_photos(photos, opened.folder)
    assert "Cy" in set(read_csv(opened.folder / "faces.csv", ["name"])["name"])


def test_two_views_and_a_run_at_once_lose_nothing(opened, photos, orl_root):
    def correct(view, rows):
        for row in rows:
            view.correct([row], "")

    shutil.copy(orl_root / "s01/08.pgm", photos / "Ada")
    views = [opened, open_gallery(opened.folder)]
    work = [
        threading.Thread(target=correct, args=(v, range(i, 20, 10))) for i, v in enumerate(views)
    ]
    with warnings.catch_warnings(action="ignore"):
        for thread in work:
            thread.start()
        clean_photos(photos, opened.folder)
        for thread in work:
            thread.join()
    written = read_csv(opened.folder / "faces.csv", ["name"])
    assert len(written) == 33 and (written["name"] == "").sum() >= 4
    assert open_gallery(opened.folder).faces["corrected"].sum() == 4


def test_the_gallerys_own_faces_get_its_own_answers(opened, photos):
    opened.correct(face(opened, "Ada/01.pgm"), "")
    opened.correct(face(opened, "Ada/02.pgm"), "李明")
    assert opened.name(embeddings=opened.embeddings)["name"].tolist() == [*opened.faces["name"]]
    answers = opened.name([photos / "Ada/01.pgm", photos / "Ada/02.pgm"], top=2)
    assert answers["name"].tolist() == ["", "Ada", "李明", "Ada"]


def test_a_face_under_several_names_counts_once(opened, photos, tmp_path, monkeypatch):
    monkeypatch.chdir(photos)
    table = opened.faces[["photo", "given_name"]].set_axis(["photo", "name"], axis=1)
    also = table[table["photo"].str.startswith("Ada/0")][:3].assign(name="李明")
    gallery = clean_photos(pd.concat([also, table]), tmp_path / "captions")
    assert names(gallery) == names(opened) and len(gallery.faces) == len(gallery.embeddings) == 32
    assert face(gallery, "Ada/01.pgm")[["status", "given_name", "caption"]].values.tolist() == [
        ["kept", "Ada", "李明; Ada"]
    ]
    written = read_csv(gallery.folder / "faces.csv", ["photo"])
    assert written["given_name"].tolist() == [*also["name"], *table["name"]]
    assert len(gallery.correct(face(gallery, "Ada/01.pgm"), "")) == 1


def test_a_name_is_handed_over_only_when_the_user_says_so(opened, photos, orl_root):
    for number in range(1, 4):
        shutil.copy(orl_root / f"s07/{number:02}.pgm", photos / f"Ada/second{number}.pgm")
    gallery = clean_photos(photos, opened.folder)
    gallery.correct(face(gallery, "Ada/second1.pgm"), "Ada")
    assert names(gallery)["Ada/01.pgm"] == "Ada"
    gallery.correct(face(gallery, "Ada/second1.pgm"), "Ada", owner=True)
    assert (names(gallery)["Ada/01.pgm"], names(gallery)["Ada/second2.pgm"]) == ("", "Ada")


def test_a_view_takes_up_the_photos_that_a_run_has_added(opened, photos, orl_root):
    opened.correct(face(opened, "Ada/01.pgm"), "")
    shutil.copy(orl_root / "s01/08.pgm", photos / "Ada/00.pgm")
    clean_photos(photos, opened.folder)
    opened.correct(face(opened, "Ada/02.pgm"), "")
    assert [names(opened)[f"Ada/0{i}.pgm"] for i in range(4)] == ["Ada", "", "", "Ada"]
    assert_frame_equal(open_gallery(opened.folder).faces, opened.faces)
