"""Where the human's 28 joints lie on a body: the rig's own where it has them, and made ones elsewhere."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from rig import Body, Skeleton, weight_table
from rig.arrays import FORWARD, TINY, UP, Bools, Floats, Ints, length, reject, unit
from rig.geometry import interpolate, scatter
from rig.human import HUMAN, HUMAN_HEIGHT, SIDES, TRUNK, arm, arm_twists, leg
from rig.humanoid.roles import Humanoid

_SAMPLES = 1500
"""Points spread over a region, so that a box of eight vertices measures like a dense mesh."""
_LAST_RESORT = 1e-6  # such a weight counts only on a vertex that has no other
Joints = dict[str, Floats]

# The human's proportions, for joints that must be guessed.
_WRIST_ALONG_FOREARM_AND_HAND = 0.6
_WRIST_ALONG_ARM = 0.76
_ANKLE_ALONG_CALF_AND_FOOT = 0.82
_BALL_ALONG_FOOT = 0.68
_CLAVICLE_TOWARD_SHOULDER = 0.25
_REAL_WEIGHT = 0.3  # a bone with no weight above this only marks a place
_SOUGHT, _SLICES, _SLICE_WIDTH = 0.15, 13, 0.04  # of a limb's length: where a wrist is sought, and how finely
_SHIN_LEVEL, _SHIN_POINTS = 0.85, 12  # the shin is measured clear of the foot, on one in so many points


@dataclass(frozen=True, eq=False)
class SkinRegions:
    positions: Floats  # (vertices, 3)
    triangles: Ints
    weights: Floats  # (vertices, 28): each bone's weight, given to the role that owns the bone
    trailing: Floats  # (vertices,): how much of that goes to the pelvis from bones that hang on it, as a skirt's do

    @classmethod
    def of(cls, body: Body, humanoid: Humanoid) -> Self:
        owners = HUMAN.indices([role or "pelvis" for role in humanoid.owners])
        # Automatic weights leak onto a root bone that lies between the feet, which would tie the heels to the pelvis.
        strength = np.where([role is None for role in humanoid.owners] | _on_floor(body, humanoid), _LAST_RESORT, 1)
        tables = (weight_table(owners[m.bones], m.weights * strength[m.bones], len(HUMAN)) for m in body.meshes)
        table = np.concatenate([np.empty((0, len(HUMAN))), *tables])
        hanging = _hanging_on_hips(body, humanoid)
        trailing = np.concatenate([np.empty(0), *(mesh.weight_on(hanging) for mesh in body.meshes)])
        return cls(body.positions, body.triangles, table / np.maximum(table.sum(axis=1, keepdims=True), TINY), trailing)

    def has(self, role: str) -> bool:
        return bool(self.weights[:, HUMAN.index(role)].max(initial=0) > _REAL_WEIGHT)

    def points(self, *roles: str) -> Floats:
        """Points (n, 3) spread evenly over the skin that these roles move most. There may be none."""
        share = self.weights[:, HUMAN.indices(roles)].sum(axis=1)
        triangles = self.triangles[(share > 0.5)[self.triangles].any(axis=1)]
        if not len(triangles):
            return np.empty((0, 3))
        corners, shares = scatter(self.positions, triangles, _SAMPLES)
        return interpolate(self.positions, corners, shares)[interpolate(share[:, None], corners, shares)[:, 0] > 0.5]


def _hanging_on_hips(body: Body, humanoid: Humanoid) -> Ints:
    roles = humanoid.roles.values()
    carriers = {*roles, *(above for bone in roles for above in body.skeleton.ancestors(bone))}
    return np.flatnonzero([owner == "pelvis" and bone not in carriers for bone, owner in enumerate(humanoid.owners)])


def _on_floor(body: Body, humanoid: Humanoid) -> Bools:
    """Which bones belong to the pelvis, yet lie below the knees and carry it."""
    skeleton, roles = body.skeleton, humanoid.roles
    found = np.zeros(len(skeleton), dtype=bool)
    if "l_thigh" in roles and "l_calf" in roles:
        carriers = skeleton.ancestors(roles["l_thigh"])
        heights = skeleton.rest.positions[:, 2]
        found[carriers] = heights[carriers] < heights[roles["l_calf"]]
    found[list(roles.values())] = False
    return found


def own_joints(skeleton: Skeleton, humanoid: Humanoid, skin: SkinRegions) -> Joints:
    """The rig's joints that can serve as the human's."""
    joints = {role: skeleton.rest.positions[bone] for role, bone in humanoid.roles.items()}
    if len(joints) == len(HUMAN):
        return joints
    for side in SIDES:
        # Other rigs put twist bones anywhere, and a toe that moves no skin only marks where the foot ends.
        unfit = [*arm_twists(side), *([] if skin.has(f"{side}_toe0") else [f"{side}_toe0"])]
        joints = {role: joint for role, joint in joints.items() if role not in unfit}
    return joints


def complete_joints(own: Joints, skeleton: Skeleton, humanoid: Humanoid, skin: SkinRegions) -> Floats:
    """All the joints (28, 3), in the human's order. A made grip is only roughly placed."""
    joints = dict(own)
    if "pelvis" not in joints:
        lowest = next(name for name in ("l_thigh", *TRUNK, *joints) if name in joints)
        joints["pelvis"] = _midway(joints, lowest, "r_thigh") if lowest == "l_thigh" else joints[lowest]
    _fill_between(joints, TRUNK)
    for side in SIDES:
        _complete_arm(joints, side, skeleton, humanoid, skin)
        _complete_leg(joints, side, skin)

    everything = np.concatenate([skin.positions, list(joints.values())])
    size = float(np.ptp(everything, axis=0)[2]) / HUMAN_HEIGHT
    for name, parent in zip(HUMAN.names, HUMAN.parents, strict=True):
        if name not in joints:  # a whole limb is missing
            above = HUMAN.names[parent]
            joints[name] = joints[above] + size * (HUMAN.position(name) - HUMAN.position(above))
    return np.array([joints[name] for name in HUMAN.names])


