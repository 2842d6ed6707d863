"""Figures that show faces. Only those of ORL may be published."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from experiments.face_sets import FaceSet
from experiments.theme import RED
from experiments.wang.database import Database
from facelib.faces import gabor
from facelib.faces.gist import FacePatches, Gist, crop
from facelib.faces.lucas_kanade import PATCH, MeshFitter
from facelib.faces.photo import read_photo

_INK = (240, 228, 66)


@dataclass(frozen=True, eq=False)
class Tile:
    image: np.ndarray
    caption: str = ""
    wrong: bool = False


def sheet(rows: Mapping[str, Sequence[Tile]]) -> Figure:
    """A labelled row of pictures for each entry, with the wrong ones boxed."""
    columns = max(map(len, rows.values()))
    side = min(1.1, 9.5 / columns)
    figure, axes = plt.subplots(figsize=(1.5 + side * columns, 1.3 * side * len(rows)))
    for row, (label, tiles) in enumerate(rows.items()):
        top = -1.3 * row
        axes.text(-0.1, top - 0.5, label, ha="right", va="center", parse_math=False)
        for column, tile in enumerate(tiles):
            left, (height, width) = 1.08 * column, tile.image.shape[:2] / np.max(tile.image.shape)
            axes.imshow(tile.image, cmap="gray", extent=(left, left + width, top - height, top))
            axes.text(
                left + 0.5,
                top - 1.05,
                tile.caption,
                ha="center",
                va="top",
                size=8,
                parse_math=False,
            )
            if tile.wrong:
                box = plt.Rectangle((left, top - 1), 1, 1, fill=False, color=RED, linewidth=3)
                axes.add_patch(box)
    axes.set(xlim=(-0.05, 1.08 * columns), ylim=(-1.3 * len(rows), 0.05))
    axes.set_axis_off()
    return figure


def picture(jpeg: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(jpeg)))


def stages(faces: FaceSet, gist: Gist, rows: Sequence[int]) -> Figure:
    """Figure 1(b): what each step of the `gist` pipeline makes of these faces."""
    aligner = MeshFitter(gist.template)
    columns = []
    for row in rows:
        image, face = read_photo(faces.photos.paths[row]), faces.faces[row]
        patch = FacePatches().describe(image, face)[0]
        aligned = gist.align(image, face)[0]
        energy = gabor.gist_descriptor(aligned).reshape(gabor.SCALES, -1, gabor.CELLS, gabor.CELLS)
        boxed = cv2.rectangle(image.copy(), face.boxes[0].tolist(), _INK, 1 + len(image) // 200)
        # The finest horizontal and vertical stripes, then those of the next scale.
        maps = np.block([[energy[scale, 4], energy[scale, 0]] for scale in (0, 1)])
        columns.append([boxed, with_mesh(patch, aligner.fit(patch)), aligned, maps])
    labels = ("detected", "fitted mesh", "aligned", "4 of the 32\nGIST maps")
    return sheet({label: [Tile(one[i]) for one in columns] for i, label in enumerate(labels)})


def with_mesh(patch: np.ndarray, mesh: np.ndarray) -> np.ndarray:
    """The middle of the patch, enlarged twice."""
    drawn = cv2.cvtColor(cv2.resize(patch, None, fx=2, fy=2), cv2.COLOR_GRAY2RGB)
    side = round(len(mesh) ** 0.5)
    points = np.round((mesh + 1) * PATCH).astype(np.int32).reshape(side, side, 2)
    cv2.polylines(drawn, [*points, *points.swapaxes(0, 1).copy()], False, _INK, 1, cv2.LINE_AA)
    margin = PATCH // 3
    return drawn[margin:-margin, margin:-margin]


def alignments(patches: np.ndarray, meshes: Mapping[str, np.ndarray]) -> Figure:
    """For each kind of alignment, the mean face and the faces that move most."""
    moved = np.linalg.norm(meshes["deformable"] - meshes["none"], axis=(1, 2))
    rows = {}
    for kind, fitted in meshes.items():
        crops = np.array([crop(*pair) for pair in zip(patches, fitted, strict=True)])
        rows[kind] = [Tile(crops.mean(axis=0), "mean"), *map(Tile, crops[np.argsort(-moved)[:7]])]
    return sheet(rows)


def good_and_bad_set(faces: Mapping[int, bytes], database: Database, most: int = 12) -> Figure:
    """Figure 2: the names whose folders begin with the fewest and the most wrong faces."""
    folders = [np.flatnonzero(database.given == name)[:most] for name in np.unique(database.given)]
    wrong = database.given != database.truth
    folders.sort(key=lambda folder: (wrong[folder].mean(), -len(folder)))
    rows = {}
    for case, folder in (("(a) good", folders[0]), ("(b) bad", folders[-1])):
        label = f"{case}:\n{database.names[database.given[folder[0]]]}"
        rows[label] = [Tile(picture(faces[database.photos[i]]), wrong=wrong[i]) for i in folder]
    return sheet(rows)
