"""A body with its parts, as its files hold it."""

from dataclasses import dataclass

import numpy as np

from blobber.contract import bone_numbers, spelled
from blobber.manifest import Manifest, Slot, Socket, Vector
from racekit_common import RacekitError, did_you_mean
from rig import Mesh, Model, Skeleton
from rig.arrays import Floats
from rig.rotations import nearest_rotation


@dataclass(frozen=True, eq=False)
class Creature:
    manifest: Manifest
    body: Model
    heads: tuple[Model, ...] = ()  # each with its origin at the neck socket; none when the head is welded on
    tail: Model | None = None  # with its origin at the tail socket
    styles: tuple[Mesh, ...] = ()  # more hair and beards, placed and weighted as on the assembled body


@dataclass(frozen=True, eq=False)
class Anchor:
    """A frame that rides on a bone, in the model's space at rest."""

    bone: str
    axes: Floats  # (3, 3), as columns
    origin: Floats  # (3,)


@dataclass(frozen=True, eq=False)
class Box:
    """A slot for armour."""

    kind: str
    anchor: Anchor  # at its centre
    size: Floats  # (3,), from face to face


def anchor_of(frame: Socket | Slot, skeleton: Skeleton) -> Anchor:
    bone = bone_numbers(skeleton.names).get(spelled(frame.bone))
    if bone is None:
        subject = f"the slot {frame.kind}" if isinstance(frame, Slot) else "a socket"
        raise RacekitError(
            f'The manifest puts {subject} on the bone "{frame.bone}", which the model does not have.',
            f"{did_you_mean(frame.bone, skeleton.names)}Name one of its {len(skeleton)} bones.",
        )
    turn, position = skeleton.rest.axes[bone], skeleton.rest.positions[bone]
    axes = nearest_rotation(turn @ np.array([frame.x, frame.y, frame.z]).T) if frame.x else np.eye(3)
    return Anchor(skeleton.names[bone], axes, position + turn @ np.array(frame.origin))


def socket_of(anchor: Anchor, skeleton: Skeleton, size: Floats | None = None) -> Socket:
    x, y, z, origin = _in_bone_axes(anchor, skeleton)
    return Socket(bone=anchor.bone, x=x, y=y, z=z, origin=origin, size=None if size is None else _vector(size))


def slot_of(box: Box, skeleton: Skeleton) -> Slot:
    x, y, z, origin = _in_bone_axes(box.anchor, skeleton)
    return Slot(bone=box.anchor.bone, kind=box.kind, x=x, y=y, z=z, origin=origin, size=_vector(box.size))


def _in_bone_axes(anchor: Anchor, skeleton: Skeleton) -> list[Vector]:
    rest = skeleton.rest[skeleton.index(anchor.bone)]
    return [_vector(vector @ rest.axes) for vector in (*anchor.axes.T, anchor.origin - rest.positions)]


def _vector(values: Floats) -> Vector:
    x, y, z = (np.round(values.astype(float), 6) + 0.0).tolist()  # Adding 0 drops the sign of -0.
    return x, y, z
