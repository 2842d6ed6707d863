"""Every download, from a server on loopback."""

import hashlib
import io
import tarfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote

import pandas as pd
import pytest
from PIL import Image

from experiments import datasets, downloads
from facelib import download
from facelib.download import fetch
from facelib.errors import Unavailable
from facelib.faces import models


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Serves `files`, after the statuses in `faults`. It notes each request and each pause."""
    site = SimpleNamespace(files={}, faults=[], asked=[], pauses=[], starts=[], ports=set())
    site.ranges = True

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self):
            site.asked.append(name := unquote(self.path[1:]))
            site.ports.add(self.client_address[1])
            site.starts.append(start := int(self.headers.get("Range", "bytes=0-")[6:-1]))
            fault = site.faults.pop(0) if site.faults else None if name in site.files else 404
            status, body = fault, b""
            if fault in (None, "cut"):
                status, body = 200, site.files[name]
                if start and site.ranges:
                    status, body = 206 if start < len(body) else 416, body[start:]
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            if status == 429:
                self.send_header("Retry-After", "7")
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)
            self.close_connection = fault == "cut"

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        site.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("HF_ENDPOINT", f"{site.url}/hub/")
        monkeypatch.setattr(models, "_ZOO", f"{site.url}/zoo")
        monkeypatch.setattr(datasets, "_LFW_HOSTS", [f"{site.url}/first", f"{site.url}/second"])
        monkeypatch.setattr(downloads, "SOURCES", {})
        clock = SimpleNamespace(sleep=site.pauses.append, time=time.time)
        monkeypatch.setattr("urllib3.util.retry.time", clock)
        monkeypatch.delenv("FACELIB_OFFLINE")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("FACELIB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("FACELIB_DATA", str(tmp_path / "data"))
        yield site
        download._session().close()
        server.shutdown()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def packed(files):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return archive.getvalue()


def test_a_download_is_checked_and_then_reused(site, tmp_path):
    site.files["a"] = b"right"
    with pytest.raises(Unavailable, match="SHA-256"):
        fetch(f"{site.url}/a", sha256(b"other"), tmp_path / "a")
    assert [path for path in tmp_path.iterdir() if path.suffix != ".lock"] == []
    for _ in range(2):
        assert fetch(f"{site.url}/a", sha256(b"right"), tmp_path / "a").read_bytes() == b"right"
    assert len(site.asked) == 2


@pytest.mark.parametrize(
    ("faults", "asked", "pauses"),
    [
        ([429], "aa", [7]),
        (["cut", 503, 503], "aaaa", [1]),
        ([403] * 7, "aaaaaaab", [1, 2, 4, 8, 16]),
        ([404], "ab", []),
    ],
)
def test_a_failure_is_retried_and_then_the_next_address_asked(
    site, tmp_path, faults, asked, pauses
):
    site.files, site.faults = {"a": b"right", "b": b"right"}, faults
    path = fetch([f"{site.url}/a", f"{site.url}/b"], sha256(b"right"), tmp_path / "a")
    assert (path.read_bytes(), "".join(site.asked), site.pauses) == (b"right", asked, pauses)


def test_a_failure_names_the_cause_at_each_address(site, tmp_path):
    site.files, site.faults = {"c": b""}, [429] * 7
    causes = (
        r"/a \(HTTP 429 Too Many Requests\).*/b \(HTTP 404 Not Found\).*/c \(the reply is empty"
    )
    with pytest.raises(Unavailable, match=causes):
        fetch([f"{site.url}/{name}" for name in "abc"], sha256(b"right"), tmp_path / "a")


LARGE = bytes(range(251)) * 1000


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_transfer_continues_where_it_stopped(site, tmp_path, ranges):
    site.files["a"], site.faults, site.ranges = LARGE, ["cut", "cut", 404], ranges
    with pytest.raises(Unavailable, match="running again resumes"):
        fetch(f"{site.url}/a", sha256(LARGE), tmp_path / "a")
    assert fetch(f"{site.url}/a", sha256(LARGE), tmp_path / "a").read_bytes() == LARGE
    assert len(site.starts) == 4
    assert site.starts[-1] > len(LARGE) * (0.6 if ranges else 0.4)


def test_a_transfer_that_never_gets_further_is_given_up(site, tmp_path):
    site.files["a"], site.faults, site.ranges = LARGE, ["cut"] * 9, False
    with pytest.raises(Unavailable, match="broke off"):
        fetch(f"{site.url}/a", sha256(LARGE), tmp_path / "a")


@pytest.mark.parametrize("left", [b"wr", b"right", b"wrong and too long"])
def test_whatever_an_earlier_run_left_the_file_is_right(site, tmp_path, left):
    site.files["a"] = b"right"
    (tmp_path / ".a.part").write_bytes(left)
    assert fetch(f"{site.url}/a", sha256(b"right"), tmp_path / "a").read_bytes() == b"right"


def test_many_files_share_one_connection(site, tmp_path):
    site.files = dict.fromkeys("abc", b"right")
    for name in site.files:
        fetch(f"{site.url}/{name}", sha256(b"right"), tmp_path / name)
    assert len(site.ports) == 1


def test_offline_forbids_a_download_that_would_work(site, tmp_path, monkeypatch):
    site.files["a"] = b"right"
    monkeypatch.setenv("FACELIB_OFFLINE", "1")
    with pytest.raises(Unavailable, match="FACELIB_OFFLINE"):
        fetch(f"{site.url}/a", sha256(b"right"), tmp_path / "a")


def test_a_model_comes_from_the_hub_or_names_both_ways_out(site, monkeypatch):
    monkeypatch.delenv("FACELIB_MODELS", raising=False)
    model = models.Model("team/net", "net.onnx", sha256(b"weights"))
    with pytest.raises(Unavailable, match=r'FACELIB_MODELS.*features="gist"'):
        model.locate()
    site.files["hub/team/net/resolve/main/net.onnx"] = b"weights"
    assert model.locate().read_bytes() == b"weights"
    model.locate().unlink()
    site.files["zoo/net/net.onnx"] = site.files.pop("hub/team/net/resolve/main/net.onnx")
    assert model.locate().read_bytes() == b"weights"


def test_a_changed_model_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("FACELIB_MODELS", str(tmp_path))
    (tmp_path / models.YUNET.file).write_bytes(b"something else")
    with pytest.raises(Unavailable, match="damaged"):
        models.YUNET.locate()


@pytest.mark.parametrize("length", [0, 60])
def test_a_damaged_lfw_archive_is_named_or_replaced(site, tmp_path, monkeypatch, length):
    site.files["second/1"] = archive = packed({"lfw/Ann_Lee/Ann_Lee_0001.jpg": b"photo"})
    monkeypatch.setitem(datasets._LFW_FILES, "lfw.tgz", (1, sha256(archive)))
    (tmp_path / "data/lfw").mkdir(parents=True)
    (tmp_path / "data/lfw/lfw.tgz").write_bytes(archive[:length])
    monkeypatch.setenv("FACELIB_OFFLINE", "1")
    with pytest.raises(Unavailable, match=r"lfw\.tgz is damaged"):
        datasets.lfw()
    monkeypatch.delenv("FACELIB_OFFLINE")
    assert datasets.lfw().paths == [tmp_path / "data/lfw/lfw/Ann_Lee/Ann_Lee_0001.jpg"]


@pytest.fixture
def offer(site, tmp_path, monkeypatch):
    """List files as the set `name`, and serve them one by one."""
    monkeypatch.setattr(downloads, "LISTS", tmp_path)
    for folder in ("sources", "labels"):
        (tmp_path / folder).mkdir()

    def offer(name, files, **source):
        rows = [(f"photos/{f}", f"Data/{f}", sha256(content)) for f, content in files.items()]
        listed = pd.DataFrame(rows, columns=["file", "path", "sha256"])
        listed.to_csv(tmp_path / f"sources/{name}.csv", index=False)
        site.files |= {f"Data/{file}": content for file, content in files.items()}
        downloads.SOURCES[name] = downloads.Source(site.url, **source)

    return offer


PHOTOS = {"Ann/1+0.jpg": b"one", "Ann/2 b.jpg": b"two", "Bo/1.jpg": b"one", "Bo/3.jpg": b"three"}


def contents(photos):
    return {f"{path.parent.name}/{path.name}": path.read_bytes() for path in photos.paths}


@pytest.mark.parametrize(
    ("archive", "singly"),
    [
        (packed({"x/a": b"one", "x/b": b"two", "x/c": b"altered", "x/d": b"unlisted"}), 1),
        (b"<html>", 3),
    ],
    ids=["altered", "damaged"],
)
@pytest.mark.parametrize("name", ["actors60", "actors134"])
def test_what_an_archive_lacks_is_fetched_singly(site, offer, archive, singly, name):
    offer(name, PHOTOS, archive=f"{site.url}/archive")
    site.files["archive"] = archive
    downloads.download(name)
    assert contents(getattr(datasets, name)()) == PHOTOS
    assert len(site.asked) == 1 + singly


def test_a_set_appears_only_when_whole_and_its_download_continues(site, offer):
    offer("actors60", PHOTOS)
    site.files["Data/Bo/3.jpg"] = b"altered"
    with pytest.raises(Unavailable, match=r"Bo/3\.jpg.*SHA-256"):
        downloads.download("actors60")
    with pytest.raises(Unavailable, match="make data"):
        datasets.actors60()
    site.files["Data/Bo/3.jpg"], site.asked = b"three", []
    downloads.download("actors60")
    assert (contents(datasets.actors60()), site.asked) == (PHOTOS, ["Data/Bo/3.jpg"])


def test_web16_is_shrunk_and_gets_its_labels(offer, tmp_path):
    original = io.BytesIO()
    Image.new("RGBA", (1024, 600)).save(original, "PNG")
    offer("web16", {"Ann/001.jpg": original.getvalue()}, convert=downloads.shrink)
    (tmp_path / "labels/web16.csv").write_text("photo,x,y,w,h,label\nAnn/001.jpg,1,2,3,4,Ann\n")
    downloads.download("web16")
    with Image.open(datasets.web16().paths[0]) as photo:
        assert (photo.format, photo.size) == ("JPEG", (512, 300))
    assert datasets.web16_labels()["label"].tolist() == ["Ann"]
    assert contents(downloads.web16_originals()) == {"Ann/001.jpg": original.getvalue()}


def test_the_dump_is_downloaded_apart_from_the_saved_pages(site, offer, tmp_path):
    file = "wikipedia_en_ray_charles_2015-06.zim"
    (tmp_path / "sources/kiwix.csv").write_text(f"file,path,sha256\n{file},a,{sha256(b'zim')}\n")
    site.files["a"], downloads.SOURCES["kiwix"] = b"zim", downloads.Source(site.url)
    downloads.download("kiwix")
    assert datasets.wikipedia_dump().read_bytes() == b"zim"
    with pytest.raises(Unavailable, match="make biographies"):
        datasets.local_set("wikipedia")
