"""The review page in a real Chromium, opened from disk."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from facelib.files import read_csv
from facelib.gallery.review.page import write_page
from facelib.gallery.store import load_gallery

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
LOADED = "images => images.length > 0 && images.every(image => image.naturalWidth > 0)"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        arguments = [*QUIET, "--disable-gpu", "--disable-quic", "--no-first-run"]
        yield driver.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture
def page(sface, browser, gallery):
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))
    page.goto((gallery / "review.html").as_uri())
    yield page
    page.close()
    assert not faults


def wait_for_images(page, selector):
    page.wait_for_function(f"({LOADED})([...document.querySelectorAll('{selector}')])")


def go_to(page, name):
    page.keyboard.press("/")
    page.keyboard.type(name)
    page.keyboard.press("Enter")


def answer(page, name):
    page.locator("#answer").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text(name, ignore_case=True)


def save(page, path):
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    download.value.save_as(path)
    return dict(read_csv(path, ["photo", "name"])[["photo", "name"]].to_numpy())


def test_the_page_marks_wrong_labels_and_shows_names_as_text(page):
    expect(page.locator("#legend")).to_contain_text("30 kept1 renamed1 stranger")
    expect(page.locator("#names span")).to_have_text(
        ["<b>A&B", "=1+1", "Ada", "José O'Neill", "李明"]
    )
    go_to(page, "Ada")
    page.locator(".tile.stranger").click()
    expect(page.locator("#facts")).to_contain_text("Ada/stranger.pgm")
    expect(page.locator(".tile.renamed")).to_have_text("was Ada")
    wait_for_images(page, "#grid img, #photo img")


def test_corrections_outlive_a_reload_and_reach_the_gallery(
    page, gallery, photos, facelib, tmp_path
):
    go_to(page, "jose")
    for key in "xxz":
        page.keyboard.press(key)
    page.locator(".tile.stranger").click()
    page.get_by_role("button", name="Rename").click()
    answer(page, '=Doe, "J"')
    page.reload()
    expect(page.locator("#pending")).to_have_text("2")
    saved = save(page, tmp_path / "c.csv")
    assert saved.pop("Ada/stranger.pgm") == '=Doe, "J"'
    ((rejected, name),) = saved.items()
    assert rejected.startswith("José") and name == ""

    facelib("clean", photos, "--out", gallery, "--corrections", tmp_path / "c.csv")
    names = load_gallery(gallery).faces.set_index("photo")["name"]
    assert names[["Ada/stranger.pgm", rejected]].tolist() == ['=Doe, "J"', ""]
    page.reload()
    expect(page.locator("#pending")).to_be_hidden()
    assert len(save(page, tmp_path / "again.csv")) == 2


def test_a_merge_is_undone_by_a_split(page, gallery, photos, facelib, tmp_path):
    go_to(page, "Ada")
    page.keyboard.press("m")
    answer(page, "李明")
    save(page, tmp_path / "c.csv")
    facelib("clean", photos, "--out", gallery, "--corrections", tmp_path / "c.csv")
    names = load_gallery(gallery).faces["name"]
    assert "Ada" not in set(names) and (names == "李明").sum() == 13

    page.reload()
    go_to(page, "李明")
    page.keyboard.press("s")
    answer(page, "Ada")
    saved = save(page, tmp_path / "c.csv")
    assert {photo for photo in saved if saved[photo] == "Ada"} == {
        f"Ada/0{i}.pgm" for i in range(1, 7)
    }


def test_groups_are_selected_by_likeness_by_range_and_whole(page):
    selected = page.locator(".tile[aria-selected=true]")
    go_to(page, "Ada")
    page.keyboard.press("l")
    expect(selected).to_have_count(6)
    page.locator(".tile.stranger").click()
    page.keyboard.press("l")
    expect(selected).to_have_count(1)
    go_to(page, "=1")
    page.keyboard.press("Shift+ArrowRight")
    page.locator("#face-9").click(modifiers=["Control"])
    expect(selected).to_have_count(3)
    page.keyboard.press("a")
    page.keyboard.press("k")
    expect(page.locator(".tile.corrected")).to_have_text(["✓ checked"] * 6)


def test_a_photo_with_an_awkward_name_is_found_after_the_gallery_moves(
    page, gallery, photos, facelib, tmp_path
):
    Image.open(photos / "Ada/stranger.pgm").save(photos / "Ada/50% #1?.png")
    (photos / "Ada/stranger.pgm").unlink()
    facelib("clean", photos, "--out", gallery)
    (tmp_path / "moved").mkdir()
    page.goto((gallery.rename(tmp_path / "moved/gallery") / "review.html").as_uri())
    go_to(page, "Ada")
    page.locator(".tile.stranger").dblclick()
    wait_for_images(page, "#large img")
    assert page.locator("#large img").get_attribute("src").endswith(".png")


def test_a_large_gallery_loads_and_draws_only_what_is_in_view(page, gallery):
    small = load_gallery(gallery)
    rows = np.arange(10_000) % len(small.faces)
    names = [f"Name {row // 100:03}" for row in range(len(rows))]
    faces = small.faces.iloc[rows].reset_index(drop=True).assign(name=names, given_name=names)
    faces = faces.assign(status="kept", confidence=1.0)
    faces.loc[9950, "confidence"] = 0.5
    thumbnail = next(gallery.glob("review-files/photo-*")).read_bytes()
    write_page(
        replace(small, faces=faces, features=small.features[rows]),
        [thumbnail] * len(rows),
        gallery / "review.html",
    )
    loaded = []
    page.on("request", lambda sent: sent.url.endswith(".js") and loaded.append(sent.url))
    page.reload()
    go_to(page, "Name 099")
    expect(page.locator("#facts")).to_contain_text("Confidence0.50")
    expect(page.locator("#verdict")).to_have_text("Name 099")
    wait_for_images(page, "#grid img")
    assert page.locator(".tile").count() < 200 and len(loaded) < 5
