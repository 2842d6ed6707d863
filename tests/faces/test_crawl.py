import csv
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelib.errors import InputError
from facelib.faces.crawl import list_photos, read_box, read_crawl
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


PIECES = [*',;"\n/\\ é=', "\\xe9", "..", "a.jpg", "photo", "x" * 300]
CELLS = st.lists(st.sampled_from(PIECES)).map(lambda pieces: f"p{''.join(pieces)}q")


@given(st.lists(CELLS, min_size=1, max_size=4, unique=True), st.sampled_from(",;\t"))
def test_any_table_that_the_csv_module_writes_is_read_back(tmp_path_factory, photos, delimiter):
    table = tmp_path_factory.getbasetemp() / "crawl.csv"
    with table.open("w", encoding="utf-8", newline="") as stream:
        rows = [("photo", "name"), *((photo, "Ada") for photo in photos)]
        csv.writer(stream, delimiter=delimiter).writerows(rows)
    crawl = read_crawl(table, OUT)
    assert (crawl.photos, crawl.names) == (photos, ["Ada"] * len(photos))
    assert len(input_state(crawl)) == 64


def test_a_table_with_broken_quotes_is_refused_at_its_line(tmp_path):
    (tmp_path / "t.csv").write_text('photo,name\na.jpg,Ada\n"b.jpg"x,Bob\n')
    with pytest.raises(InputError, match="line 3"):
        read_crawl(tmp_path / "t.csv")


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


@pytest.mark.parametrize(
    "tops", [["train"], ["Train", "val"], ["training_set", "extra"], ["downloads"], ["crawl 7"]]
)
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


@pytest.fixture(params=["frame", "csv"])
def table(request, tmp_path):
    """Makes a table of these columns, as a data frame or as the file that pandas saves."""

    def make_table(**columns):
        frame = pd.DataFrame(columns)
        frame = frame.assign(photo=[f"{row}.jpg" for row in frame.index])
        frame.to_csv(tmp_path / "t.csv", index=False)
        return frame if request.param == "frame" else tmp_path / "t.csv"

    return make_table


def names_in(source, **options):
    return [name for _, name in list_photos(source, **options)]


@pytest.mark.parametrize(
    "cell",
    [
        ["Ann"],
        ("Ann", "Cy"),
        np.array(["Ann", "Cy"]),
        [],
        [3, 4],
        "Ann Lee, Bob Ray",
        "bob_ray; Ann Lee",
        "Ann Lee and Bob Ray",
    ],
)
@pytest.mark.parametrize("reader", [read_crawl, list_photos])
def test_several_names_in_a_cell_are_refused(table, reader, cell):
    with pytest.raises(InputError, match="give a photo one row per name"):
        reader(table(name=["Ann Lee", "Bob Ray", cell]))


def test_a_folder_for_two_listed_people_is_refused(tmp_path):
    make(tmp_path, "Ann/1.jpg", "Bob/1.jpg", "Ann & Bob/1.jpg")
    with pytest.raises(InputError, match="'Ann & Bob' joins"):
        read_crawl(tmp_path)


def test_names_with_commas_and_brackets_are_names(table):
    names = [
        "Lee, Ann",
        "Sam Lee",
        "Sam Lee, Jr.",
        "(G)I-DLE",
        "[unknown]",
        "b'Elanna",
        "NA",
        "Nan",
    ]
    assert names_in(table(name=names)) == names


def test_bytes_are_text_and_minus_one_is_no_name(table):
    cells = ["Ann", b"", -1, "-1", "Zoë O'Neill".encode(), b"Ann"]
    assert names_in(table(name=cells)) == ["Ann", "", "", "", "Zoë O'Neill", "Ann"]
    assert read_crawl(table(name=[7, -1, 0])).listed == ["0", "7"]


def test_a_person_has_one_spelling_in_every_reader(tmp_path):
    make(tmp_path, "a/Ann Lee/1.jpg", "a/Ann Lee/2.jpg", "a/ann_lee/1.jpg", "b/ANN LEE/1.jpg")
    assert names_in([tmp_path / "a", tmp_path / "b"]) == ["Ann Lee"] * 4
    crawl = read_crawl(tmp_path / "a")
    assert (crawl.names, crawl.listed) == (["Ann Lee"] * 3, ["Ann Lee"])


