"""The build's step for `[adopt]`: another module's race, as the `Race` that the later steps work on."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from armour import find_tail
from race_xml import HUMAN_SKELETON, BodyKind, Meshes, Parts, RaceSpec, SkinBody, WholeBody
from racekit.inputs.adopted import Adopted, is_part, slots_of
from racekit.inputs.model import SourceModel
from racekit.race import Race, WrittenBody
from racekit.recipe import Recipe
from racekit.steps.adopted_xml import adoption_of
from racekit_common import RacekitError, listed
from reframe import Reframed, Size, as_it_is, has_human_order, sole_and_crown, turned_bones
from rig import Body, Model, OwnBones, Skeleton
from rig.human import HUMAN, HUMAN_SCALE, leg_length
from rig.humanoid import lies_on_tail
from tpactool import read_body

_GET_IT = "Use the module as players get it, with its packages and the modules that it needs, and name the game."


def adopted_for(recipe: Recipe, adopted: Adopted) -> Race:
    has_styles = bool(recipe.looks.hair or recipe.looks.beards)
    race = adopted_race(adopted, replace(recipe.spec(), scale=recipe.scale), has_styles)
    if has_styles:
        require_body(race, "no hair can be fitted to it")
        if all(body.layout == "whole" for body in race.bodies):
            raise RacekitError(
                f"{adopted.id} is one mesh, head and all, and only a body in parts can wear hair or beards.",
                "Take hair and beards out of [looks].",
            )
    if race.spec.refits_worn and race.lacks_body:
        lack = f"The troops' armour was not refitted, since the body of {adopted.id} is not at hand."
        race = replace(race.plus(notes=[lack]), missing=(lack,))
    return race


def adopted_race(adopted: Adopted, spec: RaceSpec, with_natives: bool = False) -> Race:
    """`spec` has what a recipe asks for. The result's also has what their XML says.

    A race that shows only Native's meshes has no bodies, as a new one has none, unless it is `with_natives`.
    """
    spec = replace(spec, id=adopted.id, adoption=adoption_of(adopted))
    agent_scale = (spec.scale or adopted.min_scale) / HUMAN_SCALE
    is_native = (
        not with_natives
        and adopted.skeleton_name == HUMAN_SKELETON
        and all(adopted.native_meshes.issuperset(adopted.parts(kind)) for kind in adopted.shown)
    )
    bodies, own_bones = [], None
    for kind in () if is_native else adopted.shown:
        if _is_at_hand(adopted, kind) and (body := adopted.body(kind)):
            written, bones = _written(adopted, kind, body, agent_scale)
            bodies.append(written)
            own_bones = own_bones or bones
        elif kind == "man":
            break
    present: dict[BodyKind, Body | None] = {each.kind: each.body for each in bodies} or dict.fromkeys(adopted.shown)
    shown = tuple(SkinBody(kind, _meshes(adopted, kind, body, spec)) for kind, body in present.items())
    skeleton = None if adopted.skeleton_name in ("", HUMAN_SKELETON) else adopted.skeleton_name
    if skeleton and not shown:
        shown = (SkinBody("man", Parts("", "", "", "")),)
    spec = replace(spec, scale=spec.scale or adopted.min_scale, skeleton=skeleton, bodies=() if is_native else shown)
    race = Race(spec, tuple(bodies), adopted=adopted, own_bones=own_bones)
    return race.plus(notes=[adopted.absence(), *_unsuitable(race, adopted)])


def require_body(race: Race, purpose: str) -> None:
    """For what can't be made without the body. `purpose` goes on from "so"."""
    adopted = race.adopted
    if adopted and race.lacks_body:
        absent = adopted.absent_parts("man") if adopted.skins else []
        cause = (
            f"The game's packages lack {listed(absent, 4)}."
            if absent
            else "Its meshes have no weights for its skeleton."
        )
        raise RacekitError(
            f"The body of {adopted.id} is not at hand, so {purpose}. {adopted.absence() or cause}",
            _GET_IT,
        )


