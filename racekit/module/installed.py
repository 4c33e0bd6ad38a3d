"""What the game already has: it, not the build folder, decides the order of races and whose a module is."""

from collections.abc import Collection
from pathlib import Path

from race_xml import OFFICIAL_IDS, Game, check_module_id, find_path
from racekit.module.order import races_in
from racekit.module.plans import ModulePlan
from racekit.module.record import ModuleRecord, read_record
from racekit.recipe import RECIPE_FILE
from racekit_common import RacekitError, file_errors, is_same_file, listed


@file_errors()
def folder_in_game(game: Game, module: str) -> Path:
    """It need not exist."""
    if module.lower() in map(str.lower, OFFICIAL_IDS):
        raise RacekitError(f"{module} is one of the game's own modules.", "racekit never changes those.")
    check_module_id(module)
    return find_path(game.modules_folder, module) or game.modules_folder / module


def in_game_order(plan: ModulePlan, target: Path) -> ModulePlan:
    return plan.ordered(races_in(target))


def other_project(plan: ModulePlan, target: Path) -> Path | None:
    """The project that installed the module, unless it is this one, or is gone as it is after a move."""
    record = read_record(target)
    project = Path(record.project) if record and record.project else None
    return project if project and project.is_dir() and not is_same_file(project, plan.project) else None


def refuse_other_project(plan: ModulePlan, target: Path) -> None:
    if project := other_project(plan, target):
        raise RacekitError(
            f"{target} was installed from another project, {project}.",
            "Give this one another id with [output] module. Or pass --force, and this project takes the module over.",
        )


def leaving_notes(plan: ModulePlan, target: Path, drop: Collection[str]) -> list[str]:
    """Refuses to take a race out of the game unless `drop` names it."""
    before = races_in(target)
    leaving = [race for race in before if race not in plan.races]
    heirs = {old: new for old, new in zip(before, plan.races, strict=False) if old in leaving and new not in before}
    moved = [race for place, race in enumerate(before) if race in plan.races and plan.races.index(race) != place]
    effects = [f"{new} takes the place of {old}, in saved games too." for old, new in heirs.items()]
    effects += [f"That moves {listed(moved)} up, and saved games know a race by its place."] * bool(moved)
    if unasked := [race for race in leaving if race not in drop]:
        project = other_project(plan, target)
        raise RacekitError(
            " ".join([f"{listed(unasked, 20)} would leave {target}, since no recipe here makes that race.", *effects]),
            (
                f"Another project installed it, {project}: give this one another id with [output] module."
                if project
                else "Put each recipe back beside the others."
            )
            + f" To take a race out of the game, run: racekit install {_options(unasked)}",
        )
    return [*(f"The race {race} is no longer in this module." for race in leaving), *effects]


def former_builds(plan: ModulePlan) -> list[Path]:
    """The modules beside this one that were built from its races, when they or the module had another id."""
    is_own_folder = (plan.project / RECIPE_FILE).exists() and not plan.recipes[0].output.module
    beside = sorted(plan.folder.parent.iterdir()) if plan.folder.parent.is_dir() else []
    records = {path: _readable_record(path) for path in beside if path.name.lower() != plan.folder.name.lower()}
    return [path for path, old in records.items() if old and (is_own_folder or {*old.races} & {*plan.races})]


def former_installs(plan: ModulePlan, game: Game) -> list[Path]:
    """The modules that a race's own folder put into the game when it had another id."""
    if plan.recipes[0].output.module or not (plan.project / RECIPE_FILE).exists():
        return []
    built = {path.name for path in former_builds(plan)}

    def is_former(folder: Path, record: ModuleRecord | None) -> bool:
        if not record or record.races != (folder.name,) or folder.name.lower() == plan.folder.name.lower():
            return False
        return is_same_file(Path(record.project), plan.project) if record.project else folder.name in built

    return [module.folder for module in game.all_modules if is_former(module.folder, _readable_record(module.folder))]


def refuse_former(plan: ModulePlan, former: Collection[Path]) -> None:
    if names := [folder.name for folder in former]:
        raise RacekitError(
            f"{plan.project.resolve()} is in the game as {listed(names)}, and its id is now {plan.folder.name}.",
            f"To replace the old race, run: racekit install {_options(names)}. To have both, pass --force.",
        )


def _readable_record(folder: Path) -> ModuleRecord | None:
    """A module that a later release wrote is no concern of this one."""
    try:
        return read_record(folder)
    except RacekitError:
        return None


def _options(races: Collection[str]) -> str:
    return " ".join(f"--drop {race}" for race in races)
