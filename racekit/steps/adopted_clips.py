"""The build's step for `[clips]` on an adopted race."""

import msgspec

from race_xml import HUMAN_SKELETON
from racekit.race import BuildContext, Race
from racekit.recipe import ClipsRecipe
from racekit.steps.adopted import as_humanoid, required_skeleton
from racekit.steps.adopted_sets import SetFamily
from racekit.steps.clips import build_clips, with_built_clips
from racekit.steps.human_clips import bad_footing
from rig import Body, OwnBones
from tpactool import kinds


def footing_note(race: Race) -> str | None:
    """What is wrong with the human's clips that it plays unchanged."""
    combat = race.adopted.combat_set if race.adopted else None
    if not (race.adopted and combat and race.man and race.spec.own_skeleton):
        return None
    human = race.adopted.home.sets.get("as_human_warrior")
    walks = [action for action in (human.own if human else ()) if action.startswith(("act_walk_", "act_run_"))]
    if not (human and any(combat.clip(action) == human.clip(action) for action in walks)):
        return None
    fault = (
        "It plays the human's clips, which do not suit its skeleton." if race.own_bones else bad_footing(race.man.body)
    )
    return fault and f"{fault} Add a [clips] table to convert them."


def with_adopted_clips(race: Race, settings: ClipsRecipe | None, context: BuildContext) -> Race:
    """How it moves is its author's choice, so nothing is converted without a [clips] table."""
    adopted, spec = race.adopted, race.spec
    assert adopted
    if settings is None:
        return race.plus(notes=[footing_note(race)])
    body, own_bones = (None, None) if adopted.skeleton_name == HUMAN_SKELETON else _skeleton_body(race)
    if own_bones and settings.human_set == "auto":
        settings = msgspec.structs.replace(settings, human_set="retarget")
    built = build_clips(
        settings,
        context.module,
        spec.stem.lower(),
        body=body,
        skeleton_guid=adopted.skeleton_entry.guid if adopted.skeleton_entry else kinds.HUMAN_SKELETON,
        game=context.game,
        index=context.assets,
        has_face=any(skin.find("deform_keys/*") is not None for skin in adopted.skins),
        progress=context.progress,
        own_bones=own_bones,
        played=frozenset(SetFamily(adopted, completed=True).clips),
        game_key=context.game_key,
    )
    return with_built_clips(race, built)


def _skeleton_body(race: Race) -> tuple[Body, OwnBones | None]:
    """The man or, if his meshes are not at hand, the bare skeleton."""
    adopted = race.adopted
    assert adopted
    if race.man:
        return race.man.body, race.own_bones
    reframed, own_bones = as_humanoid(adopted, Body(required_skeleton(adopted), ()))
    return reframed.body, own_bones
