"""The kinds of XML that make up a race, and how each must be listed for the game to load it."""

from dataclasses import dataclass

from race_xml import (
    ACTION_SETS,
    ACTION_TYPES,
    BODY_PROPERTIES,
    CULTURES,
    ITEMS,
    MONSTERS,
    ROSTERS,
    SKINS,
    TROOPS,
    Element,
)

MP_TROOPS = "MPCharacters"
MP_CULTURES = "BasicCultures"
SKILL_SETS = "SkillSets"
PARTIES = "partyTemplates"
USAGE_SETS = "soln_monster_usage_sets"
VOICES = "soln_voice_definitions"
KIT_PLACEHOLDER = "replace_this_with_actual_nodes"


@dataclass(frozen=True)
class XmlKind:
    id: str
    root: str
    item: str
    noun: str
    group: str
    row_type: str = ""  # For a row of project.mbproj. The others are listed in SubModule.xml.
    key: str = "id"
    other_items: tuple[str, ...] = ()

    @property
    def managed(self) -> bool:
        return not self.row_type

    def ids(self, root: Element) -> list[str]:
        return [item.get(self.key, "") for item in root.iterchildren(self.item, *self.other_items) if item.attrib]


KINDS = {
    kind.id: kind
    for kind in (
        XmlKind(SKINS, "skins", "race", "race", "skins", "skin"),
        XmlKind(ACTION_SETS, "action_sets", "action_set", "action set", "action-sets", "action_set"),
        XmlKind(ACTION_TYPES, "action_types", "action", "action", "action-sets", "action_type", "name"),
        XmlKind(USAGE_SETS, "monster_usage_sets", "monster_usage_set", "usage set", "monsters", "monster_usage_set"),
        XmlKind(
            VOICES, "voice_definitions", "voice_definition", "voice", "skins", "voice_definitions", "name",
            ("voice_type_declarations",),
        ),
        XmlKind(MONSTERS, "Monsters", "Monster", "Monster", "monsters"),
        XmlKind(BODY_PROPERTIES, "BodyProperties", "BodyProperty", "face range", "troops"),
        XmlKind(TROOPS, "NPCCharacters", "NPCCharacter", "character", "troops"),
        XmlKind(MP_TROOPS, "MPCharacters", "NPCCharacter", "character", "troops"),
    )
}  # fmt: skip
# What characters and parties refer to. Only the references to these are checked, not their content.
REFERRED_KINDS = {
    kind.id: kind
    for kind in (
        XmlKind(ITEMS, "Items", "Item", "item", "troops", other_items=("CraftedItem",)),
        XmlKind(ROSTERS, "EquipmentRosters", "EquipmentRoster", "equipment set", "troops"),
        XmlKind(CULTURES, "SPCultures", "Culture", "culture", "troops"),
        XmlKind(SKILL_SETS, "SkillSets", "SkillSet", "skill set", "troops"),
        XmlKind(PARTIES, "partyTemplates", "MBPartyTemplate", "party template", "troops"),
    )
}
ALL_KINDS = KINDS | REFERRED_KINDS
KINDS_BY_ROOT = {kind.root: kind for kind in ALL_KINDS.values()}
