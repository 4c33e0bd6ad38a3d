"""Share a skin out among the bones that have hit capsules."""

from dataclasses import dataclass

import numpy as np

from physics.capsules import Capsules, hit_bones, hit_capsules
from physics.skin import DEPTH_CELLS, SkinSamples
from rig import Body, Physics, Skeleton
from rig.arrays import Bools, Floats, Ints, length

_FEWEST_POINTS = 12  # Fewer are stray weights, and no shape.
_BORROWED_POINTS = 200
_HANGING = 0.01  # below the core of a head
_CORE_QUANTILE, _CORE_DEPTH = 0.3, 0.045  # The core is the skin nearest to the bone, and what lies this little beyond.


@dataclass(frozen=True, eq=False)
class Regions:
    """Each capsule's skin is two regions: a core around the bone, and what sticks out, such as ears or a tail."""

    bones: Ints  # (capsules,)
    skinned: Bools  # (capsules,); the others are bare bones between skinned ones, such as a neck that the rig lacked
    heads: Bools  # (capsules,)
    cores: tuple[Ints, ...]  # each capsule's core points; a bare bone borrows the nearest
    seeds: tuple[Ints, ...]  # what each capsule starts by enclosing: all of its skin, or only the core of a head
    of_points: Ints  # (points,): the capsule's number, plus the count of capsules where the point sticks out
    may_hold: Bools  # (capsules, regions): its own and its neighbours', which stay near it in motion


def share_skin(body: Body, skin: SkinSamples, physics: Physics) -> Regions:
    """A limb with no skin is left out, or blows would land on thin air."""
    skeleton, candidates = body.skeleton, hit_bones(physics)
    axes = (hit_capsules(physics, skeleton.rest).ends - skin.centre) / skin.height
    owners = _owners(body, skin, candidates, axes)
    skinned = np.bincount(owners, minlength=len(candidates)) >= _FEWEST_POINTS
    above_skin = [up for bone in candidates[skinned] for up in skeleton.ancestors(bone)]
    kept = skinned | np.isin(candidates, above_skin)
    bones, axes, skinned = candidates[kept], axes[kept], skinned[kept]
    if not kept.all():
        owners = _owners(body, skin, bones, axes)

    heads = np.array([physics.bones[bone].body_part == "head" for bone in bones])
    # A trunk's bulk has folds and rims. On a head, what lies that far out is the root of an ear.
    close, wide = (skin.depths.grown(DEPTH_CELLS + more).holds(skin.points) for more in (1, 4))
    bulky = np.where(heads[owners], close, wide)
    cores, seeds, regions = [], [], owners + len(bones)
    for capsule, axis in enumerate(axes):
        own = np.flatnonzero(owners == capsule)
        core = own[bulky[own] | _in_core(skin.points[own], axis)] if skinned[capsule] else own
        regions[core] = capsule
        cores.append(core if skinned[capsule] else _points_near(skin, axis))
        seeds.append(own if skinned[capsule] and not heads[capsule] else cores[-1])
    for head in np.flatnonzero(heads):
        # Hair and beards that hang beside the trunk go to it, or a blow to the back would count as one to the head.
        trunk = np.flatnonzero(np.isin(bones, skeleton.ancestors(bones[head])[1:]))
        chin = skin.points[cores[head], 2].min()
        hanging = np.flatnonzero((owners == head) & (skin.points[:, 2] < chin - _HANGING))
        if len(trunk):
            regions[hanging] = trunk[_from_axes(axes[trunk], skin.points[hanging]).argmin(axis=0)] + len(bones)
    return Regions(bones, skinned, heads, tuple(cores), tuple(seeds), regions, _may_hold(skeleton, bones, heads))


def thinned(indices: Ints, about: int) -> Ints:
    """Some of the points, chosen so that one more or fewer leaves the others as they were."""
    few = indices[indices % 2 ** int(np.log2(max(len(indices) / about, 1))) == 0]
    return few if len(few) >= _FEWEST_POINTS else indices


def _may_hold(skeleton: Skeleton, bones: Ints, heads: Bools) -> Bools:
    parents = skeleton.parents[bones]
    joined = np.where(parents < 0, -1, _capsules_of_bones(skeleton, bones)[parents])[:, None] == np.arange(len(bones))
    near = joined | joined.T | np.eye(len(bones), dtype=bool)
    return np.hstack([near, near & (heads[:, None] | ~heads)])  # Or the neck's capsule would go after the ears.


def _capsules_of_bones(skeleton: Skeleton, bones: Ints) -> Ints:
    return skeleton.inherited({bone: place for place, bone in enumerate(bones.tolist())})


def _owners(body: Body, skin: SkinSamples, bones: Ints, axes: Floats) -> Ints:
    """For each point, the capsule whose bones move it most. Skin that none of them moves goes to the nearest."""
    folding = _capsules_of_bones(body.skeleton, bones)[:, None] == np.arange(len(bones))
    weights = skin.weights((body.weights @ folding.astype(float)).astype(np.float32))
    owners: Ints = weights.argmax(axis=1)
    loose = ~weights.any(axis=1)
    owners[loose] = _from_axes(axes, skin.points[loose]).argmin(axis=0)
    return owners


def _in_core(points: Floats, axis: Floats) -> Bools:
    """The axis drifts to the middle of the core as that is found: a big head lies far above its joint."""
    for _ in range(3):
        distances = _from_axes(axis[None], points)[0]
        core: Bools = distances <= np.quantile(distances, _CORE_QUANTILE) + _CORE_DEPTH
        axis = axis + points[core].mean(axis=0) - axis.mean(axis=0)
    return core


def _points_near(skin: SkinSamples, axis: Floats) -> Ints:
    return np.sort(np.argpartition(length(skin.points - axis.mean(axis=0)), _BORROWED_POINTS)[:_BORROWED_POINTS])


def _from_axes(axes: Floats, points: Floats) -> Floats:
    return Capsules(axes, np.zeros(len(axes))).gaps(points)
