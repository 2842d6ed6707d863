"""Real data and models, which skip by name when absent; and a small noisy crawl of ORL faces."""

import os
import shutil

import pytest
from hypothesis import settings as hypothesis_settings

from experiments import datasets
from facelib import settings
from facelib.cli.main import main
from facelib.errors import Unavailable
from facelib.faces.sface import SFace

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def sandbox(tmp_path_factory):
    """No downloads and a cache of our own. A test with a loopback server unsets FACELIB_OFFLINE."""
    with pytest.MonkeyPatch.context() as patch:
        downloaded = settings.cache_dir() / "models"
        if "FACELIB_MODELS" not in os.environ and downloaded.is_dir():
            patch.setenv("FACELIB_MODELS", str(downloaded))
        patch.setenv("FACELIB_OFFLINE", "1")
        if "FACELIB_CACHE" not in os.environ:
            patch.setenv("FACELIB_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def _or_skip(what, get):
    try:
        return get()
    except Unavailable:
        pytest.skip(f"needs {what}")


@pytest.fixture(scope="session")
def sface(sandbox):
    return _or_skip("the YuNet and SFace models (FACELIB_MODELS)", SFace)


@pytest.fixture(scope="session")
def orl(sandbox):
    return datasets.orl()


@pytest.fixture(scope="session")
def lfw(sandbox):
    return _or_skip("LFW (FACELIB_DATA)", datasets.lfw)


@pytest.fixture(scope="session")
def web16(sandbox):
    return _or_skip("web16 (FACELIB_DATA)", datasets.web16)


@pytest.fixture(scope="session")
def wikipedia(sandbox):
    """The folder of real pages, saved HTML and recorded replies."""
    what = "the Wikipedia pages and replies (FACELIB_DATA)"
    folder = _or_skip(what, lambda: datasets.local_set("wikipedia"))
    return folder if (folder / "api").is_dir() else pytest.skip(f"needs {what}")


@pytest.fixture(scope="session")
def pointing04(sandbox):
    """The folder of the head pose set."""
    return _or_skip("Pointing'04 (FACELIB_DATA)", lambda: datasets.local_set("pointing04"))


PEOPLE = {"Ada": "s01", "José O'Neill": "s02", "=1+1": "s03", "<b>A&B": "s04", "李明": "s05"}


@pytest.fixture(scope="session")
def features(sandbox):
    """The best pipeline at hand, so that what does not depend on accuracy runs without models."""
    try:
        SFace()
    except Unavailable:
        return "gist"
    return "sface"


@pytest.fixture(scope="session")
def orl_root(orl):
    return orl.paths[0].parents[1]


@pytest.fixture
def photos(tmp_path, orl_root):
    return _crawl(tmp_path / "photos", orl_root)


def _crawl(root, orl_root):
    """Six photos for each name; Ada's folder also holds a stranger and a photo of 李明."""
    for name, person in PEOPLE.items():
        (root / name).mkdir(parents=True)
        for number in range(1, 7):
            shutil.copy(orl_root / person / f"{number:02}.pgm", root / name)
    shutil.copy(orl_root / "s32/01.pgm", root / "Ada/stranger.pgm")
    shutil.copy(orl_root / "s05/07.pgm", root / "Ada/swapped.pgm")
    return root


@pytest.fixture
def facelib(capsys):
    """Run a command, check its exit code, and return what it printed."""

    def run(*arguments, code=0):
        result = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert result == code, printed.err
        return printed

    return run


@pytest.fixture(scope="session")
def cleaned_once(tmp_path_factory, orl_root, features):
    """Its own photos are removed, so that each copy of it turns to those beside it."""
    home = tmp_path_factory.mktemp("cleaned")
    photos = _crawl(home / "photos", orl_root)
    assert not main(["clean", str(photos), "--out", str(home / "gallery"), "--features", features])
    shutil.rmtree(photos)
    return home / "gallery"


@pytest.fixture
def gallery(tmp_path, photos, cleaned_once):
    return shutil.copytree(cleaned_once, tmp_path / "gallery")
