"""Experiments on our extension of the refinement, which learns a metric."""
