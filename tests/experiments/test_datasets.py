import pandas as pd
import pytest

from experiments.datasets import folder, lfw_pairs, local_set
from experiments.downloads import LISTS
from facelib.errors import Unavailable
from facelib.faces.photo import read_photo
from facelib.files import sha256_of


def test_every_orl_photo_is_repaired(orl):
    assert (len(orl), len(set(orl.names))) == (398, 40)
    for path in orl.paths:
        assert path.stat().st_size == len("P5 92 112 255 ") + 92 * 112
        assert read_photo(path).shape == (112, 92, 3)


def test_the_official_pairs_point_at_the_right_photos(lfw):
    pairs = lfw_pairs()
    assert (len(lfw), len(set(lfw.names))) == (13_233, 5_749)
    assert ((lfw.names[pairs["first"]] == lfw.names[pairs["second"]]) == pairs["same"]).all()
    assert pairs.groupby(["fold", "same"]).size().tolist() == [300] * 20


def test_actors134_lists_fifty_photos_for_each_adult():
    listed = pd.read_csv(LISTS / "sources" / "actors134.csv")
    counts = listed["file"].str.split("/").str[1].value_counts()
    assert counts.tolist() == [50] * 134 and "darsheel_safary" not in counts


def test_a_folder_is_read_as_the_cleaner_reads_it(tmp_path):
    for file in ("Ann/2019/a.jpg", "Ann/Thumbs.db", "Bo/b.jpg", "#recycle/c.jpg", "loose.jpg"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    photos = folder(tmp_path)
    assert photos.paths == [tmp_path / "Ann/2019/a.jpg", tmp_path / "Bo/b.jpg"]
    assert photos.names.tolist() == ["Ann", "Bo"]


@pytest.mark.parametrize("name", ["orl", "lfw", "web16"])
def test_a_set_is_sorted_by_name_and_file(name, request):
    """Seeds draw photos by their place, so the published results rest on this order."""
    paths = request.getfixturevalue(name).paths
    assert paths == sorted(paths[0].parents[1].glob("*/*"))


@pytest.mark.parametrize("name", ["web16", "actors60", "kiwix", "pointing04"])
def test_a_source_list_describes_the_set(name):
    listed = pd.read_csv(LISTS / "sources" / f"{name}.csv")
    try:
        root = local_set(name)
    except Unavailable:
        pytest.skip(f"needs {name} (FACELIB_DATA)")
    files = {path.relative_to(root).as_posix() for path in root.rglob("[!.]*.*")}
    assert files - {"labels.csv"} == set(listed["file"])
    if name != "web16":  # Its sums are of the photos before they were shrunk.
        assert [sha256_of(root / file) for file in listed["file"]] == listed["sha256"].tolist()
