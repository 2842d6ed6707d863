import os
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelib import folders
from facelib.errors import InputError
from facelib.gallery import corrections as c

A, B = "a" * 64, "b" * 64
HEADER = "photo,sha256,x,y,w,h,name\n"
FACES = pd.DataFrame(
    [(A, 0, 0, 50, 50), (A, 40, 0, 50, 50), (B, 0, 0, 50, 50), (A, 0, 0, 50, 50)],
    columns=["sha256", *c.BOX],
).assign(photo=["a.jpg", "a.jpg", "b.jpg", "copy.jpg"])
LISTED = ("Ada", "0000045")


def read(folder, text, stored=c.NO_CORRECTIONS):
    """The log, once the file is added to `stored`."""
    (folder / "c.csv").write_text(text, encoding="utf-8")
    (folder / "stored-corrections.csv").unlink(missing_ok=True)
    c.add_to_log(folder, stored, c.read_corrections(folder / "c.csv"), FACES, LISTED)
    return c.read_log(folder, c.NO_CORRECTIONS)


def test_a_row_reaches_the_face_it_overlaps_most_in_every_copy(tmp_path):
    rows = read(
        tmp_path, f"{HEADER}old.jpg,{A},8,3,50,52,Ada\n,{B},45,45,50,50,\n,{'c' * 64},0,0,50,50,"
    )
    latest, matched = c.match_faces(rows, FACES)
    assert (latest.tolist(), matched.tolist()) == ([0, -1, -1, 0], [True, False, False])


def test_a_later_correction_wins(tmp_path):
    stored = read(tmp_path, f"{HEADER},{A},0,0,50,50,Ada\n,{B},0,0,50,50,Ada")
    rows = read(tmp_path, f"{HEADER},{A},1,1,50,50,\nb.jpg,,0,0,50,50,Bob", stored)
    latest, _ = c.match_faces(rows, FACES)
    assert rows["name"][latest[[0, 2]]].tolist() == ["", "Bob"]


def test_a_file_saved_again_by_a_spreadsheet(tmp_path):
    plain = read(tmp_path, f"{HEADER}a.jpg,{A},0,0,50,50,0000045\nb.jpg,{B},0,0,50,50,Ada\n")
    saved = f"\ufeffName;Photo;SHA256;X;Y;W;H\r\n45;a.jpg;{A};0;0,00;50.0;5.000E+01\r\n;;;;;;\r\n"
    assert read(tmp_path, f"{saved}ada ;b.jpg;{B.upper()};0;0;50;50\r\n").equals(plain)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.jpg,1.2E+63,0,0,5,5,", "sha256"),
        (f"a.jpg,{A},1.250,0,5,5,", "x"),
        (f",{A},0,0,5,,", "h"),
    ],
)
def test_a_bad_cell_is_named(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"c.csv, line 2: {cause} is"):
        read(tmp_path, HEADER + row)


def test_rows_that_cannot_count_are_reported(tmp_path):
    with pytest.warns(UserWarning) as said:
        rows = read(tmp_path, f"{HEADER}x.jpg,,0,0,5,5,Ada\n,{A},0,0,5,5,Ada\n,{A},0,0,5,5,Bob")
    assert "line 2 ignored" in str(said[0].message) and "line 3 is over" in str(said[1].message)
    assert rows["name"].tolist() == ["Bob"]


@pytest.mark.filterwarnings("ignore:correction on line")
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", "b.jpg", "x.jpg"]),
            st.sampled_from(["", A, B]),
            *[st.sampled_from(["0", "50", "50", "50", "7.5", "999999", "nan"])] * 4,
            st.text(st.characters(codec="utf-8"), max_size=3),
        ),
        max_size=3,
    )
)
def test_generated_rows_are_matched_or_refused(tmp_path_factory, rows):
    with suppress(InputError):
        table = read(tmp_path_factory.getbasetemp(), HEADER + "\n".join(map(",".join, rows)))
        latest, matched = c.match_faces(table, FACES)
        assert matched[latest[latest >= 0]].all()


def test_a_withdrawal_frees_the_face_whatever_box_the_correction_had(tmp_path):
    stored = read(tmp_path, f"{HEADER},{A},3,2,50,52,Ada\n,{B},0,0,50,50,Ada")
    log = read(tmp_path, f"{HEADER[:-1]},action\n,{A},0,0,50,50,,withdraw", stored)
    rows, of_face = c.standing(log, FACES, LISTED)
    assert rows["sha256"].tolist() == [B] and of_face.tolist() == [-1, -1, 0, -1]


def test_what_a_stale_page_repeats_never_overrules_a_later_decision(tmp_path):
    header = f"{HEADER[:-1]},action,old_name,applied\n"
    stored = read(tmp_path, f"{header},{A},0,0,50,50,,withdraw,,\n,,,,,,Cy,merge,Ada,")
    stale = f",{A},0,0,50,50,Ada,name,,yes\n,,,,,,Bob,merge,Ada,yes\n,{B},0,0,50,50,Bob,name,,yes"
    rows, of_face = c.standing(read(tmp_path, header + stale, stored), FACES, LISTED)
    assert c.merges(rows) == {"Ada": "Cy"}
    assert of_face[0] == -1 and rows["name"][of_face[2]] == "Bob"


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("ab bc", {"a": "c", "b": "c"}),
        ("bc ab", {"a": "c", "b": "c"}),
        ("ab ba", {"b": "a"}),
        ("ab cb ba", {"b": "a", "c": "a"}),
    ],
)
def test_merges_lead_to_the_name_that_remains(steps, expected):
    rows = pd.DataFrame([tuple(step) for step in steps.split()], columns=["old_name", "name"])
    assert c.merges(rows.assign(action="merge")) == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [(f",{A},0,0,5,5,Ada,keep,", "action is"), (",,,,,,Ada,merge,", "go together")],
)
def test_an_action_that_makes_no_sense_is_named(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read(tmp_path, f"{HEADER[:-1]},action,old_name\n{row}")


def test_writers_side_by_side_lose_no_row(tmp_path):
    def add(x):
        row = c.read_corrections(FACES[:1].assign(x=x, name="Ada"))
        c.add_to_log(tmp_path, c.NO_CORRECTIONS, row, FACES, LISTED)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(12)))
    assert sorted(c.read_log(tmp_path, c.NO_CORRECTIONS)["x"]) == list(range(12))


def test_of_two_faces_cheek_to_cheek_a_row_reaches_only_its_own():
    faces = FACES[:2].assign(x=[0, 15])
    assert c.match_faces(faces[1:], faces)[0].tolist() == [-1, 0]


def test_a_run_that_starts_leaves_the_draft_of_a_correction(tmp_path, monkeypatch):
    def start_a_run():
        with folders.writing(tmp_path):
            pass

    with ThreadPoolExecutor(1) as pool:
        # Between writing the draft and renaming it.
        monkeypatch.setattr(os, "fsync", lambda _: wait([pool.submit(start_a_run)], timeout=0.3))
        assert len(read(tmp_path, f"{HEADER},{A},0,0,50,50,Ada")) == 1
