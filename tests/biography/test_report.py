import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup
from scipy.special import logit

from facelib.biography import report
from facelib.biography.model import SHIPPED, load_model
from facelib.biography.page_faces import with_faces
from facelib.biography.pages.page import Page, PageImage
from facelib.biography.subject import find_subject
from facelib.faces.record import Faces
from tests.biographies import ANNA

pytest_plugins = ["tests.biographies"]
CAPTIONS = ["", "Alder (left) and Boris Brandt", "Portrait of Alder's wife", "Brandt with Alder"]


@pytest.mark.parametrize("seed", range(20))
def test_the_reasons_add_up_to_the_log_odds_of_the_score(seed):
    rng, images, photos = np.random.default_rng(seed), [], []
    for count in rng.integers(1, 6, size=4):
        name = rng.choice(["a.jpg", "Alder_and_son_portrait.jpg", "Boris_Brandt.jpg"])
        images.append(PageImage(None, name, rng.choice(CAPTIONS), infobox=not images))
        X = rng.normal(size=(count, 12)) + 0.3
        X /= np.linalg.norm(X, axis=1, keepdims=True)
        photos.append(Faces(rng.integers(20, 99, (count, 4)), X=X))
    model = load_model(SHIPPED["sface"])
    answer = model.answer(with_faces(Page("Anna Alder", tuple(images)), photos))
    for score, reasons in zip(answer.scores, report.reasons(answer, model), strict=True):
        assert all(text for text, _ in reasons)
        assert all(weight > 0 for text, weight in reasons if "holds the subject's name" in text)
        assert sum(weight for _, weight in reasons) == pytest.approx(logit(score), abs=0.0501)


def test_every_cue_belongs_to_one_line():
    assert sorted(cue for topic in report._TOPICS for cue in topic) == sorted(set(report._STEMS))


def test_photos_that_promise_the_subject_are_shown_first(make_page):
    page = make_page(("Alder", ANNA), ("Alder's house",), ("Alder on a horse",))
    shown = BeautifulSoup(find_subject(page, features="lbp")._repr_html_(), "lxml")
    (flagged,) = shown.select(".flagged article")
    assert "Alder on a horse" in flagged.text
    assert "no face was found" in flagged.mark.text
    assert flagged.select_one("image")["href"].startswith("data:image/jpeg")
    assert not flagged.find_parent("details")
    assert "Alder's house" in shown.select_one("section > details").text


def test_a_close_call_is_flagged(make_page):
    page = make_page(("Stage Name", ANNA), ("", "s05/01"), infobox=False)
    found = find_subject(page, model=Path(__file__).with_name("model_1_0.json"))
    shown = BeautifulSoup(found._repr_html_(), "lxml")
    assert found.faces.close_call.tolist() == [True, False]  # Their scores are 0.58 and 0.97.
    assert len(shown.select(".flagged td mark")) == 1


def test_a_cell_shows_the_first_pages_and_survives_a_lost_photo(page, monkeypatch):
    found = find_subject([page] * 3, features="lbp")
    monkeypatch.setattr(report, "_IMAGES_IN_A_CELL", 9)
    (page / "0.png").unlink()
    assert "Showing 2 of 3 pages" in found._repr_html_()


@pytest.fixture(scope="module")
def tab():
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except api.Error:
            pytest.skip("needs Chromium")
        yield browser.new_page()
        browser.close()


def test_photos_enlarge_by_mouse_and_keyboard_and_fit_a_narrow_window(page, tab, tmp_path):
    find_subject(page, features="lbp", report=tmp_path / "report.html")
    tab.set_viewport_size({"width": 1100, "height": 800})
    tab.goto((tmp_path / "report.html").as_uri())
    photo = tab.locator("image").first
    small = photo.bounding_box()["width"]
    photo.click(position={"x": 3, "y": 3})
    assert photo.bounding_box()["width"] > 2 * small

    tab.reload()
    tab.keyboard.press("Tab")
    assert tab.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    tab.keyboard.press("Enter")
    assert photo.bounding_box()["width"] > 2 * small
    tab.set_viewport_size({"width": 340, "height": 800})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 340
    tab.set_viewport_size({"width": 1100, "height": 800})
    tab.keyboard.press("Space")
    assert photo.bounding_box()["width"] == small


def test_the_cell_restyles_nothing_around_it(page, tab):
    around = """<div id=around><h2>a</h2><table><tr class=subject><td>b<img></table><dl><dt>c</dl>
    <figure><svg><rect/><text>d</text></svg></figure><article><small>e</small><mark></article></div>"""
    styles = """[document.body, ...document.querySelectorAll('#around *')].map(getComputedStyle)
    .map(style => [...style].filter(name => !/height|block-size|origin/.test(name))
    .map(name => style.getPropertyValue(name)))"""
    tab.goto("about:blank")
    tab.set_content(around)
    before = tab.evaluate(styles)
    tab.set_content(around + find_subject(page, features="lbp")._repr_html_())
    assert tab.evaluate(styles) == before


def test_it_opens_with_the_subject_and_doubts_a_like_face_that_is_not_marked(sface, make_page):
    page = make_page(("", ANNA), ("", "s10/04", "s05/01"))
    found = find_subject(page)
    shown = BeautifulSoup(found._repr_html_(), "lxml")
    assert shown.select_one("img").find_parent(class_="chosen")
    assert len(shown.select(".chosen img")) == found.faces.is_subject.sum()
    (answer,) = found._answers
    unmarked = replace(answer, is_subject=answer.faces.image == 0)
    assert "A face looks like the subject, but no face was marked" in report._doubts(unmarked, 1)
