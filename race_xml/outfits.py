"""What a race's troops wear in place of the human's armour, and the templates that rewrite their rosters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from race_xml.catalogue import ARMOUR_TYPES, Catalogue, item_of, kind_of
from race_xml.files import Element
from race_xml.items import EveryItem, any_copy_id, bare_head, copy_id
from race_xml.spec import Armour, NewItem, NewTroop, RaceItem, RaceSpec, TroopSpec
from race_xml.xslt import (
    Additions,
    Computed,
    apply,
    changed_copy,
    choose,
    copy_the_rest,
    descend,
    literal,
    look_up,
    node,
    one_of,
    quoted,
    reworked,
    table,
    template,
    xsl,
)
from racekit_common import RacekitError

# XPath tests for the kinds of outfit that `kind_of` names.
CIVILIAN = "(@equipmentType = 'Civilian' or translate(@civilian, 'TRUE', 'true') = 'true')"
BATTLE = f"not({CIVILIAN} or @equipmentType != 'Battle')"
_ITEM = "substring(@id, 1 + 5 * starts-with(@id, 'Item.'))"  # A row's item. Some lack the prefix.
DRESSED = "_worn_as_"  # In the id of a copy of a shared roster.
# In the ids of the game's rosters that no character names, and of those that no fighter does.
_OF_SCENES = ("_education_", "_char_creation_", "_cutscene_", "_duel_preset_", "child_template_", "teenager_template_")
_OF_HEROES = ("_bat_template_", "_civ_template_", "_king_template_", "_noncom_template_", "spc_", "npc_companion_")


@dataclass(frozen=True)
class Dress:
    swaps: Mapping[str, str]  # Item id: the item worn in its place.
    keeps_others: bool  # Whether other armour stays on.
    copies: tuple[RaceItem, ...] = ()  # The items that it needs beyond the race's own.
    every: EveryItem | None = None  # In place of `copies`, with no game.
    replaced: Mapping[str, str] = field(default_factory=dict)  # The recipe's swaps, which come before the others.

    @property
    def is_bare(self) -> bool:
        return not (self.swaps or self.keeps_others or self.every)

    def outfit(self, rows: Iterable[tuple[str, str]]) -> list[Element]:
        """<equipment> rows for pairs of a slot and an item id."""
        worn = (
            (slot, self.swaps.get(item, item if self.keeps_others else None) if slot in ARMOUR_TYPES else item)
            for slot, item in ((slot, self.replaced.get(item, item)) for slot, item in rows)
        )
        return [node("equipment", slot=slot, id=f"Item.{item}") for slot, item in worn if item]


def plan_dress(race: RaceSpec, spec: TroopSpec, catalogue: Catalogue | None) -> Dress:
    if catalogue:
        worn = [(item.slot, item.id) for item in catalogue.worn_by_race([spec])]
    else:
        worn = [row for outfit in spec.outfits for row in outfit.items()] if isinstance(spec, NewTroop) else []
        worn += [(slot, item) for slot, item in spec.changes.swaps.items() if item]
    return dress_for(race, spec.armour, worn, is_all=catalogue is not None)


def dress_for(race: RaceSpec, armour: Armour, worn: Iterable[tuple[str, str]], *, is_all: bool = True) -> Dress:
    """`worn` has pairs of a slot and an item id. With no game they are not all that is worn."""
    if armour == "none":
        return Dress({}, False)
    if armour == "invisible" and not race.hidden_mesh:
        raise RacekitError(
            f"Invisible armour for {race.id} needs a body of its own.", "Add a [body], or use another kind of armour."
        )
    swaps = {item.id: item.id for item in race.items if isinstance(item, NewItem)}
    if armour != "invisible":
        swaps |= {item: item for item in (race.adoption.items if race.adoption else ())}
        swaps |= {item.source: copy_id(race, item) for item in race.items if isinstance(item, RaceItem)}
    fits = not race.own_skeleton and not race.never_hidden and armour != "invisible"
    if fits:
        slots: tuple[str, ...] = ("Head",) if race.cover else ()  # A helmet's copy has the race's cover types.
    else:
        slots = tuple(ARMOUR_TYPES) if race.hidden_mesh and (armour != "fitted" or race.refits_worn) else ()
    invisible = not fits and (armour != "auto" or race.own_skeleton)
    unfitted = dict.fromkeys(item for slot, item in worn if slot in slots and item not in swaps)
    copies = tuple(RaceItem(item, invisible=invisible) for item in unfitted)
    swaps |= {item.source: copy_id(race, item) for item in copies}
    return Dress(swaps, fits, copies, EveryItem(slots, invisible) if slots and not is_all else None)


def dressing_templates(
    race: RaceSpec, dress: Dress, spec: TroopSpec, mode: str, catalogue: Catalogue | None
) -> list[Element]:
    """Templates for a troop's <Equipments>."""
    own_outfits = spec.outfits if isinstance(spec, NewTroop) else ()
    templates = [descend("Equipments|EquipmentRoster", mode)]
    if own_outfits:
        rosters = (literal(node("EquipmentRoster", *dress.outfit(outfit.items()))) for outfit in own_outfits)
        others = xsl("apply-templates", select=f"*[not({BATTLE})]", mode=mode)
        templates = [descend("EquipmentRoster", mode), template("Equipments", mode, changed_copy({}, *rosters, others))]
    if dress.keeps_others and not (dress.swaps or race.cover or spec.changes.swaps):
        return templates
    if dress.every:
        copied = changed_copy({"id": _roster_id(race, dress.every)})
        shared = template("EquipmentSet", mode, choose(_may_be_worn(race), [copied], [_emptied()]))
    else:
        shared = _shared_rosters(dress, spec, mode, catalogue)
    return [*templates, *row_templates(race, dress, mode), *_replacing_templates(race, dress, mode), shared]


