import functools
import hashlib
import io
import tarfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from experiments import datasets
from facelib.download import fetch
from facelib.errors import Unavailable
from facelib.faces import models


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder, and the loopback address that serves it."""
    folder = tmp_path / "site"
    folder.mkdir()
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(models, "_HUB", url)
        monkeypatch.setattr(datasets, "_LFW_HOST", url)
        monkeypatch.delenv("FACELIB_OFFLINE")
        monkeypatch.setenv("FACELIB_CACHE", str(tmp_path / "cache"))
        yield folder, url
        server.shutdown()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def test_a_download_is_checked_and_then_reused(site, tmp_path):
    folder, url = site
    (folder / "a").write_bytes(b"right")
    with pytest.raises(Unavailable, match="SHA-256"):
        fetch(f"{url}/a", sha256(b"other"), tmp_path / "a")
    assert not (tmp_path / "a").exists()
    assert fetch(f"{url}/a", sha256(b"right"), tmp_path / "a").read_bytes() == b"right"
    (folder / "a").unlink()
    assert fetch(f"{url}/a", sha256(b"right"), tmp_path / "a").read_bytes() == b"right"


def test_offline_forbids_a_download_that_would_work(site, tmp_path, monkeypatch):
    folder, url = site
    (folder / "a").write_bytes(b"right")
    monkeypatch.setenv("FACELIB_OFFLINE", "1")
    with pytest.raises(Unavailable, match="FACELIB_OFFLINE"):
        fetch(f"{url}/a", sha256(b"right"), tmp_path / "a")


def test_a_model_comes_from_the_hub_or_names_both_ways_out(site, monkeypatch):
    monkeypatch.delenv("FACELIB_MODELS", raising=False)
    model = models.Model("team/net", "net.onnx", sha256(b"weights"))
    with pytest.raises(Unavailable, match=r"FACELIB_MODELS.*--features gist"):
        model.locate()
    file = site[0] / "team/net/resolve/main/net.onnx"
    file.parent.mkdir(parents=True)
    file.write_bytes(b"weights")
    assert model.locate().read_bytes() == b"weights"


def test_a_changed_model_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("FACELIB_MODELS", str(tmp_path))
    (tmp_path / models.YUNET.file).write_bytes(b"something else")
    with pytest.raises(Unavailable, match="damaged"):
        models.YUNET.locate()


def test_lfw_is_downloaded_and_unpacked(site, tmp_path, monkeypatch):
    with tarfile.open(site[0] / "1", "w:gz") as tar:
        tar.addfile(tarfile.TarInfo("lfw/Ann_Lee/Ann_Lee_0001.jpg"), io.BytesIO())
    monkeypatch.setitem(datasets._LFW_FILES, "lfw.tgz", (1, sha256((site[0] / "1").read_bytes())))
    monkeypatch.setenv("FACELIB_DATA", str(tmp_path / "data"))
    assert datasets.lfw().paths == [tmp_path / "data/lfw/lfw/Ann_Lee/Ann_Lee_0001.jpg"]
