"""review.html in a real Chromium, opened from disk."""

import json
import random
import re
import unicodedata
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from facelib import clean_photos, open_gallery
from facelib.files import read_csv
from facelib.gallery.review.page import page_on_disk
from facelib.spelling import name_key

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)
COMPANION = list(range(30, 37))
FORMAT_1 = ["photo", "sha256", "x", "y", "w", "h", "name"]


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for every test, since opening one costs more than most of them."""
    tab = browser.new_page()
    yield tab
    tab.close()


@pytest.fixture
def page(tab, known):
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error.stack),
        "request": lambda sent: sent.url.startswith("http") and faults.append(sent.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.goto((known.folder / "review.html").as_uri())
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


@pytest.fixture
def apply(page, crawl, known, tmp_path):
    """Save the corrections, clean with them and reload; return the file's rows and the gallery."""

    def run():
        with page.expect_download() as download:
            page.keyboard.press("Control+s")
        path = tmp_path / "corrections.csv"
        download.value.save_as(path)
        gallery = clean_photos(crawl[0], known.folder, embeddings=crawl[1], corrections=path)
        page.reload()
        expect(page.locator("#pending")).to_be_hidden()
        return read_csv(path, FORMAT_1), gallery

    return run


def stage(page, gallery, doubts, findings=()):
    """Open the page as if the cleaner had these doubts (row: confidence), and no others."""
    confidence = pd.Series(doubts, dtype=float).reindex(gallery.faces.index, fill_value=1.0)
    faces = gallery.stored.faces.assign(confidence=confidence, doubtful=confidence < 0.9)
    findings = pd.DataFrame(findings, columns=gallery.findings.columns)
    staged = page_on_disk(replace(gallery.stored, faces=faces, findings=findings))
    (gallery.folder / "as.html").write_text(staged, "utf-8")
    page.goto((gallery.folder / "as.html").as_uri())


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def go_to(page, name):
    page.keyboard.press("/")
    page.keyboard.type(name)
    page.keyboard.press("Enter")


def answer(page, name):
    page.locator("#answer").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#ask")).to_be_hidden()


def yours(page):
    return page.evaluate("nameOf.flatMap((_, face) => (isYours(face) ? [face] : []))")


def asked(page):
    return sorted(page.locator("#asked .tile").evaluate_all("tiles => tiles.map(t => t.face)"))


def wait_for_images(page, selector):
    page.wait_for_function(
        """selector => {
            const images = [...document.querySelectorAll(selector)];
            return images.length > 0 && images.every(image => image.naturalWidth > 0);
        }""",
        arg=selector,
    )


def test_the_queue_asks_findings_then_groups_then_faces_and_each_once(page, known):
    doubts = {5: 0.8, 60: 0.5, **dict.fromkeys(range(78, 98), 0.85)}
    stage(page, known, doubts, [("two_people", "Ada", "", 7, "A second person.")])
    expect(page.locator("#progress p")).to_have_text(
        "5 questions left. About 4 errors expected to remain, 4 of them in the queue."
    )
    assert asked(page) == COMPANION
    expect(page.locator("#why")).to_contain_text("A second person.")
    expect(page.locator(".card b")).to_have_text(["Ada"])
    wait_for_images(page, "#stage img")

    press(page, "x")
    first = asked(page)
    assert len(first) == 12
    page.locator(f"#asked-{first[0]}").click()
    press(page, "1")
    assert yours(page) == COMPANION + first[1:]
    press(page, "Enter")
    assert asked(page) == first[:1]
    press(page, "n")
    assert len(asked(page)) == 8
    press(page, "p x")
    assert len(asked(page)) == 8
    press(page, "Enter")
    assert asked(page) == [60]
    press(page, "n")
    assert asked(page) == [5]
    page.reload()
    assert asked(page) == [5]
    press(page, "x")
    expect(page.locator("#asking")).to_have_text("Only what you skipped is left")
    press(page, "z")
    assert asked(page) == [5] and 5 not in yours(page)
    press(page, "k p k")
    expect(page.locator("#asking")).to_have_text("The queue is clear")
    press(page, "x 1 Enter m")
    assert yours(page) == sorted([*COMPANION, *doubts])


def test_findings_are_answered_by_a_merge_or_by_handing_over_the_name(page, known, apply):
    findings = [
        ("two_people", "Ada", "", 7, "A second person."),
        ("outnumbered", "Imran_Khan", "José O'Neill", 1, "Another person."),
    ]
    stage(page, known, {}, findings)
    press(page, "o")
    expect(page.locator("[data-do=join]")).to_contain_text("Merge Imran_Khan into José O'Neill")
    press(page, "m")
    expect(page.locator("#left")).to_have_text("0 questions left.")
    rows, gallery = apply_from(page, apply, known)
    assert rows["action"].tolist() == ["owner"] * 7 + ["merge"]
    assert np.flatnonzero(gallery.faces["name"] == "Ada").tolist() == COMPANION
    assert "Imran_Khan" not in set(gallery.faces["name"])


