"""A skeleton with more bones than the human's."""

from audit.action_sets import ActionSet
from audit.report import Doubt, Faults, Flaw
from audit.rule import EFSDK, TAOM, Scope, Topic
from audit.rules.meshes import part_fault
from audit.rules.skeletons import skeleton_fault, worn_skeletons
from race_xml import ACTION_SETS
from racekit_common import counted
from tpactool import kinds

topic = Topic("assets", "Extra bones", lambda scope: filter(None, [scope.breakage(ACTION_SETS)]))

_HUMAN_BONES = 28


@topic.rule(
    "error",
    "The game does not check how many bones a clip has. The pose may be broken, or the game may crash.",
    "Bind clips that were made for its skeleton. With racekit, build again on this version of the game, with [clips].",
    EFSDK,
)
def clip_too_few_bones(scope: Scope) -> Faults:
    """An action set for a skeleton with more than 28 bones plays one of the human's clips, which have 28 tracks.

    This can happen after a game update: the set inherits the new actions, with Native's clips.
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


@topic.rule(
    "warning",
    "TAOM reports a crash at spawn with over about 40. EFSDK found no such limit.",
    "Split it into meshes of at most 38 bones, as a racekit build does.",
    TAOM,
)
def mesh_too_many_bones(scope: Scope) -> Faults:
    """One mesh of a race is weighted to more than 38 bones."""
    for look in scope.assets.reach.looks:
        for mesh in filter(None, map(scope.assets.meshes.get, dict.fromkeys(look.meshes.values()))):
            from tpactool.formats import MAX_MESH_BONES

            for part in (part for part in mesh.parts if not 0 < part.record.bone_count <= MAX_MESH_BONES):
                skinned = part.mesh()
                if skinned and (count := len({*skinned.bones[skinned.weights > 0].tolist()})) > MAX_MESH_BONES:
                    yield part_fault(scope, mesh, part, f"{count} bones have weights")


@topic.rule(
    "warning",
    "That part drops off the corpse.",
    "Remove its ragdoll capsule, or give it a d6 joint to the nearest bone above it that has one.",
    EFSDK,
)
def extra_bone_unjoined(scope: Scope) -> Faults:
    """An extra bone has a ragdoll capsule, but no `d6` joint to the nearest bone above it that has a capsule."""
    for _, skeleton in worn_skeletons(scope):
        if not (skeleton.physics and skeleton.skeleton):
            continue
        solid = {body.bone for body in skeleton.physics.bones if body.ragdoll}
        joined = {(joint.child, joint.parent) for joint in skeleton.physics.joints if joint.kind == "d6"}
        extra = (bone for bone in skeleton.names[_HUMAN_BONES:] if bone in solid)
        above = {bone: next((up for up in skeleton.ancestors(bone) if up in solid), None) for bone in extra}
        if faults := [
            f"{bone} has no d6 joint to {up}" for bone, up in above.items() if up and (bone, up) not in joined
        ]:
            yield skeleton_fault(scope, skeleton, faults)


@topic.rule(
    "note",
    "The face editor, a saved game's portrait and the party's previews use the human's skeleton, and may crash.",
    "Set runtime = true under [output], or ship a DLL that gives those screens the race's own action set.",
    EFSDK,
)
def extra_bones_no_dll(scope: Scope) -> Faults:
    """A race has more than 28 bones, and none of the audited modules has a DLL.

    Three screens need a DLL for such a race.
    """
    if not any(module.manifest and module.manifest.root.find(".//DLLName") is not None for module in scope.audited):
        for _, skeleton in worn_skeletons(scope):
            if len(skeleton.bones) > _HUMAN_BONES:
                yield scope.assets.flaw(skeleton.item, f"has {len(skeleton.bones)} bones, and its module has no DLL")


def _human_actions(scope: Scope, action_set: ActionSet) -> tuple[str, ...]:
    skeleton = scope.human_set.skeleton
    humans = {each.clip(action) for each in scope.native_sets if each.skeleton == skeleton for action in each.own}
    clips = {action: action_set.clip(action) for link in action_set.chain for action in link.own}
    return tuple(action for action, clip in clips.items() if clip in humans and scope.assets.exists(kinds.CLIP, clip))
