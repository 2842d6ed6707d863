import os
import signal
import subprocess
import sys
import time

import pytest

from facelib.errors import Unavailable
from facelib.workers import busy, run_all

SCRIPT = """
import signal, time
from facelib.workers import run_all

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.

def work(item):
    time.sleep(0.05)
    if {grow} and item == 10:  # Once a second, joblib looks for growth of 300 MB.
        signal.kept = b"x" * 350_000_000
        time.sleep(1.1)
    elif {grow} and item > 10:
        time.sleep(0.15)
    return item

try:
    for item in run_all(work, range({items}), label="items"):
        print(item, flush=True)
except KeyboardInterrupt:
    print("stopped")
"""


def start(**values):
    command = [sys.executable, "-c", SCRIPT.format(**values)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, start_new_session=True, **pipes)


def test_ctrl_c_leaves_no_word_from_joblib():
    with start(grow=False, items=5000) as run:
        for _ in range(10):
            run.stdout.readline()
        os.killpg(run.pid, signal.SIGINT)
        out, err = run.communicate(timeout=60)
    assert (out.split()[-1], err) == ("stopped", "")


def test_workers_ignore_ctrl_c_from_their_first_instruction(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, signal, sys\n"
        "if '--process-name' in sys.orig_argv: os.kill(os.getpid(), signal.SIGINT)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with start(grow=False, items=4) as run:
        assert run.communicate(timeout=60) == ("0\n1\n2\n3\n", "")


def test_a_worker_that_outgrows_its_memory_is_replaced_without_a_word():
    with start(grow=True, items=32) as run:
        out, err = run.communicate(timeout=60)
    assert (out.split(), err) == ([str(item) for item in range(32)], "")


def test_a_caller_may_stop_early(recwarn):
    results = run_all(abs, range(5000), label="items")
    assert next(results) == 0
    results.close()
    assert not recwarn


def test_progress_shows_in_a_notebook_cell():
    manager = pytest.importorskip("jupyter_client.manager", reason="needs the notebooks extra")
    cell = (
        "import sys, time; sys.modules['ipywidgets'] = None\n"
        "from facelib.workers import run_all\n"
        "_ = list(run_all(time.sleep, [0.3] * 3, label='naps', serial=True))"
    )
    environment = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    shown = []
    with manager.run_kernel(env=environment) as kernel:
        kernel.execute_interactive(cell, output_hook=lambda m: shown.append(m["content"]))
    streams = [output for output in shown if "text" in output]
    assert {output["name"] for output in streams} == {"stdout"}
    assert any("naps" in output["text"] and "/3" in output["text"] for output in streams)


def test_a_log_gets_whole_lines_of_progress_from_long_work_alone(capsys, monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    assert list(run_all(abs, [-1, -2], label="items", serial=True)) == [1, 2]
    assert not capsys.readouterr().err
    monkeypatch.setattr("facelib.workers._LOG_EVERY_SECONDS", 0)
    list(run_all(abs, [-1, -2], label="items", serial=True))
    lines = capsys.readouterr().err.split("\n")
    assert [line.split()[:3] for line in lines] == [
        ["items:", "50%", "1/2"],
        ["items:", "100%", "2/2"],
        [],
    ]


def test_long_work_without_steps_shows_its_time_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with busy("Quick"):
        pass
    assert "Quick" not in capsys.readouterr().err
    with busy("Slow"):
        said, deadline = "", time.monotonic() + 30
        while "Slow: 00:" not in said and time.monotonic() < deadline:
            time.sleep(0.1)
            said += capsys.readouterr().err
    assert "Slow: 00:" in said


@pytest.fixture
def cluster():
    """A scheduler and its only worker, on loopback."""
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    place = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **place) as c:
        yield c


def test_the_loss_of_the_last_worker_is_an_error(cluster, monkeypatch):
    monkeypatch.setattr("facelib.workers._NEXT_WORKER_SECONDS", 0.2)
    results = run_all(time.sleep, [0.2] * 40, label="naps", scheduler=cluster.scheduler_address)
    next(results)
    cluster.scale(0)
    with pytest.raises(Unavailable, match="lost its last worker"):
        list(results)


def test_a_tasks_own_timeout_is_not_taken_for_the_clusters(cluster):
    def give_up(item):
        raise TimeoutError(item)

    with pytest.raises(TimeoutError, match="mine"):
        list(run_all(give_up, ["mine"], label="items", scheduler=cluster.scheduler_address))


def test_workers_do_not_run_far_ahead_of_a_slow_caller(tmp_path, monkeypatch):
    monkeypatch.setattr("facelib.workers._TASKS_AHEAD", 4)
    results = run_all(os.mkdir, [tmp_path / str(number) for number in range(12)], label="folders")
    next(results)
    time.sleep(0.5)
    assert len(list(tmp_path.iterdir())) <= 4
    assert len(list(results)) == 11
