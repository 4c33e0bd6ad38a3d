"""The text of a new race's recipe, which shows the keys that people change next."""

import os
from collections.abc import Mapping
from pathlib import Path

from racekit.recipe import FORMAT, Recipe
from rig.settings import toml_value

_COMMENT_COLUMN = 34


def recipe_text(recipe: Recipe, folder: Path) -> str:
    body = recipe.body
    lines = [f"format = {FORMAT}", f"id = {toml_value(recipe.id)}", f"name = {toml_value(recipe.name)}"]
    if recipe.scale or not body:
        lines.append(_key("scale", recipe.scale, "1.07", "the adult man's min_scale; the human's is 1.07"))
    if body:
        lines += [
            "",
            "[body]",
            f"model = {toml_value(_path_from(folder, body.model))}",
            _key("height", body.height, "1.8", "metres, from sole to crown"),
            _key("bones", body.bones, '{ l_hand = "Hand.L" }', "overrides the automatic bone map"),
        ]
    if recipe.clips:
        lines += ["", _remarked("[clips]", "without this table, the race plays the human's clips")]
        lines.append(f"roles = {toml_value(recipe.clips.roles)}")
    lines += ["", _remarked("[monster]", "any Monster attribute or flag"), "# hit_points = 100", "# CanRide = true"]
    return "\n".join(lines) + "\n"


def _key(key: str, value: float | Mapping[str, str] | None, example: str, meaning: str) -> str:
    return _remarked(f"{key} = {toml_value(value)}" if value else f"# {key} = {example}", meaning)


def _remarked(line: str, remark: str) -> str:
    return f"{line:<{_COMMENT_COLUMN}} # {remark}"


def _path_from(folder: Path, path: str) -> str:
    try:
        return Path(os.path.relpath(Path(path).resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return Path(path).as_posix()
