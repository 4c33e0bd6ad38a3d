"""The human's bones by name. They are in rig.human too, which would bring numpy into an audit of XML alone."""

import re

_LEG = ("thigh", "calf", "foot", "toe0")
_ARM = ("clavicle", "upperarm_twist", "upperarm_twist1", "foretwist", "foretwist1", "hand", "finger0")
HUMAN_BONES = (
    *("pelvis", *(f"{side}_{bone}" for side in "lr" for bone in _LEG)),
    *("spine", "spine1", "spine2", "neck", "head", *(f"{side}_{bone}" for side in "lr" for bone in _ARM)),
)


def misplaced_bone(number: int, name: str) -> str | None:
    """Why a bone with one of the human's names is not where the human has it. Other names may stand anywhere."""
    plain = re.sub(r"^bip01_(.*)_\d+$", r"\1", name)
    if number < len(HUMAN_BONES) and plain in HUMAN_BONES and plain != HUMAN_BONES[number]:
        return f"bone {number} is {name}, where the human has {HUMAN_BONES[number]}"
    return None
