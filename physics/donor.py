"""A skeleton whose physics others borrow, and how its bones are found on another."""

import re
from dataclasses import dataclass

from rig.ragdoll import Physics
from rig.skeleton import Skeleton

_NUMBERED = re.compile(r"bip01_(.+?)(?:_\d+)?")


@dataclass(frozen=True, eq=False)
class Donor:
    skeleton: Skeleton
    physics: Physics
    source: str  # completes "physics from ..."


def plain_name(bone: str) -> str:
    """A bone's name as `human_skeleton` spells it. TaleWorlds' FBX of that skeleton calls l_calf bip01_l_calf_2."""
    numbered = _NUMBERED.fullmatch(bone.lower())
    return numbered[1] if numbered else bone.lower()


def bones_by_plain_name(skeleton: Skeleton) -> dict[str, int]:
    """Where two bones have one plain name, the earlier wins."""
    return {plain_name(name): bone for bone, name in reversed(list(enumerate(skeleton.names)))}
