"""A rigid piece on the slots of a race that has a Blobber body."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from armour.clipping import Gauge
from armour.poses import trial_poses
from armour.slots import depths_in_clips, on_slots
from blobber.creature import Box
from blobber.slots import Tape
from racekit.wardrobe.pieces import Cut, Piece
from racekit.wardrobe.reports import PieceReport
from racekit.wardrobe.tailor import Tailored, named_for_kit, worn_on
from racekit.wardrobe.wearer import Wearer
from racekit.written_body import WrittenBody
from rig.arrays import Floats
from rig.body import Body
from rig.errors import RacekitError
from rig.human import HUMAN
from rig.mesh import Mesh

_ROOM = 1.15  # A piece that does not say what it was drawn for is taken to be this much larger than its slot.


def tailor_rigid(piece: Piece, kind: str, name: str, wearer: Wearer) -> Tailored:
    man, meshes = wearer.man, next(iter(piece.cuts.values()))
    if not (man and man.source.blobber):
        raise RacekitError(
            "A rigid piece needs a body with slots, and this race's is no Blobber body.",
            "Skin the piece to the human's skeleton instead, or use a preset or a Blobber manifest as the body.",
        )
    if not isinstance(meshes, tuple):
        raise RacekitError("A rigid piece can't be read from a package.", "Give it as FBX or glTF.")
    meshes, size = _as_drawn(meshes, piece.recipe.drawn_for if piece.recipe else None)
    model = man.source.blobber.model
    slotted = on_slots(meshes, size, kind, man.source.blobber.slots, model.body.skeleton)

    his = named_for_kit(_on_written(meshes, size, kind, man), name)
    cuts: dict[str, Cut] = {"": his}
    if wearer.woman and wearer.woman.source.blobber:
        cuts["_female"] = named_for_kit(_on_written(meshes, size, kind, wearer.woman), f"{name}_female")
    worn = Body(man.body.skeleton, his)
    clipping = Gauge(man.body, trial_poses(worn.skeleton)).measure(worn)
    report = PieceReport(piece.source, name, tuple(cuts), len(worn.positions), clipping.at_rest, clipping.in_motion)
    depths = depths_in_clips(slotted.meshes, model.body, [take.load() for take in model.takes])
    return Tailored(piece, name, cuts, worn_on(worn), replace(report, distortion=slotted.distortion, depths=depths))


def _as_drawn(meshes: tuple[Mesh, ...], drawn_for: Sequence[float] | None) -> tuple[tuple[Mesh, ...], Floats]:
    if drawn_for:
        return meshes, np.array(drawn_for)
    points = np.vstack([mesh.positions for mesh in meshes])
    low, high = points.min(axis=0), points.max(axis=0)
    if (high - low).min() < 1e-3 * (high - low).max():
        raise RacekitError("It is flat, so its size does not show its slot's.", "Give the size that it was drawn for.")
    return tuple(mesh.transformed(np.eye(3), -(low + high) / 2) for mesh in meshes), (high - low) / _ROOM


def _on_written(meshes: tuple[Mesh, ...], size: Floats, kind: str, written: WrittenBody) -> tuple[Mesh, ...]:
    owners = HUMAN.indices([role or "pelvis" for role in written.reframed.humanoid.owners])
    slotted = on_slots(meshes, size, kind, _written_slots(written), written.reframed.source.skeleton)
    return tuple(replace(mesh, bones=owners[mesh.bones]) for mesh in slotted.meshes)


def _written_slots(written: WrittenBody) -> Sequence[Box]:
    """The manifest's own slots at the written size, or measured anew on a body that was fitted to a skeleton."""
    assert written.source.blobber
    before, after = (body.skeleton.rest.positions for body in (written.source.model.body, written.reframed.source))
    scale = float(after.std(axis=0).sum() / before.std(axis=0).sum())
    offset = after[0] - scale * before[0]
    if not np.allclose(scale * before + offset, after, atol=1e-5):
        return Tape(written.reframed.source).slots()
    return [
        replace(box, anchor=replace(box.anchor, origin=scale * box.anchor.origin + offset), size=scale * box.size)
        for box in written.source.blobber.slots
    ]
