"""A gallery as the page reads it: columns of numbers, with each text spelt out once."""

import hashlib
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from facelib.faces.crawl import BOX
from facelib.gallery.corrections import COLUMNS
from facelib.gallery.review.images import FACES_PER_CHUNK, FOLDER, list_previews
from facelib.gallery.review.queue import FACES_PER_SCREEN, review_queue
from facelib.gallery.store import Stored

_TEXTS = ["given_name", "unaided", "name", "runner_up", "status", "reason"]


def layout(stored: Stored) -> dict[str, Any]:
    """Where the faces and their pictures are. Only a run of `clean_photos` changes this."""
    faces = stored.faces
    photos = faces.drop_duplicates("photo")
    absolute, relative = stored.roots
    roots = [f"{quote(os.fsencode(relative))}/"]
    if Path(absolute).is_absolute():  # It is not if the gallery was made on another system.
        roots.append(f"{Path(absolute).as_uri()}/")
    return {
        "id": layout_id(stored),
        "roots": roots,
        "folder": FOLDER,
        "chunks": stored.chunks,
        "facesPerChunk": FACES_PER_CHUNK,
        "previews": list_previews(stored.folder),
        "photos": {key: photos[key].tolist() for key in ("photo", "sha256", "width", "height")},
        "faces": {
            "photo": pd.factorize(faces["photo"])[0].tolist(),
            **{side: faces[side].tolist() for side in BOX},
            "thumbnail_hash": list(faces.get("thumbnail_hash", [])),
        },
        "skipped": stored.skipped.to_numpy().tolist(),
    }


def layout_id(stored: Stored) -> str:
    """The same for as long as each row is the same face."""
    hashes = "".join(stored.faces["sha256"].tolist()).encode()
    return hashlib.sha256(hashes + stored.faces[BOX].to_numpy(np.int64).tobytes()).hexdigest()[:16]


def answers(stored: Stored) -> dict[str, Any]:
    """Everything that a decision can change."""
    faces, said = stored.faces, stored.said
    faces = faces.assign(unaided=faces.get("unaided", faces["given_name"]))
    codes, texts = pd.factorize(np.concatenate([faces[key].to_numpy(object) for key in _TEXTS]))
    filed = [said.merges.get(name, name) for name in faces["given_name"].tolist()]
    questions = review_queue(faces.assign(given_name=filed), stored.findings)
    return {
        "texts": texts.tolist(),
        "faces": {
            **dict(zip(_TEXTS, codes.reshape(len(_TEXTS), -1).tolist(), strict=True)),
            **{key: faces[key].tolist() for key in ("confidence", "person", "duplicate_group")},
            "doubtful": faces["doubtful"].astype(int).tolist(),
        },
        "alike": float(stored.scale.same_mean + stored.scale.other_mean) / 2,
        "findings": stored.findings.to_dict("records"),
        "log": said.log[[*COLUMNS, "face"]].to_dict("records"),
        "questions": [vars(question) for question in questions],
        "facesPerScreen": FACES_PER_SCREEN,
    }
