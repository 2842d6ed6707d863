"""Label refinement on arrays (Wang, Hoi and He, 2011).

With the paper open, read `graph` (Eq. 1), `problem` (Eq. 2 to 9), `mga` (Algorithm 1), `cda`
(Algorithm 2) and `projection` (Eq. 20 to 24); `solve` runs them, and `paper` stops as the paper
did. The other modules are ours, and `relabel` opens the model that learns a metric.
"""
