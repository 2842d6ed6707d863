"""Copies, quality, overlap and the worth of an export, measured against known truth."""
