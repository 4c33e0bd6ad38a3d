"""Armour's materials that are another mod's: the module depends on that mod, or holds copies."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from armour import MaterialCopier, RefittedPiece, Wearer, materials_of, package_items, with_materials
from racekit.inputs.lenders import Lender, Lenders, mod_around
from racekit.race import Race
from racekit_common import RacekitError, listed, note_input, quoted
from rig import Mesh
from tpactool import NO_GUID, AssetIndex, Entry, Guid, Item, kinds, read_meshes

_REMEDY = "Name the file inside its mod, or that mod in [output] depends, and the game with --game."


def with_pieces(race: Race, done: Sequence[RefittedPiece], wearer: Wearer, lenders: Lenders) -> Race:
    """The race with the pieces' assets."""
    loans = _Loans(lenders, wearer.index, MaterialCopier(wearer.module, wearer.id, wearer.index))
    finished = [loans.settled(each, each.piece.file) if each.piece.file else each for each in done]
    copier, missing = loans.copier, list(dict.fromkeys(loans.missing))
    if copier.colourless:
        missing.append(
            f"No package that was found has the colour map of the material {quoted(copier.colourless)}. {_REMEDY}"
        )
    copied = [item.name for item in copier.items.values() if item.kind == kinds.MATERIAL]
    notes = [f"The module depends on {mod}, which has its armour's materials." for mod in loans.depends]
    notes += [f"The module contains copies of another mod's materials: {listed(copied)}."] if copied else []
    return replace(
        race.plus([*package_items(finished, wearer, loans.lent), *copier.items.values()], [*notes, *missing]),
        depends=(*race.depends, *dict.fromkeys(loans.depends)),
        missing=(*race.missing, *missing),
        armour_materials=frozenset(loans.own),
    )


@dataclass
class _Loans:
    lenders: Lenders
    game: AssetIndex | None
    copier: MaterialCopier
    lent: dict[Mesh, Guid] = field(default_factory=dict)
    own: set[str] = field(default_factory=set)  # the names of the materials that are made from the models
    depends: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)

    def settled(self, piece: RefittedPiece, file: Path) -> RefittedPiece:
        near, variants = self.lenders.of(file), dict(piece.variants)
        for suffix, variant in piece.variants.items():
            if isinstance(variant, Item):
                guids = materials_of(variant)
                variants[suffix] = with_materials(variant, {guid: self._of_package(guid, file, near) for guid in guids})
            else:
                picked = _picked_in_kit(near, piece.piece.name + suffix)
                for mesh in variant:
                    self._of_model(mesh, file, near, picked)
        return replace(piece, variants=variants)

    def _of_package(self, guid: Guid, file: Path, near: list[Lender]) -> Guid:
        if guid == NO_GUID or (self.game and self.game.by_guid(guid)):
            return guid
        for lender in near:
            if entry := lender.index.by_guid(guid):
                return self._taken(lender, entry)
        self.missing.append(f"{file} uses a material that is in no package that was found. {_REMEDY}")
        return guid

    def _of_model(self, mesh: Mesh, file: Path, near: list[Lender], picked: Mapping[str, Guid]) -> None:
        """The Kit binds a model's materials by name, unless the mod's author has picked others there."""
        name = mesh.material.name
        if not mesh.material.colour_map:
            for lender in near:
                if entry := lender.index.by_guid(picked.get(name.lower(), NO_GUID)) or _by_name(lender, name):
                    self.lent[mesh] = self._taken(lender, entry)
                    return
            if self.game and self.game.find(kinds.MATERIAL, name):
                return
            if mod_around(file):
                self.missing.append(
                    f'{file} uses the material "{name}", which is in no package that was found. {_REMEDY}'
                )
        self.own.add(name)

    def _taken(self, lender: Lender, entry: Entry) -> Guid:
        if lender.dependency:
            self.depends.append(lender.dependency)
            return entry.guid
        return self.copier.copy(entry, lender.index)


def _picked_in_kit(near: list[Lender], metamesh: str) -> dict[str, Guid]:
    """The materials of the mod's own import of a piece, by their names in the model."""
    for lender in near:
        if entry := lender.index.find(kinds.METAMESH, metamesh) or lender.index.find(kinds.METAMESH, metamesh.lower()):
            note_input(entry.path)
            with suppress(RacekitError):  # The model's own names are left to go by.
                parts = read_meshes(lender.index.load(entry))
                return {part.mesh.material.name.lower(): part.material for part in reversed(parts)}
    return {}


def _by_name(lender: Lender, name: str) -> Entry | None:
    return lender.index.find(kinds.MATERIAL, name) or lender.index.find(kinds.MATERIAL, name.lower())
