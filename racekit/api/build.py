"""Build one race, or many."""

import os
import traceback
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from race_xml import GAME_VARIABLE, OFFICIAL_IDS, Game, find_game, is_game, open_game, read_module
from racekit.module.archive import archive_of, files_for_players, left_out_notes, remove_stale_archive, write_archive
from racekit.module.covers import share_covers
from racekit.module.freshness import game_key, last_game, recall, remember
from racekit.module.installed import folder_in_game, former_builds, in_game_order, leaving_notes, other_project
from racekit.module.listing import entries_in
from racekit.module.plans import ModulePlan, RecipeLike, plan_module, plan_modules
from racekit.module.record import read_record, sort_contents
from racekit.module.swap import finish_interrupted, holding
from racekit.module.view import as_folder, relocated
from racekit.results import BuildResult
from racekit_common import (
    Failure,
    Progress,
    RacekitError,
    file_errors,
    is_same_file,
    no_progress,
    note_input,
    parallel_map,
    watching_inputs,
)


@dataclass(frozen=True)
class BuildBatch:
    builds: tuple[BuildResult, ...]  # one a module
    failures: tuple[Failure, ...]

    @property
    def ok(self) -> bool:
        return not self.failures and all(build.ok for build in self.builds)


@dataclass(frozen=True)
class _Job:
    plan: ModulePlan
    game: Path | None
    key: str  # the game's
    force: bool


@file_errors()
def build_race(
    recipe: RecipeLike,
    *,
    parent: str | os.PathLike[str] = ".",
    game: str | os.PathLike[str] | None = None,
    archive: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
) -> BuildResult:
    """Build a race's folder DIR into the module `DIR/build/ID/`, and audit it.

    A recipe made in code is built in `parent/ID/build/ID/`. Nothing is built again until something changes.
    """
    plan = plan_module(recipe, Path(parent))
    batch = _build_in_place([plan], find_game(game), archive, force, progress)
    if batch.failures:
        raise RacekitError(batch.failures[0].cause, batch.failures[0].remedy)
    return batch.builds[0]


@file_errors()
def build_races(
    recipes: RecipeLike | Iterable[RecipeLike],
    *,
    parent: str | os.PathLike[str] = ".",
    game: str | os.PathLike[str] | None = None,
    archive: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
) -> BuildBatch:
    """Build recipes, races' folders or folders of those, on all cores, going on past any that fail."""
    found = find_game(game)
    plans, failures = plan_modules(recipes, Path(parent))
    batch = _build_in_place(plans, found, archive, force, progress)
    return replace(batch, failures=(*failures, *batch.failures))


def _build_in_place(
    plans: list[ModulePlan], found: Game | None, archive: bool, force: bool, progress: Progress
) -> BuildBatch:
    jobs, failures = [], []
    for plan in plans:
        try:
            game = game_for(plan, found, force)
            jobs.append((_as_installed(plan, game, archive) if game else plan, game))
        except RacekitError as error:
            failures.append(Failure.of(plan.folder.name, error))
    builds = []
    for (plan, game), outcome in zip(jobs, build_plans(jobs, force, force, progress), strict=True):
        try:
            if isinstance(outcome, Failure):
                failures.append(outcome)
            else:
                builds.append(_archived(outcome, game, force) if archive else outcome)
        except RacekitError as error:
            failures.append(Failure.of(plan.folder.name, error))
    return BuildBatch(tuple(builds), tuple(failures))


@file_errors()
def game_for(plan: ModulePlan, found: Game | None, force: bool = False) -> Game | None:
    """The game that was named, else the one that the module was built against: without it, it would be less."""
    record = read_record(plan.folder)
    if found is None and (theirs := [recipe.adopt.module for recipe in plan.recipes if recipe.adopt]):
        found = next((open_game(above) for above in Path(theirs[0]).parents[1:2] if is_game(above)), None)
    if record is None or (found and found.found_by in ("--game", GAME_VARIABLE)):
        return found
    if last := last_game(plan):
        return last
    is_plain = record.is_early and record.races and "ModuleData/skins.xslt" not in record.files
    if not (found or force) and (record.game or is_plain):
        raise RacekitError(
            f"{plan.folder} was built against the game, which is not found now. Without it, the module would be less.",
            f"Name the game with --game or {GAME_VARIABLE}, or run `racekit build --force` to build it without.",
        )
    return found


@file_errors()
def _as_installed(plan: ModulePlan, game: Game, archive: bool) -> ModulePlan:
    target = folder_in_game(game, plan.folder.name)
    if other_project(plan, target):
        return plan
    finish_interrupted(target)
    plan = in_game_order(plan, target)
    # A zip is the players' install, and so is a build that is linked into the game.
    if (archive and read_record(target)) or is_same_file(target, plan.folder):
        leaving_notes(plan, target, ())
    return plan


