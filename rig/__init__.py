"""Skeletons, meshes and clips, in the engine's space: metres, +Z up, facing +Y, left at -X."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
