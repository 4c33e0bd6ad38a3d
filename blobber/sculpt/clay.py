"""Masses melted into one skin, and the dabs of paint that go with them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

from blobber.sculpt.shapes import Egg, Rod, Solid, coordinates
from rig.arrays import Floats, unit
from rig.rotations import about, frame, to_matrix

Triple = Sequence[float] | Floats
Paint = Literal["back", "belly", "flush", "hair", "lash", "cloth", "nail", "shadow", "crease", "gullet", "stone"]

FAR = 0.08
"""The distance given to points that no mass is near."""


def turned(pitch: float = 0, roll: float = 0, yaw: float = 0) -> Floats:
    """The rotation by degrees about X, then Y, then Z."""
    x, y, z = to_matrix(about(np.eye(3), np.radians([pitch, roll, yaw])))
    return np.asarray(z @ y @ x)


@dataclass(frozen=True, eq=False)
class Place:
    """A frame in which anatomy is given in a man's metres, and stretched to the creature's."""

    origin: Floats
    axes: Floats  # (3, 3), as columns
    stretch: Floats  # (3,)

    @classmethod
    def along(cls, start: Floats, end: Floats, front: Floats, girth: float, mans_length: float) -> Self:
        """A limb's frame: X runs down the bone, and Y is toward `front`."""
        length = float(np.linalg.norm(end - start))
        return cls(start, frame(end - start, front), np.array([length / mans_length, girth, girth]))

    @property
    def size(self) -> float:
        """The stretch of things that are round."""
        return float(np.median(self.stretch))

    def at(self, *point: float) -> Floats:
        return np.asarray(self.origin + self.axes @ (self.stretch * point))

    def toward(self, *direction: float) -> Floats:
        return unit(self.axes @ np.array(direction))

    def egg(self, centre: Triple, radii: Triple, pitch: float = 0, roll: float = 0, yaw: float = 0) -> Egg:
        turn = turned(pitch, roll, yaw)
        stretch = np.linalg.norm(self.stretch[:, None] * turn, axis=0)
        return Egg(self.at(*centre), self.axes @ turn, stretch * radii)

    def rod(self, start: Triple, end: Triple, start_radius: float, end_radius: float) -> Rod:
        return Rod(self.at(*start), self.at(*end), start_radius * self.size, end_radius * self.size)


def spindle(start: Floats, end: Floats, facing: Floats, thickness: float, width: float) -> Egg:
    """A muscle from its origin to its insertion, flattened against `facing`."""
    radii = np.array([np.linalg.norm(end - start) / 2, thickness, width])
    return Egg((start + end) / 2, frame(end - start, facing), radii)


@dataclass(frozen=True, eq=False)
class Mass:
    shape: Solid
    blend: float  # the width of the fillet where it meets the masses before it
    part: str | None  # the chain of bones that it follows; None for a hollow

    def melt(self, field: Floats, distance: Floats) -> Floats:
        """A field with this mass added or carved, given its distance at the same points."""
        sign = -1 if self.part is None else 1
        field = sign * field
        overlap = np.maximum(self.blend - np.abs(field - distance), 0)
        return np.asarray(sign * (np.minimum(field, distance) - overlap * overlap * (0.25 / self.blend)))


@dataclass(frozen=True, eq=False)
class Dab:
    shape: Solid
    paint: Paint
    feather: float  # the width of its edge
    strength: float


@dataclass(frozen=True, eq=False)
class Horn:
    """A tooth, claw, spike or horn: a curve from a root under the skin."""

    mesh: str
    root: Floats
    bend: Floats  # the curve leaves the root toward this point
    tip: Floats
    radius: float
    blunt: float = 0.0  # the share of the radius that is left near the tip


@dataclass(eq=False)
class Clay:
    """A sculpture of the right half, x >= 0, in the making."""

    masses: list[Mass] = field(default_factory=list)
    dabs: list[Dab] = field(default_factory=list)
    horns: list[Horn] = field(default_factory=list)
    fine: list[tuple[Floats, float]] = field(default_factory=list)  # boxes (2, 3) with the grid step that they need

    def add(self, part: str, blend: float, *shapes: Solid) -> None:
        self.masses += [Mass(shape, float(blend), part) for shape in shapes]

    def carve(self, blend: float, *shapes: Solid) -> None:
        self.masses += [Mass(shape, float(blend), None) for shape in shapes]

    def dab(self, paint: Paint, feather: float, strength: float, *shapes: Solid) -> None:
        self.dabs += [Dab(shape, paint, float(feather), float(strength)) for shape in shapes]

    def refine(self, shapes: Iterable[Solid], step: float) -> None:
        self.fine.append((bounds_of(shapes), step))

    def distance(self, points: Floats) -> Floats:
        found: Floats = np.full(points.shape[:-1], FAR)
        for mass in self.masses:
            found = mass.melt(found, mass.shape.distance(coordinates(points)))
        return found

    def surface(self, inside: Floats, direction: Floats, reach: float = 0.5) -> Floats:
        """Where rays (..., 3) from inside last leave the clay, so that a detail can be set on whatever is there."""
        steps = np.linspace(0, reach, 80)
        distances = self.distance(inside[..., None, :] + steps[:, None] * unit(direction)[..., None, :])
        last = np.minimum(((distances < 0) * np.arange(len(steps))).max(axis=-1), len(steps) - 2)
        below, above = (np.take_along_axis(distances, np.asarray(last + i)[..., None], -1)[..., 0] for i in (0, 1))
        crossing = steps[last] + steps[1] * np.clip(-below / np.maximum(above - below, 1e-9), 0, 1)
        return np.asarray(inside + crossing[..., None] * unit(direction))


def bounds_of(shapes: Iterable[Solid]) -> Floats:
    corners = np.concatenate([shape.bounds for shape in shapes])
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def distance_to(masses: Iterable[Mass], points: Floats) -> Floats:
    """From each point to the nearest of the masses, unmelted."""
    return np.asarray(np.min([mass.shape.distance(coordinates(points)) for mass in masses], axis=0))
