"""Skin weights as the Modding Kit imports them, for files that were made for it.

The Kit's packages show rules of its own for a vertex with over four bones, or with weights that do not sum to 1.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rig import GAME_INFLUENCES, Mesh
from rig.formats.scene import Shape
from rig.names import UNUSED

_NOTICEABLE = 0.01
_IGNORED = 1e-9  # a weight below this takes no slot


def as_the_kit_skins(shapes: Sequence[Shape], top_names: Sequence[str]) -> tuple[list[Shape], list[str]]:
    """The shapes with the Kit's weights if the armature is named for the Kit, and a note on each that this changes."""
    if not any(name.lower().endswith(UNUSED) for name in top_names):
        return list(shapes), []
    kept, notes = [], []
    for shape in shapes:
        if shape.skin and any(mesh.weights.any() for mesh in shape.meshes):
            if any(map(_is_irregular, shape.meshes)):
                notes.append(
                    f'"{shape.meshes[0].name}" has vertices with over four bones, or weights that do not sum to 1. '
                    "They are read as the Modding Kit reads them. To avoid that, limit and normalise them."
                )
            root = int(shape.skin.joints.argmin())
            shape = replace(shape, meshes=tuple(_with_kit_weights(mesh, root) for mesh in shape.meshes))
        kept.append(shape)
    return kept, notes


def _is_irregular(mesh: Mesh) -> bool:
    off = np.abs(mesh.weights.sum(axis=1) - 1) > _NOTICEABLE
    return bool(off.any() or mesh.weights[:, GAME_INFLUENCES:].any())


def _with_kit_weights(mesh: Mesh, root: int) -> Mesh:
    joints, weights = mesh.bones[:, :GAME_INFLUENCES].copy(), mesh.weights[:, :GAME_INFLUENCES].copy()
    # Each further bone takes the weakest slot, even if it is weaker still.
    for joint, weight in zip(mesh.bones.T[GAME_INFLUENCES:], mesh.weights.T[GAME_INFLUENCES:], strict=True):
        rows = np.flatnonzero(weight > _IGNORED)
        slots = weights[rows].argmin(axis=1)
        joints[rows, slots], weights[rows, slots] = joint[rows], weight[rows]
    # Too much is scaled down, but too little is all made up by the first slot.
    totals = weights.sum(axis=1)
    joints[totals == 0, 0] = root
    weights[:, 0] += np.maximum(1 - totals, 0)
    return replace(mesh, bones=joints, weights=weights / np.maximum(totals, 1)[:, None])
