"""Start a race: write its recipe, and build it."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from race_xml.ids import check_id, check_text, name_from_id
from racekit.api.building import build_race
from racekit.first_recipe import recipe_text
from racekit.model_kinds import is_blobber, is_preset
from racekit.recipe import RECIPE_FILE, BodyRecipe, ClipsRecipe, Recipe, checked
from racekit.results import BuildResult
from rig.errors import RacekitError
from rig.files import file_errors, write_file

_BLOBBER_CLIPS = ClipsRecipe(roles={name: name for name in ("idle", "walk", "attack", "hit", "death")})


@file_errors()
def new_race(
    id: str,
    *,
    name: str | None = None,
    scale: float | None = None,
    body: str | os.PathLike[str] | None = None,
    height: float | None = None,
    bones: Mapping[str, str] | None = None,
    parent: str | os.PathLike[str] = ".",
    game: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> BuildResult:
    """Write `parent/ID/race.toml` and build it. When the build fails, nothing is left behind.

    `body` is a model file, a Blobber manifest or `body.toml`, or the name of a preset.
    """
    check_id(id)
    check_text(name or "", "The name")
    if body is None and (height is not None or bones):
        raise RacekitError(
            "A height or a bone map needs a body.", "Add --body FILE or, to resize the human's body, use --scale."
        )
    folder, files = Path(parent) / id, {}
    if body is not None and is_preset(os.fspath(body)):
        files[folder / "body.toml"] = _preset_text(os.fspath(body))
        body = folder / "body.toml"
    settings = None if body is None else BodyRecipe(os.fspath(body), height, bones=dict(bones or {}))
    clips = _BLOBBER_CLIPS if body is not None and is_blobber(Path(body)) else None
    recipe = checked(Recipe(id, name or name_from_id(id), scale, settings, clips=clips))
    files = {folder / RECIPE_FILE: recipe_text(recipe, folder), **files}

    if not force and (taken := next((path for path in files if path.exists()), None)):
        raise RacekitError(
            f"{taken} already exists.",
            f"Build that race with `racekit build {id}`, choose another id, or pass --force to start it again.",
        )
    with _undone_on_failure(folder, files):
        return build_race(folder, game=game, force=force)


def _preset_text(name: str) -> str:
    from blobber.knob_files import knobs_text, preset_knobs

    return knobs_text(preset_knobs(name))


@contextmanager
def _undone_on_failure(folder: Path, files: Mapping[Path, str]) -> Iterator[None]:
    is_new = not folder.exists()
    before = {path: path.read_bytes() for path in files if path.exists()}
    try:
        for path, text in files.items():
            write_file(path, text.encode())
        yield
    except BaseException:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        for path in () if is_new else files:
            if path in before:
                write_file(path, before[path])
            else:
                path.unlink(missing_ok=True)
        raise
