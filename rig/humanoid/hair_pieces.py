"""Find hair that shares a mesh with the face, and brows and lashes that share a material with hair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rig import Mesh, decode_texture, to_linear, to_srgb
from rig.arrays import TINY, Bools, Floats, Ints, length, unit
from rig.geometry import face_vectors, interpolate, islands, nearest_points, scatter, weld
from rig.humanoid.roles import Humanoid
from rig.names import style_kind

_SAMPLES = 4000  # on the head
_BEARERS, _ON_HEAD = ("head", "neck", "spine2", "spine1"), 0.3  # Long hair follows the trunk too.
_HAT = 0.9  # Clothing with this share of its points on the head is headgear.
_SKULL = 0.3  # A piece that is the back of the head has this share of the face's area, at least.
_COVERED = 0.75  # the share of the crown and the back of the head that hair covers, at least
_RAYS, _RAY_COSINE = 150, 0.978  # directions from the middle of the head, each a cone of 12 degrees
_SAME_COLOUR = 45  # the distance between two sRGB colours, of 0 to 255 a channel
# In widths of the head:
_TOUCH = 0.06
_DEPTH, _REACH = 0.6, 1.3  # from the middle of the head to the nose, and at most to hair that is on the skull
_BROW_LEVEL = 0.3  # Brows end below this, over the middle of the head, and a fringe starts above it.
_BROW_WIDTH, _BROW_HEIGHT, _MIRRORED = 0.5, 0.2, 0.02
_LASH = 0.02  # Its middle is no further above the eyeballs than this.


@dataclass(frozen=True, eq=False)
class _Pieces:
    """The loose pieces of all meshes, upright. A mesh's seams and borders with another are welded."""

    meshes: Sequence[Mesh]
    points: Floats
    triangles: Ints
    of_points: Ints
    roles: np.ndarray  # of each point's strongest bone

    @classmethod
    def of(cls, meshes: Sequence[Mesh], humanoid: Humanoid) -> Self:
        starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
        points = np.vstack([mesh.positions for mesh in meshes]) @ humanoid.upright.T
        triangles = np.vstack([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)])
        first, welded = weld(points)
        labels = np.unique(islands(welded[triangles], len(first))[welded], return_inverse=True)[1]
        roles = np.array([*(owner or "" for owner in humanoid.owners), ""])
        return cls(meshes, points, triangles, labels, roles[np.concatenate([mesh.main_bones for mesh in meshes])])

    def share(self, flags: Bools) -> Floats:
        """Of each piece's points."""
        return np.bincount(self.of_points, flags) / np.bincount(self.of_points)

    def of_kind(self, *kinds: str) -> Bools:
        """For each point."""
        return np.concatenate([np.full(len(mesh.positions), mesh.kind in kinds) for mesh in self.meshes])

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        order = np.argsort(self.of_points, kind="stable")
        starts = np.flatnonzero(np.diff(self.of_points[order], prepend=-1))
        return np.minimum.reduceat(self.points[order], starts), np.maximum.reduceat(self.points[order], starts)

    @cached_property
    def spots(self) -> tuple[Ints, Floats]:
        """Spread evenly over the head's own surface, as `scatter` gives them."""
        is_head = (self.roles == "head") & self.of_kind("skin", "clothing")
        triangles = self.triangles[is_head[self.triangles].all(axis=1)]
        if not face_vectors(self.points, triangles).any():
            return triangles[:0], np.zeros((0, 3))
        return scatter(self.points, triangles, _SAMPLES)

    @cached_property
    def head(self) -> Floats:
        return interpolate(self.points, *self.spots)

    def colours(self) -> Floats:
        """Each spot's, as sRGB."""
        corners, shares = self.spots
        colours, start = np.ones((len(corners), 3)), 0
        for mesh in self.meshes:
            rows = np.flatnonzero((corners[:, 0] >= start) & (corners[:, 0] < start + len(mesh.positions)))
            at, start = (corners[rows] - start, shares[rows]), start + len(mesh.positions)
            colours[rows] = mesh.material.colour[:3]
            if mesh.colours is not None:
                colours[rows] *= interpolate(mesh.colours, *at)[:, :3]
            if len(rows) and mesh.material.colour_map:
                image = decode_texture(mesh.material.colour_map)
                places = np.floor(interpolate(mesh.uvs, *at) * image.size).astype(int) % image.size
                colours[rows] *= to_linear(np.array([image.getpixel((x, y)) for x, y in places.tolist()])[:, :3])
        return to_srgb(colours).astype(float)


def cut_hair(meshes: Sequence[Mesh], humanoid: Humanoid) -> dict[Mesh, list[Mesh]]:
    """What each of these classed meshes is cut into, if it is: its rest, and `NAME hair`, `brows` and `lashes`."""
    head = [bone for bone, owner in enumerate(humanoid.owners) if owner == "head"]

    def may_have_hair(mesh: Mesh) -> bool:
        """A hat has none, but a bun may share the material of a dress."""
        return mesh.kind == "clothing" and 0 < np.isin(mesh.main_bones, head).mean() < _HAT

    meshes = [mesh for mesh in meshes if mesh.kind in ("skin", "hair", "eyes") or may_have_hair(mesh)]
    if not meshes or not len((pieces := _Pieces.of(meshes, humanoid)).head):
        return {}
    is_named = pieces.share(
        np.concatenate([np.full(len(mesh.positions), style_kind(mesh.name, mesh.kind) == "hair") for mesh in meshes])
    )
    brows, lashes = _brows_and_lashes(pieces, is_named == 1)
    has_hair = ((is_named > 0) & ~brows & ~lashes).any()
    hair = np.zeros_like(brows) if has_hair else _unnamed_hair(pieces)
    labels = np.select([hair, brows, lashes], ["hair", "brows", "lashes"], "")[pieces.of_points]
    cuts, start = {}, 0
    for mesh in meshes:
        own, start = labels[start + mesh.triangles[:, 0]], start + len(mesh.positions)
        if (own != "").any():
            cuts[mesh] = [
                replace(
                    mesh.part(own == label), name=f"{mesh.name} {label}".strip(), kind="hair" if label else mesh.kind
                )
                for label in np.unique(own).tolist()
            ]
    return cuts


