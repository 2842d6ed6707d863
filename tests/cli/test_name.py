import csv
import io
from dataclasses import replace

from facelib.gallery.store import load_gallery, save_gallery


def rows_of(printed):
    return list(csv.DictReader(io.StringIO(printed.out)))


def test_new_photos_get_their_names_and_a_stranger_none(sface, gallery, orl_root, facelib):
    photos = [orl_root / photo for photo in ("s01/08.pgm", "s03/08.pgm", "s35/01.pgm")]
    printed = facelib("name", gallery, *photos)
    assert printed.out.startswith("photo,x,y,w,h,rank,name,score\n")
    answers = [(row["photo"], row["name"]) for row in rows_of(printed)]
    assert answers == list(zip(map(str, photos), ["Ada", "'=1+1", ""], strict=True))


def test_top_ranks_each_name_at_most_once(gallery, photos, facelib):
    rows = rows_of(facelib("name", gallery, photos / "Ada/01.pgm", "--top", 10**12))
    assert [int(row["rank"]) for row in rows] == list(range(1, len(rows) + 1))
    assert 1 < len(rows) == len({row["name"] for row in rows}) <= 6


def test_a_bad_file_among_photos_is_only_a_warning(gallery, photos, facelib):
    (photos / "Ada/page.jpg").write_text("<html>")
    printed = facelib("name", gallery, photos / "Ada")
    assert "page.jpg: not an image" in printed.err
    assert str(photos / "Ada/01.pgm") in {row["photo"] for row in rows_of(printed)}
    assert "not an image" in facelib("name", gallery, photos / "Ada/page.jpg", code=2).err


def test_bad_arguments_are_named(gallery, photos, facelib):
    assert "typo.jpg" in facelib("name", gallery, photos, "typo.jpg", code=2).err
    assert "not a gallery" in facelib("name", photos, photos, code=2).err
    assert "--top" in facelib("name", gallery, photos, "--top", 0, code=2).err


def test_features_of_another_pipeline_are_never_compared(gallery, photos, facelib):
    save_gallery(replace(load_gallery(gallery), pipeline="revision=0"), gallery / "gallery.npz")
    assert "facelib clean" in facelib("name", gallery, photos, code=2).err
    facelib("clean", photos, "--out", gallery)
    assert rows_of(facelib("name", gallery, photos / "Ada/01.pgm"))
