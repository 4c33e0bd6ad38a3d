"""Into and out of the game's Modules folder."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from audit import Finding
from race_xml import GAME_VARIABLE, OFFICIAL_IDS, Game, check_module_id, find_game, find_path, refuse_while_running
from racekit.api.build import build_plans
from racekit.module.folder import files_to_keep, kept_note, place_module, remove_module
from racekit.module.plans import RecipeLike, plan_modules
from racekit.module.record import file_hash, files_in, read_record
from racekit.module.swap import finish_interrupted, holding
from racekit.recipe import RECIPE_FILE
from racekit.results import BuildResult
from racekit_common import Failure, Progress, RacekitError, did_you_mean, file_errors, no_progress


@dataclass(frozen=True)
class Change:
    """What happened to one module of the game or, in a dry run, what would."""

    module: str
    folder: Path
    action: Literal["installed", "unchanged", "refused", "removed"]
    kept: tuple[str, ...] = ()  # files that the user added or edited
    findings: tuple[Finding, ...] = ()  # the audit's errors and warnings; an error refuses it
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class InstallBatch:
    changes: tuple[Change, ...]
    failures: tuple[Failure, ...]
    dry_run: bool

    @property
    def ok(self) -> bool:
        return not self.failures and all(change.action != "refused" for change in self.changes)


@file_errors()
def install_races(
    recipes: RecipeLike | Iterable[RecipeLike],
    *,
    parent: str | os.PathLike[str] = ".",
    game: str | os.PathLike[str] | None = None,
    dry_run: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
) -> InstallBatch:
    """Build what is stale, audit it against the game and its other mods, and install what has no error."""
    found = _writable_game(game, dry_run)
    plans, failures = plan_modules(recipes, Path(parent))
    batch = build_plans(plans, found, progress=progress)
    failures += batch.failures

    changes, due = [], dict[str, tuple[BuildResult, Path]]()
    for build in batch.builds:
        try:
            target = _target(found, build.module.name, dry_run)
            if target.name.lower() in due:
                raise RacekitError(f"Two recipes make the module {target.name}.", "Give each race its own id.")
            _refuse_namesake(found, target, force)
            kept = files_to_keep(target, force)
            if _is_installed(build.module, target, kept):
                changes.append(Change(build.module.name, target, "unchanged", kept, (), tuple(kept_note(kept, target))))
            else:
                due[target.name.lower()] = build, target
        except RacekitError as error:
            failures.append(Failure.of(build.module.name, error))

    findings = _audit([build.module for build, _ in due.values()], found)
    for build, target in due.values():
        try:
            own = tuple(finding for finding in findings if finding.module == build.module.name)
            changes.append(_install(build, target, own, dry_run, force))
        except RacekitError as error:
            failures.append(Failure.of(build.module.name, error))
    return InstallBatch(tuple(changes), tuple(failures), dry_run)


@file_errors()
def uninstall_races(
    modules: str | Iterable[str],
    *,
    game: str | os.PathLike[str] | None = None,
    dry_run: bool = False,
    force: bool = False,
) -> InstallBatch:
    """Remove racekit's files from these modules of the game, and keep any that the user added or edited."""
    found = _writable_game(game, dry_run)
    changes, failures = [], []
    for module in [modules] if isinstance(modules, str) else modules:
        try:
            target = _target(found, module, dry_run)
            if not target.exists():
                raise _not_installed(module, found)
            kept = files_to_keep(target, force) if dry_run else remove_module(target, force)
            changes.append(Change(module, target, "removed", kept, notes=tuple(kept_note(kept, target))))
        except RacekitError as error:
            failures.append(Failure.of(module, error))
    return InstallBatch(tuple(changes), tuple(failures), dry_run)


def _writable_game(folder: str | os.PathLike[str] | None, dry_run: bool) -> Game:
    game = find_game(folder)
    if game is None:
        raise RacekitError("The game was not found.", f"Name its folder with --game, or in {GAME_VARIABLE}.")
    if not dry_run:
        refuse_while_running()
    return game


@file_errors()
def _target(game: Game, module: str, dry_run: bool) -> Path:
    """The module's folder in the game, which need not exist."""
    if module.lower() in map(str.lower, OFFICIAL_IDS):
        raise RacekitError(f"{module} is one of the game's own modules.", "racekit never changes those.")
    check_module_id(module)
    target = find_path(game.modules_folder, module) or game.modules_folder / module
    if not dry_run:
        finish_interrupted(target)
    return target


def _refuse_namesake(game: Game, target: Path, force: bool) -> None:
    """The game knows a module by its id, not its folder, and loads only the first of each."""
    for other in () if force else game.all_modules:
        if other.id.lower() == target.name.lower() and other.folder.name != target.name:
            raise RacekitError(
                f"{other.folder} has the module id {other.id} too, and the game would load only one of the two.",
                "Remove that mod, or give yours another id with [output] module. --force installs it all the same.",
            )


def _not_installed(module: str, game: Game) -> RacekitError:
    ours = {path.name: record for path in sorted(game.modules_folder.iterdir()) if (record := read_record(path))}
    if shared := next((name for name, record in ours.items() if module in record.races), None):
        return RacekitError(
            f"The race {module} is in the module {shared}.",
            f"Uninstall {shared}, or take the race's recipe out of that module and install it again.",
        )
    listed = f"racekit's modules there: {', '.join(ours)}." if ours else "racekit has installed nothing there."
    return RacekitError(f"{game.modules_folder} has no module {module}.", did_you_mean(module, ours) + listed)


@file_errors()
def _is_installed(module: Path, target: Path, kept: tuple[str, ...]) -> bool:
    record = read_record(target)
    if record is None or record.files != {name: file_hash(path) for name, path in files_in(module).items()}:
        return False
    return all(name in kept or _has_hash(target / name, digest) for name, digest in record.files.items())


def _has_hash(path: Path, digest: str) -> bool:
    return path.is_file() and file_hash(path) == digest


def _audit(modules: list[Path], game: Game) -> list[Finding]:
    if not modules:
        return []
    from racekit.api.audit import audit_modules

    report = audit_modules(modules, game=game, beside=game.modules)
    return [*report.errors, *report.warnings]


@file_errors()
def _install(build: BuildResult, target: Path, findings: tuple[Finding, ...], dry_run: bool, force: bool) -> Change:
    if any(finding.severity == "error" for finding in findings):
        return Change(build.module.name, target, "refused", findings=findings)
    races, before = [race.id for race in build.races], read_record(target)
    dropped = [race for race in before.races if race not in races] if before else []
    with holding(build.module):
        files = {name: _chunks(path) for name, path in files_in(build.module).items()}
        kept = files_to_keep(target, force) if dry_run else place_module(files, races, target, force)
    notes = [*(build.all_notes if build.rebuilt else ()), *kept_note(kept, target)]
    notes += [f"The race {race} is no longer in this module." for race in dropped]
    notes += [
        f"This folder was built as {name} before. If you renamed the race, run: racekit uninstall {name}"
        for name in _former_names(build.module)
        if read_record(target.with_name(name))
    ]
    return Change(build.module.name, target, "installed", kept, findings, tuple(notes))


def _former_names(module: Path) -> list[str]:
    """The other modules that were built in a race's own folder."""
    beside = sorted(module.parent.iterdir()) if (module.parents[1] / RECIPE_FILE).exists() else []
    return [path.name for path in beside if path != module and read_record(path)]


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(1 << 22), b"")
