"""Find a recipe, read it, and check what its types alone can't."""

import os
from numbers import Real
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from race_xml import check_attributes, check_id, check_module_id, gradient, module_version, monster_fields
from racekit.recipe import FORMAT, RECIPE_FILE, TALLEST, BodyRecipe, MorphsRecipe, PhysicsRecipe, Recipe, is_preset
from racekit_common import (
    RacekitError,
    check_format,
    file_errors,
    path_in_settings,
    read_toml,
    to_record,
    where_it_belongs,
)


def recipe_file(path: str | os.PathLike[str]) -> Path:
    """The recipe that a race's folder holds, or the file itself."""
    file = Path(path) / RECIPE_FILE if Path(path).is_dir() else Path(path)
    if not file.is_file():
        raise RacekitError(f"There is no recipe at {file}.", _how_to_find(file))
    return file


def _how_to_find(file: Path) -> str:
    if (text := file.parent / f"{RECIPE_FILE}.txt").is_file():
        return f"Rename {text} to {RECIPE_FILE}. Notepad adds the .txt, and Windows may hide it."
    if near := next((one for one in (Path(), Path(".."), Path("../..")) if (one / RECIPE_FILE).is_file()), None):
        return f'You are in a race\'s folder. For that race, write "{near}" as the folder.'
    return "Name a race's folder, or start one with: racekit new ID"


@file_errors()
def load_recipe(path: str | os.PathLike[str]) -> Recipe:
    """Read a race's folder or its `race.toml`. The result's paths hold from any working folder."""
    file = recipe_file(path)
    folder = file.resolve().parent
    recipe = _recipe_from(read_toml(file), folder, str(file))
    if not (recipe.bodies or recipe.armour or recipe.weapons):
        return recipe
    return replace(recipe, texture_folders=(*recipe.texture_folders, str(folder)))


def checked(recipe: Recipe) -> Recipe:
    """A recipe made in code, held to the same rules as a file."""
    source = f'The recipe "{recipe.id}"'

    def plain(value: Any) -> object:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Real):  # numpy's numbers
            return float(value)
        raise RacekitError(f"{source} contains {value!r}.", "Use text, paths, numbers, lists and dicts.")

    return _recipe_from(msgspec.to_builtins(recipe, enc_hook=plain), Path.cwd(), source)


def _with_layouts(recipe: Recipe) -> Recipe:
    """Heroes change clothes, and most body armour hides a whole body, head and all."""
    layout = "parts" if recipe.has_heroes or recipe.looks.hair or recipe.looks.beards else "whole"
    tables = ((key, getattr(recipe, key)) for key in recipe.__struct_fields__)
    open_tables = {key: body for key, body in tables if isinstance(body, BodyRecipe) and body.layout == "auto"}
    return replace(recipe, **{key: replace(body, layout=layout) for key, body in open_tables.items()})


def _check_looks(recipe: Recipe, source: str) -> None:
    looks = recipe.looks
    gradient(looks.skin_tones)
    gradient(looks.hair_colours, "hair_colours")
    if (
        (looks.hair or looks.beards)
        and not recipe.adopt
        and not any(body.layout == "parts" for body in recipe.bodies.values())
    ):
        raise RacekitError(
            f"{source} has hair or beards under [looks], and only a body in parts can wear them.",
            'Give it a [body] with layout = "parts".',
        )


def _check_adoption(recipe: Recipe, source: str) -> None:
    tables = {
        "[body]": recipe.body,
        "[female]": recipe.female,
        "[child]": recipe.child,
        "[physics]": recipe.physics != PhysicsRecipe(),
        "[morphs]": recipe.morphs != MorphsRecipe(),
    }
    if recipe.adopt and (given := [name for name, table in tables.items() if table]):
        raise RacekitError(
            f"{source} has [adopt] and {given[0]}, and an adopted race keeps the body that its module gives it.",
            "Remove one. To make a new race of that body: racekit new ID --body PACKAGE",
        )


