"""The work of ``facelib clean``: build the gallery, write its files, and say what came of it."""

from contextlib import ExitStack
from pathlib import Path

from facelib.files import replacing, write_csv
from facelib.gallery.build import build_gallery
from facelib.gallery.corrections import NO_CORRECTIONS, match_corrections, read_corrections
from facelib.gallery.crawl import Crawl
from facelib.gallery.folders import GALLERY_FILE, GALLERY_MARK
from facelib.gallery.review.page import remove_unused, write_page
from facelib.gallery.store import FACE_COLUMNS, Gallery, load_gallery, save_gallery

_MOST_UNMATCHED_SHOWN = 20


def update_gallery(
    crawl: Crawl, out: Path, features: str | None, corrections: Path | None, scheduler: str | None
) -> Gallery:
    previous = load_gallery(out) if (out / GALLERY_FILE).exists() else None
    gallery, thumbnails = build_gallery(
        crawl,
        out,
        features=features or (previous.kind if previous else "sface"),
        previous=previous,
        new_corrections=read_corrections(corrections) if corrections else NO_CORRECTIONS,
        scheduler=scheduler,
    )
    (out / GALLERY_MARK).touch()
    # No file is replaced until all are written, and then the gallery goes first.
    with ExitStack() as drafts:

        def draft(name: str) -> Path:
            return drafts.enter_context(replacing(out / name))

        used = write_page(gallery, thumbnails, draft("review.html"))
        write_csv(gallery.faces[FACE_COLUMNS], draft("faces.csv"))
        write_csv(gallery.findings, draft("findings.csv"))
        write_csv(gallery.skipped, draft("skipped.csv"))
        save_gallery(gallery, draft(GALLERY_FILE))
    remove_unused(out, used)
    return gallery


def summary(gallery: Gallery) -> list[str]:
    faces = gallery.faces
    counts = ", ".join(f"{n:,} {status}" for status, n in faces["status"].value_counts().items())
    lines = [f"Photos: {faces['photo'].nunique():,}. Faces: {len(faces):,} ({counts})."]
    if len(gallery.skipped):
        lines.append(f"Files skipped: {len(gallery.skipped):,}; skipped.csv says why.")
    if len(gallery.findings):
        lines.append(f"Findings about names: {len(gallery.findings):,}, in findings.csv.")
    _, matched = match_corrections(gallery.corrections, faces)
    if new := sorted(
        set(gallery.corrections["name"][matched]) - {"", *faces["given_name"].unique()}
    ):
        lines.append(f"Names that only corrections give: {', '.join(new)}.")
    if len(unmatched := gallery.corrections[~matched]):
        lines.append(
            f"Unmatched corrections: {len(unmatched):,}. They match no face today, "
            "and are kept for later runs; review.html lists them too."
        )
        for row in unmatched.tail(_MOST_UNMATCHED_SHOWN).itertuples():
            lines.append(f"  {row.photo or row.sha256} at {row.x},{row.y},{row.w},{row.h}")
    return lines
