"""Rigid pieces on the slots of a Blobber body: drawn once about a slot's middle, and stretched to each body's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from armour.clipping import ClippingMeter
from blobber import Box
from racekit_common import RacekitError, did_you_mean
from rig import Body, Clip, Mesh, Skeleton
from rig.arrays import Floats

_FRAMES = 12  # of each clip
_PROBES = 2000
_ROOM = 1.15  # A piece that does not say what it was drawn for is taken to be this much larger than its slot.


@dataclass(frozen=True, eq=False)
class Slotted:
    meshes: tuple[Mesh, ...]  # each wholly on its slot's bone
    distortion: float  # the largest of its three stretches over the smallest


def on_slots(meshes: Sequence[Mesh], drawn_for: Floats, kind: str, slots: Sequence[Box], skeleton: Skeleton) -> Slotted:
    """The piece on every slot of a kind. One of a pair is drawn for the right side, and mirrored for the left."""
    boxes = [box for box in slots if box.kind == kind]
    if not boxes:
        kinds = sorted({box.kind for box in slots})
        raise RacekitError(f'The body has no slot "{kind}".', f"{did_you_mean(kind, kinds)}It has {', '.join(kinds)}.")
    middle = np.mean([box.anchor.origin[0] for box in boxes])
    placed, distortions = [], []
    for box in boxes:
        stretch = box.size / drawn_for
        distortions.append(float(stretch.max() / stretch.min()))
        mirror = np.array([-1 if box.anchor.origin[0] < middle else 1, 1, 1])
        for mesh in meshes:
            ones = np.ones((len(mesh.positions), 1))
            bones = np.full(ones.shape, skeleton.index(box.anchor.bone))
            moved = mesh.transformed(box.anchor.axes * stretch * mirror, box.anchor.origin)
            placed.append(replace(moved, bones=bones, weights=ones, parented=False))
    return Slotted(tuple(placed), max(distortions))


def depths_in_clips(meshes: Sequence[Mesh], body: Body, clips: Sequence[Clip]) -> dict[str, float]:
    """How far, in metres, the piece enters the skin at worst in each clip."""
    piece, depths = Body(body.skeleton, tuple(meshes)), {}
    for clip in clips:
        frames = np.unique(np.linspace(0, len(clip) - 1, _FRAMES).round().astype(int))
        depths[clip.name] = float(
            ClippingMeter(body, clip.poses(body.skeleton)[frames]).depths_in_motion(piece, _PROBES).max()
        )
    return depths


def as_drawn(meshes: tuple[Mesh, ...], drawn_for: Sequence[float] | None) -> tuple[tuple[Mesh, ...], Floats]:
    if drawn_for:
        return meshes, np.array(drawn_for)
    points = np.vstack([mesh.positions for mesh in meshes])
    low, high = points.min(axis=0), points.max(axis=0)
    if (high - low).min() < 1e-3 * (high - low).max():
        raise RacekitError("It is flat, so its size does not show its slot's.", "Give the size that it was drawn for.")
    return tuple(mesh.transformed(np.eye(3), -(low + high) / 2) for mesh in meshes), (high - low) / _ROOM