def _is_at_hand(adopted: Adopted, kind: BodyKind) -> bool:
    """An install with no packages lacks Native's head, and the rest of a body can still be fitted."""
    absent = adopted.absent_parts(kind)
    return adopted.native_meshes.issuperset(absent) and slots_of(adopted.shown[kind])[0] not in absent


def as_humanoid(adopted: Adopted, body: Body) -> tuple[Reframed, OwnBones | None]:
    try:
        return as_it_is(body)
    except RacekitError as error:
        raise RacekitError(
            f"The skeleton {adopted.skeleton_name} of {adopted.id} is not a humanoid's. {error.cause}",
            "racekit fits armour and clips only to a body with a spine, a head, two arms and two legs.",
        ) from error


def _written(adopted: Adopted, kind: BodyKind, body: Body, agent_scale: float) -> tuple[WrittenBody, OwnBones | None]:
    reframed, own_bones = as_humanoid(adopted, body)
    sole, crown = sole_and_crown(reframed.body)
    leg_ratio = agent_scale * leg_length(reframed.body.skeleton) / leg_length(HUMAN)
    size = Size(agent_scale * (crown - sole), leg_ratio, agent_scale)
    source = SourceModel(Model(reframed.source), reframed.humanoid)
    layout: Literal["whole", "parts"] = "whole" if adopted.is_whole(kind) else "parts"
    beards = tuple(_beards(adopted, kind, reframed.body.skeleton, own_bones)) if layout == "parts" else ()
    return WrittenBody(kind, source, reframed, size, reframed.body, layout, True, beards), own_bones


def _beards(adopted: Adopted, kind: BodyKind, skeleton: Skeleton, own_bones: OwnBones | None) -> Iterator[Body]:
    for name in adopted.styles(kind, "beard"):
        meshes = filter(is_part, read_body(adopted.index, required_skeleton(adopted), [name]).meshes)
        yield Body(skeleton, tuple(map(own_bones.on_stand_in, meshes) if own_bones else meshes))


def _meshes(adopted: Adopted, kind: BodyKind, body: Body | None, spec: RaceSpec) -> Meshes:
    trunk, feet, hands, head = slots_of(adopted.shown[kind])
    if adopted.is_whole(kind):
        return WholeBody(adopted.parts(kind)[0], spec.new_name("hidden"))
    kept = () if not body else ("body", "legs") if lies_on_tail(body) else ("body",) if find_tail(body) else ()
    return Parts(trunk, head, hands, feet, never_hidden=kept)


def _unsuitable(race: Race, adopted: Adopted) -> Iterator[str]:
    scope, name, skeleton = adopted.home.scope, adopted.skeleton_name, adopted.skeleton
    if not scope.has_campaign and "MultiplayerGame" in scope.game_types:
        yield f"{adopted.home.module.id} is a multiplayer module. Troops and items are made for single player."
    if not adopted.monster:
        yield f'No Monster "{adopted.id}" loads, so the game can\'t spawn the race.'
    if skeleton and skeleton is not HUMAN:
        suits = "Armour and clips are made for it as it is."
        if not has_human_order(skeleton):
            yield f"{name} lacks the human's 28 bones in their order, so it can't play the human's clips. {suits}"
        elif turned := turned_bones(skeleton):
            yield f"{name} has other axes than the human's at {listed(turned)}, so the human's clips twist it. {suits}"
        elif len(skeleton) > len(HUMAN):
            yield f"{name} has {len(skeleton)} bones, and each clip that it plays must have as many. {suits}"
    for written in race.bodies:
        if absent := adopted.absent_parts(written.kind):
            yield f"The game's packages lack {listed(absent, 4)}, so the {written.kind} is measured without that."


def required_skeleton(adopted: Adopted) -> Skeleton:
    if adopted.skeleton is None:
        raise RacekitError(
            f"The skeleton of {adopted.id} is not at hand, so no clips can be made. {adopted.absence()}", _GET_IT
        )
    return adopted.skeleton
