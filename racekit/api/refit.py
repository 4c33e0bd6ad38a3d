"""Refit human armour onto a race."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from armour import PieceReport, RefittedPiece, Wearer, borrowed_materials_note, package_items, refit_pieces
from race_xml import (
    HUMAN_SKELETON,
    Catalogue,
    NewItem,
    RaceItem,
    RaceSpec,
    SkinBody,
    WholeBody,
    add_items,
    added_by,
    find_game,
    node,
    serialise,
    stylesheet,
)
from racekit.inputs.armour import PACKAGE, SUFFIXES, PieceLoader
from racekit.race import BuildContext
from racekit.recipe import PieceRecipe, Recipe, load_recipe, recipe_file
from racekit.steps.armour import spec_items, wearer_of
from racekit.steps.body import written_bodies
from racekit_common import (
    Failure,
    Progress,
    RacekitError,
    file_errors,
    no_progress,
    require_replaceable,
    write_file,
)
from rig import Body, Mesh
from rig.formats import encode_model, is_our_model
from rig.human import HUMAN
from rig.names import UNUSED
from tpactool import (
    NO_GUID,
    AssetIndex,
    Guid,
    Item,
    Package,
    package_chunks,
    read_package_guid,
    read_textured,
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
) -> list[Path]:
    """Into a folder, with the items' XML, or into one file. Nothing is written unless every file may be."""
    files: dict[Path, list[RefittedPiece]] = {}
    for each in done:
        suffix = each.piece.file.suffix.lower() if each.piece.file else PACKAGE
        own = output / f"{each.name}{suffix if suffix in SUFFIXES else '.glb'}"
        files.setdefault(output if is_one_file(output) else own, []).append(each)
    items_file = output.with_suffix(".xml") if is_one_file(output) else output / f"{wearer.id}_items.xml"
    for path in (*files, items_file):
        require_replaceable(path, force, _is_ours, {each.piece.file for each in done if each.piece.file})
    items = _items_xml(done, spec, catalogue)
    for path, pieces in files.items():
        write_file(path, _package(pieces, path, wearer) if _is_package(path) else _model(pieces, path, wearer, spec))
    write_file(items_file, items)
    return [*files, items_file]


def is_one_file(output: Path) -> bool:
    return output.suffix.lower() in SUFFIXES and not output.is_dir()


def _is_package(path: Path) -> bool:
    return path.suffix.lower() == PACKAGE


def _package_guid(path: Path) -> Guid:
    return stable_guid(_MARK, NO_GUID, path.name.lower())


def _is_ours(path: Path) -> bool:
    if not _is_package(path):
        return _MARK.encode() in path.read_bytes() if path.suffix == ".xml" else is_our_model(path)
    try:
        return read_package_guid(path) == _package_guid(path)
    except RacekitError:
        return False


def _package(pieces: Sequence[RefittedPiece], path: Path, wearer: Wearer) -> Iterator[bytes]:
    items = [with_versions(item, wearer.versions) for item in package_items(pieces, wearer)]
    return package_chunks(Package.of(_package_guid(path), items))


def _model(pieces: Sequence[RefittedPiece], path: Path, wearer: Wearer, spec: RaceSpec) -> bytes:
    meshes: list[Mesh] = []
    for variant in (variant for each in pieces for variant in each.variants.values()):
        meshes += (
            read_textured(variant, wearer.index or AssetIndex([]), lod=None) if isinstance(variant, Item) else variant
        )
    body = Body(next((worn.body.skeleton for worn in wearer.bodies.values()), HUMAN), tuple(meshes))
    return encode_model(body, path.suffix, armature=(spec.skeleton or HUMAN_SKELETON) + UNUSED)


def _items_xml(done: Sequence[RefittedPiece], spec: RaceSpec, catalogue: Catalogue | None) -> bytes:
    sheet = stylesheet([add_items(spec, spec.items)])
    needs_game = catalogue and any(each.piece.items for each in done)
    root = added_by(sheet, catalogue.item_document if catalogue and needs_game else node("Items"))
    root.insert(0, etree.Comment(_MARK))
    return serialise(root)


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
    slot: str | None = None,
    drawn_for: Sequence[float] | None = None,
    game: StrPath | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> RefitResult:
    """Refit files, folders, the game's item ids, "culture:ID" and "troop:ID" onto the race in the folder `to`.

    `output` is a folder (default: `refitted` in the race's) or one .tpac, .fbx or .glb. With `slot`, the files
    are rigid pieces for that slot of a Blobber body. A piece that fails is listed, and the rest are written.
    """
    recipe, found = load_recipe(to), find_game(game)
    output = Path(output) if output else recipe_file(to).parent / "refitted"
    context = BuildContext(recipe.output.module or recipe.id, found, progress)
    catalogue = Catalogue(found) if found else None
    loader, rigid = PieceLoader(), _rigid_recipe(slot, drawn_for)
    for name in [armour] if isinstance(armour, str | os.PathLike) else armour:
        _add(loader, os.fspath(name), rigid, catalogue, context, output)
    if not loader.pieces:
        return RefitResult(recipe.id, output, (), (), tuple(loader.failures), ())

    wearer = wearer_of(recipe.id, written_bodies(recipe), context)
    done, failures = refit_pieces(loader.pieces, wearer, progress)
    files = (
        write_pieces(done, output, wearer, _spec(recipe, spec_items(done, loader)), catalogue, force) if done else []
    )
    reports, notes = (each.report for each in done), borrowed_materials_note(done, context.assets)
    return RefitResult(recipe.id, output, tuple(files), tuple(reports), (*loader.failures, *failures), tuple(notes))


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


def _spec(recipe: Recipe, items: Iterable[RaceItem | NewItem]) -> RaceSpec:
    """As much of the race as its items depend on."""
    is_whole = any(body.layout == "whole" for body in recipe.bodies.values())
    skeleton = f"{recipe.id}_skeleton" if recipe.body and recipe.body.skeleton == "own" else None
    bodies = (SkinBody("man", WholeBody(f"{recipe.id}_body", f"{recipe.id}_hidden")),) if is_whole else ()
    return RaceSpec(recipe.id, recipe.name, skeleton=skeleton, bodies=bodies, items=tuple(items))
