"""The build's step for armour."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from armour import (
    FEMALE_VARIANTS,
    RefittedPiece,
    Wearer,
    WornBody,
    borrowed_materials_note,
    package_items,
    refit_pieces,
)
from race_xml import Catalogue, NewItem, RaceItem, RaceSpec
from racekit.inputs.armour import PieceLoader
from racekit.native import human_body
from racekit.race import BuildContext, Race, WrittenBody
from racekit.recipe import ArmourRecipe, PieceRecipe, Recipe


def with_armour(race: Race, recipe: Recipe, context: BuildContext) -> Race:
    settings, loader, notes = recipe.armour or ArmourRecipe(), PieceLoader(), []
    _add_files(loader, settings)
    if race.bodies:
        notes += _add_the_games(loader, settings, race.spec, context)
    elif settings.items or settings.cultures or settings.troops:
        notes.append("The race has the human's body, so the game's armour fits it as it is.")
    wearer = wearer_of(race.spec.id, race.bodies, context)
    done, failures = refit_pieces(loader.pieces, wearer, context.progress)
    notes += [f"Armour left out: {each.subject}: {each.cause} {each.remedy}" for each in (*loader.failures, *failures)]
    notes += borrowed_materials_note(done, context.assets)
    spec = replace(race.spec, items=tuple(spec_items(done, loader)))
    return replace(race.plus(package_items(done, wearer), notes, spec), armour=tuple(each.report for each in done))


def wearer_of(id: str, bodies: Sequence[WrittenBody], context: BuildContext) -> Wearer:
    worn = {
        each.kind: WornBody(
            each.body, each.layout == "whole", each.source.blobber, each.reframed.source, each.reframed.owners
        )
        for each in bodies
    }
    return Wearer(id, context.module, worn, partial(human_body, context.assets), context.assets)


def _add_files(loader: PieceLoader, settings: ArmourRecipe) -> None:
    described = {Path(piece.file) for piece in settings.pieces}
    for pattern in settings.files:
        loader.add_files(pattern, skipped=described)
    for piece in settings.pieces:
        loader.add_file(Path(piece.file), piece)


def _add_the_games(loader: PieceLoader, settings: ArmourRecipe, spec: RaceSpec, context: BuildContext) -> list[str]:
    catalogue = Catalogue(context.game) if context.game else None
    loader.add_named(catalogue, context.assets, settings.items, settings.cultures, settings.troops)
    dressed = [troop for troop in spec.troops if troop.armour in ("auto", "fitted")]
    if not settings.worn or (spec.troops and not dressed):
        return []
    if not (catalogue and context.assets):
        return ["The troops' armour was not refitted, since no game was found. Name it with --game."]
    missing = loader.add_items(catalogue.worn_by_race(dressed), context.assets)
    if not missing:
        return []
    return [
        f"{len(missing)} of the troops' armour items, such as {missing[0].id}, were not refitted: "
        "their meshes are in none of the game's packages."
    ]


_USUAL_ARMOUR = {
    "Head": "head_armor",
    "Body": "body_armor",
    "Cape": "body_armor",
    "Leg": "leg_armor",
    "Gloves": "arm_armor",
}


_USUAL_POINTS = 10


def spec_items(done: Sequence[RefittedPiece], loader: PieceLoader) -> Iterator[RaceItem | NewItem]:
    """The items that show the pieces: copies of the game's, and a new one for each piece from a file."""
    for each in done:
        gendered = bool(each.variants.keys() & {*FEMALE_VARIANTS, "_male"})
        yield from (RaceItem(item.id, each.name, gendered) for item in each.piece.items)
        if each.piece.file:
            recipe = loader.recipes.get(each.piece, PieceRecipe(file=""))
            slot = recipe.slot or each.slot
            values = recipe.armour_values() or {_USUAL_ARMOUR[slot]: _USUAL_POINTS}
            details = (recipe.name, values, recipe.covers, recipe.weight, recipe.material, gendered)
            yield NewItem(recipe.id or each.name, each.name, slot, *details)
