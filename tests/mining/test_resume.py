"""A kill at any step of the writing, and what a user may do before the next run."""

import itertools
import os
from functools import cache
from pathlib import Path

import pytest

from experiments.mining.dumps import Article
from facelib.biography.finder import Finder
from facelib.errors import InputError, Unavailable
from facelib.mined.harvest import harvest
from facelib.mining import mine
from tests.mining.conftest import contents


@pytest.fixture
def source(dump, photo, sface, monkeypatch):
    """A dump whose answers are remembered, and saved after every part."""
    shared = photo("s03/01", infobox=True)
    photos = {
        "Ann One": shared,
        "Bo Li": photo("s01/01"),
        "Cy Two": shared,
        "Di Wu": photo("s02/01"),
    }
    known, finder = {}, Finder.open(None, "rule", None)

    def remembered(page):
        if page.title not in known:
            known[page.title] = finder(page)
        return known[page.title]

    monkeypatch.setattr(Finder, "open", lambda *_: remembered)
    monkeypatch.setattr("facelib.mining.harvest", cache(harvest))
    monkeypatch.setattr(os, "fsync", lambda _: None)  # A killed process loses nothing without it.
    monkeypatch.setattr("facelib.mined.writer._SAVE_EVERY_SECONDS", -1)
    monkeypatch.setattr("facelib.mined.sources._PARTS", 4)
    monkeypatch.setattr("facelib.mined.writer.statistics", len)
    monkeypatch.setattr("facelib.mined.writer.card", lambda *made: str(made))
    return dump(*(Article(title, [each]) for title, each in photos.items()))


def killed_at(step, *arguments):
    """Mine in a process that ends, with no cleaning up, before that change to the disk."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    steps = itertools.count()

    def deadly(change):
        return lambda *a, **k: os._exit(9) if next(steps) == step else change(*a, **k)

    try:
        os.fsync, os.rmdir, Path.replace = map(deadly, (os.fsync, os.rmdir, Path.replace))
        unlink, removal = Path.unlink, deadly(Path.unlink)
        Path.unlink = lambda path, **k: (removal if path.exists() else unlink)(path, **k)
        mine(*arguments)
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_kill_at_any_step_ends_as_an_unbroken_run(source, tmp_path):
    unbroken = contents(mine(source, tmp_path / "unbroken").folder)
    assert len([file for file in unbroken if file.endswith(".jpg")]) == 2
    for step in itertools.count():
        out = tmp_path / str(step)
        code = killed_at(step, source, out)
        assert code in (0, 9)
        assert contents(mine(source, out).folder) == unbroken, step
        if code == 0:
            break
    assert step > 20


@pytest.fixture
def stopped(source, tmp_path, monkeypatch):
    """A folder whose run failed at the last biography."""
    finder = Finder.open()

    def failing(page):
        if page.title == "Di Wu":
            raise Unavailable("the worker has gone")
        return finder(page)

    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(Finder, "open", lambda *_: failing)
        mine(source, tmp_path / "out")
    return tmp_path / "out"


def test_finished_pages_are_not_mined_again(source, stopped, monkeypatch):
    finder, seen = Finder.open(), []
    monkeypatch.setattr(Finder, "open", lambda *_: lambda p: seen.append(p.title) or finder(p))
    assert (stopped / ".facelib-journal").stat().st_mode & 0o077 == 0
    assert mine(source, stopped).counts["biographies"] == 4
    assert seen == ["Di Wu"]


def test_the_users_changes_between_runs_are_kept(source, stopped):
    next(stopped.glob("Bo Li/*")).unlink()
    (stopped / "README.md").write_text("my notes")
    (contested := next(stopped.glob("Ann One/*"))).write_text("retouched")
    with pytest.raises(InputError, match=r"README\.md was not written by facelib"):
        mine(source, stopped)
    (stopped / "README.md").rename(stopped / "notes.md")
    mined = mine(source, stopped)
    assert set(mined.faces.name[mined.faces.file != ""]) == {"Di Wu"}
    assert {folder.name for folder in stopped.glob("*/")} == {"Ann One", "Di Wu"}
    assert contested.read_text() == "retouched"
    assert (stopped / "notes.md").read_text() == "my notes"
