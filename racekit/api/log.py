"""Explain the game's log."""

import os
from pathlib import Path

from audit import LogReport, explain_log
from race_xml import find_game, game_logs, logs_in
from racekit_common import RacekitError, file_errors


@file_errors()
def audit_log(file: str | os.PathLike[str] | None = None, *, game: str | os.PathLike[str] | None = None) -> LogReport:
    """The lines that matter in a log of the game, each with its module and rules. The default is the newest log.

    `file` may be a folder, such as a crash report's. The game's mods tell whose each name is.
    """
    found = find_game(game)
    if file is not None and not Path(file).is_dir():
        return explain_log(Path(file), found)
    logs = game_logs(found) if file is None else logs_in([Path(file)])
    if not logs:
        raise RacekitError(
            "No log of the game was found." if file is None else f"{file} contains no rgl_log.",
            r"Start the game once, or name a log. They are in C:\ProgramData\Mount and Blade II Bannerlord\logs.",
        )
    return explain_log(logs[-1], found)
