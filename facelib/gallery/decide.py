"""Give a gallery's faces their names, under its corrections, and say what that changed."""

from typing import Any

import numpy as np
import pandas as pd

from facelib.clean.labels import DOUBTFUL_BELOW, Survey, decide_names, survey_faces
from facelib.clean.scale import SFACE_SCALE
from facelib.faces.crawl import BOX
from facelib.gallery.corrections import match_faces, merges, standing
from facelib.gallery.listing import caption_columns, given_names
from facelib.gallery.store import Found, Stored, field_values

CHANGE_COLUMNS = ["photo", "sha256", *BOX, "was", "name", "corrected"]


def survey(found: Found) -> Survey:
    """The slow half of cleaning, on which no correction has a bearing."""
    given, captions = given_names(found.listing)
    faces = found.faces
    scores = faces["detector_score"].to_numpy()
    return survey_faces(
        found.embeddings,
        given,
        pd.factorize(faces["photo"])[0],
        captions=captions or None,
        copies=faces["duplicate_group"].to_numpy(),
        detector_scores=None if found.features == "gist" or np.isnan(scores).any() else scores,
        usual=SFACE_SCALE if found.features == "sface" else None,
    )


def decide(found: Found, surveyed: Survey, log: pd.DataFrame, before: Stored | None) -> Stored:
    """The answers depend on ``found`` and ``log`` alone; ``before`` only shows what changed."""
    corrections, row = standing(log, found.faces, found.listed)
    fixed, merged = row >= 0, merges(corrections)
    names = np.append(corrections["name"].to_numpy(object), "")[row]
    action = np.append(corrections["action"].to_numpy(object), "none")[row]
    cleaned = decide_names(surveyed, names, fixed, owns=action == "owner", merges=merged)
    faces = found.faces.assign(
        **caption_columns(found.listing, cleaned.labels),
        name=cleaned.labels.astype(object),
        confidence=cleaned.confidence.astype(float).round(4),
        status=cleaned.status,
        person=cleaned.person,
        runner_up=cleaned.runner_up,
        reason=cleaned.reason,
        doubtful=lambda faces: faces["confidence"] < DOUBTFUL_BELOW,
        corrected=fixed,
    )
    with_faces = {*found.listing["given_name"].unique(), *names[fixed], *merged, *merged.values()}
    findings = [*cleaned.findings.itertuples(index=False)] + [
        ("too_little_evidence", name, "", 0, "No face was found under this name.")
        for name in found.listed
        if name not in with_faces
    ]
    answers: dict[str, Any] = {
        "faces": faces,
        "scale": cleaned.scale,
        "findings": pd.DataFrame(findings, columns=cleaned.findings.columns).astype({"faces": int}),
        "changes": changes(before, faces),
        "log": log,
        "chunks": found.chunks if isinstance(found, Stored) else [],
    }
    return Stored(**(field_values(found) | answers))


def changes(before: Stored | None, faces: pd.DataFrame) -> pd.DataFrame:
    """The faces whose name differs from ``before``. A new face ``was`` the name it came with."""
    was = faces["given_name"].to_numpy(object, copy=True)
    if before:
        key = ["photo", "sha256", *BOX]
        old = before.faces[key].assign(row=range(len(before.faces)))
        row = faces[key].merge(old, how="left")["row"].fillna(-1).to_numpy(int, copy=True)
        if (moved := row < 0).any():  # The photo has another path, or the detector another box.
            row[moved] = match_faces(old, faces[moved])[0]
        was[row >= 0] = before.faces["name"].to_numpy(object)[row[row >= 0]]
    return faces.assign(was=was).loc[faces["name"] != was, CHANGE_COLUMNS]
