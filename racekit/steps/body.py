"""From a recipe's model to the body that goes into the package."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

import msgspec

from race_xml import BodyKind
from racekit.inputs.model import SourceModel, read_generated, read_source
from racekit.inputs.takes import with_storable_takes
from racekit.race import Race, WrittenBody
from racekit.recipe import BodyRecipe, Recipe, is_blobber, is_preset
from racekit_common import RacekitError, cached, in_threads
from reframe import (
    MeshChoice,
    Reframed,
    Size,
    ground_tail,
    reframe,
    size_for_game,
    sole_and_crown,
    with_firm_face,
    with_fists,
)
from rig import Skeleton
from rig.formats import allowed_folders
from rig.human import HUMAN, HUMAN_HEIGHT, HUMAN_SCALE


def with_bodies(race: Race, recipe: Recipe) -> Race:
    bodies = written_bodies(recipe)
    race = replace(race, bodies=bodies)
    scale = HUMAN_SCALE * race.man.size.agent_scale if race.man else recipe.scale
    return race.plus(notes=(note for body in bodies for note in body.notes), spec=replace(race.spec, scale=scale))


def written_bodies(recipe: Recipe) -> tuple[WrittenBody, ...]:
    """A race has one skeleton, so the others are fitted onto the man's. One with no height takes his scale."""
    sources = dict(zip(get_args(BodyKind), in_threads(partial(_source, recipe), get_args(BodyKind)), strict=True))
    man = written_body(recipe.body, recipe.scale, sources["man"]) if recipe.body else None
    his_scale = man.size.agent_scale if man else (recipe.scale or HUMAN_SCALE) / HUMAN_SCALE
    skeleton, ground = (man.body.skeleton, sole_and_crown(man.body)[0]) if man else (HUMAN, 0.0)
    bodies, is_legless = [man] if man else [], bool(man and ground_tail(man.reframed))
    for kind in get_args(BodyKind)[1:]:
        if body := recipe.bodies.get(kind):
            agent_scale = None if body.height else his_scale
            bodies.append(_on_skeleton(kind, body, skeleton, ground, agent_scale, sources[kind], is_legless))
        elif recipe.body and sources[kind]:
            like_him = msgspec.structs.replace(recipe.body, height=None, keep_meshes=(), drop_meshes=())
            bodies.append(_on_skeleton(kind, like_him, skeleton, ground, his_scale, sources[kind], is_legless))
        elif kind == "child" and man and man.layout == "whole" and any(m.kind == "beard" for m in man.body.meshes):
            bodies.append(replace(man.without([mesh.kind == "beard" for mesh in man.body.meshes]), kind=kind))
    return tuple(bodies)


def _source(recipe: Recipe, kind: BodyKind) -> SourceModel | None:
    """A generated man, and the woman and child that he brings, or that a preset in their own table has."""
    body = recipe.bodies.get(kind, recipe.body)
    has_own = kind != "man" and kind in recipe.bodies
    if body is None or not (is_preset(body.model) if has_own else is_blobber(body.model)):
        return None
    return cached(_generated, body.model, body.bones, kind, allowed_folders())


def _generated(model: str, bones: Mapping[str, str], kind: BodyKind, _folders: object) -> SourceModel | None:
    source = read_generated(Path(model), bones, kind)
    return source and with_storable_takes(source, Path(model))


def written_body(recipe: BodyRecipe, scale: float | None = None, source: SourceModel | None = None) -> WrittenBody:
    """The man's."""
    agent_scale = scale and scale / HUMAN_SCALE
    if recipe.skeleton == "human":
        return _on_skeleton("man", recipe, HUMAN, 0.0, agent_scale, source)
    source, reframed = _reframed(recipe, source)
    return _finished("man", recipe, source, *size_for_game(reframed, recipe.height, recipe.size_in, agent_scale))


def _reframed(recipe: BodyRecipe, source: SourceModel | None = None) -> tuple[SourceModel, Reframed]:
    path = Path(recipe.model)
    if not (source or is_blobber(path) or path.exists()):
        hint = f'Did you mean "../{path.name}"? ' if (path.parent.parent / path.name).exists() else ""
        raise RacekitError(f"The recipe's model {path} is not there.", f"{hint}Paths start at the recipe's folder.")
    source = source or with_storable_takes(read_source(path, recipe.bones, recipe.layout == "parts", recipe), path)
    socket = source.blobber.weapon if source.blobber else None
    choice = MeshChoice(recipe.keep_meshes, recipe.drop_meshes, recipe.triangles)
    weapon = socket.origin if socket else None
    try:
        return source, reframe(source.model.body, source.humanoid, recipe.posture, weapon, choice)
    except RacekitError as error:
        raise RacekitError(f"{recipe.model}: {error.cause}", error.remedy) from error


def _on_skeleton(
    kind: BodyKind,
    recipe: BodyRecipe,
    skeleton: Skeleton,
    ground: float,
    agent_scale: float | None,
    source: SourceModel | None = None,
    is_legless: bool = False,
) -> WrittenBody:
    """The skeleton's size is given, so only the skin's scale can bring the body to its height."""
    from reframe import fitted_onto

    source, reframed = _reframed(recipe, source)
    if ground_tail(reframed) and not is_legless:
        raise RacekitError(
            f"{recipe.model} has a tail and no legs, and the race's skeleton has legs.",
            'Such a body must be under [body], with skeleton = "own".',
        )
    # With a scale, the model's own size plays no part, so there is nothing to doubt in it.
    sized, size = size_for_game(reframed, recipe.height or (HUMAN_HEIGHT if agent_scale else None))
    fitted = fitted_onto(sized, skeleton, ground)
    sole, crown = sole_and_crown(fitted.body)
    agent_scale = agent_scale or size.height / (crown - sole)
    return _finished(kind, recipe, source, fitted, Size(agent_scale * (crown - sole), agent_scale, agent_scale))


def _finished(kind: BodyKind, recipe: BodyRecipe, source: SourceModel, reframed: Reframed, size: Size) -> WrittenBody:
    in_parts = recipe.layout == "parts"
    body = reframed.body if in_parts else with_fists(reframed)
    return WrittenBody(kind, source, reframed, size, with_firm_face(body), "parts" if in_parts else "whole")
