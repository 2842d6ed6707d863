import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest

from facelib.errors import Unavailable
from facelib.faces import cache
from facelib.faces.extract import extract
from facelib.faces.viola_jones import ViolaJones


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


def test_a_damaged_entry_or_file_is_made_again(orl, cold_cache):
    expected = content(extract(orl.paths[:2], ViolaJones()))
    with closing(sqlite3.connect(cold_cache / "faces.sqlite")) as db, db:
        db.execute("UPDATE entries SET value = substr(value, 2)")
    assert content(extract(orl.paths[:2], ViolaJones())) == expected
    (cold_cache / "faces.sqlite").write_bytes(b"not a database" * 99)
    with pytest.warns(UserWarning, match="damaged"):
        assert content(extract(orl.paths[:2], ViolaJones())) == expected


def test_workers_give_the_serial_result(orl, cold_cache):
    parallel = extract(orl.paths[:60], ViolaJones())
    shutil.rmtree(cold_cache)
    serial = [extract([path], ViolaJones())[0] for path in orl.paths[:60]]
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
    remote = extract(orl.paths[:120], ViolaJones(), scheduler=client.scheduler.address)
    killer.join()
    assert unfinished
    shutil.rmtree(cold_cache)
    assert content(remote) == content(extract(orl.paths[:120], ViolaJones()))


def test_a_bad_scheduler_address_is_named(orl):
    pytest.importorskip("distributed", reason="needs the dask extra")
    with pytest.raises(Unavailable, match="nonsense://"):
        extract(orl.paths[:1], ViolaJones(), scheduler="nonsense://127.0.0.1:1")
