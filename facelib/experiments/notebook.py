"""The released address of `experiments.notebook`. It is in a checkout, and not in the wheel."""

from experiments.notebook import Notebook

__all__ = ["Notebook"]
