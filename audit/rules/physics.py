"""The capsules and joints of a race's own skeleton."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from audit.report import Faults, Flaw
from audit.rule import EFSDK, MODDERS, Scope, Topic
from audit.rules.skeletons import skeleton_doubts, skeleton_fault, worn_skeletons
from audit.used_assets import SkinAssets
from racekit_common import listed

if TYPE_CHECKING:
    from audit.decoded.skeletons import SkeletonAsset
    from rig import Physics

topic = Topic("assets", "Physics", skeleton_doubts)

_FILL = "Run `racekit physics` on the package."
_THINNEST = 0.005
_IK_REACH = 8  # How many bones up the game looks for an ik joint.
_LEAST_COVER = 0.9


def _filled(scope: Scope) -> Iterator[tuple[SkinAssets, "SkeletonAsset", "Physics"]]:
    """A skeleton with no physics at all gets one finding, not one from each rule."""
    for look, skeleton in worn_skeletons(scope):
        if skeleton.physics and skeleton.has_physics:
            yield look, skeleton, skeleton.physics


def _monster_bones(look: SkinAssets) -> dict[str, str]:
    return look.monster_bones or {"head_look_direction_bone": "head", "spine_lower_bone": "spine"}


@topic.rule("error", "It can't be hit, or its corpse falls apart.", _FILL, EFSDK)
def physics_empty(scope: Scope) -> Faults:
    """A race's skeleton has no capsules or no joints, or its usage is not `human`.

    The Modding Kit removes these whenever it imports the skeleton.
    """
    for skeleton in scope.assets.skeletons:
        if physics := skeleton.physics:
            parts = {
                "no hit capsules": any(body.hit for body in physics.bones),
                "no ragdoll capsules": any(body.ragdoll for body in physics.bones),
                "no joints": bool(physics.joints),
                f'the usage "{physics.usage}" instead of "human"': physics.usage == "human",
            }
            if lacks := [what for what, sound in parts.items() if not sound]:
                yield scope.assets.flaw(skeleton.item, f"has {listed(lacks)}")


@topic.rule("error", "Its corpse gets invalid poses, and disappears or crashes the game.", _FILL, EFSDK)
def body_invalid(scope: Scope) -> Faults:
    """A skeleton's physics bodies do not match its bones, or a ragdoll capsule has no mass.

    A radius under 5 mm is a warning.
    """
    for _, skeleton, physics in _filled(scope):
        faults = [f"the ragdoll capsule of {b.bone} has no mass" for b in physics.bones if b.ragdoll and not b.mass > 0]
        faults += [f"a capsule of {bone} is not of finite size" for bone in skeleton.wild_capsules()]
        if tuple(body.bone for body in physics.bones) != skeleton.names:
            faults.insert(0, f"the {len(physics.bones)} bodies are not its {len(skeleton.names)} bones in order")
        if faults:
            yield skeleton_fault(scope, skeleton, faults)
        capsules = ((body.bone, capsule) for body in physics.bones for capsule in (body.ragdoll, body.hit) if capsule)
        if thin := [f"a capsule of {bone} is under 5 mm in radius" for bone, c in capsules if c.radius < _THINNEST]:
            yield replace(skeleton_fault(scope, skeleton, thin), severity="warning")


@topic.rule("error", "The game crashes about 3 s after one dies.", _FILL, EFSDK)
def ragdoll_bone_bare(scope: Scope) -> Faults:
    """The root bone has no ragdoll capsule, or a bone in one of the Monster's `ragdoll_*` attributes has none."""
    for look, skeleton, physics in _filled(scope):
        named = [bone for name, bone in _monster_bones(look).items() if name.startswith("ragdoll_")]
        bare = {body.bone for body in physics.bones if not body.ragdoll}
        bones = dict.fromkeys(bone for bone in (*skeleton.names[:1], *named) if bone in bare)
        if bones and len(bare) < len(physics.bones):
            yield skeleton_fault(scope, skeleton, [f"{bone} has no ragdoll capsule" for bone in bones])


