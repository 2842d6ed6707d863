"""Speed and memory beside the fastest peers. `python -m benchmarks` writes docs/performance.md."""
