"""The build's step for armour."""

from dataclasses import dataclass
from pathlib import Path

from race_xml.spec import NewItem, RaceItem, RaceSpec
from race_xml.wardrobe import Wardrobe
from racekit.race import Race, Site
from racekit.wardrobe.assets import borrowed_materials_note, package_items, spec_items
from racekit.wardrobe.batch import tailor_all
from racekit.wardrobe.reports import PieceReport
from racekit.wardrobe.settings import ArmourRecipe
from racekit.wardrobe.sources import Rack
from racekit.wardrobe.wearer import Wearer
from racekit.written_body import WrittenBody
from tpactool.items import Item


@dataclass(frozen=True, eq=False)
class BuiltArmour:
    assets: tuple[Item, ...]
    items: tuple[RaceItem | NewItem, ...]  # for the race's spec
    reports: tuple[PieceReport, ...]
    notes: tuple[str, ...]  # among them, each piece that was left out and why


def build_armour(
    settings: ArmourRecipe, race: Race, man: WrittenBody | None, woman: WrittenBody | None, site: Site
) -> BuiltArmour:
    """The race's spec must have its troops by now."""
    rack, notes = Rack(), []
    _add_files(rack, settings)
    if man or woman:
        notes += _add_the_games(rack, settings, race.spec, site)
    elif settings.items or settings.cultures or settings.troops:
        notes.append("The race has the human's body, so the game's armour fits it as it is.")

    wearer = Wearer(race.spec.id, site.module, man, woman, site.assets)
    done, failures = tailor_all(rack.pieces, wearer, site.progress)
    notes += [f"Armour left out: {each.subject}: {each.cause} {each.remedy}" for each in (*rack.failures, *failures)]
    return BuiltArmour(
        assets=tuple(package_items(done, wearer)),
        items=tuple(item for each in done for item in spec_items(each)),
        reports=tuple(each.report for each in done),
        notes=(*notes, *borrowed_materials_note(done, site.assets)),
    )


def _add_files(rack: Rack, settings: ArmourRecipe) -> None:
    described = {Path(piece.file) for piece in settings.pieces}
    for pattern in settings.files:
        rack.add_files(pattern, skipped=described)
    for piece in settings.pieces:
        rack.add_file(Path(piece.file), piece)


def _add_the_games(rack: Rack, settings: ArmourRecipe, spec: RaceSpec, site: Site) -> list[str]:
    wardrobe = Wardrobe(site.game) if site.game else None
    rack.add_named(wardrobe, site.assets, settings.items, settings.cultures, settings.troops)
    dressed = [troop for troop in spec.troops if troop.armour in ("auto", "fitted")]
    if not settings.worn or (spec.troops and not dressed):
        return []
    if not (wardrobe and site.assets):
        return ["The troops' armour was not refitted, since no game was found. Name it with --game."]
    missing = rack.add_items(wardrobe.worn_by_race(dressed), site.assets)
    if not missing:
        return []
    return [
        f"{len(missing)} of the troops' armour items, such as {missing[0].id}, were not refitted: "
        "their meshes are in none of the game's packages."
    ]
