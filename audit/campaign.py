"""The campaign as the audited modules leave it: its characters, heroes, clans and cultures."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from audit.characters import referenced_id
from audit.loaded import CAMPAIGN, STORY, Loaded
from audit.report import Flaw
from audit.used_assets import SkinAssets
from race_xml import (
    CLANS,
    CULTURES,
    HEROES,
    PLAYERS_FAMILY,
    ROSTERS,
    SKINS,
    TROOPS,
    Element,
    Module,
    is_true,
    kind_of,
    load_document,
    may_set,
)


@dataclass(frozen=True, eq=False)
class Campaign:
    loaded: Loaded

    @cached_property
    def game_type(self) -> str | None:
        return next((kind for kind in (CAMPAIGN, STORY) if kind in self.loaded.game_types), None)

    def all(self, xml_id: str) -> dict[str, Element]:
        return self.loaded.items(xml_id, self.game_type) if self.game_type else {}

    def own(self, xml_id: str, *, made: bool = False) -> dict[str, Element]:
        """What a mod under audit made or changed. The document is not even read if none of them lists it."""
        mods = {module.id for module in self.loaded.audited if not module.official}
        if not self.game_type or all(e.module not in mods for e in self.loaded.entries(xml_id, self.game_type)):
            return {}
        document = self.loaded.document(xml_id, self.game_type)
        is_own = self.loaded.made if made else self.loaded.touched
        return {key: element for key, element in self.all(xml_id).items() if is_own(document, element)}

    def flaw(
        self, xml_id: str, element: Element, cause: str, attribute: str | None = None, same: object = True
    ) -> Flaw:
        subject = next(filter(None, (each.get("id") for each in (*element.iterancestors(), element))), "")
        origin = self.loaded.place(self.loaded.document(xml_id, self.game_type), element, attribute)
        return Flaw(subject, origin, cause, same=repr(same))

    @cached_property
    def raced(self) -> dict[str, Element]:
        """The characters to which they give a race, but for obsolete ones."""
        found = self.own(TROOPS).items()
        return {key: each for key, each in found if race_of(each) != "human" and not is_true(each, "is_obsolete")}

    @cached_property
    def heroes(self) -> dict[str, Element]:
        """Of those, the ones with a <Hero>, and the templates from which the game makes lords and wanderers."""
        return {key: each for key, each in self.raced.items() if is_hero_template(each) or key in self.all(HEROES)}

    @cached_property
    def wanderers(self) -> dict[str, Element]:
        made = self.own(TROOPS, made=True) if self.raced else {}
        return {key: each for key, each in self.raced.items() if key in made and each.get("occupation") == "Wanderer"}

    @cached_property
    def turned(self) -> dict[str, str]:
        """By culture, the race that they give to most of the people who stand for it."""
        cultures = {referenced_id(each.get("culture")) for each in self.raced.values()}
        known = self.all(CULTURES) if cultures else {}
        found = {key: main_race(self.named_by(known[key])) for key in sorted(cultures & known.keys())}
        return {key: race for key, race in found.items() if race in map(race_of, self.raced.values())}

    def named_by(self, culture: Element) -> list[Element]:
        """Its own characters that it names: townsfolk, militia, notables and so on."""
        values = {value for part in culture.iter("*") for value in part.attrib.values()}
        return [each for each in self.people(culture.attrib["id"]) if f"NPCCharacter.{each.get('id')}" in values]

    def people(self, culture: str) -> list[Element]:
        everyone = (each for key, each in self.all(TROOPS).items() if key not in PLAYERS_FAMILY)
        return [each for each in everyone if each.get("culture") == f"Culture.{culture}"]

    def members(self, clan: str) -> list[Element]:
        """The characters of its living heroes."""
        heroes = (hero for hero in self.all(HEROES).values() if hero.get("faction") == f"Faction.{clan}")
        ids = (hero.attrib["id"] for hero in heroes if hero.get("alive", "").lower() != "false")
        return [self.all(TROOPS)[key] for key in ids if key in self.all(TROOPS)]

    @cached_property
    def clans(self) -> dict[str, Element]:
        """The new ones of a module that has a race's characters."""
        return self.own(CLANS, made=True) if self.raced else {}

    def outfits(self, character: Element, kind: str) -> Iterator[Element]:
        """Those that hold anything. A reference that can't be followed stands for itself."""
        for part in (part for part in character.iterfind("Equipments/*") if kind_of(part) == kind):
            if part.tag == "EquipmentRoster":
                yield from [part] * (part.find("*") is not None)
            elif (roster := self.all(ROSTERS).get(part.get("id", ""))) is not None:
                yield from (outfit for outfit in roster.iterfind("EquipmentSet") if kind_of(outfit) == kind)
            elif part.tag == "EquipmentSet":
                yield part

    def skins(self, race: str) -> list[Element]:
        found = self.loaded.items(SKINS).get(race)
        return [] if found is None else found.findall("skin[@mesh_maturity_type='adult']")

    def turned_by(self, module: Module) -> dict[str, str]:
        """By culture, the race that this module alone gives to most of the game's own characters of it."""
        game, game_type = self.loaded.require_game(), self.game_type or CAMPAIGN
        official = load_document(game, game.official_modules, TROOPS, game_type)
        if not may_set(official, module, TROOPS, game_type, "race"):
            return {}
        document = load_document(game, [*game.official_modules, module], TROOPS, game_type)
        peoples: dict[str, list[Element]] = {}
        for each in document.root.iterchildren("NPCCharacter"):
            if document.modules(each)[0] != module.id and not is_true(each, "is_obsolete"):
                peoples.setdefault(referenced_id(each.get("culture")), []).append(each)
        return {key: race for key, people in peoples.items() if (race := main_race(people)) != "human"}


def race_of(character: Element) -> str:
    return character.get("race", "human")


def is_whole_body(skin: Element) -> bool:
    return SkinAssets("", "", dict(skin.items())).is_whole_body


def is_hero_template(character: Element) -> bool:
    return is_true(character, "is_template") and character.get("occupation") in ("Wanderer", "Lord")


def main_race(characters: Iterable[Element]) -> str:
    """That of more than half of them, else the human."""
    counts = Counter(map(race_of, characters))
    return next((race for race, count in counts.items() if 2 * count > counts.total()), "human")
