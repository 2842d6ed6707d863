from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelib.errors import InputError
from facelib.faces.crawl import read_crawl
from facelib.gallery.stamp import input_state

OUT = Path("gallery")


def make(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(path)


def test_what_counts_as_a_photo_of_a_name(tmp_path):
    root = tmp_path / "photos"
    make(root, "Ada/1.jpg", "Ada/2019/trip/2.HEIC", "loose.jpg", "../outside/3.jpg")
    make(root, "Ada/._1.jpg", "Ada/Thumbs.db", "Ada/sources.csv", ".git/x", "__MACOSX/Ada/1.jpg")
    make(root, "G/gallery.npz", "G/faces.csv", "Ada/set/.facelib-export", "Ada/set/Ada/1.jpg")
    (root / "Bob").symlink_to(tmp_path / "outside")
    (root / "Ada/up").symlink_to(tmp_path)
    crawl = read_crawl(root, OUT)
    assert crawl.photos == ["Ada/1.jpg", "Ada/2019/trip/2.HEIC", "Bob/3.jpg"]
    assert (crawl.names, crawl.listed) == (["Ada", "Ada", "Bob"], ["Ada", "Bob"])
    assert [photo for photo, _ in crawl.skipped] == ["Ada/up", "loose.jpg"]


def test_a_flat_folder_is_explained(tmp_path):
    make(tmp_path, "1.jpg")
    with pytest.raises(InputError, match="a folder of photos for each name"):
        read_crawl(tmp_path, OUT)


@pytest.mark.parametrize("change", ["Ada/1.jpg", "Ada/2.jpg", "Ada/sources.csv", "loose.txt"])
def test_any_change_to_the_input_is_noticed(tmp_path, change):
    make(tmp_path, "Ada/1.jpg")
    before = input_state(read_crawl(tmp_path, OUT))
    assert input_state(read_crawl(tmp_path, OUT)) == before
    (tmp_path / change).write_text("changed")
    assert input_state(read_crawl(tmp_path, OUT)) != before


@given(st.lists(st.sampled_from([*',;"\n\r\0/\\ é=', "\\xe9", "..", "a.jpg", "photo", "x" * 300])))
def test_a_generated_table_is_read_or_refused(tmp_path_factory, pieces):
    table = tmp_path_factory.getbasetemp() / "crawl.csv"
    table.write_text("photo,name\na.jpg,Ada\n" + "".join(pieces), encoding="utf-8")
    with suppress(InputError):
        crawl = read_crawl(table, OUT)
        assert (crawl.photos[0], crawl.names[0]) == ("a.jpg", "Ada")
        assert input_state(crawl) == input_state(crawl)


def test_what_drives_and_archivers_add_is_no_person(tmp_path):
    make(
        tmp_path,
        "Ada/1.jpg",
        "#recycle/Ada/2.jpg",
        "$RECYCLE.BIN/3.jpg",
        "lost+found/4",
        "#1 Fan/5",
    )
    assert read_crawl(tmp_path).listed == ["#1 Fan", "Ada"]


@pytest.mark.parametrize("tops", [["train"], ["Train", "val"], ["training_set", "extra"]])
def test_names_one_level_down_are_explained(tmp_path, tops):
    make(tmp_path, *(f"{top}/{name}/1.jpg" for top in tops for name in ("Ada", "Bob")))
    with pytest.raises(InputError, match=f"one level further down, as in {tops[0]}/Bob/"):
        read_crawl(tmp_path)


def test_what_may_be_a_persons_own_subfolders_is_read_with_a_warning(tmp_path):
    make(tmp_path, "Ada/2019/1.jpg", "Bob/2020/1.jpg")
    with pytest.warns(UserWarning, match="one level further down"):
        assert read_crawl(tmp_path).names == ["Ada", "Bob"]


@pytest.mark.parametrize(("on_disk", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_typed_path_finds_its_file_in_either_unicode_form(tmp_path, on_disk, typed):
    make(tmp_path, f"{normalize(on_disk, 'José')}/{normalize(typed, 'café')}.jpg")
    (tmp_path / "t.csv").write_text(normalize(typed, "photo,name\nJosé/café.jpg,José"), "utf-8")
    assert read_crawl(tmp_path / "t.csv").paths[0].is_file()


def test_a_data_frame_may_hold_paths_numbers_and_gaps():
    table = pd.DataFrame({"photo": [Path("a.jpg"), "b.jpg", None], "name": [45, np.nan, 7]})
    crawl = read_crawl(table)
    assert (crawl.photos, crawl.names, len(crawl.skipped)) == (["a.jpg", "b.jpg"], ["45", ""], 1)
