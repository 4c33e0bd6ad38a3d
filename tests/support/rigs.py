"""Made-up skinned rigs in engine space, with the bone layouts of the common families."""

from dataclasses import dataclass, replace

import numpy as np

from rig.arrays import RIGHT
from rig.body import Body
from rig.human import HUMAN, SIDES
from rig.skeleton import Skeleton
from tests.support.figures import SIGN, Figure, Limb, human_figure, round_rings
from tests.support.rig_families import EXTRAS, LAYOUTS

NO_BONES = Skeleton((), np.empty(0, int), np.empty((0, 4)), np.empty((0, 3)))
FAMILIES = tuple(LAYOUTS)


@dataclass(frozen=True)
class LabelledRig:
    body: Body
    roles: dict  # role -> bone name
    owners: dict  # name of a bone with skin -> the role that it follows, or None for a held prop


def make_labelled_rig(
    family="mixamo",
    *,
    height=None,
    legs=1.0,
    arms=1.0,
    girth=1.0,
    head=1.0,
    arms_down=None,
    hunch=0.0,
    crouch=0.0,
    digitigrade=False,
    extras=(),
    axes="along",
    skinned=True,
):
    """A rig with its true map. Proportions are factors on the human's, and angles are degrees.

    `arms_down` is 0 in a T-pose, which is the default on all but the game's own skeleton.
    """
    own = family == "bannerlord"
    exact = own and (legs, arms, girth, arms_down, hunch, crouch, digitigrade) == (1, 1, 1, None, 0, 0, False)
    figure = human_figure(legs, arms, girth, head, arms_down if own else arms_down or 0, hunch, crouch, digitigrade)
    LAYOUTS[family](figure)
    for extra in extras:
        EXTRAS[extra](figure)
    body = figure.body(axes, skinned)
    if exact and not extras and axes == "along":
        body = Body(HUMAN, body.meshes)
    if height:
        body = body.moved(scale=height / figure.limbs["trunk"].joints[-1, 2])
    roles = {bone.role: bone.name for bone in figure.bones if bone.role}
    owners = {bone.name: None if bone.limb == "sword" else bone.owner for bone in figure.bones if bone.limb}
    return LabelledRig(body, roles, owners)


def make_rig(family="mixamo", **knobs):
    return make_labelled_rig(family, **knobs).body


def make_quadruped(*, neck_rise=0.45, skinned=True):
    """A horse. With no rise in its neck it is nearer to a dog."""
    spine = [(0, -0.5, 1.2), (0, -0.2, 1.22), (0, 0.1, 1.2), (0, 0.4, 1.2), (0, 0.6, 1.25)]
    spine += [(0, 0.9, 1.25 + neck_rise), (0, 1.3, 1.1 + neck_rise)]
    trunk = round_rings((-0.5, 0.1), (0, 0.25), (2, 0.27), (3.5, 0.24), (4.5, 0.12), (5.2, 0.12), (6, 0.06))
    limbs = {"trunk": Limb(np.array(spine), trunk, RIGHT)}
    limbs["tail"] = Limb(
        np.array([(0, -0.65, 1.25), (0, -0.9, 1.1), (0, -1, 0.7)]), round_rings((0, 0.04), (2, 0.02)), RIGHT
    )
    thin = round_rings((0, 0.11), (1, 0.07), (2, 0.045), (3, 0.04), (4, 0.05))
    hind = np.array([(0.16, -0.52, 1.12), (0.17, -0.38, 0.8), (0.17, -0.6, 0.5), (0.17, -0.55, 0.12), (0.17, -0.5, 0)])
    fore = np.array([(0.1, 0.42, 1.2), (0.17, 0.52, 0.98), (0.17, 0.42, 0.6), (0.17, 0.45, 0.14), (0.17, 0.5, 0)])
    figure = Figure(limbs)
    figure.trunk(None, "hips", "back", "ribs", "withers", "neck", "head")
    figure.chain("hips", "tail", ("tail1", 0), ("tail2", 1))
    for side in SIDES:
        for name, parent, joints in (("hind", "hips", hind), ("fore", "withers", fore)):
            limbs[f"{name}_{side}"] = Limb(joints * [SIGN[side], 1, 1], thin, RIGHT)
            figure.chain(parent, f"{name}_{side}", *((f"{name}{joint}_{side}", joint) for joint in range(4)))
    return figure.body(skinned=skinned)


def scrambled(body, seed=0):
    """The body with its bones renamed at random and its siblings shuffled, and each new bone's old number."""
    random, skeleton = np.random.default_rng(seed), body.skeleton
    order, waiting = [], random.permutation(np.flatnonzero(skeleton.parents < 0)).tolist()
    while waiting:
        order.append(waiting.pop())
        waiting.extend(random.permutation(np.array(skeleton.children[order[-1]], int)).tolist())
    new = np.argsort(order)
    parents = np.where(skeleton.parents[order] < 0, -1, new[skeleton.parents[order]])
    names = tuple(f"b{number}" for number in random.permutation(len(order)))
    shuffled = Skeleton(names, parents, skeleton.rotations[order], skeleton.origins[order])
    return Body(shuffled, tuple(replace(mesh, bones=new[mesh.bones]) for mesh in body.meshes)), order
