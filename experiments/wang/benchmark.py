"""The fixed crawls of the benchmark in notebook 26."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from experiments import datasets
from experiments.notebook import Notebook
from experiments.wang import real_crawls
from experiments.wang.corpus import Corpus, actors60
from experiments.wang.own import Own
from experiments.wang.testbed import Crawl, crawl_of
from facelib.errors import Unavailable

_SWAPPED = (0.2, 0.4, 0.6)
_PER_NAME = 60


def crawls(
    nb: Notebook, profile: str, features: Sequence[str], own: Own
) -> dict[str, dict[str, Crawl]]:
    """Functions of ``seed``, by title and then by kind of features. What is missing is left out."""
    if database := own.database:
        return {own.title: {"own": lambda seed: database}}
    sources: dict[str, Callable[[str], dict[str, Crawl]]] = {"ORL": _orl}
    if profile == "full":
        sources = {"LFW": _lfw, "actors60": _actors60, "web16": _web16, "actors134": _actors134}
    found: dict[str, dict[str, Crawl]] = {}
    for name, source in sources.items():
        for kind in features:
            with nb.optional(f"{name}, {kind}"):
                for noise, crawl in source(kind).items():
                    found.setdefault(f"{name}, {noise}", {})[kind] = crawl
    with nb.required("the benchmark"):
        if not found:
            raise Unavailable("none of its crawls can be had with the chosen features")
    return found


def title(found: Mapping[str, object], own: Own) -> str:
    """What the crawls are, for a figure's footnote."""
    if own.database:
        return own.title
    sets = ", ".join(dict.fromkeys(crawl.partition(",")[0] for crawl in found))
    return f"{sets} (swapped names are simulated, and a real crawl's truth is model-labelled)"


def _swapped(crawl: Crawl, shares: Sequence[float] = _SWAPPED) -> dict[str, Crawl]:
    return {f"{share:.0%} swapped": partial(crawl, swapped=share) for share in shares}


def _orl(features: str) -> dict[str, Crawl]:
    corpus = Corpus(datasets.orl(), centred=True)
    return _swapped(crawl_of(corpus, features, n_names=24, strangers=0.2), _SWAPPED[::2])


def _lfw(features: str) -> dict[str, Crawl]:
    corpus = Corpus(datasets.lfw(), centred=True)
    return _swapped(crawl_of(corpus, features, n_names=62, per_name=_PER_NAME, strangers=0.2))


def _actors60(features: str) -> dict[str, Crawl]:
    return _swapped(crawl_of(actors60(), features, n_names=60, per_name=_PER_NAME))


def _web16(features: str) -> dict[str, Crawl]:
    return {"real noise": partial(real_crawls.web16(features), 60)}


def _actors134(features: str) -> dict[str, Crawl]:
    return {"real noise": partial(real_crawls.actors134(features), 40)}
