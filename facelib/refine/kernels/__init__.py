"""Tuned code that makes `sparse_cda` and the certificate fast. The paper needs none of it."""
