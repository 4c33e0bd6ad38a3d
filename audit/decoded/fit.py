"""How meshes sit on their skeleton, in its capsules and against each other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from audit.decoded.meshes import DecodedPart, MeshAsset
from audit.decoded.skeletons import SkeletonAsset
from physics import held_share
from racekit_common import cached
from rig import Body, box_gap, weight_table
from rig.arrays import Floats, Ints, length
from rig.geometry import ROUNDED_WELD
from rig.human import HUMAN, SIDES, grip

_SEAM_WEIGHT = 0.03
_SEAM_MORPH = 0.05  # Of the largest offset. Artists' frames stay under 0.02, and 0.16 tore a wrist.
_LEAST_GAP = 0.001  # Metres.


def body_of(skeleton: SkeletonAsset | None, assets: Sequence[MeshAsset]) -> Body | None:
    """The meshes on that skeleton, or with none on the human's. None if they can't be put on it."""
    bones = skeleton.skeleton if skeleton else HUMAN
    meshes = tuple(mesh for asset in assets for mesh in asset.meshes)
    if bones is None or not meshes or any((mesh.bones[mesh.weights > 0] >= len(bones)).any() for mesh in meshes):
        return None
    return Body(bones, tuple(replace(mesh, bones=np.minimum(mesh.bones, len(bones) - 1)) for mesh in meshes))


def grip_gaps(body: Body) -> Iterator[tuple[str, float, float]]:
    """Each grip bone's name and distance from its hand's skin, with the size of that hand."""
    for bone in HUMAN.indices([grip(side) for side in SIDES]):
        hand, rest = HUMAN.parents[bone], body.skeleton.rest
        skin = body.positions[body.weights[:, [hand, bone]].sum(axis=1) > 0.4] @ rest.axes[hand]
        if len(skin):
            point = rest.positions[[bone]] @ rest.axes[hand]
            yield body.skeleton.names[bone], box_gap(point, skin), float(length(np.ptp(skin, axis=0)))


def hit_cover(body: Body, skeleton: SkeletonAsset, scale: float, enough: float) -> float:
    """That the head's capsule does not grow with the agent is an inference, so either reading may be enough."""
    assert skeleton.physics
    share = cached(held_share, body, skeleton.physics, scale)
    return share if share >= enough else max(share, cached(held_share, body, skeleton.physics, 1.0))


def seam_fault(first: MeshAsset, second: MeshAsset) -> str | None:
    """Why the points that two metameshes share would part."""
    for ours in _sound_parts(first):
        for theirs in _sound_parts(second):
            assert ours.data and theirs.data
            _, here, there = np.intersect1d(_cells(ours), _cells(theirs), return_indices=True)
            if not len(here):
                continue
            if apart := int((abs(_weights(ours, here) - _weights(theirs, there)).max(axis=1) > _SEAM_WEIGHT).sum()):
                return f"{apart} of the {len(here)} points that they share have different weights"
            for part, points in ((ours, here), (theirs, there)):
                if moved := _moving_frame(part, points):
                    return moved
    return None


def _sound_parts(asset: MeshAsset) -> list[DecodedPart]:
    return [p for p in asset.nearest if p.data and not (p.data_fault or p.morph_fault or p.weight_fault(None))]


def _cells(part: DecodedPart) -> Ints:
    """One number for each position, equal where positions are."""
    assert part.data
    steps = np.rint(np.clip(part.data.positions[:, :3].astype(float), -10, 10) / ROUNDED_WELD).astype(np.int64)
    return np.asarray(steps @ np.array([1, 1 << 21, 1 << 42]))


def _weights(part: DecodedPart, points: Ints) -> Floats:
    assert part.data
    skin = part.data.skin[points]
    return weight_table(skin["bones"].astype(np.intp), skin["weights"], 256)


def _moving_frame(part: DecodedPart, points: Ints) -> str | None:
    assert part.data
    offsets = [length(frame.positions[:, :3] - part.data.positions[:, :3]) for frame in part.data.frames]
    limit = max([_LEAST_GAP, *(_SEAM_MORPH * float(moved.max()) for moved in offsets)])
    for number, moved in enumerate(offsets):
        if (most := float(moved[points].max())) > limit:
            return f"morph frame {number} of {part.record.name} moves their shared points by {1000 * most:.0f} mm"
    return None
