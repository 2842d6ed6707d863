from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelib.errors import InputError
from facelib.gallery.crawl import read_crawl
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
