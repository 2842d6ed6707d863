import io

import pandas as pd
import pytest
from PIL import Image

from experiments.downloads import LISTS
from experiments.runner.__main__ import main
from facelib.biography.pages.local import read_page
from facelib.credits import read_credits

pytest_plugins = ["tests.wiki_server"]


def picture(width, height):
    file = io.BytesIO()
    Image.new("RGB", (width, height), "grey").save(file, "JPEG")
    return file.getvalue()


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("FACELIB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("FACELIB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "data"


def test_labels_follow_the_pictures_that_a_page_still_shows(wiki, data, capsys):
    name = "Taylor_Swift_2025-04"
    labels = pd.read_csv(LISTS / "labels/wikipedia.csv").query(f"page == {name!r}")
    known = pd.read_csv(LISTS / "sources/wikipedia.csv").merge(labels[["page", "image"]])
    same, cropped, *_ = known.drop_duplicates().itertuples()
    photos = {
        "New.jpg": (picture(500, 500), "Swift today"),
        cropped.wiki_filename: (picture(2 * cropped.width, cropped.height), "Cropped since"),
        same.wiki_filename: (picture(2 * same.width, 2 * same.height), "As it was"),
    }
    wiki.add_article("Taylor Swift", photos)
    assert main(["biographies", *wiki.flags]) == 0
    printed = capsys.readouterr().out
    assert "Going on without Marie Curie" in printed
    assert "your numbers will differ" in printed

    folder = data / "wikipedia/pages" / name
    images = read_page(folder).images
    assert [image.caption for image in images] == ["Swift today", "Cropped since", "As it was"]
    assert Image.open(images[2].path).size == (same.width, same.height)
    assert len(read_credits(folder)) == 3
    expected = labels[labels["image"] == same.image].assign(image=images[2].name)
    assert pd.read_csv(data / "wikipedia/labels.csv").equals(expected.reset_index(drop=True))
    assert main(["biographies", *wiki.flags]) == 2
    assert "already there" in capsys.readouterr().err


def test_a_fetch_that_finds_nothing_leaves_nothing(wiki, data):
    assert main(["biographies", *wiki.flags]) == 2
    assert not list(data.iterdir())
