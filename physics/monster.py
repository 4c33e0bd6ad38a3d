"""A Monster's heights, reach and body capsule, measured on the model."""

from dataclasses import dataclass

import numpy as np

from rig import Body, Pose, skin
from rig.arrays import Floats, length, reject, unit
from rig.geometry import interpolate, scatter
from rig.human import HUMAN, HUMAN_HEIGHT, SIDES, TRUNK, arm, arm_twists, grip, stance_pose
from rig.humanoid import HeadShape, measure_head

Vector = tuple[float, float, float]

# Native's human, whose proportions the measures keep.
_EYE_HEIGHT, _CROUCH_EYE_HEIGHT, _MOUNTED_EYE_HEIGHT = 1.70, 1.10, 0.75
_EYE_OFFSET = np.array([0.13, 0.1, 0.0])
_CAMERA_OVER_EYE = 0.136 / 0.13
_ARM_LENGTH, _SHOULDER_TO_WRIST = 0.9, 0.556
_CAPSULE_RADIUS, _CAPSULE_BOTTOM, _CAPSULE_TOP = 0.37, 0.43, 1.92
_WEIGHT = 80


_SKIN_POINTS, _FEWEST_POINTS = 6000, 200
_SIDE_OVER_TYPICAL = 2.2
_HUMP_OVER_EYE = 1.35  # the most; anything higher is a wing or a banner
_LEAST = 0.05  # metres; a serpent's pelvis may lie on the ground
_HEAD = HUMAN.index("head")
_TORSO = HUMAN.indices([*TRUNK[:-1], *(f"{side}_clavicle" for side in SIDES)])
_ARMS = HUMAN.indices([name for side in SIDES for name in (*arm(side), *arm_twists(side), grip(side))])


@dataclass(frozen=True)
class MonsterMeasures:
    """At scale 1: the game scales them, and the weight by the cube. Fields are named as the Monster's attributes."""

    standing_eye_height: float
    crouch_eye_height: float
    mounted_eye_height: float
    standing_chest_height: float
    standing_pelvis_height: float
    eye_offset_wrt_head: Vector  # along the head bone's axes, which point up, forward and left
    first_person_camera_offset_wrt_head: Vector
    arm_length: float
    weight: int
    capsule_radius: float
    capsule_top: float  # the heights of the centres of its two ends
    capsule_bottom: float

    def attributes(self) -> dict[str, str]:
        return {name: _text(value) for name, value in vars(self).items() if not name.startswith("capsule_")}

    def capsules(self) -> dict[str, dict[str, str]]:
        """The elements of `<Capsules>` with their attributes. The two are alike, as the human's are."""
        ends = {"pos1": _text((0.0, 0.0, self.capsule_top)), "pos2": _text((0.0, 0.0, self.capsule_bottom))}
        return {
            tag: {"radius": _text(self.capsule_radius), **ends} for tag in ("body_capsule", "crouched_body_capsule")
        }


