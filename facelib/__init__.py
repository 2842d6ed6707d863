"""Put the right names on weakly labelled photos. Only the names in ``__all__`` are public."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facelib.clean.labels import clean_labels
    from facelib.refine.estimator import LabelRefiner
    from facelib.refine.graph import knn_graph
    from facelib.refine.solve import refine_labels

__version__ = "1.0.0"
__all__ = ["LabelRefiner", "clean_labels", "knn_graph", "refine_labels"]

# Imported on first use: commands and worker processes should not wait for numba or scikit-learn.
_HOMES = {
    "LabelRefiner": "facelib.refine.estimator",
    "clean_labels": "facelib.clean.labels",
    "knn_graph": "facelib.refine.graph",
    "refine_labels": "facelib.refine.solve",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'facelib' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
