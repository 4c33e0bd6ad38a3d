"""Put any humanoid on the human skeleton's 28 names, order and axes."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
