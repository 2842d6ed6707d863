import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import numpy as np
import pytest

from facelib.errors import Unavailable
from facelib.faces import cache
from facelib.faces.extract import at_boxes, extract
from facelib.faces.photo import read_photo
from facelib.faces.viola_jones import ViolaJones
from facelib.workers import run_all


@pytest.fixture(autouse=True)
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FACELIB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


class Counting:
    key = "counting"
    describe = ViolaJones().describe

    def __init__(self, stop_at=None):
        self.calls, self.stop_at = 0, stop_at

    def detect(self, image):
        if self.calls == self.stop_at:
            raise KeyboardInterrupt
        self.calls += 1
        return ViolaJones().detect(image)


def content(results):
    return [cache.encode(faces) for faces in results]


def test_no_photo_is_processed_twice(orl, tmp_path):
    pipeline = Counting()
    copy = tmp_path / "other name.jpg"
    shutil.copy(orl.paths[0], copy)
    first = extract([*orl.paths[:3], copy], pipeline)
    assert pipeline.calls == 3
    assert content(extract([*orl.paths[:3], copy], pipeline)) == content(first)
    assert pipeline.calls == 3

    shutil.copy(orl.paths[5], copy)
    assert extract([copy], pipeline)[0].sha256 != first[3].sha256
    assert pipeline.calls == 4


def test_an_interrupted_run_keeps_its_work(orl):
    with pytest.raises(KeyboardInterrupt):
        extract(orl.paths[:5], Counting(stop_at=3))
    pipeline = Counting()
    extract(orl.paths[:5], pipeline)
    assert pipeline.calls == 2


def test_what_another_run_finishes_meanwhile_is_not_done_again(orl):
    class Overtaken(Counting):
        def detect(self, image):
            self.theirs = extract(orl.paths[:5], Counting())
            return super().detect(image)

    pipeline = Overtaken()
    assert content(extract(orl.paths[:5], pipeline)) == content(pipeline.theirs)
    assert pipeline.calls == 1


def test_two_runs_take_the_photos_in_different_orders(orl, cold_cache):
    class Listing(Counting):
        def detect(self, image):
            orders[-1].append(image.tobytes())
            return super().detect(image)

    orders = []
    for _ in range(2):
        orders.append([])
        extract(orl.paths[:15], Listing())
        shutil.rmtree(cold_cache)
    assert orders[0] != orders[1]
    assert sorted(orders[0]) == sorted(orders[1])


def test_what_cannot_be_used_says_why(tmp_path):
    (tmp_path / "page.jpg").write_text("<html>")
    (tmp_path / "blank.pgm").write_bytes(b"P5 9 9 255 " + bytes(81))
    paths = [tmp_path / "page.jpg", tmp_path / "blank.pgm", tmp_path / "gone.jpg", tmp_path]
    problems = [faces.problem.split(" (")[0] for faces in extract(paths, ViolaJones())]
    assert problems == ["not an image", "no face found", "cannot be read", "not a file"]


def test_given_boxes_keep_their_values_and_order(orl, tmp_path):
    boxes = [np.array([[40, 50, 10, 10], [-5, 3, 90, 120]]), np.array([[92, 0, 30, 30]])] * 2
    paths = [orl.paths[0], orl.paths[0], tmp_path / "gone.jpg", tmp_path]
    good, outside, gone, _ = at_boxes(paths, boxes)
    assert good.boxes.tolist() == boxes[0].tolist()
    assert (good.size, len(good.sha256), good.problem) == ((92, 112), 64, "")
    assert np.isnan(good.points).all()
    square = read_photo(orl.paths[0])[49:61, 39:51]
    assert read_photo(good.thumbnails[0]).mean() == pytest.approx(square.mean(), abs=2)
    assert (len(outside), len(gone)) == (0, 0)
    assert "92,0,30,30 is outside" in outside.problem
    assert "cannot be read" in gone.problem
    assert content(at_boxes(paths, boxes)[:2]) == content([good, outside])


@pytest.fixture
def meddle(monkeypatch):
    """Run something once the photos are hashed, and before any is decoded."""

    def arrange(action):
        def after(*arguments, **options):
            monkeypatch.setattr("facelib.faces.extract.run_all", run_all)
            action()
            return run_all(*arguments, **options)

        monkeypatch.setattr("facelib.faces.extract.run_all", after)

    return arrange