def _check_monster(recipe: Recipe, source: str) -> None:
    """A new recipe ends with this table, so keys for other tables land in it."""
    for name in recipe.monster:
        if name not in ("id", *monster_fields.MONSTER_KEYS) and (place := where_it_belongs(name, Recipe)):
            raise RacekitError(f'{source}: unknown key "{name}" in [monster].', place.strip())
    try:
        monster_fields.monster_values(recipe.monster)
    except RacekitError as error:
        raise RacekitError(f"{source}: {error.cause}", error.remedy) from error


def _check_heights(table: dict[str, Any], source: str) -> None:
    for key, body in ((key, table.get(key)) for key in ("body", "female", "child")):
        height = body.get("height") if isinstance(body, dict) else None
        if isinstance(height, int | float) and TALLEST < height < 100 * TALLEST:
            raise RacekitError(
                f"{source}: the height of [{key}] is {height:g} m, and the most is {TALLEST}.",
                f"Give it in metres, such as {height / 100:g}.",
            )


def _recipe_from(table: dict[str, Any], folder: Path, source: str) -> Recipe:
    check_format(table.get("format", FORMAT), FORMAT, source)
    _check_heights(table, source)
    recipe = _with_layouts(to_record(table, Recipe, source))
    check_id(recipe.id)
    if recipe.output.module is not None:
        check_module_id(recipe.output.module)
    if recipe.output.version is not None:
        module_version(recipe.output.version)
    check_attributes(recipe.attributes.tables())
    _check_monster(recipe, source)
    _check_adoption(recipe, source)
    _check_looks(recipe, source)

    def located(text: str) -> str:
        if not text.strip():
            raise RacekitError(f"{source} has an empty path.", "Name the file, or remove that key.")
        return os.path.normpath(path_in_settings(text, folder, source))

    def with_model(body: BodyRecipe | None) -> BodyRecipe | None:
        return replace(body, model=located(body.model)) if body and not is_preset(body.model) else body

    if recipe.scale and recipe.body and recipe.body.height and recipe.body.skeleton == "human":
        raise RacekitError(
            f"{source} gives both scale and height, and on the human's skeleton they are one thing.", "Remove one."
        )
    if recipe.morphs != MorphsRecipe() and not any(body.layout == "parts" for body in recipe.bodies.values()):
        raise RacekitError(
            f"{source} has [morphs], and a whole body has no channels.", 'Set layout = "parts" under [body].'
        )
    if recipe.campaign.player and recipe.output.runtime is False:
        raise RacekitError(
            f"{source} has player = true and runtime = false, and only the runtime can give the player a race.",
            "Remove one.",
        )
    if recipe.physics.donor and not recipe.own_skeleton:
        raise RacekitError(
            f"{source} has [physics], and a race on the human's skeleton has the human's physics.",
            "Remove it, or give the race a [body] on its own skeleton.",
        )
    texture_folders = tuple(map(located, recipe.texture_folders))
    if absent := [one for one in texture_folders if not Path(one).is_dir()]:
        raise RacekitError(f"{source} has {absent[0]} in texture_folders, and that is no folder.", "Correct the path.")
    clips, morphs, donor = recipe.clips, recipe.morphs, recipe.physics.donor
    head, hand = morphs.head_donor, morphs.hand_donor
    adopt = recipe.adopt
    if adopt and (Path(located(adopt.module)).exists() or set(adopt.module) & set("/\\")):  # Else it is an id.
        adopt = replace(adopt, module=located(adopt.module))
    return replace(
        recipe,
        adopt=adopt,
        texture_folders=texture_folders,
        body=with_model(recipe.body),
        female=with_model(recipe.female),
        child=with_model(recipe.child),
        looks=replace(
            recipe.looks, hair=tuple(map(located, recipe.looks.hair)), beards=tuple(map(located, recipe.looks.beards))
        ),
        morphs=replace(morphs, head_donor=head and located(head), hand_donor=hand and located(hand)),
        clips=clips and replace(clips, files=tuple(map(located, clips.files))),
        armour=recipe.armour and recipe.armour.located(located),
        weapons=tuple(replace(weapon, file=weapon.file and located(weapon.file)) for weapon in recipe.weapons),
        voice=replace(recipe.voice, sounds=recipe.voice.sounds and located(recipe.voice.sounds)),
        physics=PhysicsRecipe(donor=donor and located(donor)),
    )
