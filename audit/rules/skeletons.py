"""A race's own skeleton: its bones and their rest frames."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from audit import numbers
from audit.report import Doubt, Faults, Flaw
from audit.rule import EFSDK, MODDERS, TAOM, Scope, Topic
from audit.used_assets import SkinAssets
from racekit_common import listed
from rig.names import HUMAN_BONES
from tpactool import kinds

if TYPE_CHECKING:
    from audit.decoded.skeletons import SkeletonAsset


def skeleton_doubts(scope: Scope) -> Iterator[Doubt]:
    return scope.assets.doubts(kinds.SKELETON, scope.assets.reach.skeletons)


topic = Topic("assets", "Skeletons", skeleton_doubts)

_MOST_BONES = 64
_ARM_DEGREES, _POSTURE_DEGREES = 15, 35
_SHORTEST_LINK = 0.005
_REFRAME = "Run `racekit reframe` on the rig, and import the result."
_POSING_BONES = (
    "head_look_direction_bone", "thorax_look_direction_bone", "neck_root_bone", "main_hand_bone", "off_hand_bone",
    "main_hand_item_bone", "off_hand_item_bone", "primary_foot_bone", "secondary_foot_bone",
)  # fmt: skip
_IK_CHAINS = {
    "main_hand_bone": "hand_num_bones_for_ik",
    "off_hand_bone": "hand_num_bones_for_ik",
    "right_foot_ik_end_effector_bone": "foot_num_bones_for_ik",
    "left_foot_ik_end_effector_bone": "foot_num_bones_for_ik",
}


def worn_skeletons(scope: Scope) -> Iterator[tuple[SkinAssets, "SkeletonAsset"]]:
    """Each look that is on an audited module's skeleton, with that skeleton."""
    for look in scope.assets.reach.looks if scope.assets.skeletons else ():
        if (skeleton := scope.assets.skeleton(look.skeleton)) and skeleton in scope.assets.skeletons:
            yield look, skeleton


def skeleton_fault(scope: Scope, skeleton: "SkeletonAsset", faults: list[str]) -> Flaw:
    more = f", and {len(faults) - 1} more like it" if faults[1:] else ""
    cause = f"In the skeleton {skeleton.item.name}, {faults[0]}{more}."
    return Flaw(skeleton.item.name, scope.assets.origin(skeleton.item), cause, details=tuple(faults) if more else ())


@topic.rule("error", "The game corrupts its memory when it spawns one.", _REFRAME, EFSDK)
def bone_count(scope: Scope) -> Faults:
    """A race's skeleton has fewer than 28 bones, or more than 64."""
    for skeleton in scope.assets.skeletons:
        if not len(HUMAN_BONES) <= len(skeleton.bones) <= _MOST_BONES:
            yield scope.assets.flaw(skeleton.item, f"has {len(skeleton.bones)} bones. A race needs 28 to {_MOST_BONES}")
    for source in scope.assets.edited_sources(kinds.SKELETON):
        if not len(HUMAN_BONES) <= len(source.bones) <= _MOST_BONES:
            yield source.fault(f"it has {len(source.bones)} bones. A race needs 28 to {_MOST_BONES}")


@topic.rule("error", "Limbs swap motions, and holsters and hits use the wrong bones.", _REFRAME, EFSDK)
def bone_order(scope: Scope) -> Faults:
    """Bones 0 to 27 do not have the human's order, parents or bone types. Clips and holsters find bones by number."""
    for skeleton in scope.assets.skeletons:
        if len(skeleton.bones) >= len(HUMAN_BONES) and (faults := list(skeleton.order_faults())):
            yield skeleton_fault(scope, skeleton, faults)
    for source in scope.assets.edited_sources(kinds.SKELETON):
        if fault := source.order_fault():
            yield source.fault(fault)


@topic.rule("error", "The body is distorted.", "Apply the rig's scale and export it again.", EFSDK)
def rest_frame_invalid(scope: Scope) -> Faults:
    """A bone's rest frame is not finite or is not a pure rotation, or a bone comes before its parent."""
    for skeleton in scope.assets.skeletons:
        if faults := list(skeleton.frame_faults()):
            yield skeleton_fault(scope, skeleton, faults)


