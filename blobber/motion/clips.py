"""The key poses, played on whatever bones a body has."""

from dataclasses import replace

import numpy as np

from blobber.contract import CLIP_FRAMES, JAW_DEGREES, is_skin
from blobber.knobs import Knobs
from blobber.motion import legs
from blobber.motion.poser import Puppet
from blobber.motion.serpent import move_serpent
from blobber.motion.tail import move_tail
from blobber.sculpt.figure import Arm
from blobber.sculpt.whole import Whole
from rig import Body, Clip, skin
from rig.arrays import FORWARD, RIGHT, UP, Floats, unit
from rig.human import SIDES

# Bones that gravity may turn together, and how many degrees at each try.
_SLACK = (
    (("hips",), 3),
    (("upper_arm_l", "upper_arm_r"), 6),
    (("upper_arm_low_l", "upper_arm_low_r"), 6),
    (("thigh_l", "thigh_r"), 2),
    (("spine", "chest"), 1.5),
)
_TRIES = np.array([0.0, -1, 1, -2, 2, -3, 3])


def _heights(puppet: Puppet, body: Body, every: int = 1) -> Floats:
    flesh = Body(body.skeleton, tuple(mesh for mesh in body.meshes if is_skin(mesh.name)))
    return skin(flesh.positions[::every], flesh.weights[::every], body.skeleton.rest, puppet.pose)[..., 2]


def rest_on_ground(puppet: Puppet, body: Body) -> None:
    puppet.offsets[:, 2] -= _heights(puppet, body).min(axis=1)


def settle(puppet: Puppet, body: Body) -> None:
    """Let the last pose sag until the skin lies as low as it can: a paunch or a hump props each body differently."""
    for bones, step in _SLACK * 3:
        last = np.full(len(_TRIES), -1)
        trial = replace(puppet, rotations=puppet.rotations[last], offsets=puppet.offsets[last])
        for bone in bones:
            trial.turn(bone, RIGHT, step * _TRIES)
        heights = _heights(trial, body, every=5)
        best = _TRIES[np.round(heights.mean(axis=1) - heights.min(axis=1), 4).argmin()]
        for bone in bones:
            puppet.turn(bone, RIGHT, step * best * puppet["topple"])


def make_clips(whole: Whole, knobs: Knobs) -> tuple[Clip, ...]:
    return tuple(_perform(Puppet.at_rest(name, whole.body.skeleton), whole, knobs) for name in CLIP_FRAMES)


def _perform(puppet: Puppet, whole: Whole, knobs: Knobs) -> Clip:
    if knobs.plan == "serpent":
        move_serpent(puppet, knobs.serpent)
        return puppet.clip
    _trunk(puppet, 1.0 if whole.figure else 0.7)
    puppet.turn("jaw", RIGHT, -JAW_DEGREES[puppet.name] * puppet["jaw"])
    puppet.turn("hips", RIGHT, -(85 - 0.55 * knobs.hunch if whole.figure else 80) * puppet["topple"])
    puppet.turn("chest", RIGHT, 0.4 * knobs.hunch * puppet["topple"])
    if whole.figure:
        height = puppet.skeleton.position("hips")[2]
        puppet.offsets[:] += height * (np.outer(puppet["shift"], FORWARD) - np.outer(puppet["drop"], UP))
        for arm in whole.figure.arms:
            for side in SIDES:
                _arm(puppet, arm, side, knobs)
        if puppet.name == "death":
            legs.collapse(puppet, knobs.crouch)
        else:
            (legs.walk if puppet.name == "walk" else legs.stand)(puppet)
    if puppet.name == "death":
        settle(puppet, whole.worn)
    if puppet.name == "death" or not whole.figure:
        rest_on_ground(puppet, whole.worn)
    if puppet.name == "walk" and not whole.figure:
        _hop(puppet)
    if whole.tail:
        move_tail(puppet, whole.tail, whole.body)
    return puppet.clip


def _trunk(puppet: Puppet, gain: float) -> None:
    """The head undoes most of what the back does, so that it keeps looking ahead."""
    puppet.turn("hips", UP, puppet["pelvis"])
    for bone, share in (("spine", 0.45), ("chest", 0.55), ("neck", -0.25), ("head", -0.35)):
        puppet.turn(bone, UP, gain * share * puppet["twist"])
        puppet.turn(bone, FORWARD, share * puppet["tilt"])
        puppet.turn(bone, RIGHT, -gain * share * puppet["lean"])
    for bone in ("neck", "head"):
        puppet.turn(bone, UP, gain * puppet["turn"] / 2)
        puppet.turn(bone, RIGHT, -gain * puppet["nod"] / 2)
    puppet.turn("belly", RIGHT, puppet["breath"])


def _arm(puppet: Puppet, arm: Arm, side: str, knobs: Knobs) -> None:
    def turn(bone: str, axis: Floats, degrees: Floats | float) -> None:
        puppet.turn_side(bone + arm.tag, side, axis, degrees)

    # An arm hangs as close as the flank and the thigh let it. A lower one stays folded, and keeps the upper out.
    hang = 11 + 14 * max(knobs.girth - 1, 0) + 7 * max(knobs.arm_girth - 1, 0) + 4 * knobs.belly
    hang += 22 * (knobs.plan == "four_armed")
    gain = 0.45 if arm.tag else 1.0
    at_rest = np.degrees(np.arccos(-arm.upper.axes[2, 0]))
    turn("clavicle", FORWARD, 4 - puppet[f"shrug_{side}"])
    turn("upper_arm", FORWARD, (0 if arm.tag else at_rest - 4 - hang) - gain * puppet[f"out_{side}"])
    turn("upper_arm", UP, 10.0 * (1 - puppet["topple"]))
    turn("upper_arm", RIGHT, gain * puppet[f"swing_{side}"] - 3 - 1.1 * knobs.hunch * puppet["topple"])
    turn("forearm", arm.fore.axes[:, 2], puppet[f"elbow_{side}"] * (-0.6 if arm.tag else 1) + (-18 if arm.tag else 14))
    along, across, back = arm.hand.axes.T
    turn("hand", back, puppet[f"wrist_{side}"])
    fist = (0.28 + 0.72 * puppet[f"fist_{side}"]) * (1 - 0.7 * puppet["topple"])
    for number, degrees in enumerate((58, 72, 44), 1):
        for finger in ("index", "middle", "ring", "pinky"):
            turn(f"{finger}_{number}", across, degrees * fist)
        turn(f"thumb_{number}", unit(0.25 * across - 0.55 * along - 0.8 * back), 0.42 * degrees * fist)


def _hop(puppet: Puppet) -> None:
    """Two hops, and no sliding between them."""
    hops, phase = np.divmod(2 * puppet.times, 1)
    flight = np.clip((phase - 0.3) / 0.6, 0, 1)
    puppet.offsets[:] += np.outer(0.32 * (hops + flight), FORWARD) + np.outer(0.3 * flight * (1 - flight), UP)
    puppet.turn("spine", RIGHT, -9 * np.sin(2 * np.pi * phase))
