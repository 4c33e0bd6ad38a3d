"""Troops, heroes and townsfolk, as each game type loads them."""

from dataclasses import dataclass

from audit.loaded import MULTIPLAYER, Loaded
from audit.registry import MP_TROOPS
from race_xml import TROOPS, Document, Element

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
        return self.game_type != MULTIPLAYER and (self.says("is_hero") or occupation not in _FIGHTERS)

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
