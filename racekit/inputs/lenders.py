"""The mods that a piece of armour may have its materials from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from race_xml import Game, find_path, read_module
from racekit_common import note_input, resolved
from tpactool import AssetIndex, files_under, tree

_TREES = ("Assets", "AssetPackages")
_SOURCES = "AssetSources"


@dataclass(frozen=True, eq=False)
class Lender:
    folders: tuple[Path, ...]
    deep: bool = True
    dependency: str | None = None  # its module id, if the race can depend on it. Else its materials are copied.

    @cached_property
    def index(self) -> AssetIndex:
        packages = [
            path
            for folder in self.folders
            for path in (files_under(folder, ".tpac") if self.deep else sorted(folder.glob("*.[tT][pP][aA][cC]")))
        ]
        for folder in self.folders:
            note_input(folder)
        return AssetIndex.of_packages(packages)


@dataclass
class Lenders:
    game: Game | None
    depends: Sequence[str]  # the recipe's
    _known: dict[Path, Lender] = field(default_factory=dict)

    def of(self, file: Path) -> list[Lender]:
        """The file's own mod and those that it depends on, or the packages beside it. Then the recipe's mods."""
        home = mod_around(file)
        needs = [need.id for need in read_module(home).dependencies] if home and _has_manifest(home) else []
        installed = [mod for id in (*needs, *self.depends) if self.game and (mod := self.game.module(id))]
        lenders = [
            self._mod(folder) for folder in filter(None, [home, *(m.folder for m in installed if not m.official)])
        ]
        if not home and file.suffix.lower() == ".tpac":
            lenders.insert(0, self._known.setdefault(file.parent, Lender((file.parent,), deep=False)))
        return lenders

    def _mod(self, folder: Path) -> Lender:
        if folder not in self._known:
            id = read_module(folder).id if _has_manifest(folder) else ""
            can_depend = id.lower() in map(str.lower, self.depends) or (self.game and self.game.module(id))
            trees = tuple(filter(None, (tree(folder, name) for name in _TREES)))
            self._known[folder] = Lender(trees, dependency=id if can_depend else None)
        return self._known[folder]


def mod_around(file: Path) -> Path | None:
    """The mod whose asset folders hold the file. A project's own `assets` folder is none."""
    for folder in resolved(file).parents:
        is_tree = folder.name.lower() in map(str.lower, (_SOURCES, *_TREES))
        if is_tree and (_has_manifest(folder.parent) or tree(folder.parent, _SOURCES) or folder.name == _TREES[1]):
            return folder.parent
    return None


def _has_manifest(folder: Path) -> bool:
    return find_path(folder, "SubModule.xml") is not None
