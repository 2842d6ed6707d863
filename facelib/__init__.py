"""Put the right names on weakly labelled photos. The public names are in ``__init__.pyi``."""

import lazy_loader

__version__ = "1.2.0"

# Imported on first use: commands and worker processes should not wait for numba or scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
