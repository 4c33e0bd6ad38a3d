"""Bodies on the human's bones, each wrong in one way."""

from dataclasses import replace

import numpy as np

from reframe.human_bones import reframe
from rig.body import Body
from rig.human import HUMAN
from rig.humanoid.bone_map import find_humanoid
from rig.mesh import Material, Mesh
from rig.rotations import about, to_matrix
from rig.skeleton import Pose, Skeleton
from tests.support.rigs import make_labelled_rig

CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], dtype=float)
QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def box(centre, size, bone=0, weight=1.0, name="box"):
    faces = np.vstack([QUADS[:, :3], QUADS[:, [0, 2, 3]]])
    skin = np.full((8, 1), bone), np.full((8, 1), weight)
    return Mesh(name, centre + CORNERS * size / 2, CORNERS / 3**0.5, np.zeros((8, 2)), faces, *skin, Material("box"))


def sound(roles=lambda roles: {}, **knobs):
    rig = make_labelled_rig(**knobs)
    return reframe(rig.body, find_humanoid(rig.body, roles(rig.roles))).body


def edited(body, edit):
    return Body(body.skeleton, tuple(map(edit, body.meshes)))


def moved_joints(body, names, offset):
    rest = body.skeleton.rest
    joints = rest.positions.copy()
    joints[HUMAN.indices(names)] += offset
    return Body(Skeleton.from_pose(HUMAN.names, HUMAN.parents, Pose(rest.axes, joints)), body.meshes)


def backward():
    limbs = ("thigh", "calf", "foot", "upperarm_twist", "foretwist", "hand")
    return sound(lambda roles: {f"{a}_{limb}": roles[f"{b}_{limb}"] for a, b in ("lr", "rl") for limb in limbs})


def torn():
    """The top of the head follows a hand."""

    def edit(mesh):
        top = mesh.positions[:, 2] > mesh.positions[:, 2].max() - 0.12
        return replace(mesh, bones=np.where(top[:, None], HUMAN.index("r_hand"), mesh.bones))

    return edited(sound(), edit)


def off_bones():
    return edited(sound(), lambda mesh: replace(mesh, positions=mesh.positions + np.array([0, 0.7, 0])))


def toe_as_foot():
    return sound(lambda roles: {f"{side}_foot": roles[f"{side}_toe0"] for side in "lr"})


def back_knees():
    return moved_joints(sound(), ["l_calf", "r_calf"], [0, -0.15, 0])


def one_handed():
    hand = HUMAN.indices(["l_hand", "l_finger0"])
    return edited(sound(), lambda mesh: mesh.part(mesh.weight_on(hand)[mesh.triangles].max(axis=1) < 0.3))


def armed():
    body = sound()
    pole = box(body.skeleton.position("r_hand"), (2.4, 0.05, 0.05), HUMAN.index("r_hand"))
    return Body(body.skeleton, (*body.meshes, pole))


def on_all_fours():
    """Bent level at the waist, with the arms hanging to the ground."""
    body = sound(arms_down=85, arms=1.3)
    rest, hips = body.skeleton.rest, body.skeleton.position("pelvis")
    joints = rest.positions.copy()
    joints[9:] = hips + (joints[9:] - hips) @ to_matrix(about(np.array([1.0, 0, 0]), -np.pi / 2)).T
    for shoulder in HUMAN.indices(["l_upperarm_twist", "r_upperarm_twist"]):
        below = HUMAN.subtree(shoulder)
        joints[below] = joints[shoulder] + rest.positions[below] - rest.positions[shoulder]
    shifts = joints - rest.positions
    body = edited(body, lambda m: replace(m, positions=m.positions + (m.weights[..., None] * shifts[m.bones]).sum(1)))
    return Body(Skeleton.from_pose(HUMAN.names, HUMAN.parents, Pose(rest.axes, joints)), body.meshes)
