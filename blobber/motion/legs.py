"""Legs that keep their feet on the ground."""

import numpy as np

from blobber.motion.poser import Puppet
from rig import Chain, Skeleton
from rig.arrays import FORWARD, RIGHT, Floats, apply, length, smoothstep, unit
from rig.human import SIDES
from rig.rotations import about, frame, rotate, to_matrix

_STRIDE = 1.3  # in a cycle of two steps, in lengths of the leg
_STANCE = 0.6  # the share of the cycle that a foot is down
_KNEES_OUT = 0.15  # sideways for each unit forward
_STRAIGHTEST = 0.995


def _joints(skeleton: Skeleton, side: str) -> Floats:
    return np.array([skeleton.position(f"{bone}_{side}") for bone in ("thigh", "shin", "foot")])


def stand(puppet: Puppet) -> None:
    """Leave both feet where they are at rest."""
    ankles = {side: np.tile(_joints(puppet.skeleton, side)[2], (len(puppet.times), 1)) for side in SIDES}
    _plant(puppet, ankles, dict.fromkeys(SIDES, np.zeros(len(puppet.times))))


def walk(puppet: Puppet) -> None:
    """Travel forward. A foot that is down does not move, but for its heel, which lifts about the ball."""
    skeleton, times = puppet.skeleton, puppet.times
    leg = float(length(np.diff(_joints(skeleton, "r"), axis=0)).sum())
    puppet.offsets[:] = leg * np.column_stack(
        [0.025 * np.sin(2 * np.pi * times), _STRIDE * times, -0.022 * np.cos(4 * np.pi * (times - 0.02))]
    )
    ankles, pitches = {}, {}
    for side, lead in (("r", 0.0), ("l", 0.5)):
        hip, _, ankle = _joints(skeleton, side)
        steps, phase = np.divmod(times + lead, 1)
        swing = np.clip((phase - _STANCE) / (1 - _STANCE), 0, 1)
        ahead = leg * _STRIDE * (steps - lead + smoothstep(0, 1, swing) + 0.42 * _STANCE) + 0.8 * (hip[1] - ankle[1])
        travel = np.column_stack(
            [np.full_like(ahead, 0.3 * (hip[0] - ankle[0])), ahead, 0.07 * leg * np.sin(np.pi * swing) ** 2]
        )
        has_toes = f"toe_{side}" in skeleton.names
        pitches[side] = -38.0 * has_toes * smoothstep(0.3, _STANCE + 0.04, phase) * smoothstep(0.85, 0.1, swing)
        ball = skeleton.position(f"toe_{side}") if has_toes else ankle
        ankles[side] = travel + ball + rotate(about(RIGHT, np.radians(pitches[side])), ankle - ball)
    _plant(puppet, ankles, pitches)


def _plant(puppet: Puppet, ankles: dict[str, Floats], pitches: dict[str, Floats]) -> None:
    skeleton, sinking = puppet.skeleton, 0.0
    for side in SIDES:  # The hips go down until both legs reach on every frame.
        reach = _STRAIGHTEST * length(np.diff(_joints(skeleton, side), axis=0)).sum()
        span = puppet.pose.positions[:, skeleton.index(f"thigh_{side}")] - ankles[side]
        sinking = max(sinking, float((span[:, 2] - np.sqrt(np.maximum(reach**2 - length(span[:, :2]) ** 2, 0))).max()))
    puppet.offsets[:, 2] -= sinking
    for side in SIDES:
        bones = np.diff(_joints(skeleton, side), axis=0)
        thigh, shin = length(bones)
        hip = puppet.pose.positions[:, skeleton.index(f"thigh_{side}")]
        way = unit(ankles[side] - hip)
        hinge = unit(np.cross(FORWARD + (_KNEES_OUT if side == "r" else -_KNEES_OUT) * RIGHT, way))
        knee = hip + apply(Chain(thigh * way, shin * way, hinge).solve(ankles[side] - hip).upper, thigh * way)
        puppet.orient(f"thigh_{side}", frame(knee - hip, RIGHT) @ frame(bones[0], RIGHT).T)
        puppet.orient(f"shin_{side}", frame(ankles[side] - knee, RIGHT) @ frame(bones[1], RIGHT).T)
        puppet.orient(f"foot_{side}", to_matrix(about(RIGHT, np.radians(pitches[side]))))
        puppet.turn(f"toe_{side}", RIGHT, -pitches[side])


def collapse(puppet: Puppet, crouch: float) -> None:
    """Sink to the knees and then lie flat, over feet that stay where they were."""
    kneel, topple = puppet["kneel"], puppet["topple"]
    for side in SIDES:
        puppet.turn(f"thigh_{side}", RIGHT, 22 * kneel * (1 - 0.5 * topple) - 0.55 * crouch * topple)
        puppet.turn(f"shin_{side}", RIGHT, -(110 - 0.4 * crouch) * kneel + 0.9 * crouch * topple)
        puppet.turn(
            f"foot_{side}",
            RIGHT,
            30 * kneel * smoothstep(1, 0.5, kneel) * (1 - topple) - 62 * smoothstep(0.25, 0.5, puppet.times),
        )
    foot = puppet.skeleton.index("foot_r")
    puppet.offsets[:, 1] -= puppet.pose.positions[:, foot, 1] - puppet.skeleton.rest.positions[foot, 1]
