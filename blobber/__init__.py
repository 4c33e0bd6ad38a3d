"""The Blobber body contract, its checks, and a generator of bodies that keep it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
