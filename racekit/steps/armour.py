"""The build's step for armour."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from armour import FEMALE_VARIANTS, Piece, RefittedPiece, Wearer, refit_pieces
from race_xml import ArmourItem, Catalogue, NewItem, RaceItem
from racekit.inputs.armour import SUFFIXES, PieceLoader, named_armour
from racekit.inputs.lenders import Lenders
from racekit.native import human_body
from racekit.race import BuildContext, Race, WrittenBody
from racekit.recipe import ArmourRecipe, PieceRecipe
from racekit.steps.adopted import require_body
from racekit.steps.materials import with_pieces
from racekit.steps.worn_bodies import worn_body
from racekit_common import Failure, RacekitError, did_you_mean, matching_files, quoted
from tpactool import AssetIndex


def with_refitted(
    race: Race,
    settings: ArmourRecipe,
    worn: Sequence[ArmourItem] | None,
    depends: tuple[str, ...],
    context: BuildContext,
) -> Race:
    loader, notes, missing = PieceLoader(), [], []
    catalogue = Catalogue(context.game) if context.game else None
    _add_files(loader, settings)
    named = _named_items(settings, catalogue) if catalogue else []
    if loader.pieces or settings.items or settings.cultures or settings.troops:
        require_body(race, "no armour can be refitted onto it")
    if race.bodies:
        index = race.adopted.index if race.adopted and catalogue else context.assets
        missing += _add_named(loader, settings, named, index)
        notes += [] if worn is None else _add_worn(loader, worn, context)
    elif settings.items or settings.cultures or settings.troops:
        notes.append("The race has the human's body, so the game's armour fits it as it is.")
    wearer = wearer_for(race, context)
    done, failures = refit_pieces(loader.pieces, wearer, context.progress)
    _require_files(settings, [each.piece for each in done], [*loader.failures, *failures])
    notes += [f"Armour left out: {each.subject}: {each.cause} {each.remedy}" for each in (*loader.failures, *failures)]
    spec = replace(race.spec, items=tuple(spec_items(done, loader, settings.sold, catalogue)))
    race = with_pieces(race.plus((), [*notes, *missing], spec), done, wearer, Lenders(context.game, depends))
    return replace(race, armour=tuple(each.report for each in done), missing=(*race.missing, *missing))


def wearer_for(race: Race, context: BuildContext) -> Wearer:
    wearer, theirs = wearer_of(race.spec.id, race.bodies, context), race.spec.adoption
    return replace(wearer, taken=theirs.taken, own_bones=race.own_bones) if theirs else wearer


def wearer_of(id: str, bodies: Sequence[WrittenBody], context: BuildContext) -> Wearer:
    worn = {each.kind: worn_body(each) for each in bodies}
    return Wearer(id, context.module, worn, partial(human_body, context.assets), context.assets)


def _add_files(loader: PieceLoader, settings: ArmourRecipe) -> None:
    described = {Path(piece.file) for piece in settings.pieces}
    for pattern in settings.files:
        loader.add_files(pattern, skipped=described)
    for piece in settings.pieces:
        loader.add_file(Path(piece.file), piece)
    _require_files(settings, loader.pieces, loader.failures)


def _require_files(settings: ArmourRecipe, pieces: Sequence[Piece], failures: Sequence[Failure]) -> None:
    """Each path of the recipe must give armour. Only a folder or a wildcard may take in other things too."""
    giving = {piece.file for piece in pieces}
    for pattern in settings.file_patterns():
        files = matching_files(Path(pattern), SUFFIXES)
        if not files:
            folder, name = Path(pattern).parent, Path(pattern).name
            raise RacekitError(
                f"[armour] names {pattern}, and no FBX, glTF or package is there.",
                did_you_mean(name, (path.name for path in folder.glob("*"))) + "Correct the path, or take it out.",
            )
        failure = next((each for each in failures if Path(each.subject) in files), None)
        if failure and (Path(pattern).is_file() or giving.isdisjoint(files)):
            raise RacekitError(f"The armour {failure.subject} can't be used: {failure.cause}", failure.remedy)
        if giving.isdisjoint(files):
            raise RacekitError(
                f"[armour] names {pattern}, which contains no armour.", "Correct the path, or take it out."
            )


def _named_items(settings: ArmourRecipe, catalogue: Catalogue) -> list[ArmourItem]:
    items = []
    for name, find in named_armour(settings.items, settings.cultures, settings.troops):
        if not (found := find(catalogue, name)):
            raise RacekitError(f'[armour] names "{name}", which has no armour.', "Correct it, or take it out.")
        items += found
    return list(dict.fromkeys(items))


def _add_named(
    loader: PieceLoader, settings: ArmourRecipe, items: list[ArmourItem], index: AssetIndex | None
) -> list[str]:
    """Returns a sentence on what the recipe asks for and the module will lack."""
    if index is None:
        names = quoted([*settings.items, *settings.cultures, *settings.troops])
        return [f"The armour of {names} was not refitted, since no game was found. Name it with --game."] * bool(names)
    lost = quoted(item.id for item in loader.add_items(items, index))
    remedy = "Check that --game names a full install, with its AssetPackages."
    return [f"The game's packages have no mesh for {lost}, so that was not refitted. {remedy}"] * bool(lost)


def _add_worn(loader: PieceLoader, worn: Sequence[ArmourItem], context: BuildContext) -> list[str]:
    if not context.assets:
        return ["The troops' armour was not refitted, since no game was found. Name it with --game."]
    missing = loader.add_items(worn, context.assets)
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


def spec_items(
    done: Sequence[RefittedPiece], loader: PieceLoader, sold: bool = False, catalogue: Catalogue | None = None
) -> Iterator[RaceItem | NewItem]:
    """The items that show the pieces: copies of the game's, and a new one for each piece from a file."""
    for each in done:
        gendered = bool(each.variants.keys() & {*FEMALE_VARIANTS, "_male"})
        yield from (RaceItem(item.id, each.name, gendered, sold=sold) for item in each.piece.items)
        if each.piece.file:
            recipe = loader.recipes.get(each.piece, PieceRecipe(file=""))
            slot = recipe.slot or (catalogue.item(recipe.like).slot if recipe.like and catalogue else each.slot)
            values = recipe.armour_values() or ({} if recipe.like else {_USUAL_ARMOUR[slot]: _USUAL_POINTS})
            details = (recipe.name, values, recipe.covers, recipe.weight, recipe.material, gendered)
            yield NewItem(
                recipe.id or each.name,
                each.name,
                slot,
                *details,
                recipe.like,
                sold if recipe.sold is None else recipe.sold,
            )
