"""What a race's troops wear in place of the human's armour, and the templates that rewrite their rosters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from race_xml.catalogue import ARMOUR_TYPES, Catalogue, item_of, kind_of
from race_xml.files import Element
from race_xml.items import copy_id
from race_xml.spec import NewItem, NewTroop, RaceItem, RaceSpec, TroopSpec
from race_xml.xslt import (
    Computed,
    changed_copy,
    choose,
    descend,
    literal,
    look_up,
    node,
    one_of,
    quoted,
    table,
    template,
    xsl,
)
from racekit_common import RacekitError

# XPath tests for the kinds of outfit that `kind_of` names.
_CIVILIAN = "(@equipmentType = 'Civilian' or translate(@civilian, 'TRUE', 'true') = 'true')"
_BATTLE = f"not({_CIVILIAN} or @equipmentType != 'Battle')"


@dataclass(frozen=True)
class Dress:
    swaps: Mapping[str, str]  # Item id: the item worn in its place.
    keeps_others: bool  # Whether other armour stays on.
    copies: tuple[RaceItem, ...] = ()  # The items that it needs beyond the race's own.

    def outfit(self, rows: Iterable[tuple[str, str]]) -> list[Element]:
        """<equipment> rows for pairs of a slot and an item id."""
        worn = (
            (slot, self.swaps.get(item, item if self.keeps_others else None) if slot in ARMOUR_TYPES else item)
            for slot, item in rows
        )
        return [node("equipment", slot=slot, id=f"Item.{item}") for slot, item in worn if item]


def plan_dress(race: RaceSpec, spec: TroopSpec, catalogue: Catalogue | None) -> Dress:
    if spec.armour == "none":
        return Dress({}, False)
    if spec.armour == "invisible" and not (race.placeholder and catalogue):
        raise RacekitError(
            f"Invisible armour for {race.id} needs " + ("the game's items." if race.placeholder else "a whole body."),
            "Name the game with --game." if race.placeholder else 'Use layout = "whole", or another kind of armour.',
        )
    swaps = {item.id: item.id for item in race.items if isinstance(item, NewItem)}
    if spec.armour != "invisible":
        swaps |= {item.source: copy_id(race, item) for item in race.items if isinstance(item, RaceItem)}
    copies: tuple[RaceItem, ...] = ()
    if race.placeholder and catalogue and spec.armour != "fitted":
        invisible = spec.armour == "invisible" or race.own_skeleton
        unfitted = (item.id for item in catalogue.worn_by_race([spec]) if item.id not in swaps)
        copies = tuple(RaceItem(item, invisible=invisible) for item in unfitted)
        swaps |= {item.source: copy_id(race, item) for item in copies}
    return Dress(swaps, not race.own_skeleton and not race.placeholder, copies)


def dressing_templates(dress: Dress, spec: TroopSpec, mode: str, catalogue: Catalogue | None) -> list[Element]:
    """Templates for a troop's <Equipments>."""
    own_outfits = spec.outfits if isinstance(spec, NewTroop) else ()
    templates = [descend("Equipments|EquipmentRoster", mode)]
    if own_outfits:
        rosters = (literal(node("EquipmentRoster", *dress.outfit(outfit.items()))) for outfit in own_outfits)
        others = xsl("apply-templates", select=f"*[not({_BATTLE})]", mode=mode)
        templates = [descend("EquipmentRoster", mode), template("Equipments", mode, changed_copy({}, *rosters, others))]
    if dress.keeps_others and not dress.swaps:
        return templates
    swapped = changed_copy({"id": Computed("concat('Item.', $new)")})
    row = template(
        f"*[{one_of('@slot', ARMOUR_TYPES)}]",
        mode,
        xsl("variable", name="old", select="substring-after(@id, '.')"),
        xsl("variable", look_up(f"{mode}.items", "old"), name="new"),
        choose("string($new)", [swapped], [xsl("copy-of", select=".")] if dress.keeps_others else []),
    )
    return [*templates, *table(f"{mode}.items", dress.swaps), row, _shared_rosters(dress, spec, mode, catalogue)]


def _shared_rosters(dress: Dress, spec: TroopSpec, mode: str, catalogue: Catalogue | None) -> Element:
    """Humans wear the shared rosters too, so a troop gets its own copies of their outfits."""

    def roster(rows: Iterable[Element] = ()) -> Element:
        return node("EquipmentRoster", xsl("copy-of", select="@*[name() != 'id']"), *map(literal, rows))

    known = []
    for test, outfits in _shared_outfits(spec, catalogue).items() if catalogue else ():
        rows = ([(row.attrib["slot"], item_of(row)) for row in outfit.iterfind("*[@slot]")] for outfit in outfits)
        known.append(xsl("when", *map(roster, map(dress.outfit, rows)), test=test))
    # A roster that cannot be read here may hold anything, so it gives way to an empty outfit where one is needed.
    emptied = xsl("if", roster(), test=f"not({_BATTLE} and ../EquipmentRoster[{_BATTLE}])")
    unknown = xsl("copy-of", select=".") if dress.keeps_others else emptied
    return template("EquipmentSet", mode, xsl("choose", *known, xsl("otherwise", unknown)) if known else unknown)


def _shared_outfits(spec: TroopSpec, catalogue: Catalogue) -> dict[str, list[Element]]:
    """The shared outfits of a spec's troops, by the XPath test for an <EquipmentSet> that stands for them."""
    cases = {}
    for troop in catalogue.sources(spec):
        for reference in troop.iterfind("Equipments/EquipmentSet[@id]"):
            kind = kind_of(reference)
            of_kind = {"Battle": _BATTLE, "Civilian": _CIVILIAN}.get(kind, f"@equipmentType = {quoted(kind)}")
            if outfits := catalogue.shared_outfits(reference):
                cases[f"@id = {quoted(reference.attrib['id'])} and {of_kind}"] = outfits
    return cases
