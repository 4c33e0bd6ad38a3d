"""The modules that the user has ticked in the game's launcher, and their order."""

from collections.abc import Iterator
from pathlib import Path

from race_xml.files import XmlError, find_path, list_names, read_xml
from race_xml.game import Game
from race_xml.stores import STEAM_APP, Computer, this_computer, wine_prefixes

_SETTINGS = "Mount and Blade II Bannerlord/Configs/LauncherData.xml"
_SHELL_FOLDERS = r"HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Explorer\Shell Folders"


def find_launcher_data(game: Game, computer: Computer | None = None) -> Path | None:
    folders = _documents_folders(game, computer or this_computer())
    return next(filter(None, (find_path(folder, _SETTINGS) for folder in folders)), None)


def enabled_ids(game: Game, computer: Computer | None = None) -> list[str] | None:
    """The ticked single-player modules in load order. None if the launcher has left no readable list."""
    path = find_launcher_data(game, computer)
    try:
        rows = read_xml(path).root.findall("SingleplayerData/ModDatas/UserModData") if path else []
    except XmlError:
        return None
    ticked = (row for row in rows if row.findtext("IsSelected", "").strip().lower() == "true")
    return list(dict.fromkeys(row.findtext("Id", "").strip() for row in ticked)) or None


def _documents_folders(game: Game, computer: Computer | None) -> Iterator[Path]:
    prefixes = [game.steam_library / "compatdata" / STEAM_APP] if game.steam_library else []
    for prefix in (*prefixes, *(wine_prefixes(computer) if computer else ())):
        for users in (prefix / "pfx/drive_c/users", prefix / "drive_c/users"):
            yield from (users / user / name for user in list_names(users) for name in ("Documents", "My Documents"))
    if computer:
        # OneDrive moves Documents, and the registry knows where to.
        if moved := computer.registry(_SHELL_FOLDERS, "Personal"):
            yield Path(moved)
        yield computer.home / "Documents"
