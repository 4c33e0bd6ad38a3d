"""A skeleton as its package holds it, however faulty."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from audit.reader import Reader
from physics import BIPED
from rig import Physics, Pose, Skeleton
from rig.arrays import degrees_apart, length
from rig.human import HUMAN, SIDES, TRUNK, arm, arm_twists, leg
from rig.names import plain_bone_name
from rig.rotations import degrees_between, to_quaternion
from tpactool import Entry, Item, kinds, read_physics, read_skeleton
from tpactool.formats import BoneRecord, SkeletonDefinition, SkeletonPhysics

_ROTATION_ERROR = 0.001
_FAR = 1e4  # Metres.


@dataclass(frozen=True, eq=False)
class SkeletonAsset:
    item: Item
    bones: tuple[BoneRecord, ...]
    physics: Physics | None

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(bone.name for bone in self.bones)

    def frame_faults(self) -> Iterator[str]:
        for number, bone in enumerate(self.bones):
            axes = bone.frame[:3, :3].astype(float)
            if not -1 <= bone.parent < number:
                yield f"{bone.name} comes before its parent"
            elif not (abs(bone.frame[:, :3]) < _FAR).all():
                yield f"the frame of {bone.name} is not finite"
            elif np.abs(axes @ axes.T - np.eye(3)).max() > 2 * _ROTATION_ERROR or np.linalg.det(axes) < 0:
                yield f"the frame of {bone.name} is scaled, sheared or mirrored"

    @cached_property
    def skeleton(self) -> Skeleton | None:
        """None if its frames are not sound."""
        return None if any(self.frame_faults()) or not self.bones else read_skeleton(self.item)

    def order_faults(self) -> Iterator[str]:
        """How bones 0 to 27 differ from the human's. They may have names of their own."""
        types = {body.bone: body.bone_type for body in self.physics.bones} if self.physics else {}
        for number, (bone, human) in enumerate(zip(self.bones, BIPED.physics.bones, strict=False)):
            if fault := misplaced_bone(number, bone.name):
                yield fault
            elif bone.parent != HUMAN.parents[number]:
                yield f"bone {number}, {bone.name}, hangs from bone {bone.parent}, not {HUMAN.parents[number]}"
            elif self.has_physics and types.get(bone.name, human.bone_type) != human.bone_type:
                yield f'bone {number}, {bone.name}, has the type "{types[bone.name]}", not {human.bone_type}'

    @property
    def has_physics(self) -> bool:
        """A fresh import has a body for each bone, with nothing in it."""
        return bool(self.physics and (self.physics.joints or any(b.hit or b.ragdoll for b in self.physics.bones)))

    @cached_property
    def humanoid(self) -> Skeleton | None:
        """The skeleton, if its first 28 bones play the human's roles."""
        sound = len(self.bones) >= len(HUMAN) and not any(self.order_faults())
        return self.skeleton if sound else None

    def ancestors(self, name: str) -> list[str]:
        if self.skeleton is None or name not in self.names:
            return []
        return [self.names[bone] for bone in self.skeleton.ancestors(self.names.index(name))]

    def link_length(self, name: str) -> float:
        """From a bone's parent to the bone."""
        return float(length(self.bones[self.names.index(name)].frame[3, :3]))

    def wild_capsules(self) -> list[str]:
        """The bones with a capsule whose size or place is no usable number."""
        capsules = ((b.bone, c) for b in (self.physics.bones if self.physics else ()) for c in (b.hit, b.ragdoll) if c)
        return [bone for bone, capsule in capsules if not (abs(np.append(capsule.ends, capsule.radius)) < _FAR).all()]

    def bad_joint_frames(self) -> list[str]:
        joints = self.physics.joints if self.physics else ()
        return [joint.name for joint in joints if not abs(np.linalg.norm(joint.rotation) - 1) < 0.01]

    def arm_axis_errors(self) -> dict[str, float]:
        """In degrees, between each arm bone's X axis and its limb."""
        errors: dict[str, float] = {}
        for side in SIDES if self.humanoid else ():
            (shoulder, elbow, wrist), (upper, lower) = HUMAN.indices(arm(side)), HUMAN.indices(arm_twists(side))
            for bones, start, end in (((shoulder, upper), shoulder, elbow), ((elbow, lower), elbow, wrist)):
                axes, limb = self._rest.axes, self._rest.positions[end] - self._rest.positions[start]
                errors |= {self.names[bone]: float(degrees_apart(axes[bone, :, 0], limb)) for bone in bones}
        return errors

    def posture_errors(self, aimed_within: float) -> dict[str, float]:
        """In degrees, from the human's orientation: the trunk, and each foot that is not aimed at its toe."""
        if self.humanoid is None:
            return {}
        origins, feet = self.humanoid.origins, (HUMAN.indices(leg(side)[2:]) for side in SIDES)
        astray = (foot for foot, toe in feet if degrees_apart(origins[toe], HUMAN.origins[toe]) > aimed_within)
        bones = [*HUMAN.indices(TRUNK[1:]), *astray]
        errors = degrees_between(to_quaternion(self._rest.axes[bones]), to_quaternion(HUMAN.rest.axes[bones]))
        return {self.names[bone]: float(error) for bone, error in zip(bones, errors, strict=True)}

    @property
    def _rest(self) -> Pose:
        assert self.skeleton
        return self.skeleton.rest


def read_skeleton_asset(reader: Reader, entry: Entry) -> SkeletonAsset | None:
    item = reader.item(entry)
    definition = item and reader.record(SkeletonDefinition, item)
    if not item or not definition:
        return None
    if not item.segment(kinds.SKELETON_PHYSICS):
        return SkeletonAsset(item, definition.bones, Physics((), (), usage=""))
    return SkeletonAsset(item, definition.bones, read_physics(item) if reader.record(SkeletonPhysics, item) else None)


def misplaced_bone(number: int, name: str) -> str | None:
    """Why a bone with one of the human's names is not where the human has it. Other names may stand anywhere."""
    plain = plain_bone_name(name)
    if number < len(HUMAN) and plain in HUMAN.names and plain != HUMAN.names[number]:
        return f"bone {number} is {name}, where the human has {HUMAN.names[number]}"
    return None
