"""The game's launcher: which modules are ticked in it, and whether it, the game or the Kit is running."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from race_xml.files import XmlError, find_path, list_names, read_xml
from race_xml.game import Game
from race_xml.stores import STEAM_APP, Computer, this_computer, wine_prefixes
from racekit_common import RacekitError

_Answer = TypeVar("_Answer")

_SETTINGS = "Mount and Blade II Bannerlord/Configs/LauncherData.xml"
_SHELL_FOLDERS = r"HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Explorer\Shell Folders"
_EXECUTABLE = re.compile(
    r"(bannerlord(\.native|\.blse\.\w+)?|taleworlds\.mountandblade\.launcher(\.\w+)?|launcher\.native)\.exe"
)
_WINE_NAME = re.compile("bannerlord|taleworlds|launcher|main|wine")


def enabled_ids(game: Game, computer: Computer | None = None) -> list[str] | None:
    """The ticked single-player modules in load order. None if the launcher has left no readable list."""
    folders = _documents_folders(game, computer or this_computer())
    path = next(filter(None, (find_path(folder, _SETTINGS) for folder in folders)), None)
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


def running_programs() -> list[str]:
    """Which of "the game", "the launcher" and "the Modding Kit" run now."""
    import psutil

    found = set()
    for process in psutil.process_iter():
        name = _asked(process.name) or ""
        if _WINE_NAME.match(name.lower()):
            # Under Proton a name is cut to 15 letters or is a thread's. The command line has the Windows path.
            paths = [*(_asked(process.cmdline) or [])[:1], _asked(process.exe) or "", name]
            found.add(next(filter(None, map(_program_at, paths)), None))
    return sorted(filter(None, found))


def _asked(question: Callable[[], _Answer]) -> _Answer | None:
    """A process may be gone or protected, and for some Windows gives an error that psutil passes on as it is."""
    import psutil

    try:
        return question()
    except (psutil.Error, OSError):
        return None


def _program_at(path: str) -> str | None:
    *folders, name = re.split(r"[\\/]", path.lower())
    if not _EXECUTABLE.fullmatch(name):
        return None
    if folders and folders[-1].endswith("_weditor"):
        return "the Modding Kit"
    return "the launcher" if "launcher" in name else "the game"


def refuse_while_running() -> None:
    if programs := running_programs():
        raise RacekitError(
            f"Bannerlord is running ({' and '.join(programs)}), and may have its modules' files open.",
            "Close it and try again.",
        )
