"""Settle a doubtful bone map by posing the body under it and under its rivals."""

from dataclasses import replace

from racekit_common import RacekitError
from reframe.human_bones import reframe
from reframe.pose_checks import check_poses
from rig import Body
from rig.humanoid import Humanoid

_OF_THE_MAP = ("four_legs", "backward", "torn", "knees", "soles")  # the other faults are the meshes' own


def chosen_by_posing(body: Body, humanoid: Humanoid) -> Humanoid:
    """The first of the maps that poses soundly, less the doubts whose rivals do not. With none, nothing changes."""
    if not humanoid.rivals or not any(mesh.weights.any() for mesh in body.meshes):
        return humanoid
    sound = [each for each in (humanoid, *humanoid.rivals) if _poses_soundly(body, each)]
    if not sound:
        return humanoid
    winner, *others = sound
    raised, standing = ({role for rival in rivals for role in rival.doubts} for rivals in (humanoid.rivals, others))
    doubts = {role: why for role, why in humanoid.doubts.items() if role in standing or role not in raised}
    return replace(winner, doubts=doubts, rivals=tuple(others))


def _poses_soundly(body: Body, humanoid: Humanoid) -> bool:
    bare = replace(body, meshes=tuple(replace(mesh, morphs=()) for mesh in body.meshes))  # for speed
    try:
        faults = check_poses(reframe(bare, humanoid).body)
    except RacekitError:  # The build says why, of the map that it uses.
        return False
    return not any(fault.kind in _OF_THE_MAP for fault in faults)
