"""The names on a Monster that the rules treat alike."""

import re

from race_xml import monster_fields as fields

ATTRIBUTES = (
    *("id", "base_monster", *fields.TEXTS, *fields.INTEGERS, *fields.SIGNED_BYTES),
    *(*fields.DECIMALS, *fields.VECTORS, *fields.BONES),
)
OBSOLETE = (
    "preliminary_collision_capsule_radius_multiplier", "rider_preliminary_collision_capsule_height_multiplier",
    "rider_preliminary_collision_capsule_height_adder", "preliminary_collision_capsule",
)  # fmt: skip


def list_entry(attribute: str) -> tuple[str, int] | None:
    """The list and the place of a numbered bone attribute."""
    name, _, number = attribute.rpartition("_")
    return (name, int(number)) if name in fields.BONE_LISTS and re.fullmatch("0|[1-9][0-9]{0,5}", number) else None


def names_bone(attribute: str) -> bool:
    return attribute in fields.BONES or list_entry(attribute) is not None
