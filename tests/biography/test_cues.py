import numpy as np
import pytest

from facelib.biography.cues import ALL, Words
from facelib.biography.model import SubjectModel
from facelib.biography.network import Histograms
from facelib.biography.page_faces import with_faces
from facelib.biography.pages.page import Page, PageImage
from facelib.faces.record import Faces

FLAT = Histograms(0, 1, np.full(20, 0.05), np.full(20, 0.05))


def photo(*sizes, angle=0.0):
    boxes = np.array([(100 * i, 0, size, size) for i, size in enumerate(sizes)])
    return Faces(boxes=boxes, X=np.tile([np.cos(angle), np.sin(angle)], (len(sizes), 1)))


def active(images, photos, title="Richard Parks", **words):
    faces = with_faces(Page(title, tuple(images)), photos)
    table = SubjectModel("sface", {}, FLAT, Words(**words)).table(faces)
    return [
        {name for name, value in zip(ALL, row, strict=True) if value} - {"bias"} for row in table
    ]


def test_every_feature_and_conjunction_of_appendix_1():
    images = [
        PageImage(None, "IMG_1.jpg", "", infobox=True),
        PageImage(None, "parks_and_wife_crop.jpg", "Later, Parks speaks with Jane Doe and others"),
    ]
    lists = {"left": frozenset({",", "later"}), "right": frozenset({"speaks", "with"})}
    first, small, large, _ = active(
        images, [photo(50), photo(40, 60, 40, angle=np.pi / 3)], **lists
    )
    assert first == {"pr_imSource", "pr_imNumOfFaces=1", "isTheLargestFace", "theClosestMatch=2"}
    assert large - small == {
        "isTheLargestFace",
        "posWordInFname&isTheLargestFace",
        "negWordInFname&isTheLargestFace",
        "nameInImageFile&isTheLargestFace",
    }
    assert small & large == {
        *("nameInImageFile", "posWordInFname", "negWordInFname"),
        *("posWordInFname&negWordInFname", "posWordInFname&nameInImageFile"),
        "negWordInFname&nameInImageFile",
        *("psNameInCaption", "secondNameInCaption", "posWordInCaption", "negWordInCaption"),
        *("leftWordOne", "leftWordTwo", "rightWordOne", "rightWordTwo"),
        *("pr_imNumOfFaces=3", "theClosestMatch=2", "captionShowsSubject", "logFaces"),
    }


@pytest.mark.parametrize(
    ("title", "filename", "expected"),
    [
        ("Luka Modrić", "LukaModric2018.jpg", True),
        ("Li Na", "Lina_in_Berlin.jpg", False),
        ("Richard Parks (explorer)", "Explorer.jpg", False),
    ],
)
def test_a_name_in_a_file_name_needs_three_letters(title, filename, expected):
    (found,) = active([PageImage(None, filename)], [photo(50)], title)
    assert ("nameInImageFile" in found) == expected


def test_faces_of_one_image_are_not_each_other_s_closest_match_and_the_count_stops_at_four():
    found = active([PageImage(None)], [photo(*[50] * 6)])
    assert found[1] == {"pr_imNumOfFaces=4", "logFaces"}


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("Parks (right) and Jane Doe", ["placeDisagrees", "placeAgrees", "placeDisagrees"]),
        ("Parks and Jane Doe (left)", ["placeDisagrees", "", ""]),
        ("Jane Doe and Parks", ["orderDisagrees", "orderAgrees", "orderDisagrees"]),
        ("Left to right: Parks, Jane Doe", ["placeAgrees", "placeDisagrees", "placeDisagrees"]),
        ("From right: Parks, Jane Doe", ["placeDisagrees", "placeAgrees", "placeDisagrees"]),
        ("From right: Doe, Parks", ["placeAgrees", "placeDisagrees", "placeDisagrees"]),
        ("Right to left: Parks and a guest", ["placeDisagrees", "placeAgrees", "placeDisagrees"]),
        ("Parks (fifth from left)", ["", "", ""]),
    ],
)
def test_places_count_the_faces_in_front(caption, expected):
    found = active([PageImage(None, "", caption)], [photo(60, 50, 20)])
    assert ["".join(n for n in names if n.endswith("grees")) for names in found] == expected


def test_a_file_named_after_a_relative_counts_when_the_caption_is_silent():
    (found,) = active([PageImage(None, "Derek_parks_1950.jpg")], [photo(50)])
    assert {"nameInImageFile", "fileShowsOnlyOthers"} <= found
