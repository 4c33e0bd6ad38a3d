"""Start an add-on for a race that another module defines."""

import os
from dataclasses import dataclass
from pathlib import Path

from race_xml import MAX_ID, RaceSpec, check_id, check_object_id, name_from_id, tidy_id
from racekit.api.new import path_from, remarked
from racekit.inputs.adopted import Adopted, game_of, read_their_module, refuse_inside
from racekit.recipe import FORMAT, RECIPE_FILE
from racekit.steps.adopted import adopted_race
from racekit.steps.adopted_clips import footing_note
from racekit_common import RacekitError, backup_notes, file_errors, is_same_file, replace_files, toml_value
from rig.human import HUMAN

_ADDON = "_addon"


@dataclass(frozen=True)
class AdoptResult:
    race: str
    module: str  # the id of the module that defines it
    recipe: Path
    skeleton: str  # empty if it is not known
    bones: int | None  # None if no package has the skeleton
    min_scale: float
    height: float | None  # metres in the game; None for Native's body, or one that is not at hand
    meshes: tuple[str, ...]  # of the naked man
    skins: int
    monsters: tuple[str, ...]
    absent: dict[str, list[str]]  # "skeleton", "mesh", "material" or "clip": the names that no package has
    notes: tuple[str, ...]


@file_errors()
def adopt_race(
    module: str | os.PathLike[str],
    race: str | None = None,
    output: str | os.PathLike[str] | None = None,
    *,
    game: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> AdoptResult:
    """Write `output/race.toml` for an add-on to a race of `module`, which is a folder or an installed module's id.

    `race` may be left out if the module has one. `output` is the race's id by default. The module is only read.
    """
    adopted = read_their_module(module, game_of(module, game)).race(race)
    theirs = adopted.home.module
    try:
        check_object_id(adopted.id, "a race")
    except RacekitError as error:
        raise RacekitError(error.cause, f"Rename it in {theirs.id} first. {error.remedy}") from error
    folder = Path(output) if output else _usual_folder(adopted)
    refuse_inside(folder, theirs, "Name a folder outside it with -o.")
    file = folder / RECIPE_FILE
    if file.exists() and not force:
        raise RacekitError(f"{file} already exists.", "Name another folder with -o, or pass --force to start again.")
    made = adopted_race(adopted, RaceSpec(adopted.id))
    # Its people would play the human's clips in towns, and those do not fit such a skeleton.
    converts = bool(made.own_bones) or len(adopted.skeleton or ()) > len(HUMAN)
    backups = replace_files({file: _recipe_text(adopted, folder, converts).encode()})
    return AdoptResult(
        race=adopted.id,
        module=theirs.id,
        recipe=file,
        skeleton=adopted.skeleton_name,
        bones=len(adopted.skeleton) if adopted.skeleton else None,
        min_scale=adopted.min_scale,
        height=made.man.size.height if made.man else None,
        meshes=tuple(adopted.parts("man")) if adopted.shown else (),
        skins=len(adopted.skins),
        monsters=tuple(made.spec.adoption.monsters) if made.spec.adoption else (),
        absent=adopted.absent,
        notes=(*made.notes, *filter(None, [None if converts else footing_note(made)]), *backup_notes(backups.values())),
    )


def _usual_folder(adopted: Adopted) -> Path:
    """A module is often named for its race, and Windows takes dwarf and Dwarf for one folder."""
    folder = Path(tidy_id(adopted.id))
    return (
        Path(_addon_id(adopted))
        if folder.name == adopted.home.module.folder.name.lower() and _is_here(adopted)
        else folder
    )


def _is_here(adopted: Adopted) -> bool:
    return is_same_file(adopted.home.module.folder.parent, Path())


def _addon_id(adopted: Adopted) -> str:
    """The race's id, unless a module has it or none can."""
    game, id = adopted.home.scope.game, tidy_id(adopted.id)
    modules = (*adopted.home.mods, *(game.modules if game else ()))
    try:
        check_id(id)
        is_free = all(id not in (module.id.lower(), module.folder.name.lower()) for module in modules)
    except RacekitError:
        is_free = False
    return id if is_free else id[: MAX_ID - len(_ADDON)] + _ADDON


def _recipe_text(adopted: Adopted, folder: Path, converts: bool) -> str:
    off = "" if converts else "# "
    lines = [
        f"format = {FORMAT}",
        remarked(f"id = {toml_value(_addon_id(adopted))}", "the add-on's module"),
        f"name = {toml_value(name_from_id(adopted.id))}",
        "",
        "[adopt]",
        f"module = {toml_value(path_from(folder, str(adopted.home.module.folder)))}",
        f"race = {toml_value(adopted.id)}",
        "",
        remarked("# [armour]", "refit the game's armour onto the race"),
        '# cultures = ["empire"]',
        "",
        remarked("# [[troops]]", "copy a troop tree, with its armour refitted"),
        '# copy = "imperial_recruit"',
        "",
        remarked(f"{off}[clips]", "convert the human's clips that it still plays"),
        f'{off}human_set = "retarget"',
        "",
        "# [campaign]",
        remarked('# taverns = ["empire"]', "these towns hire out its troops"),
        "",
        remarked("[monster]", "any Monster attribute or flag"),
        "# hit_points = 100",
    ]
    return "\n".join(lines) + "\n"
