"""A gallery as the page reads it: columns of numbers, with each text spelt out once."""

import hashlib
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from facelib.faces.crawl import BOX
from facelib.gallery.corrections import COLUMNS, match_faces, merges
from facelib.gallery.review.previews import list_previews
from facelib.gallery.review.queue import FACES_PER_SCREEN, review_queue
from facelib.gallery.store import Stored
from facelib.gallery.thumbnails import FACES_PER_CHUNK, FOLDER

_TEXTS = ["given_name", "name", "runner_up", "status", "reason"]


def layout(stored: Stored, home: Path) -> dict[str, Any]:
    """Where the faces and their pictures are. Only a run of `clean_photos` changes this."""
    faces = stored.faces
    photos = faces.drop_duplicates("photo")
    absolute, relative = stored.roots
    return {
        "id": layout_id(stored),
        "roots": [f"{quote(os.fsencode(relative))}/", f"{Path(absolute).as_uri()}/"],
        "folder": FOLDER,
        "chunks": stored.chunks,
        "facesPerChunk": FACES_PER_CHUNK,
        "previews": list_previews(home),
        "photos": {key: photos[key].tolist() for key in ("photo", "sha256", "width", "height")},
        "faces": {
            "photo": pd.factorize(faces["photo"])[0].tolist(),
            **{side: faces[side].tolist() for side in BOX},
        },
        "skipped": stored.skipped.to_numpy().tolist(),
    }


def layout_id(stored: Stored) -> str:
    """The same for as long as each row is the same face."""
    hashes = "".join(stored.faces["sha256"].tolist()).encode()
    return hashlib.sha256(hashes + stored.faces[BOX].to_numpy(np.int64).tobytes()).hexdigest()[:16]


def answers(stored: Stored) -> dict[str, Any]:
    """Everything that a decision can change."""
    faces, corrections = stored.faces, stored.corrections
    codes, texts = pd.factorize(np.concatenate([faces[key].to_numpy(object) for key in _TEXTS]))
    latest, _ = match_faces(corrections, faces)
    face_of = np.full(len(corrections), -1)
    face_of[latest[latest >= 0]] = np.flatnonzero(latest >= 0)
    now = merges(corrections)
    filed = [now.get(name, name) for name in faces["given_name"].tolist()]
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
        "corrections": corrections[COLUMNS].assign(face=face_of).to_dict("records"),
        "questions": [vars(question) for question in questions],
        "facesPerScreen": FACES_PER_SCREEN,
    }
