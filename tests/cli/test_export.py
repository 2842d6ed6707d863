import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from facelib import clean_photos, open_gallery
from facelib.credits import Credit, write_credits
from facelib.errors import InputError
from facelib.files import read_csv
from facelib.gallery.store import load_gallery, save_gallery

RELEASED_HEADER = (
    "file,name,photo,sha256,x,y,w,h,confidence,status,duplicate_group,"
    "rank,source,author,licence,licence_url"
)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "set"


def manifest(out):
    """The manifest, which must list exactly the files in the names' folders."""
    rows = read_csv(out / "manifest.csv", ["file"]).astype(dict.fromkeys("xywh", int))
    found = {path.relative_to(out).as_posix() for path in out.glob("*/**/*") if path.is_file()}
    assert set(rows["file"]) == found
    return rows


def test_crops_are_the_named_faces_boxes(gallery, photos, out, facelib):
    facelib("export", gallery, "--out", out, "--margin", 0)
    rows, faces = manifest(out), load_gallery(gallery).faces
    assert rows["name"].tolist() == [name for name in faces["name"] if name]
    for row in rows.itertuples():
        box = np.asarray(Image.open(photos / row.photo))[
            row.y : row.y + row.h, row.x : row.x + row.w
        ]
        crop = np.asarray(Image.open(out / row.file).convert("L"), float)
        assert np.abs(crop - box).mean() < 2


def test_whole_photos_without_tags_are_exact_copies_and_carry_their_credits(
    gallery, photos, out, facelib
):
    credit = Credit("1", "https://example.org/a", "=Author", "CC BY 4.0")
    write_credits(photos / "=1+1", {"02.pgm": credit})
    facelib("clean", photos, "--out", gallery)
    facelib("export", gallery, "--out", out, "--as", "photos")
    rows = manifest(out)
    assert all(
        (out / r.file).read_bytes() == (photos / r.photo).read_bytes() for r in rows.itertuples()
    )
    credited = rows.loc[rows["licence"] != "", ["photo", "source", "author", "licence"]]
    assert credited.to_numpy().tolist() == [["=1+1/02.pgm", credit.source, "=Author", "CC BY 4.0"]]


def test_an_aligned_crop_has_its_points_on_the_frame(sface, gallery, out, facelib):
    from facelib.faces.five_points import FRAME

    facelib("export", gallery, "--out", out, "--as", "aligned", "--size", 224)
    crop = np.asarray(Image.open(out / manifest(out)["file"].iloc[0]))
    assert crop.shape == (224, 224, 3)
    assert np.abs(sface.detect(crop).points[0] - 2 * FRAME).max() < 12


def test_a_second_export_replaces_the_first_and_nothing_else(gallery, photos, out, facelib):
    shutil.copy(photos / "Ada/01.pgm", photos / "Ada/copy.pgm")
    facelib("clean", photos, "--out", gallery)
    facelib("export", gallery, "--out", out)
    everything = manifest(out)
    (out / "notes.txt").write_text("mine")
    side = int(everything[["w", "h"]].min(axis=1).median())
    facelib("export", gallery, "--out", out, "--no-duplicates", "--min-size", side, "--size", 64)
    rows = manifest(out)
    assert everything["sha256"].duplicated().any() and not rows["sha256"].duplicated().any()
    assert len(rows) < len(everything) - 1 and rows[["w", "h"]].min(axis=None) >= side
    assert max(Image.open(out / rows["file"].iloc[0]).size) == 64
    assert (out / "notes.txt").read_text() == "mine"


def test_out_must_be_ours(gallery, photos, facelib):
    for folder in (photos, gallery):
        assert "not an earlier export" in facelib("export", gallery, "--out", folder, code=2).err


def test_an_export_that_was_cleaned_is_not_exported_over(gallery, features, out, facelib):
    facelib("export", gallery, "--out", out, "--as", "photos")
    facelib("clean", out, "--out", second := gallery.with_name("second"), "--features", features)
    assert "own photos" in facelib("export", second, "--out", out, code=2).err


def test_moved_or_changed_photos(gallery, photos, out, facelib, tmp_path):
    (tmp_path / "new").mkdir()
    gallery, photos = (path.rename(tmp_path / "new" / path.name) for path in (gallery, photos))
    facelib("export", gallery, "--out", out)
    before = manifest(out)
    photos = photos.rename(tmp_path / "elsewhere")
    assert "--photos" in facelib("export", gallery, "--out", out, code=2).err
    assert manifest(out).equals(before)
    (photos / before["photo"].iloc[0]).write_bytes(b"another photo")
    assert "has changed" in facelib("export", gallery, "--out", out, "--photos", photos).err
    assert manifest(out)["photo"].tolist() == before["photo"].tolist()[1:]


