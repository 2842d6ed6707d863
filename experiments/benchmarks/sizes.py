"""How large each benchmark is. A name has 100 simulated faces throughout."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sizes:
    small: int
    """Names in the problem that cvxpy can solve."""
    medium: int
    large: int
    scaling: tuple[int, ...]
    """Names at each point of the scaling curve; the last is ten times the first."""
    photos: int
    folders: int | None
    """Folders of photos given to `facelib clean`; None for all."""
    repeats: int
    """Runs of anything that takes about a second or less; the median counts."""
    peer_seconds: float
    """A peer is stopped after this long, which makes its time a lower bound."""


FULL = Sizes(20, 100, 400, (1000, 10_000), 600, None, repeats=7, peer_seconds=25)
QUICK = Sizes(3, 10, 45, (10, 100), 12, 1, repeats=1, peer_seconds=3)
