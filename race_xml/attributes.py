"""Any attribute of a race's skins, troops and items, as the recipe's [attributes] sets it."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from race_xml.catalogue import ARMOUR_TYPES
from race_xml.checks import GROUPS, MATERIALS, SCALE_LIMITS
from race_xml.covers import COVER_TYPES
from race_xml.files import Element
from race_xml.ids import check_text
from race_xml.monster_fields import as_float
from race_xml.names import shown
from race_xml.spec import MESH_SLOTS, AttributeTables, RaceSpec
from race_xml.xslt import apply, attribute, descend, node, number, one_of, quoted, template, xsl
from racekit_common import RacekitError, did_you_mean

SKIN_NAMES = (
    "man", "woman", *(f"{age}_{sex}" for age in ("kid_2", "kid_1", "kid_3", "toddler") for sex in ("male", "female")),
)  # fmt: skip
_OCCUPATIONS = (
    "NotAssigned", "Tavernkeeper", "Mercenary", "Lord", "GoodsTrader", "ArenaMaster", "Villager", "Soldier",
    "Townsfolk", "RansomBroker", "Weaponsmith", "Armorer", "HorseTrader", "TavernWench", "TavernGameHost", "Bandit",
    "Wanderer", "Artisan", "Merchant", "Preacher", "Headman", "GangLeader", "RuralNotable", "PrisonGuard", "Guard",
    "ShopWorker", "Musician", "Gangster", "Blacksmith", "BannerBearer", "CaravanGuard", "Special",
)  # fmt: skip


@dataclass(frozen=True)
class _Number:
    low: float
    high: float
    whole: bool = False


@dataclass(frozen=True)
class _Reference:
    type: str  # The game writes it as Type.id.


_Kind = _Number | _Reference | tuple[str, ...] | type[str]
_FLAG = ("true", "false")
_COUNT, _AMOUNT = _Number(0, 10_000, whole=True), _Number(0, 10_000)


def _all(kind: _Kind, names: str) -> dict[str, _Kind]:
    return dict.fromkeys(names.split(), kind)


# By element: what the game reads from it.
_FIELDS: dict[str, dict[str, _Kind]] = {
    "skin": {
        **_all(str, " ".join(["skeleton", "body_mesh_suffix", *MESH_SLOTS])),
        "min_scale": _Number(*SCALE_LIMITS),
        "morph_key": _COUNT,
        "uses_stitching": _FLAG,
    },
    "NPCCharacter": {
        **_all(str, "name voice banner_symbol_mesh_name banner_symbol_color banner_key"),
        **_all(_COUNT, "level age"),
        **_all(_FLAG, "is_female is_hero is_basic_troop is_mercenary is_template is_child_template is_obsolete"),
        **_all(_FLAG, "is_hidden_encyclopedia is_companion face_mesh_cache"),
        **dict.fromkeys(("civilianTemplate", "battleTemplate"), _Reference("NPCCharacter")),
        "culture": _Reference("Culture"),
        "skill_template": _Reference("SkillSet"),
        "upgrade_requires": _Reference("ItemCategory"),
        "default_group": GROUPS,
        "occupation": _OCCUPATIONS,
        "formation_position_preference": ("Front", "Middle", "Back"),
    },
    "Item": {
        **_all(str, "name mesh subtype item_category prefab body_name"),
        **_all(_AMOUNT, "weight appearance scale_factor tier_override"),
        **_all(_FLAG, "is_merchandise multiplayer_item using_tableau"),
        "value": _Number(0, 10**9, whole=True),
        "difficulty": _COUNT,
        "lod_atlas_index": _Number(-1, 10_000, whole=True),
        "culture": _Reference("Culture"),
        "Type": tuple(ARMOUR_TYPES.values()),
    },
    "Armor": {
        **_all(_COUNT, "head_armor body_armor arm_armor leg_armor stealth_factor"),
        **_all(_FLAG, "covers_head covers_body covers_hands covers_legs has_gender_variations no_slim"),
        **_all(COVER_TYPES, "hair_cover_type beard_cover_type"),
        "modifier_group": str,
        "material_type": MATERIALS,
        "body_mesh_type": ("normal", "shoulders", "upperbody"),
        "body_deform_type": ("medium", "large", "skinny"),
    },
    "Flags": _all(_FLAG, "UseTeamColor Civilian Stealth DoesNotHideChest NotUsableByFemale NotUsableByMale"),
}
# By table of the recipe: the attribute that names its rows, those that cannot change, and the elements that it sets.
_TABLES = {
    "skins": ("name", ("name", "gender", "mesh_maturity_type"), ("skin",)),
    "troops": ("id", ("id", "race"), ("NPCCharacter",)),
    "items": ("id", ("id",), ("Item", "Armor", "Flags")),
}


def check_attributes(tables: AttributeTables) -> None:
    for table in _TABLES:
        list(_changes(tables, table))


def check_matches(race: RaceSpec, table: str, known: Collection[str]) -> None:
    for pattern in getattr(race.attributes, table):
        if not any(fnmatchcase(name, pattern) for name in known):
            examples = f"It has {', '.join(list(known)[:10])}." if known else "Remove that table."
            raise RacekitError(
                f'[attributes.{table}] names "{pattern}", which matches none of the {table} of {race.id}.',
                did_you_mean(pattern, known) + examples,
            )


def named_cultures(tables: AttributeTables) -> set[str]:
    changes = (change for table in _TABLES for change in _changes(tables, table))
    return {text.removeprefix("Culture.") for _, name, text in changes if name == "culture"}


def mans_scale(race: RaceSpec) -> float | None:
    """His min_scale as it is written, or None for Native's."""
    changes = (change for change in _changes(race.attributes, "skins") if fnmatchcase("man", change[0]))
    return next((float(text) for _, name, text in changes if name == "min_scale"), race.scale)


