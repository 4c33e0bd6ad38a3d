"""Forward kinematics: the source's turns, on the target's bones."""

import numpy as np

from retarget.plan import Plan
from rig.arrays import TINY, Floats, apply, length, unit
from rig.human import SIDES, arm, arm_twists
from rig.rotations import about, slerp, to_matrix, to_quaternion
from rig.skeleton import Pose

# A wrist's roll, and how much of it the forearm shares. That fades out where +180° meets -180°, so it can't jump.
_ROLLS = np.radians([-180, -130, 130, 180])
_SHARED_ROLLS = np.radians([0, -130, 130, 0])
_ON_FOREARM = 0.25  # how far a twist bone may be from the line of the forearm, in forearm lengths


def carry_turns(plan: Plan, source: Pose) -> Pose:
    """The target with every bone turned as its source is, and its pelvis still at rest."""
    rest, hierarchy = plan.target.rest, plan.hierarchy
    axes = source.axes[:, plan.sources] @ plan.corrections
    still = sorted(set(range(len(rest.axes))) - set(hierarchy.moving))
    axes[:, still] = rest.axes[still]
    for bone, link in plan.links.items():
        if link.share:
            ends = [link.source, link.toward]
            low, high = to_quaternion(source.axes[:, ends] @ plan.neutral[ends].mT).swapaxes(0, 1)
            axes[:, bone] = to_matrix(slerp(low, high, link.share)) @ rest.axes[bone]
    for side in SIDES:
        _share_roll(plan, axes, side)

    positions = np.repeat(rest.positions[None], len(axes), axis=0)
    for bone, carrier in hierarchy.carriers.items():
        offset = (rest.positions[bone] - rest.positions[carrier]) @ rest.axes[carrier]
        positions[:, bone] = positions[:, carrier] + apply(axes[:, carrier], offset)
    return Pose(axes, positions)


def _share_roll(plan: Plan, axes: Floats, side: str) -> None:
    """Give the wrist's roll to forearm twist bones that the source lacks, or the skin pinches at the wrist."""
    target = plan.target
    if not all(role in target.roles for role in arm(side)[1:]):
        return
    elbow, wrist = (target.roles[role] for role in arm(side)[1:])
    rest = target.rest
    forearm = rest.positions[wrist] - rest.positions[elbow]
    shares = _twist_bones(plan, side, elbow, forearm)
    if not shares:
        return
    forearm_turn = axes[:, elbow] @ rest.axes[elbow].T
    relative = to_quaternion(forearm_turn.mT @ axes[:, wrist] @ rest.axes[wrist].T)
    roll = np.interp(2 * np.arctan2(relative[:, 1:] @ unit(forearm), relative[:, 0]), _ROLLS, _SHARED_ROLLS)
    for bone, share in shares.items():
        axes[:, bone] = forearm_turn @ to_matrix(about(forearm, share * roll)) @ rest.axes[bone]


def _twist_bones(plan: Plan, side: str, elbow: int, forearm: Floats) -> dict[int, float]:
    """The bones along the forearm that only follow it, each with how far along it lies."""
    target = plan.target
    owners = (arm(side)[1], arm_twists(side)[1])
    shares = {}
    for bone in plan.hierarchy.carried_by(elbow)[1:]:
        if target.humanoid.owners[bone] in owners and plan.links[bone].source == plan.links[elbow].source:
            offset = target.rest.positions[bone] - target.rest.positions[elbow]
            along = float(offset @ forearm) / max(float(forearm @ forearm), TINY)
            if 0.1 < along < 1.05 and length(offset - along * forearm) < _ON_FOREARM * length(forearm):
                shares[bone] = along
    return shares
