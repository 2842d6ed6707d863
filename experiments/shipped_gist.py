"""Learn the template and whitening that `find_faces` uses: python -m experiments.shipped_gist."""

import numpy as np

from experiments import datasets
from experiments.face_sets import central_faces
from facelib.faces.gist import SHIPPED, fit_gist
from facelib.faces.viola_jones import ViolaJones


def untested_people() -> datasets.PhotoSet:
    """LFW's people who have one photo and are in no official pair, so that none is ever asked."""
    lfw = datasets.lfw()
    _, person, counts = np.unique(lfw.names, return_inverse=True, return_counts=True)
    chosen = counts[person] == 1
    for file in ("pairs.txt", "pairsDevTrain.txt", "pairsDevTest.txt"):
        chosen[datasets.lfw_pairs(file)[["first", "second"]].to_numpy()] = False
    chosen &= ~np.isin([path.stem for path in lfw.paths], datasets.LFW_ERRATA)
    return lfw.take(chosen)


def main() -> None:
    found = central_faces(untested_people(), ViolaJones())
    gist = fit_gist(found.photos.paths, found=found.faces)
    step = np.abs(gist.projection).max(axis=0) / 127  # A byte per number keeps the wheel small.
    levels = (gist.projection / step).round().astype(np.int8)
    np.savez_compressed(SHIPPED, template=gist.template, mean=gist.mean, levels=levels, step=step)
    print(f"Wrote {SHIPPED}, learnt from {len(found.faces)} faces.")


if __name__ == "__main__":
    main()
