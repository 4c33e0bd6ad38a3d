"""Measures of a tail, from every vertex of the posed body. They use nothing of the solver's."""

from functools import cache

import numpy as np

from blobber.assembly import assemble
from reframe.human_bones import reframe
from rig import skin
from rig.geometry import Volume, nearest_on
from rig.human import HUMAN
from rig.humanoid.appendages import TAIL_LEG
from rig.humanoid.bone_map import find_humanoid
from tests.support.creatures import draft


@cache
def reframed(preset):
    made = assemble(draft(preset))
    return reframe(made.model.body, find_humanoid(made.model.body, made.roles, allow_missing_limbs=True))


def points_on(body, bones, clip):
    """The path (frames, n, 3) of the vertices that these bones move most."""
    chosen = body.weights[:, bones].sum(axis=1) > 0.5
    return skin(body.positions[chosen], body.weights[chosen], body.skeleton.rest, clip.poses(body.skeleton))


def tail_bones(body):
    return [bone for bone, name in enumerate(body.skeleton.names) if bone >= len(HUMAN) and "tail" in name]


def depths_in_body(body, clip, step=1):
    """How deep the tail is in the rest of the body, arms too, on every `step`th frame.

    Its root, which shares weights with the hips or is in them at rest, is left out.
    """
    share = body.weights[:, tail_bones(body)].sum(axis=1)
    triangles = body.triangles[share[body.triangles].max(axis=1) < 0.9]
    tail = np.flatnonzero(share > 0.99)
    tail = tail[~Volume(body.positions, triangles).holds(body.positions[tail])]
    depths = []
    for points in skin(body.positions, body.weights, body.skeleton.rest, clip.poses(body.skeleton)[::step]):
        inside = points[tail][Volume(points, triangles).holds(points[tail])]
        depths.append(np.abs(nearest_on(inside, points, triangles).distances).max() if len(inside) else 0.0)
    return np.array(depths)


def wave_travel(body, clip):
    """How far the wave of a lying tail runs backward along the ground in one cycle."""
    path = points_on(body, TAIL_LEG, clip)[:-1]
    behind = path[..., 1].mean(axis=0)
    order = np.argsort(behind)
    order = order[behind[order] < body.skeleton.rest.positions[TAIL_LEG[1], 1]]  # The hips hold the first link.
    phases = np.unwrap(np.angle(np.fft.rfft(path[:, order, 0], axis=0)[1]))
    return 2 * np.pi / np.polyfit(behind[order], phases, 1)[0]