def build_plans(
    jobs: Sequence[tuple[ModulePlan, Game | None]], force: bool, again: bool, progress: Progress
) -> list[BuildResult | Failure]:
    """Each module against its game, unless it is up to date and not to be built `again`."""
    keys = {folder: game_key(game) for folder, game in {game and game.folder: game for _, game in jobs}.items()}
    work = [_Job(plan, game.folder if game else None, keys[game and game.folder], force) for plan, game in jobs]
    recalled = [None if again else _recalled(job) for job in work]
    stale = []
    for place, covers in enumerate(share_covers(jobs, [result is not None for result in recalled])):
        if covers is not None:
            recalled[place] = None
            stale.append(replace(work[place], plan=replace(work[place].plan, covers=covers)))
    # One module reports its own progress. Several report theirs as a count.
    own, count = (progress, no_progress) if len(stale) == 1 else (no_progress, progress)
    built = list(parallel_map(partial(_build, own), stale, count, if_lost=_failure))
    return [_tidied(job, result or built.pop(0)) for job, result in zip(work, recalled, strict=True)]


def _recalled(job: _Job) -> BuildResult | None:
    with suppress(RacekitError, OSError):  # The build will say what is wrong.
        record = read_record(job.plan.folder)
        if record and not (job.force and sort_contents(job.plan.folder, record).edited):
            return recall(job.plan, job.key)
    return None


def _build(progress: Progress, job: _Job) -> BuildResult | Failure:
    from racekit.build import build_module  # slow to import, and a batch with nothing stale never needs it

    try:
        with file_errors(), holding(job.plan.folder), watching_inputs() as inputs:
            game = open_game(job.game) if job.game else None
            result = build_module(job.plan, game, job.force, progress)
            _note_dependencies(result.module, game)
            remember(job.plan, job.key, inputs, result, job.game)
    except Exception as error:  # The rest of the batch goes on, whatever it is.
        return _failure(job, error)
    return result


def _note_dependencies(module: Path, game: Game | None) -> None:
    """The audit that is remembered read them, or missed them."""
    for need in read_module(module).dependencies if game else ():
        if game and need.id not in OFFICIAL_IDS:
            mod = game.module(need.id)
            for path in entries_in(mod.folder).values() if mod else [game.modules_folder, game.workshop_folder]:
                if path:
                    note_input(path)


def _tidied(job: _Job, outcome: BuildResult | Failure) -> BuildResult | Failure:
    """Leave no zip of an earlier build for somebody to upload."""
    if isinstance(outcome, Failure):
        return outcome
    try:
        with file_errors():
            notes = remove_stale_archive(job.plan.folder)
            notes += [note for old in former_builds(job.plan) for note in remove_stale_archive(old, is_abandoned=True)]
    except RacekitError as error:
        return _failure(job, error)
    return replace(outcome, notes=(*outcome.notes, *notes))


def _failure(job: _Job, error: Exception) -> Failure:
    plan = job.plan
    if isinstance(error, RacekitError):
        return Failure.of(plan.folder.name, error)
    place = traceback.extract_tb(error.__traceback__)[-3:]
    calls = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in place)
    return Failure(
        plan.folder.name,
        f"racekit failed with {type(error).__name__}: {error} ({calls}).",
        "That is a fault in racekit. Report it with this message, the recipe and the model.",
    )


@file_errors()
def _archived(build: BuildResult, game: Game | None, force: bool) -> BuildResult:
    """The build with its zip, or with the audit's errors in what the zip would hold."""
    module, refusal = build.module, "No zip was written, since the audit found an error."
    if not build.ok:
        return replace(build, notes=(*build.notes, refusal))
    with holding(module):
        adopted = {race.adopted_from for race in build.races}  # The build has read those.
        absent = [
            f'It depends on the module "{name}", which is not in the game. Install it, or correct [output] depends.'
            for name in absent_dependencies(module, game)
            if name not in adopted
        ]
        lacks = [*build.missing_colour_maps, *build.missing, *absent]
        if lacks:
            raise RacekitError(
                f"{module} is built, but no zip was written, since players would miss something:"
                + "".join(f"\n  {lack}" for lack in lacks),
                "Fix that, and run the command again."
                + " If you do not have an image, save a plain one under its name." * bool(build.missing_colour_maps),
            )
        files = files_for_players(module)
        notes = [*(note for note in build.notes if not note.startswith(str(archive_of(module))))]
        notes += left_out_notes(module, files)
        with as_folder(files, module) as view:
            if view != module:
                from racekit.api.audit import audit_modules

                report = audit_modules(view, game=game, with_enabled=False, search=False)
                findings = tuple(relocated(finding, view, files) for finding in report.findings)
                build = replace(build, audit=replace(report, findings=findings))
        if not build.ok:
            return replace(build, notes=(*notes, refusal))
        notes += write_archive(module, files, force)
    return replace(build, notes=tuple(notes), archive=archive_of(module))


def absent_dependencies(module: Path, game: Game | None) -> list[str]:
    return [
        need.id
        for need in read_module(module).dependencies
        if game and not (need.optional or need.id in OFFICIAL_IDS or game.module(need.id))
    ]
