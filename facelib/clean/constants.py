"""The numbers that the cleaner can neither derive nor estimate from the crawl."""

from typing import NamedTuple

DOUBTFUL_BELOW = 0.9
"""A face is doubtful if it is undecided, or its confidence is below this."""


class Constants(NamedTuple):
    """``python -m experiments.cleaning.tune`` chooses these on validation people."""

    other_tail: float = 20.0
    """Degrees of freedom of the cosine of two people: look-alikes make its tail heavy."""
    same_tail: float = 10.0
    """Degrees of freedom of the cosine of one person, for each face of the smaller set."""
    lasting: float = 0.05
    """The share of the variance among one person's pairs that averaging does not remove."""
    prior_faces: float = 16.0
    """Imagined faces that draw a group's own likeness towards everyone's."""
    imagined: float = 30.0
    """Imagined faces that draw any other estimate towards what is expected."""
    look_mean: float = 0.55
    """The cosine of two looks of one person, from 0 (two people) to 1 (one look)."""
    look_sd: float = 0.2
    """Its deviation, in the same unit."""
    hard_share: float = 0.01
    """The share of a person's faces that is expected to be hard, at a separation of `RELIABLE`."""
    rarer: float = 4.0
    """The share of hard views falls as this power of the separation."""
    hardness: float = 4.0
    """Log odds that a view is hard, for each deviation less that it is expected to fit."""
    ridge: float = 3.0
    """The penalty on the weights of the rule that expects this."""
    look_share: float = 0.01
    """The share of a folder's other groups that is expected to be looks of its owner."""
    spread: float = 2.0
    """A group's odds of being a look fall as this power of its share of photos in the folder."""
    one_off_share: float = 0.001
    """The least share of a folder that is expected to be people seen once."""
    visitor_share: float = 0.15
    """The share of a folder that is expected to be people from other folders."""
    discount: float = 0.9
    """Taken off a person's count in a folder, since one face may be there by chance."""
    crowd: float = 0.5
    """A photo's support falls as this power of the number of people in it."""
    sharpness: float = 12.0
    """The odds that a person owns a name grow as this power of their support."""
    home: float = 0.7
    """Support counts less, by this power of the ratio, where a person has more elsewhere."""
    strays: float = 0.4
    """Support counts more, by this power of the number of folders that a person is in, up to 4."""
    second_name: float = 0.25
    """What support is worth to a person who has another name already."""
    no_owner: float = 0.2
    """The support of "this name's person is absent". One portrait has 0.5."""
    mistrust: float = 0.01
    """On weak features, the share of faces that the model gets wrong without doubting them."""
    noticed: float = 0.05
    """The model's doubt that is stretched to the limit for a doubtful face."""
    fading: float = 0.35
    """Doubts are raised to a power, which grows as this power of the rarity of hard views."""

    # The rest are not tuned. They are here so that the ablation can take each mechanism out.
    centred: bool = True
    """Whether what all faces have in common is taken from each."""
    copies: bool = True
    """Whether faces that are far closer than one person's photos count once."""
    folders_first: bool = True
    """Whether groups form within folders before they form across them."""
    least_spread: float = 0.05
    """The least share of its variance that averaging leaves to the cosine of two people."""
    moves: int = 2
    """How often views move to their likeliest person."""
    respread: bool = True
    """Whether the spread of one person's cosines is measured again on the groups."""
    one_offs: bool = True
    """Whether a person who resembles those seen once needs a closer match."""
    room: bool = True
    """Whether a person is seldom twice in one photo."""
    folder_prior: bool = True
    """Whether a view is likelier to show the people of its own folder."""
    count_visitors: bool = True
    """Whether the share of visitors is counted in the crawl."""
    rounds: int = 25
    """Of belief propagation between names and people."""
    few_photos: bool = True
    """Whether one or two photos leave a name's owner in doubt."""
    looks: bool = True
    """Whether a group may be another look of a name's owner."""
    together: float = 0.1
    """Each photo that shows two groups together multiplies the odds that they are one person."""
    caution: bool = True
    """Whether weak features draw faces back to their given names."""
    blind: bool = True
    """Whether features that show next to nothing change no name."""


TUNED = Constants()

# The rest are choices of policy, which no score on simulated crawls could make.
RELIABLE = 3.0
"""The separation (`Scale.separation`) from which the model is taken at its word."""
WEAK = 2.4
"""The separation below which the features are reported as weak."""
BLIND = (1.3, 1.9)
"""The separation at which no name is changed, and that from which the model judges the risk.
Features that show next to nothing have about 1.7, since any curve can be cut in two."""
LUCKY = 30.0
"""What chance may add to the separation of a small crawl, times its number of faces."""
STEEPEST = 3.0
"""The highest power to which doubts are raised, however rare hard views are."""
UNRELATED = 0.3
"""Faces with a mean cosine below this are different people in any embedding."""
BEYOND_CHANCE = 4.5
"""Deviations between the two curves, without which the crawl shows no scale."""
FEW = 8
"""Too few dimensions to go by direction alone, or too few people to have a middle."""
DOUBTED = 0.89
"""The most confidence in a face that is hard to read, or beside a better fit for its name."""
UNREADABLE_WEIGHT = 0.05
"""What the photos of an unreadable group count for, in its support."""
COPY_DISTANCE = 0.25
"""Faces are copies within this share of the cosine distance between one person's photos."""
READABLE_SCORE = (0.8, 0.88)
"""A group's mean detector score, from unreadable to readable. Upside-down faces score 0.78."""
FEW_PHOTOS = (0.6, 0.85)
"""The most that one photo, and two, can make a name's owner certain."""
ENOUGH = 3
"""The distinct photos that must agree on a name. A name with fewer is reported."""
LEVEL = 0.6
"""A name stays undecided unless some person has it with this probability."""
RIVAL = 0.6
"""A second person is reported from this share of the owner's photos."""
STRANGERS_NAMED = 0.02
"""The share of new strangers that may get a name, on weak features."""
APART = 1.5
"""Faces are no part of a group that they fit worse than usual by so many deviations."""
STANDING = 1.5
"""How many corrected faces a group's own answer is worth, against those very like them."""
OVERRULING = 1 / 3
"""The share of a sure second look that must be corrected before the rest follows."""

# These bound the work. Larger values would cost time, and change little.
SCALE_FACES, SCALE_PAIRS, QUANTILES = 10_000, 100_000, 2000
"""The samples from which the scale is estimated."""
SAMPLE = 20_000
"""The most faces from which hardness is learnt."""
SAMPLE_EACH = 200
"""The most faces of one person among them."""
NEIGHBOURS = 10
"""Of each face, in the graph."""
CANDIDATES = 3
"""People to try from among a view's neighbours, and as many from its folder."""
NEGLIGIBLE = 1e-7
"""A probability that is not worth storing."""
IDENTICAL = 1 - 1e-6
"""The cosine of equal rows, in single precision."""
