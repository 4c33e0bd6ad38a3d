"""Troops, heroes and townsfolk, as each game type loads them."""

from dataclasses import dataclass

from audit import numbers
from audit.loaded import CAMPAIGN, CUSTOM_BATTLE, MULTIPLAYER, STORY, Loaded
from audit.registry import MP_TROOPS
from race_xml import CUSTOM_BATTLE_CULTURES, CUSTOM_BATTLE_LISTS, TROOPS, Document, Element

_FIGHTERS = ("", "soldier", "mercenary", "bandit", "caravanguard", "bannerbearer", "notassigned", "special")


@dataclass(frozen=True, eq=False)
class Character:
    element: Element
    document: Document
    game_type: str
    own: bool  # An audited module made or changed it.

    @property
    def id(self) -> str:
        return self.element.get("id", "")

    @property
    def race(self) -> str:
        return self.element.get("race", "human")

    def says(self, attribute: str) -> bool:
        return self.element.get(attribute, "").strip().lower() == "true"

    @property
    def lives_in_towns(self) -> bool:
        occupation = self.element.get("occupation", "").lower()
        return self.in_campaign and (self.says("is_hero") or occupation not in _FIGHTERS)

    @property
    def in_campaign(self) -> bool:
        return self.game_type in (CAMPAIGN, STORY)

    @property
    def age(self) -> int | None:
        return numbers.integer(self.element.get("age"))

    @property
    def has_own_age(self) -> bool:
        """A hero is drawn at its own age, and so is one made from a template. Others take their face's."""
        return self.says("is_template") or (self.says("is_hero") and self.age is not None)

    @property
    def bars_from_custom_battle(self) -> list[str]:
        """Why it can't be picked there."""
        element, culture = self.element, referenced_id(self.element.get("culture"))
        group = element.get("default_group", "infantry").lower()
        conditions = {
            "does not load in CustomGame": self.game_type != CUSTOM_BATTLE,
            "is not a soldier": "soldier" not in element.get("occupation", "").lower(),
            "is obsolete": self.says("is_obsolete"),
            "is not of one of the game's main cultures": culture not in CUSTOM_BATTLE_CULTURES,
            "has a default_group with no slot": group not in CUSTOM_BATTLE_LISTS,
        }
        return [reason for reason, holds in conditions.items() if holds]

    @property
    def can_appear(self) -> bool:
        """In its game type. Custom Battle loads many characters that it never offers."""
        return not (self.bars_from_custom_battle if self.game_type == CUSTOM_BATTLE else self.says("is_obsolete"))

    @property
    def face_template(self) -> Element | None:
        return self.element.find("face/face_key_template")

    @property
    def equipment(self) -> list[Element]:
        """Its rosters, named sets and single items."""
        return [*self.element.iterfind("Equipments/*"), *self.element.iterfind("equipments/*")]


def troops_id(game_type: str) -> str:
    return MP_TROOPS if game_type == MULTIPLAYER else TROOPS


def load_characters(loaded: Loaded) -> list[Character]:
    """Those that an audited module touches, and all that have a race. The game's own files name no race."""
    mods = {module.id for module in loaded.order if not module.official or module in loaded.audited}
    characters = []
    for game_type in loaded.game_types:
        xml_id = troops_id(game_type)
        if any(entry.module in mods for entry in loaded.entries(xml_id, game_type)):
            document = loaded.document(xml_id, game_type)
            for element in document.root.iterchildren("NPCCharacter"):
                own = loaded.touched(document, element)
                if own or "race" in element.attrib:
                    characters.append(Character(element, document, game_type, own))
    return characters


def referenced_id(reference: str | None) -> str:
    """The id in a reference such as `Culture.empire`. Empty if it has no type."""
    return (reference or "").partition(".")[2]
