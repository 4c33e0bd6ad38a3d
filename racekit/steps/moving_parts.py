"""The build's step for tails, second arms and `keep_bones`. Their motion is made with the clips."""

from dataclasses import replace

from racekit.race import BuildContext, Race, WrittenBody
from racekit.recipe import ClipsRecipe, Recipe
from racekit.steps.human_clips import conversion_obstacle
from racekit_common import RacekitError, listed
from reframe import (
    choose_bones,
    ground_tail,
    legs_along,
    longer_skeleton,
    with_extra_bones,
    with_second_arms,
    with_tail_on_legs,
)
from rig import Body, Skeleton

_EXTRA_BONES = (
    "Extra bones rest on one report: EFSDK's, of such troops in battle on game 1.4.8. Build again after each game "
    "update, and with no mod that adds human clips. The face editor, the portrait of a saved game and the previews "
    "of the party and inventory screens use the human's skeleton, and may crash on this race"
)


def with_moving_parts(race: Race, recipe: Recipe, context: BuildContext) -> Race:
    for kind, body in recipe.bodies.items():
        if body.keep_bones and (kind != "man" or not recipe.own_skeleton):
            raise RacekitError(
                f"The {kind}'s body has keep_bones, and no skeleton of its own.",
                'Put keep_bones under [body], with skeleton = "own". The other bodies share those bones, by name.',
            )
    man, wanted = race.man, recipe.body.keep_bones if recipe.body else False
    if not man:
        return replace(race, bodies=tuple(_moving(each, each.body.skeleton, {}, False) for each in race.bodies))
    skeleton, notes = man.body.skeleton, []
    kept = choose_bones(man.reframed, wanted) if wanted else {}
    obstacle = conversion_obstacle(man.body if recipe.own_skeleton else None, context.game, context.assets)
    if (recipe.clips or ClipsRecipe()).human_set == "inherit":
        obstacle = 'the recipe has human_set = "inherit". Take that out.'
    if kept and obstacle:
        raise RacekitError(
            f"With keep_bones, every clip of the human's must be rewritten, but {obstacle}",
            "Or take keep_bones out: a clip with too few bones may crash the game.",
        )
    tail = ground_tail(man.reframed)
    if tail and not kept.keys().isdisjoint(tail.bones):
        kept = {
            bone: name for bone, name in kept.items() if bone not in man.reframed.source.skeleton.subtree(tail.bones[0])
        }
        notes.append("It lies on its tail, which moves on the leg bones and needs no keep_bones.")
    if tail and obstacle:
        notes.append(f"Its tail stays stiff. To move it, racekit must convert the human's clips, but {obstacle}")
    elif tail:
        skeleton = legs_along(skeleton, tail)
    if kept:
        skeleton = longer_skeleton(skeleton, man.reframed, kept)
        guarded = recipe.needs_runtime if recipe.output.runtime == "auto" else recipe.output.runtime
        remedy = " if the runtime is not loaded." if guarded else ". They need runtime = true under [output]."
        notes += [f"Kept {listed(list(kept.values()))}: {len(skeleton)} bones in all.", _EXTRA_BONES + remedy]
    names = {man.reframed.source.skeleton.names[bone]: name for bone, name in kept.items()}
    bodies = tuple(_moving(each, skeleton, names, bool(tail and not obstacle)) for each in race.bodies)
    return replace(race.plus(notes=notes), bodies=bodies)


def _moving(written: WrittenBody, skeleton: Skeleton, names: dict[str, str], on_legs: bool) -> WrittenBody:
    reframed = written.reframed
    bones = {bone: names[name] for bone, name in enumerate(reframed.source.skeleton.names) if name in names}

    def moving(body: Body) -> Body:
        body = with_extra_bones(body, reframed, skeleton, bones) if names else body
        body = with_tail_on_legs(body, reframed, skeleton) if on_legs else body
        return with_second_arms(body, reframed, bones)

    return replace(written, body=moving(written.body), reframed=replace(reframed, body=moving(reframed.body)))
