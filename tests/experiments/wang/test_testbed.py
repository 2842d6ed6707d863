from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageOps

from experiments.wang import testbed
from experiments.wang.database import simulate
from experiments.wang.protocol import ranks


@pytest.fixture(scope="module")
def folder(orl, tmp_path_factory):
    """Two people. All photos of "twice" are a picture and its mirror; "pair" shows two faces."""
    root = tmp_path_factory.mktemp("crawl")
    for name, person in {"twice": "s01", "pair": "s05"}.items():
        (root / name).mkdir()
        for number, path in enumerate(orl.take(orl.names == person).paths[:8]):
            photo = ImageOps.expand(Image.open(path), 20, 60)
            if name == "twice":
                photo = ImageOps.expand(Image.open(orl.paths[0]), 20 + number, 60)
                photo = ImageOps.mirror(photo) if number % 2 else photo
            else:
                other = ImageOps.expand(Image.open(orl.paths[100 + 10 * number]), 20, 60)
                photo = Image.fromarray(np.hstack([photo, other]))
            photo.save(root / name / f"{number}.png")
    return root


def test_a_users_crawl_keeps_every_face_asks_with_no_copy_and_claims_no_truth(folder):
    nb = Mock(optional=nullcontext, required=nullcontext)
    crawl = {"n_names": 2, "swapped": 0.0, "strangers": 0.0, "K": None, "seed": 0}
    found = testbed.open_testbed(nb, "sample", str(folder), ["gist"], **crawl)
    database = found.crawls["gist"](seed=0)
    assert np.bincount(database.photos).max() == 2
    assert database.names[database.answers].tolist() == ["pair", "pair"]
    assert found.origin["data"] == f"{folder.name}, as filed" and "Oracle" not in found.levels


def test_the_noise_is_the_step_that_puts_ori_nearest_to_the_papers(people):
    crawl = partial(simulate, *people, n_names=6)
    rates = {}
    for step in range(20):
        database = crawl(swapped=step / 20)
        rates[step / 20] = np.mean(ranks(database, database.given, [9])[9] == 1)
    level = testbed.papers_level(crawl, None, 9)
    assert level["ORI"] == rates[level["swapped"]]
    assert abs(level["ORI"] - 0.548) == min(abs(rate - 0.548) for rate in rates.values())


def test_whitened_gist_is_judged_only_where_plain_gist_has_no_room():
    kinds = ["sface", "gist", "gist-plain"]
    levels = pd.DataFrame({"ORI": 0.55, "Oracle": [1.0, 0.85, 0.75]}, kinds)
    roomy = testbed.Testbed(dict.fromkeys(kinds), {}, levels, 5)
    tight = replace(roomy, levels=levels.assign(Oracle=[1.0, 0.85, 0.65]))
    assert (roomy.judged, tight.judged) == ("gist-plain", "gist")
