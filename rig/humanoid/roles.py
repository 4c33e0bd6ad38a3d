"""Which of a rig's bones plays which of the human's roles."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from rig import Skeleton
from rig.arrays import Floats
from rig.human import HUMAN


@dataclass(frozen=True)
class Finger:
    side: str  # "l" or "r"
    bones: tuple[int, ...]  # from the knuckle out, without a metacarpal; the last may be an unweighted tip
    is_thumb: bool


@dataclass(frozen=True, eq=False)
class Humanoid:
    """Roles are the human's bone names, and numbers index the rig's own skeleton."""

    roles: Mapping[str, int]  # a role that no bone plays is absent
    owners: tuple[str | None, ...]  # for each bone, the role that its skin follows; None for a held prop
    upright: Floats  # (3, 3), the rotation that stands the rig along +Z, facing +Y
    fingers: tuple[Finger, ...] = ()  # on each hand, from the thumb to the little finger
    jaw: int | None = None
    eyes: tuple[int, ...] = ()
    doubts: Mapping[str, str] = field(default_factory=dict)  # role -> why its bone is only a guess
    rivals: tuple["Humanoid", ...] = ()  # other maps that may be the true one, each with the doubts that it raises


def game_humanoid(skeleton: Skeleton = HUMAN) -> Humanoid:
    """The map of a skeleton whose first bones are the human's. Any others follow their nearest such ancestor."""
    owners = list(HUMAN.names)
    for parent in skeleton.parents[len(HUMAN) :]:
        owners.append(owners[max(parent, 0)])
    return Humanoid({name: bone for bone, name in enumerate(HUMAN.names)}, tuple(owners), np.eye(3))
