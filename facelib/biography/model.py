"""The fitted model: how it turns a page into a network and an answer, and its JSON file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from facelib import files
from facelib.biography.cues import ALL, CLOSEST_MATCH, Words, closest_match, word_cues
from facelib.biography.inference import most_probable
from facelib.biography.network import (
    BINS,
    Histograms,
    Network,
    log_ratio,
    rarely_ratio,
    redundancy,
)
from facelib.biography.page_faces import PageFaces
from facelib.errors import InputError

SHIPPED = {name: Path(__file__).with_name(f"default_{name}.json") for name in ("sface", "lbp")}
_FORMAT = 1
_MALFORMED = (ValueError, TypeError, AttributeError, OverflowError, RecursionError)
_LARGEST_NUMBER = 1e3


@dataclass(frozen=True, eq=False)
class Answer:
    faces: PageFaces
    network: Network
    is_subject: np.ndarray
    scores: np.ndarray
    """Each face's probability of being the subject, given the answer for the other images."""
    proven: bool

    @property
    def close_calls(self) -> np.ndarray:
        """(n,) the faces whose odds are under 4 to 1, either way."""
        return np.abs(self.scores - 0.5) < 0.3


@dataclass(frozen=True, eq=False)
class SubjectModel:
    features: str
    """The pipeline whose cosines the histograms describe."""
    weights: Mapping[str, float]
    """Of the maximum entropy model. A cue that is not named is not used."""
    histograms: Histograms
    words: Words = Words()  # noqa: RUF009 (it is frozen)
    rare: float = 0.1
    """The weight of "same" in the rarely-same mixture."""
    damping: float = 0.0
    """A comparison is weighted by its redundancy to the power -damping. The paper's is 0."""

    def table(self, faces: PageFaces) -> np.ndarray:
        """(n, len(ALL)) each face's cues."""
        levels = self.histograms.bins(faces.cosines) * len(CLOSEST_MATCH) // BINS
        learnt = word_cues(faces.captions, self.words)[faces.image]
        return np.hstack([faces.cues, learnt, closest_match(levels, faces.image)])

    def contributions(self, faces: PageFaces) -> np.ndarray:
        """(n, len(ALL)) terms that add up to each face's log odds from text and metadata."""
        return self.table(faces) * [self.weights.get(name, 0.0) for name in ALL]

    def network(self, faces: PageFaces) -> Network:
        local = self.contributions(faces).sum(axis=1)
        ratio = log_ratio(self.histograms.same, self.histograms.different)
        # Rounding can put a pair's two cosines in different bins.
        bins = self.histograms.bins(np.maximum(faces.cosines, faces.cosines.T))
        weight = (faces.image[:, None] != faces.image) * redundancy(
            faces.image, bins
        ) ** -self.damping
        both, neither = weight * [ratio[bins], rarely_ratio(ratio, self.rare)[bins]]
        return Network(local, both, neither, faces.image)

    def answer(self, faces: PageFaces) -> Answer:
        network = self.network(faces)
        best = most_probable(network)
        scores = expit(network.margins(best.is_subject))
        return Answer(faces, network, best.is_subject, scores, best.proven)


def save_model(model: SubjectModel, path: Path) -> None:
    histograms = model.histograms
    record = {
        "format": _FORMAT,
        "features": model.features,
        "rare": model.rare,
        "damping": model.damping,
        "weights": {name: round(weight, 4) for name, weight in model.weights.items()},
        "words": {name: sorted(words) for name, words in asdict(model.words).items()},
        "range": [round(histograms.low, 6), round(histograms.high, 6)],
        "same": histograms.same.round(6).tolist(),
        "different": histograms.different.round(6).tolist(),
    }
    with files.replacing(path) as draft:
        draft.write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def load_model(path: Path) -> SubjectModel:
    text = files.read_text(path)
    try:
        return _from_record(json.loads(text))
    except _MALFORMED as error:
        raise InputError(f"{path}: not a model that `save_model` wrote: {error}") from error
    except KeyError as error:
        raise InputError(f"{path}: not a model that `save_model` wrote: no {error}") from error


def is_model(content: bytes) -> bool:
    """Whether `save_model` could have written these bytes."""
    try:
        _from_record(json.loads(content))
    except (*_MALFORMED, KeyError):
        return False
    return True


def _from_record(record: dict) -> SubjectModel:
    if record["format"] != _FORMAT:
        raise ValueError(f"its format is {record['format']!r}, and this version reads {_FORMAT}")
    low, high = map(float, record["range"])
    shares = np.array([record["same"], record["different"]], float)
    model = SubjectModel(
        record["features"],
        {name: float(weight) for name, weight in record["weights"].items()},
        Histograms(low, high, *shares),
        Words(**{name: frozenset(map(str, words)) for name, words in record["words"].items()}),
        float(record["rare"]),
        float(record["damping"]),
    )
    numbers = [low, high, *model.weights.values(), *shares.flat]
    checks = {
        f"features must be one of {', '.join(SHIPPED)}": model.features in SHIPPED,
        "it has a weight for an unknown cue": set(model.weights) <= set(ALL),
        "a number is out of range": (np.abs(numbers) < _LARGEST_NUMBER).all() and high > low + 1e-6,
        f"a histogram must hold {BINS} shares": shares.shape == (2, BINS) and (shares >= 0).all(),
        "rare and damping must be from 0 to 1": 0 <= model.rare <= 1 and 0 <= model.damping <= 1,
    }
    for problem, passed in checks.items():
        if not passed:
            raise ValueError(problem)
    return model