def test_a_licence_may_be_spelt_license(table):
    crawl = read_crawl(table(name=["Ann"], License=["CC0"], license_url=["there"]))
    assert crawl.columns == {"licence": ["CC0"], "licence_url": ["there"]}


@pytest.mark.parametrize("box", [(0.2, 0.1, 0.6, 0.7), (0.4, 0.4, 0.1, 0.1), (-0.01, 0, 1.002, 1)])
def test_boxes_from_0_to_1_are_refused(table, box):
    columns = {column: [number] for column, number in zip("xywh", box, strict=True)}
    with pytest.raises(InputError, match="fractions from 0 to 1"):
        read_crawl(table(name=["Ann"], **columns), boxes=True)


def test_a_fraction_is_told_from_thousands_by_the_other_cells(table):
    source = table(name=["Ann"] * 2, x=[2.795, 40.5], y=[7, 7], w=[50, 50], h=[60, 60])
    assert read_crawl(source, boxes=True).boxes == [[3, 7, 50, 60], [40, 7, 50, 60]]
    assert read_box(["2,795", "1e-07", "50,25", "60"], "here") == [3, 0, 50, 60]
    for width in ("50", "50,25"):
        with pytest.raises(InputError, match=r"here: x is '2\.795'"):
            read_box(["2.795", "7", width, "60"], "here")


@pytest.mark.parametrize(
    "files",
    [
        ["00000/000000000.jpg", "00000/000000000.json", "00001/000010003.jpg"],
        ["00000/a.jpg", "00000_stats.json"],
    ],
)
def test_shards_are_not_people(tmp_path, files):
    make(tmp_path, *files)
    with pytest.raises(InputError, match="img2dataset"):
        read_crawl(tmp_path)
    with pytest.raises(InputError, match="img2dataset"):
        list_photos(tmp_path, named=True)
    assert set(names_in(tmp_path)) == {""}


def test_numbered_people_are_people(tmp_path):
    make(tmp_path, "00000/1.jpg", "00001/1.jpg")
    assert read_crawl(tmp_path).names == ["00000", "00001"]


def test_a_downloads_folder_is_no_person_beside_others_or_with_a_log(tmp_path):
    make(tmp_path, "Ann/1.jpg", "downloads/Bob/1.jpg", "downloads/log.txt")
    with pytest.raises(InputError, match="downloads/Bob/"):
        read_crawl(tmp_path)


@pytest.mark.filterwarnings("ignore:.*one level further down")
@pytest.mark.parametrize("other", ["Ann/1.jpg", "Ann/2020/1.jpg"])
@pytest.mark.parametrize("name", ["Dev", "Val"])
def test_a_person_may_be_called_like_a_split(tmp_path, name, other):
    make(tmp_path, f"{name}/premiere/1.jpg", other)
    assert read_crawl(tmp_path).names == ["Ann", name]


def test_a_dangling_link_is_out_of_reach_and_not_gone(tmp_path):
    root = tmp_path / "photos"
    make(root, "Ann/1.jpg")
    (root / "Bob").symlink_to(tmp_path / "drive/Bob")
    (root / "Ann/2.jpg").symlink_to(tmp_path / "drive/2.jpg")
    crawl = read_crawl(root)
    assert (crawl.photos, list(dict(crawl.skipped))) == (["Ann/1.jpg"], ["Ann/2.jpg", "Bob"])
    assert all(reason.startswith("out of reach") for _, reason in crawl.skipped)
    (root / "Cy").mkdir()  # As an unmounted drive leaves it.
    with pytest.warns(UserWarning, match="out of reach") as warned:
        assert names_in(root) == ["Ann"]
    assert len(warned) == 3
    (root / "Ann/1.jpg").unlink()
    for reader in (read_crawl, list_photos):
        for source in (root, root / "Bob"):
            with pytest.raises(InputError, match="out of reach"):
                reader(source)
