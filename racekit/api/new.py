"""Start a race: write its recipe, and build it."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from msgspec.structs import replace as changed

from race_xml import Armour, Hero, check_id, check_text, find_path, name_from_id
from racekit.api.build import build_race
from racekit.inputs.recipes import checked
from racekit.recipe import FORMAT, RECIPE_FILE, BodyRecipe, ClipsRecipe, Recipe, TroopRecipe, is_blobber, is_preset
from racekit.results import BuildResult
from racekit_common import (
    RacekitError,
    backup_notes,
    counted,
    file_errors,
    listed,
    replace_files,
    resolved,
    toml_value,
    write_file,
)

_COMMENT_COLUMN = 34
_MODEL_SUFFIXES = (".fbx", ".gltf", ".glb", ".vrm", ".obj")
_BLOBBER_CLIPS = ClipsRecipe(roles={name: name for name in ("idle", "walk", "attack", "hit", "death")})


def recipe_text(recipe: Recipe, folder: Path) -> str:
    body = recipe.body
    lines = [f"format = {FORMAT}", f"id = {toml_value(recipe.id)}", f"name = {toml_value(recipe.name)}"]
    if recipe.scale or not body:
        lines.append(_key("scale", recipe.scale, "1.07", "the adult man's min_scale; the human's is 1.07"))
    if body:
        lines += [
            "",
            "[body]",
            f"model = {toml_value(path_from(folder, body.model))}",
            _key("height", body.height, "1.8", "metres, from sole to crown"),
            _key("bones", body.bones, '{ l_hand = "Hand.L" }', "overrides the automatic bone map"),
        ]
        given = {"triangles": body.triangles, "up": body.up, "forward": body.forward, "race": body.race}
        lines += [f"{key} = {toml_value(value)}" for key, value in given.items() if value]
        lines += ['layout = "parts"'] * (body.layout == "parts")
        for joint, place in body.joints.items():  # a line each, as the report prints them
            lines.append(
                f"joints.{joint if joint.isidentifier() and joint.isascii() else toml_value(joint)} = {list(place)}"
            )
    for table, other in (("female", recipe.female), ("child", recipe.child)):
        if other:
            keys = {"model": path_from(folder, other.model), "race": other.race, "skin": other.skin}
            lines += ["", f"[{table}]", *(f"{key} = {toml_value(value)}" for key, value in keys.items() if value)]
            lines += ['layout = "parts"'] * (other.layout == "parts")
    if recipe.clips:
        lines += ["", remarked("[clips]", "without this table, the race plays the human's clips")]
        lines.append(f"roles = {toml_value(recipe.clips.roles)}")
    for troop in recipe.troops:
        lines += ["", remarked("[[troops]]", "for Custom Battle"), f"id = {toml_value(troop.id or '')}"]
        lines += [f"name = {toml_value(troop.name)}", "female = true", *_armour(troop.armour)]
    for hero in recipe.heroes:
        lines += [
            "",
            remarked("[[heroes]]", "a companion, to be met in a tavern"),
            f"id = {toml_value(hero.id)}",
            f"name = {toml_value(hero.name)}",
            *(["female = true"] if hero.female else []),
            *_armour(hero.armour or "auto"),
            _key("story", None, '"I was born..."', "told when you first meet"),
            _key("skills", None, "{ Bow = 150 }", "over those of a seasoned fighter"),
            _key("traits", None, "{ Valor = 1 }", "from -2 to 2"),
        ]
    lines += ["", remarked("[monster]", "any Monster attribute or flag"), "# hit_points = 100", "# CanRide = true"]
    return "\n".join(lines) + "\n"


def _armour(kind: Armour) -> list[str]:
    meaning = 'keeps the clothes of the model; "auto" shows refitted armour'
    return [] if kind == "auto" else [remarked(f"armour = {toml_value(kind)}", meaning)]


def _key(key: str, value: float | Mapping[str, str] | None, example: str, meaning: str) -> str:
    return remarked(f"{key} = {toml_value(value)}" if value else f"# {key} = {example}", meaning)


def remarked(line: str, remark: str) -> str:
    return f"{line:<{_COMMENT_COLUMN}} # {remark}"


def path_from(folder: Path, path: str) -> str:
    try:
        return Path(os.path.relpath(Path(path).resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return Path(path).as_posix()


@file_errors()
def new_race(
    id: str,
    *,
    name: str | None = None,
    scale: float | None = None,
    body: str | os.PathLike[str] | None = None,
    height: float | None = None,
    bones: Mapping[str, str] | None = None,
    up: str | None = None,
    forward: str | None = None,
    joints: Mapping[str, Sequence[float]] | None = None,
    triangles: int | None = None,
    race: str | None = None,
    female: bool = False,
    companion: bool = False,
    parent: str | os.PathLike[str] = ".",
    game: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> BuildResult:
    """Write `parent/ID/race.toml` and build it. When the build fails, nothing is left behind.

    `body` is a model file, a Blobber manifest or `body.toml`, or the name of a preset. `companion` adds a hero of the
    race's name, and `female` makes that hero and the race's soldier women. `up`, `forward` and `joints` are for a mesh
    with no rig. `body` may also be a package or a module's folder, with `race` if that has several.
    """
    check_id(id)
    check_text(name or "", "The name")
    if body is None and (height is not None or bones):
        raise RacekitError(
            "A height or a bone map needs a body.", "Add --body FILE or, to resize the human's body, use --scale."
        )
    if body is None and (up or forward or joints or race or triangles is not None):
        raise RacekitError("--up, --forward, --joint, --race and --triangles need a body.", "Add --body FILE.")
    folder, files = Path(parent) / id, {}
    if body is not None and Path(body).is_dir():
        body = _model_in(os.fspath(body))
    if body is not None and is_preset(os.fspath(body)):
        files[folder / "body.toml"] = _preset_text(os.fspath(body))
        body = folder / "body.toml"
    if body is not None and not files:
        Path(body).stat()  # Its path is as typed, so a build's remedy would not fit.
    settings = None if body is None else BodyRecipe(os.fspath(body), height, bones=dict(bones or {}))
    if settings:
        places = {joint: [*place] for joint, place in (joints or {}).items()}
        settings = changed(settings, up=up, forward=forward, joints=places, triangles=triangles, race=race)
    settings, woman, child = _with_family(settings, folder) if settings else (None, None, None)
    clips = _BLOBBER_CLIPS if body is not None and is_blobber(Path(body)) else None
    name = name or name_from_id(id)
    # A model of one character comes dressed, and the game's clothes would hide its own.
    armour: Armour = "auto" if body is None or is_blobber(Path(body)) else "invisible"
    troops = (TroopRecipe(id=f"{id}_warrior", name=name, female=True, armour=armour),) if female else ()
    heroes = (Hero(f"{id}_companion", name, female=female, armour=armour),) if companion else ()
    recipe = Recipe(id, name, scale, settings, woman, child=child, clips=clips, troops=troops, heroes=heroes)
    recipe = checked(recipe)
    files = {folder / RECIPE_FILE: recipe_text(recipe, folder), **files}

    if not force and (taken := next((path for path in files if path.exists()), None)):
        raise RacekitError(
            f"{taken} already exists.",
            f"Build that race with `racekit build {id}`, choose another id, or pass --force to start it again.",
        )
    with _undone_on_failure(folder, files) as backups:
        build = build_race(folder, game=game, force=force)
    return replace(build, notes=(*build.notes, *backup_notes(backups)))


def _with_family(man: BodyRecipe, folder: Path) -> tuple[BodyRecipe, BodyRecipe | None, BodyRecipe | None]:
    """Another module's race brings its layout, its woman and its child."""
    from racekit.inputs.model import is_packaged

    if not is_packaged(Path(man.model)):
        return man, None, None
    from racekit.inputs.adopted import refuse_inside
    from racekit.inputs.package_body import race_in

    if not (adopted := race_in(Path(man.model), man.race)):
        return man, None, None
    refuse_inside(folder, adopted.home.module, "Run the command in a folder outside it.")
    bodies = {
        kind: changed(
            man if kind == "man" else BodyRecipe(man.model, race=adopted.id, skin=skin.get("name")),
            layout="auto" if adopted.is_whole(kind) else "parts",
        )
        for kind, skin in adopted.shown.items()
        if kind == "man" or (skin.get("name") and not adopted.absent_parts(kind))
    }
    return bodies.get("man", man), bodies.get("woman"), bodies.get("child")


