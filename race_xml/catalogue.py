"""The game's troops and armour: who there is, what they wear, and which of them a recipe chooses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from race_xml.documents import CULTURES, ITEMS, ROSTERS, TROOPS, Document, load_whole
from race_xml.files import Element
from race_xml.game import Game
from race_xml.spec import CopyTroops, NewTroop, Selection, TroopSpec
from race_xml.xslt import Additions, added_by, choose, node, one_of, stylesheet, xsl
from racekit_common import RacekitError, did_you_mean

_ALL = "/*/NPCCharacter"
_FIGHTERS = ("Soldier", "Mercenary", "CaravanGuard", "Bandit")
ARMOUR_TYPES = {"Head": "HeadArmor", "Body": "BodyArmor", "Leg": "LegArmor", "Gloves": "HandArmor", "Cape": "Cape"}
SLOTS = ("Item0", "Item1", "Item2", "Item3", "Item4", *ARMOUR_TYPES, "Horse", "HorseHarness")
BODY_PARTS = ("head", "body", "hands", "legs")

_SLOT_OF_TYPE = {kind: slot for slot, kind in ARMOUR_TYPES.items()}


def declare_selection(name: str, selection: Selection) -> list[Element]:
    """Declare the variable `name`, which holds the chosen troops' ids, each between spaces.

    Troops are chosen in XSLT, so that it also works with no game at hand.
    """
    cultures = one_of("@culture", (f"Culture.{culture}" for culture in selection.cultures))
    fighters = (
        f"{cultures} and {one_of('@occupation', _FIGHTERS)} and not(translate(@is_hero, 'TRUE', 'true') = 'true')"
    )
    roots = xsl("with-param", name="found", select=f"{_ALL}[{one_of('@id', selection.trees)}]")
    grown = xsl("call-template", xsl("with-param", name="found", select="$more"), name=name)
    targets = "$found/upgrade_targets/upgrade_target/@id"
    return [
        xsl(
            "variable",
            _list_ids(f"{_ALL}[{one_of('@id', selection.ids)} or ({fighters})]"),
            xsl("call-template", roots, name=name),
            name=name,
        ),
        xsl(
            "template",
            xsl("param", name="found"),
            xsl("variable", name="targets", select=targets),
            xsl("variable", name="more", select=f"$found | {_ALL}[concat('NPCCharacter.', @id) = $targets]"),
            choose("count($more) > count($found)", [grown], [_list_ids("$found")]),
            name=name,
        ),
    ]


def is_selected(name: str, troop_id: str = "@id") -> str:
    return f"contains(${name}, concat(' ', {troop_id}, ' '))"


def select_troops(troops: Element, selection: Selection) -> list[Element]:
    """The troops of a document that the stylesheets choose, in its order."""
    report = node("chosen", ids="{$chosen}")
    sheet = stylesheet([Additions([report], declare_selection("chosen", selection))])
    chosen = set(added_by(sheet, troops)[0].attrib["ids"].split())
    return [troop for troop in troops.iterchildren("NPCCharacter") if troop.get("id") in chosen]


def _list_ids(select: str) -> Element:
    return xsl("for-each", xsl("value-of", select="concat(' ', @id, ' ')"), select=select)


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
    """The official modules, and `game.mods`, as a campaign loads them. Each document is read when it is first needed.

    `core_only` leaves out the campaign and the expansions, so that what is made from it does not come to need them.
    """

    def __init__(self, game: Game, *, core_only: bool = False, game_type: str = "Campaign") -> None:
        self.game = game
        self._game_type = game_type
        self._modules = [m for m in game.official_modules if not core_only or m.id in ("Native", "SandBoxCore")]
        self._modules += () if core_only else game.mods

    def load(self, xml_id: str) -> Element:
        return self._document(xml_id).root

    def _document(self, xml_id: str) -> Document:
        return load_whole(self.game, self._modules, xml_id, self._game_type)

    @cached_property
    def troop_document(self) -> Document:
        return self._document(TROOPS)

    @cached_property
    def item_document(self) -> Element:
        return self.load(ITEMS)

    @cached_property
    def troops(self) -> dict[str, Element]:
        return by_id(self.troop_document.root)

    @cached_property
    def items(self) -> dict[str, Element]:
        return by_id(self.item_document)

    @cached_property
    def _rosters(self) -> dict[str, Element]:
        return by_id(self.load(ROSTERS))

    @cached_property
    def _cultures(self) -> set[str]:
        of_troops = {culture_of(troop) or "" for troop in self.troops.values()}
        return of_troops | by_id(self.load(CULTURES)).keys()

    @cached_property
    def armour(self) -> dict[str, ArmourItem]:
        return {key: _armour_item(item) for key, item in self.items.items() if item.get("Type") in _SLOT_OF_TYPE}

    @cached_property
    def _human_armour(self) -> dict[str, ArmourItem]:
        """Without that of the mods which an add-on builds on: it may be made for their race already."""
        document, mods = self._document(ITEMS), {mod.id for mod in self.game.mods}
        return {
            id: item for id, item in self.armour.items() if not mods or document.modules(self.items[id])[0] not in mods
        }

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
        return list(dict.fromkeys([*worn, *(item for item in self._human_armour.values() if item.culture == culture)]))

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
        return self.worn_by_race([CopyTroops(selection)])

    def worn_by_race(self, specs: Iterable[TroopSpec]) -> list[ArmourItem]:
        """The game's armour that a race's troops would wear. With no specs, that of its one default soldier."""
        ids: list[str] = []
        for spec in tuple(specs) or (NewTroop("default"),):
            own = [item for outfit in spec.outfits for item in outfit.values()] if isinstance(spec, NewTroop) else []
            rows = (row for troop in self.sources(spec) for row in self._rows(troop) if row.get("slot") in ARMOUR_TYPES)
            worn = [item_of(row) for row in rows if not own or kind_of(next(row.iterancestors())) != "Battle"] + own
            ids += [*(item for item in worn if item not in spec.changes.swaps), *spec.changes.swaps.values()]
        return [self.armour[item_id] for item_id in dict.fromkeys(ids) if item_id in self._human_armour]

    def shared_outfits(self, reference: Element) -> list[Element]:
        """The outfits that an <EquipmentSet> in a troop stands for: those of its roster that are of its kind."""
        roster = self._rosters.get(reference.get("id", ""))
        outfits = [] if roster is None else roster.findall("EquipmentSet")
        return [outfit for outfit in outfits if kind_of(outfit) == kind_of(reference)]

    def outfits(self, troop: Element, kind: str) -> list[dict[str, str]]:
        """Its own and its shared ones of a kind that hold anything, each as its item ids by slot."""
        outfits = [outfit for outfit in troop.iterfind("Equipments/EquipmentRoster") if kind_of(outfit) == kind]
        for reference in troop.iterfind("Equipments/EquipmentSet"):
            outfits += self.shared_outfits(reference) if kind_of(reference) == kind else []
        common = troop.findall("Equipments/*[@slot]") if kind == "Battle" else []
        rows = ([*outfit.iterfind("*[@slot]"), *common] for outfit in outfits if outfit.find("*[@slot]") is not None)
        return [{row.attrib["slot"]: item_of(row) for row in outfit if item_of(row)} for outfit in rows]

    def _rows(self, troop: Element) -> Iterator[Element]:
        yield from troop.iterfind("Equipments//*[@slot]")
        for reference in troop.iterfind("Equipments/EquipmentSet"):
            for outfit in self.shared_outfits(reference):
                yield from outfit.iterfind("*[@slot]")

    def _require(self, kind: str, wanted: str, known: Iterable[str]) -> None:
        if wanted not in known:
            raise RacekitError(
                f'Bannerlord {self.game.version} has no {kind} "{wanted}".',
                did_you_mean(wanted, known) + "The ids are in the XML files under Modules/SandBoxCore/ModuleData.",
            )


def item_of(row: Element) -> str:
    return row.get("id", "").removeprefix("Item.")


def is_true(element: Element, attribute: str) -> bool:
    return element.get(attribute, "").strip().lower() == "true"


def culture_of(element: Element) -> str | None:
    return element.get("culture", "").removeprefix("Culture.") or None


def name_of(element: Element) -> str:
    """A name without its translation key."""
    name = element.get("name", "")
    return name.partition("}")[2] if name.startswith("{=") else name


def kind_of(outfit: Element) -> str:
    """Battle, Civilian or Stealth. Up to v1.4 the mark is `civilian`."""
    return outfit.get("equipmentType") or ("Civilian" if outfit.get("civilian", "").lower() == "true" else "Battle")


def by_id(root: Element) -> dict[str, Element]:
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