def test_a_photo_rewritten_and_restored_keeps_its_own_face(orl, tmp_path, meddle):
    photo = shutil.copyfile(orl.paths[0], tmp_path / "a.pgm")
    meddle(lambda: shutil.copyfile(orl.paths[50], photo))
    assert extract([photo], ViolaJones())[0].problem == "changed during the run"
    shutil.copyfile(orl.paths[0], photo)
    expected = ViolaJones().detect(read_photo(orl.paths[0])).boxes
    assert extract([photo], ViolaJones())[0].boxes.tolist() == expected.tolist()


@pytest.mark.parametrize("lost", [0, 1])
def test_a_photo_deleted_during_a_run_is_skipped_but_not_its_copy(orl, tmp_path, meddle, lost):
    paths = [shutil.copyfile(orl.paths[0], tmp_path / name) for name in "ab"]
    other = shutil.copyfile(orl.paths[1], tmp_path / "c")
    meddle(lambda: (paths[lost].unlink(), other.unlink()))
    found = extract([*paths, other], ViolaJones())
    assert len(found[1 - lost]) == 1
    assert found[2].problem == "cannot be read (No such file or directory)"
    assert len(extract(orl.paths[1:2], ViolaJones())[0]) == 1


def test_a_damaged_entry_or_file_is_made_again(orl, cold_cache):
    expected = content(extract(orl.paths[:2], ViolaJones()))
    with closing(sqlite3.connect(cold_cache / "faces.sqlite")) as db, db:
        db.execute("UPDATE entries SET value = substr(value, 2)")
    assert content(extract(orl.paths[:2], ViolaJones())) == expected
    (cold_cache / "faces.sqlite").write_bytes(b"not a database" * 99)
    with pytest.warns(UserWarning, match="damaged"):
        assert content(extract(orl.paths[:2], ViolaJones())) == expected


@pytest.mark.filterwarnings("ignore:.*was damaged")
@pytest.mark.parametrize("flip", [0x04, 0x80])
def test_any_bad_byte_in_the_caches_header_or_schema_is_mended(cold_cache, flip):
    cache.store({"old": b"1"})
    path = cold_cache / "faces.sqlite"
    sound = path.read_bytes()
    schema = sound.index(b"CREATE TABLE")
    for place in [*range(108), *range(schema - 20, schema + 70, 3)]:
        path.write_bytes(sound[:place] + bytes([sound[place] ^ flip]) + sound[place + 1 :])
        for _ in range(2):
            assert cache.load(["old"]) in ({}, {"old": b"1"})
            cache.store({"new": b"2"})
        assert cache.load(["new"]) == {"new": b"2"}, place


def test_workers_give_the_serial_result(orl, cold_cache):
    parallel = extract(orl.paths[:48], ViolaJones())
    shutil.rmtree(cold_cache)
    serial = [extract([path], ViolaJones())[0] for path in orl.paths[:48]]
    assert content(parallel) == content(serial)


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes, on loopback."""
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    shared = ["--scheduler-file", tmp_path / "scheduler.json", "--host", "127.0.0.1"]
    shared += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", "0"], *[["worker", "--no-nanny", "--nthreads", "1"]] * 2]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *command, *shared], cwd=tmp_path)
        for command in commands
    ]
    try:
        with distributed.Client(scheduler_file=str(tmp_path / "scheduler.json")) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(orl, cluster, cold_cache):
    client, victim = cluster
    address = next(name for name, pid in client.run(os.getpid).items() if pid == victim.pid)
    unfinished = []

    def kill_midway():
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and not unfinished:
            time.sleep(0.05)
            unfinished.extend(client.processing()[address])
        victim.kill()

    killer = threading.Thread(target=kill_midway)
    killer.start()
    remote = extract(orl.paths[:40], ViolaJones(), scheduler=client.scheduler.address)
    killer.join()
    assert unfinished
    shutil.rmtree(cold_cache)
    assert content(remote) == content(extract(orl.paths[:40], ViolaJones()))


def test_a_bad_scheduler_address_is_named(orl):
    pytest.importorskip("distributed", reason="needs the dask extra")
    with pytest.raises(Unavailable, match="nonsense://"):
        extract(orl.paths[:1], ViolaJones(), scheduler="nonsense://127.0.0.1:1")


def test_the_cache_is_readable_by_its_owner_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("FACELIB_CACHE", str(tmp_path))
    for _ in range(2):
        cache.store({"key": b"embedding"})
        assert (tmp_path / "faces.sqlite").stat().st_mode & 0o777 == 0o600
        (tmp_path / "faces.sqlite").chmod(0o644)