def _model_in(folder: str) -> str:
    """The model of an unpacked download. A preset's name stays a preset, whatever folders there are."""
    from blobber import PRESETS

    if folder.lower() in PRESETS:
        return folder
    if find_path(Path(folder), "SubModule.xml"):
        return str(Path(folder).absolute())  # A bare name would be a preset's.
    models = sorted(str(path) for path in Path(folder).rglob("*") if path.suffix.lower() in _MODEL_SUFFIXES)
    if len(models) != 1:
        raise RacekitError(
            f"{folder} is a folder with {counted(len(models), 'model')}.",
            f"Name one: {listed(models)}." if models else "Name an FBX, glTF, GLB, VRM or OBJ file.",
        )
    return models[0]


def _preset_text(name: str) -> str:
    from blobber import knobs_text, preset_knobs

    return knobs_text(preset_knobs(name))


@contextmanager
def _undone_on_failure(folder: Path, files: Mapping[Path, str]) -> Iterator[list[Path]]:
    """Yields the backups of the files that it replaced."""
    is_new = not folder.exists()
    before = {path: path.read_bytes() for path in files if path.exists()}
    try:
        yield [*replace_files({path: text.encode() for path, text in files.items()}).values()]
    except BaseException:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        for path in () if is_new else files:
            if path in before:
                if path.read_bytes() != before[path]:
                    write_file(resolved(path), before[path])
            else:
                path.unlink(missing_ok=True)
        raise
