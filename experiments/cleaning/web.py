"""web16 as a crawl, with its model-labelled boxes as truth."""

import numpy as np

from experiments.cleaning.cases import Trial
from experiments.datasets import PhotoSet, web16_labels
from experiments.features import all_faces
from facelib.faces.record import overlap

UNKNOWN = "unclear"
_MIN_OVERLAP = 0.3


def web_trial(photos: PhotoSet, features: str) -> tuple[Trial, np.ndarray]:
    """Every face found, and the truth of the labelled faces that the detector missed.

    The truth of a face without a label, or labelled unclear, is `UNKNOWN`.
    """
    found = all_faces(photos, features)
    labelled = dict(list(web16_labels().replace({"label": {"other": ""}}).groupby("photo")))
    truth, missed = [], []
    for path, faces in zip(photos.paths, found, strict=True):
        names = [UNKNOWN] * len(faces)
        if (rows := labelled.get(f"{path.parent.name}/{path.name}")) is not None:
            overlaps = overlap(rows[list("xywh")].to_numpy(), faces.boxes)
            for label, row in zip(rows["label"], overlaps, strict=True):
                if row.max(initial=0) >= _MIN_OVERLAP:
                    names[row.argmax()] = label
                elif label != UNKNOWN:
                    missed.append(label)
        truth += names
    photo = np.repeat(np.arange(len(found)), [len(faces) for faces in found])
    X = np.vstack([faces.X for faces in found if len(faces)])
    scores = np.concatenate([faces.scores for faces in found])
    return Trial(X, photos.names[photo], np.array(truth), photo, scores), np.array(missed, str)


def on_labelled(
    labels: np.ndarray, trial: Trial, missed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Labels and truth of the faces that can be judged. A missed face counts as given no name."""
    known = trial.truth != UNKNOWN
    return np.append(labels[known], [""] * len(missed)), np.append(trial.truth[known], missed)
