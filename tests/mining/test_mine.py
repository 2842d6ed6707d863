import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from experiments.mining.dumps import Article, Photo, write_dump
from facelib.biography.subject import find_subject
from facelib.errors import InputError
from facelib.faces.sface import SFace
from facelib.mined.dataset import MinedDataset
from facelib.mining import mine
from tests.mining.conftest import contents

pytest_plugins = ["tests.wiki_server"]
pytestmark = pytest.mark.usefixtures("sface")

HOSTILE = '=1+1 <img src=x onerror="alert(1)"> test'
DEAD = {"rows": [("Born", "1900"), ("Died", "1980")], "categories": ["1900 births", "1980 deaths"]}


def save_page(folder, title, *photos):
    folder.mkdir(parents=True)
    for each in photos:
        (folder / each.file).write_bytes(each.content)
    images = [{"file": p.file, "caption": p.caption, "infobox": p.infobox} for p in photos]
    (folder / "page.json").write_text(json.dumps({"title": title, "images": images}))
    return folder


@pytest.fixture(scope="module")
def wiki_dump(tmp_path_factory, photo):
    pytest.importorskip("libzim", reason="needs the dumps extra")

    def two(person):
        return [photo(f"{person}/01", infobox=True), photo(f"{person}/03", caption=HOSTILE)]

    ada = [
        photo("s01/01", scale=0.8, file="Ada_(small).jpg", infobox=True),
        photo("s01/01", caption="Ada King"),
        photo("s01/03", "s10/01", caption="Ada King (left) with Joe Bloggs"),
        photo("s01/04", scale=0.4, caption="Ada King"),
        Photo("Broken.jpg", b"not a JPEG"),
    ]
    articles = [
        Article("Ada King", ada),
        Article("Ada King", ada, path="Ada_King_again"),
        Article("Sam Lee Jr", two("s02")),
        Article("Sam Lee Jr.", two("s03"), **DEAD),
        Article(HOSTILE, two("s04")),
        Article("No Photo"),
        Article("Fair Use", [photo("s05/01", infobox=True, wiki="c8f24dc7" + "0" * 24)]),
        Article("The Band", two("s06"), [("Members", "Ada")], ["Rock bands"]),
    ]
    return write_dump(tmp_path_factory.mktemp("dump") / "wiki.zim", articles)


@pytest.fixture(scope="module")
def dataset(wiki_dump, sface):
    return mine(wiki_dump, wiki_dump.with_name("faces"))


@pytest.fixture
def copy(dataset, tmp_path):
    return Path(shutil.copytree(dataset.folder, tmp_path / "copy"))


def test_each_subject_gets_one_crop_per_photograph(dataset):
    faces = dataset.faces
    assert faces[faces.file != ""].groupby("name").file.nunique().to_dict() == {
        "Ada King": 2,
        "Sam Lee Jr": 2,
        "Sam Lee Jr.": 2,
        HOSTILE: 2,
    }
    ada = faces[faces.name == "Ada King"]
    assert ada.is_subject.tolist() in ([1, 1, 1, 0], [1, 1, 0, 1])
    assert ada.file.iloc[0] == ada.file.iloc[1] and "s01-01" in ada.file.iloc[0]
    assert ada[ada.is_subject == 0].x.item() > 120
    on_disk = {path.relative_to(dataset.folder).as_posix() for path in dataset.folder.glob("*/*")}
    assert on_disk == set(faces.file) - {""}
    assert len({folder.name.casefold() for folder in dataset.folder.glob("*/")}) == 4
    assert set(faces.pose) <= {"left", "centre", "right"}


def test_a_crop_has_the_papers_margin(dataset):
    face = dataset.faces[dataset.faces.name == "Sam Lee Jr"].iloc[0]
    size = Image.open(dataset.folder / face.file).size
    assert size == pytest.approx((face.w * 5 / 3, face.h * 5 / 3), abs=1.5)


def test_what_is_left_out_is_listed_with_its_reason(dataset):
    assert dataset.skipped.to_numpy().tolist() == [
        ["Ada King", "s01-04.jpg", "no face has 40 × 40 pixels"],
        ["Ada King", "Broken.jpg", "not an image"],
        ["Fair Use", "s05-01.jpg", "no crop, since its licence is probably non-free"],
        ["No Photo", "", "the page has no photo"],
    ]


def test_the_statistics_are_the_papers_counts(dataset):
    table = dataset.statistics
    assert table.iloc[:2, :4].to_numpy().tolist() == [[4, 8, 5, 11], [4, 8, 4, 10]]
    assert table.pages.iloc[2:].tolist() == [1, 3, 0, 1, 0, 0]
    assert table.subject_share["pages with 4 faces"] == 0.75
    assert repr(dataset) == "<MinedDataset: 8 faces of 4 people, from 6 biographies>"


