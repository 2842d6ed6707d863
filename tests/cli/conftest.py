"""A small noisy crawl of ORL faces, and its gallery."""

import shutil

import pytest

from facelib.cli.main import main
from facelib.errors import Unavailable
from facelib.faces.sface import SFace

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
    """Six photos for each name; Ada's folder also holds a stranger and a photo of 李明."""
    root = tmp_path / "photos"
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


@pytest.fixture
def gallery(tmp_path, photos, features, facelib):
    facelib("clean", photos, "--out", tmp_path / "gallery", "--features", features)
    return tmp_path / "gallery"
