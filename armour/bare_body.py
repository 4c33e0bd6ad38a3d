"""The body that armour is fitted to: its skin and clothes, without hair, beard, tail or what it holds."""

from dataclasses import replace

import numpy as np

from rig import Body, Mesh, by_mesh
from rig.arrays import Floats, length, smoothstep, unit
from rig.geometry import face_vectors, interpolate, nearest_few, point_tree, scatter
from rig.human import HUMAN
from rig.names import named_kinds

_HEAD = HUMAN.index("head")
_HAIR_ROOM = 0.08  # of the head's width, at most. With more, the grown helmet's rim sinks into the shoulders.
_STRANDS = 2000  # samples of the hair
_STRANDS_OVER = 24  # those that are looked at for each point of the scalp: within about 10° of it
_OVER = (0.12, 0.25)  # radians from a point of the scalp, between which hair stops being over it


def _kind(mesh: Mesh) -> str:
    return mesh.kind or next((kind for kind in named_kinds(mesh.name)[:1] if kind != "prop"), "skin")


def without_hair(body: Body, shows_under_helmets: bool = False) -> Body:
    """A whole body's hair `shows_under_helmets`, so the scalp swells to make room for it."""
    kept = tuple(mesh for mesh in body.meshes if _kind(mesh) not in ("hair", "beard", "prop"))
    bare = Body(body.skeleton, kept or body.meshes)
    hair = Body(body.skeleton, tuple(mesh for mesh in body.meshes if _kind(mesh) == "hair"))
    has_hair = kept and face_vectors(hair.positions, hair.triangles).any()
    return _swollen(bare, hair) if shows_under_helmets and has_hair else bare


def beard_of(body: Body) -> Body:
    return Body(body.skeleton, tuple(mesh for mesh in body.meshes if _kind(mesh) == "beard"))


def _swollen(bare: Body, hair: Body) -> Body:
    """Hair is mostly loose sheets, which have no inside for a helmet to stay out of."""
    rows = np.flatnonzero(bare.weights[:, _HEAD] > 0.5)
    if not len(rows):
        return bare
    head = bare.positions[rows]
    middle, room = (head.min(axis=0) + head.max(axis=0)) / 2, _HAIR_ROOM * np.ptp(head[:, 0])
    strands = interpolate(hair.positions, *scatter(hair.positions, hair.triangles, _STRANDS)) - middle
    ways = unit(head - middle)
    over = strands[nearest_few(point_tree(unit(strands)), ways, _STRANDS_OVER)]
    heights = (length(over) - length(head - middle)[:, None]).clip(0, room)
    swells = (heights * smoothstep(*_OVER[::-1], length(unit(over) - ways[:, None]))).max(axis=1)
    positions = bare.positions.copy()
    positions[rows] += (swells * smoothstep(0.5, 1, bare.weights[rows, _HEAD]))[:, None] * ways
    return _with_positions(bare, positions)


def _with_positions(body: Body, positions: Floats) -> Body:
    moved = zip(body.meshes, by_mesh(positions, body.meshes), strict=True)
    return Body(body.skeleton, tuple(replace(mesh, positions=points) for mesh, points in moved))
