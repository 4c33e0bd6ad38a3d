"""The sculpture's skin as two weighted, painted meshes that meet at the neck.

Body and head are meshed as one and then cut apart, so they share the rim's points, normals and colour. The rim follows
the head bone alone. From it the body tapers up under the head's skin, and the head's stub sinks into the body.
"""

from dataclasses import dataclass

import numpy as np

from blobber.knobs import Knobs
from blobber.sculpt.bones import weigh
from blobber.sculpt.clay import distance_to
from blobber.sculpt.coat import Painter
from blobber.sculpt.face import Features
from blobber.sculpt.field import Field
from blobber.sculpt.mesh import Lens, cut, half_normals, largest_island, skin_of, skinned, with_twin
from blobber.sculpt.plans import Sculpture
from blobber.sculpt.texture import Bakery
from blobber.sculpt.unwrap import unwrap
from rig import Mesh, Skeleton
from rig.arrays import UP, Bools, Floats, Ints, length, smoothstep, unit
from rig.geometry import open_edges

DRAFT = 0.6
"""Below this detail the grid is coarse and the textures are small."""
_DRAFT_COARSENESS = 1.7
_BODY_RELIEF, _FACE_RELIEF = 0.0035, 0.0012  # the smallest forms that the normal maps take from the clay
_RIM_NEAREST, _RIM_FURTHEST = 0.011, 0.022  # from the skull
_HEAD_FADE, _JAW_FADE = 0.045, 0.022  # from the rim: down, while the head's weight fades, and up, until the jaw pulls


def texels_of(knobs: Knobs) -> int:
    """Along a side of the head's texture, and of the clothes'."""
    return 128 if knobs.detail < DRAFT else 512


@dataclass(frozen=True, eq=False)
class SculptedSkin:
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
    return _DRAFT_COARSENESS if knobs.detail < DRAFT else 1.0


def skin_sculpture(
    sculpture: Sculpture, skeleton: Skeleton, knobs: Knobs, count: int, painter: Painter
) -> SculptedSkin:
    """The skin in about `count` triangles."""
    field, face, size = Field.of(sculpture.clay, coarseness(knobs)), sculpture.face, knobs.head.size
    lens = Lens(face.eye.origin * [0, 1, 1] - 0.02 * size * UP, 0.06 * size, 2.0 + 2.0 * knobs.head.soft**0.5)
    points, triangles, on_head = _cut_at_neck(*skin_of(field, count // 2, lens), face)
    in_head, in_body = (np.isin(np.arange(len(points)), triangles[side]) for side in (on_head, ~on_head))
    rim = points[in_head & in_body]
    from_rim = length(points[:, None] - rim).min(axis=1) / size

    chest, skull, jaw = np.eye(len(skeleton))[skeleton.indices(["chest", "head", "jaw"])]
    table = weigh(points, triangles, sculpture.clay, sculpture.armature, skeleton)
    # Below the rim no skin is the head's alone, which is how a reader of the file finds the rim.
    table = table + 0.06 * (table @ skull)[:, None] * (chest - skull)
    table = table + np.where(in_head, 1, 0.85 * smoothstep(_HEAD_FADE, 0, from_rim))[:, None] * (skull - table)
    hanging = (in_head * face.jaw_weights(points) * smoothstep(0, _JAW_FADE, from_rim))[:, None]
    normals = unit(half_normals(points, triangles) + 0.6 * field.probe(points, 0.005)[0])
    # The lips were sculpted apart so that they would not fuse, and are shut now.
    whole = _Half(points, normals, table + hanging * (jaw - skull), hanging * 1.05 * face.slit.gap * UP, triangles)

    body, head = whole.only(~on_head), whole.only(on_head)
    if not knobs.head.welded:
        ring = body.points[_rim_edges(body)]
        middle = (rim.min(axis=0) + rim.max(axis=0)) / 2 * [0, 1, 1]
        onward = size * unit(np.cross(ring[:, 1] - middle, ring[:, 0] - middle).sum(axis=0) * [0, 1, 1])
        body = body.tapered(_rim_edges(body), middle + 0.035 * onward, (0.25, 1))
        head = head.tapered(_rim_edges(head), middle - 0.015 * onward, (0.3,))
    bakery = Bakery(field, sculpture.clay.dabs, painter)
    texels = texels_of(knobs)
    return SculptedSkin(
        _finished("body", body, bakery, texels if knobs.clothes.shirt else 2 * texels, _BODY_RELIEF, skeleton),
        _finished("head", head, bakery, texels, _FACE_RELIEF * size, skeleton),
        rim,
    )


def _cut_at_neck(points: Floats, triangles: Ints, face: Features) -> tuple[Floats, Ints, Bools]:
    """The skin with a rim cut into it, and which triangles are the head's.

    The rim slopes from the nape to the throat as a collar does. It gives way to whatever hangs below that line, such as
    a beard, and keeps close to a head that is sunk between the shoulders.
    """
    size = face.place.size
    from_skull, from_any = (
        distance_to(masses, points) / size for masses in (face.skull, [mass for mass in face.clay.masses if mass.part])
    )
    below = (face.place.at(0, 0, 0.006) - points) @ unit(np.array([0, 0.6, 1])) / size
    levels = np.minimum(np.clip(below, from_skull - _RIM_FURTHEST, from_skull - _RIM_NEAREST), from_any - 0.005)
    points, triangles, on_head = cut(points, triangles, levels)
    on_head[on_head] = largest_island(triangles[on_head], len(points))
    on_head[~on_head] = ~largest_island(triangles[~on_head], len(points))
    return points, triangles, on_head


def _rim_edges(half: _Half) -> Ints:
    edges = open_edges(half.triangles)
    return np.asarray(edges[half.points[edges, 0].any(axis=1)])


def _finished(name: str, half: _Half, bakery: Bakery, size: int, reach: float, skeleton: Skeleton) -> Mesh:
    atlas = unwrap(half.points, half.triangles, size)
    material = bakery.bake(name, atlas, half.points, half.normals, size, reach)
    positions = (half.points + half.moves)[atlas.sources]
    surface = (positions, half.normals[atlas.sources], atlas.uvs, atlas.triangles)
    return with_twin(skinned(name, surface, half.table[atlas.sources], material), skeleton)
