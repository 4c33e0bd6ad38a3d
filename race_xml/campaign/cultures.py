"""The stylesheets that turn a culture: its characters, the rosters that dress them, and the culture's own lists.

A repeated id is merged in some versions and read twice in others, so only stylesheets change the game's elements.
"""

from collections.abc import Iterable, Mapping, Sequence

from race_xml.campaign.plan import CampaignPlan
from race_xml.campaign.wardrobe import EDUCATION, ROSTER
from race_xml.campaign.world import PLAYERS_FAMILY, target
from race_xml.files import Element
from race_xml.items import bare_head
from race_xml.outfits import BATTLE, CIVILIAN, DRESSED, row_templates
from race_xml.xslt import (
    Additions,
    Computed,
    apply,
    changed_copy,
    choose,
    copy_the_rest,
    descend,
    literal,
    node,
    one_of,
    quoted,
    stylesheet,
    template,
    xsl,
)

_IS_HERO = "contains(translate(concat(@is_hero, @is_template), 'TRUE', 'true'), 'true')"


def editing(cases: Iterable[Element], parts: Iterable[Additions] = ()) -> Element:
    """A stylesheet that gives each child of the root to the first `xsl:when` that takes it, and keeps the others."""
    return stylesheet(parts, existing=_each_child(list(cases)))


def appending(lists: Mapping[str, Sequence[Element]]) -> list[Element]:
    """Steps that copy the current element's children, with more rows in those of these names. An absent one is made."""
    cases, made = [], []
    for name, rows in lists.items():
        longer = changed_copy({}, xsl("copy-of", select="node()"), *map(literal, rows))
        cases.append(xsl("when", longer, test=f"self::{name}"))
        made.append(xsl("if", node(name, *map(literal, rows)), test=f"not({name})"))
    return [_each_child(cases), *made]


def _each_child(cases: Sequence[Element]) -> Element:
    if not cases:
        return xsl("copy-of", select="node()")
    return xsl("for-each", xsl("choose", *cases, xsl("otherwise", xsl("copy-of", select="."))), select="node()")


def people_sheet(plans: Sequence[CampaignPlan], for_hire: Iterable[str]) -> Element:
    """Whoever has a race already keeps it. Troops for hire are mercenaries only here: Custom Battle lists soldiers."""
    hired = changed_copy({"id": Computed("@id"), "occupation": "Mercenary"}, xsl("copy-of", select="node()"))
    ids = sorted(for_hire)
    cases = [xsl("when", hired, test=f"self::NPCCharacter and {one_of('@id', ids)}")] if ids else []
    declarations = []
    for plan in plans:
        race, mode = plan.race, f"{plan.race.id}.people"
        test = f"self::NPCCharacter and {_of_cultures(plan)} and not(@race != 'human')"
        turned = changed_copy({"id": Computed("@id"), "race": race.id}, apply(mode))
        cases.append(xsl("when", turned, test=f"{test} and not({one_of('@id', PLAYERS_FAMILY)})"))
        # A lord has an empty roster beside his real outfits, which must stay empty for the game to pass it over.
        needs_head = f"* or not(../EquipmentSet or ../../self::*[{_IS_HERO}])"
        declarations += [
            copy_the_rest(mode),
            descend("Equipments", mode),
            _outfit_template(plan, "EquipmentRoster", "equipment", needs_head, mode),
            _reference_template(plan, mode),
            *row_templates(race, plan.dress, mode),
        ]
    return editing(cases, [Additions([], declarations)])


def rosters_sheet(plans: Sequence[CampaignPlan]) -> Element:
    """Other cultures wear some of the same rosters, so the race gets copies.

    The game picks a growing hero's clothes by a roster's culture and <Flags>. Those flags move to the copy.
    """
    cases, parts = [], []
    for plan in plans:
        race, mode = plan.race, f"{plan.race.id}.rosters"
        is_original = f"self::EquipmentRoster and not(contains(@id, '{DRESSED}'))"
        flagged = f"Flags and {_of_cultures(plan)}"
        endings = (f"contains(concat(@id, ' '), {quoted(f'_{culture} ')})" for culture in race.campaign.cultures)
        schooled = f"starts-with(@id, '{EDUCATION}') and ({' or '.join(endings)})"
        unflagged = changed_copy({}, xsl("copy-of", select="node()[not(self::Flags)]"))
        cases.append(xsl("when", changed_copy({}, apply(mode)), test=f"{is_original} and {schooled}"))
        cases.append(xsl("when", unflagged, test=f"{is_original} and {flagged}"))
        flags = xsl("copy-of", select=f"self::*[{flagged}]/Flags")
        copy = changed_copy({"id": _copy_id(plan, "@id")}, apply(mode, "*[not(self::Flags)]"), flags)
        wanted = f"*[{is_original}][({flagged}) or {one_of('@id', plan.wardrobe.rosters)}]"
        templates = [copy_the_rest(mode), _outfit_template(plan, "EquipmentSet", "Equipment", "*", mode)]
        parts.append(
            Additions([xsl("for-each", copy, select=wanted)], templates + row_templates(race, plan.dress, mode))
        )
    return editing(cases, parts)


