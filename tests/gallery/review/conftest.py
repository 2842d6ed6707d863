"""A browser, and a gallery whose people are known: ORL's photos, with simulated embeddings."""

import shutil
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest

from experiments.benchmarks.browser import chromium
from facelib import clean_photos, open_gallery
from facelib.errors import Unavailable

# The name that they are filed under, their person, and how many faces.
CRAWL = [
    ("Ada", 0, 30),
    ("Ada", 1, 7),  # A companion.
    ("Imran_Khan", 2, 20),
    ("Imran_Khan", 3, 1),
    ("José O'Neill", 3, 20),
    ("=1+1", 4, 20),
    ("<b>A&B", 5, 20),
    ("李明", 6, 20),
    *(("李明", 7 + stranger, 1) for stranger in range(12)),
]


@pytest.fixture(scope="package")
def browser():
    with ExitStack() as stack:
        try:
            opened = stack.enter_context(chromium())
        except Unavailable as error:
            pytest.skip(str(error))
        yield opened


@pytest.fixture(scope="package")
def crawl(orl):
    """A table with the true ``person``, and its embeddings."""
    rng = np.random.default_rng(0)
    rows = [(name, person) for name, person, faces in CRAWL for _ in range(faces)]
    table = pd.DataFrame(rows, columns=["name", "person"]).assign(x=6, y=16, w=80, h=90)
    table["photo"] = [str(path) for path in orl.paths[: len(table)]]
    return table, rng.normal(size=(20, 128))[table["person"]] + rng.normal(0, 0.7, (len(rows), 128))


@pytest.fixture(scope="package")
def known_once(crawl, tmp_path_factory):
    return clean_photos(crawl[0], tmp_path_factory.mktemp("known"), embeddings=crawl[1]).folder


@pytest.fixture
def known(known_once, tmp_path):
    return open_gallery(shutil.copytree(known_once, tmp_path / "known"))


@pytest.fixture
def agree():
    """Check that the list of names on the page counts the faces as the gallery does."""

    def check(page, gallery):
        shown = page.locator("#names .option").evaluate_all(
            "nodes => nodes.map(node => [node.firstChild.textContent, +node.lastChild.textContent])"
        )
        faces = gallery.faces
        stored = faces.loc[faces["name"] != "", "name"].value_counts().to_dict()
        assert {name: count for name, count in shown if count} == stored
        assert page.evaluate("nameOf") == faces["name"].tolist()
        assert page.evaluate("nameOf.map((_, f) => isYours(f))") == faces["corrected"].tolist()

    return check
