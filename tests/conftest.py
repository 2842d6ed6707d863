"""Fixtures for real data and models, which skip by name when those are absent."""

import os

import pytest
from hypothesis import settings as hypothesis_settings

from facelib import settings
from facelib.errors import Unavailable
from facelib.sources import datasets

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
    from facelib.faces.sface import SFace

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
    return _or_skip("the Wikipedia pages (FACELIB_DATA)", lambda: datasets.local_set("wikipedia"))


@pytest.fixture(scope="session")
def pointing04(sandbox):
    """The folder of the head pose set."""
    return _or_skip("Pointing'04 (FACELIB_DATA)", lambda: datasets.local_set("pointing04"))
