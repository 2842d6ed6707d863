"""Each quality measure against known truth: turned heads, added blur and a known scale."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageFilter

from experiments import datasets
from experiments.export.crawls import BOX, FaceTable, face_table, for_validation, kept_photo
from experiments.export.edits import watermarked
from experiments.face_sets import central_face
from experiments.features import all_faces
from facelib.faces.photo import read_photo
from facelib.gallery.quality import measure_quality


def turned_heads(*, validation: bool = False, every: int = 1) -> FaceTable:
    """Pointing'04's level heads (Gourier, Hall and Crowley 2004), with their `true_yaw`."""
    photos = datasets.folder(datasets.local_set("pointing04"), "Pointing'04")
    level = np.array([path.match("*+0[+-]*.jpg") for path in photos.paths])
    photos = photos.take(
        np.flatnonzero(level & (for_validation(photos.names) == validation))[::every]
    )
    found = [faces.take([0] if faces else []) for faces in all_faces(photos, "sface")]
    table = face_table(photos, found)
    # The set's positive angles look towards the picture's left.
    table.faces["true_yaw"] = -table.faces["photo"].str.extract(r"([+-]\d+)\.jpg$")[0].astype(int)
    return table


def measured(table: FaceTable) -> pd.DataFrame:
    return table.faces.join(measure_quality(table.faces, table.points, table.thumbnails))


def degraded(table: FaceTable, blurs: list[float], scale: float) -> pd.DataFrame:
    """Each face measured afresh under each `blur`, and once, unblurred, at another `scale`.

    A blur is the Gaussian's deviation in hundredths of the face's size. The last blur is also
    tried with `text` across the face.
    """
    rows, paths, rng = [], [], np.random.default_rng(0)
    changes = [*((blur, 1, False) for blur in blurs), (0, scale, False), (blurs[-1], 1, True)]
    for origin, (path, box) in enumerate(
        zip(table.faces["photo"], table.faces[BOX].values, strict=True)
    ):
        photo = Image.fromarray(read_photo(Path(path)))
        for blur, factor, text in changes:
            changed = photo.filter(ImageFilter.GaussianBlur(float(blur * min(box[2:]) / 100)))
            if text:
                changed = watermarked(changed, box, rng)
            changed = changed.resize((round(factor * photo.width), round(factor * photo.height)))
            stream = io.BytesIO()
            changed.save(stream, "JPEG", quality=90)
            paths.append(kept_photo(stream.getvalue()))
            rows.append((origin, blur, factor, text, factor * min(box[2:])))
    photos = datasets.PhotoSet("degraded", paths, np.arange(len(paths)))
    found = [central_face(faces) for faces in all_faces(photos, "sface")]
    faces = measured(face_table(photos, found))
    faces["detector_score"] = np.concatenate([faces.scores for faces in found])
    truth = pd.DataFrame(rows, columns=["origin", "blur", "scale", "text", "true_size"])
    return faces.join(truth, on="given_name")
