"""Find a tail by its shape and weights alone, since a body from a package has no bones that show it."""

from dataclasses import replace

import numpy as np

from rig import Body, by_mesh
from rig.arrays import Bools, Floats, length
from rig.geometry import ROUNDED_WELD, islands, weld
from rig.human import HUMAN, SIDES, leg, leg_length

_HIPS = HUMAN.indices(["pelvis", "spine"])
_LEGS = HUMAN.indices([name for side in SIDES for name in leg(side)])
# All in leg lengths:
_BEHIND = 0.25  # how far behind the hips its middle must be. Buttocks and belts aren't.
_CUTS = np.arange(0.1, 0.9, 0.025)  # from the pelvis, where it may leave the body
_SLENDER = 1.0  # its length over the width of its root, at least
_ON_HIPS = 0.5


def find_tail(body: Body) -> tuple[Bools, Floats] | None:
    """Its vertices, and the middle of its root. A legless body has none: it lies on its own."""
    if not body.weights[:, _LEGS].any():
        return None
    skeleton, size = body.skeleton, leg_length(body.skeleton)
    first, point_of = weld(body.positions, ROUNDED_WELD)
    points, triangles = body.positions[first] - skeleton.position("pelvis"), point_of[body.triangles]
    followers = np.isin(skeleton.inherited({bone: bone for bone in range(len(HUMAN))}), _HIPS)
    on_hips = body.weights[first][:, followers].sum(axis=1) > _ON_HIPS
    is_behind, reach = points[:, 1] < -_BEHIND * size, length(points)
    if not (on_hips & is_behind).any():
        return None
    for cut in _CUTS * size:
        beyond = on_hips & (reach > cut)
        labels = islands(triangles[beyond[triangles].all(axis=1)], len(points))
        at_edge = np.zeros(len(points), bool)
        at_edge[triangles[~beyond[triangles].all(axis=1)]] = True
        tips = np.flatnonzero(beyond & is_behind)
        if not len(tips):
            return None
        sizes = np.bincount(labels[tips])
        limb = beyond & (labels == sizes.argmax())
        root = points[limb & at_edge] if (limb & at_edge).any() else _nearest(points[limb], size)
        width, middle = length(np.ptp(root, axis=0)), points[limb].mean(axis=0)
        is_slender = length(points[limb] - root.mean(axis=0)).max() > _SLENDER * width
        is_at_back = points[limb, 1].max() < 0 and middle[1] < -_BEHIND * size and abs(middle[0]) < length(middle) / 2
        if is_slender and is_at_back:
            # Spikes and tufts are pieces of their own.
            loose = np.setdiff1d(labels[tips], labels[beyond & (at_edge | (points[:, 1] > root[:, 1].mean()))])
            tail = limb | (beyond & np.isin(labels, loose))
            return tail[point_of], root.mean(axis=0) + skeleton.position("pelvis")
    return None


def _nearest(points: Floats, size: float) -> Floats:
    """The root of a tail that is a piece of its own."""
    reach = length(points)
    return np.asarray(points[reach < reach.min() + size * (_CUTS[1] - _CUTS[0])])


def without_tail(body: Body) -> Body:
    """The tail is drawn into its root, which leaves the surface closed."""
    if not (found := find_tail(body)):
        return body
    moved = by_mesh(np.where(found[0][:, None], found[1], body.positions), body.meshes)
    return Body(
        body.skeleton, tuple(replace(m, positions=points) for m, points in zip(body.meshes, moved, strict=True))
    )
