"""A race's weapons and shields, as plain items. A crafted one's figures would be worked out from its size."""

from dataclasses import dataclass

from race_xml.catalogue import Catalogue
from race_xml.files import Element
from race_xml.ids import check_object_id, check_text, name_from_id
from race_xml.names import ITEM_KEY, keyed
from race_xml.spec import NewWeapon
from race_xml.xslt import node, number
from racekit_common import RacekitError, did_you_mean


@dataclass(frozen=True)
class WeaponKind:
    """The speeds, damages and weights are racekit's own, for a middling weapon of each kind."""

    weapon_class: str
    usage: str
    holsters: str
    grip: float  # where a haft is held, as a share of the length from the butt
    weight: float
    speed: int
    swing: tuple[int, str] | None
    thrust: tuple[int, str] | None = None

    @property
    def is_two_handed(self) -> bool:
        return self.weapon_class.startswith("TwoHanded")


_HIP, _BACK, _POLE = "sword_left_hip:sword_left_hip_2", "axe_back:axe_back_2", "polearm_back:polearm_back_2"
WEAPON_KINDS = {
    "dagger": WeaponKind(
        "Dagger", "onehanded_shield_dagger", "dagger_left_hip", 0.15, 0.4, 110, (30, "Cut"), (28, "Pierce")
    ),
    "sword": WeaponKind(
        "OneHandedSword", "onehanded_block_shield_swing_thrust", _HIP, 0.1, 1.3, 90, (62, "Cut"), (36, "Pierce")
    ),
    "axe": WeaponKind(
        "OneHandedAxe", "onehanded_shield_axe", "axe_right_hip:axe_right_hip_2", 0.18, 1.2, 86, (66, "Cut")
    ),
    "mace": WeaponKind("Mace", "onehanded_block_shield_swing", "mace_right_hip", 0.18, 1.5, 84, (46, "Blunt")),
    "two_handed_sword": WeaponKind(
        "TwoHandedSword",
        "twohanded_block_swing_thrust",
        "sword_back:sword_back_2",
        0.15,
        2.0,
        84,
        (100, "Cut"),
        (42, "Pierce"),
    ),
    "two_handed_axe": WeaponKind("TwoHandedAxe", "twohanded_axe", _BACK, 0.25, 1.9, 80, (110, "Cut")),
    "two_handed_mace": WeaponKind("TwoHandedMace", "twohanded_block_swing", _BACK, 0.25, 3.0, 72, (75, "Blunt")),
    "spear": WeaponKind(
        "OneHandedPolearm", "onehanded_polearm_block_rshield_thrust", _POLE, 0.35, 1.5, 86, None, (36, "Pierce")
    ),
    "polearm": WeaponKind(
        "TwoHandedPolearm", "polearm_block_swing_thrust", _POLE, 0.35, 2.2, 70, (90, "Cut"), (34, "Pierce")
    ),
    "staff": WeaponKind(
        "TwoHandedPolearm", "polearm_block_swing_thrust", _POLE, 0.35, 1.6, 88, (36, "Blunt"), (22, "Blunt")
    ),
    "shield": WeaponKind("LargeShield", "shield", "shield:shield_2", 0.5, 4.0, 86, None, (5, "Blunt")),
}
_KIND_OF_CLASS = {kind.weapon_class: name for name, kind in reversed(WEAPON_KINDS.items())}
_KIND_OF_CLASS |= {"Pike": "polearm", "SmallShield": "shield"}
# How the game holds a shield, round or not: in the fist or on the forearm. Each borrows the bodies of one of its own.
_SHIELDS = {
    True: ("sturgia_shield_a", "hand_shield", "-15.0,-90.0,-10.0", "ForceAttachOffHandPrimaryItemBone"),
    False: ("heater_shield_f", "shield", "0.0,10.0,40.0", "ForceAttachOffHandSecondaryItemBone"),
}
_HIT_POINTS = 400
_FIGURES = ("weapon_balance", "speed_rating", "thrust_speed", "hit_points", "body_armor", "physics_material")
_TRADE = ("culture", "weight", "value", "difficulty", "appearance", "modifier_group")


