"""Find pieces of armour in model files, in packages and in the game."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from armour import CLOTH_PROXY, VARIANTS, MeshName, Piece, Variant, in_order, on_human_bones
from race_xml import ArmourItem, Catalogue, Selection
from racekit.recipe import PieceRecipe
from racekit_common import Failure, RacekitError, did_you_mean, matching_files, note_input
from rig import Mesh
from rig.arrays import length
from rig.formats import read_model
from tpactool import (
    NO_GUID,
    AssetIndex,
    Guid,
    Item,
    kinds,
    read_table,
    require_sound,
    require_sound_item,
    with_neighbours,
)
from tpactool.formats import MetameshRecord

PACKAGE = ".tpac"
SUFFIXES = (".fbx", ".glb", ".gltf", PACKAGE)


@dataclass
class PieceLoader:
    """The pieces found so far, and what could not be read."""

    pieces: list[Piece] = field(default_factory=list)
    recipes: dict[Piece, PieceRecipe] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)

    def add_file(self, path: Path, recipe: PieceRecipe | None = None, may_be_empty: bool = False) -> None:
        """Each of a file's pieces, or with a recipe, the one item that it makes of the file."""
        try:
            pieces = _in_package(path) if path.suffix.lower() == PACKAGE else _in_model(path, recipe)
            if not pieces and not may_be_empty:
                raise RacekitError("It contains no mesh.", "Name the file that has the armour's geometry.")
            if not (recipe and recipe.mesh):  # A cloth proxy is no item, unless it is asked for.
                worn = [piece for piece in pieces if not piece.name.lower().startswith(CLOTH_PROXY)]
                pieces = worn if worn or may_be_empty else pieces
            if recipe and pieces:
                pieces = [
                    replace(_chosen(pieces, recipe), blobber_slot=recipe.blobber_slot, drawn_for=recipe.drawn_for)
                ]
                self.recipes[pieces[0]] = recipe
            self.pieces += pieces
        except RacekitError as error:
            self.failures.append(Failure.of(path, error))

    def add_files(self, pattern: str, recipe: PieceRecipe | None = None, skipped: Collection[Path] = ()) -> None:
        """A file, the files that a wildcard matches, or all in a folder. Those that are or lie in `skipped` are not."""
        path = Path(pattern)
        if path.is_file():
            return None if path in skipped else self.add_file(path, recipe)
        files = matching_files(path, SUFFIXES)
        if not files:
            error = RacekitError("No FBX, glTF or package is there.", "Check the path.")
            self.failures.append(Failure.of(pattern, error))
        for file in files:
            if not any(file.resolve().is_relative_to(other.resolve()) for other in skipped):
                self.add_file(file, recipe, may_be_empty=True)  # Most of a mod's packages are materials.
        return None

    def add_named(
        self,
        catalogue: Catalogue | None,
        index: AssetIndex | None,
        items: Iterable[str] = (),
        cultures: Iterable[str] = (),
        troops: Iterable[str] = (),
    ) -> None:
        for name, find in named_armour(items, cultures, troops):
            try:
                if not (catalogue and index):
                    raise RacekitError("No game was found to look it up in.", "Name the game with --game.")
                _refuse_missing(self.add_items(find(catalogue, name), index))
            except RacekitError as error:
                self.failures.append(Failure.of(name, error))

    def add_items(self, items: Iterable[ArmourItem], index: AssetIndex) -> list[ArmourItem]:
        """The meshes of these items of the game, each once. Returns the items whose meshes are in no package."""
        by_mesh: dict[str, list[ArmourItem]] = {}
        for item in items:
            by_mesh.setdefault(item.mesh, []).append(item)
        for place, piece in enumerate(self.pieces):
            if piece.items and piece.name in by_mesh:
                self.pieces[place] = replace(
                    piece, items=tuple(dict.fromkeys([*piece.items, *by_mesh.pop(piece.name)]))
                )
        missing = []
        for mesh, users in by_mesh.items():
            entries = {variant: index.find(kinds.METAMESH, mesh + variant) for variant in VARIANTS}
            try:
                if variants := {variant: index.load(entry) for variant, entry in entries.items() if entry}:
                    for variant in variants.values():
                        require_sound_item(variant)
                    proxies = _proxies(variants.values(), lambda: index)
                    self.pieces.append(Piece(mesh, dict(variants), items=tuple(users), proxies=proxies))
                else:
                    missing += users
            except RacekitError as error:
                self.failures.append(Failure.of(users[0].id, error))
        return missing