@topic.rule("error", "Its corpse is broken.", _FILL, EFSDK)
def joint_invalid(scope: Scope) -> Faults:
    """A joint names an unknown bone, has an invalid rotation, or is a `d6` joint on a bone with no ragdoll capsule."""
    for _, skeleton, physics in _filled(scope):
        solid = {body.bone for body in physics.bones if body.ragdoll}
        faults = [f"the frame of the joint {name} is not a rotation" for name in skeleton.bad_joint_frames()]
        for joint in physics.joints:
            for bone in (joint.child, joint.parent):
                if bone not in skeleton.names:
                    faults.append(f'the joint {joint.name} names "{bone}", which is no bone')
                elif joint.kind == "d6" and solid and bone not in solid:
                    faults.append(f"the d6 joint {joint.name} moves {bone}, which has no ragdoll capsule")
        if faults:
            yield skeleton_fault(scope, skeleton, faults)


@topic.rule(
    "error",
    "The game freezes, with no report, when that bone is hit.",
    "Remove that hit capsule, or give the bone an ik joint.",
    EFSDK,
)
def hit_bone_no_ik(scope: Scope) -> Faults:
    """A bone such as a toe, jaw or tail has a hit capsule but no `ik` joint.

    Shoulder and arm bones are safe. A bone is also safe if none of the eight bones above it has an `ik` joint.
    """
    for _, skeleton, physics in _filled(scope):
        jointed = {joint.child for joint in physics.joints if joint.kind == "ik"}
        exposed = (b.bone for b in physics.bones if b.hit and not b.body_part.startswith(("none", "shoulder", "arm")))
        bones = [b for b in exposed if b not in jointed and jointed.intersection(skeleton.ancestors(b)[:_IK_REACH])]
        if bones:
            yield skeleton_fault(scope, skeleton, [f"{bone} has a hit capsule and no ik joint" for bone in bones])


@topic.rule("error", "Its eyes have no position, so its archers never shoot.", _FILL, EFSDK)
def look_chain_broken(scope: Scope) -> Faults:
    """A bone between the head and `spine_lower_bone` is the root, or has no `d6` joint to its parent."""
    for look, skeleton, physics in _filled(scope):
        head, spine = map(_monster_bones(look).get, ("head_look_direction_bone", "spine_lower_bone"))
        if not head or not skeleton.skeleton or not physics.joints or not {head, spine} <= set(skeleton.names):
            continue
        chain, faults = [head, *skeleton.ancestors(head)], []
        joined = {(joint.child, joint.parent) for joint in physics.joints if joint.kind == "d6"}
        for bone, parent in zip(chain, [*chain[1:], None], strict=True):
            if (bone, parent) not in joined:
                faults.append(f"{bone} has no d6 joint to {parent}" if parent else f"the look chain reaches {bone}")
            if bone == spine:
                break
        if faults:
            yield skeleton_fault(scope, skeleton, faults)


@topic.rule("warning", "Blows and arrows pass through the rest.", _FILL, MODDERS)
def hit_cover_low(scope: Scope) -> Faults:
    """Less than 90% of the body's surface is inside a hit capsule.

    Ears, horns and hats do not count if the head is covered.
    """
    for look, skeleton, physics in _filled(scope):
        from audit.decoded.fit import hit_cover

        sound = tuple(body.bone for body in physics.bones) == skeleton.names and any(b.hit for b in physics.bones)
        body = scope.assets.body(look) if sound and not skeleton.wild_capsules() else None
        if body and (share := hit_cover(body, skeleton, look.scale, _LEAST_COVER)) < _LEAST_COVER:
            cause = f"The hit capsules of {skeleton.item.name} cover {share:.0%} of the surface of {look.body[0]}."
            yield Flaw(look.body[0], scope.assets.origin(skeleton.item), cause, same=skeleton)
        yield from scope.assets.body_doubts(look)