def kind_like(like: str, catalogue: Catalogue) -> str:
    """The kind of one of the game's weapons."""
    if (item := catalogue.items.get(like)) is None:
        raise RacekitError(
            f'Bannerlord {catalogue.game.version} has no item "{like}".',
            did_you_mean(like, catalogue.items) + "Correct like, or give the weapon a kind.",
        )
    weapon = item.find("ItemComponent/Weapon")
    of_class = item.get("crafting_template") or ("" if weapon is None else weapon.get("weapon_class", ""))
    if of_class not in _KIND_OF_CLASS:
        raise RacekitError(
            f'A weapon cannot be like "{like}", which is neither a melee weapon nor a shield.',
            "Name one that is. Bows and thrown weapons can't be made.",
        )
    return _KIND_OF_CLASS[of_class]


def weapon_item(weapon: NewWeapon, catalogue: Catalogue | None) -> Element:
    check_object_id(weapon.id, "an item")
    check_text(weapon.name, f"The name of {weapon.id}")
    item = _usual(weapon, WEAPON_KINDS[weapon.kind])
    figures = next(item.iter("Weapon"))
    if catalogue and weapon.like:
        like = catalogue.items[weapon.like]
        item.attrib.update({name: text for name, text in like.items() if name in _TRADE})
        for other in like.findall("ItemComponent/Weapon")[:1]:
            figures.attrib.update({n: t for n, t in other.items() if n in _FIGURES or "_damage" in n})
    given = {
        "swing_damage": weapon.swing_damage,
        "thrust_damage": weapon.thrust_damage,
        "hit_points": weapon.hit_points,
        "speed_rating": weapon.speed,
        "thrust_speed": weapon.speed,
    }
    for name, value in given.items():
        if value is not None and name not in figures.attrib:
            raise RacekitError(f"{weapon.id} is a {weapon.kind}, which has no {name}.", "Remove it, or change kind.")
        figures.attrib.update({} if value is None else {name: str(value)})
    item.attrib.update({} if weapon.weight is None else {"weight": number(weapon.weight)})
    return item


def _usual(weapon: NewWeapon, kind: WeaponKind) -> Element:
    figures = {"weapon_class": kind.weapon_class, "item_usage": kind.usage, "weapon_length": str(weapon.centimetres)}
    figures |= {"weapon_balance": "100", "speed_rating": str(kind.speed), "thrust_speed": str(kind.speed)}
    for blow, damage in (("swing", kind.swing), ("thrust", kind.thrust)):
        figures |= {f"{blow}_damage": str(damage[0]), f"{blow}_damage_type": damage[1]} if damage else {}
    if weapon.kind == "shield":
        body, usage, rotation, bone = _SHIELDS[weapon.is_round]
        figures |= {"item_usage": usage, "rotation": rotation, "physics_material": "wood_shield"}
        figures |= {"hit_points": str(_HIT_POINTS), "body_armor": "5"}
        own = {"Type": "Shield", "body_name": f"bo_cap_{body}", "shield_body_name": f"bo_{body}"}
        own |= {"recalculate_body": "false", "has_lower_holster_priority": "true"}
        abilities, flags = ["CanBlockRanged", "HasHitPoints"], ["WoodenParry", "HeldInOffHand", bone]
    else:
        is_pole, is_steel = "Polearm" in kind.weapon_class, "sword" in weapon.kind or weapon.kind == "dagger"
        figures["physics_material"] = "metal_weapon" if is_steel else "wood_weapon"
        hands = "TwoHandedWeapon" if kind.is_two_handed else "OneHandedWeapon"
        own = {"Type": "Polearm" if is_pole else hands, "body_name": "bo_mace_a", "recalculate_body": "true"}
        abilities = ["MeleeWeapon", *["NotUsableWithOneHand", "TwoHandIdleOnMount"] * kind.is_two_handed]
        abilities += ["WideGrip"] * is_pole
        flags = ["Civilian", *["WoodenParry"] * (not is_steel)]
    return node(
        "Item",
        node("ItemComponent", node("Weapon", node("WeaponFlags", **dict.fromkeys(abilities, "true")), **figures)),
        node("Flags", **dict.fromkeys(flags, "true")),
        id=weapon.id,
        name=keyed(weapon.name or name_from_id(weapon.id), ITEM_KEY + weapon.id),
        mesh=weapon.mesh,
        weight=number(kind.weight),
        is_merchandise=str(weapon.sold).lower(),
        item_holsters=kind.holsters,
        **own,
    )
