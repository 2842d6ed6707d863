"""Unsupervised label refinement (Wang, Hoi and He 2011), on arrays only."""
