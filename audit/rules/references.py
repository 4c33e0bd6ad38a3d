"""What a character, a party, a culture or a clan names in other files."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from audit.references import Reference
from audit.registry import ALL_KINDS, MP_CULTURES, PARTIES, SKILL_SETS
from audit.report import Faults, Flaw, suggestion
from audit.rule import CODE, MODDERS, Scope, Topic
from audit.rules.troops import troop_doubts
from race_xml import BODY_PROPERTIES, CULTURES, ITEMS, ROSTERS, TROOPS
from tpactool import kinds

topic = Topic("troops", "What characters and parties name", troop_doubts)

_NULL = "Null object reference found with ID:"
_MOST_HINTS = 5  # A finding shows only its first, and each search runs through thousands of ids.


def _unknown(scope: Scope, uses: Iterable[Reference], flaw_of: Callable[[Reference], Flaw]) -> Faults:
    """Each name that no game type loads, once. One that only other game types load is `game-type-gap`."""
    seen: dict[tuple[str, str], None] = {}
    for use in uses:
        known = scope.items(use.xml_id, use.game_type)
        if use.name in known or (use.xml_id, use.name) in seen or scope.game_type_with(use.xml_id, use.name):
            continue
        for case in scope.unknown(use.xml_id, use.name, flaw_of(use), use.game_type):
            if isinstance(case, Flaw):
                seen[use.xml_id, use.name] = None
                yield replace(case, hint=suggestion(use.name, known) if len(seen) <= _MOST_HINTS else "")
            else:
                yield case


def _named_by_characters(scope: Scope, *xml_ids: str) -> list[Reference]:
    """A race's characters come first, since a name is reported once."""
    uses = (use for use in scope.references if use.character and use.xml_id in xml_ids)
    return sorted(uses, key=lambda use: use.character is not None and use.character.race == "human")


def _names_nothing(scope: Scope, use: Reference, has: str) -> Flaw:
    cause = f'{use.user} {has} "{use.name}", which does not exist.'
    return Flaw(use.name, scope.place(use.document, use.element, use.attribute), cause, same=True, across_files=True)


@topic.rule(
    "warning", "The troop gets an empty culture, and may crash a campaign.", "Name a loaded culture.", CODE, _NULL
)
def troop_culture_unknown(scope: Scope) -> Faults:
    """A character's culture does not exist."""
    uses = _named_by_characters(scope, CULTURES, MP_CULTURES)
    return _unknown(scope, uses, lambda use: _names_nothing(scope, use, "has the culture"))


@topic.rule(
    "error",
    "The game stops reading there: this character and all later ones are lost, and the party screen crashes.",
    "Name an <EquipmentRoster> of a file that is listed as EquipmentRosters.",
    CODE,
)
def troop_equipment_set_unknown(scope: Scope) -> Faults:
    """A character's `<EquipmentSet id>` names a shared roster that does not exist."""
    uses = _named_by_characters(scope, ROSTERS)
    return _unknown(scope, uses, lambda use: _names_nothing(scope, use, "has the equipment set"))


@topic.rule(
    "error",
    "The game crashes when the party screen shows the troop.",
    "Name a character that exists, or remove the <upgrade_target>.",
    MODDERS,
    _NULL,
)
def troop_upgrade_unknown(scope: Scope) -> Faults:
    """A character's `upgrade_target` names a character that does not exist. Only campaigns read upgrades."""
    uses = _named_by_characters(scope, TROOPS)
    return _unknown(scope, uses, lambda use: _names_nothing(scope, use, "upgrades to"))


@topic.rule("error", "The item is lost, and its slot is empty.", "Name an item that exists, or remove the row.", CODE)
def troop_item_unknown(scope: Scope) -> Faults:
    """A character's outfit or equipment set names an item that does not exist. For a human this is a warning."""

    def flaw_of(use: Reference) -> Flaw:
        is_human = use.character is not None and use.character.race == "human"
        return replace(_names_nothing(scope, use, "wears"), severity="warning" if is_human else None)

    return _unknown(scope, _named_by_characters(scope, ITEMS), flaw_of)


@topic.rule("warning", "It has none of those skills.", "Name a SkillSet that exists.", CODE, _NULL)
def troop_skills_unknown(scope: Scope) -> Faults:
    """A character's `skill_template` names a skill set that does not exist."""
    uses = _named_by_characters(scope, SKILL_SETS)
    return _unknown(scope, uses, lambda use: _names_nothing(scope, use, "has the skill set"))


@topic.rule(
    "error",
    "The game makes an empty placeholder, and crashes when the campaign first uses it.",
    "Name one that exists.",
    MODDERS,
    _NULL,
)
def campaign_reference_unknown(scope: Scope) -> Faults:
    """A party template, culture or clan names a troop or a party that does not exist.

    For a missing face, equipment set or culture, this is a warning. Only modules with a race are checked.
    """

    def flaw_of(use: Reference) -> Flaw:
        flaw = replace(_names_nothing(scope, use, f"names the {ALL_KINDS[use.xml_id].noun}"), same=use.xml_id)
        effect = "The game makes an empty placeholder for it."
        return flaw if use.xml_id in (TROOPS, PARTIES) else replace(flaw, severity="warning", effect=effect)

    return _unknown(scope, (use for use in scope.references if not use.character), flaw_of)


@topic.rule("error", "It is drawn as a small child.", "Name a BodyProperty that exists, or list its file.", CODE, _NULL)
def troop_face_unknown(scope: Scope) -> Faults:
    """A character's face template does not exist. For a hero that has its own age, this is a warning."""

    def flaw_of(use: Reference) -> Flaw:
        flaw = _names_nothing(scope, use, "has the face")
        aged = use.character and use.character.has_own_age
        return replace(flaw, severity="warning", effect="It gets a blank face.") if aged else flaw

    uses = sorted(
        _named_by_characters(scope, BODY_PROPERTIES), key=lambda u: bool(u.character and u.character.has_own_age)
    )
    return _unknown(scope, uses, flaw_of)


@topic.rule(
    "warning",
    "The item is invisible, or has the wrong colour.",
    "Correct the name, or ship the package that contains it.",
    MODDERS,
)
def item_mesh_missing(scope: Scope) -> Faults:
    """A character of a race wears one of the module's items, but the item's mesh or material is not in any package.

    If the game's own packages are not here, a mesh or material that may be the game's is not checked.
    """
    assets, seen = scope.assets, set()
    for use in _named_by_characters(scope, ITEMS):
        if not use.character or use.character.race == "human" or use.name in seen:
            continue
        document, item = scope.document(ITEMS, use.game_type), scope.items(ITEMS, use.game_type).get(use.name)
        if item is None or not (mesh := item.get("mesh")) or not scope.touched(document, item):
            continue
        seen.add(use.name)
        origin = scope.place(document, item, "mesh")
        if entry := assets.find(kinds.METAMESH, mesh):
            if mesh not in assets.reach.meshes and assets.lacks_material(entry):  # A skin's is material-unresolved.
                cause = f'The mesh "{mesh}" of the item {use.name} has a material that is in no package.'
                yield assets.doubt_of_absence(by_guid=True) or Flaw(use.name, origin, cause, same="material")
        elif not assets.exists(kinds.METAMESH, mesh) and mesh not in scope.official_item_meshes:
            cause = f'The mesh of the item {use.name}, "{mesh}", is in no package.'
            doubt = assets.doubt_of_absence(by_guid=not mesh.startswith(use.character.race))
            yield doubt or Flaw(use.name, origin, cause, same="mesh", hint=assets.suggestion(kinds.METAMESH, mesh))