def _replacing_templates(race: RaceSpec, dress: Dress, mode: str) -> list[Element]:
    """What takes an item's place is then dressed like any other."""
    if not dress.replaced:
        return []
    after = f"{mode}.replaced"
    new = xsl("if", changed_copy({"id": Computed("concat('Item.', $new)")}), test="string($new)")
    steps = xsl("variable", name="old", select=_ITEM), xsl("variable", look_up(after, "old"), name="new")
    row = template(f"*[@slot][{one_of(_ITEM, dress.replaced)}]", mode, *steps, reworked([new], after))
    row.set("priority", "1")
    return [*table(after, dress.replaced), row, copy_the_rest(after), *row_templates(race, dress, after)]


def row_templates(race: RaceSpec, dress: Dress, mode: str) -> list[Element]:
    other = [xsl("copy-of", select=".")] if dress.keeps_others else []
    if other and race.cover:
        other = [xsl("if", *other, test="@slot != 'Head'")]
    if dress.every:
        copied = changed_copy({"id": Computed(f"concat('Item.', {any_copy_id(race, dress.every, '$old')})")})
        other = [choose(f"$old != '' and {one_of('@slot', dress.every.slots)}", [copied], other)]
    row = template(
        f"*[{one_of('@slot', ARMOUR_TYPES)}]",
        mode,
        xsl("variable", name="old", select=_ITEM),
        xsl("variable", look_up(f"{mode}.items", "old"), name="new"),
        choose("string($new)", [changed_copy({"id": Computed("concat('Item.', $new)")})], other),
    )
    return [*table(f"{mode}.items", dress.swaps), row]


def bare_head_template(race: RaceSpec, outfit: str, row: str, mode: str) -> Element:
    """For finished outfits. The game draws each slot from any of a troop's outfits, so none may lack a `Head`."""
    head = node(row, slot="Head", id=f"Item.{bare_head(race).id}")
    return template(f"{outfit}[not(*[@slot='Head'])]", mode, changed_copy({}, xsl("copy-of", select="*"), head))


def _roster_id(race: RaceSpec, every: EveryItem) -> Computed:
    return Computed(f"concat(@id, '{DRESSED}{race.id}{'_unseen' * every.invisible}')")


def _may_be_worn(race: RaceSpec) -> str:
    """An XPath test on a shared roster's id, which is all that both the troops' stylesheet and the rosters' can see."""
    names = {spec.like for spec in race.troops if isinstance(spec, NewTroop)}
    selections = (spec.select for spec in race.troops if not isinstance(spec, NewTroop))
    names |= {name for selection in selections for name in (*selection.ids, *selection.trees)}
    # A culture stands for its fighters. Any other name may be a lord's.
    words = _OF_SCENES if names - {NewTroop.like} else _OF_SCENES + _OF_HEROES
    return "not(" + " or ".join(f"contains(@id, '{word}')" for word in words) + ")"


def copy_rosters(race: RaceSpec, dress: Dress, mode: str) -> Additions:
    """With no game, the shared rosters can be read only by a stylesheet on their own document, which copies them.

    The copies have no <Flags>, by which the game would pick them for its heroes.
    """
    assert dress.every
    finish = f"{mode}.finish"
    roster = changed_copy({"id": _roster_id(race, dress.every)}, reworked([apply(mode, "EquipmentSet")], finish))
    step = xsl("for-each", roster, select=f"EquipmentRoster[not(contains(@id, '{DRESSED}'))][{_may_be_worn(race)}]")
    templates = [copy_the_rest(mode), descend("EquipmentSet", mode), *row_templates(race, dress, mode)]
    return Additions(
        [step], [*templates, copy_the_rest(finish), bare_head_template(race, "EquipmentSet", "Equipment", finish)]
    )


def _shared_rosters(dress: Dress, spec: TroopSpec, mode: str, catalogue: Catalogue | None) -> Element:
    """Humans wear the shared rosters too, so a troop gets its own copies of their outfits."""
    known = []
    for test, outfits in _shared_outfits(spec, catalogue).items() if catalogue else ():
        if dress.is_bare and kind_of(outfits[0]) != "Battle":
            continue  # One empty outfit, with a game as without.
        rows = ([(row.attrib["slot"], item_of(row)) for row in outfit.iterfind("*[@slot]")] for outfit in outfits)
        known.append(xsl("when", *map(_roster, map(dress.outfit, rows)), test=test))
    unknown = xsl("copy-of", select=".") if dress.keeps_others else _emptied()
    return template("EquipmentSet", mode, xsl("choose", *known, xsl("otherwise", unknown)) if known else unknown)


def _roster(rows: Iterable[Element] = ()) -> Element:
    return node("EquipmentRoster", xsl("copy-of", select="@*[name() != 'id']"), *map(literal, rows))


def _emptied() -> Element:
    """A roster that cannot be read here may hold anything, so it gives way to an empty outfit where one is needed."""
    return xsl("if", _roster(), test=f"not({BATTLE} and ../EquipmentRoster[{BATTLE}])")


def _shared_outfits(spec: TroopSpec, catalogue: Catalogue) -> dict[str, list[Element]]:
    """The shared outfits of a spec's troops, by the XPath test for an <EquipmentSet> that stands for them."""
    cases = {}
    for troop in catalogue.sources(spec):
        for reference in troop.iterfind("Equipments/EquipmentSet[@id]"):
            kind = kind_of(reference)
            of_kind = {"Battle": BATTLE, "Civilian": CIVILIAN}.get(kind, f"@equipmentType = {quoted(kind)}")
            if outfits := catalogue.shared_outfits(reference):
                cases[f"@id = {quoted(reference.attrib['id'])} and {of_kind}"] = outfits
    return cases
