"""Motion for what a clip's own rig lacks: tails and second arms on extra bones, and a tail that a body lies on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from retarget.cycles import Cycle, Frames
from retarget.rigs import RetargetRig
from retarget.slither import slither
from retarget.tails import Flesh, KeptTail, Poser
from rig import Clip, Skeleton
from rig.arrays import Floats
from rig.human import HUMAN, SIDES, arm
from rig.humanoid import TAIL_LEG, Appendage, chain_from, find_second_arms, find_tails
from rig.rotations import IDENTITY, continuous, inverse, multiply, slerp

_ARM_ECHO = 0.6  # of the real arm's turns, so that the two don't cross


@dataclass(frozen=True, eq=False)
class Sway:
    """What is worked out once for a race's body."""

    skeleton: Skeleton
    tails: tuple[KeptTail, ...]
    arms: tuple[Appendage, ...]
    lying: Appendage | None  # the tail on the leg bones

    @classmethod
    def of(cls, rig: RetargetRig) -> Self | None:
        """None for a body that the human's 28 tracks move whole."""
        body, humanoid = rig.body, rig.humanoid
        if len(rig.skeleton) == len(HUMAN) and not rig.lies_on_tail:
            return None
        tails = tuple(KeptTail.of(rig, chain, Flesh.of(rig)) for chain in find_tails(body, humanoid))
        lying = chain_from(body, humanoid, int(TAIL_LEG[0])) if rig.lies_on_tail else None
        return cls(rig.skeleton, tails, tuple(find_second_arms(body, humanoid)), lying)

    def baked(self, clips: Sequence[Clip], cycles: Sequence[Cycle], driven: Sequence[int] = ()) -> list[Clip]:
        """The clips with a track for every bone. What hangs from the `driven` bones keeps its own keys."""
        if not clips:
            return []
        frames, known = Frames.of(clips, cycles), clips[0].rotations.shape[1]
        keys = np.empty((len(frames.first), len(self.skeleton), 4), order="F")
        np.concatenate([clip.rotations for clip in clips], out=keys[:, :known])
        keys[:, known:] = self.skeleton.rotations[known:]
        hips = np.asfortranarray(np.concatenate([clip.origins[:, 0] for clip in clips]))
        if self.lying and self.lying.bones[0] not in driven:
            slither(self.skeleton, self.lying, keys, hips, frames)
        for chain in self.arms:
            if chain.bones[0] not in driven:
                self._echo(chain, keys)
        floor = np.where(frames.spans.lowest(hips[:, 2]) < 0, -np.inf, 0.0)  # A swimmer has no ground.
        for tail in self.tails:
            poser = Poser(self.skeleton, keys, hips)
            tail.swing(keys, poser, frames, floor, tail.chain.bones[0] in driven)
            # No turn raises a tail's root, so a body that falls on it lies on it.
            hips[:, 2] += np.maximum(floor - tail.skin.lowest(poser.pose(tail.skin.bones.tolist())), 0)
        parts = zip(clips, frames.spans.split(keys), frames.spans.split(hips - self.skeleton.origins[0]), strict=True)
        return [
            replace(Clip.from_root_motion(clip.name, self.skeleton, turns, moves), fps=clip.fps)
            for clip, turns, moves in parts
        ]

    def _echo(self, chain: Appendage, keys: Floats) -> None:
        """A second arm's first joints turn as the real arm's on its side do."""
        skeleton = self.skeleton
        side = SIDES[int(chain.joints[:, 0].mean() > skeleton.rest.positions[0, 0])]
        bones = [bone for bone in chain.bones if not any(word in skeleton.names[bone] for word in ("clav", "should"))]
        for bone, real in zip(bones, HUMAN.indices(arm(side)), strict=False):
            turns = slerp(IDENTITY, multiply(inverse(skeleton.rotations[real]), keys[:, real]), _ARM_ECHO)
            turns[:, 1:] = turns[:, 1:] @ skeleton.rest.axes[real].T @ skeleton.rest.axes[bone]
            keys[:, bone] = continuous(multiply(skeleton.rotations[bone], turns))
