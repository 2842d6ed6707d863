import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelib.errors import InputError
from facelib.files import folder_name, read_csv, replacing, write_csv


@pytest.mark.parametrize(
    "text",
    [
        "photo,name\na.jpg,Zoë\n",
        "\ufeffPhoto;NAME\r\na.jpg;Zoë\r\n;\r\n",
        "My list\n\n photo \tname\t\na.jpg\t Zoë\t\n",
        'sep=,\nname, photo\n"Zoë", "a.jpg"\nname,photo\n',
    ],
)
def test_spreadsheet_dialects_read_alike(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    frame = read_csv(tmp_path / "a.csv", ["photo", "name"])
    assert frame.to_dict("records") == [{"photo": "a.jpg", "name": "Zoë"}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"photo,who\na,b\n", "no header row"),
        (b"photo,name\na,Doe, Jane\n", "line 2: 3 cells"),
        (b'photo,name\na,"Jane\nb,Joe\n', "quotes"),
        (b"photo,name,name\n", "twice"),
        ("photo,name\na,Zoë\n".encode("cp1252"), "UTF-8"),
    ],
)
def test_a_bad_table_names_the_cause(tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_csv(tmp_path / "a.csv", ["photo", "name"])


@given(st.text("'=+-@a,;\"é<\n", min_size=1).filter(lambda text: text == text.strip()))
def test_text_survives_a_round_trip_and_is_never_a_formula(tmp_path_factory, name):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    write_csv(pd.DataFrame({"name": [name], "x": [-1]}), path)
    assert read_csv(path, ["name", "x"]).to_numpy().tolist() == [[name, "-1"]]
    assert pd.read_csv(path, dtype=str, keep_default_na=False)["name"][0][0] not in "=+-@"


def test_a_stream_gets_the_same_escaping():
    stream = io.StringIO()
    write_csv(pd.DataFrame({"name": ["=1+1"]}), stream)
    assert stream.getvalue() == "name\n'=1+1\n"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(OSError, match=r"kept\.txt"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("kept.txt", "old")]


@given(st.text() | st.sampled_from(["..", "../up", "C:\\x", "NUL", "é" * 300]))
def test_a_name_is_one_visible_part_of_a_path(name):
    part = folder_name(name)
    assert 0 < len(part.encode()) < 255
    assert not part.startswith(".") and not set(part) & set("/\\:\0")
