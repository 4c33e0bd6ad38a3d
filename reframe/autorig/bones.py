"""The bones that an automatic rig weights. Reframing adds the twist bones and the grips."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from reframe.autorig.figure import FoundFigure
from reframe.autorig.solid import VoxelSolid
from rig import Pose, Skeleton
from rig.arrays import FORWARD, UP, Floats, length
from rig.human import HUMAN, SIDES, arm, arm_twists, grip, leg

BONES = tuple(name for name in HUMAN.names if not any(name in (*arm_twists(s), grip(s)) for s in SIDES))
LIMBS = {
    **{f"{side}_leg": leg(side)[:3] for side in SIDES},
    **{f"{side}_arm": arm(side) for side in SIDES},
}
JOINTS = (*(name for limb in LIMBS.values() for name in limb), "head")
"""Those that are found, and that a recipe may set. The others follow from them."""

_SPINE = {"spine": 0.17, "spine1": 0.42, "spine2": 0.68}  # of the way from the hips to the neck


def figure_joints(figure: FoundFigure, given: Mapping[str, Floats]) -> dict[str, Floats]:
    """A knee or an elbow that is not given moves with its limb's ends."""
    found = dict(zip(JOINTS, [*figure.legs.reshape(-1, 3), *figure.arms.reshape(-1, 3), figure.head], strict=True))
    joints = {**found, **given}
    for top, middle, end in LIMBS.values():
        if middle not in given:
            joints[middle] = found[middle] + (joints[top] - found[top] + joints[end] - found[end]) / 2
    return joints


def all_joints(main: Mapping[str, Floats], solid: VoxelSolid) -> dict[str, Floats]:
    joints = dict(main)
    joints["pelvis"] = hips = (main["l_thigh"] + main["r_thigh"]) / 2
    shoulders = (main["l_upperarm_twist"] + main["r_upperarm_twist"]) / 2
    joints["neck"] = neck = shoulders + 0.45 * (main["head"] - shoulders)
    for name, share in _SPINE.items():
        joints[name] = hips + share * (neck - hips)
    for side in SIDES:
        joints[f"{side}_clavicle"] = shoulders + 0.25 * (main[arm(side)[0]] - shoulders)
        ankle = main[f"{side}_foot"]
        foot = solid.points[(solid.points[:, 2] < ankle[2]) & (np.abs(solid.points[:, 0] - ankle[0]) < abs(ankle[0]))]
        ahead = max(float(foot[:, 1].max(initial=ankle[1]) - ankle[1]), 0.03)
        joints[f"{side}_toe0"] = ankle + 0.62 * ahead * FORWARD - 0.75 * ankle[2] * UP
    return {name: joints[name] for name in BONES}


def bone_ends(joints: Mapping[str, Floats]) -> dict[str, Floats]:
    ends = {"head": joints["head"] + 0.7 * max(1 - joints["head"][2], 0.05) * UP}
    lines = [("pelvis", *_SPINE, "neck", "head")]
    for side in SIDES:
        lines += [leg(side), (f"{side}_clavicle", *arm(side))]
        _, elbow, wrist = (joints[name] for name in arm(side))
        ankle, ball = (joints[name] for name in leg(side)[2:])
        ends[f"{side}_hand"] = wrist + 0.5 * (wrist - elbow)
        ends[f"{side}_toe0"] = ball + 0.4 * length(ball - ankle) * FORWARD
    return ends | {upper: joints[lower] for line in lines for upper, lower in pairwise(line)}


def skeleton_at(positions: Floats) -> Skeleton:
    """Of `BONES`, with no turns."""
    above = ([HUMAN.names[up] for up in HUMAN.ancestors(HUMAN.index(name))] for name in BONES)
    parents = [next((BONES.index(name) for name in line if name in BONES), -1) for line in above]
    return Skeleton.from_pose(BONES, np.array(parents), Pose(np.tile(np.eye(3), (len(BONES), 1, 1)), positions))
