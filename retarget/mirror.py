"""A clip as a mirror shows it."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from retarget.rest_pose import model_rig
from retarget.rigs import RetargetRig
from retarget.solve import SourceClip
from rig import Body
from rig.human import SIDES, grip

_POINT = np.array([-1.0, 1.0, 1.0])
_QUATERNION = np.array([1.0, 1.0, -1.0, -1.0])
_OTHER_SIDE = {"l": "r", "r": "l"}


def mirrored(motion: SourceClip) -> SourceClip:
    """The rig is mirrored with its keys, so it need not be symmetric, and no bone needs a twin."""
    clip = motion.clip
    clip = replace(clip, rotations=clip.rotations * _QUATERNION, origins=clip.origins * _POINT)
    return replace(motion, clip=clip, rig=_mirrored_rig(motion.rig))


@lru_cache(maxsize=4)
def _mirrored_rig(rig: RetargetRig) -> RetargetRig:
    old, humanoid, mirror = rig.skeleton, rig.humanoid, np.diag(_POINT)
    skeleton = replace(old, rotations=old.rotations * _QUATERNION, origins=old.origins * _POINT)
    body = Body(skeleton, tuple(mesh.transformed(mirror, np.zeros(3)) for mesh in rig.body.meshes))
    # The left grip is made for shields, so neither can stand for the other. Each follows its hand.
    hands = {grip(side): f"{side}_hand" for side in SIDES}
    humanoid = replace(
        humanoid,
        roles={_twin(role): bone for role, bone in humanoid.roles.items() if role not in hands},
        owners=tuple(owner and _twin(hands.get(owner, owner)) for owner in humanoid.owners),
        upright=mirror @ humanoid.upright @ mirror,
        fingers=tuple(replace(finger, side=_OTHER_SIDE[finger.side]) for finger in humanoid.fingers),
    )
    return replace(model_rig(body, humanoid), stands_on_zero=rig.stands_on_zero)


def _twin(role: str) -> str:
    side, _, part = role.partition("_")
    return f"{_OTHER_SIDE[side]}_{part}" if side in SIDES else role