def apply_from(page, apply, gallery):
    """`apply`, for a staged page, which no run rewrites."""
    page.route("**/as.html", lambda route: route.fulfill(path=gallery.folder / "review.html"))
    try:
        return apply()
    finally:
        page.unroute("**/as.html")


def test_decisions_show_at_once_reach_the_gallery_and_can_be_withdrawn(page, known, apply, agree):
    agree(page, known)
    go_to(page, "jose")
    page.locator("#face-57").click()
    expect(page.locator("#face-57")).to_have_text("was Imran_Khan")
    wait_for_images(page, "#grid img, #photo img")
    press(page, "x x z")
    page.locator("#face-60").click()
    page.get_by_role("button", name="Rename…", exact=False).last.click()
    answer(page, '=Doe, "J"')
    expect(page.locator("#names .option", has_text="José")).to_have_text("José O'Neill19")
    page.locator("#filter").fill("doe")
    expect(page.locator("#names .option:visible")).to_have_text(['=Doe, "J"1'])
    page.reload()
    expect(page.locator("#pending")).to_have_text("2")
    press(page, "c")
    expect(page.locator("#grid .tile")).to_have_text(["✓ waiting", "✕ waiting"])

    rows, gallery = apply()
    assert rows["name"].tolist() == ["", '=Doe, "J"']
    agree(page, gallery)
    expect(page.locator("#state")).to_have_text("2 decisions applied, none waiting.")
    expect(page.locator(".tile")).to_have_text(["✓ by you", "✕ by you"])
    page.locator("#face-57").click()
    press(page, "u")
    rows, gallery = apply()
    assert rows[["action", "applied"]].to_numpy().tolist() == [
        *[["name", "yes"]] * 2,
        ["withdraw", ""],
    ]
    assert gallery.faces["name"][57] == "José O'Neill" and len(gallery.corrections) == 1
    agree(page, gallery)
    press(page, "g")
    expect(page.locator(".tile")).to_have_text(["was nobody"])


def test_a_merge_checks_no_face_and_is_split_or_withdrawn(page, known, apply, agree):
    before = SimpleNamespace(faces=known.faces)
    go_to(page, "imran")
    press(page, "m")
    answer(page, "李明")
    expect(page.locator("#names")).not_to_contain_text("Imran")
    shown = page.evaluate("nameOf")
    _, gallery = apply()
    agree(page, gallery)
    assert shown == gallery.faces["name"].tolist() and not gallery.faces["corrected"].any()
    assert shown == before.faces["name"].replace("Imran_Khan", "李明").tolist()

    go_to(page, "李明")
    press(page, "s")
    page.locator("#examples input").first.uncheck()
    answer(page, "Second")
    assert page.evaluate("nameOf").count("Second") == 19
    assert (apply()[1].faces["name"] == "Second").sum() == 19
    assert len(yours(page)) == 19 and known.faces["given_name"][yours(page)].nunique() == 1
    press(page, "z c")
    page.locator("#summary").get_by_role("button", name="Withdraw").click()
    agree(page, before)
    assert apply()[1].faces.equals(before.faces)


def test_a_name_can_be_renamed_and_renamed_back(page, known, apply, agree):
    before = known.faces["name"]
    for old, new in (("Ada", "Lovelace"), ("Lovelace", "ada")):
        go_to(page, old)
        press(page, "m")
        answer(page, new)
        agree(page, gallery := apply()[1])
    assert gallery.faces["name"].equals(before)


def test_a_recurring_stranger_is_named_by_mouse_apart_from_an_unticked_face(page, apply):
    page.get_by_role("button", name="Strangers 1").click()
    page.get_by_role("button", name="Name this person").click()
    page.locator("#examples input").first.uncheck()
    page.locator("#answer").fill("Imran")
    expect(page.locator("#suggestions span")).to_have_text(["Imran_Khan", "Imran"])
    expect(page.locator("#apply")).to_have_text("Name 6 faces Imran_Khan")
    page.locator("#suggestions").get_by_text("a new name").click()
    page.locator("#apply").click()
    expect(page.locator("#message")).to_have_text("6 faces marked as Imran.")
    assert sorted(apply()[1].faces["name"][COMPANION]) == ["", *["Imran"] * 6]


