"""Corrections files, the log that stores them, and what its rows mean."""

import os
import unicodedata
from concurrent.futures import ThreadPoolExecutor, wait

import pandas as pd
import pytest

from facelib import folders
from facelib.errors import InputError
from facelib.faces.crawl import BOX
from facelib.gallery.corrections import FORMAT_2_COLUMNS, NO_CORRECTIONS, match_faces
from facelib.gallery.log import add_to_log, read_given, read_log
from facelib.gallery.replay import replay

A, B = "a" * 64, "b" * 64
HEADER = "photo,sha256,x,y,w,h,name\n"
LONG_HEADER = "photo,sha256,x,y,w,h,name,action,old_name,decided_at,applied\n"
FACES = pd.DataFrame(
    [(A, 0, 0, 50, 50), (A, 40, 0, 50, 50), (B, 0, 0, 50, 50), (A, 0, 0, 50, 50)],
    columns=["sha256", *BOX],
).assign(photo=["a.jpg", "a.jpg", "Zoe\u0308/b.jpg", "copy.jpg"], duplicate_group=[0, -1, -1, 0])
LISTED = ("Ada", "Bob", "0000045")


def add(folder, rows):
    """The log, once a table, or a file with this text, is added to it."""
    if isinstance(rows, str):
        (folder / "c.csv").write_text(rows, encoding="utf-8")
        rows = folder / "c.csv"
    add_to_log(folder, NO_CORRECTIONS, read_given(rows), FACES, LISTED)
    return read_log(folder, NO_CORRECTIONS)


def names(log, faces=FACES):
    said = replay(log, faces, LISTED)
    return [name if fixed else None for name, fixed in zip(said.names, said.fixed, strict=True)]


def test_a_row_reaches_the_face_it_overlaps_most_in_every_copy(tmp_path):
    text = f"{HEADER}old.jpg,{A},8,3,50,52,Ada\n,{B},45,45,50,50,\n,{'c' * 64},0,0,50,50,"
    assert names(add(tmp_path, text)) == ["Ada", None, None, "Ada"]


def test_a_later_correction_wins_whatever_its_box_or_the_form_of_its_path(tmp_path):
    add(tmp_path, f"{HEADER},{A},0,0,50,50,Ada\n,{B},0,0,50,50,Ada")
    typed = unicodedata.normalize("NFC", FACES["photo"][2]).replace("/", "\\")
    log = add(tmp_path, f"{HEADER},{A},1,1,50,50,\n{typed},,0,0,50,50,Bob")
    assert names(log) == ["", None, "Bob", ""]


