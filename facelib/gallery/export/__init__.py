"""A gallery's named faces as a data set: choose them, split them, write them, describe them."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from facelib import files, folders
from facelib.credits import CREDIT_COLUMNS
from facelib.errors import InputError
from facelib.faces.crawl import BOX, locate
from facelib.gallery.copies import find_copies
from facelib.gallery.export import split as splits
from facelib.gallery.export.card import CARD, card_text
from facelib.gallery.export.choose import Choice, choose_faces
from facelib.gallery.export.layout import MANIFEST, Style, file_names, loads_everywhere
from facelib.gallery.export.pairs import PAIRS, pairs_text
from facelib.gallery.export.write import Folder, plan_jobs, write_images
from facelib.gallery.overlap import overlap
from facelib.gallery.store import photo_root

if TYPE_CHECKING:
    from facelib.gallery.gallery import Gallery

_COLUMNS = ["file", "name", "photo", "sha256", *BOX, "confidence", "status", "duplicate_group"]
_WORDS = {"kind": ("crops", "aligned", "photos"), "split_by": ("name", "people")}
_NUMBERS = {
    "margin": (Real, 0, 10),
    "size": (Integral, 16, 2048),
    "min_size": (Real, -np.inf, np.inf),
    **dict.fromkeys(["min_confidence", "min_sharpness", "min_detector_score"], (Real, 0, 1)),
    "max_yaw": (Real, 0, 90),
    **dict.fromkeys(["min_per_name", "max_per_name"], (Integral, 1, np.inf)),
    "split": (Real, 0.001, 0.999),
    "pairs": (Integral, 2, 1_000_000),
    "seed": (Integral, 0, np.inf),
}


def export(
    gallery: Gallery,
    out: files.PathLike,
    *,
    kind: str = "crops",
    margin: float | None = None,
    size: int | None = None,
    min_confidence: float = 0,
    min_size: int = 0,
    min_sharpness: float | None = None,
    max_yaw: float | None = None,
    min_detector_score: float | None = None,
    no_duplicates: bool = False,
    min_per_name: int | None = None,
    max_per_name: int | None = None,
    exclude: Gallery | files.PathLike | Sequence[Gallery | files.PathLike] | None = None,
    split: float | None = None,
    split_by: str = "name",
    pairs: int | None = None,
    seed: int = 0,
    photos: files.PathLike | None = None,
) -> pd.DataFrame:
    """Write the named faces into a folder per name, with a data set card; return the manifest.

    Parameters
    ----------
    out
        A new folder, or an earlier export to replace.
    kind, margin, size
        ``"crops"`` with a margin, ``"aligned"`` crops or whole ``"photos"``; a crop's longer side.
    min_confidence, min_size, min_sharpness, max_yaw, min_detector_score
        Limits on the columns of `faces`.
    no_duplicates
        Keep only the largest of each set of copies.
    min_per_name, max_per_name
        Leave out names with fewer faces; keep at most so many.
    exclude
        Leave out the `overlap` with these galleries.
    split, split_by
        The share for ``test/``: of the faces of each ``"name"``, or of the ``"people"``.
    pairs
        Write this many verification pairs in LFW's format.
    seed
        Decides the split, the cap and the pairs.
    photos
        Where the photos are now, if they moved.
    """
    options = {name: value for name, value in locals().items() if name in _WORDS | _NUMBERS}
    _check(options)
    options["no_duplicates"] = bool(no_duplicates)
    out, faces, points = Path(out).expanduser(), gallery.faces, gallery.stored.points
    folders.check_ours(out, "an earlier export", folders.EXPORT_MARK)
    if kind == "aligned" and np.isnan(points[faces["name"] != ""]).any():
        raise InputError('`kind="aligned"` needs a gallery made with `features="sface"`')
    root = Path(photos).expanduser() if photos else photo_root(gallery.stored)
    root = root.resolve()
    if any(locate(root, photo).is_relative_to(out.resolve()) for photo in set(faces["photo"])):
        raise InputError(f"{out} holds this gallery's own photos; give `out` another folder")
    if (split or pairs) and faces["sharpness"].isna().all():
        # Release 1.0 judged copies by their features, which lets some cross a split.
        thumbnails = gallery.thumbnails(faces.index.to_numpy())
        faces["duplicate_group"] = find_copies(faces, gallery.embeddings, points, thumbnails)

    named = faces[faces["name"] != ""]
    choice = choose_faces(named, options, _shared(gallery, exclude))
    choice.faces = choice.faces.assign(unit=splits.units(named))
    texts = {}
    if split:
        texts[splits.RECORD] = splits.divide(choice, named, options, out)
    style = Style(kind, Style.margin if margin is None else margin, size)
    choice.faces["file"] = file_names(choice.faces, style, numbered=bool(pairs))
    choice.faces = choice.faces.drop_duplicates(["file", *BOX])
    if pairs:
        texts[PAIRS] = pairs_text(choice.faces, pairs, seed)

    with folders.writing(out):
        folder = Folder(out)
        with_card = (
            folder.is_free(CARD) and not choice.faces["file"].str.startswith(f"{CARD}/").any()
        )
        folder.claim({MANIFEST, *texts, *choice.faces["file"], *[CARD] * with_card})
        failed = write_images(out, style, plan_jobs(choice.faces, points, root))
        choice.keep(~choice.faces["sha256"].isin(failed), "the photo could not be used")
        if pairs and failed:
            texts[PAIRS] = pairs_text(choice.faces, pairs, seed)
        if with_card:
            texts[CARD] = card_text(gallery, choice, options)
        else:
            warnings.warn(
                f"{out / CARD} is not ours, so no data set card was written", stacklevel=2
            )
        files.write_csv(choice.faces[_COLUMNS + CREDIT_COLUMNS], out / MANIFEST)
        folder.finish(texts, {MANIFEST, *choice.faces["file"]})
    _warn_about_loaders(choice, split_by)
    columns = _COLUMNS + CREDIT_COLUMNS + ["split"] * bool(split)
    manifest = choice.faces[columns].reset_index(drop=True)
    manifest.attrs["left_out"] = choice.left_out
    return manifest


def _check(options: dict[str, Any]) -> None:
    for argument, words in _WORDS.items():
        if options[argument] not in words:
            raise InputError(
                f"`{argument}` must be one of {', '.join(words)}, not {options[argument]!r}"
            )
    for argument, (number, low, high) in _NUMBERS.items():
        value: Any = options[argument]
        if value is None and argument != "seed":
            continue
        if not isinstance(options[argument], number):
            whole = "whole " if number is Integral else ""
            raise InputError(f"`{argument}` must be a {whole}number, not {value!r}")
        if not low <= value <= high:
            span = f"at least {low}" if high == np.inf else f"from {low} to {high}"
            raise InputError(f"`{argument}` must be {span}, not {value}")
    kind = options["kind"]
    if options["margin"] is not None and kind != "crops":
        raise InputError(f'`margin` does not apply to `kind="{kind}"`')
    for argument in ("size", "pairs"):
        if options[argument] is not None and kind == "photos":
            raise InputError(f'`{argument}` does not apply to `kind="photos"`, which copies files')
    if options["split_by"] != "name" and not options["split"]:
        raise InputError("`split_by` needs `split`, the share for the test set")
    if (options["min_per_name"] or 0) > (options["max_per_name"] or np.inf):
        raise InputError("`min_per_name` is above `max_per_name`")


def _shared(gallery: Gallery, exclude: Any) -> tuple[set[str], set[str]]:
    """The names and the photos that any of the other galleries has too."""
    others = exclude if isinstance(exclude, list | tuple) else [exclude] * (exclude is not None)
    found = [overlap(gallery, other) for other in others]
    names = {name for shared in found for name in shared.people["name"]}
    return names, {photo for shared in found for photo in shared.photos["photo"]}


def _warn_about_loaders(choice: Choice, split_by: str) -> None:
    faces = choice.faces
    if odd := sorted(file for file in set(faces["file"]) if not loads_everywhere(file)):
        warnings.warn(
            f"image loaders may pass over {len(odd):,} of the files for their ending (the first, "
            f"{odd[0]}). Crops load everywhere, and with `split` such photos become PNG files",
            stacklevel=3,
        )
    if "split" in faces and split_by == "name":
        sides = faces.groupby("name")["split"].nunique()
        if len(lone := sides.index[sides < 2]):
            warnings.warn(
                f"{len(lone):,} of the names could not be split (the first, {lone[0]}), so "
                f"ImageFolder numbers the classes of train/ and test/ differently; see {CARD}",
                stacklevel=3,
            )