def named_armour(
    items: Iterable[str], cultures: Iterable[str], troops: Iterable[str]
) -> list[tuple[str, Callable[[Catalogue, str], list[ArmourItem]]]]:
    """Each name, with the way to find the game's armour for it: an item, a culture, or a troop with its upgrades."""
    finders: tuple[tuple[Iterable[str], Callable[[Catalogue, str], list[ArmourItem]]], ...] = (
        (items, lambda game, name: [game.item(name.removeprefix("Item."))]),
        (cultures, Catalogue.of_culture),
        (troops, lambda game, name: game.worn_by(Selection(trees=(name,)))),
    )
    return [(name, find) for names, find in finders for name in names]


def _refuse_missing(items: list[ArmourItem]) -> None:
    if items:
        more = f", nor are those of {len(items) - 1} more items" if len(items) > 1 else ""
        raise RacekitError(
            f'The mesh "{items[0].mesh}" is in none of the game\'s packages{more}.',
            "Check that --game names a full install, with its AssetPackages.",
        )


def _chosen(pieces: list[Piece], recipe: PieceRecipe) -> Piece:
    names = [piece.name for piece in pieces]
    matches = [piece for piece in pieces if not recipe.mesh or piece.name.lower() == recipe.mesh.lower()]
    if len(matches) != 1:
        cause = f'It contains no piece "{recipe.mesh}".' if recipe.mesh else f"It contains {len(pieces)} pieces."
        raise RacekitError(
            cause, f"{did_you_mean(recipe.mesh or '', names)}Set mesh to one of {', '.join(names[:20])}."
        )
    return matches[0]


def _in_package(path: Path) -> list[Piece]:
    note_input(path)
    index = AssetIndex(read_table(path))
    families: dict[str, dict[str, Variant]] = {}
    for entry in index.of_kind(kinds.METAMESH):
        name = MeshName.of(entry.name)
        families.setdefault(entry.name if name.tail else name.piece, {})["" if name.tail else name.variant] = (
            index.load(entry)
        )
    if families:
        require_sound(path)
    around = cache(lambda: with_neighbours([path]))
    return [
        Piece(name, in_order(variants), path, proxies=_proxies(variants.values(), around))
        for name, variants in families.items()
    ]


def _proxies(variants: Iterable[Variant], index: Callable[[], AssetIndex]) -> dict[Guid, Item]:
    """Those of the variants' cloth proxies that can be read. The Kit often saves one in a package of its own."""
    found = {}
    for guid in {MetameshRecord.of(each).cloth_mesh for each in variants if isinstance(each, Item)} - {NO_GUID}:
        with suppress(RacekitError):
            if (entry := index().by_guid(guid)) and entry.kind == kinds.METAMESH:
                note_input(entry.path)
                found[guid] = index().load(entry)
    return dict(sorted(found.items()))


def _in_model(path: Path, recipe: PieceRecipe | None) -> list[Piece]:
    """Objects that share the first part of their names are one piece, as in the Kit."""
    body = read_model(path).body
    if not body.meshes:
        return []
    meshes = body.meshes if recipe and recipe.blobber_slot else on_human_bones(body)
    whole_file = path.stem if recipe and not recipe.mesh else None
    families: dict[str, dict[str, list[Mesh]]] = {}
    for mesh, name in _named(meshes):
        families.setdefault(whole_file or name.piece, {}).setdefault(name.variant, []).append(mesh)
    return [
        Piece(name, in_order({c: tuple(m) for c, m in variants.items()}), path) for name, variants in families.items()
    ]


def _named(meshes: tuple[Mesh, ...]) -> Iterator[tuple[Mesh, MeshName]]:
    """An object with no weights, such as a buckle, belongs to every variant of the nearest skinned piece."""
    skinned = [mesh for mesh in meshes if mesh.weights.any()]
    for mesh in meshes:
        if mesh.weights.any() or not skinned:
            yield mesh, MeshName.of(mesh.name)
            continue
        gaps = [length(other.positions - mesh.positions.mean(axis=0)).min() for other in skinned]
        piece = MeshName.of(skinned[np.argmin(gaps)].name).piece
        variants = {name.variant: name for other in skinned if (name := MeshName.of(other.name)).piece == piece}
        yield from ((mesh, name) for name in variants.values())
