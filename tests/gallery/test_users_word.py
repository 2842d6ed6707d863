"""Whatever the user does, and whenever a run dies, the gallery holds what they said last."""

import os
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from facelib import clean_photos, open_gallery
from facelib.errors import InputError
from facelib.files import read_csv
from facelib.gallery.corrections import COLUMNS
from facelib.gallery.replay import replay
from facelib.gallery.store import load_gallery, save_gallery
from tests.disk_faults import failing_at

FOLDERS = ["Ann", "Bob", "Cy"]
NAMES = [*FOLDERS, "Di", "Eve"]
EACH = 8
COPY = "Ann/copy.png"  # Of Ann/0.png, at another size.


class Crawl:
    """ORL's photos, with embeddings that leave no doubt about who is who."""

    def __init__(self, home, orl_root):
        self.root, self.out = home / "photos", home / "gallery"
        rows = []
        for person, name in enumerate(FOLDERS):
            (self.root / name).mkdir(parents=True)
            for number in range(EACH):
                photo = Image.open(orl_root / f"s{person + 1:02}/{number + 1:02}.pgm")
                photo.save(self.root / f"{name}/{number}.png")
                rows.append((f"{name}/{number}.png", name, 6, 16, 80, 90))
        Image.open(self.root / "Ann/0.png").resize((138, 168)).save(self.root / COPY)
        rows.append((COPY, "Ann", 9, 24, 120, 135))
        self.table = pd.DataFrame(rows, columns=["photo", "name", "x", "y", "w", "h"])
        rng, people = np.random.default_rng(0), np.repeat(range(len(FOLDERS)), EACH)
        X = rng.normal(size=(len(FOLDERS), 128))[people] + rng.normal(0, 0.7, (len(people), 128))
        self.X = np.vstack([X, X[0] + rng.normal(0, 0.05, 128)])

    def clean(self, without=(), **options):
        keep = ~self.table["photo"].isin(without).to_numpy()
        self.table[keep].to_csv(self.root / "list.csv", index=False)
        return clean_photos(self.root / "list.csv", self.out, embeddings=self.X[keep], **options)

    def tag(self, photo):
        """Other bytes and the same pixels."""
        with (self.root / photo).open("ab") as stream:
            stream.write(b"tag")


@pytest.fixture
def crawl(tmp_path, orl_root):
    return Crawl(tmp_path, orl_root)


def rows(gallery, photo):
    return gallery.faces[gallery.faces["photo"] == photo]


def names(gallery):
    return dict(gallery.faces[["photo", "name"]].to_numpy())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*.*")}


class Model:
    """What the user said, played forwards on two dictionaries."""

    def __init__(self):
        self.history = []

    def name(self, photo, name):
        self.withdraw(photo)
        self.history.append(("name", photo.replace(COPY, "Ann/0.png"), name))

    def withdraw(self, photo):
        about = ("name", photo.replace(COPY, "Ann/0.png"))
        self.history = [step for step in self.history if step[:2] != about]

    def withdraw_merge(self, name):
        steps = enumerate(self.history)
        del self.history[max(i for i, step in steps if step[0] == "merge" and name in step[1:])]

    def play(self):
        folders, faces = dict(zip(FOLDERS, FOLDERS, strict=True)), {}
        for action, what, name in self.history:
            if action == "name":
                faces[what] = name
                continue
            for table in (folders, faces):
                table.update({key: name for key, now in table.items() if now == what})
        if "Ann/0.png" in faces:
            faces[COPY] = faces["Ann/0.png"]
        return folders, faces


