"""How soon the review widget shows a decision and its effects, and what following it gains."""

import statistics
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from experiments import datasets
from experiments.benchmarks.browser import chromium, jupyter_lab, open_notebook, review_in, run_cell
from experiments.benchmarks.measure import Record, timed
from experiments.benchmarks.sizes import Sizes
from experiments.gaussian import gaussian_faces
from experiments.reviewer import review_sets
from facelib.errors import Unavailable
from facelib.gallery.gallery import Gallery, clean_photos
from facelib.gallery.review.page import page_on_disk

# Rejects the current face, and times three events by the page's own clock.
_DECIDE = """async () => {
  const started = performance.now();
  const state = document.getElementById("state");
  const reaches = (words) => new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!words.test(state.textContent)) return;
      observer.disconnect();
      resolve((performance.now() - started) / 1000);
    });
    observer.observe(state, { childList: true });
  });
  const [stored, followed] = [reaches(/^Stored|is stored/), reaches(/is stored/)];
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "x", bubbles: true }));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const shown = (performance.now() - started) / 1000;
  window.following = followed;
  return { shown, stored: await stored };
}"""


def latency(sizes: Sizes) -> Record:
    """Seconds from a key in a real JupyterLab, on web16 and on simulated faces."""
    record: Record = {}
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        root = Path(folder)
        galleries = {"simulated": simulated_gallery(sizes.large, root / "simulated")}
        try:
            photos = datasets.web16()
            chosen = photos.take(np.isin(photos.names, np.unique(photos.names)[: sizes.folders]))
            table = pd.DataFrame({"photo": map(str, chosen.paths), "name": chosen.names})
            galleries["web16"] = clean_photos(table, root / "web16")
        except Unavailable:
            pass
        cells = [f"import facelib; facelib.open_gallery({name!r}).review()" for name in galleries]
        with jupyter_lab(root, cells) as address:
            page = open_notebook(browser, address)
            for index, (name, gallery) in enumerate(galleries.items()):
                run_cell(page, index)
                record[name] = _decisions(review_in(page, index), gallery, sizes.repeats)
    return record


def reviewer(sizes: Sizes) -> Record:
    """The share of errors that a simulated reviewer removes; see `experiments.reviewer`."""
    return {"sets": review_sets(2 * sizes.repeats)}


def simulated_gallery(names: int, out: Path) -> Gallery:
    """100 faces for each name, with no photos: 15% of names redrawn, and 40% strangers."""
    faces = gaussian_faces(names, dimensions=128, scale=1.35, noise=0.15)
    strangers = np.arange(len(faces.X)) < 0.4 * len(faces.X)
    own = np.random.default_rng(1).standard_normal((strangers.sum(), 128), dtype=np.float32)
    faces.X[strangers] = own * np.float32(np.hypot(1, 1.35))
    photos = [str(out.parent / f"absent/{row}.jpg") for row in range(len(faces.X))]
    table = pd.DataFrame({"photo": photos, "name": faces.given.astype(str)})
    with warnings.catch_warnings(action="ignore"):
        return clean_photos(table.assign(x=0, y=0, w=100, h=100), out, embeddings=faces.X)


def _decisions(frame: Any, gallery: Gallery, repeats: int) -> Record:
    """Medians over single decisions, and over second ones made while the first is followed up."""
    frame.frame_element().scroll_into_view_if_needed()
    frame.locator("#views [data-do=names]").click()

    def decide() -> dict[str, float]:
        return frame.evaluate(_DECIDE) | {"followed": frame.evaluate("following")}

    def decide_twice() -> dict[str, float]:
        frame.evaluate(_DECIDE)
        return decide()

    # Made as soon as the view opens, the first one also waits for the survey of the faces.
    first = decide()["followed"]
    single = [decide() for _ in range(repeats)]
    second = [decide_twice() for _ in range(repeats)]
    if len(gallery.corrections) != 1 + 3 * repeats:
        raise RuntimeError("the gallery does not hold every decision")
    return {
        "faces": len(gallery.faces),
        "first": first,
        **{key: statistics.median(run[key] for run in single) for key in single[0]},
        **{f"next_{key}": statistics.median(run[key] for run in second) for key in second[0]},
        "page": timed(lambda: page_on_disk(gallery.stored), repeats)[0],
    }
