"""A head as one welded surface, which every source of shapes works on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rig import Body
from rig.arrays import Bools, Floats, Ints, smoothstep
from rig.geometry import ROUNDED_WELD, islands, nearest_points, unique_rows, weld
from rig.humanoid import Humanoid

_MOST_RIM_POINTS = 400
_PARTING_STEPS = 1e3  # to a metre: keys that differ by under a millimetre part nothing


@dataclass(frozen=True, eq=False)
class HeadSurface:
    """The movable points of a body, and the rim of still ones around them."""

    body: Body
    vertices: Ints  # (points,), one of the body's vertices at each point
    places: Ints  # (movable vertices,), each one's point
    triangles: Ints  # (triangles, 3), of points
    is_still: Bools  # (points,)

    @cached_property
    def points(self) -> Floats:
        return self.body.positions[self.vertices]

    @cached_property
    def islands(self) -> Ints:
        """Each point's island, numbered from 0."""
        return np.unique(islands(self.triangles, len(self.vertices)), return_inverse=True)[1]

    @cached_property
    def meshes(self) -> Ints:
        """Which of the body's meshes each point is from."""
        return np.searchsorted(np.cumsum([len(mesh.positions) for mesh in self.body.meshes]), self.vertices, "right")

    @cached_property
    def rim_distances(self) -> Floats:
        rim = self.points[self.is_still]
        if not len(rim):
            return np.full(len(self.points), np.inf)
        distances = nearest_points(self.points, rim[:: len(rim) // _MOST_RIM_POINTS + 1])[1]
        return np.where(self.is_still, 0.0, distances)

    def freedom(self, reach: float) -> Floats:
        """How much of a shape each point takes: none on the rim, and all from `reach` away."""
        return smoothstep(0.0, reach, self.rim_distances)

    def weight_under(self, bone: int) -> Floats:
        return weight_under(self.body, bone)[self.vertices]


def head_surface(body: Body, humanoid: Humanoid, movable: Bools) -> HeadSurface:
    triangles = body.triangles[movable[body.triangles].any(axis=1)]
    used = movable.copy()
    used[triangles] = True
    vertices = np.flatnonzero(used)
    # Shut lips and lids may touch. They stay two points where the model's own jaw or keys part them.
    parting = np.concatenate([sum((k.offsets for k in m.morphs), np.zeros_like(m.positions)) for m in body.meshes])
    jaw = np.zeros(len(used)) if humanoid.jaw is None else weight_under(body, humanoid.jaw)
    marks = np.column_stack([np.rint(parting[vertices] * _PARTING_STEPS), jaw[vertices] > 0.5, movable[vertices]])
    firsts, places = unique_rows(np.column_stack([weld(body.positions[vertices], ROUNDED_WELD)[1], marks]))
    point_of = np.zeros(len(used), dtype=np.intp)
    point_of[vertices] = places
    return HeadSurface(body, vertices[firsts], point_of[movable], point_of[triangles], ~movable[vertices[firsts]])


def weight_under(body: Body, bone: int) -> Floats:
    """How much of each vertex a bone and its descendants move."""
    return np.concatenate([mesh.weight_on(np.array(body.skeleton.subtree(bone))) for mesh in body.meshes])
