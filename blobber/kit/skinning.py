"""The sculpture's skin as two weighted, painted meshes that meet at the neck.

Body and head are meshed as one and then cut apart, so they share the rim's points, normals and colour. The rim follows
the head bone alone. From it the body tapers up under the head's skin, and the head's stub sinks into the body.
"""

from dataclasses import dataclass

import numpy as np

from blobber.kit.baking import Bakery, unwrap
from blobber.kit.bones import weigh
from blobber.kit.clay import distance_to
from blobber.kit.coat import Painter
from blobber.kit.field import Field
from blobber.kit.meshing import Lens, cut, half_normals, largest_island, skin_of, skinned, with_twin
from blobber.kit.plans import Sculpture
from blobber.knobs import Knobs
from rig.arrays import UP, Bools, Floats, Ints, length, smoothstep, unit
from rig.edges import open_edges
from rig.mesh import Mesh
from rig.skeleton import Skeleton

DRAFT = 0.6
"""Below this detail the grid is coarse and the textures are small."""
_RIM_OFFSET = 0.012  # from the head's own masses out to the rim, on a man


@dataclass(frozen=True, eq=False)
class Skin:
    body: Mesh
    head: Mesh
    rim: Floats  # (n, 3), its right half


@dataclass(frozen=True, eq=False)
class _Half:
    points: Floats  # where the clay is, and so where the paint is taken from
    normals: Floats
    table: Floats
    moves: Floats  # from there to where the vertex ends up
    triangles: Ints

    def only(self, chosen: Bools) -> "_Half":
        used, triangles = np.unique(self.triangles[chosen], return_inverse=True)
        return _Half(
            self.points[used], self.normals[used], self.table[used], self.moves[used], triangles.reshape(-1, 3)
        )

    def tapered(self, edges: Ints, toward: Floats, shares: tuple[float, ...]) -> "_Half":
        """With hidden rings that run from an open edge toward a point."""
        half = self
        for share in shares:
            ring, places = np.unique(edges, return_inverse=True)
            (a, b), (c, d) = edges.T, (len(half.points) + places.reshape(-1, 2)).T
            faces = [np.column_stack([b, a, c]), np.column_stack([b, c, d])][: 1 if share == 1 else 2]
            start = half.points[ring] + half.moves[ring]
            points = half.points[ring] + 0.03 * (toward - half.points[ring])
            added = (points, half.normals[ring], half.table[ring], start + share * (toward - start) - points)
            arrays = (half.points, half.normals, half.table, half.moves)
            sources, normals, table, moves = (np.concatenate(pair) for pair in zip(arrays, added, strict=True))
            half, edges = (
                _Half(sources, normals, table, moves, np.concatenate([half.triangles, *faces])),
                np.column_stack([c, d]),
            )
        return half


def coarseness(knobs: Knobs) -> float:
    return 1.7 if knobs.detail < DRAFT else 1.0


def skin_sculpture(sculpture: Sculpture, skeleton: Skeleton, knobs: Knobs, count: int, painter: Painter) -> Skin:
    """The skin in about `count` triangles."""
    field, face, head = Field.of(sculpture.clay, coarseness(knobs)), sculpture.face, sculpture.head
    lenses = [Lens(face.eye.origin * [0, 1, 1] - 0.02 * head.size * UP, 0.06 * head.size, 2.0)]
    points, triangles = skin_of(field, count // 2, lenses)
    solids = [mass for mass in face.clay.masses if mass.part]
    points, triangles, on_head = cut(points, triangles, distance_to(solids, points) - _RIM_OFFSET * head.size)
    on_head[on_head] = largest_island(triangles[on_head], len(points))
    on_head[~on_head] = ~largest_island(triangles[~on_head], len(points))
    in_head, in_body = (np.isin(np.arange(len(points)), triangles[side]) for side in (on_head, ~on_head))
    rim = points[in_head & in_body]
    from_rim = length(points[:, None] - rim).min(axis=1) / head.size

    table = weigh(points, triangles, sculpture.clay, sculpture.armature, skeleton)
    skull, jaw = np.eye(len(skeleton))[skeleton.indices(["head", "jaw"])]
    # Short of 1 everywhere but on the rim, which is how a reader of the file knows the rim.
    follows = np.where(in_head, 1, 0.9 * smoothstep(0.05, 0, from_rim))[:, None]
    table = np.where(
        in_head[:, None],
        skull,
        0.94 * table + 0.06 * np.eye(len(skeleton))[skeleton.index("chest")] * table[:, [skeleton.index("head")]],
    )
    table = table / table.sum(axis=1, keepdims=True) * (1 - follows) + follows * skull
    hanging = (in_head * face.jaw_weights(points) * smoothstep(0, 0.022, from_rim))[:, None]
    table = table + hanging * (jaw - skull)
    normals = unit(half_normals(points, triangles) + 0.6 * field.normals(points, 0.005))
    # The lips were sculpted apart so that they would not fuse.
    whole = _Half(points, normals, table, hanging * 1.05 * face.slit.gap * UP, triangles)

    body, top = whole.only(~on_head), whole.only(on_head)
    if not knobs.head.welded:
        body = body.tapered(_rim_edges(body), head.at(0, -0.025, 0.085), (0.25, 1))
        middle = (rim.min(axis=0) + rim.max(axis=0)) / 2 * [0, 1, 1]
        top = top.tapered(_rim_edges(top), middle + 0.02 * unit(skeleton.position("chest") - middle), (0.3,))
    bakery = Bakery(field, sculpture.clay.dabs, painter)
    size = 128 if knobs.detail < DRAFT else 512
    return Skin(
        _finished("body", body, bakery, 2 * size, 0.0035, skeleton),
        _finished("head", top, bakery, size, 0.0012 * head.size, skeleton),
        rim,
    )


def _rim_edges(half: _Half) -> Ints:
    edges = open_edges(half.triangles)
    return np.asarray(edges[half.points[edges, 0].any(axis=1)])


def _finished(name: str, half: _Half, bakery: Bakery, size: int, reach: float, skeleton: Skeleton) -> Mesh:
    atlas = unwrap(half.points, half.triangles, size)
    material = bakery.bake(name, atlas, half.points, half.normals, size, reach)
    positions = (half.points + half.moves)[atlas.sources]
    surface = (positions, half.normals[atlas.sources], atlas.uvs, atlas.triangles)
    return with_twin(skinned(name, surface, half.table[atlas.sources], material), skeleton)