def cultures_sheet(plans: Sequence[CampaignPlan], lists: Mapping[str, Mapping[str, Sequence[str]]]) -> Element:
    """`lists` has, by culture and by the name of one of its lists, the characters to append."""
    turned = {culture: plan for plan in plans for culture in plan.race.campaign.cultures}
    cases = []
    for culture in sorted({*turned, *lists}):
        attributes = xsl("copy-of", select="@*")
        if plan := turned.get(culture):
            pointed = xsl("attribute", xsl("value-of", select=_copy_id(plan, ".").select), name="{name()}")
            test = one_of(".", (ROSTER + roster for roster in plan.wardrobe.rosters))
            attributes = xsl("for-each", choose(test, [pointed], [xsl("copy-of", select=".")]), select="@*")
        additions = {
            name: [node("template", name=f"NPCCharacter.{each}") for each in ids]
            for name, ids in lists.get(culture, {}).items()
        }
        cases.append(
            xsl("when", xsl("copy", attributes, *appending(additions)), test=f"self::Culture[@id={quoted(culture)}]")
        )
    return editing(cases)


def names_rosters(plan: CampaignPlan) -> bool:
    """Whether a turned culture has attributes that must point to copies, such as that of its stealth outfit."""
    values = (value for key in plan.race.campaign.cultures for value in plan.world.cultures[key].attrib.values())
    return any(value.removeprefix(ROSTER) in plan.wardrobe.rosters for value in values if value.startswith(ROSTER))


def _of_cultures(plan: CampaignPlan) -> str:
    return one_of("@culture", (f"Culture.{culture}" for culture in plan.race.campaign.cultures))


def _copy_id(plan: CampaignPlan, old: str) -> Computed:
    return Computed(f"concat({old}, '{DRESSED}{plan.race.id}')")


def _head(plan: CampaignPlan, row: str) -> list[Element]:
    return [node(row, slot="Head", id=f"Item.{bare_head(plan.race).id}")] if plan.race.cover else []


def _outfit_template(plan: CampaignPlan, outfit: str, row: str, needs_head: str, mode: str) -> Element:
    if not plan.race.cover:
        return descend(outfit, mode)
    rows = xsl("variable", apply(mode), name="rows")
    head = xsl("if", *_head(plan, row), test=f"({needs_head}) and not(exsl:node-set($rows)/*[@slot='Head'])")
    return template(outfit, mode, rows, changed_copy({}, xsl("copy-of", select="$rows"), head))


def _reference_template(plan: CampaignPlan, mode: str) -> Element:
    """A roster of another mod's, or of a later game's, may hold anything. A recruit's outfit then stands in for it."""
    world, kept = plan.world, xsl("copy-of", select=".")
    recruits = (world.characters.get(target(world.cultures[key], "basic_troop")) for key in plan.race.campaign.cultures)
    recruit = next((each for each in recruits if each is not None), None)
    stand_ins = []
    for kind, test in (("Battle", BATTLE), ("Civilian", CIVILIAN)):
        worn = next(iter(world.catalogue.outfits(recruit, kind) if recruit is not None else ()), dict[str, str]())
        rows = plan.dress.outfit(worn.items())
        rows += [] if any(row.get("slot") == "Head" for row in rows) else _head(plan, "equipment")
        marks = {"civilian": "true"} if kind == "Civilian" else {}
        stand_ins.append(xsl("when", literal(node("EquipmentRoster", *rows, **marks)), test=test))
    copied = xsl("when", changed_copy({"id": _copy_id(plan, "@id")}), test=one_of("@id", plan.wardrobe.rosters))
    # A character's own outfits are a roster too, under its id.
    own = xsl("when", kept, test="true()" if plan.dress.keeps_others else "@id = ../../@id")
    return template("EquipmentSet", mode, xsl("choose", copied, own, *stand_ins))
