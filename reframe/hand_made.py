"""Take a body of another mod as it is, on whatever skeleton its author made."""

from dataclasses import replace

import numpy as np

from reframe.human_bones import Reframed, human_axes, reframe
from reframe.loose import fully_weighted
from reframe.mesh_choice import MeshChoice
from retarget import game_rig
from rig import Body, OwnBones, Skeleton
from rig.human import HUMAN, SIDES, TRUNK, arm, grip, leg
from rig.humanoid import classify_meshes, find_humanoid, game_humanoid, with_props_in_hands
from rig.names import plain_bone_name
from rig.rotations import degrees_between, to_quaternion

# A bone's roll is a matter of taste up to here. Another program's axes are a quarter turn off, or more.
_OTHER_AXES = 60.0
_AIMED = HUMAN.indices([*TRUNK, *(name for side in SIDES for name in (*leg(side)[:2], *arm(side)[:2]))])


def has_human_order(skeleton: Skeleton) -> bool:
    """Whether its first bones play the human's roles. They may have names of their own."""
    plain = zip(map(plain_bone_name, skeleton.names), HUMAN.names, strict=False)
    is_misplaced = any(name != role and name in HUMAN.names for name, role in plain)
    return np.array_equal(skeleton.parents[: len(HUMAN)], HUMAN.parents) and not is_misplaced


def turned_bones(skeleton: Skeleton) -> list[str]:
    """Of a skeleton in the human's order, the bones whose axes suit no posture. Human clips would twist them."""
    rest = skeleton.rest[: len(HUMAN)]
    aimed = (human_axes(rest.positions, (), posture) for posture in ("keep", "aim"))
    postures = map(to_quaternion, (*aimed, HUMAN.rest.axes))  # A serpent's leg bones are not aimed at all.
    errors = np.min([degrees_between(to_quaternion(rest.axes), axes) for axes in postures], axis=0)
    return [skeleton.names[bone] for bone in _AIMED if errors[bone] > _OTHER_AXES]


def as_it_is(body: Body) -> tuple[Reframed, OwnBones | None]:
    """No vertex moves against its joints. If the skeleton can't play the human's clips, the body gets a stand-in."""
    skeleton, in_order = body.skeleton, has_human_order(body.skeleton)
    if in_order and not turned_bones(skeleton):
        named = replace(skeleton, names=(*HUMAN.names, *skeleton.names[len(HUMAN) :]))
        body = Body(named, fully_weighted(body)[0].meshes if body.meshes else ())
        if len(body.meshes) > 1 and not any(mesh.kind for mesh in body.meshes):
            body = Body(named, tuple(each.mesh for each in classify_meshes(body, game_humanoid(named))))
        rig = game_rig(body)
        return Reframed(body, body, rig.humanoid, rig.hands, (), ()), None
    plain = {role: skeleton.names[bone] for role, bone in skeleton.by_plain_name.items() if role in HUMAN.names}
    known = dict(zip(HUMAN.names, skeleton.names, strict=False)) if in_order else plain
    humanoid = find_humanoid(body, known if len(known) == len(HUMAN) else {})
    if not body.meshes:  # Any bone may then carry a prop.
        humanoid = with_props_in_hands(skeleton, humanoid, np.arange(len(skeleton)))
    reframed = reframe(body, humanoid, choice=MeshChoice(keep=("*",) if body.meshes else ()))
    roles = reframed.humanoid.roles
    bearers = HUMAN.inherited({HUMAN.index(role): bone for role, bone in roles.items() if role in HUMAN.names})
    held = (roles[grip(side)] for side in SIDES if grip(side) in roles)
    grips = tuple(bone for bone in held if not (skeleton.children[bone] or body.weights[:, bone].any()))
    own = OwnBones(skeleton, reframed.body.skeleton, humanoid.upright, reframed.owners, np.maximum(bearers, 0), grips)
    return replace(reframed, notes=()), own
