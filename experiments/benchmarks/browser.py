"""A real Chromium and a real JupyterLab on loopback, for the review's benchmark and tests."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat

from facelib.errors import Unavailable, require

_ROOT = Path(__file__).resolve().parents[2]
_QUIET_CHROMIUM = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
]
_QUIET_LAB = [
    *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--ServerApp.port_retries=0"),
    *("--expose-app-in-browser", "--LabApp.extension_manager=readonly"),
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
_PATIENCE_SECONDS = 120


@contextmanager
def chromium() -> Iterator[Any]:
    """A Playwright browser."""
    if not (program := shutil.which("chromium")):
        raise Unavailable("chromium is not on PATH")
    with require("playwright.sync_api", "dev").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=_QUIET_CHROMIUM)


@contextmanager
def jupyter_lab(folder: Path, cells: Sequence[str]) -> Iterator[str]:
    """Serve a notebook of these cells from ``folder``, and yield its address."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "review.ipynb")
    home = folder / ".jupyter"
    settings = home / "@jupyterlab/apputils-extension/notification.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps({"fetchNews": "false", "checkForUpdates": False}))
    places = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    places += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    token = secrets.token_hex()
    environment = os.environ | dict.fromkeys(places, str(home))
    environment |= {"JUPYTER_TOKEN": token, "PYTHONPATH": str(_ROOT)}
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "jupyterlab", *_QUIET_LAB, f"--port={port}"]
    with (home / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while "is running at" not in (home / "log").read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"JupyterLab did not start: {(home / 'log').read_text()}")
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/doc/tree/review.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait()


def open_notebook(browser: Any, address: str) -> Any:
    page = browser.new_page(viewport={"width": 1280, "height": 860})
    page.set_default_timeout(1000 * _PATIENCE_SECONDS)
    page.goto(address)
    wait_for_kernel(page)
    return page


def wait_for_kernel(page: Any) -> None:
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status === 'idle'", polling=200)


def run_cell(page: Any, index: int) -> None:
    page.evaluate(
        """async (index) => {
            jupyterapp.shell.currentWidget.content.activeCellIndex = index;
            await jupyterapp.commands.execute("notebook:run-cell");
        }""",
        index,
    )


def review_in(page: Any, index: int) -> Any:
    """The frame of the review in that cell, once it has opened."""
    cell = page.locator(".jp-Notebook .jp-Cell").nth(index)
    frame = cell.locator("iframe").element_handle().content_frame()
    frame.locator("#views [aria-current=true]").wait_for()
    return frame
