"""Bones, capsules and held handles as line segments that follow their bones."""

from dataclasses import dataclass

import numpy as np

from rig.arrays import FORWARD, Floats, Ints
from rig.human import HUMAN, SIDES, grip
from rig.ragdoll import Capsule
from rig.rotations import frame
from rig.skeleton import Skeleton

_HANDLE = Capsule(np.array([[0, 0, -0.12], [0, 0, 0.55]]), 0.015)


@dataclass(frozen=True, eq=False)
class Wires:
    ends: Floats  # (2 segments, 3), in the model's space at rest
    bones: Ints  # (2 segments,)


def bone_wires(skeleton: Skeleton) -> Wires:
    bones = np.column_stack([skeleton.parents, np.arange(len(skeleton))])[skeleton.parents >= 0].ravel()
    return Wires(skeleton.rest.positions[bones], bones)


def ground_wires(reach: int) -> Wires:
    """A grid of half metres, on the root of a figure that stands still."""
    lines = np.array([[[at, end, 0] for end in (-reach, reach)] for at in np.arange(-reach, reach + 0.1, 0.5)])
    ends = np.concatenate([lines, lines[..., [1, 0, 2]]]).reshape(-1, 3)
    return Wires(ends, np.zeros(len(ends), dtype=int))


def grip_wires(skeleton: Skeleton) -> Wires:
    return capsule_wires(skeleton, {HUMAN.index(grip(side)): _HANDLE for side in SIDES})


def capsule_wires(skeleton: Skeleton, capsules: dict[int, Capsule]) -> Wires:
    rest = skeleton.rest
    cages = [_cage(capsule) @ rest.axes[bone].T + rest.positions[bone] for bone, capsule in capsules.items()]
    return Wires(np.concatenate(cages), np.repeat(list(capsules), len(cages[0])))


def _cage(capsule: Capsule) -> Floats:
    """A ring round each end, and two outlines along the capsule."""
    start, end = capsule.ends
    along, wide, deep = capsule.radius * frame(end - start if (end - start).any() else FORWARD, FORWARD).T
    angles = (np.arange(24) + 0.5) * np.pi / 12
    cosines, sines = np.cos(angles)[:, None], np.sin(angles)[:, None]
    centres = np.where(cosines > 0, end, start)
    loops = np.array(
        [
            *(centre + cosines * wide + sines * deep for centre in (start, end)),
            *(centres + cosines * along + sines * across for across in (wide, deep)),
        ]
    )
    return np.stack([loops, np.roll(loops, 1, axis=1)], axis=2).reshape(-1, 3)
