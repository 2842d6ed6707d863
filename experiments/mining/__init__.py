"""Dumps to mine, simulated or made of real pages, and what is measured on them."""
