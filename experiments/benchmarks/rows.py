"""The rows of the benchmark, in the page's order: what measures each, and what judges it."""

# By name, so that a row whose imports fail takes no other row with it.
ROWS = {
    "annotator": ("annotator:measure", "annotator:targets"),
    "mining": ("mining:measure", "mining:targets"),
    "srf": ("labels:simulated", "labels:simulated_targets"),
    "faces": ("labels:real", "labels:real_targets"),
    "cvxpy": ("general_solvers:cvxpy", "targets:cvxpy"),
    "ccf": ("solvers:ccf", "targets:ccf"),
    "threads": ("solvers:two_threads", "targets:threads"),
    "machine": ("solvers:machine", "targets:machine"),
    "million": ("scaling:million", "scaling:million_targets"),
    "features": ("photos:features", "targets:features"),
    "full-size": ("full_size:measure", "full_size:targets"),
    "look": ("further_look:further_look", "targets:look"),
    "cleaning": ("scaling:cleaning", "targets:cleaning"),
    "again": ("photos:clean_again", "targets:again"),
    "copies": ("export:copies_and_quality", "targets:copies"),
    "overlap": ("overlap:measure", "overlap:targets"),
    "renames": ("renames:measure", "renames:targets"),
    "review": ("review:latency", "targets:review"),
    "reviewer": ("review:reviewer", "targets:reviewer"),
}