def measure_monster(body: Body, eye: Floats | None = None) -> MonsterMeasures:
    """Measure a body whose first 28 bones are the human's, as it stands under the human's rest rotations.

    `eye` is the point between the eyes in the bind pose, where the rig tells it.
    """
    rest, stance = body.skeleton.rest, stance_pose(body.skeleton)
    corners, shares = scatter(body.positions, body.triangles, _SKIN_POINTS)
    weights = interpolate(body.weights, corners, shares)
    points = skin(interpolate(body.positions, corners, shares), weights, rest, stance)
    head = _head(body, stance, eye)
    eye_height = max(float(head.eye[2]), _LEAST)
    tallness = eye_height / _EYE_HEIGHT
    off_head_and_arms = weights[:, [_HEAD, *_ARMS]].sum(axis=1) < 0.5
    back = min(float(points[off_head_and_arms, 2].max(initial=0)), _HUMP_OVER_EYE * eye_height)
    height = max(head.crown, eye_height, back) / HUMAN_HEIGHT

    radius = max(_CAPSULE_RADIUS * tallness, _half_breadth(points, weights, stance))
    top, bottom = _CAPSULE_TOP * height - radius, _CAPSULE_BOTTOM * height + radius
    if top < bottom + _LEAST:  # Too broad for a capsule of that height: all but a ball, and not in the ground.
        bottom = max((top + bottom - _LEAST) / 2, radius)
        top = bottom + _LEAST
    x, y, z = ((head.eye - stance.positions[_HEAD]) @ stance.axes[_HEAD]).tolist()
    arms = stance.positions[[HUMAN.indices(arm(side)) for side in SIDES]]
    reach = float(length(arms[:, 2] - arms[:, 0]).mean())
    return MonsterMeasures(
        standing_eye_height=eye_height,
        crouch_eye_height=_CROUCH_EYE_HEIGHT * tallness,
        mounted_eye_height=_MOUNTED_EYE_HEIGHT * tallness,
        standing_chest_height=max(float(stance.positions[HUMAN.index("spine2"), 2]), _LEAST),
        standing_pelvis_height=max(float(stance.positions[HUMAN.index("pelvis"), 2]), _LEAST),
        eye_offset_wrt_head=(x, y, z),
        first_person_camera_offset_wrt_head=(x * _CAMERA_OVER_EYE, y, z),
        arm_length=max(_ARM_LENGTH * reach / _SHOULDER_TO_WRIST, _LEAST),
        weight=max(round(_WEIGHT * tallness), 1),
        capsule_radius=radius,
        capsule_top=top,
        capsule_bottom=bottom,
    )


def _head(body: Body, stance: Pose, eye: Floats | None) -> HeadShape:
    """The head in the stance. It is measured as the artist posed it, which is upright, and then moved as one piece."""
    rest = body.skeleton.rest
    joint, axes = rest.positions[_HEAD], rest.axes[_HEAD]
    points = _skin_where(body, body.weights[:, _HEAD] - 0.4)
    if len(points) < _FEWEST_POINTS:  # No skin follows the head: take what lies above the neck.
        points = _skin_where(body, body.positions[:, 2] - rest.positions[HUMAN.index("neck"), 2])
    if len(points) >= _FEWEST_POINTS:
        head = measure_head(points, joint, eye)
    else:
        place = joint + axes @ _EYE_OFFSET * joint[2] / HUMAN.position("head")[2] if eye is None else eye
        head = HeadShape(place, place[2] * HUMAN_HEIGHT / _EYE_HEIGHT)
    moved = stance.positions[_HEAD] + stance.axes[_HEAD] @ axes.T @ (head.eye - joint)
    return HeadShape(moved, head.crown + float(moved[2] - head.eye[2]))


def _skin_where(body: Body, values: Floats) -> Floats:
    """Points spread over the skin where a value of the vertices is above 0."""
    triangles = body.triangles[(values > 0)[body.triangles].any(axis=1)]
    if not len(triangles):
        return np.empty((0, 3))
    found = interpolate(np.column_stack([body.positions, values]), *scatter(body.positions, triangles, _SKIN_POINTS))
    return found[found[:, 3] > 0, :3]


def _half_breadth(points: Floats, weights: Floats, stance: Pose) -> float:
    """Half the width over the torso and the shoulders. The rest of the arms hang out sideways in the stance."""
    torso = np.abs(points[weights[:, _TORSO].sum(axis=1) > 0.5, 0])
    # Wings and a second pair of arms follow the torso too. Its own sides are not far beyond most of its skin.
    breadths = [min(torso.max(), _SIDE_OVER_TYPICAL * np.quantile(torso, 0.35))] if len(torso) else []
    for side in SIDES:
        shoulder, elbow, _ = HUMAN.indices(arm(side))
        joint = stance.positions[shoulder]
        around = reject(points[weights[:, shoulder] > 0.5] - joint, unit(stance.positions[elbow] - joint))
        if len(around):
            breadths.append(abs(joint[0]) + np.quantile(length(around), 0.75))
    return float(max(breadths, default=0.0))


def _text(value: float | Vector) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_text, value))
    return str(value) if isinstance(value, int) else str(round(value, 3) + 0.0)
