import json
import shutil

import pytest

from facelib.biography.subject import find_subject
from facelib.errors import InputError
from facelib.outputs import LEDGER
from tests.biographies import ANNA, ANNA_AGAIN, ANNA_LATER

pytest_plugins = ["tests.biographies"]


def run(*pages, **options):
    return find_subject(pages, features="lbp", **options)


def crops(out):
    return sorted(out.glob("*/*.jpg"))


def recaption(page, index, caption):
    record = json.loads((page / "page.json").read_text())
    record["images"][index]["caption"] = caption
    (page / "page.json").write_text(json.dumps(record))


@pytest.mark.parametrize("earlier_release", [False, True])
def test_a_crop_goes_when_its_page_is_mended(make_page, tmp_path, earlier_release):
    page, out = make_page(("Alder", ANNA), infobox=False), tmp_path / "out"
    run(page, out=out)
    (crop,) = crops(out)
    if earlier_release:
        (out / LEDGER).unlink()
    recaption(page, 0, "Alder's mother")
    run(page, out=out)
    assert not crops(out)
    assert crop.name not in (crop.parent / "sources.csv").read_text()


def test_the_user_s_work_and_crops_of_an_absent_photo_stay(make_page, tmp_path):
    page = make_page(*[("Alder", face) for face in (ANNA, ANNA_AGAIN, ANNA_LATER)])
    out = tmp_path / "out"
    run(page, out=out)
    edited, deleted, absent = crops(out)
    edited.write_bytes(b"retouched")
    deleted.unlink()
    (page / "2.png").unlink()
    credits = edited.with_name("sources.csv")
    credits.write_text(f"photo,author,note\n{edited.name},Bo Li,checked\n")
    for _ in range(2):
        run(page, make_page(("Alder", "s10/02"), name=f"other{_}"), out=out)
    assert (edited.read_bytes(), deleted.exists(), absent.exists()) == (b"retouched", False, True)
    assert f"{edited.name},Bo Li,checked" in credits.read_text()
    assert len(crops(out)) == len(credits.read_text().splitlines()) == 3


def test_titles_that_share_a_folder_s_name_stay_apart_from_run_to_run(make_page, tmp_path):
    titles, out = ["Sam Lee Jr.", "Sam Lee Jr", "SAM LEE JR"], tmp_path / "out"
    pages = [make_page(("", f"s0{i}/01"), title=t, name=str(i)) for i, t in enumerate(titles, 1)]
    for page in [*pages, *reversed(pages)]:
        run(page, out=out)
    assert len({crop.parent.name.lower() for crop in crops(out)}) == len(crops(out)) == 3


def test_a_report_and_a_model_replace_only_their_own(page, make_page, tmp_path):
    report, model = tmp_path / "report.html", tmp_path / "model.json"
    for _ in range(2):
        labels = run(page, report=report).faces
    with pytest.raises(InputError, match="another source"):
        run(make_page(("", ANNA), name="other"), report=report)
    report.write_text(report.read_text() + "my notes")
    with pytest.raises(InputError, match="has been changed"):
        run(page, report=report)
    model.write_text("{}")
    with pytest.raises(InputError, match="not written by facelib"):
        run(page, fit=labels, save_model=model)
    assert report.read_text().endswith("my notes") and model.read_text() == "{}"


def test_bad_pages_are_listed_and_namesakes_stay_apart(make_page, tmp_path):
    page, pages = make_page(("", ANNA)), tmp_path / "pages"
    for folder in ("actors/Sam_Lee", "singers/sam_lee", "singers/Cut"):
        shutil.copytree(page, pages / folder)
    (pages / "singers/Cut/page.json").write_text('{"title": "C')
    (pages / "List.html").write_text("<h1>List of mayors</h1>")
    (pages / "drive").symlink_to(tmp_path / "unmounted")
    found = run(pages, report=tmp_path / "report.html")
    assert found.faces.page.tolist() == ["actors/Sam_Lee", "singers/sam_lee"]
    assert [page.name for page in found.skipped] == ["List", "drive", "Cut"]
    report = (tmp_path / "report.html").read_text()
    assert "not valid JSON" in report and str(tmp_path) not in report
    (pages / "report.html").write_text(report)
    assert run(pages).remarks == found.remarks
    with pytest.raises(InputError, match="is no biography"):
        run(pages / "List.html")
