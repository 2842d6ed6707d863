"""Protocols, published numbers and plots behind the notebooks."""
