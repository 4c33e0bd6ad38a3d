"""The solids that masses are made of, as signed distances: negative inside."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rig.arrays import TINY, Floats

Coordinates = tuple[Floats, Floats, Floats]
"""x, y and z as arrays that broadcast together, so that a grid costs three short rows."""

_STAR = np.concatenate([np.eye(3), -np.eye(3)])
_CHIPS = ((1, 0.2, 0.1), (0.4, 0.9, 0.1), (0.55, 0.2, 0.85), (0.3, -0.75, 0.6), (0.5, -0.7, -0.55), (0.35, 0.3, -0.9))


class Solid(Protocol):
    def distance(self, at: Coordinates) -> Floats: ...

    @property
    def bounds(self) -> Floats:
        """The low and the high corner (2, 3) of a box around it."""

    @property
    def landmarks(self) -> Floats:
        """Points on it (n, 3) that move as it is reshaped."""


def coordinates(points: Floats) -> Coordinates:
    return points[..., 0], points[..., 1], points[..., 2]


def _local(at: Coordinates, origin: Floats, axes: Floats) -> list[Floats]:
    # Python's own floats leave a float32 grid in float32.
    x, y, z = (values - centre for values, centre in zip(at, origin.tolist(), strict=True))
    return [a * x + b * y + c * z for a, b, c in axes.T.tolist()]


@dataclass(frozen=True, eq=False)
class Egg:
    """An ellipsoid."""

    centre: Floats
    axes: Floats  # (3, 3), as columns
    radii: Floats

    def distance(self, at: Coordinates) -> Floats:
        x, y, z = (np.square(values) + TINY for values in _local(at, self.centre, self.axes / self.radii))
        a, b, c = (self.radii**-2).tolist()
        level = np.sqrt(x + y + z)
        return np.asarray(level * (level - 1) / np.sqrt(a * x + b * y + c * z))

    @property
    def bounds(self) -> Floats:
        reach = np.linalg.norm(self.axes * self.radii, axis=1)
        return np.array([self.centre - reach, self.centre + reach])

    @property
    def landmarks(self) -> Floats:
        return np.asarray(self.centre + _STAR * self.radii @ self.axes.T)


@dataclass(frozen=True, eq=False)
class Band(Egg):
    """A short cylinder along its first axis, oval in section."""

    def distance(self, at: Coordinates) -> Floats:
        x, y, z = _local(at, self.centre, self.axes / self.radii)
        return np.asarray(
            np.maximum((np.abs(x) - 1) * float(self.radii[0]), (np.hypot(y, z) - 1) * float(self.radii[1:].mean()))
        )


@dataclass(frozen=True, eq=False)
class Crag(Egg):
    """An egg chipped into flat faces, the broadest toward its first axis."""

    def distance(self, at: Coordinates) -> Floats:
        x, y, z = _local(at, self.centre, self.axes / self.radii)
        faces = [a * np.abs(x) + b * y + c * z for a, b, c in _CHIPS]
        return np.asarray((np.max(faces, axis=0) - 0.85) * float(self.radii.mean()))


@dataclass(frozen=True, eq=False)
class Rod:
    """A tapered capsule."""

    start: Floats
    end: Floats
    start_radius: float
    end_radius: float

    def distance(self, at: Coordinates) -> Floats:
        x, y, z = (values - centre for values, centre in zip(at, self.start.tolist(), strict=True))
        a, b, c = (self.end - self.start).tolist()
        scale = 1 / (a * a + b * b + c * c + TINY)
        along = np.clip(a * scale * x + b * scale * y + c * scale * z, 0, 1)
        radius = float(self.start_radius) + float(self.end_radius - self.start_radius) * along
        return np.asarray(np.sqrt((x - a * along) ** 2 + (y - b * along) ** 2 + (z - c * along) ** 2) - radius)

    @property
    def bounds(self) -> Floats:
        return np.array([self.landmarks.min(axis=0), self.landmarks.max(axis=0)])

    @property
    def landmarks(self) -> Floats:
        return np.concatenate([self.start + _STAR * self.start_radius, self.end + _STAR * self.end_radius])


@dataclass(frozen=True, eq=False)
class TaperedLine:
    """A line through points, which thins toward its end."""

    points: Floats
    radius: float

    def distance(self, at: Coordinates) -> Floats:
        radii = np.linspace(self.radius, 0.4 * self.radius, len(self.points))
        links = (Rod(self.points[n], self.points[n + 1], radii[n], radii[n + 1]) for n in range(len(radii) - 1))
        return np.asarray(np.min([link.distance(at) for link in links], axis=0))

    @property
    def bounds(self) -> Floats:
        return np.array([self.points.min(axis=0) - self.radius, self.points.max(axis=0) + self.radius])

    @property
    def landmarks(self) -> Floats:
        return self.points


@dataclass(frozen=True, eq=False)
class Slit:
    """A level cut of even thickness, whose ends may turn down: the parting of the lips."""

    corner: Floats  # the right rear corner; the left is its mirror image
    front: float  # y
    droop: float  # how far the middle is above the corners
    gap: float

    def height_above(self, at: Coordinates) -> Floats:
        half_width, _, level = self.corner.tolist()
        return np.asarray(at[2] - level - float(self.droop) * (1 - np.minimum((at[0] / half_width) ** 2, 1)))

    def beyond(self, at: Coordinates) -> Floats:
        """How far points lie outside the cut, seen from above."""
        half_width, back, _ = self.corner.tolist()
        lengthwise = np.maximum(np.maximum(back - at[1], at[1] - float(self.front)), 0)
        return np.asarray(np.hypot(np.maximum(np.abs(at[0]) - half_width, 0), lengthwise))

    def distance(self, at: Coordinates) -> Floats:
        return np.asarray(np.hypot(self.height_above(at), self.beyond(at)) - float(self.gap) / 2)

    @property
    def bounds(self) -> Floats:
        x, y, z = self.corner
        margin = self.gap + abs(self.droop)
        return np.array([[-x - margin, y - margin, z - margin], [x + margin, self.front + margin, z + margin]])

    @property
    def landmarks(self) -> Floats:
        return self.corner[None]
