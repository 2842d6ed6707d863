"""Nearest neighbours and voting, on arrays only."""
