"""Into and out of the game's Modules folder."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from audit import Finding
from race_xml import GAME_VARIABLE, Game, find_game, refuse_while_running
from racekit.api.build import absent_dependencies, build_plans
from racekit.inputs.recipes import load_recipe
from racekit.module.folder import Outcome, place_module, remove_module, write_record
from racekit.module.freshness import last_game
from racekit.module.installed import (
    folder_in_game,
    former_installs,
    in_game_order,
    leaving_notes,
    other_project,
    refuse_former,
    refuse_other_project,
)
from racekit.module.listing import game_files, is_clutter, is_link, may_load
from racekit.module.originals import Originals
from racekit.module.plans import CACHE_FOLDER, ModulePlan, RecipeLike, plan_modules
from racekit.module.record import ModuleRecord, read_record
from racekit.module.review import Review, review_removal, review_update
from racekit.module.swap import finish_interrupted, holding
from racekit.module.view import as_folder, relocated
from racekit.recipe import RECIPE_FILE
from racekit.results import BuildResult
from racekit.runtime.sources import has_runtime
from racekit_common import (
    Failure,
    Progress,
    RacekitError,
    did_you_mean,
    file_errors,
    file_hash,
    is_same_file,
    listed,
    no_progress,
    resolved,
)


@dataclass(frozen=True)
class Change:
    """What happened to one module of the game or, in a dry run, what would."""

    module: str
    folder: Path
    action: Literal["installed", "unchanged", "refused", "removed"]
    kept: tuple[str, ...] = ()  # files that the user added or edited
    findings: tuple[Finding, ...] = ()  # the audit's errors and warnings; an error refuses it
    notes: tuple[str, ...] = ()
    backup: Path | None = None  # the module as it was, when something of the user's had to go


@dataclass(frozen=True)
class InstallBatch:
    changes: tuple[Change, ...]
    failures: tuple[Failure, ...]
    dry_run: bool

    @property
    def ok(self) -> bool:
        return not self.failures and all(change.action != "refused" for change in self.changes)


@dataclass(frozen=True)
class _Options:
    game: Game
    dry_run: bool
    force: bool
    drop: tuple[str, ...]


@dataclass(frozen=True)
class _Placement:
    plan: ModulePlan  # with its races in the game's order
    target: Path
    replaced: tuple[Path, ...]  # its modules in the game from before a change of id
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Update:
    placement: _Placement
    build: BuildResult
    files: dict[str, Path]
    record: ModuleRecord
    review: Review
    needs_audit: bool

    @property
    def module(self) -> str:
        return self.build.module.name


@file_errors()
def install_races(
    recipes: RecipeLike | Iterable[RecipeLike],
    *,
    parent: str | os.PathLike[str] = ".",
    game: str | os.PathLike[str] | None = None,
    dry_run: bool = False,
    force: bool = False,
    drop: str | Iterable[str] = (),
    progress: Progress = no_progress,
) -> InstallBatch:
    """Build what is stale, audit it as it will be in the game, beside the other mods, and install what has no error.

    A race leaves the game only if `drop` names it.
    """
    plans, failures = plan_modules(recipes, Path(parent))
    found = _writable_game(game, dry_run, plans)
    options = _Options(found, dry_run, force, (drop,) if isinstance(drop, str) else tuple(drop))
    placements: list[_Placement] = []
    for plan in plans:
        with _noting(failures, plan.folder.name):
            if any(other.plan.folder.name.lower() == plan.folder.name.lower() for other in placements):
                raise RacekitError(f"Two recipes make the module {plan.folder.name}.", "Give each race its own id.")
            placements.append(_placement(plan, options))
    if kept := [race for race in options.drop if any(race in plan.races for plan in plans)]:
        raise RacekitError(
            f"--drop names {listed(kept)}, which a recipe still makes.",
            "Take that recipe out of the module first, or remove the whole module with `racekit uninstall`.",
        )
    builds = build_plans([(each.plan, found) for each in placements], force, False, progress)

    changes, updates = [], []
    for placement, build in zip(placements, builds, strict=True):
        with _noting(failures, placement.plan.folder.name):
            if isinstance(build, Failure):
                failures.append(build)
            else:
                updates.append(_update(placement, build, options))
    findings = _audit([update for update in updates if update.needs_audit], found)
    for update in updates:
        with _noting(failures, update.module):
            changes += _install(
                update, tuple(f for f in findings if f.module.lower() == update.module.lower()), options
            )
    return InstallBatch(tuple(changes), tuple(failures), dry_run)


@file_errors()
def uninstall_races(
    modules: str | Iterable[str],
    *,
    game: str | os.PathLike[str] | None = None,
    dry_run: bool = False,
    force: bool = False,
) -> InstallBatch:
    """Remove racekit's files from these modules of the game, and keep those that the user added.

    An edit to one of racekit's files stops that module's removal, unless `force` keeps a backup and goes on.
    """
    found = _writable_game(game, dry_run)
    changes, failures = [], list[Failure]()
    for module in [modules] if isinstance(modules, str) else modules:
        with _noting(failures, module):
            _refuse_race_folder(module)
            target = _target(found, module, dry_run)
            if not (target.exists() or is_link(target)):
                raise _not_installed(module, found)
            changes.append(_remove(target, force, dry_run))
    return InstallBatch(tuple(changes), tuple(failures), dry_run)


@contextmanager
def _noting(failures: list[Failure], module: str) -> Iterator[None]:
    try:
        with file_errors():
            yield
    except RacekitError as error:
        failures.append(Failure.of(module, error))


def _writable_game(folder: str | os.PathLike[str] | None, dry_run: bool, plans: Iterable[ModulePlan] = ()) -> Game:
    game = find_game(folder) or next(filter(None, map(last_game, plans)), None)
    if game is None:
        raise RacekitError("The game was not found.", f"Name its folder with --game, or in {GAME_VARIABLE}.")
    if not dry_run:
        refuse_while_running()
    return game


def _target(game: Game, module: str, dry_run: bool) -> Path:
    target = folder_in_game(game, module)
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


def _refuse_race_folder(name: str) -> None:
    """`install` takes folders, so people give `uninstall` the same."""
    if not name.isidentifier() and (Path(name) / RECIPE_FILE).is_file():
        recipe = load_recipe(name)
        module = recipe.output.module or recipe.id
        what = f"the module {module} with all of its races" if recipe.output.module else "that race"
        raise RacekitError(
            f"{name} is a race's folder, and uninstall takes the id of a module.",
            f"To remove {what}, run: racekit uninstall {module}",
        )


def _not_installed(module: str, game: Game) -> RacekitError:
    ours = {path.name: record for path in sorted(game.modules_folder.iterdir()) if (record := read_record(path))}
    if shared := next((name for name, record in ours.items() if module in record.races), None):
        return RacekitError(
            f"The race {module} is in the module {shared}.",
            f"Uninstall {shared}, or take the race's recipe out of it and run: racekit install --drop {module}",
        )
    there = f"racekit's modules there: {', '.join(ours)}." if ours else "racekit has installed nothing there."
    return RacekitError(f"{game.modules_folder} has no module {module}.", did_you_mean(module, ours) + there)


def _placement(plan: ModulePlan, options: _Options) -> _Placement:
    """All that can be refused before the build."""
    target = _target(options.game, plan.folder.name, options.dry_run)
    _refuse_namesake(options.game, target, options.force)
    if not read_record(target):
        review_removal(target, options.force)  # refuses a stranger's
    plan = in_game_order(plan, target)
    notes = leaving_notes(plan, target, options.drop)
    former = former_installs(plan, options.game)
    replaced = tuple(folder for folder in former if folder.name in options.drop)
    if not options.force:
        refuse_former(plan, [folder for folder in former if folder not in replaced])
    for folder in replaced:
        _remove(folder, options.force, dry_run=True)  # refuses an edit
    Originals(plan.cache, target).recover(plan.folder)
    return _Placement(plan, target, replaced, tuple(notes))


def _update(placement: _Placement, build: BuildResult, options: _Options) -> _Update:
    plan, target = placement.plan, placement.target
    with holding(build.module):
        built = read_record(build.module) or ModuleRecord()
        files = game_files(build.module)
        hashes = {name: file_hash(path) for name, path in files.items()}
    carried = tuple(name for name in files if built.files.get(name) != hashes[name])
    record = ModuleRecord(races=plan.races, files=hashes, game=built.game, project=_text(plan.project), carried=carried)
    if is_same_file(target, build.module):  # linked into the game
        return _Update(placement, build, files, built, Review(is_same=True), build.rebuilt)
    old = read_record(target)
    if not options.force and old and old.files != hashes:
        refuse_other_project(plan, target)
        if build.runtime and build.runtime.lack and has_runtime(old.files):
            raise RacekitError(f"{target} has the runtime, and this build would take it away.", build.runtime.lack)
    review = review_update(target, files, record, options.force, Originals(plan.cache, target))
    return _Update(placement, build, files, record, review, bool(review.kept) or not review.is_same)


def _text(project: Path) -> str:
    return str(resolved(project)).encode(errors="replace").decode()


def _audit(updates: list[_Update], game: Game) -> list[Finding]:
    """Of the modules as they will be in the game, with the user's files there."""
    if not updates:
        return []
    from racekit.api.audit import audit_modules

    leaving = {folder for update in updates for folder in update.placement.replaced}
    with ExitStack() as stack:
        views = {}
        for update in updates:
            target, kept = update.placement.target, update.review.kept
            theirs = game_files(target, with_clutter=True).items() if kept else ()
            files = update.files | {
                name: path
                for name, path in theirs
                if (may_load(name) or not is_clutter(name)) and any(map(Path(name).is_relative_to, kept))
            }
            views[stack.enter_context(as_folder(files, update.build.module))] = files
        report = audit_modules(views, game=game, beside=[mod for mod in game.modules if mod.folder not in leaving])
    findings = [*report.errors, *report.warnings]
    for view, files in views.items():
        findings = [relocated(finding, view, files) for finding in findings]
    return findings


