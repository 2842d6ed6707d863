"""Experiments on the face verifier of Hasan and Pal 2014."""
