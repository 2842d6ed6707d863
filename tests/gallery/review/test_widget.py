"""The review widget in a real JupyterLab, and the kernel's side of it alone."""

import asyncio
import json
import os
import queue
import shutil
import signal
import threading
from pathlib import Path

import pytest

from experiments.benchmarks import browser as lab
from facelib import folders
from facelib.gallery.gallery import clean_photos, open_gallery
from facelib.gallery.review.session import Session
from facelib.gallery.state import State

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)
OPEN = """\
import os, pathlib, facelib
pathlib.Path("pid").write_text(str(os.getpid()))
facelib.open_gallery("known").review()"""


def test_a_review_in_jupyterlab_stores_every_decision(browser, known, crawl, tmp_path, agree):
    pytest.importorskip("anywidget")
    pytest.importorskip("jupyterlab")

    unaided = known.faces

    def settled(corrections):
        expect(view.locator("#views [data-do=corrections] b")).to_have_text(str(corrections))
        expect(view.locator("#state")).to_have_text("Everything is stored.")
        gallery = open_gallery(known.folder)
        assert State(known.folder).is_written()
        assert len(gallery.corrections) == corrections
        agree(view, gallery)
        return gallery.faces

    def keys(text):
        for key in text.split():
            page.keyboard.press(key)

    def go_to(name):
        view.locator("#filter").fill(name)
        keys("Enter")

    def answer(name):
        view.locator("#answer").fill(name)
        keys("Enter")

    with lab.jupyter_lab(tmp_path, [OPEN]) as address:
        page = lab.open_notebook(browser, address)
        lab.run_cell(page, 0)
        view = lab.review_in(page, 0)
        settled(0)
        expect(view.locator("#undo kbd")).to_be_hidden()

        # Naming two faces of a companion names the other five.
        go_to("Ada")
        view.locator("#face-30 .tick").click()
        view.locator("#face-31").click(modifiers=["Control"])
        keys("r")
        answer("Charles")
        expect(view.locator("#followed")).to_contain_text("5 faces followed")
        assert (settled(2)["name"][30:37] == "Charles").all()
        keys("z")
        assert settled(0).equals(unaided)
        view.wait_for_function("document.querySelector('#photo img').naturalWidth > 0")

        go_to("imran")
        keys("m")
        answer("李明")
        faces = settled(1)
        assert (faces["name"] == "李明").sum() == 40 and not faces["corrected"].any()
        keys("s")
        answer("Second")
        assert (settled(21)["name"] == "Second").sum() == 20
        keys("z c")
        view.locator("#summary").get_by_role("button", name="Withdraw").click()
        assert settled(0).equals(unaided)
        expect(view.locator("#views [data-do=changes] b")).to_have_text("0")

        # These are also JupyterLab's keys for cutting, adding and deleting cells.
        go_to("=1")
        expect(view.locator("#undo kbd")).to_be_visible()
        keys("x x a Escape d d b q Shift+Enter")
        settled(2)
        expect(page.locator(".jp-Notebook .jp-Cell")).to_have_count(1)

        # Another process corrects a face, and cleans with fewer photos.
        known.correct(known.faces[:1], "")
        clean_photos(crawl[0][:-3], known.folder, embeddings=crawl[1][:-3])
        go_to("jose")
        keys("x")
        assert len(settled(4)) == len(unaided) - 3

        page.evaluate("jupyterapp.commands.execute('docmanager:save').then(() => {})")
        page.reload()
        view = lab.review_in(page, 0)
        settled(4)

        # A decision that finds the kernel gone waits in the browser.
        go_to("A&B")
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
        keys("x")
        expect(view.locator("#state")).to_contain_text("gone. Decisions waiting in this browser: 1")
        page.locator(".jp-Dialog .jp-mod-accept").click()
        lab.wait_for_kernel(page)
        lab.run_cell(page, 0)
        view = lab.review_in(page, 0)
        settled(5)
        page.close()


@pytest.fixture
def ask(known, session_of):
    return session_of(known)


@pytest.fixture
def session_of():
    """For a gallery: what sends a request, and returns the queue that its reply will arrive in."""
    loop, replies = asyncio.new_event_loop(), {}
    kernel = threading.Thread(target=loop.run_forever)

    def deliver(reply):
        if threading.current_thread() is kernel:
            replies[reply["ticket"]].put(reply)

    def start(gallery):
        session = Session(State(gallery.folder), deliver)

        def send(method, **options):
            replies[ticket := len(replies)] = queue.Queue()
            request = {"ticket": ticket, "method": method, "options": options}
            loop.call_soon_threadsafe(session.receive, request)
            return replies[ticket]

        return send

    kernel.start()
    yield start
    loop.call_soon_threadsafe(loop.stop)
    kernel.join()
    loop.close()


@pytest.mark.filterwarnings("ignore:another run is writing")
def test_decisions_and_pictures_do_not_wait_for_a_run(known, ask):
    rows = known.faces.assign(name="", action="name").to_dict("records")
    with folders.writing(known.folder):
        opened = ask("open").get(timeout=30)["result"]
        assert "error" not in ask("record", rows=rows[:1]).get(timeout=30)
        waiting = ask("news", known=opened["digests"])
        assert "error" not in ask("record", rows=rows[1:2]).get(timeout=30)
        layout = json.loads(opened["layout"])["id"]
        chunk = ask("chunk", index=0, layout=layout).get(timeout=30)["result"]
        assert len(chunk) == 1 + len(rows) and waiting.empty()
    news = waiting.get(timeout=30)["result"]
    assert "layout" not in news and len(json.loads(news["answers"])["log"]) == 2


def test_looking_at_the_review_keeps_the_last_changes(known, session_of):
    changes = known.correct(known.faces[:1], "")
    ask = session_of(known)
    digests = ask("open").get(timeout=30)["result"]["digests"]
    assert ask("news", known=digests).get(timeout=30)["result"] == {
        "digests": digests,
        "trouble": "",
    }
    assert len(changes) == 1 and known.changes.equals(changes)


def test_a_faces_csv_that_cannot_be_replaced_holds_up_no_answer(known, ask):
    (known.folder / "faces.csv").write_text("my notes")
    ask("record", rows=[{"action": "merge", "old_name": "Ada", "name": "Lovelace"}])
    news = ask("news", known={}).get(timeout=30)["result"]
    assert "Lovelace" in news["answers"] and "faces.csv has been edited" in news["trouble"]


def test_a_failure_reaches_the_page(known, ask):
    (known.folder / folders.CORRECTIONS_FILE).write_text("broken")
    rows = [{"action": "merge", "old_name": "Ada", "name": "Lovelace"}]
    assert folders.CORRECTIONS_FILE in ask("record", rows=rows).get(timeout=30)["error"]


def test_a_gallery_of_the_first_format_is_reviewed_with_its_pictures(tmp_path, session_of):
    old = Path(__file__).parents[1] / "format1/with-page"
    gallery = open_gallery(shutil.copytree(old, tmp_path / "old"))
    ask = session_of(gallery)
    opened = ask("open").get(timeout=30)["result"]
    layout = json.loads(opened["layout"])["id"]
    before = ask("chunk", index=0, layout=layout).get(timeout=30)["result"][1:]
    assert len(before) == len(gallery.faces) and all(before)
    ask("record", rows=gallery.faces[:1].assign(name="New", action="name").to_dict("records"))
    assert "New" in ask("news", known=opened["digests"]).get(timeout=60)["result"]["answers"]
    assert ask("chunk", index=0, layout=layout).get(timeout=30)["result"][1:] == before