def test_pairs_are_true_and_keep_people_in_one_fold(dataset):
    pairs = dataset.pairs(8)
    assert list(pairs) == ["first", "second", "same", "poses", "fold"]
    first, second = (pairs[side].map(lambda p: Path(p).parent) for side in ("first", "second"))
    assert (pairs.same == (first == second)).all() and pairs.same.sum() == 4 == len(pairs) / 2
    assert (pairs["first"] != pairs.second).all() and pairs["first"].map(os.path.isfile).all()
    folds = pd.concat([pairs.fold] * 2).groupby([*map(str, first), *map(str, second)]).nunique()
    assert (folds == 1).all()
    assert pairs.equals(dataset.pairs(8))


def test_a_sample_spans_the_groups_and_shows_every_face(dataset):
    sample = dataset.sample(3, seed=1)
    assert len(sample) == 3 and list(sample.faces.group.unique()) == ["1", "2", "4"]
    assert len(BeautifulSoup(sample._repr_html_(), "lxml")("img")) == len(sample.faces) == 7
    without_source = MinedDataset(dataset.folder).sample(3, seed=1)._repr_html_()
    assert len(BeautifulSoup(without_source, "lxml")("img")) == 5


def test_text_stays_text_and_no_path_travels(dataset, wiki_dump):
    for html in (dataset._repr_html_(), dataset.sample(9)._repr_html_()):
        page = BeautifulSoup(html, "lxml")
        assert HOSTILE in page.get_text() and not page.select("[onerror]")
    assert not pd.read_csv(dataset.folder / "faces.csv").name.str.startswith("=").any()
    written = [content for content in contents(dataset.folder).values() if content]
    assert not any(str(wiki_dump.parent).encode() in content for content in written)


def test_loaders_read_it(dataset, tmp_path):
    datasets = pytest.importorskip("datasets", reason="needs the dev extra")
    datasets.config.HF_HUB_OFFLINE = True
    loaded = datasets.load_dataset(str(dataset.folder), cache_dir=tmp_path)
    assert list(loaded) == ["train"]
    assert pd.Series(list(loaded["train"]["label"])).value_counts().tolist() == [2] * 4


def test_a_complete_data_set_is_opened_and_keeps_the_users_edits(copy, wiki_dump, monkeypatch):
    table = pd.read_csv(copy / "faces.csv")
    wrong = table.index[table.name == "Sam Lee Jr"][0]
    table.loc[wrong, "is_subject"] = 0
    table.to_csv(copy / "faces.csv", index=False, sep=";", decimal=",")
    before = contents(copy)
    monkeypatch.setattr("facelib.mining.Finder", None)
    with pytest.warns(UserWarning, match="only"):
        pairs = mine(wiki_dump, copy).pairs(100)
    assert contents(copy) == before
    assert str(copy / table.file[wrong]) not in {*pairs["first"], *pairs["second"]}


def test_an_open_data_set_sees_a_correction_that_pandas_saved(copy):
    opened = MinedDataset(copy)
    opened.faces.assign(is_subject=opened.faces.name == "Sam Lee Jr").to_csv(copy / "faces.csv")
    assert opened.statistics.identities.iloc[0] == 1


def test_a_photo_that_lies_sideways_gives_an_upright_crop(photo, tmp_path):
    page = save_page(tmp_path / "bo", "Bo Li", photo("s07/01", infobox=True))
    Image.open(page / "s07-01.jpg").rotate(90, expand=True).save(page / "s07-01.jpg")
    face = mine(page, tmp_path / "out").faces.iloc[0]
    crop = Image.open(tmp_path / "out" / face.file)
    assert face.w > face.h and crop.width < crop.height


@pytest.mark.parametrize("column", ["is_subject", "pose", "x"])
def test_a_wrong_cell_is_named(copy, column):
    table = pd.read_csv(copy / "faces.csv", dtype=str)
    table.loc[1, column] = "maybe"
    table.to_csv(copy / "faces.csv", index=False)
    with pytest.raises(InputError, match=f"line 3: {column} must be .*, not 'maybe'"):
        MinedDataset(copy).pairs(4)


def test_other_settings_sources_and_folders_are_refused(copy, wiki_dump, dump, photo, tmp_path):
    before = contents(copy)
    with pytest.raises(InputError, match="`min_size` was 40, and is now 30"):
        mine(wiki_dump, copy, min_size=30)
    with pytest.raises(InputError, match="another source"):
        mine(dump(Article("Bo Li", [photo("s07/01")]), name="wiki.zim"), copy)
    with pytest.raises(InputError, match="not empty"):
        mine(wiki_dump, tmp_path)
    assert contents(copy) == before
    (copy / "dataset.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer facelib"):
        mine(wiki_dump, copy)


@pytest.mark.parametrize("wrong", [{"min_size": 0}, {"limit": 2.5}, {"features": "gist"}])
def test_a_wrong_argument_writes_nothing(wiki_dump, tmp_path, wrong):
    with pytest.raises(InputError, match=f"`{next(iter(wrong))}`"):
        mine(wiki_dump, tmp_path / "out", **wrong)
    assert not (tmp_path / "out").exists()


