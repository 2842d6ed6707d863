"""format1/ holds a dump of ORL faces and what format 1 made of it. It is never regenerated."""

import shutil
from pathlib import Path

import pytest

from facelib.mining import mine


@pytest.mark.parametrize("state", ["complete", "unfinished"])
def test_a_stored_data_set_opens_whole(state, sface, tmp_path):
    pytest.importorskip("libzim", reason="needs the dumps extra")
    stored = Path(__file__).with_name("format1")
    dataset = mine(stored / "orl.zim", shutil.copytree(stored / state, tmp_path / "out"))
    assert dataset.faces.name.tolist() == ["Ann One", "Ann One", "Bo Li", "Zoe Wu"]
    assert dataset.faces.caption.tolist() == ["", "=Ann One", "", ""]
    assert all((dataset.folder / file).is_file() for file in dataset.faces.file)
    assert dataset.skipped.page.tolist() == ["Cy Blank"]
    assert dataset.pairs(2).same.tolist() == [True, False]
