"""The whole-body layout: everything in the body's slot, and a hidden placeholder in the others."""

import numpy as np
from race_xml.spec import WholeBody

from rig.arrays import UP
from rig.body import Body
from rig.mesh import Mesh
from tpactool.guids import NO_GUID
from tpactool.meshes import MeshPart

_TAGS = ("no_team_color", "no_tattoo")


def whole_body(prefix: str, body: Body) -> tuple[WholeBody, dict[str, list[MeshPart]]]:
    """The skin's mesh names, and the metameshes of those names."""
    names = WholeBody(f"{prefix}_body", f"{prefix}_hidden")
    metameshes = {names.mesh: body.meshes, names.placeholder: (_placeholder(body),)}
    return names, {
        name: [MeshPart(mesh, NO_GUID, tags=_TAGS) for mesh in meshes] for name, meshes in metameshes.items()
    }


def _placeholder(body: Body) -> Mesh:
    """A speck inside the pelvis. The game's face builder reads a slot's first mesh without checking for one."""
    return Mesh(
        name="hidden",
        positions=body.skeleton.position("pelvis") + np.vstack([np.zeros(3), np.diag([1e-4, 1e-4, 1e-3])]),
        normals=np.tile(UP, (4, 1)),
        uvs=np.zeros((4, 2)),
        triangles=np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]]),
        bones=np.zeros((4, 1), dtype=int),
        weights=np.ones((4, 1)),
        material=body.meshes[0].material,
    )
