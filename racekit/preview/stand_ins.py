"""A mesh for a weapon whose own is not at hand."""

import numpy as np

from rig import Material, Mesh

_ENDS, _RADIUS, _SIDES = (-0.15, 0.85), 0.016, 8


def rod() -> Mesh:
    """Along the grip's Z axis, as a weapon lies."""
    angles = np.arange(_SIDES) * 2 * np.pi / _SIDES
    ring = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(_SIDES)])
    positions = np.concatenate([_RADIUS * ring + [0, 0, end] for end in _ENDS])
    this, following = np.arange(_SIDES), (np.arange(_SIDES) + 1) % _SIDES
    corners = (this, following, following + _SIDES, this, following + _SIDES, this + _SIDES)
    none = np.zeros((len(positions), 0))
    material = Material("rod", (0.9, 0.3, 0.02, 1.0), two_sided=True)
    triangles = np.column_stack(corners).reshape(-1, 3)
    return Mesh("rod", positions, np.tile(ring, (2, 1)), positions[:, :2], triangles, none.astype(int), none, material)
