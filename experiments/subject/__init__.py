"""The experiments on finding the subject of a biography (Hasan and Pal 2014)."""
