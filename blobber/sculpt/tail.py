"""A tail: the axial part, from inside the hips."""

import numpy as np

from blobber.knobs import Knobs
from blobber.sculpt.axial import Axial, curve, profile_at
from blobber.sculpt.bones import upright_skeleton
from blobber.sculpt.coat import Painter
from blobber.sculpt.mesh import skinned
from blobber.sculpt.skin import DRAFT
from rig import Mesh, Skeleton
from rig.arrays import Floats

TAIL_BONES = 7


def grow_tail(
    skeleton: Skeleton, root: Floats, knobs: Knobs, height: float, painter: Painter
) -> tuple[Skeleton, Mesh | None]:
    """The skeleton with the tail's bones, and its mesh. The first bone never turns, and holds the root in the hips."""
    if not knobs.tail.length:
        return skeleton, None
    reach, radius = max(knobs.tail.length * height, 0.2), knobs.tail.radius * height
    rows, sides = round(11 * max(knobs.detail, 0.7) ** 0.5), 2 * round(4 * max(knobs.detail, 0.7) ** 0.5)
    sag = min(0.5 * reach, max(root[2] - 1.6 * radius, 0))
    controls = root + np.array(
        [[0, -0.86 * reach, -0.9 * sag], [0, -0.5 * reach, -1.05 * sag], [0, -0.25 * reach, -0.1 * sag], [0, 0, 0]]
    )
    shares = np.linspace(0, 1, rows)
    radii = radius * profile_at(knobs.tail.profile, shares)
    radii[-1] = min(radii[-1], 0.05 * knobs.girth)  # The open end must fit inside the hips.
    tail = Axial(curve(controls, shares), radii).closed(front=False)

    whole = tail.distances[-1]
    joints = np.append(whole, np.linspace(whole - 0.1 * knobs.girth, 0, TAIL_BONES))
    bones = {
        name: (skeleton.names[parent] if parent >= 0 else "", at)
        for name, parent, at in zip(skeleton.names, skeleton.parents, skeleton.rest.positions, strict=True)
    }
    bones |= {f"tail_{n + 1}": (f"tail_{n}" if n else "hips", tail.at(joints[n])) for n in range(TAIL_BONES)}
    middles = {len(skeleton) + n: float(joints[n] + joints[n + 1]) / 2 for n in range(TAIL_BONES)}
    shape = (128, 32) if knobs.detail < DRAFT else (512, 128)
    colours, heights = painter.axial(shape, whole, 4.5 * radius)
    material = painter.material("tail", 0.85 * colours, heights)
    return upright_skeleton(bones), skinned(
        "tail", tail.surface(sides), tail.weights(middles, sides, len(bones)), material
    )
