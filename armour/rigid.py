"""Rigid pieces on the slots of a Blobber body: drawn once about a slot's middle, and stretched to each body's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from armour.clipping import ClippingMeter, trial_poses
from armour.pieces import Piece, RefittedPiece, Variant, named_for_kit, worn_on
from armour.report import PieceReport
from armour.wearer import Wearer, WornBody
from blobber import Box, SlotMeasurer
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


def refit_rigid(piece: Piece, name: str, wearer: Wearer) -> RefittedPiece:
    man, woman = wearer.bodies.get("man"), wearer.bodies.get("woman")
    kind, meshes = piece.blobber_slot or "", next(iter(piece.variants.values()))
    if not (man and man.blobber):
        raise RacekitError(
            "A rigid piece needs a body with slots, and this race's is no Blobber body.",
            "Skin the piece to the human's skeleton instead, or use a preset or a Blobber manifest as the body.",
        )
    if not isinstance(meshes, tuple):
        raise RacekitError("A rigid piece can't be read from a package.", "Give it as FBX or glTF.")
    meshes, size = _as_drawn(meshes, piece.drawn_for)
    model = man.blobber.model
    slotted = on_slots(meshes, size, kind, man.blobber.slots, model.body.skeleton)

    his = named_for_kit(_on_written(meshes, size, kind, man), name)
    variants: dict[str, Variant] = {"": his}
    if woman and woman.blobber:
        variants["_female"] = named_for_kit(_on_written(meshes, size, kind, woman), f"{name}_female")
    worn = Body(man.body.skeleton, his)
    clipping = ClippingMeter(man.body, trial_poses(worn.skeleton)).measure(worn)
    report = PieceReport(piece.source, name, tuple(variants), len(worn.positions), clipping.at_rest, clipping.in_motion)
    depths = depths_in_clips(slotted.meshes, model.body, [take.load() for take in model.takes])
    return RefittedPiece(
        piece, name, variants, worn_on(worn), replace(report, distortion=slotted.distortion, depths=depths)
    )


def _as_drawn(meshes: tuple[Mesh, ...], drawn_for: Sequence[float] | None) -> tuple[tuple[Mesh, ...], Floats]:
    if drawn_for:
        return meshes, np.array(drawn_for)
    points = np.vstack([mesh.positions for mesh in meshes])
    low, high = points.min(axis=0), points.max(axis=0)
    if (high - low).min() < 1e-3 * (high - low).max():
        raise RacekitError("It is flat, so its size does not show its slot's.", "Give the size that it was drawn for.")
    return tuple(mesh.transformed(np.eye(3), -(low + high) / 2) for mesh in meshes), (high - low) / _ROOM


def _on_written(meshes: tuple[Mesh, ...], size: Floats, kind: str, written: WornBody) -> tuple[Mesh, ...]:
    slotted = on_slots(meshes, size, kind, _written_slots(written), written.source.skeleton)
    return tuple(replace(mesh, bones=written.owners[mesh.bones]) for mesh in slotted.meshes)


def _written_slots(written: WornBody) -> Sequence[Box]:
    """The manifest's own slots at the written size, or measured anew on a body that was fitted to a skeleton."""
    assert written.blobber
    before, after = (body.skeleton.rest.positions for body in (written.blobber.model.body, written.source))
    scale = float(after.std(axis=0).sum() / before.std(axis=0).sum())
    offset = after[0] - scale * before[0]
    if not np.allclose(scale * before + offset, after, atol=1e-5):
        return SlotMeasurer(written.source).slots()
    return [
        replace(box, anchor=replace(box.anchor, origin=scale * box.anchor.origin + offset), size=scale * box.size)
        for box in written.blobber.slots
    ]
