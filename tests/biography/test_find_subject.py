import base64
import io
from pathlib import Path

import pandas as pd
import pytest

from facelib.biography import page_faces
from facelib.biography.finder import COLUMNS
from facelib.biography.subject import find_subject
from facelib.errors import InputError
from tests.biographies import ANNA

pytest_plugins = ["tests.biographies", "tests.wiki_server"]


def test_the_table_holds_what_the_command_prints(page, facelib):
    found = find_subject(page, features="lbp")
    printed = pd.read_csv(io.StringIO(facelib("subject", page, "--features", "lbp").out))
    pd.testing.assert_frame_equal(found.faces[COLUMNS], printed)
    assert found.faces.loc[0, ["title", "caption", "photo"]].tolist() == [
        "Anna Alder",
        "Alder in 1993",
        str(page / "0.png"),
    ]
    assert repr(found) == "<Subjects: Anna Alder in 2 of 5 faces>"


def test_pages_come_as_one_or_as_many(page, make_page, monkeypatch):
    empty = make_page(name="empty")
    monkeypatch.setenv("HOME", str(page.parent))
    for pages in ("~/page", [str(page), empty], iter([page]), pd.Series([page]), page.parent):
        assert find_subject(pages, features="lbp").faces.is_subject.sum() == 2
    nothing = find_subject(empty, features="lbp")
    assert nothing.faces.empty
    assert nothing.faces.score.dtype == float
    assert "the page has no image" in nothing._repr_html_()


def test_a_failure_keeps_the_earlier_pages(page, wiki, tmp_path):
    report, out = tmp_path / "report.html", tmp_path / "out"
    options = {"contact": wiki.contact, "api_url": wiki.api_url}
    with pytest.raises(Exception, match="Nobody Known") as caught:
        find_subject([page, "Nobody Known"], features="lbp", report=report, out=out, **options)
    assert caught.value.result.faces.is_subject.sum() == len(list(out.glob("*/*.jpg"))) == 2
    assert "later pages are missing" in report.read_text(encoding="utf-8")


def test_a_corrected_table_refits_as_its_file_does(make_page, tmp_path):
    page = make_page(*[("Stage Name", f"s10/0{i}") for i in (1, 2, 4, 5)], infobox=False)
    labels = find_subject(page, features="lbp").faces.assign(is_subject=[1, 1, None, 1])
    labels.to_csv(tmp_path / "labels.csv")
    for name, fit in (("a.json", labels), ("b.json", tmp_path / "labels.csv")):
        found = find_subject(page, features="lbp", fit=fit, save_model=tmp_path / name)
        assert found.notes == ["fitting to 3 labelled faces on 1 pages"]
        assert found.faces.is_subject.all()
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()


def test_a_model_saved_by_release_1_0_gives_its_answers(make_page):
    page = make_page(("Stage Name", ANNA), ("", "s05/01"), infobox=False)
    found = find_subject(page, model=Path(__file__).with_name("model_1_0.json"))
    assert found.faces.score.tolist() == pytest.approx([0.5795, 0.9656], abs=2e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pages": []}, "`pages` must be"),
        ({"pages": None}, "`pages` must be"),
        ({"pages": [3]}, "`pages` must be"),
        ({"pages": Path("Anna Alder"), "contact": "a@example.org"}, "no such file or folder$"),
        ({"pages": "Anna Alder"}, "add `contact`"),
        ({"features": "gist"}, "`features` is 'gist': choose sface or lbp"),
        ({"names": ["Anna Alder"]}, "`names` is"),
        ({"fit": pd.DataFrame(), "save_model": "m.json"}, "`fit` needs one column named 'page'"),
    ],
)
def test_bad_arguments_are_named(page, arguments, message, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        find_subject(**{"pages": page, "features": "lbp"} | arguments)


@pytest.mark.parametrize("caption", ["Baroness Alder", "Commander Alder", "Mrs. Alder"])
def test_an_unknown_rank_does_not_disown_the_only_photo(make_page, features, caption):
    page = make_page((caption, ANNA), infobox=False)
    found = find_subject(page, features="sface" if features == "sface" else "lbp")
    assert found.faces.is_subject.tolist() == [1]


@pytest.mark.parametrize("caption", ["Anna Alder, Sr.", "Her mother, Anna Alder", "Mrs. Alder"])
def test_a_relative_s_name_does_not_claim_an_unlike_face(sface, make_page, caption):
    found = find_subject(make_page(("", ANNA), (caption, "s05/01")))
    assert found.faces.is_subject.tolist() == [1, 0]


def test_embedded_photos_are_read_and_a_lone_image_needs_no_embedding(picture, tmp_path):
    source = f"data:image/png;base64,{base64.b64encode(picture(ANNA)).decode()}"
    (tmp_path / "Anna_Alder.html").write_text(f'<figure><img src="{source}"></figure>')
    found = find_subject(tmp_path, features="lbp")
    assert found.faces.is_subject.tolist() == [1]
    assert not found._answers[0].faces.photos[0].X.size
    assert "Faces taken as the subject: 1" in found._repr_html_()


def test_a_page_past_the_limit_of_faces_is_skipped(page, make_page, monkeypatch):
    monkeypatch.setattr(page_faces, "MOST_FACES", 4)
    found = find_subject([page, make_page(("", ANNA), name="small")], features="lbp")
    assert found.faces.page.tolist() == ["small"]
    assert "more than 4 faces" in found.remarks[-1]


def test_labels_match_a_folder_whose_accents_are_stored_apart(make_page, tmp_path):
    page = make_page(("", ANNA), name="Zoe\u0308")
    labels = find_subject(page, features="lbp").faces.assign(page="Zo\u00eb")
    found = find_subject(page, features="lbp", fit=labels, save_model=tmp_path / "model.json")
    assert found.notes == ["fitting to 1 labelled faces on 1 pages"]


def test_labels_refit_the_model_from_their_articles_in_a_dump(sface, wikipedia, tmp_path):
    pytest.importorskip("libzim", reason="needs the dumps extra")
    labels = find_subject(wikipedia / "saved/kiwix_ray2015/A/Betty_Carter.html").faces
    options = {"save_model": tmp_path / "model.json", "out": tmp_path / "out"}
    found = find_subject(
        wikipedia.glob("zim/*.zim"), fit=labels.assign(page=labels.title), **options
    )
    assert set(found.faces.page) == {"Betty Carter"}
    assert len(list(tmp_path.glob("out/Betty Carter/*.jpg"))) == found.faces.is_subject.sum() > 0