def test_any_long_log_means_what_the_user_said():
    photos = [COPY, "Ann/0.png", "Ann/1.png", "Bob/0.png"]
    faces = pd.DataFrame({"photo": photos, "sha256": photos, "duplicate_group": [0, 0, -1, -1]})
    faces = faces.assign(x=0, y=0, w=9, h=9)
    for seed in range(40):
        choose, model, log = random.Random(seed).choice, Model(), []
        for _ in range(20):
            step, face = choose(["name", "merge", "withdraw", "unmerge"]), choose(range(4))
            row, name = faces.iloc[face].to_dict(), choose([*NAMES, ""])
            held = {now for table in model.play() for now in table.values()} - {"", name}
            merges = [said for said in model.history if said[0] == "merge"]
            if step == "name":
                model.name(photos[face], name)
                log.append(row | {"action": "name", "name": name})
            elif step == "merge" and held:
                model.history.append(("merge", old := choose(sorted(held)), name))
                log.append({"action": "merge", "old_name": old, "name": name})
            elif step == "unmerge" and merges:
                model.withdraw_merge(merges[-1][1])
                log.append({"action": "withdraw", "old_name": merges[-1][1]})
            else:
                model.withdraw(photos[face])
                log.append(row | {"action": "withdraw"})
        log = pd.DataFrame(log, columns=COLUMNS, dtype=object).fillna(dict.fromkeys("xywh", 0))
        said = replay(log.fillna(""), faces, FOLDERS)
        folders = {name: said.merges.get(name, name) for name in FOLDERS}
        fixed = dict(zip(faces["photo"][said.fixed], said.names[said.fixed], strict=True))
        assert (folders, fixed) == model.play()


def check(gallery, model):
    folders, said = model.play()
    faces = gallery.faces.set_index("photo")
    assert dict(faces.loc[faces["corrected"], "name"]) == said
    # Other faces may follow a correction in their folder, so only the rest are certain.
    touched = {photo.partition("/")[0] for photo in said}
    rest = faces[~faces["given_name"].isin(touched)]
    assert rest["name"].tolist() == rest["given_name"].map(folders).tolist()


@pytest.mark.filterwarnings("ignore:.*older than decisions")
@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_from_two_objects_gives_what_the_user_said(crawl, tmp_path, seed):
    choose, model = random.Random(seed).choice, Model()
    galleries = [crawl.clean(), open_gallery(crawl.out)]
    galleries[0].corrections.to_csv(backup := tmp_path / "backup.csv", index=False)
    steps = [*["name", "merge"] * 3, "reject", "withdraw", "unmerge", "clean", "export"]
    for step in random.Random(seed).sample(steps, len(steps)):
        gallery = choose(galleries)
        photo = choose([COPY, "Ann/0.png", "Ann/1.png", "Bob/0.png"])
        if step in ("name", "reject"):
            name = choose(NAMES) if step == "name" else ""
            gallery.correct(rows(gallery, photo), name)
            model.name(photo, name)
        elif step == "merge":
            old = choose(sorted(set(model.play()[0].values())))
            new = choose([name for name in NAMES if name != old])
            gallery.correct(old, new)
            model.history.append(("merge", old, new))
        elif step == "withdraw":
            gallery.withdraw(rows(gallery, photo))
            model.withdraw(photo)
        elif step == "unmerge" and (merges := [s for s in model.history if s[0] == "merge"]):
            name = choose(choose(merges)[1:])
            gallery.withdraw(name)
            model.withdraw_merge(name)
        elif step == "clean":
            crawl.tag(photo)
            galleries[galleries.index(gallery)] = crawl.clean(corrections=backup)
        elif step == "export":
            exported = dict(gallery.export(tmp_path / "set")[["photo", "name"]].to_numpy())
            assert exported and exported.items() <= names(open_gallery(crawl.out)).items()
            assert all(exported.get(p, name) == name for p, name in model.play()[1].items())
        for gallery in galleries:
            check(gallery, model)
    assert dict(read_csv(crawl.out / "faces.csv", ["name"])[["photo", "name"]].values) == names(
        gallery
    )