def _midway(joints: Joints, a: str, b: str) -> Floats:
    return (joints[a] + joints.get(b, joints[a])) / 2


def _fill_between(joints: Joints, chain: tuple[str, ...]) -> None:
    """Put a chain's missing joints between its known ones, spaced as the human's are."""
    along = np.cumsum([0, *(length(HUMAN.position(b) - HUMAN.position(a)) for a, b in pairwise(chain))])
    known = [place for place, name in enumerate(chain) if name in joints]
    for low, high in pairwise(known):
        for place in range(low + 1, high):
            share = (along[place] - along[low]) / (along[high] - along[low])
            joints[chain[place]] = (1 - share) * joints[chain[low]] + share * joints[chain[high]]


def _complete_arm(joints: Joints, side: str, skeleton: Skeleton, humanoid: Humanoid, skin: SkinRegions) -> None:
    shoulder, elbow, wrist = arm(side)
    if shoulder not in joints and wrist in joints:  # a hand that floats beside the body
        chest = next(joints[name] for name in ("spine2", "spine1", "spine", "pelvis") if name in joints)
        level = max(chest[2], joints[wrist][2])
        joints[shoulder] = reject((chest + joints[wrist]) / 2, UP) + level * UP
    if shoulder not in joints:
        return
    if elbow not in joints:
        joints.setdefault(wrist, _along_skin(joints[shoulder], skin.points(shoulder), _WRIST_ALONG_ARM))
        _fill_between(joints, (shoulder, elbow, wrist))
    other = arm("l" if side == "r" else "r")[0]
    middle = (
        _midway(joints, shoulder, other)
        if other in joints
        else joints[shoulder] * [0, 1, 1] + joints["pelvis"] * [1, 0, 0]
    )
    joints.setdefault(f"{side}_clavicle", middle + _CLAVICLE_TOWARD_SHOULDER * (joints[shoulder] - middle))
    if wrist not in joints and elbow in joints:
        found = _wrist_from_fingers(side, skeleton, humanoid)
        if found is None:
            found = _narrowest(joints[elbow], skin.points(elbow, wrist), _WRIST_ALONG_FOREARM_AND_HAND)
        joints[wrist] = 2 * joints[elbow] - joints[shoulder] if found is None else found
    upper_twist, lower_twist = arm_twists(side)
    _fill_between(joints, (shoulder, upper_twist, elbow, lower_twist, wrist))


