"""Made-up biographies from ORL faces. It asserts nothing: PYTEST_DONT_REWRITE."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from facelib.faces.photo import read_photo

ANNA, ANNA_AGAIN, ANNA_LATER = "s10/01", "s10/04", "s10/07"


@pytest.fixture
def kind(features):
    """Flags for the best features at hand."""
    return [] if features == "sface" else ["--features", "lbp"]


@pytest.fixture
def picture(orl_root):
    def side_by_side(*faces):
        parts = [read_photo(orl_root / f"{face}.pgm") for face in faces]
        parts = [np.pad(part, ((20, 20), (20, 20), (0, 0)), mode="edge") for part in parts]
        stream = io.BytesIO()
        Image.fromarray(np.hstack(parts or [np.zeros((90, 90, 3), "u1")])).save(stream, "PNG")
        return stream.getvalue()

    return side_by_side


@pytest.fixture
def make_page(tmp_path, picture):
    def make(*photos, title="Anna Alder", infobox=True, name="page"):
        """Each photo is a caption, then its ORL faces from left to right."""
        folder = tmp_path / name
        folder.mkdir()
        images = []
        for i, (caption, *faces) in enumerate(photos):
            (folder / f"{i}.png").write_bytes(picture(*faces))
            entry = {"file": f"{i}.png", "wiki_filename": f"Alder_{i}.png", "caption": caption}
            images.append(entry | {"infobox": infobox and i == 0})
        (folder / "page.json").write_text(json.dumps({"title": title, "images": images}))
        return folder

    return make


@pytest.fixture
def page(make_page):
    return make_page(
        ("Alder in 1993", ANNA),
        ("Alder with two colleagues", "s05/01", ANNA_AGAIN, "s21/01"),
        ("Boris Alder, Alder's father", "s13/01"),
        ("Alder's house",),
    )
