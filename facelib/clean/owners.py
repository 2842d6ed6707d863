"""Which people each name belongs to: its owner, and the owner's other looks."""

import numpy as np
import pandas as pd
from scipy.special import expit

from facelib.clean.constants import ENOUGH, FEW_PHOTOS, LEVEL, Constants
from facelib.clean.evidence import Curves, compare
from facelib.clean.hard_views import likeliest_odds
from facelib.clean.membership import Members


def weigh_claims(
    filed: pd.DataFrame, readable: np.ndarray, members: Members, curves: Curves, c: Constants
) -> pd.DataFrame:
    """A row for each ``name`` and each ``person`` filed under it.

    ``photos`` counts the person's distinct photos there. ``owner`` is the probability that the
    name is theirs, and ``look`` that they are another look of its ``main`` person. ``level``
    marks those among whom no owner stands out.
    """
    seen = filed[filed["name"] >= 0].drop_duplicates(["name", "view"])
    seen = seen.drop_duplicates(["name", "person", "photo"])
    # A search returns its person alone more often than it returns a companion alone.
    crowd = filed.drop_duplicates(["photo", "person"])["photo"].value_counts()
    seen = seen.assign(weight=crowd.loc[seen["photo"]].to_numpy() ** -c.crowd)
    claims = seen.groupby(["name", "person"], as_index=False)["weight"].agg(
        photos="size", support="sum"
    )
    # Half a photo is taken off, since it takes two to agree.
    claims["support"] *= (1 - 0.5 / claims["photos"]) * readable[claims["person"]]
    claims["owner"] = _match(claims, c)
    claims["look"], claims["main"] = _looks(claims, seen, members, curves, c)

    either = claims["owner"] + claims["look"]
    best = either.groupby(claims["name"]).transform("max")
    claims["level"] = (best < LEVEL) & (either > best / 2) & (claims["owner"] > 1e-3)
    photos = claims.groupby("person")["photos"].transform("sum")
    if c.few_photos:
        claims["owner"] *= np.append(FEW_PHOTOS, 1)[photos.clip(upper=len(FEW_PHOTOS) + 1) - 1]
    return claims


def _match(claims: pd.DataFrame, c: Constants) -> np.ndarray:
    """The probability of each claim, when a name has one owner and a person seldom has two names.

    Belief propagation over the matchings (Williams and Lau 2014), each weighted by the product of
    its supports to the power ``c.sharpness``.
    """
    name, person, support = (claims[key].to_numpy() for key in ("name", "person", "support"))
    by_name, by_person = (claims.groupby(key)["support"] for key in ("name", "person"))
    # Listed people stray into other folders, where a companion keeps to one.
    strays = np.bincount(person)[person].clip(max=4) ** c.strays
    at_home = (support / by_person.transform("max").to_numpy()) ** c.home
    # A few photos that agree still count, however many more of them were misfiled.
    weight = np.maximum(support * strays * at_home, support.clip(max=ENOUGH - 0.5)) ** c.sharpness
    # Whoever leads under many names is crowding them, and does not bear them all.
    leads = np.bincount(person, support == by_name.transform("max"))[person]
    second = c.second_name * support / (leads - 1).clip(1)
    # However many photos they have at home, a second name outweighs someone seen once.
    second = np.maximum(second * strays * at_home, second.clip(max=1)) ** c.sharpness
    free = np.ones(len(claims))
    for _ in range(c.rounds):
        offer = weight * free + second
        rest = c.no_owner**c.sharpness + _sum_of_others(offer, name)
        free = 1 / (1 + _sum_of_others(weight / (rest + second), person))
    return offer / (offer + rest)


def _sum_of_others(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Over the values with the same key. The largest is added apart, or it would swamp the rest."""
    largest = np.zeros(keys.max(initial=0) + 1)
    np.maximum.at(largest, keys, values)
    top = values == largest[keys]
    lesser = np.where(top, 0, values)
    tops = np.bincount(keys, top)[keys] - top
    return np.bincount(keys, lesser)[keys] - lesser + tops * largest[keys]


def _looks(
    claims: pd.DataFrame, seen: pd.DataFrame, members: Members, curves: Curves, c: Constants
) -> tuple[pd.Series, pd.Series]:
    """Another look resembles the owner, keeps to the folder, and is seldom in a photo with them."""
    sets, by_person = members.sets, claims.groupby("person")
    groups = claims.assign(
        claim=claims.index,
        at_home=claims["photos"] / by_person["photos"].transform("sum"),
        free=(1 - by_person["owner"].transform("sum") + claims["owner"]).clip(0),
    )[claims["person"] < len(sets.sizes)]
    owners = groups.loc[groups["owner"] > 0.01, ["name", "person", "owner"]]
    pairs = groups.merge(owners.set_axis(["name", "main", "weight"], axis=1))
    pairs = pairs[pairs["person"] != pairs["main"]]

    beside = seen.merge(owners)[["name", "photo", "person"]].rename(columns={"person": "main"})
    keys = ["name", "person", "main"]
    together = seen.merge(beside).groupby(keys).size()
    together = together.reindex(pd.MultiIndex.from_frame(pairs[keys]), fill_value=0)
    person, main = pairs["person"].to_numpy(copy=True), pairs["main"].to_numpy(copy=True)
    found = compare(sets, person, sets, main, np.zeros(len(pairs), bool), curves, c)
    odds = np.maximum(found.one_look, found.two_looks)
    odds += together.to_numpy() * np.log(c.together)
    odds += sets.sizes[person].clip(max=c.spread) * np.log(pairs["at_home"].to_numpy())
    residents = (pairs["at_home"] * pairs["free"] > 0.5).to_numpy()
    hardness = np.bincount(members.people, members.hardness)[person] / sets.sizes[person]
    odds += hardness + likeliest_odds(odds[residents], 0.0, hardness[residents], c.look_share)
    pairs = pairs.assign(look=expit(odds) * pairs["weight"] * pairs["free"] * c.looks)
    likeliest = pairs.sort_values("look").groupby("claim")
    return (
        likeliest["look"].sum().reindex(claims.index, fill_value=0.0),
        likeliest["main"].last().reindex(claims.index, fill_value=-1),
    )
