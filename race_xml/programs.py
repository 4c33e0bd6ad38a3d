"""The game as a program: where its code lies, how a module adds to it, how it is started, and where it logs."""

import re
from collections.abc import Iterable
from pathlib import Path

from race_xml.files import find_path, list_names, parse_xml
from race_xml.game import Game
from race_xml.stores import STEAM_APP, this_computer, wine_prefixes
from race_xml.xslt import node, serialise
from racekit_common import RacekitError

# Under `bin`, in the game and in a module alike.
CLIENT_FOLDERS = ("Win64_Shipping_Client", "Gaming.Desktop.x64_Shipping_Client")  # The second is Game Pass's.
EDITOR_FOLDER = "Win64_Shipping_wEditor"

_PROGRAMS = ("Bannerlord.exe", "Bannerlord.BLSE.Standalone.exe")  # Game Pass starts only through the second.
_LOGS = "Mount and Blade II Bannerlord/logs"
_LOG_NAME = re.compile(r"rgl_log(_\d+)?\.txt", re.IGNORECASE)


def client_folder(game: Game) -> Path | None:
    """Mods' installers make both folders, so the one with the game's own code comes first."""
    folders = [folder for name in CLIENT_FOLDERS if (folder := find_path(game.folder, f"bin/{name}"))]
    return min(folders, key=lambda folder: not find_path(folder, "TaleWorlds.Core.dll"), default=None)


def with_dll(manifest: bytes, dll: str, entry_class: str) -> bytes:
    """A SubModule.xml that names the DLL."""
    root = parse_xml(manifest)
    values = {"Name": dll.removesuffix(".dll"), "DLLName": dll, "SubModuleClassType": entry_class}
    entry = node("SubModule", *(node(tag, value=value) for tag, value in values.items()))
    next(root.iterchildren("SubModules")).append(entry)
    return serialise(root)


def game_program(game: Game) -> Path:
    folder = client_folder(game) or game.folder / "bin" / CLIENT_FOLDERS[0]
    is_game_pass = folder.name.lower() == CLIENT_FOLDERS[1].lower()
    if program := find_path(folder, _PROGRAMS[is_game_pass]):
        return program.absolute()
    remedy = "Install BLSE, which Game Pass needs." if is_game_pass else "Let the store verify the game's files."
    raise RacekitError(f"{folder} has no {_PROGRAMS[is_game_pass]}, so the game can't be started.", remedy)


def start_arguments(modules: Iterable[str]) -> list[str]:
    """They pass the launcher by, and stop at the main menu."""
    return ["/singleplayer", "*".join(["_MODULES_", *modules, "_MODULES_"])]


def game_logs(game: Game | None) -> list[Path]:
    """On Windows, and in the prefixes of Proton and Wine. The newest is last."""
    computer = this_computer()
    prefixes = [game.steam_library / "compatdata" / STEAM_APP] if game and game.steam_library else []
    prefixes += wine_prefixes(computer) if computer else ()
    homes = [prefix / drive / "ProgramData" for prefix in prefixes for drive in ("pfx/drive_c", "drive_c")]
    homes += [computer.program_data] if computer and computer.program_data else []
    return logs_in(folder for home in homes if (folder := find_path(home, _LOGS)))


def logs_in(folders: Iterable[Path]) -> list[Path]:
    """The newest is last."""
    logs = [folder / name for folder in folders for name in list_names(folder) if _LOG_NAME.fullmatch(name)]
    return sorted(filter(Path.is_file, logs), key=lambda log: log.stat().st_mtime_ns)
