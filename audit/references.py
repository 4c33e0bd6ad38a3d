"""What the audited modules' characters, parties, cultures and clans name in other files."""

from collections.abc import Iterator
from dataclasses import dataclass

from audit.characters import Character, referenced_id, troops_id
from audit.loaded import CAMPAIGN, MULTIPLAYER, STORY, Loaded
from audit.registry import MP_CULTURES, PARTIES, SKILL_SETS
from race_xml import BODY_PROPERTIES, CULTURES, ITEMS, ROSTERS, TROOPS, Document, Element

_ROWS = ("equipment", "Equipment")
_CAMPAIGN_LISTS = (PARTIES, CULTURES, "Factions")
_TYPES = {
    "NPCCharacter": TROOPS,
    "PartyTemplate": PARTIES,
    "EquipmentRoster": ROSTERS,
    "BodyProperty": BODY_PROPERTIES,
    "Culture": CULTURES,
}


@dataclass(frozen=True, eq=False)
class Reference:
    user: str  # The id of the character, party, culture or clan.
    document: Document
    element: Element
    attribute: str
    xml_id: str  # Of the document that should hold the name.
    name: str
    game_type: str
    character: Character | None = None


def find_references(loaded: Loaded, characters: list[Character], *, campaign_too: bool) -> list[Reference]:
    """Only those that the game follows, in each game type. One with no type, such as `Item.`, is left out."""
    found = [reference for troop in characters for reference in _of_character(loaded, troop)]
    for game_type in (CAMPAIGN, STORY) if campaign_too else ():
        if game_type in loaded.game_types:
            found += (reference for xml_id in _CAMPAIGN_LISTS for reference in _of_list(loaded, xml_id, game_type))
    return [reference for reference in found if reference.name]


def _of_character(loaded: Loaded, troop: Character) -> Iterator[Reference]:
    def named(element: Element, attribute: str, xml_id: str, document: Document = troop.document) -> Reference:
        value = element.get(attribute, "")
        name = value if xml_id == ROSTERS else referenced_id(value)
        return Reference(troop.id, document, element, attribute, xml_id, name, troop.game_type, troop)

    sets = [named(part, "id", ROSTERS) for part in troop.equipment if part.tag == "EquipmentSet"]
    # A character's own outfits are a roster under its id, which Native's templates name.
    sets = [use for use in sets if use.name not in loaded.items(troops_id(troop.game_type), troop.game_type)]
    yield from sets  # Looked up as the character is read, whether or not it ever appears.
    if not troop.can_appear:
        return
    yield named(troop.element, "culture", MP_CULTURES if troop.game_type == MULTIPLAYER else CULTURES)
    yield named(troop.element, "skill_template", SKILL_SETS)
    if troop.face_template is not None:
        yield named(troop.face_template, "value", BODY_PROPERTIES)
    for row in troop.element.iterfind("upgrade_targets/upgrade_target") if troop.in_campaign else ():
        yield named(row, "id", TROOPS)
    yield from (named(row, "id", ITEMS) for part in troop.equipment for row in part.iter(*_ROWS))
    for reference in sets:
        roster = loaded.items(ROSTERS, troop.game_type).get(reference.name)
        document = loaded.document(ROSTERS, troop.game_type)
        if roster is not None and loaded.touched(document, roster):
            yield from (named(row, "id", ITEMS, document) for row in roster.iter(*_ROWS))


def _of_list(loaded: Loaded, xml_id: str, game_type: str) -> Iterator[Reference]:
    """An attribute that the game's own files never use may be one that it no longer reads, and is passed over."""
    if not any(loaded.owns(entry.origin) for entry in loaded.entries(xml_id, game_type)):
        return
    document = loaded.document(xml_id, game_type)
    items = loaded.items(xml_id, game_type)
    theirs = (item for item in items.values() if loaded.is_official(document, item))
    read = {(part.tag, name) for item in theirs for part in item.iter("*") for name in part.attrib}
    read.add(("PartyTemplateStack", "troop"))
    for user, item in items.items():
        for part in item.iter("*") if loaded.touched(document, item) else ():
            for attribute, value in part.items():
                kind, _, name = value.partition(".")
                if kind in _TYPES and (part.tag, attribute) in read:
                    yield Reference(user, document, part, attribute, _TYPES[kind], name, game_type)
