"""Find one skeleton's bones on another."""

import re
from collections.abc import Mapping

import numpy as np

from rig.arrays import Ints
from rig.skeleton import Skeleton

_NUMBERED = re.compile(r"bip01_(.+?)(?:_\d+)?")


def plain_name(bone: str) -> str:
    """A bone's name as `human_skeleton` spells it. TaleWorlds' FBX of that skeleton calls l_calf bip01_l_calf_2."""
    numbered = _NUMBERED.fullmatch(bone.lower())
    return numbered[1] if numbered else bone.lower()


def bones_by_plain_name(skeleton: Skeleton) -> dict[str, int]:
    """Where two bones have one plain name, the earlier wins."""
    return {plain_name(name): bone for bone, name in reversed(list(enumerate(skeleton.names)))}


def inherited(skeleton: Skeleton, numbers: Mapping[int, int]) -> Ints:
    """For each bone, its own number, else that of the nearest bone above it that has one, else -1."""
    lines = ([bone, *skeleton.ancestors(bone)] for bone in range(len(skeleton)))
    return np.array([next((numbers[up] for up in line if up in numbers), -1) for line in lines])
