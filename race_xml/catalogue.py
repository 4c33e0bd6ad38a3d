"""The game's troops and armour: who there is, and what they wear."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from race_xml.documents import CULTURES, ITEMS, ROSTERS, TROOPS, Document, load_document, sound_root
from race_xml.files import Element
from race_xml.game import Game
from race_xml.selection import select_troops
from race_xml.spec import NewTroop, Selection, TroopSpec
from racekit_common import RacekitError, did_you_mean

ARMOUR_TYPES = {"Head": "HeadArmor", "Body": "BodyArmor", "Leg": "LegArmor", "Gloves": "HandArmor", "Cape": "Cape"}
SLOTS = ("Item0", "Item1", "Item2", "Item3", "Item4", *ARMOUR_TYPES, "Horse", "HorseHarness")
BODY_PARTS = ("head", "body", "hands", "legs")

_SLOT_OF_TYPE = {kind: slot for slot, kind in ARMOUR_TYPES.items()}


@dataclass(frozen=True)
class ArmourItem:
    id: str
    name: str
    slot: str
    mesh: str
    culture: str | None
    covers: tuple[str, ...]  # The parts of the skin that it hides.
    gender_variations: bool


class Catalogue:
    """The official modules as a campaign loads them. Each document is read when it is first needed.

    `core_only` leaves out the campaign and the expansions, so that what is made from it does not come to need them.
    """

    def __init__(self, game: Game, *, core_only: bool = False) -> None:
        self.game = game
        self._modules = [m for m in game.official_modules if not core_only or m.id in ("Native", "SandBoxCore")]

    def load(self, xml_id: str) -> Element:
        return sound_root(load_document(self.game, self._modules, xml_id))

    @cached_property
    def troop_document(self) -> Document:
        document = load_document(self.game, self._modules, TROOPS)
        sound_root(document)
        return document

    @cached_property
    def item_document(self) -> Element:
        return self.load(ITEMS)

    @cached_property
    def troops(self) -> dict[str, Element]:
        return _by_id(self.troop_document.root)

    @cached_property
    def items(self) -> dict[str, Element]:
        return _by_id(self.item_document)

    @cached_property
    def _rosters(self) -> dict[str, Element]:
        return _by_id(self.load(ROSTERS))

    @cached_property
    def _cultures(self) -> set[str]:
        of_troops = {culture_of(troop) or "" for troop in self.troops.values()}
        return of_troops | _by_id(self.load(CULTURES)).keys()

    @cached_property
    def armour(self) -> dict[str, ArmourItem]:
        return {key: _armour_item(item) for key, item in self.items.items() if item.get("Type") in _SLOT_OF_TYPE}

    def item(self, item_id: str) -> ArmourItem:
        if item_id in self.items and item_id not in self.armour:
            raise RacekitError(
                f'The item "{item_id}" is not armour.',
                "Leave it out: weapons and shields follow the hands as they are.",
            )
        self._require("armour item", item_id, self.armour)
        return self.armour[item_id]

    def check_culture(self, culture: str) -> None:
        self._require("culture", culture, self._cultures)

    def of_culture(self, culture: str) -> list[ArmourItem]:
        """The armour that belongs to a culture or that its troops wear."""
        worn = self.worn_by(Selection(cultures=(culture,)))
        return list(dict.fromkeys([*worn, *(item for item in self.armour.values() if item.culture == culture)]))

    def select(self, selection: Selection) -> list[Element]:
        for troop_id in (*selection.ids, *selection.trees):
            self._require("troop", troop_id, self.troops)
        for culture in selection.cultures:
            self.check_culture(culture)
        if not selection.trees and not selection.cultures:
            return [troop for troop_id, troop in self.troops.items() if troop_id in selection.ids]
        return select_troops(self.troop_document.root, selection)

    def sources(self, spec: TroopSpec) -> list[Element]:
        """The game's troops that a spec starts from."""
        return self.select(Selection(ids=(spec.like,)) if isinstance(spec, NewTroop) else spec.select)

    def worn_by(self, selection: Selection) -> list[ArmourItem]:
        """The armour of these troops, civilian and shared outfits included."""
        return self._known(row for troop in self.select(selection) for row in self._rows(troop))

    def worn_by_race(self, specs: Iterable[TroopSpec]) -> list[ArmourItem]:
        """The game's armour that a race's troops would wear. With no specs, that of its one default soldier."""
        worn: list[ArmourItem] = []
        for spec in tuple(specs) or (NewTroop("default"),):
            own = [item for outfit in spec.outfits for item in outfit.values()] if isinstance(spec, NewTroop) else []
            rows = (row for troop in self.sources(spec) for row in self._rows(troop))
            worn += self._known(row for row in rows if not own or kind_of(next(row.iterancestors())) != "Battle")
            worn += [self.armour[item] for item in own if item in self.armour]
        return list(dict.fromkeys(worn))

    def shared_outfits(self, reference: Element) -> list[Element]:
        """The outfits that an <EquipmentSet> in a troop stands for: those of its roster that are of its kind."""
        roster = self._rosters.get(reference.get("id", ""))
        outfits = [] if roster is None else roster.findall("EquipmentSet")
        return [outfit for outfit in outfits if kind_of(outfit) == kind_of(reference)]

    def _rows(self, troop: Element) -> Iterator[Element]:
        yield from troop.iterfind("Equipments//*[@slot]")
        for reference in troop.iterfind("Equipments/EquipmentSet"):
            for outfit in self.shared_outfits(reference):
                yield from outfit.iterfind("*[@slot]")

    def _known(self, rows: Iterable[Element]) -> list[ArmourItem]:
        ids = dict.fromkeys(item_of(row) for row in rows if row.get("slot") in ARMOUR_TYPES)
        return [self.armour[item_id] for item_id in ids if item_id in self.armour]

    def _require(self, kind: str, wanted: str, known: Iterable[str]) -> None:
        if wanted not in known:
            raise RacekitError(
                f'Bannerlord {self.game.version} has no {kind} "{wanted}".',
                did_you_mean(wanted, known) + "The ids are in the XML files under Modules/SandBoxCore/ModuleData.",
            )


def item_of(row: Element) -> str:
    return row.get("id", "").removeprefix("Item.")


def culture_of(element: Element) -> str | None:
    return element.get("culture", "").removeprefix("Culture.") or None


def name_of(element: Element) -> str:
    """A name without its translation key."""
    name = element.get("name", "")
    return name.partition("}")[2] if name.startswith("{=") else name


def kind_of(outfit: Element) -> str:
    """Battle, Civilian or Stealth. Up to v1.4 the mark is `civilian`."""
    return outfit.get("equipmentType") or ("Civilian" if outfit.get("civilian", "").lower() == "true" else "Battle")


def _by_id(root: Element) -> dict[str, Element]:
    return {element.attrib["id"]: element for element in root.iterfind("*[@id]")}


def _armour_item(item: Element) -> ArmourItem:
    armour = item.find("ItemComponent/Armor")
    values = {} if armour is None else {name: value.lower() for name, value in armour.items()}
    return ArmourItem(
        id=item.attrib["id"],
        name=name_of(item),
        slot=_SLOT_OF_TYPE[item.attrib["Type"]],
        mesh=item.get("mesh", ""),
        culture=culture_of(item),
        covers=tuple(part for part in BODY_PARTS if values.get(f"covers_{part}") == "true"),
        gender_variations=values.get("has_gender_variations") != "false",
    )