def attribute_templates(race: RaceSpec, table: str, mode: str) -> list[Element]:
    """Templates that set the attributes on finished elements. The first one's children get the mode's others."""
    key, _, (owner, *inner) = _TABLES[table]
    changes = list(_changes(race.attributes, table))
    subject = f"ancestor-or-self::{owner}/@{key}"

    def settings(tag: str) -> dict[str, Element]:
        cases: dict[str, list[Element]] = {}
        for pattern, name, text in changes:
            if name in _FIELDS[tag]:
                cases.setdefault(name, []).append(xsl("when", attribute(name, text), test=_matches(subject, pattern)))
        return {n: xsl("choose", *c, xsl("otherwise", xsl("copy-of", select=f"@{n}"))) for n, c in cases.items()}

    def changed(tag: str, *more: Element) -> Element:
        chosen = settings(tag)
        others = xsl("copy-of", select=f"@*[not({one_of('name()', chosen)})]")
        return template(tag, mode, xsl("copy", others, *chosen.values(), apply(mode), *more))

    if not inner:
        return [changed(owner)]
    flagged = " or ".join(_matches(subject, pattern) for pattern, name, _ in changes if name in _FIELDS["Flags"])
    new_flags = xsl("if", node("Flags", *settings("Flags").values()), test=f"not(Flags) and ({flagged or 'false()'})")
    return [changed(owner, new_flags), descend("ItemComponent", mode), *map(changed, inner)]


def _changes(tables: AttributeTables, table: str) -> Iterator[tuple[str, str, str]]:
    """Pattern, attribute and text, the winning one first: a whole name, and then the longer pattern."""
    _, fixed, tags = _TABLES[table]
    fields = {name: kind for tag in tags for name, kind in _FIELDS[tag].items()}
    rows: Mapping[str, object] = getattr(tables, table)
    for pattern in sorted(rows, key=lambda pattern: ("*" in pattern, -len(pattern), pattern)):
        row, place = rows[pattern], f'[attributes.{table}."{pattern}"]'
        if not isinstance(row, Mapping):
            raise RacekitError(
                f"[attributes.{table}] sets {pattern}, but does not say for which of the {table}.",
                f'Put it under [attributes.{table}."*"] for all of them, or write a {_TABLES[table][0]} for the *.',
            )
        if not re.fullmatch(r"[\w*-]+", pattern, re.ASCII):
            raise RacekitError(f"{place} is not a name or a pattern.", "Use letters, digits and _, and * for any text.")
        for name, value in sorted(row.items()):
            if name in fixed:
                raise RacekitError(f"{place} cannot set {name}: the game finds it by that.", "Remove it.")
            if name not in fields:
                remedy = did_you_mean(name, fields) or f"Use one of: {', '.join(sorted(fields))}."
                raise RacekitError(f'{place}: {table} have no attribute "{name}".', remedy.strip())
            text = _text(fields[name], value, f"{place}: {name}")
            yield pattern, name, shown(text) if name == "name" else text


def _text(kind: _Kind, value: object, subject: str) -> str:
    """One value that the game cannot parse loses every later troop or item."""
    word = str(value).lower() if isinstance(value, bool) else value
    if isinstance(kind, _Number):
        amount = as_float(value)
        if kind.low <= amount <= kind.high and (amount.is_integer() or not kind.whole):
            return number(amount)
        remedy = f"Give a {'whole ' * kind.whole}number from {kind.low:,} to {kind.high:,}."
    elif isinstance(kind, _Reference):
        if isinstance(value, str) and (found := re.fullmatch(rf"(?:{kind.type}\.)?([\w-]+)", value, re.ASCII)):
            return f"{kind.type}.{found[1]}"
        remedy = f'Give an id, as in "{kind.type}.ID" or "ID".'
    elif isinstance(kind, tuple):
        if choice := next((choice for choice in kind if choice.lower() == str(word).lower()), None):
            return choice
        remedy = did_you_mean(str(word), kind) + f"Use one of: {', '.join(kind)}."
    elif isinstance(value, str):
        check_text(value, subject)
        return value
    else:
        remedy = "Give text in quotes."
    raise RacekitError(f"{subject} cannot be {word if isinstance(value, bool) else repr(value)}.", remedy)


def _matches(subject: str, pattern: str) -> str:
    """An XPath test. With a space at each end of both, every piece between stars just has to come after the last."""
    *pieces, last = (quoted(piece) for piece in f" {pattern} ".split("*") if piece)
    rest = f"concat(' ', {subject}, ' ')"
    for piece in pieces:
        rest = f"substring-after({rest}, {piece})"
    return f"contains({rest}, {last})"
