"""Face and hand channels as shape keys in a model file, for people who go on in the Modding Kit."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
