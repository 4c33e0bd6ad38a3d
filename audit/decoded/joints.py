"""A trunk's joints beside its bones' axes."""

import numpy as np

from audit.decoded.skeletons import SkeletonAsset
from physics import has_human_axes
from rig.human import TRUNK
from rig.names import plain_bone_name
from rig.rotations import to_matrix


def strained_joints(asset: SkeletonAsset) -> list[str]:
    """A cone's centre is its frame's X. Limbs are left out, since knees and elbows lean theirs on purpose."""
    skeleton, faults = asset.skeleton, {}
    if skeleton is None or asset.physics is None or any(True for _ in asset.bad_joint_frames()):
        return []
    for joint in asset.physics.joints:
        bone = plain_bone_name(joint.child)
        if joint.kind == "d6" and bone in TRUNK and bone in skeleton.by_plain_name and has_human_axes(skeleton, bone):
            off, limit = np.degrees([np.arccos(np.clip(to_matrix(joint.rotation)[0, 0], -1, 1)), max(joint.swing)])
            if round(off) > round(limit):
                faults[f"{joint.child} rests {off:.0f}° from the centre of a joint that allows {limit:.0f}°"] = (
                    limit - off
                )
    return sorted(faults, key=faults.__getitem__)
