"""Refit human armour onto a race."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lxml import etree

from armour import MeshName, PieceReport, RefittedPiece, Wearer, borrowed_materials_note, package_items, refit_pieces
from morphs import cut_body
from race_xml import (
    HUMAN_SKELETON,
    Catalogue,
    Cover,
    Parts,
    RaceSpec,
    SkinBody,
    WholeBody,
    add_items,
    added_by,
    cover_in,
    node,
    stylesheet,
    with_covers,
)
from racekit.api._named_race import named_race
from racekit.api._refit_cloth import with_capsules
from racekit.api._refit_items import items_added_to
from racekit.inputs.adopted import refuse_inside
from racekit.inputs.armour import PACKAGE, SUFFIXES, PieceLoader
from racekit.inputs.recipes import recipe_file
from racekit.module.plans import plan_module
from racekit.race import BuildContext, Race
from racekit.recipe import PieceRecipe, Recipe
from racekit.steps.adopted import adopted_race, require_body
from racekit.steps.appendages import never_hidden
from racekit.steps.armour import spec_items, wearer_for
from racekit.steps.body import written_bodies
from racekit.steps.looks import with_looks
from racekit_common import (
    Failure,
    Progress,
    RacekitError,
    backup_notes,
    file_errors,
    file_stem,
    locked,
    no_progress,
    replace_files,
    require_replaceable,
)
from rig import Body, Mesh, Skeleton
from rig.formats import READ_SUFFIXES, allowing_folders, encode_model, is_our_model, read_model
from rig.names import UNUSED
from tpactool import (
    NO_GUID,
    AssetIndex,
    Guid,
    Item,
    Package,
    kinds,
    package_chunks,
    read_package,
    read_package_guid,
    read_textured,
    require_sound,
    stable_guid,
    with_versions,
)

_MARK = " Written by racekit refit. "
StrPath = str | os.PathLike[str]


def write_pieces(
    done: Sequence[RefittedPiece],
    output: Path,
    wearer: Wearer,
    spec: RaceSpec,
    catalogue: Catalogue | None,
    force: bool,
) -> tuple[list[Path], list[str]]:
    """Into a folder or one file, with the items' XML, all or nothing. Gives the files, and notes.

    What earlier runs put there stays.
    """
    items_file = output.with_suffix(".xml") if is_one_file(output) else output / f"{wearer.id}_items.xml"
    cloth_file = items_file.with_name(f"{items_file.stem.removesuffix('_items')}_cloth_bodies.xml")
    as_model = is_one_file(output) and not _is_package(output)
    done, cloth, cloth_notes = (done, {}, []) if as_model else with_capsules(done, wearer, spec, cloth_file)
    files: dict[Path, list[RefittedPiece]] = {}
    for each in done:
        suffix = each.piece.file.suffix.lower() if each.piece.file else PACKAGE
        own = output / f"{each.name}{suffix if suffix in SUFFIXES else '.glb'}"
        files.setdefault(output if is_one_file(output) else own, []).append(each)
    with locked(*files, items_file):
        for path in files:
            require_replaceable(path, force, _is_ours, {each.piece.file for each in done if each.piece.file})
        items, notes = items_added_to(items_file, _new_items(done, spec, catalogue), force)
        contents: dict[Path, Iterable[bytes]] = {}
        for path, pieces in files.items():
            keep = is_one_file(output) and path.exists() and _is_ours(path)
            contents[path] = (
                _package(pieces, path, wearer, keep) if _is_package(path) else _model(pieces, path, wearer, spec, keep)
            )
        backups = replace_files({**contents, **cloth, items_file: items})
    return [*files, *cloth, items_file], notes + cloth_notes + backup_notes(backups.values())


def is_one_file(output: Path) -> bool:
    return output.suffix.lower() in SUFFIXES and not output.is_dir()


def _is_package(path: Path) -> bool:
    return path.suffix.lower() == PACKAGE


def _package_guid(path: Path) -> Guid:
    return stable_guid(_MARK, NO_GUID, path.name.lower())


def _is_ours(path: Path) -> bool:
    if not _is_package(path):
        return is_our_model(path)
    try:
        return read_package_guid(path) == _package_guid(path)
    except RacekitError:
        return False


def _package(pieces: Sequence[RefittedPiece], path: Path, wearer: Wearer, keep: bool) -> Iterator[bytes]:
    """With `keep`, the file's other pieces stay in it."""
    items = [with_versions(item, wearer.versions) for item in package_items(pieces, wearer)]
    if keep:
        require_sound(path)
        guids, names = {item.guid for item in items}, {each.name for each in pieces}
        items += (
            item
            for item in read_package(path).items
            if item.guid not in guids and not (item.kind == kinds.METAMESH and MeshName.of(item.name).piece in names)
        )
    yield from package_chunks(Package.of(_package_guid(path), items))


