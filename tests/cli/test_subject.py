import io

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from facelib.credits import read_credits
from tests.biographies import ANNA, ANNA_AGAIN, ANNA_LATER

pytest_plugins = ["tests.biographies", "tests.wiki_server"]
HEADER = "page,image,x,y,w,h,is_subject,score\n"


def marks(printed):
    return pd.read_csv(io.StringIO(printed.out)).sort_values(["image", "x"]).is_subject.tolist()


@pytest.mark.parametrize("name", ["sface", "lbp"])
def test_the_subject_is_told_from_colleagues_and_a_relative(page, facelib, name, request):
    if name == "sface":
        request.getfixturevalue("sface")
    printed = facelib("subject", page, "--features", name)
    rows = pd.read_csv(io.StringIO(printed.out))
    assert printed.out.startswith(HEADER)
    assert marks(printed) == [1, 0, 1, 0, 0]
    assert ((rows.score > 0.5) == rows.is_subject).all()
    assert printed.err == "page: Anna Alder in 2 of 5 faces\n"


def test_likeness_decides_where_there_is_no_caption(sface, make_page, facelib):
    page = make_page(("", ANNA), ("", "s21/01"), ("", ANNA_AGAIN), ("", ANNA_LATER), infobox=False)
    assert marks(facelib("subject", page)) == [1, 0, 1, 1]


@pytest.mark.parametrize(
    ("photos", "expected", "remark"),
    [
        ([], [], "the page has no image"),
        ([("A map",)], [], "no face found"),
        ([("", ANNA)], [1], "in 1 of 1 faces"),
        ([("Alder's teacher", "s05/01"), ("Boris Brandt", "s21/01")], [0, 0], "no face appears"),
        ([("Boris Alder", f"s13/0{i}") for i in range(1, 5)], [0] * 4, "no face appears"),
    ],
)
def test_sparse_pages(make_page, facelib, kind, photos, expected, remark):
    printed = facelib("subject", make_page(*photos, infobox=False), *kind)
    assert marks(printed) == expected
    assert remark in printed.err


def test_unreadable_images_are_named_and_the_rest_is_answered(page, facelib, kind):
    (page / "1.png").write_text("<html>404</html>")
    (page / "2.png").unlink()
    printed = facelib("subject", page, page, *kind)
    assert marks(printed) == [1, 1]
    assert "skipped 1.png" in printed.err
    assert "skipped 2.png: no such file" in printed.err


def test_the_report_shows_boxes_and_evidence_and_keeps_text_as_text(
    make_page, facelib, kind, tmp_path
):
    title, caption = "<b>A&B", "<script>alert(1)</script>"
    page = make_page((caption, ANNA), ("", "s05/01", ANNA_AGAIN), title=title)
    facelib("subject", page, "--report", tmp_path / "new/report.html", *kind)
    report = BeautifulSoup((tmp_path / "new/report.html").read_bytes(), "lxml")
    assert report.h2.text == title
    assert caption in report.figcaption.text
    assert not report.script
    assert (len(report.select("g.subject rect")), len(report.select("g.other rect"))) == (2, 1)
    assert "in the infobox" in report.select_one("tr.subject").text


def test_clean_reads_what_out_writes(page, facelib, kind, features, tmp_path):
    for _ in range(2):
        facelib("subject", page, "--out", tmp_path / "out", *kind)
    credits = read_credits(tmp_path / "out/Anna Alder")
    assert set(credits) == {path.name for path in tmp_path.glob("out/*/*.jpg")}
    assert [credit.source for credit in credits.values()] == [f"File:Alder_{i}.png" for i in (0, 1)]
    facelib("clean", tmp_path / "out", "--out", tmp_path / "gallery", "--features", features)
    assert pd.read_csv(tmp_path / "gallery/faces.csv").given_name.tolist() == ["Anna Alder"] * 2


def test_a_title_cannot_lead_out_of_the_folder(make_page, facelib, kind, tmp_path):
    facelib("subject", make_page(("", ANNA), title="../x"), "--out", tmp_path / "out", *kind)
    assert [path.parents[1].name for path in tmp_path.rglob("*.jpg")] == ["out"]


def test_titles_and_categories_are_fetched(wiki, picture, facelib, kind, tmp_path, monkeypatch):
    monkeypatch.setenv("FACELIB_CACHE", str(tmp_path / "cache"))
    wiki.add_article("Anna Alder", {"Anna.png": (picture(ANNA), "Alder in 1993")})
    wiki.add_article("Boris Brandt", {})
    wiki.categories["Category:People"] = ["Anna Alder", "Boris Brandt"]
    by_title = facelib("subject", "Anna Alder", "--out", tmp_path / "out", *wiki.flags, *kind)
    assert marks(by_title) == [1]
    assert all(credit.licence for credit in read_credits(tmp_path / "out/Anna Alder").values())
    assert facelib("subject", "Category:People", *wiki.flags, *kind).out == by_title.out


def test_corrected_output_refits_the_model(make_page, facelib, kind, tmp_path):
    page = make_page(*[("Stage Name", f"s10/0{i}") for i in (1, 2, 4, 5)], infobox=False)
    before = facelib("subject", page, *kind)
    labels, model = tmp_path / "labels.csv", tmp_path / "model.json"
    pd.read_csv(io.StringIO(before.out)).assign(is_subject=1).to_csv(labels, index=False)
    after = facelib("subject", page, "--fit", labels, "--save-model", model, *kind)
    assert (marks(before), marks(after)) == ([0] * 4, [1] * 4)
    assert facelib("subject", page, "--model", model).out == after.out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--fit", "labels.csv"], "--fit and --save-model go together"),
        (["--fit", "labels.csv", "--save-model", "labels.csv"], "would be overwritten"),
        (["--fit", "labels.csv", "--save-model", "model.json"], "no label matches"),
        (["--report", "page/0.png"], "end its name in .html"),
        (["--out", "labels.csv"], "needs a folder"),
        (["--model", "page/page.json"], "not a model"),
        (["--model", "absent.json"], "absent.json"),
    ],
)
def test_bad_flags_are_refused(page, facelib, kind, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "labels.csv").write_text(HEADER + "elsewhere,0.png,1,1,9,9,1,1\n")
    printed = facelib("subject", page, *flags, *kind, code=2)
    assert message in printed.err
    assert not printed.out


def test_without_model_files_both_ways_out_are_named(page, facelib, tmp_path, monkeypatch):
    monkeypatch.setenv("FACELIB_MODELS", str(tmp_path))
    printed = facelib("subject", page, code=2)
    assert "FACELIB_MODELS" in printed.err
    assert "--features lbp" in printed.err


def test_a_real_saved_page(sface, wikipedia, facelib):
    printed = facelib("subject", wikipedia / "saved/kiwix_ray2015/A/Quincy_Jones.html")
    assert marks(printed) == [1, 1, 1]


def test_a_failure_keeps_the_rows_of_earlier_pages(page, wiki, facelib, kind):
    printed = facelib("subject", page, "Nobody Known", *wiki.flags, *kind, code=2)
    assert marks(printed) == [1, 0, 1, 0, 0]
    assert "Nobody Known" in printed.err
