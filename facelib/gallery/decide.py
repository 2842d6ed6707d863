"""Give a gallery's faces their names, under its corrections, and say what that changed."""

from typing import Any

import numpy as np
import pandas as pd

from facelib.clean.labels import DOUBTFUL_BELOW, Survey, decide_names, survey_faces
from facelib.clean.scale import SFACE_SCALE
from facelib.faces.crawl import BOX
from facelib.gallery.corrections import COLUMNS, match_faces
from facelib.gallery.earlier import identity
from facelib.gallery.listing import caption_columns, given_names
from facelib.gallery.replay import replay
from facelib.gallery.store import Found, Stored, field_values

CHANGE_COLUMNS = ["photo", "sha256", *BOX, "was", "name", "corrected"]


def survey(found: Found) -> Survey:
    """The slow half of cleaning, on which no correction has a bearing."""
    given, captions = given_names(found.listing)
    faces = found.faces
    scores = faces["detector_score"].to_numpy()
    unscored = found.features in ("gist", "gist-plain") or np.isnan(scores).any()
    return survey_faces(
        found.embeddings,
        given,
        pd.factorize(faces["photo"])[0],
        captions=captions or None,
        copies=faces["duplicate_group"].to_numpy(),
        detector_scores=None if unscored else scores,
        usual=SFACE_SCALE if found.features == "sface" else None,
    )


def decide(found: Found, surveyed: Survey, log: pd.DataFrame, before: Stored | None) -> Stored:
    """The answers depend on ``found`` and ``log`` alone; ``before`` only shows what changed."""
    said = replay(log, found.faces, found.listed)
    cleaned = decide_names(
        surveyed,
        said.names,
        said.fixed,
        owns=said.owns,
        coined=said.coined,
        not_names=said.not_names,
        merges=said.merges,
    )
    # From the answers without any correction, the review can show a withdrawal at once.
    unaided = found.faces.get("unaided")
    if unaided is None:
        unaided = (decide_names(surveyed) if len(log) else cleaned).labels.astype(object)
    faces = found.faces.assign(
        **caption_columns(found.listing, cleaned.labels),
        name=cleaned.labels.astype(object),
        confidence=cleaned.confidence.astype(float).round(4),
        status=cleaned.status,
        person=cleaned.person,
        runner_up=cleaned.runner_up,
        reason=cleaned.reason,
        doubtful=lambda faces: faces["confidence"] < DOUBTFUL_BELOW,
        corrected=said.fixed,
        unaided=unaided,
    )
    with_faces = {*found.listing["given_name"].unique(), *said.names[said.fixed]}
    with_faces |= {*said.merges, *said.merges.values()}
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
        "log": log[COLUMNS],
        "earlier_rows": None,
        "identity": before.identity if before else identity(found.roots, faces),
    }
    unwritten: dict[str, Any] = {"thumbnails": "", "chunks": []}
    return Stored(**(unwritten | field_values(found) | answers))


def changes(before: Stored | None, faces: pd.DataFrame) -> pd.DataFrame:
    """The faces whose name differs from ``before``. A new face ``was`` the name it came with."""
    was = faces["given_name"].to_numpy(object, copy=True)
    if before:
        key = ["photo", "sha256", *BOX]
        old = before.faces[key].assign(row=range(len(before.faces)))
        row = faces[key].merge(old, how="left")["row"].fillna(-1).to_numpy(int, copy=True)
        if (moved := row < 0).any():  # The photo has another path or tags, or the face another box.
            row[moved] = match_faces(faces[moved], before.faces)
        was[row >= 0] = before.faces["name"].to_numpy(object)[row[row >= 0]]
    return faces.assign(was=was).loc[faces["name"] != was, CHANGE_COLUMNS]
