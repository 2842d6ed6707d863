"""The cleaner without each of its mechanisms, which `Constants` can switch off.

A mechanism pays if, without it, some count rises above the 95% Poisson interval of the whole
cleaner's: the errors of one case, the errors with GIST or, over all cases with SFace, the errors,
the sure errors, the doubtful faces or the expected errors. The rule is a revision: it first had
fewer cases and no sum for GIST, and missed mechanisms that the notebooks' other tables need.

``python -m experiments.cleaning.ablation`` applies it to three validation crawls of every case.
"""

import argparse
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from scipy.stats import chi2

from experiments.cleaning.cases import Trial
from experiments.cleaning.comparison import Trials, make_trials, validation_makers
from experiments.cleaning.web import UNKNOWN
from facelib.clean.constants import DOUBTFUL_BELOW, TUNED, Constants
from facelib.clean.labels import Cleaned, decide_names, survey_faces
from facelib.clean.scale import SFACE_SCALE

CASES = {
    "sface": [
        *("copied stranger", "outnumbered", "collages", "all small and blurred", "relatives"),
        *("actors60, sunglasses", "actors60, strangers from LFW"),
    ],
    "gist": ["ordinary", "outnumbered", "clean folders"],
}
"""The cases that differ most, since each mechanism costs one more run on every crawl."""
WHOLE = "nothing"
WITHOUT: dict[str, dict[str, Any]] = {
    WHOLE: {},
    "the common centre": {"centred": False},
    "copies count once": {"copies": False},
    "folders are grouped first": {"folders_first": False},
    "heavy tails": {"other_tail": 1e6, "same_tail": 1e6},
    "a group's own likeness": {"prior_faces": 1e9},
    "averaging narrows one person's curve": {"lasting": 1.0},
    "averaging narrows two people's curve": {"least_spread": 1.0},
    "faces move to likelier people": {"moves": 0},
    "the spread is measured again": {"respread": False},
    "a view may be hard": {"hard_share": 1e-12},
    "better features have fewer hard views": {"rarer": 0.0},
    "hardness is learnt": {"hardness": 0.0},
    "the folder is the prior": {"folder_prior": False},
    "one face may be there by chance": {"discount": 0.0},
    "likeness to those seen once": {"one_offs": False},
    "a person is seldom twice in a photo": {"room": False},
    "visitors are counted": {"count_visitors": False},
    "portraits count more than crowds": {"crowd": 0.0},
    "names compete for people": {"rounds": 1},
    "support counts less away from home": {"home": 0.0},
    "listed people stray": {"strays": 0.0},
    "a person may have two names": {"second_name": 1e-3},
    "few photos leave doubt": {"few_photos": False},
    "a group may be another look": {"looks": False},
    "a look keeps to its folder": {"spread": 0.0},
    "a look is seldom beside its owner": {"together": 1.0},
    "caution on weak features": {"caution": False},
    "unnoticed errors on weak features": {"mistrust": 0.0},
    "no change on blind features": {"blind": False},
    "doubts are stretched": {"noticed": 0.1},
    "doubts fade where hard views are rare": {"fading": 0.0},
}


def as_gallery(trial: Trial, features: str, constants: Constants = TUNED) -> Cleaned:
    """Clean a crawl with what a gallery knows of those features."""
    sface = features == "sface"
    survey = survey_faces(
        trial.X,
        trial.given,
        trial.photos,
        detector_scores=trial.scores if sface else None,
        usual=SFACE_SCALE if sface else None,
        constants=constants,
    )
    return decide_names(survey)


def counts(trials: Mapping[str, Trials], constants: Constants) -> pd.Series:
    """The errors of each case, then the totals with SFace. ``trials`` are by their features."""
    rows = []
    for features, crawls in trials.items():
        for (case, _), trial in crawls.items():
            cleaned, known = as_gallery(trial, features, constants), trial.truth != UNKNOWN
            wrong, confidence = (cleaned.labels != trial.truth)[known], cleaned.confidence[known]
            rows.append(
                {
                    "features": features,
                    "case": case if features == "sface" else f"{case}, {features}",
                    "errors": wrong.sum(),
                    "sure errors": (confidence[wrong] >= DOUBTFUL_BELOW).sum(),
                    "doubtful": (confidence < DOUBTFUL_BELOW).sum(),
                    "expected errors": (1 - confidence).sum(),
                }
            )
    table = pd.DataFrame(rows)
    totals = table[table["features"] == "sface"].drop(columns=["features", "case"]).sum()
    totals["errors, gist"] = table.loc[table["features"] == "gist", "errors"].sum()
    by_case = table.groupby("case", sort=False)["errors"].sum()
    return pd.concat([by_case, totals]).round().astype(int)


def ablate(trials: Mapping[str, Trials], parts: Iterable[str] = WITHOUT) -> pd.DataFrame:
    """A row of `counts` for the whole cleaner, and one for each of the parts taken out."""
    parts = dict.fromkeys([WHOLE, *parts])
    rows = {part: counts(trials, TUNED._replace(**WITHOUT[part])) for part in parts}
    return pd.DataFrame(rows).T.rename_axis("taken out")


def gains(table: pd.DataFrame) -> pd.Series:
    """For each mechanism, the counts that leave their interval without it, in words."""
    whole = table.loc[WHOLE]
    beyond = table > chi2.ppf(0.975, 2 * whole + 2) / 2
    said = {
        part: "; ".join(f"{key}: {whole[key]} to {row[key]}" for key in row.index[beyond.loc[part]])
        for part, row in table.drop(WHOLE).iterrows()
    }
    return pd.Series(said, name="beyond the interval")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=WITHOUT, default=WITHOUT, metavar="PART")
    parts = parser.parse_args().only
    trials = {key: make_trials(makers, range(3)) for key, makers in validation_makers().items()}
    for part, said in gains(ablate(trials, parts)).items():
        print(f"{part}: {said or 'none'}")


if __name__ == "__main__":
    main()
