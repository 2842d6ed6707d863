"""The data set card: what an export holds and how it was made, in Hugging Face's form."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import jinja2

from facelib import __version__
from facelib.gallery.export.choose import Choice
from facelib.gallery.store import Stored
from facelib.layout import markdown_text

_MOST_NAMES = 200


def card_text(
    stored: Stored, choice: Choice, options: Mapping[str, Any], near: tuple[float, float] | None
) -> str:
    """``near`` is what `near_share` says of the split, if there is one."""
    split = "split" in choice.faces
    faces = choice.faces if split else choice.faces.assign(split="train")
    sides = {side: faces[faces["split"] == side] for side in sorted(set(faces["split"]))[::-1]}
    per_name = faces.groupby(["name", "split"]).size().unstack(fill_value=0)[list(sides)]
    templates = jinja2.Environment(
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters.update(text=markdown_text, grouped="{:,}".format)
    template = files(__package__).joinpath("card.md.jinja").read_text(encoding="utf-8")
    return templates.from_string(template).render(
        version=__version__,
        faces=faces,
        sides=sides,
        near=near,
        per_name=per_name[:_MOST_NAMES],
        options=options,
        given={name: value for name, value in options.items() if value is not None},
        left_out=choice.left_out,
        names_left_out=list(choice.names_left_out.items()),
        most_names=_MOST_NAMES,
        gallery=stored,
        unnamed=int((stored.faces["name"] == "").sum()),
        by_pixels=stored.faces["sharpness"].notna().any(),
        licences=faces.drop_duplicates("sha256")["licence"].value_counts(),
    )
