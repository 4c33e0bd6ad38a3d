"""The exception that the API raises."""

from rig.errors import RacekitError

__all__ = ["RacekitError"]
