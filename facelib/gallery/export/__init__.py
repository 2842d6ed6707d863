"""A gallery's named faces as a data set: choose them, split them, write them, describe them."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from facelib import files, folders
from facelib.errors import InputError
from facelib.faces.crawl import BOX, locate
from facelib.gallery.build import with_todays_measures
from facelib.gallery.export import split as splits
from facelib.gallery.export.card import card_text
from facelib.gallery.export.choose import Choice, choose_faces, settled_faces
from facelib.gallery.export.folder import SOURCE, check_folder, take_over
from facelib.gallery.export.images import Style, check_photos, draft_images
from facelib.gallery.export.layout import CARD, COLUMNS, MANIFEST, PAIRS, file_names, pairs_text
from facelib.gallery.export.together import directions, event_limit, near_share, people, units
from facelib.gallery.overlap import overlap
from facelib.gallery.store import Stored, photo_root
from facelib.outputs import Output
from facelib.privacy import shared_path


def export(
    stored: Stored,
    out: files.PathLike,
    options: Mapping[str, Any],
    exclude: Sequence[Stored] = (),
    photos: files.PathLike | None = None,
) -> pd.DataFrame:
    """Replace the export in ``out`` in one step, and return its manifest.

    ``options`` come from `export_options`; `Gallery.export` describes them.
    """
    out = Path(out).expanduser()
    root = (Path(photos).expanduser() if photos else photo_root(stored)).resolve()
    check_folder(out)
    home = out.resolve()
    if any(locate(root, photo).is_relative_to(home) for photo in set(stored.faces["photo"])):
        raise InputError(f"{out} holds this gallery's own photos; give `out` another folder")
    if options["kind"] == "aligned" and np.isnan(stored.points[stored.faces["name"] != ""]).any():
        raise InputError('`kind="aligned"` needs a gallery made with `features="sface"`')

    stored = with_todays_measures(stored)
    named = stored.faces[stored.faces["name"] != ""]
    choice = settled_faces(named, stored.findings, stored.faces["given_name"])
    choose_faces(choice, options, _shared(stored, exclude))
    check_photos(choice.faces, root)
    margin = Style.margin if options["margin"] is None else options["margin"]
    style = Style(options["kind"], margin, options["size"])

    with folders.writing(out):
        output = take_over(out, stored)
        with output.replacing_all(SOURCE) as draft:
            # The images come first, so that the split and the numbering know which there are.
            with draft_images(draft, choice.faces, stored.points, root, style) as images:
                choice.keep(choice.faces["sha256"].isin(images.usable), "the photo cannot be used")
                choice.require_per_name(options["min_per_name"])
                texts, near = _arrange(choice, named, stored, options, out)
                faces = choice.faces.assign(suffix=choice.faces["sha256"].map(images.usable))
                faces["file"] = file_names(faces, style.kind, numbered=bool(options["pairs"]))
                choice.faces = faces.drop_duplicates(["file", *BOX])
                images.put_in_place(choice.faces)
            if options["pairs"]:
                texts[PAIRS] = pairs_text(choice.faces, options["pairs"], options["seed"])
            if output.objection(CARD, SOURCE):
                warnings.warn(
                    f"{out / CARD} is not ours, so no data set card was written", stacklevel=3
                )
            else:
                texts[CARD] = card_text(stored, choice, options, near)
            _describe(draft, choice.faces, texts)

    columns = [*COLUMNS, "split"] if options["split"] else COLUMNS
    manifest = choice.faces[columns].reset_index(drop=True).infer_objects()
    manifest.attrs.update(left_out=choice.left_out, names_left_out=choice.names_left_out)
    return manifest


def left_out_lines(manifest: pd.DataFrame) -> list[str]:
    """What an export does not hold, in sentences for its user."""
    counts, names = manifest.attrs["left_out"], list(manifest.attrs["names_left_out"])
    lines = [f"Faces left out: {count:,} ({reason})" for reason, count in counts.items()]
    if names:
        more = f", and others; see {CARD}" if len(names) > 5 else ""
        lines.append(f"Names left out: {len(names):,} ({', '.join(names[:5])}{more})")
    return lines


def _shared(stored: Stored, others: Sequence[Stored]) -> tuple[set[str], set[str]]:
    """The names and the photos that any of the other galleries has too."""
    found = [overlap(stored, other) for other in others]
    names = {name for shared in found for name in shared.people["name"]}
    return names, {photo for shared in found for photo in shared.photos["photo"]}


def _arrange(
    choice: Choice, named: pd.DataFrame, stored: Stored, options: Mapping[str, Any], out: Path
) -> tuple[dict[str, str], tuple[float, float] | None]:
    """Group and split the faces. Returns the split's record, and `near_share` of its sides."""
    if not (options["split"] or options["pairs"]):
        return {}, None
    Z = directions(stored)
    limit = event_limit(named, Z, stored.features)
    named = named.assign(
        unit=units(named, Z, limit, options["split"] or 0.5), who=people(named, stored)
    )
    choice.faces = choice.faces.join(named[["unit", "who"]])
    if not options["split"]:
        return {}, None
    record = splits.divide(choice, named, options, out)
    return {splits.RECORD: record}, near_share(choice.faces, Z, limit, stored.features)


def _describe(draft: Output, faces: pd.DataFrame, texts: Mapping[str, str]) -> None:
    paths = {column: faces[column].map(shared_path) for column in ("photo", "source")}
    files.write_csv(faces[COLUMNS].assign(**paths), draft.path(MANIFEST))
    for file, text in texts.items():
        draft.path(file).write_bytes(text.encode())
