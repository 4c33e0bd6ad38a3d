"""A skeleton with more bones than the human's."""

from audit.action_sets import ActionSet
from audit.report import Doubt, Faults, Flaw
from audit.rule import EFSDK, Scope, Topic
from race_xml import ACTION_SETS
from racekit_common import counted
from tpactool import kinds

topic = Topic("assets", "Extra bones", lambda scope: filter(None, [scope.breakage(ACTION_SETS)]))

_HUMAN_BONES = 28


@topic.rule(
    "error",
    "The game does not check a clip's length in bones. The pose may be garbage, or the game may crash.",
    "Build the race again on this version of the game, or bind clips that were made for its skeleton.",
    EFSDK,
)
def clip_too_few_bones(scope: Scope) -> Faults:
    """A set on a skeleton of over 28 bones plays one of the human's clips, which have 28 tracks.

    A game update brings this about: the set inherits the new actions, with Native's clips.
    """
    for action_set in scope.own_sets:
        bones = scope.assets.bone_names(action_set.skeleton) if action_set in scope.race_sets else ()
        if isinstance(bones, Doubt) or len(bones) <= _HUMAN_BONES:
            continue
        if short := _human_actions(scope, action_set):
            cause = (
                f"{action_set.id} has {len(bones)} bones, and plays the human's clips "
                f"for {counted(len(short), 'action')}, such as {short[0]}."
            )
            yield Flaw(
                action_set.id, scope.set_place(action_set.element), cause, details=short, same=action_set.skeleton
            )


def _human_actions(scope: Scope, action_set: ActionSet) -> tuple[str, ...]:
    skeleton = scope.human_set.skeleton
    humans = {each.clip(action) for each in scope.native_sets if each.skeleton == skeleton for action in each.own}
    clips = {action: action_set.clip(action) for link in action_set.chain for action in link.own}
    return tuple(action for action, clip in clips.items() if clip in humans and scope.assets.exists(kinds.CLIP, clip))
