"""Two papers' systems for naming faces from weak labels. ``__init__.pyi`` has the public names."""

import lazy_loader

__version__ = "2.0.0"

# Imported on first use: commands and worker processes should not wait for numba or scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