def _brows_and_lashes(pieces: _Pieces, is_hair: Bools) -> tuple[Bools, Bools]:
    """Small, level pieces before the face. Beside other hair they must come in pairs, which forelocks do not."""
    low, high = np.quantile(pieces.head, [0.02, 0.98], axis=0)
    lows, highs = ((corners - (low + high) / 2) / (high - low)[0] for corners in pieces.boxes)
    sizes, middles, top = highs - lows, (lows + highs) / 2, (high - low)[2] / (high - low)[0] / 2
    found = is_hair & (lows[:, 1] > 0) & (highs[:, 2] < 0.75 * top) & (lows[:, 2] > -0.4 * top)
    found &= (sizes[:, 0] < _BROW_WIDTH) & (sizes[:, 2] < _BROW_HEIGHT)
    if found.any() and (is_hair & ~found).any():
        rows = np.flatnonzero(found)
        shapes = np.hstack([middles, sizes])[rows]
        twins, gaps = nearest_points(shapes * [-1, 1, 1, 1, 1, 1], shapes)
        found[rows] = (gaps < _MIRRORED) & (twins != np.arange(len(rows))) & (sizes[rows, 0] > 1.5 * sizes[rows, 2])
    eyes = pieces.points[pieces.of_kind("eyes"), 2]
    lids = (eyes.max(initial=-np.inf) - (low + high)[2] / 2) / (high - low)[0] + _LASH
    lashes = found & (lows[:, 2] < lids - 2 * _LASH) & (middles[:, 2] < lids)
    return found & ~lashes, lashes


def _unnamed_hair(pieces: _Pieces) -> Bools:
    """Loose pieces that together cover the skull, in a colour that is not the face's, and what is tied into them.

    Horns, ears, a hood with no head in it and the plates of a robot's head fail one test or another, and stay.
    """
    loose = pieces.share(np.isin(pieces.roles, _BEARERS) & pieces.of_kind("skin", "clothing")) == 1
    loose &= pieces.share(pieces.roles == "head") > _ON_HEAD
    head, piece, none = pieces.head, pieces.of_points[pieces.spots[0][:, 0]], np.zeros(len(loose), bool)
    if not loose[piece].any() or not (front := _lower_face(head)).any():
        return none
    face = np.bincount(piece[front]).argmax()
    own, (lows, highs) = head[piece == face], pieces.boxes
    width = np.ptp(np.quantile(own[:, 0], [0.05, 0.95]))
    middle = np.array([np.median(own[:, 0]), own[:, 1].max() - _DEPTH * width, np.median(own[:, 2])])
    loose &= (lows[:, 1] < middle[1]) | (highs[:, 2] > middle[2] + _BROW_LEVEL * width)  # not on the face
    loose[face] = False
    rays = unit(np.random.default_rng(0).normal(size=(_RAYS, 3)))
    crown, nape = (rays[:, 2] - rays[:, 1] > 0.5) & (rays[:, 2] > 0), rays[:, 1] < -0.7
    on_ray = (unit(head - middle) @ rays.T > _RAY_COSINE) & (length(head - middle) < _REACH * width)[:, None]

    def covers(chosen: Bools, ways: Bools = crown) -> bool:
        return bool(on_ray[chosen[piece]].any(axis=0)[ways].mean() >= _COVERED)

    if not covers(loose):
        return none
    colours, tones = pieces.colours(), np.full((len(loose), 3), np.inf)
    for number in np.unique(piece):
        tones[number] = np.median(colours[piece == number], axis=0)
    areas = np.bincount(piece, minlength=len(loose))
    seen = tones[loose & (areas > 0)]
    tone = seen[((length(seen[:, None] - seen) < _SAME_COLOUR) @ areas[loose & (areas > 0)]).argmax()]  # the commonest
    contrast = length(tone - np.median(colours[front & (piece == face)], axis=0))
    hair = loose & (length(tones - tone) < np.clip(contrast / 2, _SAME_COLOUR, 2 * _SAME_COLOUR))
    if (
        contrast < _SAME_COLOUR
        or not covers(hair)
        or not (covers(~hair) and covers(~hair & (areas > _SKULL * areas[face]), nape))
    ):
        return none
    rest = np.flatnonzero((loose & ~hair)[pieces.of_points])
    gaps = np.full((2, len(loose)), np.inf)  # from each other piece to the hair, and to what stays
    for row, others in zip(gaps, (head[hair[piece]], head[~loose[piece]]), strict=True):
        np.minimum.at(row, pieces.of_points[rest], nearest_points(pieces.points[rest], others)[1])
    return np.asarray(hair | (gaps[0] < gaps[1]) & (gaps[1] > _TOUCH * width))


def _lower_face(head: Floats) -> Bools:
    """The points at the front, low in the middle, where no fringe reaches."""
    low, high = np.quantile(head, [0.02, 0.98], axis=0)
    x, y, z = ((head - low) / np.maximum(high - low, TINY)).T
    middle = (np.abs(x - 0.5) < 0.2) & (z > 0.08) & (z < 0.4)
    return np.asarray(middle & (y > np.max(y[middle], initial=0) - 0.25))
