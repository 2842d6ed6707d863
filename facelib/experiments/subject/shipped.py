"""The released address of `python -m experiments.subject.shipped`, in a checkout."""

import runpy

if __name__ == "__main__":
    runpy.run_module("experiments.subject.shipped", run_name="__main__")
