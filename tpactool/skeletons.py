"""Skeleton items to and from `Skeleton` and `Physics`."""

from dataclasses import replace

import numpy as np

from racekit_common import RacekitError, did_you_mean
from rig import BonePhysics, Capsule, Joint, Physics, Skeleton
from rig.arrays import Floats
from rig.human import HUMAN
from rig.names import UNUSED
from rig.rotations import IDENTITY, to_matrix, to_quaternion
from tpactool import kinds
from tpactool.formats.record import ORIGIN
from tpactool.formats.skeleton import (
    BodyRecord,
    BoneRecord,
    D6Limits,
    HingeLimits,
    IkLimits,
    JointRecord,
    SkeletonDefinition,
    SkeletonPhysics,
    SkeletonRecord,
)
from tpactool.guids import Guid, stable_guid
from tpactool.index import AssetIndex
from tpactool.items import Item
from tpactool.package import Entry

_Point = tuple[float, ...]


def skeleton_item(module: str, name: str, skeleton: Skeleton, physics: Physics) -> Item:
    guid = stable_guid(module, kinds.SKELETON, name)
    frames = np.zeros((len(skeleton), 4, 4))
    frames[:, :3, :3] = to_matrix(skeleton.rotations).mT
    frames[:, 3, :3] = skeleton.origins
    frames[:, 3, 3] = 1
    bones = tuple(map(BoneRecord, skeleton.names, skeleton.parents.tolist(), frames))
    record = SkeletonRecord(source=stable_guid(module, kinds.SOURCE, name))  # Published ones dangle too.
    segments = (SkeletonDefinition(name, bones).segment(guid), _filled(SkeletonPhysics(), physics).segment(guid))
    return Item(kinds.SKELETON, guid, name, record.build(), segments)


def with_physics(item: Item, physics: Physics) -> Item:
    """The skeleton item with these bodies and joints, and everything else as it was."""
    old = SkeletonPhysics.of(item) if item.segment(kinds.SKELETON_PHYSICS) else SkeletonPhysics()
    return item.with_segment(_filled(old, physics).segment(item.guid))


def read_skeleton(item: Item) -> Skeleton:
    bones = SkeletonDefinition.of(item).bones
    for number, bone in enumerate(bones):
        if not -1 <= bone.parent < number or not np.isfinite(bone.frame[:, :3]).all():
            raise RacekitError(
                f'{item}: bone {number}, "{bone.name}", comes before its parent or has a frame that is not finite.',
                "Export and import the skeleton again.",
            )
    frames = np.array([bone.frame[:, :3] for bone in bones], dtype=float).reshape(-1, 4, 3)
    parents = np.array([bone.parent for bone in bones], dtype=np.intp)
    return Skeleton(tuple(bone.name for bone in bones), parents, to_quaternion(frames[:, :3].mT), frames[:, 3])


def find_skeleton(index: AssetIndex, name: str) -> tuple[Guid, Skeleton]:
    """A skeleton by its name in any letter case. The human's needs no game."""
    entries = {entry.name.lower(): entry for entry in index.of_kind(kinds.SKELETON)}
    if entry := entries.get(name.lower()):
        return entry.guid, read_skeleton(index.load(entry))
    if name.lower() == "human_skeleton":
        return kinds.HUMAN_SKELETON, HUMAN
    raise RacekitError(
        f'There is no skeleton "{name}" in these packages or their module.',
        did_you_mean(name, [*entries, "human_skeleton"])
        + "Add the package that contains it, or name the game with --game.",
    )


def nameless_skeleton(origins: Floats) -> Skeleton:
    """A stand-in with numbered bones, all at the top of the hierarchy, for data whose own skeleton is not at hand."""
    names = tuple(f"bone_{number:02}" for number in range(len(origins)))
    return Skeleton(names, np.full(len(names), -1), np.tile(IDENTITY, (len(names), 1)), origins)


