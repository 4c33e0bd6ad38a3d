"""The key poses on a serpent, which rears, strikes, slithers and slumps."""

import numpy as np

from blobber.contract import JAW_DEGREES
from blobber.knobs import Serpent
from blobber.motion.poser import Puppet
from blobber.sculpt.serpent import head_tags, hinge_axis, opening
from rig.arrays import FORWARD, RIGHT, UP, Floats, length, smoothstep
from rig.rotations import IDENTITY, between, slerp, to_matrix, to_quaternion

_WIDEST_BITE = 60.0
_SLITHER = 30.0  # degrees by which the tail points to either side in the walk


def move_serpent(puppet: Puppet, serpent: Serpent) -> None:
    lean, is_walk = 1.3 * puppet["lean"], puppet.name == "walk"
    puppet.turn("spine", RIGHT, -0.6 * lean)
    puppet.turn("chest", RIGHT, -0.7 * lean)
    puppet.turn("chest", FORWARD, 2 * puppet["tilt"])
    for number, tag in enumerate(head_tags(serpent)):
        puppet.turn(f"neck{tag}", UP, puppet["turn"] * (-1) ** number)
        puppet.turn(f"neck{tag}", RIGHT, 0.6 * lean)
        puppet.turn(f"head{tag}", RIGHT, 0.4 * lean - puppet["nod"])
        if serpent.heads:
            puppet.rotations[:, puppet.skeleton.index(f"jaw{tag}")] = IDENTITY  # shut
            puppet.turn(f"jaw{tag}", hinge_axis(serpent, number), -_gape(puppet, opening(serpent, number)))
    tail = [name for name in puppet.skeleton.names if name.startswith("tail")]
    behind = np.array([puppet.skeleton.position("hips")[1] - puppet.skeleton.position(name)[1] for name in tail])
    # The wave is as long as a cycle's travel, so it stands still on the ground and the body flows through it.
    travel = behind[-1]
    headings = _SLITHER * np.sin(2 * np.pi * (puppet.times - behind[:, None] / travel))
    for place, (name, bend) in enumerate(zip(tail, np.diff(headings, axis=0, prepend=0), strict=True)):
        coil = 0.3 * puppet["sway"] + 22 * np.cos(0.75 * place) * min(place + 1, 2) / 2
        puppet.turn(name, UP, bend if is_walk else coil)
    puppet.offsets[:, 1] = travel * puppet.times * is_walk
    if puppet.name == "death":
        _slump(puppet, head_tags(serpent))


def _gape(puppet: Puppet, ajar: float) -> Floats:
    if puppet.name == "attack":  # It gapes, and then bites shut.
        resting = smoothstep(0.35, 0, puppet.times) + smoothstep(0.75, 1, puppet.times)
        return np.asarray(ajar * resting + _WIDEST_BITE * puppet["jaw"])
    return np.asarray(np.clip(ajar + JAW_DEGREES[puppet.name] * puppet["jaw"], 0, _WIDEST_BITE))


def _slump(puppet: Puppet, tags: list[str]) -> None:
    """Each link of the reared part comes down to about the level of the hips, and the heads lie on their chins."""
    skeleton, fallen = puppet.skeleton, puppet["topple"]

    def ease(bone: str, turn: Floats) -> None:
        now = to_quaternion(puppet.pose.axes[:, skeleton.index(bone)])
        puppet.orient(bone, to_matrix(slerp(now, turn, fallen)))

    links = [("spine", "chest"), ("chest", "neck"), *((f"neck{tag}", f"head{tag}") for tag in tags)]
    for bone, onward in links:
        link = skeleton.position(onward) - skeleton.position(bone)
        upright = link * [0, 1, 1]
        rise = (2.6 if bone == "spine" else 1.5) * skeleton.position("hips")[2] - puppet.pose.positions[
            -1, skeleton.index(bone), 2
        ]
        pitch = np.arcsin(np.clip(rise / length(upright), -1, 1))
        ease(bone, between(upright, np.array([0, np.cos(pitch), np.sin(pitch)])))
    for tag in tags:
        ease(f"head{tag}", between(FORWARD, FORWARD + 0.5 * UP))
