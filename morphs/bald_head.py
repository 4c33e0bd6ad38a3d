"""A body with no hair on it, as the surface that hair is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rig import Body, Material, Mesh
from rig.arrays import FORWARD, UP, Floats, Ints, length, unit
from rig.geometry import Nearest, Volume, face_vectors, interpolate, nearest_on, scatter
from rig.human import HUMAN

HEAD = HUMAN.index("head")
BEARERS = HUMAN.indices(["spine1", "spine2", "neck", "head"])
"""The bones that hair follows. Arms must not pull at hair that lies on a shoulder."""

_GAP = 0.0007  # metres in the game, left between skin and hair
_LEAST_GAP = 0.003  # of the head's span, on a giant
_SKULL = np.array([0.5, 0.62, 0.58])  # a man's radii, in widths of the head
_SURE = 0.04  # widths. Down to this depth, the nearest triangle tells what is inside.
_EYES_DOWN, _EYES_BACK = 0.75, 0.08  # widths from the crown, and from the brow
_NAPE = 1.35  # The lower half is drawn down, to meet the neck.
_OVER_FACE = 0.25  # The crown is at most so many widths above a face that ends at the hairline.
_INSIDE = 0.94  # of the way to the face or the hair, which a made skull must not show through
_CONE = 0.975  # the cosine within which a point counts as lying in a direction
_CLOSED = 0.5  # the share of the directions up and back in which a head with a skull has skin
_RINGS, _SIDES, _SAMPLES = 10, 16, 4000
_STUBBLE = Material("scalp", (0.03, 0.022, 0.018, 1.0))


@dataclass(frozen=True, eq=False)
class BaldHead:
    body: Body
    scale: float = 1.0  # from its size as written to that in the game
    skull: tuple[Mesh, ...] = ()  # made for a head that has none, and the last of the body's meshes

    @classmethod
    def under(cls, hair: Sequence[Mesh], body: Body, scale: float) -> Self:
        """Many models have only a face under their hair. Such a one gets a skull that fits inside that hair."""
        bare = cls(body, scale)
        if not hair or not len(bare.triangles):
            return bare
        skin = interpolate(body.positions, *scatter(body.positions, bare.triangles, 2 * _SAMPLES))
        wig, top = Body(body.skeleton, tuple(hair)), bare.head[:, 2].max()
        locks = interpolate(wig.positions, *scatter(wig.positions, wig.triangles, _SAMPLES))
        width = min(bare._span, 1.5 * bare.width)  # The hair hides the widest part of such a face.
        radii, forehead = _SKULL * width, bare.head[bare.head[:, 2] > top - width / 2, 1].max()
        crown = np.clip(locks[:, 2].max(), top, top + _OVER_FACE * width)
        middle = np.array([np.median(skin[:, 0]), forehead - radii[1], crown - radii[2]])
        ways, triangles = _ball()

        def reach(points: Floats) -> Floats:
            spokes = (points - middle) / radii
            spokes = spokes[length(spokes) < 2]
            return np.asarray(np.where(ways @ unit(spokes).T > _CONE, length(spokes), np.inf).min(1, initial=np.inf))

        to_skin = reach(skin)
        if np.isfinite(to_skin[ways @ unit(UP - FORWARD) > 0.7]).mean() > _CLOSED:
            return bare
        nape = np.where(ways[:, 2:] < 0, [1, 1, _NAPE], 1)
        points = middle + radii * nape * ways * np.minimum(_INSIDE * np.minimum(to_skin, reach(locks)), 1)[:, None]
        bones = np.full((len(points), 1), HEAD)
        skull = Mesh(
            "scalp", points, unit(ways / radii), ways[:, ::2], triangles, bones, np.ones(bones.shape), _STUBBLE
        )
        return cls(replace(body, meshes=(*body.meshes, skull)), scale, (skull,))

    @cached_property
    def triangles(self) -> Ints:
        """Those of the head and what hair may hang against, without what is hidden inside them."""
        body = self.body
        is_outer = np.concatenate([np.full(len(m.positions), m.kind not in ("eyes", "mouth")) for m in body.meshes])
        shares = body.weights[:, BEARERS].sum(axis=1) * is_outer
        triangles = body.triangles[shares[body.triangles].mean(axis=1) > 0.5]
        above = body.positions[triangles].mean(axis=1) + 3 * self.gap * unit(face_vectors(body.positions, triangles))
        shows = ~self._volume.holds(above)
        return np.asarray(triangles[shows] if shows.any() else triangles)

    @cached_property
    def _volume(self) -> Volume:
        return Volume(self.body.positions, self.body.triangles)

    @cached_property
    def head(self) -> Floats:
        weights = self.body.weights[:, HEAD]
        return np.asarray(self.body.positions[weights >= min(0.5, weights.max())])

    @cached_property
    def width(self) -> float:
        """Without the ears."""
        weights = self.body.weights[:, HEAD][self.body.triangles].mean(axis=1)
        own = self.body.triangles[weights >= min(0.5, weights.max())]
        across = interpolate(self.body.positions, *scatter(self.body.positions, own, _SAMPLES))[:, 0]
        return float(min(np.ptp(np.quantile(across, [0.05, 0.95])), 2 * np.ptp(np.quantile(across, [0.25, 0.75]))))

    @cached_property
    def crown(self) -> float:
        """Its height, between any tall ears or horns."""
        aside = np.abs(self.head[:, 0] - np.median(self.head[:, 0]))
        return float(self.head[aside <= max(self.width / 4, aside.min()), 2].max())

    @cached_property
    def eyes(self) -> Floats:
        """The point between them, on their front. With no mesh for them, where a man's would be."""
        if found := [mesh.positions for mesh in self.body.meshes if mesh.kind == "eyes"]:
            low, high = np.vstack(found).min(axis=0), np.vstack(found).max(axis=0)
            return np.array([(low[0] + high[0]) / 2, high[1], (low[2] + high[2]) / 2])
        level = self.crown - _EYES_DOWN * self.width
        front = self.head[self.head[:, 2] >= level, 1].max()
        return np.array([np.median(self.head[:, 0]), front - _EYES_BACK * self.width, level])

    @cached_property
    def _span(self) -> float:
        """From ear to ear."""
        return float(np.ptp(self.head[:, 0]))

    @property
    def gap(self) -> float:
        return max(_GAP / self.scale, _LEAST_GAP * self._span)

    def nearest(self, points: Floats) -> Nearest:
        near = nearest_on(points, self.body.positions, self.triangles)
        # Beside an open edge, such as a collar's, a point is behind its nearest triangle and yet outside the body.
        deep = np.flatnonzero(near.distances < -_SURE * self.width)
        near.distances[deep[~self._volume.holds(points[deep])]] *= -1
        return near


def _ball() -> tuple[Floats, Ints]:
    down, around = np.meshgrid(
        np.linspace(0.05, np.pi - 0.05, _RINGS), np.linspace(0, 2 * np.pi, _SIDES, endpoint=False), indexing="ij"
    )
    ways = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)
    a = np.arange(_RINGS * _SIDES).reshape(_RINGS, _SIDES)
    b = np.roll(a, -1, axis=1)
    sides = np.stack([a[:-1], a[1:], b[1:], a[:-1], b[1:], b[:-1]], axis=-1).reshape(-1, 3)
    lid = np.column_stack([np.zeros(_SIDES - 2, int), a[0, 1:-1], a[0, 2:]])
    return ways.reshape(-1, 3), np.vstack([lid, sides, a.size - 1 - lid])