def _install(update: _Update, findings: tuple[Finding, ...], options: _Options) -> list[Change]:
    plan, target, build = update.placement.plan, update.placement.target, update.build
    if any(finding.severity == "error" for finding in findings):
        return [Change(update.module, target, "refused", findings=findings)]
    if not options.force and any(finding.rule in ("race-duplicate", "id-in-two-modules") for finding in findings):
        note = "Two modules would use one id. Uninstall the other, or change the id. --force installs it all the same."
        return [Change(update.module, target, "refused", findings=findings, notes=(note,))]
    outcome = Outcome(target, update.review)
    is_taken = update.review.is_same and not options.force and other_project(plan, target)
    if not (options.dry_run or is_taken or is_same_file(target, build.module)):
        with holding(build.module, target):
            if update.review.is_same:
                write_record(target, update.record)
            else:
                if {name: file_hash(path) for name, path in game_files(build.module).items()} != update.record.files:
                    raise RacekitError(f"{build.module} changed while it was audited.", "Install it again.")
                leaving_notes(plan, target, options.drop)  # Another racekit may have been there since.
                files = {name: _chunks(path) for name, path in update.files.items()}
                outcome = place_module(files, update.record, target, options.force, Originals(plan.cache, target))
    absent = (name for name in absent_dependencies(build.module, options.game) if not (target.parent / name).exists())
    needs = [f'It needs the module "{name}". Copy that into {target.parent} too, and tick it.' for name in absent]
    notes = (*(build.all_notes if build.rebuilt else ()), *update.placement.notes, *outcome.notes, *needs)
    action: Literal["installed", "unchanged"] = "unchanged" if update.review.is_same else "installed"
    change = Change(update.module, target, action, outcome.review.kept, findings, notes, outcome.backup)
    return [change, *(_remove(folder, options.force, options.dry_run) for folder in update.placement.replaced)]


def _remove(target: Path, force: bool, dry_run: bool) -> Change:
    record = read_record(target)
    originals = Originals(Path(record.project, CACHE_FOLDER), target) if record and record.project else None
    outcome = remove_module(target, force, originals, dry_run)
    return Change(target.name, target, "removed", outcome.review.kept, (), outcome.notes, outcome.backup)


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(1 << 22), b"")
