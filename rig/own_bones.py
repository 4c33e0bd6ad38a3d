"""A skeleton that was made by hand, with other bones or axes than the human's."""

from dataclasses import dataclass, replace

import numpy as np

from rig.arrays import Floats, Ints, apply
from rig.clip import Clip
from rig.mesh import Mesh
from rig.ragdoll import BonePhysics, Capsule, Physics
from rig.skeleton import Pose, Skeleton


@dataclass(frozen=True, eq=False)
class OwnBones:
    """Armour and clips are made on a stand-in that has its joints and the human's bones, and then moved onto it."""

    skeleton: Skeleton  # as its package has it
    stand_in: Skeleton
    upright: Floats  # (3, 3): the turn from the skeleton's space to the stand-in's
    owners: Ints  # for each of its bones, the stand-in's that it follows
    bearers: Ints  # for each of the stand-in's bones, the one of its own that takes the weights
    grips: tuple[int, ...] = ()  # its bones that only hold weapons. The game lays those along the bone's own axes.

    def mesh(self, mesh: Mesh) -> Mesh:
        return replace(mesh.transformed(self.upright.T, np.zeros(3)), bones=self.bearers[mesh.bones])

    def on_stand_in(self, mesh: Mesh) -> Mesh:
        return replace(mesh.transformed(self.upright, np.zeros(3)), bones=self.owners[mesh.bones])

    def clip(self, clip: Clip) -> Clip:
        own, rest, pose = self.skeleton.rest, self.stand_in.rest, clip.poses(self.stand_in)
        turns = (pose.axes @ rest.axes.mT)[:, self.owners]
        offsets = own.positions @ self.upright.T - rest.positions[self.owners]
        axes, grips = turns @ self.upright @ own.axes, list(self.grips)
        axes[:, grips] = pose.axes[:, self.owners[grips]]
        moved = Pose(axes, pose.positions[:, self.owners] + apply(turns, offsets))
        rotations, origins = moved.local(self.skeleton.parents)
        made = Clip.from_root_motion(clip.name, self.skeleton, rotations, origins[:, 0] - self.skeleton.origins[0])
        return replace(made, fps=clip.fps)

    def clip_on_stand_in(self, clip: Clip) -> Clip:
        """One of its own clips, as nearly as the stand-in's bones can show it."""
        own, rest, pose = self.skeleton.rest, self.stand_in.rest, clip.poses(self.skeleton)
        turns = (pose.axes @ (self.upright @ own.axes).mT)[:, self.bearers]
        offsets = rest.positions - own.positions[self.bearers] @ self.upright.T
        axes, grips = turns @ rest.axes, list(self.grips)
        axes[:, self.owners[grips]] = pose.axes[:, grips]
        rotations, origins = Pose(axes, pose.positions[:, self.bearers] + apply(turns, offsets)).local(
            self.stand_in.parents
        )
        return replace(clip, rotations=rotations, origins=origins)

    def capsules_on_stand_in(self, physics: Physics) -> Physics:
        """Those of the bones that bear the stand-in's, with no joints."""
        own, rest, bodies = self.skeleton.rest, self.stand_in.rest, {body.bone: body for body in physics.bones}

        def moved(capsule: Capsule | None, theirs: int, ours: int) -> Capsule | None:
            if capsule is None or self.owners[theirs] != ours:
                return None
            points = (capsule.ends @ own.axes[theirs].T + own.positions[theirs]) @ self.upright.T
            return Capsule((points - rest.positions[ours]) @ rest.axes[ours], capsule.radius)

        bones = []
        for ours, theirs in enumerate(self.bearers.tolist()):
            body = bodies.get(self.skeleton.names[theirs], BonePhysics(""))
            hit, ragdoll = (moved(capsule, theirs, ours) for capsule in (body.hit, body.ragdoll))
            bones.append(replace(body, bone=self.stand_in.names[ours], hit=hit, ragdoll=ragdoll))
        return replace(physics, bones=tuple(bones), joints=())
