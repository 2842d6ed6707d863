import errno
import os
import shutil
import subprocess
import sys
import unicodedata

import numpy as np
import pytest

from facelib.files import read_csv, write_csv
from facelib.gallery import write
from facelib.gallery.store import load_gallery

FILES = ["gallery.npz", "faces.csv", "findings.csv", "skipped.csv", "review.html"]
CORRECTION = ["photo", "sha256", "x", "y", "w", "h", "name"]


def faces_in(gallery):
    return read_csv(gallery / "faces.csv", ["photo"]).set_index("photo", drop=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def results(gallery):
    return [(gallery / name).read_bytes() for name in FILES]


def correct(gallery, path, names):
    write_csv(faces_in(gallery).loc[list(names)].assign(name=names.values())[CORRECTION], path)
    return path


def start(program, *arguments):
    """Run `program`, and then the command, in a process of its own."""
    script = f"import sys; from facelib.cli.main import main\n{program}\nsys.exit(main())"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def test_the_stranger_is_rejected_and_the_swapped_face_renamed(sface, gallery):
    faces = faces_in(gallery)
    assert (
        ",".join(faces) == "photo,sha256,x,y,w,h,given_name,name,confidence,status,duplicate_group"
    )
    assert faces.loc["Ada/stranger.pgm", ["name", "status"]].tolist() == ["", "stranger"]
    assert faces.loc["Ada/swapped.pgm", ["name", "status"]].tolist() == ["李明", "renamed"]
    others = faces.drop(["Ada/stranger.pgm", "Ada/swapped.pgm"])
    assert len(others) == 30 and (others["name"] == others["given_name"]).all()
    assert ",=1+1" not in (gallery / "faces.csv").read_text(encoding="utf-8")


def test_a_table_gives_the_same_faces_as_the_folder(gallery, photos, features, facelib, tmp_path):
    rows = [
        f"{path.parent.name};{path.parent.name}\\{path.name}" for path in sorted(photos.glob("*/*"))
    ]
    table = photos / "list.csv"
    table.write_text("\n".join(["My crawl", "", "Name;PHOTO", *rows, rows[0], ";"]), "utf-8-sig")
    facelib("clean", table, "--out", tmp_path / "other", "--features", features)
    expected, found = (
        faces_in(path).drop(columns="photo") for path in (gallery, tmp_path / "other")
    )
    assert found.to_numpy().tolist() == expected.to_numpy().tolist()


def test_an_untidy_folder(gallery, photos, facelib):
    before = faces_in(gallery)
    (photos / "Ada/error.jpg").write_text("<html>404</html>")
    (photos / "Ada/empty.jpg").touch()
    (photos / "Ada/gone.jpg").symlink_to("nowhere")
    (photos / "No Photos").mkdir()
    again = photos / unicodedata.normalize("NFD", "josé_o’neill")
    again.mkdir()
    (photos / "José O'Neill/01.pgm").rename(again / "01.pgm")
    facelib("clean", photos, "--out", gallery)
    after = faces_in(gallery)
    assert sorted(after["given_name"]) == sorted(before["given_name"])
    skipped = dict(read_csv(gallery / "skipped.csv", ["photo", "reason"]).to_numpy())
    assert (skipped["Ada/error.jpg"], skipped["Ada/empty.jpg"]) == ("not an image", "empty file")
    assert skipped["Ada/gone.jpg"].startswith("out of reach")
    assert "too_little_evidence,No Photos" in (gallery / "findings.csv").read_text("utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such file names")
def test_a_path_that_is_not_utf8_is_cleaned_named_and_exported(gallery, photos, facelib, tmp_path):
    odd = photos.rename(tmp_path / os.fsdecode(b"r\xf6\xf6t"))
    (odd / "Ada").rename(odd / os.fsdecode(b"Ad\xe1"))
    facelib("clean", odd, "--out", gallery)
    assert faces_in(gallery).loc["Ad\\xe1/01.pgm", "given_name"] == "Ad\\xe1"
    assert "Ad\\xe1/01.pgm" in facelib("name", gallery, odd / os.fsdecode(b"Ad\xe1")).out
    assert "left out" not in facelib("export", gallery, "--out", tmp_path / "set").err


def test_nothing_changed_is_seen_without_numpy_even_inside_the_photos(photos, features, facelib):
    arguments = ["clean", photos, "--out", photos / "results/gallery"]
    facelib(*arguments, "--features", features)
    run = start("sys.modules['numpy'] = sys.modules['pandas'] = None", *arguments)
    assert "Nothing has changed" in run.communicate()[1]
    assert run.returncode == 0


def test_a_lost_file_is_restored(gallery, photos, facelib):
    (gallery / "skipped.csv").unlink()  # The page of a first run also lists that run's changes.
    facelib("clean", photos, "--out", gallery)
    for lost in ("faces.csv", "review.html", "review-files/faces-*"):
        (path,) = gallery.glob(lost)
        before = path.read_bytes()
        path.unlink()
        facelib("clean", photos, "--out", gallery)
        assert path.read_bytes() == before


def test_only_new_photos_are_read_and_a_removed_person_goes(
    gallery, photos, orl_root, facelib, monkeypatch
):
    from facelib.faces import extract

    read, original = [], extract.read_photo
    monkeypatch.setattr(extract, "read_photo", lambda path: read.append(path) or original(path))
    new = photos / "Ada/new.pgm"
    new.write_bytes((orl_root / "s01/07.pgm").read_bytes() + os.urandom(8))
    shutil.rmtree(photos / "=1+1")
    facelib("clean", photos, "--out", gallery)
    faces = faces_in(gallery)
    assert set(read) == {new.read_bytes()} and "Ada/new.pgm" in faces.index
    assert "=1+1" not in {*faces["name"], *faces["given_name"]}
    assert len(list(gallery.glob("review-files/photo-*"))) == faces["photo"].nunique()


def test_a_correction_outlives_its_file_and_the_absence_of_its_photo(
    gallery, photos, facelib, tmp_path
):
    file = correct(gallery, tmp_path / "c.csv", {"Ada/01.pgm": "", "Ada/stranger.pgm": "ADA"})
    facelib("clean", photos, "--out", gallery, "--corrections", file)
    file.unlink()
    away = (photos / "Ada/stranger.pgm").rename(tmp_path / "away.pgm")
    said = facelib("clean", photos, "--out", gallery).err
    assert "Unmatched corrections: 1" in said and "Ada/stranger.pgm" in said
    away.rename(photos / "李明/back.pgm")
    assert "Unmatched" not in facelib("clean", photos, "--out", gallery).err
    faces = faces_in(gallery)
    assert faces.loc["李明/back.pgm", ["name", "status"]].tolist() == ["Ada", "corrected"]
    assert faces.loc[["Ada/01.pgm", "Ada/02.pgm"], "name"].tolist() == ["", "Ada"]


def test_gist_is_fitted_once_and_stays_the_pipeline_of_its_gallery(photos, facelib, tmp_path):
    out = tmp_path / "gist"
    facelib("clean", photos, "--out", out, "--features", "gist")
    key = load_gallery(out).pipeline
    (photos / "Ada/01.pgm").unlink()
    facelib("clean", photos, "--out", out)
    assert key.startswith("gist") and load_gallery(out).pipeline == key
    assert len(facelib("name", out, photos / "Ada/02.pgm").out.splitlines()) == 2


def test_out_never_takes_over_what_is_not_a_gallery(photos, facelib, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/faces.csv").write_text("my own")
    before = contents(tmp_path)
    for out in (photos, photos / "Ada", tmp_path / "mine", tmp_path / "mine/faces.csv"):
        assert str(out) in facelib("clean", photos, "--out", out, code=2).err
    assert contents(tmp_path) == before


def test_read_only_photos_and_the_users_files_in_a_gallery_stay(gallery, photos, facelib):
    mine = [gallery / "corrections.csv", gallery / "review-files/faces-notes.js"]
    for path in mine:
        path.write_text("mine")
    for path in [*photos.rglob("*"), photos]:
        path.chmod(0o555)
    before = contents(photos)
    facelib("clean", photos, "--out", gallery)
    assert contents(photos) == before
    assert [path.read_text() for path in mine] == ["mine", "mine"]


def test_a_crawl_without_faces_leaves_the_gallery(gallery, photos, facelib):
    before = results(gallery)
    for path in photos.glob("*/*"):
        path.write_text("not found")
    assert "no face" in facelib("clean", photos, "--out", gallery, code=2).err
    assert results(gallery) == before


def test_a_newer_gallery_is_explained_and_kept(gallery, photos, facelib):
    path = gallery / "gallery.npz"
    np.savez(path, format=4)
    before = path.read_bytes()
    for arguments in (
        ["clean", photos, "--out", gallery],
        ["name", gallery, photos],
        ["export", gallery, "--out", gallery.parent / "set"],
    ):
        assert "newer version" in facelib(*arguments, code=2).err
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("fault", "code"), [(OSError(errno.ENOSPC, "No space left"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_full_disk_or_ctrl_c_leaves_every_file_as_it_was(
    gallery, photos, facelib, monkeypatch, fault, code
):
    def half_written(_, path):
        path.write_bytes(b"PK")
        raise fault

    before = contents(gallery)
    shutil.rmtree(photos / "Ada")
    monkeypatch.setattr(write, "save_gallery", half_written)
    facelib("clean", photos, "--out", gallery, code=code)
    assert before.items() <= contents(gallery).items()
    assert not list(gallery.rglob(".partial-*"))


def test_a_second_run_waits_and_a_killed_one_leaves_the_gallery_whole(gallery, photos):
    before = results(gallery)
    shutil.rmtree(photos / "Ada")
    hang = (
        "import time; from facelib.gallery import write\n"
        "write.save_gallery = lambda *_: print('writing', file=sys.stderr) or time.sleep(300)"
    )
    first = start(hang, "clean", photos, "--out", gallery)
    try:
        assert "writing\n" in iter(first.stderr.readline, "")
        second = start("", "clean", photos, "--out", gallery)
        assert "waiting" in second.stderr.readline()
        assert results(gallery) == before and list(gallery.glob(".partial-*"))
    finally:
        first.kill()
        first.communicate()
    second.communicate()
    assert second.returncode == 0
    assert "Ada" not in set(faces_in(gallery)["given_name"])
    assert not list(gallery.rglob(".partial-*"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such file names")
def test_odd_names_stay_text_under_an_ascii_locale(photos, features, tmp_path):
    (photos / "李明/01.pgm").rename(photos / "李明/one\rtwo.pgm")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    program = (
        "import sys; from facelib.cli.main import main\n"
        "photos, features, name = sys.argv[1:]\n"
        "assert not main(['clean', photos, '--out', 'gallery', '--features', features])\n"
        "assert not main(['correct', 'gallery', '--merge', 'Ada', '--name', name])\n"
        "assert not main(['name', 'gallery', photos])\n"
        "assert not main(['export', 'gallery', '--out', 'set'])"
    )
    command = [sys.executable, "-c", program, photos, features, "Zoë"]
    subprocess.run(command, env=ascii_only, cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)
    assert faces_in(tmp_path / "gallery").loc["李明/one\rtwo.pgm", "given_name"] == "李明"
    assert list(tmp_path.glob("set/Zoë/*.jpg"))