@pytest.mark.parametrize("work", ["correct", "clean"])
def test_a_kill_or_a_full_disk_at_any_write_leaves_each_file_old_or_new(
    crawl, tmp_path, monkeypatch, work
):
    def change():
        if work == "clean":
            return crawl.clean(without=["Cy/0.png"])
        return open_gallery(crawl.out).apply(decision)

    def photographed(function):
        """A kill leaves what is on the disk at that moment, with nothing cleared up."""

        def call(*arguments):
            moments.append(shutil.copytree(crawl.out, tmp_path / f"moment {len(moments)}"))
            return function(*arguments)

        return call

    def go_back_to(moment):
        shutil.rmtree(crawl.out)
        shutil.copytree(moment, crawl.out)

    def check_old_or_new(folder):
        left = contents(folder)
        assert old.keys() & new.keys() <= left.keys()
        assert all(content in (old.get(file), new.get(file)) for file, content in left.items())

    gallery, moments = crawl.clean(), []
    decision = rows(gallery, "Bob/0.png").assign(name="", decided_at="2024-03-09T14:05Z")
    old = contents(crawl.out)
    with monkeypatch.context() as patch:
        for call in ("fsync", "replace"):
            patch.setattr(os, call, photographed(getattr(os, call)))
        change()
    new, expected = contents(crawl.out), names(gallery)
    assert len(moments) > 10
    for moment in moments:
        check_old_or_new(moment)
    # Giving it again mends whatever the kill left stale.
    for moment in moments[-9::4]:
        go_back_to(moment)
        change()
        assert contents(crawl.out)["faces.csv"] == new["faces.csv"] and names(gallery) == expected
    go_back_to(moments[0])
    with failing_at(10**6, "full disk") as steps:
        change()
    for stop in np.linspace(2, len(steps) - 2, 4, dtype=int):
        go_back_to(moments[0])
        with failing_at(stop, "full disk"):
            change()
        check_old_or_new(crawl.out)


def test_a_decision_outlives_the_copy_that_it_was_made_on_and_tags_written_meanwhile(crawl):
    gallery = crawl.clean()
    gallery.correct(rows(gallery, "Ann/0.png"), "")
    gallery.correct(rows(gallery, "Bob/0.png"), "")
    assert names(crawl.clean(without=["Ann/0.png", "Bob/0.png"]))[COPY] == ""
    crawl.tag("Bob/0.png")
    assert names(crawl.clean())["Bob/0.png"] == ""
    shutil.copy(crawl.root / "Bob/1.png", crawl.root / "Bob/0.png")
    assert not rows(crawl.clean(), "Bob/0.png")["corrected"].item()


@pytest.mark.parametrize("as_file", [True, False])
def test_corrections_that_are_given_again_overrule_nothing(crawl, tmp_path, as_file):
    given = crawl.table[1:3].assign(sha256="", name="Di")
    if as_file:
        given.to_csv(given := tmp_path / "c.csv")
    gallery = crawl.clean(corrections=given)
    gallery.correct(rows(gallery, "Ann/1.png"), "")
    gallery.withdraw(rows(gallery, "Ann/2.png"))
    assert crawl.clean(corrections=given).corrections["name"].tolist() == [""]


@pytest.mark.filterwarnings("ignore:.*at hand")
def test_a_named_stranger_keeps_his_faces_through_a_merge_either_way(tmp_path):
    rng, people = np.random.default_rng(0), np.repeat(range(4), [20, 20, 40, 8])
    X = rng.normal(size=(4, 128))[people] + rng.normal(0, 0.7, (len(people), 128))
    table = pd.DataFrame({"name": np.array([*FOLDERS, "Cy"])[people], "x": 0, "y": 0})
    table = table.assign(photo=table.index.astype(str), w=9, h=9)
    gallery = clean_photos(table, tmp_path, embeddings=X)
    assert len(gallery.correct([len(X) - 1], "Zed")) == 8
    for old, new in (("Ann", "Zed"), ("Zed", "Ann")):
        gallery.correct(old, new)
        assert gallery.faces["name"].eq(new).tolist() == np.isin(people, [0, 3]).tolist()
        gallery.withdraw(old)


