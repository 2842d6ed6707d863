"""What came of a run, in a few lines."""

from facelib.gallery.store import Stored

_MOST_SHOWN = 20


def summary(stored: Stored) -> list[str]:
    faces, corrections = stored.faces, stored.corrections
    counts = ", ".join(f"{n:,} {status}" for status, n in faces["status"].value_counts().items())
    lines = [f"Photos: {faces['photo'].nunique():,}. Faces: {len(faces):,} ({counts})."]
    if doubtful := faces["doubtful"].sum():
        lines.append(f"Doubtful faces, worth a look: {doubtful:,}.")
    if len(stored.skipped):
        lines.append(f"Files skipped: {len(stored.skipped):,}; skipped.csv says why.")
    if len(stored.findings):
        lines.append(f"Findings about names: {len(stored.findings):,}, in findings.csv.")
    if len(corrections):
        lines.append(f"Your corrections: {len(corrections):,}.")
    if new := sorted(set(faces["name"].unique()) - {"", *stored.listed}):
        lines.append(f"Names that only corrections give: {', '.join(new)}.")
    if len(unmatched := corrections[~corrections["matched"]]):
        lines.append(
            f"Unmatched corrections: {len(unmatched):,}. They match no face today, "
            "and are kept for later runs; review.html lists them too."
        )
        for row in unmatched.tail(_MOST_SHOWN).itertuples():
            place = f"{row.photo or row.sha256} at {row.x},{row.y},{row.w},{row.h}"
            lines.append(f"  {row.old_name or place}")
    return lines
