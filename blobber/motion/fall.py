"""A body that comes to lie on the ground."""

from dataclasses import replace

import numpy as np

from blobber.contract import is_skin
from blobber.motion.poser import Puppet
from rig import Body, skin
from rig.arrays import RIGHT, Floats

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
