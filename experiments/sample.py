"""A small noisy crawl to try the product on, of ORL faces under made-up names."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from experiments.datasets import orl
from experiments.noise import simulate_crawl
from facelib import settings

_NAMES = ("Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Oak", "Rowan", "Willow")
_BLURRED, _BLUR_PIXELS = 0.08, 3


def noisy_sample(seed: int = 0) -> tuple[Path, Path]:
    """A folder with a folder per name, and a folder of new photos to name.

    The noise is simulated: strangers, swapped names, blurred photos, and a name that holds two
    people. The last of the new photos shows nobody listed.
    """
    home = settings.cache_dir() / "samples" / f"orl-{seed}"
    if not home.exists():
        home.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=home.parent))
        _write(draft, seed)
        try:
            draft.rename(home)
        except OSError:  # Another run was quicker.
            shutil.rmtree(draft)
    return home / f"sample-{seed}", home / "new"


def _write(home: Path, seed: int) -> None:
    photos, rng = orl(), np.random.default_rng(seed)
    *listed, second, unseen = rng.permutation(np.unique(photos.names))[: len(_NAMES) + 2]
    called = dict(zip(listed, _NAMES, strict=True))
    new = [np.flatnonzero(photos.names == person)[-1] for person in (*listed[:3], unseen)]
    pool = np.setdiff1d(np.flatnonzero(~np.isin(photos.names, [second, unseen])), new)
    people = photos.names[pool]
    crawl = simulate_crawl(people, np.isin(people, listed), swapped=0.1, strangers=0.2, seed=seed)
    filed = [(pool[row], called[name]) for row, name in zip(crawl.rows, crawl.given, strict=True)]
    filed += [(row, _NAMES[-1]) for row in np.flatnonzero(photos.names == second)[:6]]
    places = [(row, f"sample-{seed}/{name}") for row, name in filed] + [(row, "new") for row in new]
    for number, (row, folder) in enumerate(places):
        image: Image.Image = Image.open(photos.paths[row])
        if folder != "new" and rng.random() < _BLURRED:
            image = image.filter(ImageFilter.GaussianBlur(_BLUR_PIXELS))
        (home / folder).mkdir(parents=True, exist_ok=True)
        image.save(home / folder / f"{number:03}.jpg", quality=92)
