"""The attributes, flags and capsules that the game reads from a Monster, and users' values for them as XML text."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from race_xml.xslt import number
from racekit_common import RacekitError, did_you_mean

TEXTS = (
    "action_set", "female_action_set", "monster_usage", "sound_and_collision_info_class", "rein_skeleton",
    "rein_collision_body",
)  # fmt: skip
INTEGERS = ("weight", "hit_points", "num_paces", "family_type")
SIGNED_BYTES = (
    "hand_num_bones_for_ik", "foot_num_bones_for_ik", "front_bone_to_detect_ground_slope_index",
    "back_bone_to_detect_ground_slope_index",
)  # fmt: skip
DECIMALS = (
    "absorbed_damage_ratio", "walking_speed_limit", "crouch_walking_speed_limit", "jump_acceleration",
    "jump_speed_limit", "relative_speed_limit_for_charge", "standing_chest_height", "standing_pelvis_height",
    "standing_eye_height", "crouch_eye_height", "mounted_eye_height", "arm_length", "arm_weight",
    "rider_camera_height_adder", "rider_eye_height_adder", "rider_body_capsule_height_adder",
    "rider_body_capsule_forward_adder",
)  # fmt: skip
VECTORS = (
    "eye_offset_wrt_head", "first_person_camera_offset_wrt_head", "rein_handle_left_local_pos",
    "rein_handle_right_local_pos",
)  # fmt: skip
BONES = (
    "head_look_direction_bone", "thorax_look_direction_bone", "spine_lower_bone", "spine_upper_bone", "neck_root_bone",
    "pelvis_bone", "right_upper_arm_bone", "left_upper_arm_bone", "fall_blow_damage_bone", "terrain_decal_bone_0",
    "terrain_decal_bone_1", "right_foot_ik_tip_bone", "left_foot_ik_tip_bone", "main_hand_bone", "off_hand_bone",
    "main_hand_item_bone", "off_hand_item_bone", "main_hand_item_secondary_bone", "off_hand_item_secondary_bone",
    "off_hand_shoulder_bone", "primary_foot_bone", "secondary_foot_bone", "right_foot_ik_end_effector_bone",
    "left_foot_ik_end_effector_bone", "body_rotation_reference_bone", "rider_sit_bone", "rein_handle_bone",
    "rein_collision_1_bone", "rein_collision_2_bone", "rein_head_bone", "rein_head_left_attachment_bone",
    "rein_head_right_attachment_bone", "rein_left_hand_bone", "rein_right_hand_bone",
)  # fmt: skip
BONE_LISTS = (  # Each is followed by _0, _1 and so on.
    "ragdoll_bone_to_check_for_corpses", "ragdoll_fall_sound_bone", "ragdoll_stationary_check_bone", "move_adder_bone",
    "splash_decal_bone", "blood_burst_bone", "bones_to_modify_on_sloping_ground",
)  # fmt: skip
FLAGS = (
    "CanAttack", "CanDefend", "CanKick", "CanBeCharged", "CanClimbLadders", "CanBeInGroup", "CanSprint", "IsHumanoid",
    "CanRide", "CanWieldWeapon", "CanCrouch", "CanRetreat", "Mountable", "CanJump", "CanRear", "RunsAwayWhenHit",
    "CanCharge", "CanGetScared", "CanGetAlarmed", "CanWander", "MoveAsHerd", "MoveForwardOnly", "IsUnique",
    "CanUseAllBowsMounted", "CanReloadAllXBowsMounted", "CanDeflectArrowsWith2HSword",
)  # fmt: skip
CAPSULES = ("body_capsule", "crouched_body_capsule")
CAPSULE_PARTS = ("radius", "pos1", "pos2")

_LARGEST = 10**9
MONSTER_KEYS = (*TEXTS, *INTEGERS, *SIGNED_BYTES, *DECIMALS, *VECTORS, *BONES, *FLAGS, *CAPSULES)


@dataclass(frozen=True)
class MonsterValues:
    attributes: dict[str, str] = field(default_factory=dict)
    flags: dict[str, str] = field(default_factory=dict)
    capsules: dict[str, dict[str, str]] = field(default_factory=dict)


def monster_values(*layers: Mapping[str, object]) -> MonsterValues:
    """Check each value by its kind, since the game ignores a wrong one in silence. Later layers win."""
    values = MonsterValues()
    for layer in layers:
        for name, value in sorted(layer.items()):
            if name in FLAGS:
                values.flags[name] = _flag(name, value)
            elif name in CAPSULES:
                values.capsules.setdefault(name, {}).update(_capsule(name, value))
            else:
                values.attributes[name] = _attribute(name, value)
    return values


def _attribute(name: str, value: object) -> str:
    if name in INTEGERS:
        return _integer(name, value, 1 if name in ("weight", "hit_points") else 0, _LARGEST)
    if name in SIGNED_BYTES:
        return _integer(name, value, -128, 127)
    if name in DECIMALS:
        return _decimal(name, value, signed=name.endswith("_adder"))
    if name in VECTORS:
        return _vector(name, value)
    stem, _, position = name.rpartition("_")
    if name in TEXTS or name in BONES or (stem in BONE_LISTS and re.fullmatch("[0-9]+", position)):
        if not isinstance(value, str) or not re.fullmatch(r"[\w.-]+", value):
            raise _wrong(name, value, "a name in quotes")
        return value
    if name in ("id", "base_monster"):
        raise RacekitError(
            f"[monster] cannot set {name}: the game finds a race's Monsters and sets by it.", "Remove it."
        )
    raise RacekitError(
        f'A Monster has no attribute or flag "{name}".',
        did_you_mean(name, [*MONSTER_KEYS, *(f"{stem}_0" for stem in BONE_LISTS)])
        + "The names are those of the human in Native's monsters.xml.",
    )


def _wrong(name: str, value: object, expected: str) -> RacekitError:
    shown = str(value).lower() if isinstance(value, bool) else repr(value)
    return RacekitError(f"The Monster's {name} cannot be {shown}.", f"Give {expected}.")


def as_float(value: object) -> float:
    """NaN for what is not a number, so that every range check fails."""
    try:
        return float(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else math.nan
    except (ValueError, OverflowError):
        return math.nan


def _integer(name: str, value: object, low: int, high: int) -> str:
    amount = as_float(value)
    if not (low <= amount <= high and amount.is_integer()):
        raise _wrong(name, value, f"a whole number from {low} to {high:,}")
    return str(int(amount))


def _decimal(name: str, value: object, *, signed: bool = False) -> str:
    amount = as_float(value)
    if not (-_LARGEST if signed else 0) <= amount <= _LARGEST:
        raise _wrong(name, value, f"a number{'' if signed else ' that is not negative'}, with a point as in 1.5")
    return number(amount)


def _vector(name: str, value: object) -> str:
    parts = value.split(",") if isinstance(value, str) else value if isinstance(value, Sequence) else ()
    amounts = [as_float(part) for part in parts]
    if len(amounts) != 3 or not all(abs(amount) <= _LARGEST for amount in amounts):
        raise _wrong(name, value, "three numbers, as in [0.13, 0.1, 0]")
    return ", ".join(map(number, amounts))


def _flag(name: str, value: object) -> str:
    if str(value).lower() not in ("true", "false"):
        raise _wrong(name, value, "true or false")
    return str(value).lower()


def _capsule(name: str, value: object) -> dict[str, str]:
    if not isinstance(value, Mapping) or not value.keys() <= set(CAPSULE_PARTS):
        raise _wrong(name, value, "any of { radius = 0.37, pos1 = [0, 0, 1.55], pos2 = [0, 0, 0.8] }")
    if "radius" in value and not as_float(value["radius"]) > 0:
        raise _wrong(f"{name}.radius", value["radius"], "a number above 0")

    given = [part for part in CAPSULE_PARTS if part in value]
    return {part: (_decimal if part == "radius" else _vector)(f"{name}.{part}", value[part]) for part in given}
