from pathlib import Path

import numpy as np
import pytest

from experiments.datasets import PhotoSet
from experiments.wang.corpus import Corpus


@pytest.fixture(scope="session")
def people():
    """A corpus of 6 people with 40 photos and 200 with one, and features that tell them apart."""
    rng = np.random.default_rng(0)
    person = np.r_[np.repeat(np.arange(6), 40), np.arange(6, 206)]
    X = rng.normal(size=(206, 24))[person] + 0.4 * rng.normal(size=(len(person), 24))
    names = np.array([f"p{one:03}" for one in person])
    photos = PhotoSet("made up", [Path(f"{i}.jpg") for i in range(len(names))], names)
    return Corpus(photos, centred=True), X.astype(np.float32)
