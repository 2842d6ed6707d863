"""Data sets, simulated label noise and the Wikimedia client."""
