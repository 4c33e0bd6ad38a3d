"""A skeleton: its record, its bones, and its bodies and joints."""

from dataclasses import dataclass
from typing import Annotated, Any

import construct as c
import numpy as np

from rig.arrays import Floats
from tpactool import kinds
from tpactool.formats.record import (
    F32,
    I32,
    ORIGIN,
    TEXT,
    U8,
    U32,
    VEC4,
    Record,
    Reference,
    Text,
    Vec4,
    adapted,
    layout_of,
    list_of,
    one_of,
    versions,
)
from tpactool.guids import NO_GUID

# X, Y and Z axes and the origin, a row each. TaleWorlds' own files hold junk in the fourth column.
_FRAME = adapted(c.Bytes(64), lambda data: np.frombuffer(data, VEC4), lambda rows: rows.astype("<f4").tobytes())


@dataclass(frozen=True, kw_only=True)
class SkeletonRecord(Record):
    version: Annotated[int, versions(0)] = 0
    ignored: U8 = 0  # set on the Kit's leftover `_notused` skeletons
    source: Reference = NO_GUID


@dataclass(frozen=True, eq=False)
class BoneRecord:
    name: Text
    parent: I32
    frame: Annotated[Floats, _FRAME]  # (4, 4), in the parent's space


@dataclass(frozen=True, eq=False)
class SkeletonDefinition(Record):
    DATA = kinds.SKELETON_DEFINITION

    name: Text
    bones: Annotated[tuple[BoneRecord, ...], list_of(layout_of(BoneRecord))]


@dataclass(frozen=True)
class BodyRecord:
    """A radius of 0 or less means no capsule."""

    bone: Text
    lower_body: U8
    bone_type: Text
    body_part: Text
    mass: F32
    ragdoll_start: Vec4
    ragdoll_end: Vec4
    ragdoll_radius: F32
    hit_start: Vec4
    hit_end: Vec4
    hit_radius: F32
    max_hit_radius: F32


@dataclass(frozen=True)
class D6Limits:
    motions: Annotated[tuple[str, ...], adapted(TEXT[6], tuple)]
    linear: F32
    twist_low: F32
    twist_high: F32
    swing_1: F32
    swing_2: F32


@dataclass(frozen=True, kw_only=True)
class IkLimits:
    unknown: U32 = 0
    swing_1: F32
    swing_2: F32
    twist_low: F32
    twist_high: F32


@dataclass(frozen=True)
class HingeLimits:
    twist_low: F32
    twist_high: F32


_LIMITS: dict[str, Any] = {"d6": layout_of(D6Limits), "ik": layout_of(IkLimits), "hinge": layout_of(HingeLimits)}


@dataclass(frozen=True, kw_only=True)
class JointRecord:
    version: Annotated[int, versions(0)] = 0
    kind: Annotated[str, one_of(TEXT, tuple(_LIMITS), "a joint of kind")]
    name: Text
    child: Text
    parent: Text
    rotation: Vec4  # w, x, y, z
    position: Vec4
    limits: Annotated[D6Limits | IkLimits | HingeLimits, c.Switch(c.this.kind, _LIMITS)]


@dataclass(frozen=True, kw_only=True)
class SkeletonPhysics(Record):
    DATA = kinds.SKELETON_PHYSICS

    bounds_padding: F32 = 0.2
    bounds_min: Vec4 = ORIGIN
    bounds_max: Vec4 = ORIGIN
    usage: Text = "human"
    unknown_name: Text = ""
    unknown_guid: Reference = NO_GUID
    bodies: Annotated[tuple[BodyRecord, ...], list_of(layout_of(BodyRecord))] = ()
    unknown: U32 = 0
    joints: Annotated[tuple[JointRecord, ...], list_of(layout_of(JointRecord))] = ()