def _model(pieces: Sequence[RefittedPiece], path: Path, wearer: Wearer, spec: RaceSpec, keep: bool) -> Iterator[bytes]:
    skeleton = wearer.skeleton
    meshes = _other_meshes(path, skeleton, {each.name for each in pieces}) if keep else []
    for variant in (variant for each in pieces for variant in each.variants.values()):
        meshes += (
            read_textured(variant, wearer.index or AssetIndex([]), lod=None) if isinstance(variant, Item) else variant
        )
    yield encode_model(Body(skeleton, tuple(meshes)), path.suffix, armature=(spec.skeleton or HUMAN_SKELETON) + UNUSED)


def _other_meshes(path: Path, skeleton: Skeleton, names: Collection[str]) -> list[Mesh]:
    body = read_model(path).body
    meshes = [mesh for mesh in body.meshes if MeshName.of(mesh.name).piece not in names]
    if meshes and body.skeleton.names != skeleton.names:
        raise RacekitError(f"{path} contains pieces that are on other bones.", "Name another output.")
    return meshes


def _new_items(done: Sequence[RefittedPiece], spec: RaceSpec, catalogue: Catalogue | None) -> etree._Element:
    sheet = stylesheet([add_items(spec, spec.items)])
    needs_game = catalogue and any(each.piece.items for each in done)
    return added_by(sheet, catalogue.item_document if catalogue and needs_game else node("Items"))


@dataclass(frozen=True)
class RefitResult:
    race: str
    output: Path
    files: tuple[Path, ...]
    pieces: tuple[PieceReport, ...]
    failures: tuple[Failure, ...]
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.failures


