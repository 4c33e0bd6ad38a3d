"""Build one race, or many."""

import os
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from race_xml import Game, find_game, open_game
from racekit.module.archive import write_archive
from racekit.module.freshness import game_key, recall, remember
from racekit.module.plans import ModulePlan, RecipeLike, plan_module, plan_modules
from racekit.module.swap import holding
from racekit.results import BuildResult
from racekit_common import Failure, Progress, RacekitError, file_errors, no_progress, parallel_map, watching_inputs


@dataclass(frozen=True)
class BuildBatch:
    builds: tuple[BuildResult, ...]  # one a module
    failures: tuple[Failure, ...]

    @property
    def ok(self) -> bool:
        return not self.failures and all(build.ok for build in self.builds)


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
    batch = build_plans([plan], find_game(game), archive=archive, force=force, progress=progress)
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
    batch = build_plans(plans, found, archive=archive, force=force, progress=progress)
    return replace(batch, failures=(*failures, *batch.failures))


def build_plans(
    plans: list[ModulePlan],
    game: Game | None,
    *,
    archive: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
) -> BuildBatch:
    key = game_key(game)
    recalled = [None if force else recall(plan, key) for plan in plans]
    stale = [plan for plan, result in zip(plans, recalled, strict=True) if result is None]
    # One module reports its own progress. Several report theirs as a count.
    is_single = len(stale) == 1
    work = partial(_build, game.folder if game else None, key, force, progress if is_single else no_progress)
    built = list(parallel_map(work, stale, no_progress if is_single else progress, if_lost=_failure))

    outcomes = [result or built.pop(0) for result in recalled]
    if archive:
        outcomes = [_archived(outcome, force) for outcome in outcomes]
    return BuildBatch(
        tuple(outcome for outcome in outcomes if isinstance(outcome, BuildResult)),
        tuple(outcome for outcome in outcomes if isinstance(outcome, Failure)),
    )


def _build(game: Path | None, key: str, force: bool, progress: Progress, plan: ModulePlan) -> BuildResult | Failure:
    from racekit.build import build_module  # slow to import, and a batch with nothing stale never needs it

    try:
        with file_errors(), holding(plan.folder), watching_inputs() as inputs:
            result = build_module(plan, open_game(game) if game else None, force, progress)
            remember(plan, key, inputs, result)
    except Exception as error:  # The rest of the batch goes on, whatever it is.
        return _failure(plan, error)
    return result


def _failure(plan: ModulePlan, error: Exception) -> Failure:
    if isinstance(error, RacekitError):
        return Failure.of(plan.folder.name, error)
    place = traceback.extract_tb(error.__traceback__)[-3:]
    calls = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in place)
    return Failure(
        plan.folder.name,
        f"racekit failed with {type(error).__name__}: {error} ({calls}).",
        "That is a fault in racekit. Report it with this message, the recipe and the model.",
    )


def _archived(outcome: BuildResult | Failure, force: bool) -> BuildResult | Failure:
    if isinstance(outcome, Failure) or not outcome.ok:
        return outcome
    try:
        return replace(outcome, archive=write_archive(outcome.module, force))
    except RacekitError as error:
        return Failure.of(outcome.module.name, error)
