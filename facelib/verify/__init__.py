"""The pose-aware face verifier (Hasan and Pal 2014)."""
