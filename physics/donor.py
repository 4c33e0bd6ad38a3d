"""A skeleton whose physics others borrow."""

from dataclasses import dataclass

from rig.ragdoll import Physics
from rig.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Donor:
    skeleton: Skeleton
    physics: Physics
    source: str  # completes "physics from ..."
