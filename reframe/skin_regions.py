"""The skin that belongs to each of the human's roles."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rig.arrays import TINY, Bools, Floats, Ints
from rig.body import Body
from rig.human import HUMAN
from rig.humanoid.roles import Humanoid
from rig.surface import interpolate, scatter
from rig.weights import weight_table

_SAMPLES = 1500
"""Points spread over a region, so that a box of eight vertices measures like a dense mesh."""
_LAST_RESORT = 1e-6  # such a weight counts only on a vertex that has no other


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
        return bool(self.weights[:, HUMAN.index(role)].max(initial=0) > 0.3)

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