@file_errors()
def refit_armour(
    armour: StrPath | Iterable[StrPath],
    to: StrPath,
    output: StrPath | None = None,
    *,
    race: str | None = None,
    slot: str | None = None,
    drawn_for: Sequence[float] | None = None,
    game: StrPath | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> RefitResult:
    """Refit files, folders, the game's item ids, "culture:ID" and "troop:ID" onto the race in the folder `to`.

    `to` may also be a module, or an installed one's id, with `race` if it has several. Its default is `RACE_refitted`.

    `output` is a folder (default: `refitted` in the race's) or one .tpac, .fbx or .glb. With `slot`, the files
    are rigid pieces for that slot of a Blobber body. A piece that fails is listed, and the rest are written.
    """
    if Path(to).is_file() and Path(to).suffix.lower() in (*READ_SUFFIXES, PACKAGE):
        kind = "a package" if _is_package(Path(to)) else "a model file"
        raise RacekitError(
            f"{to} is {kind}, and armour is refitted onto a race that has a recipe or a module.",
            "Give --to the folder that has its race.toml or SubModule.xml. To start one: racekit new ID --body MODEL",
        )
    recipe, adopted, found = named_race(to, race, game)
    if recipe:
        output, module = Path(output or recipe_file(to).parent / "refitted"), recipe.output.module or recipe.id
    else:
        assert adopted
        output, module = Path(output or f"{file_stem(adopted.id)}_refitted"), f"{adopted.id}_refitted"
    if adopted:
        refuse_inside(output, adopted.home.module, "Name a place outside it with -o.")
    context = BuildContext(module, found, progress)
    id = adopted.id if adopted else recipe.id if recipe else ""
    catalogue = Catalogue(found) if found else None
    loader, rigid = PieceLoader(), _rigid_recipe(slot, drawn_for)
    for name in [armour] if isinstance(armour, str | os.PathLike) else armour:
        _add(loader, os.fspath(name), rigid, catalogue, context, output)
    if not loader.pieces:
        return RefitResult(id, output, (), (), tuple(loader.failures), ())

    if adopted:
        made = adopted_race(adopted, RaceSpec(id, recipe.name if recipe else ""))
        require_body(made, "no armour can be refitted onto it")
    else:
        assert recipe
        made = _of_recipe(recipe, to, context)
    wearer = wearer_for(made, context)
    done, failures = refit_pieces(loader.pieces, wearer, progress)
    spec = with_covers([replace(made.spec, items=tuple(spec_items(done, loader)))], context.module, found)[0]
    files, notes = write_pieces(done, output, wearer, spec, catalogue, force) if done else ([], [])
    reports, notes = (
        (each.report for each in done),
        [*made.notes, *borrowed_materials_note(done, context.assets), *notes],
    )
    return RefitResult(id, output, tuple(files), tuple(reports), (*loader.failures, *failures), tuple(notes))


def _rigid_recipe(slot: str | None, drawn_for: Sequence[float] | None) -> PieceRecipe | None:
    if drawn_for and not (slot and len(drawn_for) == 3 and all(0 < side <= 10 for side in drawn_for)):
        raise RacekitError(
            "The size that a piece was drawn for is three lengths in metres, and goes with a slot.",
            "Write it like: --slot helmet --drawn-for 0.2 0.24 0.26",
        )
    size = (drawn_for[0], drawn_for[1], drawn_for[2]) if drawn_for else None
    return PieceRecipe(file="", blobber_slot=slot, drawn_for=size) if slot else None


def _add(
    loader: PieceLoader,
    name: str,
    rigid: PieceRecipe | None,
    catalogue: Catalogue | None,
    context: BuildContext,
    output: Path,
) -> None:
    kind, _, rest = name.partition(":")
    if kind in ("culture", "troop"):
        loader.add_named(catalogue, context.assets, **{f"{kind}s": [rest]})
    elif rigid or Path(name).exists() or Path(name).suffix.lower() in SUFFIXES or set(name) & set("/\\*?"):
        loader.add_files(name, rigid, skipped=[] if Path(name).is_file() else [output])
    else:
        loader.add_named(catalogue, context.assets, items=[name])


def _built_cover(recipe: Recipe, to: StrPath) -> Cover | None:
    """The pair that the race's last build chose, which depends on the races that it was built with."""
    return cover_in(plan_module(Path(to), Path()).folder, recipe.id) if recipe.bodies else None


def _of_recipe(recipe: Recipe, to: StrPath, context: BuildContext) -> Race:
    """As much of the race as its armour and items depend on."""
    bodies, name = written_bodies(recipe), f"{recipe.id}_body"
    shown = (
        WholeBody(name, f"{recipe.id}_hidden")
        if each.layout == "whole"
        else Parts(name, name, name, name, never_hidden=never_hidden(each.bald, cut_body(each.bald.body)))
        for each in bodies
    )
    spec = RaceSpec(
        recipe.id,
        recipe.name,
        skeleton=f"{recipe.id}_skeleton" if recipe.own_skeleton else None,
        bodies=tuple(SkinBody(each.kind, meshes) for each, meshes in zip(bodies, shown, strict=True)),
        cover=_built_cover(recipe, to),
    )
    with allowing_folders(recipe.texture_folders):
        return with_looks(Race(spec, bodies), recipe.looks, context)  # Armour leaves room for its beards.
