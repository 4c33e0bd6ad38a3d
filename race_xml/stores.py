"""Where Steam, GOG, Epic, Game Pass and Heroic say that the game is."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from race_xml.files import find_path, list_names

NO_SEARCH_VARIABLE = "RACEKIT_NO_GAME_SEARCH"
GAME_MARKER = "Modules/Native/SubModule.xml"
STEAM_APP = "261550"
GOG_IDS = ("1564781494", "1802539526")
EPIC_APP = "Chickadee"

_STEAM_HOMES = (
    ".steam/steam", ".local/share/Steam", ".var/app/com.valvesoftware.Steam/.local/share/Steam",
    "snap/steam/common/.local/share/Steam",
)  # fmt: skip
_HEROIC_HOMES = (".config/heroic", ".var/app/com.heroicgameslauncher.hgl/config/heroic", "AppData/Roaming/heroic")
_FOLDER = "Mount & Blade II Bannerlord"


def read_registry(key: str, value: str) -> str | None:
    """A value under a key such as HKEY_CURRENT_USER\\Software. None if it is absent, or off Windows."""
    if sys.platform == "win32":
        import winreg

        hive, _, path = key.partition("\\")
        with suppress(OSError), winreg.OpenKey(getattr(winreg, hive), path) as handle:
            return str(winreg.QueryValueEx(handle, value)[0])
    return None


@dataclass(frozen=True)
class Computer:
    """All that a search may look at."""

    home: Path
    program_data: Path | None = None
    drives: tuple[Path, ...] = ()
    registry: Callable[[str, str], str | None] = lambda key, value: None


@dataclass(frozen=True)
class Install:
    store: str
    folder: Path


def this_computer() -> Computer | None:
    """None when the search is turned off."""
    if os.environ.get(NO_SEARCH_VARIABLE, "") not in ("", "0"):
        return None
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home() raises for a user with no home.
    if sys.platform != "win32":
        return Computer(home)
    import psutil

    # A network or optical drive can take many seconds to answer.
    drives = tuple(Path(disk.mountpoint) for disk in psutil.disk_partitions() if "fixed" in disk.opts)
    return Computer(home, Path(os.environ.get("PROGRAMDATA", r"C:\ProgramData")), drives, read_registry)


def is_game(folder: Path) -> bool:
    return find_path(folder, GAME_MARKER) is not None


def find_installs(computer: Computer) -> Iterator[Install]:
    """Each install once, Steam's first. A store's stale or damaged records are passed over."""
    stores = {"Steam": _steam, "GOG": _gog, "Epic": _epic, "Game Pass": _game_pass, "Heroic": _heroic}
    seen = set()
    for store, folders in stores.items():
        for folder in filter(is_game, folders(computer)):
            if folder.resolve() not in seen:
                seen.add(folder.resolve())
                yield Install(store, folder)


def _steam(computer: Computer) -> Iterator[Path]:
    roots = [
        *_paths(computer.registry(r"HKEY_CURRENT_USER\Software\Valve\Steam", "SteamPath")),
        *_paths(computer.registry(r"HKEY_LOCAL_MACHINE\SOFTWARE\WOW6432Node\Valve\Steam", "InstallPath")),
        *(computer.home / path for path in _STEAM_HOMES),
        *(drive / path for drive in computer.drives for path in ("Program Files (x86)/Steam", "SteamLibrary")),
    ]
    libraries = []
    for root in roots:
        listed = _field(_read_vdf(root, "steamapps/libraryfolders.vdf"), "libraryfolders")
        # Until 2021 a library was a path, not a table with one.
        libraries += [root, *_paths(*(_field(row, "path") or row for row in _rows(listed)))]
    names = [
        _field(_read_vdf(library, f"steamapps/appmanifest_{STEAM_APP}.acf"), "AppState", "installdir")
        for library in libraries
    ]
    # A folder that Steam has no record of may be what an uninstall left, so it comes last.
    for library, name in (*zip(libraries, names, strict=True), *((library, _FOLDER) for library in libraries)):
        if name and (folder := find_path(library, f"steamapps/common/{name}")):
            yield folder


def _gog(computer: Computer) -> Iterator[Path]:
    for game in GOG_IDS:
        yield from _paths(computer.registry(rf"HKEY_LOCAL_MACHINE\SOFTWARE\WOW6432Node\GOG.com\Games\{game}", "path"))
    for drive in computer.drives:
        yield from (drive / games / _FOLDER for games in ("GOG Games", "Program Files (x86)/GOG Galaxy/Games"))


def _epic(computer: Computer) -> Iterator[Path]:
    if computer.program_data:
        for path in _children(computer.program_data / "Epic/EpicGamesLauncher/Data/Manifests"):
            if path.suffix == ".item" and _field(record := _read_json(path), "AppName") == EPIC_APP:
                yield from _paths(_field(record, "InstallLocation"))
    for drive in computer.drives:
        yield from _children(drive / "Program Files/Epic Games")


def _game_pass(computer: Computer) -> Iterator[Path]:
    return (game / "Content" for drive in computer.drives for game in _children(drive / "XboxGames"))


def _heroic(computer: Computer) -> Iterator[Path]:
    for home in _HEROIC_HOMES:
        gog = _field(_read_json(computer.home / home / "gog_store/installed.json"), "installed")
        yield from _paths(*(_field(row, "install_path") for row in _rows(gog) if _field(row, "appName") in GOG_IDS))
        epic = _read_json(computer.home / home / "legendaryConfig/legendary/installed.json")
        yield from _paths(_field(epic, EPIC_APP, "install_path"))


def wine_prefixes(computer: Computer) -> Iterator[Path]:
    """The folders in which Heroic keeps the game's drive C."""
    for home in _HEROIC_HOMES:
        for app in (*GOG_IDS, EPIC_APP):
            settings = _read_json(computer.home / home / f"GamesConfig/{app}.json")
            yield from _paths(_field(settings, app, "winePrefix"))


def _read_json(path: Path) -> object:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _read_vdf(folder: Path, relative: str) -> object:
    path = find_path(folder, relative)
    if path is None:
        return None
    import vdf

    try:
        return vdf.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, SyntaxError):
        return None


def _field(record: object, *keys: str) -> object:
    """A nested value, or None. Steam's keys vary in case."""
    for key in keys:
        pairs = record.items() if isinstance(record, dict) else ()
        record = next((value for name, value in pairs if name.lower() == key.lower()), None)
    return record


def _rows(record: object) -> list[object]:
    return list(record.values()) if isinstance(record, dict) else record if isinstance(record, list) else []


def _paths(*values: object) -> list[Path]:
    return [Path(value) for value in values if isinstance(value, str) and Path(value).is_absolute()]


def _children(folder: Path) -> list[Path]:
    return [folder / name for name in list_names(folder)]
