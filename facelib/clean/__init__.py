"""Label refinement that can answer "nobody listed". Arrays only."""