def test_the_released_paths_and_columns(gallery, out, facelib):
    facelib("export", gallery, "--out", out)
    assert (out / "manifest.csv").read_text(encoding="utf-8").splitlines()[0] == RELEASED_HEADER
    for row in manifest(out).itertuples():
        home, stem = row.name.replace("<b>", "_b_"), Path(row.photo).stem
        assert row.file == f"{home}/{stem}-{row.sha256[:8]}-{row.x}-{row.y}.jpg"
    facelib("export", gallery, "--out", out, "--split", 0.3)
    assert (out / "manifest.csv").read_text(encoding="utf-8").splitlines()[0] == RELEASED_HEADER
    assert {path.name for path in out.iterdir() if path.is_dir()} == {"train", "test"}
    facelib("export", gallery, "--out", out)
    assert not (out / "train").exists() and not (out / ".facelib-split").exists()


@pytest.fixture
def loader(tmp_path, monkeypatch):
    """Hugging Face's loader, offline: each split's files with their labels."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    datasets = pytest.importorskip("datasets")

    def load(out, *, by_card=True):
        found = {}
        where = {"path": str(out)} if by_card else {"path": "imagefolder", "data_dir": str(out)}
        for split, part in datasets.load_dataset(**where, cache_dir=str(tmp_path / "hf")).items():
            for row in part:
                file = Path(row["image"].filename).relative_to(out).as_posix()
                found[file] = split, part.features["label"].int2str(row["label"])
        return found

    return load


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--split", 0.3, "--as", "photos"],
        ["--pairs", 8],
    ],
)
def test_it_loads_whatever_the_names_hold(photos, features, out, facelib, loader, flags, tmp_path):
    words = {"Ada": "Dev Patel", "=1+1": "test", "李明": "__李 [a] #1 %20", "<b>A&B": "train.zip"}
    for old, new in words.items():
        (photos / old).rename(photos / new)
    (photos / "test/01.pgm").rename(photos / "test/my-val_set.csv.pgm")
    (photos / "test/02.pgm").rename(photos / "test/download")
    facelib("clean", photos, "--out", tmp_path / "gallery", "--features", features)
    facelib("export", tmp_path / "gallery", "--out", out, *flags)
    rows = manifest(out)
    assert set(words.values()) < set(rows["name"])
    labels = {"test": "Test", "train.zip": "Train.zip", "__李 [a] #1 %20": "_李 [a] #1 %20"}
    rows["name"] = rows["name"].replace(labels)
    if "--pairs" not in flags:
        assert loader(out, by_card=False) == loader(out)
    assert loader(out) == {
        row.file: (
            row.file.split("/")[0] if "--split" in flags else "train",
            row.name.replace(" ", "_") if "--pairs" in flags else row.name,
        )
        for row in rows.itertuples()
    }


def test_one_name_keeps_its_label(gallery, out, facelib, loader):
    opened = open_gallery(gallery)
    opened.correct(opened.faces[opened.faces["name"] != "Ada"], "")
    facelib("export", gallery, "--out", out)
    assert set(loader(out).values()) == {("train", "Ada")}


def test_a_mirrored_copy_stays_with_its_original(sface, gallery, photos, out, facelib):
    for number in range(1, 7):
        original = Image.open(photos / f"李明/{number:02}.pgm")
        ImageOps.mirror(original).save(photos / f"李明/{number:02}.jpg", quality=50)
    facelib("clean", photos, "--out", gallery)
    rows = open_gallery(gallery).export(out, split=0.5).query("name == '李明'")
    sides = rows.groupby(rows["photo"].str[:-4])["split"].agg(["size", "nunique"])
    assert (sides["size"] == 2).sum() >= 6 and (sides["nunique"] == 1).all()
    assert rows["split"].nunique() == 2


def test_the_card_tells_what_was_done(gallery, photos, out, facelib):
    write_credits(photos / "Ada", {"02.pgm": Credit(licence="CC | BY")})
    facelib("clean", photos, "--out", gallery)
    opened = open_gallery(gallery)
    opened.correct(opened.faces.query("name == 'Ada'")[:2], "Ada")
    named = opened.faces.query("name != ''")
    side = int(named["size"].min()) + 1
    small = (named["size"] < side).sum()
    printed = facelib("export", gallery, "--out", out, "--min-size", side).err
    assert f"Faces left out: {small} (--min-size {side})" in printed
    card = (out / "README.md").read_text(encoding="utf-8")
    assert f"# {len(named) - small} faces of 5 people" in card
    assert f"| `min_size={side}` | {small} |" in card
    assert "by a correction | 2 |" in card and opened.stored.pipeline in card
    assert r"| CC \| BY | 1 |" in card and r"| \<b\>A\&B |" in card


def test_the_users_files_are_never_overwritten(gallery, out, facelib):
    out.mkdir()
    (out / ".facelib-export").write_text("")
    for file in ("README.md", "pairs.txt"):
        (out / file).write_text("mine")
    assert "no data set card" in facelib("export", gallery, "--out", out).err
    assert "move it away" in facelib("export", gallery, "--out", out, "--pairs", 4, code=2).err
    assert (out / "README.md").read_text() == (out / "pairs.txt").read_text() == "mine"


def test_a_sideways_photo_gives_upright_crops(sface, gallery, photos, out, facelib):
    Image.open(photos / "Ada/01.pgm").transpose(Image.ROTATE_90).save(photos / "Ada/turned.png")
    facelib("clean", photos, "--out", gallery)
    files = open_gallery(gallery).export(out).set_index("photo")["file"]
    upright, turned = (
        np.ravel(Image.open(out / files[photo]).resize((16, 16)))
        for photo in ("Ada/01.pgm", "Ada/turned.png")
    )
    assert np.corrcoef(upright, turned)[0, 1] > 0.9


def test_both_sides_have_the_same_classes_and_the_rest_is_counted(gallery, out, capsys):
    opened = open_gallery(gallery)
    opened.correct(opened.faces.query("photo == 'Ada/stranger.pgm'"), "Alone")
    rows = opened.export(out, split=0.3)
    train, test = ({path.name for path in (out / side).iterdir()} for side in ("train", "test"))
    assert train == test and len(train) == 5
    assert list(rows.attrs["names_left_out"]) == ["Alone"]
    assert "Names left out: 1 (Alone)" in capsys.readouterr().err
    card = (out / "README.md").read_text(encoding="utf-8")
    assert "| Alone | the name has too few" in card and "or more to a training face" in card


def test_a_gallery_of_the_first_release_is_told_to_measure_first(out):
    old = open_gallery(Path(__file__).parents[1] / "gallery/format1")
    with pytest.raises(InputError, match=r"no sharpness. `clean_photos`"):
        old.export(out, min_sharpness=0.3)


def test_bad_options_write_nothing(gallery, out):
    opened = open_gallery(gallery)
    for options, message in [
        ({"split": 30}, "`split` must be from"),
        ({"split": "0.3"}, "`split` must be a number"),
        ({"split_by": "people"}, "needs `split`"),
        ({"kind": "crop"}, "one of crops, aligned, photos"),
        ({"max_per_name": 2.5}, "whole number"),
        ({"max_yaw": float("nan")}, "from 0 to 90"),
        ({"min_per_name": 5, "max_per_name": 4}, "is above"),
        ({"kind": "photos", "pairs": 10}, "does not apply"),
        ({"exclude": [3]}, "a gallery or its folder"),
    ]:
        with pytest.raises(InputError, match=message):
            opened.export(out, **options)
    assert not out.exists()


def test_the_margin_is_on_every_side(gallery, photos, out):
    for row in open_gallery(gallery).export(out, margin=0.05).itertuples():
        across, down = round(0.05 * row.w), round(0.05 * row.h)
        width = min(row.x + row.w + across, 92) - max(row.x - across, 0)
        height = min(row.y + row.h + down, 112) - max(row.y - down, 0)
        assert Image.open(out / row.file).size == (width, height)


def test_the_pairs_name_no_file_that_could_not_be_written(gallery, photos, out, facelib):
    (photos / "Ada/01.pgm").unlink()
    assert "is not there" in facelib("export", gallery, "--out", out, "--pairs", 100).err
    for line in (out / "pairs.txt").read_text(encoding="utf-8").splitlines()[1:]:
        cells = line.split()
        a, i, b, j = cells if len(cells) == 4 else (*cells[:2], cells[0], cells[2])
        assert (out / a / f"{a}_{i:0>4}.jpg").exists() and (out / b / f"{b}_{j:0>4}.jpg").exists()


def test_copies_stay_together_through_a_filtered_face(gallery, out):
    """Each of Ada's photos is made to hold a small face that is a copy of one of 李明's."""
    opened = open_gallery(gallery)
    faces = opened.stored.faces
    ada, ming = (faces.index[faces["name"] == name][:3] for name in ("Ada", "李明"))
    hidden = faces.index[faces["name"] == "=1+1"][:3]
    faces.loc[hidden, "sha256"], faces.loc[hidden, "size"] = faces["sha256"][ada].values, 1
    faces.loc[hidden, "duplicate_group"] = faces.loc[ming, "duplicate_group"] = [90, 91, 92]
    for seed in range(3):
        side = opened.export(out, split=0.5, min_size=2, seed=seed).set_index("photo")["split"]
        assert side[faces["photo"][ada]].tolist() == side[faces["photo"][ming]].tolist()


def test_a_gallery_without_measures_has_its_copies_found(photos, features, out, tmp_path):
    ImageOps.mirror(Image.open(photos / "Ada/01.pgm")).save(photos / "Ada/mirrored.png")
    stored = clean_photos(photos, tmp_path / "gallery", features=features).stored
    faces = stored.faces.assign(sharpness=np.nan, duplicate_group=-1).drop(columns="thumbnail_hash")
    save_gallery(replace(stored, faces=faces, thumbnails=""), stored.folder / "gallery.npz")
    groups = open_gallery(stored.folder).export(out).set_index("photo")["duplicate_group"]
    assert groups["Ada/01.pgm"] == groups["Ada/mirrored.png"] >= 0
