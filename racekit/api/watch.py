"""Build again whenever a file of a race is saved."""

import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from racekit.api.build import BuildBatch, build_races
from racekit.module.freshness import files_behind
from racekit.module.plans import RecipeLike, plan_modules
from racekit.recipe import Recipe
from racekit_common import Failure, Progress, RacekitError, no_progress, stamp

_LOOK_EVERY = 0.25  # seconds. A file must also stay the same for this long, since a program may be writing it.


def watch_races(
    recipes: RecipeLike | Iterable[RecipeLike],
    *,
    parent: str | os.PathLike[str] = ".",
    game: str | os.PathLike[str] | None = None,
    archive: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
) -> Iterator[BuildBatch]:
    """Build as `build_races` does, with the preview pages, and then again after each change. It never ends by itself.

    A build that fails is yielded like any other. `force` counts only for the first.
    """
    names = [recipes] if isinstance(recipes, Recipe | str | os.PathLike) else list(recipes)
    while True:
        before = _stamps(_watched(names, Path(parent)))
        batch = build_races(names, parent=parent, game=game, archive=archive, force=force, progress=progress)
        batch, force = _with_pages(batch, names, Path(parent), game), False
        files = _watched(names, Path(parent))
        seen = {file: before.get(file, now) for file, now in _stamps(files).items()}  # A save during the build counts.
        yield batch
        while (now := _stamps(files)) == seen:
            time.sleep(_LOOK_EVERY)
        while now != seen:
            time.sleep(_LOOK_EVERY)
            seen, now = now, _stamps(files)


def _with_pages(
    batch: BuildBatch, names: list[RecipeLike], parent: Path, game: str | os.PathLike[str] | None
) -> BuildBatch:
    """A build writes again only the pages that exist."""
    from racekit.api.preview import preview_race

    pictures = {build.module: [race.preview for race in build.races if race.has_picture] for build in batch.builds}
    failures = list(batch.failures)
    for plan in plan_modules(names, parent)[0]:
        if not all(picture.with_suffix(".html").exists() for picture in pictures.get(plan.folder, ())):
            try:
                preview_race(plan.named, parent=parent, game=game)
            except RacekitError as error:
                failures.append(Failure.of(plan.folder.name, error))
    return replace(batch, failures=tuple(failures))


def _watched(names: list[RecipeLike], parent: Path) -> set[Path]:
    """All that is in the races' folders too, since a build that failed has not said what it needs."""
    plans = plan_modules(names, parent)[0]
    homes = {Path(name) if Path(name).is_dir() else Path(name).parent for name in names if not isinstance(name, Recipe)}
    homes |= {recipe.parent for plan in plans if plan.recipes[1:] for recipe in plan.project.glob("*/race.toml")}
    files = {file for plan in plans for file in files_behind(plan)}
    for home in homes:
        for folder, inner, own in os.walk(home):
            inner[:] = [name for name in inner if name != "build" and name[0] != "."]
            files |= {Path(folder), *(Path(folder, name) for name in own if name[0] != ".")}
    return files


def _stamps(files: Iterable[Path]) -> dict[Path, str]:
    return {file: stamp(file) for file in files}
