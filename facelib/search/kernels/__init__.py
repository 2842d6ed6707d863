"""Tuned code that makes `nearest` fast."""