def test_the_page_reads_any_decisions_as_the_gallery_will(page, known, apply):
    choose, names = random.Random(0).choice, ["Ada", "李明", "=1+1", "Di", ""]
    actions = ["name", "name", "not", "merge", "merge", "withdraw", "unmerge", "undo"]
    for _ in range(2):
        steps = [
            (choose(actions), choose([0, 1, 80, 120]), choose(names[:-1]), choose(names))
            for _ in range(40)
        ]
        shown = page.evaluate(
            """steps => {
                for (const [action, face, old_name, name] of steps) {
                    if (action === "undo") undo();
                    else if (action === "merge") mergeName(old_name, name);
                    else if (action === "unmerge") withdraw(merges().slice(-2, -1));
                    else decide([{ ...rowAbout(face), action, name }], "");
                }
                return [nameOf.map((name, face) => (isYours(face) ? name : null)), filedUnder];
            }""",
            steps,
        )
        stored = apply()[1].stored
        said = stored.said
        assert shown[0] == np.where(said.fixed, said.names, None).tolist()
        assert shown[1] == [said.merges.get(name, name) for name in stored.faces["given_name"]]


def test_only_a_plain_enter_on_the_question_decides(page, known):
    stage(page, known, dict.fromkeys(COMPANION, 0.5))
    page.locator("#asked-33").hover()
    page.locator("#asked-33 button").click()
    expect(page.locator("#large")).to_be_visible()
    assert page.evaluate("[currentFace(), place.asked.unticked]") == [33, []]
    press(page, "Enter Shift+Enter Control+Enter")
    page.locator("[data-do=nobody]").focus()
    press(page, "Shift+Enter")
    expect(page.locator("#large")).to_be_hidden()
    assert yours(page) == []


def test_the_buttons_of_every_question_stay_in_place(page, known):
    page.set_viewport_size({"width": 700, "height": 585})
    stage(page, known, {5: 0.5}, [("outnumbered", "Imran_Khan", "José O'Neill", 1, "Another.")])
    buttons = page.locator("#always button, #answers [data-do=first]")
    corners = "nodes => nodes.map(node => [node.offsetLeft, node.offsetTop])"
    before = buttons.evaluate_all(corners)
    press(page, "x")
    assert asked(page) == [5] and buttons.evaluate_all(corners) == before


def test_every_doubtful_face_is_met_once(page, known):
    stage(page, known, dict.fromkeys(doubtful := [1, 2, 3, 40, 41, 60, 100, 140], 0.6))
    go_to(page, "李明")
    met = []
    for key in "kxkxxkxk":
        press(page, "d")
        met.append(page.evaluate("place.face"))
        press(page, key)
    assert met == [100, 1, 2, 3, 40, 41, 60, 140] and yours(page) == doubtful


def test_an_action_touches_only_what_the_user_sees_selected(page):
    go_to(page, "Ada")
    first = page.evaluate("place.face")
    press(page, "s")
    expect(page.locator("#examples input")).to_have_count(len(COMPANION))
    press(page, "Escape k")
    assert yours(page) == [first]
    page.get_by_role("button", name="X Nobody listed").dblclick()
    for _ in range(3):
        page.keyboard.down("x")
    page.keyboard.up("x")
    assert len(yours(page)) == 3

    page.set_viewport_size({"width": 1000, "height": 500})
    press(page, "a x")
    expect(page.locator("#apply")).to_have_text("Mark 28 faces as nobody listed")
    press(page, "Escape")
    assert len(yours(page)) == 3


def test_faces_are_selected_by_likeness_by_range_and_by_their_boxes(page):
    selected = page.locator("#grid [aria-selected=true]")
    go_to(page, "Ada")
    page.locator("#face-30").click()
    press(page, "l")
    expect(selected).to_have_count(len(COMPANION))
    page.locator("#face-31 .tick").click()
    press(page, "x")
    assert yours(page) == [30, *COMPANION[2:]]
    go_to(page, "李明")
    page.locator("#face-140").click()
    press(page, "l")
    expect(selected).to_have_count(1)
    go_to(page, "=1")
    press(page, "Shift+ArrowRight ArrowDown Space")
    expect(page.locator("#target")).to_have_text("3 faces selected")


@pytest.mark.parametrize(("width", "height"), [(1280, 585), (700, 585), (380, 700)])
def test_search_and_buttons_are_in_reach_in_a_small_window(page, known, width, height):
    page.set_viewport_size({"width": width, "height": height})
    stage(page, known, dict.fromkeys(COMPANION, 0.5))
    for _ in ("queue", "names"):
        for button in page.locator("header button:visible, .actions button:visible").all():
            expect(button).to_be_in_viewport(ratio=1)
        page.keyboard.press("/")
        page.keyboard.type("imran kh")
        expect(page.locator("#names .option:visible")).to_have_text(["Imran_Khan20"])
        page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_have_text("Imran_Khan")
    expect(page.locator("#undo")).to_be_disabled()