def read_physics(item: Item) -> Physics:
    """The bodies in the file's order, which a faulty file may not keep to the bones'."""
    record = SkeletonPhysics.of(item)
    bones = tuple(map(_bone_physics, record.bodies))
    return Physics(bones, tuple(map(_joint, record.joints)), record.usage, record.bounds_padding)


def _filled(record: SkeletonPhysics, physics: Physics) -> SkeletonPhysics:
    return replace(
        record,
        usage=physics.usage,
        bounds_padding=physics.bounds_padding,
        bodies=tuple(map(_body_record, physics.bones)),
        joints=tuple(map(_joint_record, physics.joints)),
    )


def _point(vector: Floats) -> _Point:
    return (*vector.tolist(), 1.0)


def _capsule_fields(capsule: Capsule | None) -> tuple[_Point, _Point, float]:
    if capsule is None:
        return ORIGIN, ORIGIN, -1.0
    return _point(capsule.ends[0]), _point(capsule.ends[1]), capsule.radius


def _capsule(start: _Point, end: _Point, radius: float) -> Capsule | None:
    return Capsule(np.array([start[:3], end[:3]]), radius) if radius > 0 else None


def _body_record(body: BonePhysics) -> BodyRecord:
    return BodyRecord(
        body.bone,
        int(body.lower_body),
        body.bone_type,
        body.body_part,
        body.mass,
        *_capsule_fields(body.ragdoll),
        *_capsule_fields(body.hit),
        body.max_hit_radius,
    )


def _bone_physics(body: BodyRecord) -> BonePhysics:
    return BonePhysics(
        body.bone,
        body.bone_type,
        body.body_part,
        bool(body.lower_body),
        body.mass,
        ragdoll=_capsule(body.ragdoll_start, body.ragdoll_end, body.ragdoll_radius),
        hit=_capsule(body.hit_start, body.hit_end, body.hit_radius),
        max_hit_radius=body.max_hit_radius,
    )


def _joint_record(joint: Joint) -> JointRecord:
    (low, high), (swing_1, swing_2) = joint.twist, joint.swing
    limits: D6Limits | IkLimits | HingeLimits = HingeLimits(low, high)
    if joint.kind == "d6":
        limits = D6Limits(joint.motions, joint.linear_limit, low, high, swing_1, swing_2)
    elif joint.kind == "ik":
        limits = IkLimits(swing_1=swing_1, swing_2=swing_2, twist_low=low, twist_high=high)
    return JointRecord(
        kind=joint.kind,
        name=joint.name,
        child=joint.child,
        parent=joint.parent,
        rotation=tuple(joint.rotation.tolist()),
        position=_point(joint.position),
        limits=limits,
    )


def _joint(record: JointRecord) -> Joint:
    limits = record.limits
    rotation, position = np.array(record.rotation), np.array(record.position[:3])
    twist = (limits.twist_low, limits.twist_high)
    joint = Joint("hinge", record.name, record.child, record.parent, rotation, position, twist)
    if isinstance(limits, HingeLimits):
        return joint
    joint = replace(joint, kind="ik", swing=(limits.swing_1, limits.swing_2))
    if isinstance(limits, IkLimits):
        return joint
    return replace(joint, kind="d6", motions=limits.motions, linear_limit=limits.linear)


def choose_skeleton(index: AssetIndex, name: str | None, place: object) -> Entry:
    """The one that is named, in any letter case, or else the only one in use. `place` says where, in messages."""
    entries = index.of_kind(kinds.SKELETON)
    if not entries:
        raise RacekitError(
            f"{place} contains no skeleton.",
            "Name the Kit's NAME_geo.tpac that has it. `tpac set-skeleton` also takes --skeleton human_skeleton.",
        )
    used = [entry for entry in entries if not entry.name.endswith(UNUSED)] or entries
    found = [entry for entry in entries if entry.name.lower() == name.lower()] if name else used
    if len(found) != 1:
        names = [entry.name for entry in used]
        raise RacekitError(
            f'{place} has no skeleton "{name}".' if name else f"{place} contains several skeletons.",
            f"{did_you_mean(name or '', names)}Choose one with --skeleton: {', '.join(names)}.",
        )
    return found[0]
