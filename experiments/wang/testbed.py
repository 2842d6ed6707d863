"""The crawls that the first paper is tested on (Section 5.1), made as hard as its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from experiments.notebook import Notebook
from experiments.wang.corpus import Corpus, chosen, each_available
from experiments.wang.database import Database, simulate
from experiments.wang.face_table import FaceTable
from experiments.wang.own import Own
from experiments.wang.protocol import controls, over_draws, ranks
from experiments.wang.published import GAIN, LEVEL

Crawl = Callable[..., Database]
"""Takes `simulate`'s keywords."""

_GIST: tuple[str, ...] = ("gist-plain", "gist")
_VALIDATION = 1000  # Added to the seed, for a draw that no result uses.


def crawl_of(corpus: Corpus, features: str, **noise: Any) -> Crawl:
    """`simulate`, with every face of a filed photo, and no query that has a copy among them."""
    table, X = FaceTable(corpus.filed(features)), corpus.describe(features)

    def draw(**changes: Any) -> Database:
        database = table.with_every_face(simulate(corpus, X, **noise | changes))
        if not corpus.centred and (database.given == database.truth).all():
            # All the noise is the photos' own, and we do not know its truth.
            database = replace(database, truth=np.full(len(database.X), -1))
        return table.without_copies(database)

    return draw


@dataclass(frozen=True, eq=False)
class Testbed:
    crawls: dict[str, Crawl]
    """By kind of features."""
    origin: dict[str, Any]
    """The ``data`` and ``features`` to write on figures and tables."""
    levels: pd.DataFrame
    """By kind of features: the share ``swapped``, and hit rates and sizes of a validation draw."""
    K: int
    fixed: bool = False
    """There is only one crawl, the user's own."""

    @property
    def judged(self) -> str:
        """The first kind of GIST for which the Oracle has the paper's gain to give."""
        kinds = [name for name in _GIST if name in self.crawls] or [*self.crawls]
        room = self.levels.reindex(columns=["ORI", "Oracle"]).eval("Oracle - ORI")
        return next((name for name in kinds if room[name] >= GAIN), kinds[-1])

    @property
    def label(self) -> str:
        """What a verdict was found on."""
        swapped = self.levels["swapped"][self.judged]
        data = self.origin["data"] if self.fixed else f"{self.origin['data']}, {self.judged}"
        return f"{data}, {swapped:.0%} swapped" if swapped > 0 else data

    def titled(self, table: pd.DataFrame) -> pd.DataFrame:
        """For a figure's panels: each kind of ``features`` with its noise, or the user's file."""
        titles = {
            name: f"{name}, {share:.0%} swapped" if share > 0 else name
            for name, share in self.levels["swapped"].items()
        }
        panels = self.origin["data"] if self.fixed else table["features"].map(titles)
        return table.assign(features=panels)

    def run(
        self,
        trial: Callable[[Database, str, int], pd.DataFrame],
        seed: int,
        draws: int,
        only: Sequence[str] = (),
    ) -> pd.DataFrame:
        """``trial(database, features, seed)`` for each kind of features and draw, joined."""

        def drawn(name: str, draw: int) -> pd.DataFrame:
            return trial(self.crawls[name](seed=draw), name, draw)

        return over_draws(drawn, only or self.crawls, seed, 1 if self.fixed else draws)


def open_testbed(
    nb: Notebook,
    profile: str,
    photos: str,
    features: Sequence[str],
    own: Own | None = None,
    *,
    n_names: int,
    swapped: float | None,
    strangers: float,
    K: int | None,
    seed: int,
) -> Testbed:
    """The user's embeddings, or else crawls of `photos`, LFW or ORL.

    Without `swapped`, each kind of features gets the share at which ORI is nearest to the paper's
    hit rate. Without `K`, it is in the paper's proportion.
    """
    if own and (database := own.database):
        K = database.papers_K if K is None else K
        levels = pd.DataFrame([_level(database, np.nan, K)], pd.Index(["own"], name="features"))
        origin = {"data": own.title, "features": ["own"]}
        return Testbed({"own": lambda **_: database}, origin, levels, K, fixed=True)

    corpus = chosen(nb, profile, photos)
    crawls = each_available(
        nb, features, partial(crawl_of, corpus, n_names=n_names, strangers=strangers)
    )
    validation = {name: partial(crawl, seed=seed + _VALIDATION) for name, crawl in crawls.items()}
    if K is None:
        K = next(iter(validation.values()))(swapped=0).papers_K
    found = {name: papers_level(crawl, swapped, K) for name, crawl in validation.items()}
    levels = pd.DataFrame(list(found.values()), pd.Index(list(found), name="features"))
    title = corpus.title if "Oracle" in levels else f"{corpus.photos.title}, as filed"
    crawls = {name: partial(crawls[name], swapped=found[name]["swapped"]) for name in crawls}
    return Testbed(crawls, {"data": title, "features": features}, levels, K)


def papers_level(crawl: Crawl, swapped: float | None, K: int) -> dict[str, float]:
    """Bisect the shares 0, 5%, ..., 95%: more swapped names never help ORI, but for luck."""
    if swapped is None:
        missed: dict[int, float] = {}
        low, high = 0, 19
        while low <= high:
            step = (low + high) // 2
            database = crawl(swapped=step / 20)
            missed[step] = _hit_rate(database, database.given, K) - LEVEL
            low, high = (step + 1, high) if missed[step] > 0 else (low, step - 1)
        swapped = min(missed, key=lambda step: abs(missed[step])) / 20
    return _level(crawl(swapped=swapped), swapped, K)


def _level(database: Database, swapped: float, K: int) -> dict[str, float]:
    rates = {name: _hit_rate(database, labels, K) for name, labels in controls(database).items()}
    return {"swapped": swapped} | rates | database.sizes()


def _hit_rate(database: Database, labels: np.ndarray, K: int) -> float:
    return float(np.mean(ranks(database, labels, [K])[K] == 1))