def test_a_file_saved_again_by_a_spreadsheet(tmp_path):
    plain = add(tmp_path, f"{HEADER}a.jpg,{A},0,0,50,50,0000045\nb.jpg,{B},0,0,50,50,Ada\n")
    (tmp_path / "other").mkdir()
    saved = f"\ufeffName;Photo;SHA256;X;Y;W;H\r\n45;a.jpg;{A};0;0,00;50.0;5.000E+01\r\n;;;;;;\r\n"
    again = add(tmp_path / "other", f"{saved}ada ;b.jpg;{B.upper()};0;0;50;50\r\n")
    assert names(again) == names(plain) == ["0000045", None, "Ada", "0000045"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.jpg,1.2E+63,0,0,5,5,", "sha256"),
        (f"a.jpg,{A},1.250,0,5,5,", "x"),
        (f",{A},0,0,5,,", "h"),
        (f",{A},0.1,0.2,0.6,0.7,", "the box"),
    ],
)
def test_a_bad_cell_is_named(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"c.csv, line 2: {cause} is"):
        add(tmp_path, HEADER + row)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f",{A},0,0,5,5,Ada,keep,", "action is"),
        (",,,,,,Ada,merge,", "go together"),
        (",,,,,,Ada,merge,Bob,yesterday", "decided_at is"),
    ],
)
def test_a_row_that_makes_no_sense_is_named(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        add(tmp_path, LONG_HEADER + row)


def test_a_typed_row_waits_for_its_photo_and_a_contradiction_is_reported(tmp_path):
    with pytest.warns(UserWarning, match="line 3 is overruled"):
        log = add(tmp_path, f"{HEADER}x.jpg,,0,0,50,50,Ada\n,{B},0,0,50,50,Ada\n,{B},0,0,50,50,Bob")
    assert names(log) == [None, None, "Bob", None]
    arrived = FACES[1:3].assign(photo=["x.jpg", "b.jpg"], sha256=["c" * 64, B], x=0)
    assert names(log, arrived) == ["Ada", "Bob"]


def test_a_withdrawal_frees_the_face_whatever_box_the_correction_had(tmp_path):
    add(tmp_path, f"{HEADER},{A},3,2,50,52,Ada\n,{B},0,0,50,50,Ada")
    log = add(tmp_path, f"{LONG_HEADER},{A},0,0,50,50,,withdraw")
    assert names(log) == [None, None, "Ada", None]


def test_what_a_stale_page_repeats_never_overrules_a_later_decision(tmp_path):
    add(tmp_path, f"{LONG_HEADER},{A},0,0,50,50,,withdraw\n,,,,,,Cy,merge,Ada")
    stale = [f",{A},0,0,50,50,Ada,name,", ",,,,,,Bob,merge,Ada", f",{B},0,0,50,50,Bob,name,"]
    log = add(tmp_path, LONG_HEADER + "".join(f"{row},,yes\n" for row in stale))
    assert replay(log, FACES, LISTED).merges == {"Ada": "Cy"}
    assert names(log) == [None, None, "Bob", None]


def test_a_decision_that_arrives_late_takes_its_place_in_time(tmp_path):
    newer = f",{B},0,0,50,50,,name,,2024-03-09T14:05:00Z\n,,,,,,Di,merge,Ada,2024-03-09T14:06Z"
    add(tmp_path, LONG_HEADER + newer)
    older = "".join(f",{photo},0,0,50,50,Ada,name,,2024-03-09T15:04+01:00\n" for photo in (A, B))
    with pytest.warns(UserWarning, match="1 of these corrections are older"):
        assert names(add(tmp_path, LONG_HEADER + older)) == ["Di", None, "", "Di"]


def test_a_typed_file_counts_where_it_has_changed(tmp_path):
    def typed(*said):
        rows = [f",{photo},0,0,50,50,{name}\n" for photo, name in zip((B, A), said, strict=False)]
        return names(add(tmp_path, HEADER + "".join(rows)))

    assert [typed(name)[2] for name in ("Ada", "Bob", "Ada")] == ["Ada", "Bob", "Ada"]
    now = pd.Timestamp.now("UTC").isoformat()
    add(tmp_path, FACES[2:3].assign(name="Cy", decided_at=now))
    assert typed("Ada", "Bob") == ["Bob", None, "Cy", "Bob"]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("ab bc", {"a": "c", "b": "c"}),
        ("bc ab", {"a": "b", "b": "c"}),
        ("ab ba", {"b": "a"}),
        ("ab ac", {"a": "c"}),
        ("at ba tb", {"a": "b", "b": "a"}),
        ("ad ba ad ba", {"a": "d", "b": "a"}),
        ("aA bA", {"a": "A", "b": "A"}),
    ],
)
def test_a_rename_is_about_whoever_has_the_name_at_the_time(steps, expected):
    log = pd.DataFrame([tuple(step) for step in steps.split()], columns=["old_name", "name"])
    log = log.assign(action="merge").reindex(columns=NO_CORRECTIONS.columns, fill_value="")
    assert replay(log.assign(**dict.fromkeys(BOX, 0)), FACES, "ab").merges == expected


def test_in_a_log_of_format_2_a_merge_still_reaches_the_faces_named_after_it(tmp_path):
    text = f"{','.join(FORMAT_2_COLUMNS)}\n,,0,0,0,0,Di,merge,Ada\nb.jpg,{B},0,0,50,50,Ada,name,\n"
    (tmp_path / folders.CORRECTIONS_FILE).write_text(text)
    assert names(add(tmp_path, f"{HEADER},{A},0,0,50,50,Ada")) == ["Ada", None, "Di", "Ada"]


def test_a_log_that_is_cut_off_anywhere_is_made_whole(tmp_path):
    rows = f",{A},0,0,50,50,Ada\n,,,,,,Cy,merge,Bob\n,{B},0,0,50,50,Bobby"
    copy, path = add(tmp_path, LONG_HEADER + rows), tmp_path / folders.CORRECTIONS_FILE
    whole = path.read_bytes()
    for end in range(0, len(whole), 11):
        path.write_bytes(whole[:end])
        assert read_log(tmp_path, copy).to_numpy().tolist() == copy.to_numpy().tolist()


def test_writers_side_by_side_lose_no_row(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda x: add(tmp_path, FACES[:1].assign(x=x, name="Ada")), range(8)))
    assert sorted(read_log(tmp_path, NO_CORRECTIONS)["x"]) == list(range(8))


def test_of_two_faces_cheek_to_cheek_a_row_reaches_only_its_own():
    faces = FACES[:2].assign(x=[0, 15])
    assert match_faces(faces[1:].assign(x=14), faces).tolist() == [1]


def test_a_run_that_starts_leaves_the_draft_of_a_correction(tmp_path, monkeypatch):
    def start_a_run():
        with folders.writing(tmp_path):
            pass

    with ThreadPoolExecutor(1) as pool:
        # Between writing the draft and renaming it.
        monkeypatch.setattr(os, "fsync", lambda _: wait([pool.submit(start_a_run)], timeout=0.3))
        assert len(add(tmp_path, f"{HEADER},{A},0,0,50,50,Ada")) == 1
