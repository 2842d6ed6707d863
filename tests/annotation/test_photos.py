"""`Annotator` on real photos."""

import shutil

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from facelib import Annotator
from facelib.errors import InputError

PEOPLE = {"Ada": "s01", "José O'Neill": "s02", "=1+1": "s03", "<b>A&B": "s04", "李明": "s05"}


@pytest.fixture
def held_out(tmp_path, orl_root):
    for name, person in PEOPLE.items():
        (tmp_path / "test" / name).mkdir(parents=True)
        shutil.copy(orl_root / person / "09.pgm", tmp_path / "test" / name)
    return tmp_path / "test"


def test_the_papers_three_lines(photos, held_out):
    annotator = Annotator.paper(K=5).fit(photos)
    alone = annotator.annotate(held_out / "Ada/09.pgm")
    assert alone.names["name"][0] in set(alone.retrieved["name"])
    assert annotator.hit_rate(held_out)[1] >= 0.8
    # Nothing is fitted on the queries, so a photo's answer does not depend on the others.
    together = annotator.annotate(held_out).retrieved
    together = together[together["photo"] == alone.retrieved["photo"][0]]
    np.testing.assert_allclose(together["distance"], alone.retrieved["distance"], rtol=1e-5)


def test_ours_mends_names_and_leaves_strangers_unnamed(sface, photos, held_out, orl_root):
    annotator = Annotator().fit(photos)
    swapped = annotator.faces_[annotator.faces_["photo"].str.endswith("swapped.pgm")]
    assert swapped[["given_name", "name"]].to_numpy().tolist() == [["Ada", "李明"]]
    assert annotator.score(held_out) == 1
    strangers = [orl_root / f"s{person}/01.pgm" for person in range(10, 20)]
    assert annotator.predict(strangers).tolist() == [""] * 10
    assert annotator.annotate(strangers[0]).names["note"].tolist() == ["nobody listed"]

    page = BeautifulSoup(annotator.annotate(held_out)._repr_html_(), "lxml")
    assert len(page.find_all("img")) == 5 * (1 + annotator.K)
    assert "<b>A&B" in page.text and "=1+1" in page.text


def test_photos_without_a_face_are_listed_and_count_as_misses(features, photos, held_out):
    for root in (photos, held_out):
        Image.new("RGB", (120, 120), "grey").save(root / "Ada/blank.png")
        (root / "Ada/broken.jpg").write_bytes(b"no photo")
    annotator = Annotator(features, reject=False).fit(photos)
    assert annotator.skipped_["photo"].str.contains("blank|broken").sum() == 2
    queries = [held_out / "Ada" / file for file in ("blank.png", "09.pgm", "broken.jpg")]
    answer = annotator.annotate(queries, top=1)
    assert answer.names["name"].tolist() == annotator.predict(queries).tolist() == ["", "Ada", ""]
    assert "no face" in answer.names["note"][0] and answer.names["note"][2]
    assert "blank.png" in answer._repr_html_()
    with pytest.warns(UserWarning, match="broken.jpg: not an image"):
        assert annotator.hit_rate(queries, ["Ada"] * 3)[10] == 1 / 2
    with pytest.raises(InputError, match="cannot be read"):
        annotator.score(queries[2:], ["Ada"])
    assert annotator.annotate(queries[0]).retrieved.empty
    assert annotator.score(queries[:1], ["Ada"]) == 0


def test_every_face_is_answered_and_a_photo_is_judged_by_its_largest(sface, photos, orl_root):
    pair = Image.new("L", (420, 260), 90)
    pair.paste(Image.open(orl_root / "s01/09.pgm"), (20, 60))
    pair.paste(Image.open(orl_root / "s05/09.pgm").resize((161, 196)), (200, 30))
    pair.save(path := photos.parent / "pair.png")
    table = pd.DataFrame(
        [(photo, photo.parent.name) for photo in photos.glob("*/*")], columns=["photo", "name"]
    )
    annotator = Annotator().fit(table)
    assert annotator.annotate(path, top=1).names["name"].tolist() == ["李明", "Ada"]
    assert annotator.predict(path).tolist() == ["李明"]
    assert annotator.score([path, path], ["李明", "ada"]) == 0.5


def test_an_empty_folder_and_a_single_name_are_refused(tmp_path, photos):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="no photo"):
        Annotator().fit(tmp_path / "empty")
    shutil.copytree(photos / "Ada", tmp_path / "one/Ada")
    with pytest.raises(InputError, match="a single name, Ada"):
        Annotator().fit(tmp_path / "one")
