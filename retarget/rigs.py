"""A humanoid, measured for retargeting."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from retarget.soles import Sole, guessed_ball
from rig import Body, Clip, Pose, Skeleton, by_mesh, weight_table
from rig.arrays import Bools, Floats, apply, compose, length
from rig.human import HUMAN, SIDES, TRUNK, arm, arm_twists, grip, has_human_bones, leg
from rig.humanoid import Hand, Humanoid, lies_on_tail
from rig.rotations import to_matrix

_STANDS_ON_ZERO = (-0.05, 0.15)  # a bare skeleton's lowest joint, in leg lengths, when its ground is z = 0
_BACK_POINTS = 1000
_SAME_GROUND = 0.1  # leg lengths


@dataclass(frozen=True, eq=False)
class Extremity:
    """A head, or a forearm with its hand. Few clips bring one near the ground, so its skin is weighed on request."""

    bones: list[int]
    radius: float  # all of it is this near to one of their joints
    weigh: Callable[[], Sole]

    @cached_property
    def points(self) -> Sole:
        return self.weigh()

    def nears(self, pose: Pose, floor: Floats) -> Bools:
        return np.asarray(pose.positions[:, self.bones, 2].min(axis=1) - self.radius < floor)


@dataclass(frozen=True, eq=False)
class RetargetRig:
    """Points and poses here are upright: the body's own space, turned by `humanoid.upright`."""

    body: Body
    humanoid: Humanoid
    hands: tuple[Hand, ...] = ()  # without these, a hand is aimed as its forearm is
    made_joints: Mapping[str, Floats] = field(default_factory=dict)  # ankles and wrists that have no bone
    stands_on_zero: bool = False  # the ground is z = 0 wherever the bind pose has its soles, as in the game

    @property
    def skeleton(self) -> Skeleton:
        return self.body.skeleton

    @property
    def roles(self) -> Mapping[str, int]:
        return self.humanoid.roles

    @cached_property
    def rest(self) -> Pose:
        return self._upright(self.skeleton.rest)

    def poses(self, clip: Clip) -> Pose:
        return self._upright(clip.poses(self.skeleton))

    def joined_poses(self, clips: Sequence[Clip], fingers: bool = False) -> Pose:
        """The clips' poses end to end. Fingers are over half of most rigs' bones: unless asked for, they are zeros."""
        skeleton, frames = self.skeleton, sum(map(len, clips))
        bones = [bone for bone in range(len(skeleton)) if fingers or bone not in self.finger_bones]
        used = slice(None) if len(bones) == len(skeleton) else bones
        keys, origins = np.empty((frames, len(bones), 4), order="F"), np.empty((frames, len(bones), 3), order="F")
        np.concatenate([clip.rotations[:, used] for clip in clips], out=keys)
        np.concatenate([clip.origins[:, used] for clip in clips], out=origins)
        shape, upright = (frames, len(skeleton), 3), Pose(self.humanoid.upright, np.zeros(3))
        pose = Pose(np.zeros((*shape, 3), order="F"), np.zeros(shape, order="F"))
        for place, bone in enumerate(bones):
            above = upright if skeleton.parents[bone] < 0 else pose[:, skeleton.parents[bone]]
            pose.axes[:, bone] = compose(above.axes, to_matrix(keys[:, place]))
            pose.positions[:, bone] = above.positions + apply(above.axes, origins[:, place])
        return pose

    @cached_property
    def finger_bones(self) -> set[int]:
        """But for a finger that plays a role, as the grip."""
        trees = ({*self.skeleton.subtree(finger.bones[0])} for finger in self.humanoid.fingers)
        return {bone for tree in trees if tree.isdisjoint(self.roles.values()) for bone in tree}

    def _upright(self, pose: Pose) -> Pose:
        turn = self.humanoid.upright
        return pose if np.array_equal(turn, np.eye(3)) else turned_pose(pose, turn)

    @cached_property
    def joints(self) -> dict[str, Floats]:
        """Where each role's joint is at rest."""
        return {**self.made_joints, **{role: self.rest.positions[bone] for role, bone in self.roles.items()}}

    def bearer(self, role: str) -> int:
        """The bone that plays a role or, with none, the nearest role above it."""
        if role in self.roles:
            return self.roles[role]
        chain = (HUMAN.names[bone] for bone in [HUMAN.index(role), *HUMAN.ancestors(HUMAN.index(role))])
        return next((self.roles[name] for name in chain if name in self.roles), min(self.roles.values()))

    def follow(self, pose: Pose, bone: int, point: Floats) -> Floats:
        """Where a point that is fixed to a bone goes: (frames, 3)."""
        local = (point - self.rest.positions[bone]) @ self.rest.axes[bone]
        return pose.positions[:, bone] + apply(pose.axes[:, bone], local)

    def path(self, pose: Pose, role: str) -> Floats:
        """Where a joint goes: (frames, 3)."""
        if role in self.roles:
            return pose.positions[:, self.roles[role]].copy("K")
        return self.follow(pose, self.bearer(role), self.joints[role])

    def turn(self, pose: Pose, bone: int) -> Floats:
        """A bone's turn from rest: (frames, 3, 3)."""
        return compose(pose.axes[:, bone], self.rest.axes[bone].T)

    def hand(self, side: str) -> Hand | None:
        return next((hand for hand in self.hands if hand.side == side), None)

    def has_limb(self, roles: tuple[str, ...]) -> bool:
        """Whether a two-bone limb is there to bend."""
        if not (all(role in self.roles for role in roles[:2]) and roles[2] in self.joints):
            return False
        return bool(length(np.diff([self.joints[role] for role in roles[:3]], axis=0)).min() > 1e-6 * self.size)

    @cached_property
    def has_legs(self) -> bool:
        """Legs that were made up for a legless body move no skin, and don't count."""
        if not all(role in self.joints for side in SIDES for role in leg(side)[:3:2]):
            return False
        return not self.is_skinned or all(self._share_of(leg(side)).any() for side in SIDES)

    @cached_property
    def lies_on_tail(self) -> bool:
        """Whether it is a race's body with its tail on the leg bones."""
        return has_human_bones(self.skeleton) and lies_on_tail(self.body)

    @cached_property
    def is_skinned(self) -> bool:
        return any(mesh.weights.any() for mesh in self.body.meshes)

    @cached_property
    def size(self) -> float:
        """The diagonal of a box around its joints."""
        return float(length(np.ptp(list(self.joints.values()), axis=0)))

    @cached_property
    def leg_length(self) -> float:
        return self._limb_length([leg(side)[:3] for side in SIDES])

    @cached_property
    def arm_length(self) -> float:
        return self._limb_length([arm(side) for side in SIDES])

    def _limb_length(self, limbs: list[tuple[str, str, str]]) -> float:
        chains = ([self.joints[role] for role in limb if role in self.joints] for limb in limbs)
        return float(np.mean([length(np.diff(chain, axis=0)).sum() for chain in chains]))

    @cached_property
    def skin(self) -> Floats:
        """All vertices at rest: (vertices, 3)."""
        return np.asarray(self.body.positions @ self.humanoid.upright.T)

    def _share_of(self, roles: tuple[str, ...]) -> Floats:
        owned = np.array([owner in roles for owner in self.humanoid.owners])
        return np.concatenate([(mesh.weights * owned[mesh.bones]).sum(axis=1) for mesh in self.body.meshes])

    @cached_property
    def soles(self) -> tuple[Sole, ...]:
        """Left and right, or none on a body with no legs."""
        return tuple(self._skin_sole(side) or self._bare_sole(side) for side in SIDES) if self.has_legs else ()

    def _skin_sole(self, side: str) -> Sole | None:
        if not self.is_skinned:
            return None
        under_ankle = self.skin[:, 2] < self.joints[f"{side}_foot"][2]
        return self._points((self._share_of(leg(side)[2:]) > 0.5) | (under_ankle & (self._share_of(leg(side)) > 0.5)))

    @cached_property
    def back(self) -> Sole | None:
        """What it lies on: the skin of its trunk, without a tail, a head or a long robe."""
        if not (self.is_skinned and self.has_legs):
            return None
        bones = np.array([self.roles[role] for role in TRUNK[:4] if role in self.roles])
        chosen = np.concatenate([mesh.weight_on(bones) for mesh in self.body.meshes]) > 0.5
        chosen &= self.skin[:, 2] > self.joints["l_thigh"][2] - self.leg_length / 4
        chosen &= np.cumsum(chosen) % (1 + chosen.sum() // _BACK_POINTS) == 0
        points = self._points(chosen)
        return points and points.outline

    @cached_property
    def extremities(self) -> dict[str, Extremity]:
        """By the role of the head or the hand. With no skin, its joint and its grip stand for it."""
        parts: dict[str, tuple[str, ...]] = {"head": ("head",)} if "head" in self.roles else {}
        for side in SIDES:
            shoulder, elbow, wrist = arm(side)
            if shoulder in self.roles and wrist in self.joints:
                below = (elbow, arm_twists(side)[1], wrist, grip(side))
                parts[wrist] = below if elbow in self.roles else (shoulder, *below)
        return {end: found for end, roles in parts.items() if (found := self._extremity(end, roles))}

    def _extremity(self, end: str, roles: tuple[str, ...]) -> Extremity | None:
        bones = sorted({self.bearer(roles[0]), self.bearer(end)})
        if self.is_skinned:
            chosen = self._share_of(roles) > 0.5
            if end == "head":  # long hair and beards are left to hang
                chosen &= self.skin[:, 2] > self.joints.get("neck", self.joints[end])[2]
            points, weigh = self.skin[chosen], partial(self._weighed, chosen)
        else:
            points = np.array([self.joints[end], *(hand.grip for hand in self.hands if arm(hand.side)[2] == end)])
            weigh = partial(Sole.of, points, np.eye(len(self.skeleton))[[self.bearer(end)] * len(points)], self.rest)
        if not len(points):
            return None
        radius = length(points[:, None] - self.rest.positions[bones]).min(axis=1).max()
        return Extremity(bones, float(radius), weigh)

    def _points(self, chosen: Bools) -> Sole | None:
        return self._weighed(chosen) if chosen.any() else None

    def _weighed(self, chosen: Bools) -> Sole:
        meshes = self.body.meshes
        masks = by_mesh(chosen, meshes)
        count = len(self.skeleton)
        tables = [weight_table(m.bones[mask], m.weights[mask], count) for m, mask in zip(meshes, masks, strict=True)]
        return Sole.of(self.skin[chosen], np.concatenate(tables), self.rest)

    def _bare_sole(self, side: str) -> Sole:
        _, _, foot, toe = leg(side)
        ankle = self.joints[foot]
        ball = self.joints.get(toe, guessed_ball(ankle, self.leg_length))
        low, high = _STANDS_ON_ZERO
        level = 0.0 if low < ball[2] / self.leg_length < high else float(min(ball[2], ankle[2]))
        return Sole.bare(ankle, ball, level, self.bearer(foot), self.bearer(toe), self.rest)

    @cached_property
    def sole_level(self) -> float:
        """The height of what the bind pose stands on."""
        if self.soles:
            return min(sole.level for sole in self.soles)
        return float(self.skin[:, 2].min() if self.is_skinned else self.rest.positions[:, 2].min())

    @cached_property
    def ankle_heights(self) -> Floats:
        """Left and right, each over its own sole."""
        return np.array([self.joints[f"{s}_foot"][2] - sole.level for s, sole in zip(SIDES, self.soles, strict=True)])

    @property
    def ground(self) -> float:
        """The height that clips made for it stand on."""
        return 0.0 if self.stands_on_zero or not self.is_skinned else self.sole_level

    def ground_under(self, lowest: Floats) -> Floats:
        """The ground of its own clips, from the lowest that their soles go.

        It is where the bind pose stands, unless that pose hangs from the origin and the clip does not.
        """
        if self.stands_on_zero:
            return np.zeros_like(lowest)
        is_lifted = np.abs(lowest) + _SAME_GROUND * self.leg_length < np.abs(lowest - self.sole_level)
        return np.where(is_lifted, 0.0, self.sole_level)


def turned_pose(pose: Pose, turn: Floats) -> Pose:
    return Pose(compose(turn, pose.axes), apply(turn[None], pose.positions))


def size_ratio(source: RetargetRig, target: RetargetRig) -> float:
    """What travel is multiplied by: leg lengths, since pelvis heights change with a crouch."""
    if source.has_legs and target.has_legs:
        return target.leg_length / source.leg_length
    if source.is_skinned and target.is_skinned:
        return float(np.ptp(target.skin[:, 2]) / np.ptp(source.skin[:, 2]))
    return target.size / source.size
