"""The hit rates that the paper reports, on its own crawl with GIST features."""

import numpy as np
import pandas as pd

# ULR's values at T = 6 to 9 are not transcribed; the one at T = 10 is from the text of Section 5.3.
_ULR = [0.715, 0.809, 0.859, 0.892, 0.916, np.nan, np.nan, np.nan, np.nan, 0.968]

# Table 1 does not state its K, but its ULR row is Table 2's row for 40.
_TABLES_1_AND_2 = {
    ("ORI", 40): [0.548, 0.661, 0.766, 0.837, 0.872, 0.892, 0.898, 0.907, 0.912, 0.914],
    ("CL", 40): [0.634, 0.752, 0.829, 0.858, 0.883, 0.899, 0.916, 0.922, 0.926, 0.928],
    ("MKM", 40): [0.578, 0.717, 0.797, 0.856, 0.882, 0.902, 0.910, 0.918, 0.930, 0.943],
    ("ULR", 5): [0.747, 0.827, 0.868, 0.882, 0.894, 0.894, 0.895, 0.895, 0.896, 0.896],
    ("ULR", 10): [0.735, 0.831, 0.870, 0.886, 0.906, 0.911, 0.919, 0.924, 0.927, 0.928],
    ("ULR", 20): [0.725, 0.828, 0.877, 0.900, 0.920, 0.935, 0.945, 0.950, 0.952, 0.956],
    ("ULR", 40): _ULR,
}

PAPER = pd.DataFrame(
    {"method": method, "K": k, "T": t, "paper": rate}
    for (method, k), rates in _TABLES_1_AND_2.items()
    for t, rate in enumerate(rates, start=1)
).dropna()

RATES = PAPER.set_index(["method", "K", "T"])["paper"].to_dict()
"""The same, by (method, K, T)."""
GAINS = {T: RATES["ULR", 40, T] - RATES["ORI", 40, T] for T in (1, 2, 3, 4, 5, 10)}
"""ULR's gain on ORI at each T for which both are published."""
GAIN, LEVEL = GAINS[1], RATES["ORI", 40, 1]


def published_K(K: int, papers_K: int) -> int:
    """The K of Table 2 that is nearest to ours in proportion, where `papers_K` stands for 40."""
    return min((5, 10, 20, 40), key=lambda k: abs(np.log(k / 40 * papers_K / K)))