def test_row_numbers_mean_the_faces_that_the_user_saw(crawl):
    gallery = crawl.clean()
    (number,) = rows(gallery, "Cy/3.png").index
    crawl.clean(without=["Bob/0.png"])
    assert gallery.correct([number], "")["photo"].tolist() == ["Cy/3.png"]


def test_the_log_gets_back_its_lost_rows_and_keeps_the_users_column(crawl):
    gallery, log = crawl.clean(), crawl.out / "stored-corrections.csv"
    gallery.correct([1, 9, 17], "")
    header, first, *_ = log.read_text().splitlines()
    log.write_text(f"{header},My Note,\n{first},too dark,ask Eve\n")
    gallery.correct("Bob", "Di")
    stored = pd.read_csv(log, keep_default_na=False)
    assert stored["My Note"].tolist() == ["too dark", "", "", ""] and len(gallery.corrections) == 4
    assert stored.iloc[0, -1] == "ask Eve"


def test_names_typed_into_faces_csv_stop_every_write(crawl):
    gallery, path = crawl.clean(), crawl.out / "faces.csv"
    path.write_text(path.read_text().replace("Bob,Bob", "Bob,Typed", 1))
    before = contents(crawl.out)
    for change in (crawl.clean, lambda: gallery.correct("Ann", "Di")):
        with pytest.raises(InputError, match=r"faces\.csv has been edited"):
            change()
    assert contents(crawl.out) == before
    path.write_bytes(b"photo,sha")
    gallery.correct("Ann", "Di")
    assert len(read_csv(path, ["name"])) == len(crawl.table)


def test_embeddings_keep_their_pictures_while_the_photos_are_away(crawl):
    before = crawl.clean().thumbnails(range(len(crawl.table)))
    shutil.rmtree(crawl.root / "Bob")
    with pytest.warns(UserWarning, match="not at hand"):
        assert crawl.clean().thumbnails(range(len(crawl.table))) == before


def test_a_gallery_stays_when_its_photos_are_out_of_reach_or_others(gallery, photos, tmp_path):
    before, drive = contents(gallery), (photos / "Ada").rename(tmp_path / "Ada")
    (photos / "Ada").symlink_to(tmp_path / "unmounted")
    with pytest.raises(InputError, match="8 of the photos cannot be reached"):
        clean_photos(photos, gallery)
    shutil.copytree(drive, tmp_path / "batch2/Ada")
    with pytest.raises(InputError, match=r"other photos .* 24 of its 32"):
        clean_photos(tmp_path / "batch2", gallery)
    assert contents(gallery) == before
    (photos / "Ada").unlink()
    assert len(clean_photos(photos, gallery).faces) == 24


@pytest.mark.skipif(os.name != "posix", reason="needs Unix permissions")
def test_embeddings_and_thumbnails_are_their_owners_alone(crawl):
    gallery = crawl.clean()
    (crawl.out / "faces.csv").chmod(0o600)
    gallery.correct("Ann", "Di")
    shared = {path.name for path in crawl.out.rglob("[!.]*") if path.stat().st_mode & 0o77}
    assert shared <= {"stored-corrections.csv", "findings.csv", "skipped.csv"}


def test_a_gallery_from_another_system_is_corrected(crawl):
    stored = load_gallery(crawl.clean().folder)
    foreign = "/home/me/photos" if os.name == "nt" else r"C:\Users\me\photos"
    save_gallery(replace(stored, roots=[foreign, "../photos"]), crawl.out / "gallery.npz")
    assert len(open_gallery(crawl.out).correct("Bob", "Di")) == EACH
    assert "<title>Review of photos<" in Path(crawl.out, "review.html").read_text("utf-8")
