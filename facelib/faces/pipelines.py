"""The one table of pipelines: what each value of ``features`` means."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from facelib.errors import InputError
from facelib.faces.extract import extract
from facelib.faces.gist import Gist, fit_gist, shipped_gist
from facelib.faces.record import Faces, Pipeline
from facelib.faces.sface import SFace
from facelib.faces.user_model import UserModel
from facelib.faces.viola_jones import ViolaJones


@dataclass(frozen=True)
class Prepared:
    """A pipeline that is ready for photos."""

    pipeline: Pipeline
    finder: Pipeline | None = None
    """Another pipeline, whose cached faces this one describes."""
    fitted: dict[str, Any] = field(default_factory=dict)
    """Arrays learnt from photos. A gallery stores them, and hands them back for later ones."""

    def run(self, paths: Sequence[Path], scheduler: str | None = None) -> list[Faces]:
        found = extract(paths, self.finder, scheduler=scheduler) if self.finder else None
        return self.describe(paths, found, scheduler)

    def describe(
        self, paths: Sequence[Path], found: Sequence[Faces] | None, scheduler: str | None = None
    ) -> list[Faces]:
        """Each photo's ``found`` faces with their embeddings; with None, the pipeline's own."""
        if not isinstance(gist := self.pipeline, Gist):
            return extract(paths, self.pipeline, found=found, scheduler=scheduler)
        # Only plain GIST is cached, so that no whitening needs the photos again.
        plain = extract(paths, gist.plain, found=found, scheduler=scheduler)
        return [replace(f, X=gist.whiten(f.X)) if f else f for f in plain]

    def compares_with(self, key: str) -> bool:
        """Whether embeddings that were stored with this pipeline's key compare with new ones."""
        # Earlier galleries did not record the files of weights beside an ONNX model.
        return key in (self.pipeline.key, self.pipeline.key.partition(" weights=")[0])


def _gist(
    paths: Sequence[Path], fitted: dict[str, Any], scheduler: str | None, *, whiten: bool
) -> Prepared:
    if fitted:
        gist = Gist(**fitted)
    elif paths:
        gist = fit_gist(paths, whiten=whiten, scheduler=scheduler)
    else:
        gist = shipped_gist() if whiten else shipped_gist().plain
    return Prepared(gist, ViolaJones(), asdict(gist))


PIPELINES: dict[str, Callable[[Sequence[Path], dict[str, Any], str | None], Prepared]] = {
    "gist-plain": partial(_gist, whiten=False),
    "gist": partial(_gist, whiten=True),
    "sface": lambda *_: Prepared(SFace()),
}


def prepare(
    features: str, paths: Sequence[Path], fitted: dict[str, Any], scheduler: str | None = None
) -> Prepared:
    """The pipeline of that name or ONNX file.

    If nothing is ``fitted`` yet, GIST learns from ``paths``; without any, it is the shipped one.
    """
    if features in PIPELINES:
        return PIPELINES[features](paths, fitted, scheduler)
    if not (path := Path(features).expanduser()).is_file():
        raise InputError(
            f"`features` must be {', '.join(PIPELINES)} or the path of an ONNX file, "
            f"and there is no file {features}"
        )
    return Prepared(UserModel.open(path), SFace())
