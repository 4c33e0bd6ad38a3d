"""One body's shape taken to another's: armour refitted, and bodies fitted onto a skeleton."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