def _plays_human_clips(scope: Scope, look: SkinAssets) -> bool:
    """Whether most of what it does in battle is still the human's."""
    action_set = scope.sets.get(look.combat_set)
    if not action_set or not scope.game:
        return not action_set or not action_set.whole
    human = scope.human_set
    return 2 * sum(action_set.clip(action) == human.clip(action) for action in human.own) > len(human.own)


@topic.rule("warning", "Human clips twist or pinch its limbs, or tip its head.", _REFRAME, MODDERS)
def rest_unlike_human(scope: Scope) -> Faults:
    """A race plays the human's clips, but its bones' axes point in other directions than the human's.

    An arm bone's X axis may be up to 15° from the direction of the limb. The spine, neck, head and feet may each be up
    to 35° from the human's. A limb bone that points at its child is always fine.
    """
    for look, skeleton in worn_skeletons(scope):
        arms, posture = skeleton.arm_axis_errors(), skeleton.posture_errors(_ARM_DEGREES)
        faults = [f"{bone} points {error:.0f}° off its limb" for bone, error in arms.items() if error > _ARM_DEGREES]
        faults += [f"{bone} is turned {e:.0f}° from the human's" for bone, e in posture.items() if e > _POSTURE_DEGREES]
        if faults and _plays_human_clips(scope, look):
            yield skeleton_fault(scope, skeleton, faults)


@topic.rule(
    "warning", "Hands, feet or gaze are placed wrongly.", "Name a bone below the root, as the human does.", EFSDK
)
def monster_bone_root(scope: Scope) -> Faults:
    """A Monster uses the root bone for its look direction, neck, hands, items or feet.

    Or two IK joints are under 5 mm apart. For `body_rotation_reference_bone` this is an error, because the game
    freezes.
    """
    races = {race.id: race for race in scope.races}
    for look, skeleton in worn_skeletons(scope):
        if not (race := races.get(look.race)) or not (monster := race.monster) or not skeleton.names:
            continue
        root, origin = skeleton.names[0], race.origin
        if monster.get("body_rotation_reference_bone") == root:
            cause = f"The body_rotation_reference_bone of {monster.id} is the root, {root}."
            yield Flaw(monster.id, origin, cause, severity="error", effect="The game freezes at its first step.")
        if rooted := [name for name in dict.fromkeys((*_POSING_BONES, *_IK_CHAINS)) if monster.get(name) == root]:
            yield Flaw(monster.id, origin, f"The Monster {monster.id} names the root, {root}, as {listed(rooted)}.")
        for name, size in _IK_CHAINS.items():
            chain = [monster.get(name), *skeleton.ancestors(monster.get(name))][:-1]
            links = chain[: max(0, (numbers.integer(monster.get(size)) or 0) - 1)]
            for bone in (bone for bone in links if skeleton.link_length(bone) < _SHORTEST_LINK):
                cause = f"In the skeleton {skeleton.item.name}, {bone} is under 5 mm from its parent, in an IK chain."
                yield Flaw(bone, scope.assets.origin(skeleton.item), cause, "Move the two joints apart.", same=True)


@topic.rule("warning", "Weapons float beside the hand.", "Move the grip bone into the palm.", TAOM)
def grip_off_hand(scope: Scope) -> Faults:
    """Bone 20 or 27 is far outside its hand. These two bones carry weapons and shields."""
    for look, skeleton in worn_skeletons(scope):
        from audit.decoded.fit import grip_gaps

        body = scope.assets.body(look) if skeleton.humanoid else None
        for bone, gap, hand_size in grip_gaps(body) if body else ():
            if gap > max(0.25 * hand_size, 0.05):
                cause = f"In the skeleton {skeleton.item.name}, {bone} is {100 * gap:.0f} cm outside its hand."
                yield Flaw(bone, scope.assets.origin(skeleton.item), cause, same=skeleton)
        yield from scope.assets.body_doubts(look)
