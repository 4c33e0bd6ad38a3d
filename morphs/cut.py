"""Cut a body into the game's parts along its own edges, so that both sides of a seam are the same points."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rig import Body, Mesh, Morph, by_mesh, with_weights
from rig.arrays import Bools, Floats, Ints
from rig.geometry import ROUNDED_WELD, vertex_normals, weld
from rig.human import SIDES, arm, arm_twists, grip, leg
from rig.humanoid import game_humanoid
from rig.rotations import between, rotate

Part = Literal["body", "head", "hands", "feet"]

_SHOULDERS = ("spine2", *(name for s in SIDES for name in (f"{s}_clavicle", *arm(s), *arm_twists(s))), "neck", "head")


@dataclass(frozen=True, eq=False)
class BodyParts:
    """Masks over `Body.triangles` and `Body.positions`."""

    triangles: dict[Part, Bools]
    shoulders: Bools  # the part of "body" that some armour leaves bare
    inner: dict[Part, Bools]  # a part's vertices that lie on no seam, and so may move
    seam_twins: Ints  # for a vertex on a seam, the first one at its point; for any other, itself


def cut_body(body: Body) -> BodyParts:
    """As on Native's, the head has the neck, and the feet the lower calves. Bones past 28 go with their parents."""
    owners = game_humanoid(body.skeleton).owners

    def share(*names: str) -> Floats:
        return np.asarray(body.weights[:, [owner in names for owner in owners]].sum(axis=1))

    # Cloth stays in one piece, in "body".
    is_cloth = np.repeat([m.freedom is not None for m in body.meshes], [len(m.triangles) for m in body.meshes])

    def mostly(shares: Floats) -> Bools:
        return np.asarray((shares[body.triangles].mean(axis=1) > 0.5) & ~is_cloth)

    on_feet = np.zeros(len(body.positions))
    for side in SIDES:
        knee, ankle = (body.skeleton.position(name) for name in leg(side)[1:3])
        is_low = (body.positions - (knee + ankle) / 2) @ (ankle - knee) > 0
        on_feet += share(*leg(side)[2:]) + is_low * share(leg(side)[1])
    triangles: dict[Part, Bools] = {
        "head": mostly(share("neck", "head")),
        "hands": mostly(share(*(name for side in SIDES for name in (arm(side)[2], grip(side))))),
        "feet": mostly(on_feet),
    }
    triangles["body"] = ~np.any(list(triangles.values()), axis=0)

    first_copies, points = weld(body.positions, ROUNDED_WELD)
    uses = {
        part: np.bincount(points[body.triangles[mask]].ravel(), minlength=len(first_copies)) > 0
        for part, mask in triangles.items()
    }
    is_seam = np.sum(list(uses.values()), axis=0) > 1
    inner = {part: (used & ~is_seam)[points] for part, used in uses.items()}
    twins = np.where(is_seam[points], first_copies[points], np.arange(len(points)))
    return BodyParts(triangles, triangles["body"] & mostly(share(*_SHOULDERS)), inner, twins)


def with_closed_seams(body: Body, cut: BodyParts) -> Body:
    """The body with one set of weights at each point of a seam, where the artist's pieces met with different ones."""
    tables = by_mesh(body.weights[cut.seam_twins], body.meshes)
    return Body(body.skeleton, tuple(map(with_weights, body.meshes, tables)))


def pieces(body: Body, triangles: Bools) -> Iterator[tuple[Mesh, Ints]]:
    """What each mesh has of these triangles, with its vertices' places in `body.positions`."""
    first_vertex = first_triangle = 0
    for mesh in body.meshes:
        chosen = triangles[first_triangle : first_triangle + len(mesh.triangles)]
        if chosen.any():
            yield mesh.part(chosen), first_vertex + np.flatnonzero(np.bincount(mesh.triangles[chosen].ravel()))
        first_vertex += len(mesh.positions)
        first_triangle += len(mesh.triangles)


def keyed(pieces: Iterable[tuple[Mesh, Ints]], movable: Bools, offsets: Floats, names: Sequence[str]) -> list[Mesh]:
    """The pieces of a body, with channels (channels, movable vertices, 3) in place of their own keys."""
    places = np.cumsum(movable) - 1
    return [_with_keys(mesh, movable[rows], offsets[:, places[rows][movable[rows]]], names) for mesh, rows in pieces]


def still_keys(mesh: Mesh, names: Sequence[str]) -> Mesh:
    still = np.zeros_like(mesh.positions)
    return replace(mesh, morphs=tuple(Morph(name, still) for name in names))


def _with_keys(mesh: Mesh, movable: Bools, offsets: Floats, names: Sequence[str]) -> Mesh:
    first_copies, points = weld(mesh.positions)
    triangles = points[mesh.triangles]
    before = vertex_normals(mesh.positions[first_copies], triangles)
    morphs = list(still_keys(mesh, names).morphs)
    for channel in np.flatnonzero(offsets.any(axis=(1, 2))).tolist():
        moves, turns = np.zeros((2, *mesh.positions.shape), dtype=np.float32)
        moves[movable] = offsets[channel]
        # The artist's normals turn as the surface does. Those on a seam stay, to match the other side.
        after = vertex_normals((mesh.positions + moves)[first_copies], triangles)
        turned = movable & (np.abs(after - before).max(axis=1) > 1e-4)[points]
        normals = mesh.normals[turned]
        turns[turned] = rotate(between(before[points[turned]], after[points[turned]]), normals) - normals
        morphs[channel] = Morph(names[channel], moves, turns)
    return replace(mesh, morphs=tuple(morphs))