def test_focus_and_place_are_kept(page):
    go_to(page, "李明")
    press(page, "ArrowRight ArrowRight")
    current = page.locator("#grid .current").get_attribute("id")
    press(page, "Tab Tab Enter")
    expect(page.locator("#actions [data-do=keep]")).to_be_focused()
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    press(page, "z Shift+Tab Shift+Tab")
    expect(page.locator("#grid")).to_be_focused()
    page.reload()
    expect(page.locator(f"#{current}.current")).to_be_in_viewport()


def test_the_page_spells_names_as_python_does(page):
    letters = [chr(code) for code in range(0x20000)]
    names = [f"a{letter}b" for letter in letters if unicodedata.category(letter) not in "CnCsCoLo"]
    names += ["José  O’Neill", "STRAẞE", "ΟΔΥΣΣΕΥΣ", "_", "Is\u0327ık", "\ufeff a_ "]
    names += [name_key(name) for name in names]
    keys = page.evaluate("text => JSON.stringify(JSON.parse(text).map(nameKey))", json.dumps(names))
    pairs = set(zip(json.loads(keys), map(name_key, names), strict=True))
    assert len(pairs) == len({ours for ours, _ in pairs}) == len({theirs for _, theirs in pairs})


def test_work_left_by_the_first_release_is_taken_up_once_its_photo_is_there(
    page, known, crawl, apply
):
    key = f"{known.faces['sha256'][3][:16]} 6 16 80 90"
    clean_photos(crawl[0][4:], known.folder, embeddings=crawl[1][4:])
    page.evaluate(
        "work => localStorage.setItem(`facelib review ${location.pathname}`, work)",
        json.dumps([[key, "josé o’neill"]]),
    )
    page.reload()
    expect(page.locator("#pending")).to_be_hidden()
    clean_photos(crawl[0], known.folder, embeddings=crawl[1])
    page.reload()
    expect(page.locator("#pending")).to_have_text("1")
    assert apply()[1].faces["name"][3] == "José O'Neill"


def test_work_left_by_an_earlier_release_overrules_no_later_decision(page, known, apply):
    known.apply(known.faces[3:5].assign(name="Stored", decided_at="2024-03-09T14:05Z"))
    known.correct([4], "Later")
    work = [[f"{known.faces['sha256'][face][:16]} 6 16 80 90", "Left"] for face in (3, 4)]
    page.evaluate("work => localStorage.setItem(host.address, work)", json.dumps(work))
    page.reload()
    with pytest.warns(UserWarning, match="1 of these corrections are older"):
        assert apply()[1].faces["name"][3:5].tolist() == ["Left", "Later"]


def test_two_tabs_lose_nothing(browser, known):
    with browser.new_context() as context:
        tabs = [context.new_page(), context.new_page()]
        for tab, name in zip(tabs, ["Ada", "李明"], strict=True):
            tab.goto((known.folder / "review.html").as_uri())
            go_to(tab, name)
        for count, tab in enumerate(tabs, 1):
            press(tab, "x")
            for other in tabs:
                expect(other.locator("#pending")).to_have_text(str(count))


def test_awkward_photos_are_shown_after_the_gallery_moves(page, gallery, photos, facelib, tmp_path):
    Image.open(photos / "Ada/01.pgm").save(photos / "Ada/50% #1?.png")
    (photos / "Ada/01.pgm").unlink()
    previews = list(gallery.glob("review-files/photo-*"))
    for preview in previews:
        preview.write_bytes(preview.read_bytes()[:100])
    facelib("clean", photos, "--out", gallery)
    (tmp_path / "moved").mkdir()
    moved = gallery.rename(tmp_path / "moved/gallery")
    page.goto((moved / "review.html").as_uri())
    go_to(page, "Ada")
    for photo, kind in (("Ada/50% #1?.png", "png"), ("Ada/02.pgm", "jpg")):
        face = open_gallery(moved).faces["photo"].tolist().index(photo)
        page.locator(f"#face-{face} img").dblclick()
        wait_for_images(page, "#large img")
        expect(page.locator("#large img")).to_have_attribute("src", re.compile(f"{kind}$"))
        press(page, "Escape")


def test_a_large_gallery_loads_and_draws_only_what_is_in_view(page, known):
    rows = np.arange(10_000)
    names = [f"Name {row // 100}" for row in rows]
    faces = known.stored.faces.iloc[rows % 20].reset_index(drop=True)
    faces = faces.assign(name=names, given_name=names, unaided=names, x=rows)
    large = replace(known.stored, faces=faces, chunks=known.stored.chunks * 40)
    (known.folder / "review.html").write_text(page_on_disk(large), "utf-8")
    page.reload()
    go_to(page, "name 9")
    expect(page.locator("#verdict")).to_have_text("Name 9")
    assert 0 < page.locator(".tile").count() < 200 and page.evaluate("chunks.size") < 5
