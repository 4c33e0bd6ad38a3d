"""A race's own meshes as parts of a metamesh."""

from collections.abc import Iterable

from rig.mesh import Mesh
from tpactool.guids import NO_GUID
from tpactool.meshes import MeshPart


def skin_parts(meshes: Iterable[Mesh]) -> list[MeshPart]:
    """Each keeps its own material, which the game must not paint over."""
    return [MeshPart(mesh, NO_GUID, tags=("no_team_color", "no_tattoo")) for mesh in meshes]
