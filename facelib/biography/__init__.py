"""Finding a biography's subject among the faces on its page (Hasan and Pal 2014)."""
