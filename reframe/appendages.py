"""Make more than the human's limbs move on 28 bones: second arms, and the tail of a body with no legs."""

from collections.abc import Collection

import numpy as np

from reframe.human_bones import Reframed
from reframe.weights import reweighted
from rig import Body, Pose, Skeleton
from rig.arrays import RIGHT, TINY, dot, smoothstep
from rig.human import HUMAN, SIDES, arm, leg
from rig.humanoid import TAIL_LEG, Appendage, find_second_arms, find_tails

# A second arm turns about the real shoulder, not its own. With more than this, it stretches and thins in a swing.
_MOST_ON_ARM = 0.3
_BARE_LEG_ASIDE = 0.1  # of the tail's length, so that the two legs' ragdoll capsules don't overlap


def with_second_arms(body: Body, reframed: Reframed, kept: Collection[int] = ()) -> Body:
    """Each follows the real arm on its side, more toward its hand. `kept` are bones that move by themselves."""
    source, skeleton = reframed.source, body.skeleton
    for chain in find_second_arms(source, reframed.humanoid):
        bones = [bone for bone in source.skeleton.subtree(chain.bones[0]) if bone not in kept]
        shoulder = arm(SIDES[int(chain.joints[:, 0].mean() > skeleton.position("pelvis")[0])])[0]
        if shoulder in reframed.made or not bones:
            continue
        offsets = source.positions - chain.joints[0]
        reach = np.sqrt(dot(offsets, offsets)) / np.linalg.norm(chain.joints[1] - chain.joints[0]).clip(TINY)
        moved = source.weights[:, bones] * _MOST_ON_ARM * smoothstep(0.0, 1.0, reach)[:, None]
        columns = np.eye(len(skeleton))
        gains = np.outer(moved.sum(axis=1), columns[skeleton.index(shoulder)])
        body = reweighted(body, skeleton, moved @ columns[reframed.owners[bones]], gains)
    return body


def ground_tail(reframed: Reframed) -> Appendage | None:
    """The tail that a body with no legs lies on."""
    if reframed.body.weights[:, HUMAN.indices(leg("l") + leg("r"))].any():
        return None
    for tail in find_tails(reframed.source, reframed.humanoid)[:1]:
        _, ahead, rise = tail.joints[-1] - tail.joints[0]
        if -ahead > 2 * abs(rise):
            return tail
    return None


def legs_along(skeleton: Skeleton, tail: Appendage) -> Skeleton:
    """The legs' joints, spread evenly along the tail. They keep the human's axes, so its stance leaves them lying."""
    places = np.arange(len(TAIL_LEG)) / len(TAIL_LEG) * tail.along[-1]
    joints = np.column_stack([np.interp(places, tail.along, axis) for axis in tail.joints.T])
    axes, positions = skeleton.rest.axes.copy(), skeleton.rest.positions.copy()
    for bones, aside in ((TAIL_LEG, 0.0), (HUMAN.indices(leg("r")), _BARE_LEG_ASIDE * tail.along[-1])):
        axes[bones], positions[bones] = HUMAN.rest.axes[bones], joints + aside * RIGHT
    return Skeleton.from_pose(skeleton.names, skeleton.parents, Pose(axes, positions))


def with_tail_on_legs(body: Body, reframed: Reframed, skeleton: Skeleton) -> Body:
    """The body on the skeleton of `legs_along`. Each joint bends the skin halfway to the next."""
    source, tail = reframed.source, ground_tail(reframed)
    if tail is None:
        return Body(skeleton, body.meshes)
    bones = source.skeleton.subtree(tail.bones[0])
    starts, links = tail.joints[:-1], np.diff(tail.joints, axis=0)
    offsets = source.positions[:, None] - starts
    shares = np.clip(dot(offsets, links) / dot(links, links), 0, 1)
    nearest = np.linalg.norm(offsets - shares[..., None] * links, axis=-1).argmin(axis=1)
    along = np.interp(nearest + shares[np.arange(len(nearest)), nearest], np.arange(len(tail.along)), tail.along)
    places = np.clip(along / tail.along[-1] * len(TAIL_LEG) - 0.5, 0, len(TAIL_LEG) - 1)
    spread = np.maximum(1 - np.abs(places[:, None] - np.arange(len(TAIL_LEG))), 0)
    weights, columns = source.weights[:, bones], np.eye(len(skeleton))
    gains = weights.sum(axis=1, keepdims=True) * spread @ columns[TAIL_LEG]
    return reweighted(body, skeleton, weights @ columns[reframed.owners[bones]], gains)
