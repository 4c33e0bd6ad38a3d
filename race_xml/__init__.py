"""The game's XML: load modules as the engine does, and generate a race's files."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
