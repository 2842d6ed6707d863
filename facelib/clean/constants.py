"""The numbers that the cleaner can neither derive nor estimate from the crawl."""

from typing import NamedTuple

DOUBTFUL_BELOW = 0.9
"""A face is doubtful if it is undecided, or its confidence is below this."""


class Constants(NamedTuple):
    """``python -m experiments.cleaning.tune`` chooses these on validation people."""

    other_tail: float = 60.0
    """Degrees of freedom of the cosine of two people: look-alikes make its tail heavy."""
    other_spread: float = 1.3
    """The people compared are the nearest ones, whose variance is this many times the usual."""
    lasting: float = 0.5
    """The share of the variance among one person's pairs that averaging does not remove."""
    prior_faces: float = 2.0
    """Imagined faces that draw a group's own likeness towards everyone's."""
    look_mean: float = 0.35
    """The cosine of two looks of one person, from 0 (two people) to 1 (one look)."""
    look_sd: float = 0.35
    """Its deviation, in the same unit."""
    hard_share: float = 0.01
    """Of a person's faces, the share expected in another look before the crawl is seen."""
    miss_depth: float = 4.0
    """How many deviations less than usual an owner's rejected view resembles that owner."""
    miss_sd: float = 0.7
    """Its deviation, in the same unit."""
    miss_share: float = 0.1
    """The share of such views expected among the faces seen once."""
    look_share: float = 0.01
    """The same for a folder's other groups: the share that are looks of its owner."""
    one_off_share: float = 0.001
    """The least share of a folder that is expected to be people seen once."""
    visitor_share: float = 0.15
    """The share of a folder that is expected to be people from other folders."""
    sharpness: float = 12.0
    """The odds that a person owns a name grow as this power of their support."""
    home: float = 0.7
    """Support counts less, by this power of the ratio, where a person has more elsewhere."""
    strays: float = 0.1
    """Support counts more, by this power of the number of folders that a person is in, up to 4."""


TUNED = Constants()

# The rest are choices of policy, which no score on simulated crawls could make.
RELIABLE = 3.0
"""The separation (`Scale.separation`) from which the model is taken at its word."""
CAUTION = 2.2
"""Log odds added for a given name, per cubed unit of separation below `RELIABLE`."""
MISTRUST = 0.02
"""On weak features, a given name is never thought less likely than this."""
UNREADABLE_DOUBT = 0.15
"""Taken off the confidence of a face that cannot be read, so that it is doubtful."""
UNREADABLE_WEIGHT = 0.05
"""What the photos of an unreadable group count for, in its support."""
COPY_DISTANCE = 0.25
"""Faces are copies within this share of the cosine distance between one person's photos."""
READABLE_SCORE = (0.8, 0.88)
"""A group's mean detector score, from unreadable to readable. Upside-down faces score 0.78."""
SECOND_NAME = 0.25
"""What support is worth to a person who has another name already."""
NO_OWNER = 0.2
"""The support of "this name's person is absent". One portrait has 0.5."""
FEW_PHOTOS = (0.6, 0.85)
"""The most that one photo, and two, can make a name's owner certain."""
LEVEL = 0.6
"""A name stays undecided unless some person has it with this probability."""
RIVAL = 0.6
"""A second person is reported from this share of the owner's photos."""
TOGETHER = 0.1
"""Each photo that shows two groups together multiplies the odds that they are one person."""
COLLAGE_SHARE = 0.01
"""The share of photos expected to show one person twice, before the crawl is seen."""
LOOK_ALIKE_SHARE = 0.05
"""The share of people who are expected to be photographed beside a look-alike."""
APART = 1.5
"""Faces are no part of a group that they fit worse than usual by so many deviations."""
