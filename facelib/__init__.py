"""Put the right names on weakly labelled photos. Only the names in ``__all__`` are public."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facelib.biography.subject import find_subject
    from facelib.clean.labels import clean_labels
    from facelib.gallery.find import find_faces
    from facelib.gallery.gallery import Gallery, clean_photos, open_gallery
    from facelib.refine.estimator import LabelRefiner
    from facelib.refine.graph import knn_graph
    from facelib.refine.solve import refine_labels
    from facelib.wikimedia.collect import collect

__version__ = "1.2.0"
__all__ = [
    "Gallery",
    "LabelRefiner",
    "clean_labels",
    "clean_photos",
    "collect",
    "find_faces",
    "find_subject",
    "knn_graph",
    "open_gallery",
    "refine_labels",
]

# Imported on first use: commands and worker processes should not wait for numba or scikit-learn.
_HOMES = {
    "Gallery": "facelib.gallery.gallery",
    "LabelRefiner": "facelib.refine.estimator",
    "clean_labels": "facelib.clean.labels",
    "clean_photos": "facelib.gallery.gallery",
    "collect": "facelib.wikimedia.collect",
    "find_faces": "facelib.gallery.find",
    "find_subject": "facelib.biography.subject",
    "knn_graph": "facelib.refine.graph",
    "open_gallery": "facelib.gallery.gallery",
    "refine_labels": "facelib.refine.solve",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'facelib' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
