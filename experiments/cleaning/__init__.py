"""How well the cleaner does, on simulated and real crawls, beside its peers."""
