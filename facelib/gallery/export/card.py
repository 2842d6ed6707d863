"""The data set card: what an export holds and how it was made, in Hugging Face's form."""

from __future__ import annotations

import re
from collections.abc import Mapping
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import jinja2

from facelib import __version__
from facelib.gallery.export.choose import Choice

if TYPE_CHECKING:
    from facelib.gallery.gallery import Gallery

CARD = "README.md"
_MOST_NAMES = 200


def card_text(gallery: Gallery, choice: Choice, options: Mapping[str, Any]) -> str:
    """Its header lists each side's files, or `datasets` would guess from words such as "dev"."""
    split = "split" in choice.faces
    faces = choice.faces if split else choice.faces.assign(split="train")
    sides, patterns = {}, {}
    for side in sorted(set(faces["split"]), reverse=True):
        rows = sides[side] = faces[faces["split"] == side]
        prefix = f"{side}/" if split else ""
        # It passes over a folder that starts with two underscores, unless the pattern has them.
        special = rows["file"].str.startswith(f"{prefix}__")
        patterns[side] = [f"{prefix}{'__' * mark}*/*" for mark in sorted(set(special))]
    per_name = faces.groupby(["name", "split"]).size().unstack(fill_value=0)[list(sides)]
    templates = jinja2.Environment(
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters.update(text=_as_text, grouped="{:,}".format)
    template = files(__package__).joinpath("card.md.jinja").read_text(encoding="utf-8")
    return templates.from_string(template).render(
        version=__version__,
        faces=faces,
        sides=sides,
        patterns=patterns,
        per_name=per_name[:_MOST_NAMES],
        options=options,
        given={name: value for name, value in options.items() if value is not None},
        left_out=choice.left_out,
        gallery=gallery.stored,
        unnamed=int((gallery.stored.faces["name"] == "").sum()),
        by_pixels=gallery.stored.faces["sharpness"].notna().any() or split or options["pairs"],
        licences=faces.drop_duplicates("sha256")["licence"].value_counts(),
    )


def _as_text(text: str) -> str:
    """Users' words, with nothing in them that Markdown or HTML would act on."""
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))
