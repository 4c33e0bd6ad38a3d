"""A package does not say which meshes are hair, and armour that is fitted later must know. So racekit tags its own."""

from dataclasses import replace

from rig import Mesh
from rig.names import MeshKind
from tpactool.meshes import MeshPart

_OF_BODIES = ("no_team_color", "no_tattoo")  # The game then leaves a mesh's own material as it is.
_TAGS: dict[MeshKind | None, str] = {"hair": "racekit_hair", "beard": "racekit_beard", "prop": "racekit_prop"}


def body_tags(mesh: Mesh) -> tuple[str, ...]:
    return (*_OF_BODIES, _TAGS[mesh.kind]) if mesh.kind in _TAGS else _OF_BODIES


def with_kind(part: MeshPart) -> Mesh:
    """Its kind is None if it is no part of a body that racekit made."""
    named = (kind for kind, tag in _TAGS.items() if tag in part.tags)
    return replace(part.mesh, kind=next(named, "skin" if part.tags == _OF_BODIES else None))
