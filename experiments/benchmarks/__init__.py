"""Speed and memory beside the fastest peers. `make bench` writes docs/performance.md."""
