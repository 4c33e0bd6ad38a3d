"""An install of the game, its modules, and the order in which they load."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from race_xml.files import XmlError, find_path, list_names
from race_xml.modules import OFFICIAL_IDS, Module, Version, parse_version, read_module
from race_xml.stores import GAME_MARKER, STEAM_APP, Computer, find_installs, is_game, this_computer
from racekit_common import RacekitError

GAME_VARIABLE = "BANNERLORD_GAME_DIR"


@dataclass(frozen=True)
class Game:
    folder: Path
    version: Version
    native: Module = field(repr=False)
    found_by: str = "--game"  # Or the environment variable, or a store's name.
    mods: tuple[Module, ...] = field(default=(), repr=False)  # Those that an add-on builds on, in load order.

    @property
    def modules_folder(self) -> Path:
        return self.native.folder.parent

    @property
    def steam_library(self) -> Path | None:
        """The steamapps folder that holds the game."""
        commons = (folder.parent for folder in (self.folder.absolute(), self.folder.resolve()))
        return next((common.parent for common in commons if common.name.lower() == "common"), None)

    @property
    def workshop_folder(self) -> Path | None:
        """Where Steam keeps subscribed modules: in the same library as the game."""
        return self.steam_library and find_path(self.steam_library, f"workshop/content/{STEAM_APP}")

    @cached_property
    def all_modules(self) -> tuple[Module, ...]:
        """Every module in Modules and then in the Workshop, broken ones and repeated ids included."""
        places = filter(None, (self.modules_folder, self.workshop_folder))
        folders = [place / name for place in places for name in list_names(place)]
        return tuple(
            self.native if folder == self.native.folder else read_module(folder)
            for folder in folders
            if (manifest := find_path(folder, "SubModule.xml")) and manifest.is_file()
        )

    @cached_property
    def _by_id(self) -> dict[str, Module]:
        modules: dict[str, Module] = {}
        for module in self.all_modules:
            modules.setdefault(module.id.lower(), module)
        return modules

    @property
    def modules(self) -> tuple[Module, ...]:
        """The first module of each id, which is the one that the game takes."""
        return tuple(self._by_id.values())

    def module(self, module_id: str) -> Module | None:
        return self._by_id.get(module_id.lower())

    @cached_property
    def official_modules(self) -> tuple[Module, ...]:
        """The game's own single-player modules, in load order. No other mod is read for this."""
        folders = (find_path(self.modules_folder, name) for name in OFFICIAL_IDS[1:] if name != "Multiplayer")
        others = [read_module(folder) for folder in folders if folder and find_path(folder, "SubModule.xml")]
        return tuple(sort_modules([self.native, *others]))

    @cached_property
    def documents(self) -> dict[object, Any]:
        """The documents of the game's own files that have been merged."""
        return {}

    @property
    def merges_by_key(self) -> bool:
        return self.version.numbers >= (1, 3)

    @cached_property
    def schemas_folder(self) -> Path | None:
        return find_path(self.folder, "XmlSchemas")


def open_game(folder: str | os.PathLike[str], named_by: str = "--game") -> Game:
    # A path pasted on Windows often keeps its quotes, and "C:\Game\" loses its last backslash to one.
    folder = Path(os.fspath(folder).strip().strip('"')).expanduser()
    manifest = find_path(folder, GAME_MARKER)
    if manifest is None:
        cause = f"it has no {GAME_MARKER}" if folder.is_dir() else "no such folder"
        near = next(filter(is_game, (folder / "Content", *folder.absolute().parents[:3])), None)
        raise RacekitError(
            f"{folder} is not a Bannerlord install: {cause}.",
            (f'Did you mean "{near}"? ' if near else "")
            + f"Give {named_by} the folder that has Modules and bin, in quotes, since its name has spaces and an &.",
        )
    native = read_module(manifest.parent)
    version = parse_version(native.version)
    if version is None:
        raise XmlError(native.problems[0])
    if version.letter == "e":
        raise RacekitError(
            f"{folder} contains Bannerlord {version}, an early-access version. racekit needs the released game, "
            "whose skins are grouped into races.",
            f"Update the game to v1.2 or later (in Steam, leave the beta under Properties), or give {named_by} "
            "a newer install.",
        )
    return Game(folder, version, native, named_by)


def find_game(folder: str | os.PathLike[str] | None = None, computer: Computer | None = None) -> Game | None:
    """The game in `folder`, else the one that BANNERLORD_GAME_DIR names, else the first usable one of a store."""
    if folder is not None:
        return open_game(folder)
    if named := os.environ.get(GAME_VARIABLE, "").strip():
        return open_game(named, GAME_VARIABLE)
    computer = computer or this_computer()
    for install in find_installs(computer) if computer else ():
        with suppress(RacekitError):
            return open_game(install.folder, install.store)
    return None


def load_order(game: Game, modules: Iterable[Module]) -> list[Module]:
    """Native, the modules and the installed modules that they need, sorted as the launcher sorts them.

    A module that is given takes the place of an installed one with its id.
    """
    chosen = {"native": game.native}
    chosen.update((module.id.lower(), module) for module in modules)
    waiting = list(chosen.values())
    while waiting:
        for dependency in waiting.pop().dependencies:
            key = dependency.id.lower()
            if key not in chosen and not dependency.optional and (needed := game.module(key)):
                chosen[key] = needed
                waiting.append(needed)
    official = {name.lower(): rank for rank, name in enumerate(OFFICIAL_IDS)}
    return sort_modules(sorted(chosen.values(), key=lambda module: official.get(module.id.lower(), len(official))))


def sort_modules(modules: list[Module]) -> list[Module]:
    """Keep the order, but put each module after those that must precede it. The launcher compares ids with case."""
    by_id = {module.id: module for module in modules}
    earlier = {module.id: [dependency.id for dependency in module.dependencies] for module in modules}
    for module in modules:
        for later in module.loads_before:
            earlier.get(later, []).append(module.id)
    ordered: list[Module] = []
    stack = [(module.id, False) for module in reversed(modules)]
    seen: set[str] = set()
    while stack:
        module_id, ready = stack.pop()
        if ready:
            ordered.append(by_id[module_id])
        elif module_id in by_id and module_id not in seen:
            seen.add(module_id)
            stack += [(module_id, True), *((other, False) for other in reversed(earlier[module_id]))]
    return ordered


def game_modules(game: str | os.PathLike[str] | None) -> list[Path]:
    """The official modules of the game that was named or can be found."""
    found = find_game(game)
    return [module.folder for module in found.official_modules] if found else []
