"""From one page to its answer and its rows, which `find_subject` and `mine` share."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from facelib.biography.model import SHIPPED, Answer, SubjectModel, load_model
from facelib.biography.names import RECOGNISERS
from facelib.biography.page_faces import PageFaces, faces_of, page_pipeline
from facelib.biography.pages.page import Page
from facelib.errors import InputError
from facelib.faces.record import Pipeline

COLUMNS = ["page", "image", "x", "y", "w", "h", "is_subject", "score"]
"""Those that the command prints."""
ALL_COLUMNS = [*COLUMNS, "title", "caption", "photo", "close_call"]


@dataclass(frozen=True)
class Finder:
    """A model with its detector and its reader of names. Workers get it by pickle."""

    model: SubjectModel
    pipeline: Pipeline
    names: str = "rule"

    @classmethod
    def open(cls, features: str | None, names: str, model: Path | None) -> Self:
        """From these arguments of `find_subject`, which it checks."""
        _check_choice("features", "sface" if features is None else features, SHIPPED)
        _check_choice("names", names, RECOGNISERS)
        fitted = load_model(model or SHIPPED[features or "sface"])
        if features not in (None, fitted.features):
            raise InputError(f"{model}: fitted for {fitted.features}, not {features}")
        return cls(fitted, page_pipeline(fitted.features), names)

    def faces(self, page: Page, *, cached: bool = False) -> PageFaces:
        """A page past the limits of size raises an InputError, whose message is the reason."""
        return faces_of(page, self.pipeline, RECOGNISERS[self.names], cached=cached)

    def __call__(self, page: Page) -> Answer:
        """The page's answer, worked out in this process and without the feature cache."""
        return self.model.answer(self.faces(page))


def rows_of(answer: Answer) -> list[dict[str, Any]]:
    """A row of ALL_COLUMNS for each face, in the order of ``answer.faces``."""
    page, scores, close = answer.faces.page, answer.scores.round(4), answer.close_calls
    rows = []
    for i, (index, box) in enumerate(zip(answer.faces.image, answer.faces.boxes, strict=True)):
        image = page.images[index]
        found = (*box.tolist(), int(answer.is_subject[i]), float(scores[i]))
        more = (page.title, image.caption, str(image.path or ""), bool(close[i]))
        rows.append(dict(zip(ALL_COLUMNS, (page.name, image.name, *found, *more), strict=True)))
    return rows


def _check_choice(argument: str, value: str, choices: Iterable[str]) -> None:
    if value not in list(choices):
        raise InputError(f"`{argument}` is {value!r}: choose {' or '.join(choices)}")