def test_the_command_with_living_and_a_limit(wiki_dump, tmp_path, facelib):
    said = facelib("mine", wiki_dump, "--out", tmp_path / "two", "--limit", 2, "--min-size", 20)
    assert "5 faces of 2 people, from 2 biographies" in said.err
    facelib("mine", wiki_dump, "--out", tmp_path / "living", "--living")
    living = MinedDataset(tmp_path / "living")
    assert "Sam Lee Jr." in set(living.skipped.page) - set(living.faces.name)
    assert "--living was True" in facelib("mine", wiki_dump, "--out", living.folder, code=2).err


def test_a_face_that_two_pages_claim_has_one_label_at_most(dump, photo, tmp_path):
    either = photo("s08/01", infobox=True)
    father = photo("s09/01", file="Tom_Hill.jpg", caption="Tom Hill", infobox=True)
    articles = [Article("Ann One", [either]), Article("Bea Two", [either])]
    articles += [Article("Max Son", [replace(father, caption="", infobox=False)])]
    mined = mine(dump(*articles, Article("Tom Hill", [father])), tmp_path / "out")
    assert mined.faces.is_subject.tolist() == [1] * 4
    assert [folder.name for folder in mined.folder.glob("*/")] == ["Tom Hill"]
    assert mined.skipped.reason.str.contains("claims the same face").sum() == 3


def test_a_pages_only_face_is_not_embedded(dump, photo, tmp_path, monkeypatch):
    monkeypatch.setattr(SFace, "describe", pytest.fail)
    assert mine(dump(Article("Bo Li", [photo("s07/01")])), tmp_path / "out").counts["crops"] == 1


@pytest.mark.parametrize("features", ["sface", "lbp"])
def test_saved_versions_are_one_person_and_a_bad_page_is_listed(photo, tmp_path, features):
    pages = tmp_path / "pages"
    save_page(pages / "2020", "Bo Li", photo("s07/01", infobox=True))
    save_page(pages / "2021", "Bo Li", photo("s07/01", scale=1.3, infobox=True))
    save_page(pages / "2022", "Bo Li", photo("s07/04", infobox=True))
    (save_page(pages / "cut", "Cy") / "page.json").write_text("{")
    mined = mine(pages, tmp_path / "out", features=features)
    assert (mined.counts["people"], mined.counts["crops"], len(mined.faces)) == (1, 2, 3)
    assert mined.skipped.reason.item().startswith("page.json: not valid JSON")
    assert str(tmp_path) not in (mined.folder / "faces.csv").read_text()
    columns = ["page", "image", "x", "y", "w", "h", "is_subject", "score"]
    direct = find_subject(sorted(pages.glob("20*")), features=features).faces
    assert mined.faces[columns].to_numpy().tolist() == direct[columns].to_numpy().tolist()


def test_corrected_rows_refit_the_model_on_the_dump(dataset, wiki_dump, tmp_path):
    rows = dataset.faces[dataset.faces.name == "Ada King"]
    refitted = find_subject(wiki_dump, fit=rows, save_model=tmp_path / "model.json")
    assert refitted.notes == ["fitting to 4 labelled faces on 1 pages"]


def test_a_source_without_a_biography_leaves_the_folder_free(tmp_path, photo):
    (tmp_path / "notes.html").write_text("plain text")
    with pytest.raises(InputError, match=r"no biography.*not HTML"):
        mine(tmp_path / "notes.html", tmp_path / "out")
    page = save_page(tmp_path / "bo", "Bo Li", photo("s07/01", infobox=True))
    assert mine(page, tmp_path / "out").counts["crops"] == 1


def test_fetched_pages_keep_their_credits(wiki, photo, tmp_path, monkeypatch):
    monkeypatch.setenv("FACELIB_CACHE", str(tmp_path / "cache"))
    wiki.add_article("Bo Li", {"Bo.jpg": (photo("s07/01").content, "Bo Li")})
    titles, how = ["Nobody Here", "Bo Li"], {"contact": wiki.contact, "api_url": wiki.api_url}
    mined = mine(titles, tmp_path / "out", **how)
    credit = mined.faces[["source", "author", "licence"]].to_numpy().tolist()
    assert credit == [[f"{wiki.root}/wiki/File:Bo.jpg", "A & B", "CC BY 4.0"]]
    assert mined.skipped.page.tolist() == ["Nobody Here"]
    asked = len(wiki.times)
    mine(titles, tmp_path / "out", **how)
    assert len(wiki.times) == asked


def test_a_cluster_gives_the_same_files(dataset, wiki_dump, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    place = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **place) as c:
        mine(wiki_dump, tmp_path / "out", scheduler=c.scheduler_address)
    assert contents(tmp_path / "out") == contents(dataset.folder)
