"""A delivered body, posed as the human's clips would pose it."""

from collections.abc import Sequence
from dataclasses import replace

from audit.decoded.fit import body_of
from audit.decoded.meshes import MeshAsset
from audit.decoded.skeletons import SkeletonAsset
from racekit_common import cached
from reframe import PoseFault, check_poses
from rig import Body
from rig.human import HUMAN

_OWN_AXES = 45  # degrees between an arm bone's X axis and its limb; such a rig is made for clips of its own


def pose_faults(skeleton: SkeletonAsset | None, meshes: Sequence[MeshAsset]) -> list[PoseFault]:
    """With no skeleton, on the human's. The human's poses say nothing of a skeleton that is unlike his."""
    if skeleton and (skeleton.humanoid is None or max(skeleton.arm_axis_errors().values()) > _OWN_AXES):
        return []
    # Other rules report a part that is not sound. Without it, the body would seem to lack a hand.
    sound = all(mesh.is_placeholder or len(mesh.meshes) == len(mesh.nearest) for mesh in meshes)
    body = body_of(skeleton, meshes) if sound else None
    if body is None:
        return []
    extra = (f"bone {number}" for number in range(len(HUMAN), len(body.skeleton)))
    return cached(check_poses, Body(replace(body.skeleton, names=(*HUMAN.names, *extra)), body.meshes))
