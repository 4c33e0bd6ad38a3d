"""Telling the user which troops a module adds or changes, and where to find them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from race_xml.catalogue import Catalogue, culture_of, name_of
from race_xml.files import Element
from race_xml.ids import name_from_id
from race_xml.names import new_name, shown, unkeyed
from race_xml.outfits import Dress
from race_xml.spec import CopyTroops, NewTroop, RaceSpec, TroopSpec
from racekit_common import did_you_mean

# Custom Battle's factions and troop lists are fixed in the game's code.
CUSTOM_BATTLE_CULTURES = ("empire", "sturgia", "aserai", "vlandia", "battania", "khuzait", "nord")
CUSTOM_BATTLE_LISTS = {
    "infantry": "infantry", "heavyinfantry": "infantry", "ranged": "ranged", "cavalry": "cavalry",
    "lightcavalry": "cavalry", "heavycavalry": "cavalry", "horsearcher": "horse archer",
}  # fmt: skip
_RECRUIT = {"culture": "Culture.empire", "default_group": "Infantry", "occupation": "Soldier"}


@dataclass(frozen=True)
class TroopPlan:
    race: RaceSpec
    spec: TroopSpec
    dress: Dress
    mode: str  # Its own name in a stylesheet.


@dataclass(frozen=True)
class TroopReport:
    id: str
    name: str
    race: str
    change: Literal["new", "copied", "switched"]
    source: str
    custom_battle: str | None  # The faction and the list that show it, such as "Empire, infantry".


def report_troops(plan: TroopPlan, catalogue: Catalogue | None, campaign_only: set[str]) -> Iterator[TroopReport]:
    """With no game, only new troops are known."""
    race, spec = plan.race, plan.spec
    sources = catalogue.sources(spec) if catalogue else []
    if isinstance(spec, NewTroop):
        known = dict(sources[0].attrib) if sources else _RECRUIT if spec.like == NewTroop.like else {}
        culture = spec.culture or known.get("culture", "").removeprefix("Culture.")
        place = None if spec.like in campaign_only else _place(culture, spec.group or known.get("default_group"))
        yield TroopReport(spec.id, unkeyed(shown(spec.name or name_from_id(spec.id))), race.id, "new", spec.like, place)
        return
    for troop in sources:
        source = troop.attrib["id"]
        place = _place_of(troop) if source not in campaign_only else None
        if isinstance(spec, CopyTroops):
            name = new_name(race, spec.changes, name_of(troop))
            yield TroopReport(f"{race.id}_{source}", name, race.id, "copied", source, place)
        else:
            name = new_name(race, spec.changes, name_of(troop)) if spec.changes.renames else name_of(troop)
            yield TroopReport(source, name, race.id, "switched", source, place)


def troop_notes(
    plans: Sequence[TroopPlan], reports: Sequence[TroopReport], catalogue: Catalogue | None
) -> Iterator[str]:
    for race in {plan.race.id: plan.race for plan in plans}.values():
        own = [plan for plan in plans if plan.race is race]
        troops = [report for report in reports if report.race == race.id]
        if example := next((troop for troop in troops if troop.custom_battle), None):
            faction, _, kind = (example.custom_battle or "").partition(", ")
            yield f'In Custom Battle, choose the faction {faction}, open its {kind} list and tick "{example.name}".'
        elif troops:
            yield f"Custom Battle lists only the soldiers of the main cultures, so it shows no troop of {race.id}."
        if not catalogue and any(not isinstance(plan.spec, NewTroop) for plan in own):
            yield f"With no game, the troops that {race.id} copies or switches are not checked or listed."
        yield from _armour_notes(own, catalogue)


def _armour_notes(plans: Sequence[TroopPlan], catalogue: Catalogue | None) -> Iterator[str]:
    race = plans[0].race
    copies = {item for plan in plans if not plan.dress.keeps_others for item in plan.dress.copies}
    if count := sum(item.invisible for item in copies):
        yield f"{count} armour items of troops are invisible on {race.id}. They still protect."
    if count := sum(not item.invisible for item in copies):
        yield f"{count} pieces of armour are copied so as not to hide {race.id}. They keep the human's shape."
    if any(plan.dress.every and plan.dress.every.invisible for plan in plans):
        yield f"With no game, armour is invisible on {race.id} and keeps its armour values."
    unfit = (plan for plan in plans if not plan.dress.keeps_others and not plan.dress.every)
    undressed = [plan for plan in unfit if plan.spec.armour in ("auto", "fitted")]
    if any(not catalogue or {i.id for i in catalogue.worn_by_race([p.spec])} - p.dress.swaps.keys() for p in undressed):
        reason = "would hide their body" if race.placeholder else "does not fit their skeleton"
        yield f"The troops of {race.id} wear no human armour, because it {reason}. [armour] can refit it."
    if catalogue:
        has_outfits = any(isinstance(p.spec, NewTroop) and p.spec.outfits for p in plans)
        known = {*(catalogue.items if has_outfits else ()), *(weapon.id for weapon in race.weapons)}
        for plan in plans:
            outfits = plan.spec.outfits if isinstance(plan.spec, NewTroop) else ()
            for item in dict.fromkeys(item for outfit in outfits for item in outfit.values()):
                if item not in known and item not in plan.dress.swaps:
                    yield f'The game has no item "{item}", so its slot stays empty. {did_you_mean(item, known)}'.strip()


def _place_of(troop: Element) -> str | None:
    soldier = "soldier" in troop.get("occupation", "").lower() and troop.get("is_obsolete", "").lower() != "true"
    return _place(culture_of(troop), troop.get("default_group")) if soldier else None


def _place(culture: str | None, group: str | None) -> str | None:
    kind = CUSTOM_BATTLE_LISTS.get((group or "Infantry").lower())
    return f"{culture.title()}, {kind}" if culture and culture in CUSTOM_BATTLE_CULTURES and kind else None
