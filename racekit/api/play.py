"""Install races, start the game with them, and read its log."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from audit import LogReport, explain_log
from race_xml import (
    GAME_VARIABLE,
    Game,
    Module,
    find_game,
    game_logs,
    game_program,
    load_order,
    open_game,
    running_programs,
    start_arguments,
)
from racekit.api._play_report import report_text
from racekit.api.install import InstallBatch, install_races
from racekit.module.plans import RecipeLike, plan_modules
from racekit.module.record import ModuleRecord, read_record
from racekit.recipe import Recipe
from racekit.runtime.sources import has_runtime
from racekit_common import Progress, RacekitError, did_you_mean, file_errors, no_progress, stamp, write_file

REPORT_FILE = "play-report.txt"
_BATTLES = ("SandBoxCore", "CustomBattle")
_CAMPAIGN = "Sandbox"
_RESTART_WAIT = 10.0  # seconds; a store may end the program and start it again itself
_LOOK_EVERY = 1.0  # seconds


@dataclass(frozen=True)
class PlayResult:
    outcome: Literal["closed", "crashed", "never started", "not installed"]
    install: InstallBatch
    modules: tuple[str, ...] = ()  # what the game was started with, in order
    exit_code: int | None = None  # None if the program could not be run
    cause: str | None = None  # why it never started, and the remedy
    log: LogReport | None = None
    report: Path | None = None  # a short text with no user name or local path

    @property
    def ok(self) -> bool:
        return self.outcome == "closed" and self.log is not None and self.log.ok


@file_errors()
def play_races(
    recipes: RecipeLike | Iterable[RecipeLike],
    *,
    parent: str | os.PathLike[str] = ".",
    game: str | os.PathLike[str] | None = None,
    campaign: bool = False,
    also: str | Iterable[str] = (),
    runner: str | os.PathLike[str] | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    on_start: Callable[[InstallBatch, tuple[str, ...]], None] = lambda install, modules: None,
) -> PlayResult:
    """Install the races, start the game with only the modules that they need, wait for its end, and read its log.

    The campaign is loaded if `campaign` is set, or a module has the runtime. `also` names more modules.
    `runner` is a program that runs the game's, such as wine. `on_start` is called just before the game starts.
    """
    found = find_game(game)
    if found is None:
        raise RacekitError("The game was not found.", f"Name its folder with --game, or in {GAME_VARIABLE}.")
    named = [recipes] if isinstance(recipes, Recipe | str | os.PathLike) else list(recipes)
    if not named:
        raise RacekitError("No race was named.", "Name a race's folder.")
    program, before = game_program(found), [_runner(runner)] if runner else []
    extra = [*([_CAMPAIGN] if campaign else []), *([also] if isinstance(also, str) else also)]
    for name in extra:
        _module(found, name)
    install = install_races(named, parent=parent, game=found.folder, force=force, progress=progress)
    if not install.ok:
        return PlayResult("not installed", install)

    found = open_game(found.folder)  # with the modules that it has now
    modules = _needed(found, [change.module for change in install.changes], extra)
    ids = tuple(module.id for module in modules)
    on_start(install, ids)
    code, written, cause = _run([*before, str(program), *start_arguments(ids)], program.parent, found)
    log = explain_log(written, found) if written else None
    outcome: Literal["closed", "crashed", "never started"]
    outcome = "never started" if log is None else "crashed" if code else "closed"
    facts = [
        f"Game: {found.version}, {program.parent.name}",
        f"Modules: {', '.join(f'{module.id} {module.version}' for module in modules)}",
        f"With the runtime: {', '.join(module.id for module in modules if _has_runtime(module)) or 'none'}",
        f"Outcome: {outcome}, exit code {code}",
    ]
    report = plan_modules(named, Path(parent))[0][0].cache / REPORT_FILE
    write_file(report, report_text(facts, log).encode())
    return PlayResult(outcome, install, ids, code, cause, log, report)


def _runner(name: str | os.PathLike[str]) -> str:
    if path := shutil.which(os.fspath(name)):
        return str(Path(path).absolute())
    raise RacekitError(f"There is no program {name}.", "Give --runner one program, with no arguments.")


def _module(game: Game, name: str) -> Module:
    if module := game.module(name):
        return module
    hint = did_you_mean(name, [module.id for module in game.modules])
    raise RacekitError(f"The game has no module {name}.", f"{hint}Name an installed module by its id.")


def _has_runtime(module: Module) -> bool:
    return has_runtime((read_record(module.folder) or ModuleRecord()).files)


def _needed(game: Game, installed: list[str], extra: list[str]) -> list[Module]:
    ours = [_module(game, name) for name in installed]
    base = [*_BATTLES, *([_CAMPAIGN] if any(map(_has_runtime, ours)) else [])]
    return load_order(game, [*filter(None, map(game.module, [*base, *extra])), *ours])


def _run(words: list[str], folder: Path, game: Game) -> tuple[int | None, Path | None, str | None]:
    """The exit code, the log that this run wrote, and why there is none."""
    earlier = {log: stamp(log) for log in game_logs(game)}

    def new_log() -> Path | None:
        return next((log for log in reversed(game_logs(game)) if earlier.get(log) != stamp(log)), None)

    quiet = subprocess.DEVNULL  # Standard output may be ours, for JSON.
    try:
        code = subprocess.Popen(words, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet).wait()
    except OSError as error:
        remedy = "Try the game's launcher." if os.name == "nt" else "Off Windows, name a program with --runner."
        return None, None, f"{Path(words[0]).name} could not be run: {error.strerror}. {remedy}"
    deadline = time.monotonic() + _RESTART_WAIT
    while "the game" in running_programs() or (not new_log() and time.monotonic() < deadline):
        time.sleep(_LOOK_EVERY)
    if log := new_log():
        return code, log, None
    return code, None, f"It ended with the code {code}, and wrote no log. Start Steam, or the game's store, first."
