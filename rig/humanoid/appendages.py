"""What hangs on a humanoid beyond the human's limbs: tails and second arms."""

import re
import unicodedata
import zlib
from dataclasses import dataclass

import numpy as np

from rig import Body
from rig.arrays import Floats, length
from rig.human import HUMAN, TRUNK, leg
from rig.humanoid.roles import Humanoid

_ARM_WORDS = re.compile(r"arm(?!ou?r|ature)|hand(?!le)|elbow|wrist", re.IGNORECASE)
_TAIL_REACH = 0.12  # of the body's height: how far behind its root a tail with no such name ends
_LONGEST_NAME = 28
_LEAST_LINK = 0.005  # of the body's height
TAIL_LEG = HUMAN.indices(leg("l"))
"""The bones that a legless body's tail lies on. The other leg stays bare, or a ragdoll would split the tail."""


@dataclass(frozen=True, eq=False)
class Appendage:
    bones: tuple[int, ...]  # from the root out, each below the one before
    joints: Floats  # (bones + 1, 3), upright; the last is the tip of its skin

    @property
    def along(self) -> Floats:
        """How far each joint is from the root, by way of the others."""
        return np.append(0, length(np.diff(self.joints, axis=0)).cumsum())


def bone_key(name: str) -> str:
    """A kept bone's name in a race: plain, as all of the game's are. It also finds that bone in a clip's rig."""
    plain = unicodedata.normalize("NFKD", name.rpartition(":")[2]).encode("ascii", "ignore").decode().lower()
    key = re.sub("[^a-z0-9]+", "_", plain).strip("_")
    if name.isascii() and 0 < len(key) <= _LONGEST_NAME and key not in HUMAN.names:
        return key
    return f"{key[: _LONGEST_NAME - 9] or 'bone'}_{zlib.crc32(name.encode()):08x}"


def spare_roots(body: Body, humanoid: Humanoid) -> list[int]:
    """The top bone of each branch that hangs on the body, moves skin and plays no role."""
    skeleton, skinned = body.skeleton, skinned_bones(body)
    taken = {above for bone in humanoid.roles.values() for above in (bone, *skeleton.ancestors(bone))}
    tops = (bone for bone, parent in enumerate(skeleton.parents.tolist()) if bone not in taken and parent in taken)
    return [bone for bone in tops if humanoid.owners[bone] and skinned.intersection(skeleton.subtree(bone))]


def skinned_bones(body: Body) -> set[int]:
    return {bone for mesh in body.meshes for bone in np.unique(mesh.bones[mesh.weights > 0]).tolist()}


def find_tails(body: Body, humanoid: Humanoid) -> list[Appendage]:
    """Branches on the hips that are named so, or that lead backward. The longest comes first."""
    tails = []
    for root in spare_roots(body, humanoid):
        if humanoid.owners[root] in TRUNK[:2]:
            chain = chain_from(body, humanoid, root)
            across, ahead, rise = chain.joints[-1] - chain.joints[0]
            height = np.ptp(body.positions @ humanoid.upright[2])
            is_named = any("tail" in body.skeleton.names[bone].lower() for bone in chain.bones)
            if is_named or -ahead > max(_TAIL_REACH * height, abs(across), -rise / 2):
                tails.append(chain)
    return sorted(tails, key=lambda tail: -tail.along[-1])


def find_second_arms(body: Body, humanoid: Humanoid) -> list[Appendage]:
    """Branches on the trunk with an arm's names. By its shape alone, one could be a wing."""
    names, arms = body.skeleton.names, []
    for root in spare_roots(body, humanoid):
        if humanoid.owners[root] in TRUNK[:4] and any(_ARM_WORDS.search(names[b]) for b in body.skeleton.subtree(root)):
            arms.append(chain_from(body, humanoid, root))
    return [chain for chain in arms if len(chain.bones) > 1]


def chain_from(body: Body, humanoid: Humanoid, root: int) -> Appendage:
    """The way from this bone to the furthest that moves skin."""
    skeleton, points = body.skeleton, body.positions @ humanoid.upright.T
    joints, skinned = skeleton.rest.positions @ humanoid.upright.T, skinned_bones(body)

    def way(bone: int) -> list[int]:
        line = [bone, *skeleton.ancestors(bone)]
        return line[line.index(root) :: -1]

    ways = (way(bone) for bone in skeleton.subtree(root) if bone in skinned)
    bones = max(ways, key=lambda bones: length(np.diff(joints[bones], axis=0)).sum())
    weights = body.weights[:, bones[-1]]
    last = points[weights >= weights.max() / 2]
    line = np.vstack([joints[bones], last[length(last - joints[bones[max(len(bones) - 2, 0)]]).argmax()]])
    is_long = length(np.diff(line, axis=0)) > _LEAST_LINK * np.ptp(points[:, 2])
    is_long[0] |= not is_long.any()
    return Appendage(tuple(np.array(bones)[is_long].tolist()), line[np.append(is_long, True)])


def lies_on_tail(body: Body) -> bool:
    """Whether a body on the human's bones has its tail on `TAIL_LEG`, which then runs backward along the ground."""
    if len(body.skeleton) < len(HUMAN):
        return False
    hip, *_, end = body.skeleton.rest.positions[TAIL_LEG]
    if hip[1] - end[1] <= abs(hip[2] - end[2]):
        return False
    skinned = skinned_bones(body)
    return not skinned.isdisjoint(TAIL_LEG.tolist()) and skinned.isdisjoint(HUMAN.indices(leg("r")).tolist())
