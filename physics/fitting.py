"""Hit capsules fitted to a body's skin, and ragdoll radii from them."""

from dataclasses import dataclass, replace

import numpy as np

from physics.capsules import Capsules, hit_bones, hit_capsules, with_head_scaled
from physics.carry import LEAST_RADIUS, carry_physics
from physics.coverage import Coverage, measure_coverage
from physics.descent import tighten
from physics.donor import Donor
from physics.enclosing import enclosing_capsule
from physics.skin import Skin
from rig.arrays import Bools, Floats, Ints, length
from rig.body import Body
from rig.ragdoll import BonePhysics, Capsule, Physics
from rig.skeleton import Skeleton

_SKIN_POINTS = 32_000
_FEWEST_POINTS = 12  # Fewer are stray weights, and no shape.
_BORROWED_POINTS = 200


@dataclass(frozen=True, eq=False)
class FittedPhysics:
    physics: Physics
    coverage: Coverage


def fit_physics(body: Body, donor: Donor, game_scale: float = 1.0) -> FittedPhysics:
    """The donor's physics carried onto the body, with capsules as thick as its skin.

    Only bones with a hit capsule in the donor get one, since one on a toe freezes the game. A limb with no skin gets
    none, or blows would land on thin air. `game_scale` is the agent's scale, which the head's hit radius must include.
    """
    skeleton = body.skeleton
    carried = carry_physics(donor, skeleton)
    skin = Skin.of(body, _SKIN_POINTS)
    bones = hit_bones(carried)
    middles = (hit_capsules(carried, skeleton.rest).ends.mean(axis=1) - skin.centre) / skin.height
    owners = _owners(body, skin, bones, middles)
    skinned = np.bincount(owners, minlength=len(bones)) >= _FEWEST_POINTS
    # A bare bone between skinned ones, such as a neck that the rig lacked, is still a part of the body.
    above_skin = {up for bone in bones[skinned] for up in skeleton.ancestors(bone)}
    kept = np.flatnonzero(skinned | np.isin(bones, list(above_skin)))
    members = [np.flatnonzero(owners == slot) if skinned[slot] else _points_near(skin, middles[slot]) for slot in kept]

    starts = [enclosing_capsule(skin.points[own]) for own in members]
    start = Capsules(np.array([capsule.ends for capsule in starts]), np.array([capsule.radius for capsule in starts]))
    capsules = tighten(start, skin, members, _may_hold(skeleton, bones, kept)[:, owners])

    bodies = [replace(old, hit=None, max_hit_radius=0.0) if old.hit else old for old in carried.bones]
    for slot, ends, radius in zip(kept, capsules.ends, capsules.radii.tolist(), strict=True):
        bone, rest = bones[slot], skeleton.rest[bones[slot]]
        local = (ends * skin.height + skin.centre - rest.positions) @ rest.axes
        hit = Capsule(local, max(radius * skin.height, LEAST_RADIUS))
        bodies[bone] = _with_hit(carried.bones[bone], hit, bool(skinned[slot]))
    physics = replace(carried, bones=tuple(bodies))
    return FittedPhysics(with_head_scaled(physics, game_scale), measure_coverage(body, physics))


def _slots(skeleton: Skeleton, bones: Ints) -> Ints:
    """For each bone, the place in `bones` of itself or its nearest ancestor there, or -1."""
    places = {bone: place for place, bone in enumerate(bones.tolist())}
    lines = ([bone, *skeleton.ancestors(bone)] for bone in range(len(skeleton)))
    return np.array([next((places[up] for up in line if up in places), -1) for line in lines])


def _owners(body: Body, skin: Skin, bones: Ints, middles: Floats) -> Ints:
    """For each point, the capsule whose bones move it most. Skin that none of them moves goes to the nearest."""
    folding = _slots(body.skeleton, bones)[:, None] == np.arange(len(bones))
    weights = skin.weights(body.weights.astype(np.float32) @ folding.astype(np.float32))
    owners: Ints = weights.argmax(axis=1)
    loose = ~weights.any(axis=1)
    owners[loose] = length(skin.points[loose, None] - middles).argmin(axis=1)
    return owners


def _points_near(skin: Skin, place: Floats) -> Ints:
    return np.sort(np.argpartition(length(skin.points - place), _BORROWED_POINTS)[:_BORROWED_POINTS])


def _may_hold(skeleton: Skeleton, bones: Ints, kept: Ints) -> Bools:
    """Whose skin each kept capsule may hold: its own and its neighbours', which stay near it in motion."""
    parents = skeleton.parents[bones]
    above = np.where(parents < 0, -1, _slots(skeleton, bones)[parents])
    joined = above[:, None] == np.arange(len(bones))
    return np.asarray((joined | joined.T | np.eye(len(bones), dtype=bool))[kept])


def _with_hit(carried: BonePhysics, hit: Capsule, skinned: bool) -> BonePhysics:
    """The body with a new hit capsule, and its other radii in the donor's proportion to that."""
    growth = hit.radius / carried.hit.radius if carried.hit else 1.0
    ragdoll = carried.ragdoll
    if ragdoll and skinned:
        # No bone's length tells how big a head is.
        ends = hit.ends if carried.body_part == "head" else ragdoll.ends
        ragdoll = Capsule(ends, max(ragdoll.radius * growth, LEAST_RADIUS))
    return replace(carried, hit=hit, ragdoll=ragdoll, max_hit_radius=max(carried.max_hit_radius * growth, hit.radius))