def _along_skin(start: Floats, points: Floats, share: float) -> Floats:
    """So far along a limb of one bone. Where it has no skin, the limb shrinks to its joint."""
    if not len(points):
        return start
    axis = unit(points.mean(axis=0) - start)
    return np.asarray(start + share * ((points - start) @ axis).max() * axis)


def _wrist_from_fingers(side: str, skeleton: Skeleton, humanoid: Humanoid) -> Floats | None:
    """Where the palm's bones start, when the fingers hang on some."""
    owner = f"{side}_hand"
    knuckles = {finger.bones[0] for finger in humanoid.fingers if finger.side == side and not finger.is_thumb}
    palm = [
        bone
        for bone, role in enumerate(humanoid.owners)
        if role == owner
        and humanoid.owners[skeleton.parents[bone]] != owner
        and knuckles.intersection(skeleton.subtree(bone)[1:])
    ]
    return skeleton.rest.positions[palm].mean(axis=0) if palm else None


def _narrowest(start: Floats, points: Floats, expected: float) -> Floats | None:
    """The middle of a limb's skin where it is thinnest, near the expected share of its length from `start`."""
    if not len(points):
        return None
    axis = unit(points.mean(axis=0) - start)
    along = (points - start) @ axis
    across = reject(points - start, axis)
    shares = expected + np.linspace(-_SOUGHT, _SOUGHT, _SLICES)
    nearness = np.exp(-(((along / along.max() - shares[:, None]) / _SLICE_WIDTH) ** 2)) + 1e-9  # (slices, points)
    nearness /= nearness.sum(axis=1, keepdims=True)
    centres = nearness @ across
    girths = (nearness * length(across - centres[:, None])).sum(axis=1)
    best = (girths * (1 + np.abs(shares - expected))).argmin()  # on an even limb, the expected place wins
    return np.asarray(start + shares[best] * along.max() * axis + centres[best])


def _complete_leg(joints: Joints, side: str, skin: SkinRegions) -> None:
    hip, knee, ankle, ball = leg(side)
    if hip not in joints and ankle in joints:  # a foot with no leg
        joints[hip] = reject(joints[ankle], UP) + joints["pelvis"][2] * UP
    if hip not in joints:
        return
    if ankle not in joints and knee not in joints:
        joints[ankle] = _ankle(joints[hip] + UP, joints[hip], skin.points(hip))
    if ankle not in joints and knee in joints:
        joints[ankle] = _ankle(joints[hip], joints[knee], skin.points(knee, ankle, ball))
    _fill_between(joints, (hip, knee, ankle))
    if ball not in joints and ankle in joints:
        size = length(joints[ankle] - joints[knee]) / length(HUMAN.position(ankle) - HUMAN.position(knee))
        joints[ball] = joints[ankle] + size * (HUMAN.position(ball) - HUMAN.position(ankle))
        foot = skin.points(ankle, ball)
        if not len(foot) and not skin.has(knee):  # The leg's one bone has the foot's skin too.
            whole = skin.points(hip)
            foot = whole[whole[:, 2] < joints[ankle][2]]
        if len(foot):
            reach = max(float(((foot - joints[ankle]) @ FORWARD).max()), 0)
            front = foot[(foot - joints[ankle]) @ FORWARD >= min(reach / 2, foot[:, 1].max() - joints[ankle][1])]
            joints[ball] = np.array([front[:, 0].mean(), joints[ankle][1] + _BALL_ALONG_FOOT * reach, foot[:, 2].min()])


def _ankle(hip: Floats, knee: Floats, lower_leg: Floats) -> Floats:
    """In the middle of the shin's skin, a foot's height above the sole."""
    if not len(lower_leg):
        return 2 * knee - hip
    drops = (knee - lower_leg) @ UP
    drop = _ANKLE_ALONG_CALF_AND_FOOT * drops.max()
    shin = lower_leg[np.argsort(np.abs(drops - _SHIN_LEVEL * drop))[: max(len(drops) // _SHIN_POINTS, 1)]].mean(axis=0)
    return np.array([shin[0], shin[1], knee[2] - drop])
