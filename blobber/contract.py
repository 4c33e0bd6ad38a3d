"""The Blobber body contract, as data."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from rig.human import SIDES

FPS = 30.0
CLIP_FRAMES = {"idle": 72, "walk": 32, "attack": 34, "hit": 16, "death": 56}
"""Both ends are keyed, so each clip has one key more."""
JAW_DEGREES = {"idle": 9.0, "walk": 3.0, "attack": 18.0, "hit": 20.0, "death": 28.0}
HEAD_BONES = ("head", "jaw")
SOCKETS = {"weapon": "hand_r", "neck": "head", "tail": "hips"}
"""Each socket's bone. A body with no hands may keep its weapon on any bone."""

# The checks' limits, in millimetres or degrees.
NECK_GAP = 1.5
RIM_DRIFT = 0.01
NECK_STEP = 9.0
NECK_CREASE = 46.0
EDGE_LIFT = 1.5
NO_GAP = 0.1  # what a file's rounding may leave of "none"
JAW_TOLERANCE = 1.0
SLOT_TOLERANCE = 10.0  # per cent of the slot's size, on each face


def both(*names: str) -> tuple[str, ...]:
    return tuple(f"{name}_{side}" for name in names for side in SIDES)


@dataclass(frozen=True)
class Section:
    """What a trunk, a pair of arms or a pair of legs must bring."""

    bones: tuple[str, ...]
    regions: tuple[str, ...]
    slots: tuple[tuple[str, str], ...]  # kind and bone


def _paired(**bones: str) -> tuple[tuple[str, str], ...]:
    return tuple((kind, name) for kind, bone in bones.items() for name in both(bone))


TRUNK = Section(
    ("hips", "spine", "chest", "belly", "head"),
    ("helmet", "chest"),
    (
        ("helmet", "head"),
        ("collar", "chest"),
        ("chest", "chest"),
        ("waist", "spine"),
        ("belt", "hips"),
        ("hips", "hips"),
    ),
)
ARMS = Section(
    both("clavicle", "upper_arm", "forearm", "hand"),
    ("hands",),
    _paired(upper_arm="upper_arm", forearm="forearm", hand="hand"),
)
LEGS = Section(
    both("thigh", "shin", "foot"), ("legs", "feet"), _paired(thigh="thigh", knee="shin", shin="shin", foot="foot")
)
BONES = (*TRUNK.bones, *ARMS.bones, *LEGS.bones)

HUMAN_ROLES = {"pelvis": "hips", "spine": "spine", "spine2": "chest", "neck": "neck", "head": "head"} | {
    f"{side}_{role}": f"{bone}_{side}"
    for side in SIDES
    for role, bone in {
        "clavicle": "clavicle",
        "upperarm_twist": "upper_arm",
        "foretwist": "forearm",
        "hand": "hand",
        "thigh": "thigh",
        "calf": "shin",
        "foot": "foot",
        "toe0": "toe",
    }.items()
}
"""The bone that plays each of the game human's."""

_ROOTED = re.compile("tooth|teeth|tusk|fang|claw|spike|shard|horn", re.IGNORECASE)
_WORN = re.compile("cloth|hair|beard|eye", re.IGNORECASE)


def is_rooted(mesh_name: str) -> bool:
    """Whether a mesh is of pieces that stand in the skin."""
    return bool(_ROOTED.search(mesh_name))


def is_skin(mesh_name: str) -> bool:
    return not (is_rooted(mesh_name) or _WORN.search(mesh_name))


def spelled(name: str) -> str:
    """A bone's name as we write it: `upper_arm.L`, `l_upper_arm` and `left_upper_arm` are all `upper_arm_l`."""
    name = name.lower()
    if found := re.fullmatch(r"(l|r|left|right)[_.](.+)", name):
        return f"{found[2]}_{found[1][0]}"
    if found := re.fullmatch(r"(.+)[_.](l|r|left|right)", name):
        return f"{found[1]}_{found[2][0]}"
    return name


def bone_numbers(names: Iterable[str]) -> dict[str, int]:
    """Each bone's number, by our spelling of its name."""
    return {spelled(name): number for number, name in enumerate(names)}


def sections_of(names: Iterable[str]) -> tuple[Section, ...]:
    """The sections that a skeleton has any bone of, and so must have whole."""
    present = bone_numbers(names).keys()
    return (TRUNK, *(section for section in (ARMS, LEGS) if present & section.bones))


@dataclass(frozen=True)
class Clause:
    name: str
    subject: str  # the file
    passed: bool
    found: float
    limit: float
    unit: str  # "mm", "degrees", "%", or "" for a count of faults
    message: str  # what is wrong, with the figure and the limit; "" if it passed
    fix: str

    @classmethod
    def measured(cls, name: str, subject: str, found: float, limit: float, unit: str, fault: str, fix: str) -> Self:
        """`fault` has {} where the figure goes."""
        found = round(float(found), 4) + 0.0
        if found < limit:
            return cls(name, subject, True, found, limit, unit, "", "")
        message = f"{fault.replace('{}', f'{found:.4g} {unit}')}; the limit is {limit:g} {unit}."
        return cls(name, subject, False, found, limit, unit, message, fix)

    @classmethod
    def counted(cls, name: str, subject: str, faults: list[str], fix: str) -> Self:
        message = " ".join(f"{fault}." for fault in faults)
        return cls(name, subject, not faults, len(faults), 0, "", message, fix if faults else "")
