"""Hit capsules fitted to a body's skin, and ragdoll radii from them."""

from dataclasses import dataclass, replace

import numpy as np

from physics.capsules import Capsules, with_head_scaled
from physics.carry import LEAST_RADIUS, carry_physics
from physics.coverage import Coverage, coverage_of
from physics.descent import tighten
from physics.donor import Donor
from physics.enclosing import enclosing_capsule
from physics.regions import share_skin, thinned
from physics.skin import Skin
from rig.arrays import Floats
from rig.body import Body
from rig.ragdoll import BonePhysics, Capsule, Physics


@dataclass(frozen=True, eq=False)
class FittedPhysics:
    physics: Physics
    coverage: Coverage


def fit_physics(body: Body, donor: Donor, game_scale: float = 1.0) -> FittedPhysics:
    """The donor's physics carried onto the body, with capsules as thick as its skin.

    Only bones with a hit capsule in the donor get one, since one on a toe freezes the game. A limb with no skin gets
    none, or blows would land on thin air. `game_scale` is the agent's scale, which the head's hit radius must include.
    """
    carried = carry_physics(donor, body.skeleton)
    skin, fresh_skin = Skin.pair(body)
    regions = share_skin(body, skin, carried)
    guesses = [enclosing_capsule(skin.points[thinned(seed, 256)]) for seed in regions.seeds]
    start = Capsules(np.array([guess.ends for guess in guesses]), np.array([guess.radius for guess in guesses]))
    capsules = tighten(start, skin, regions)

    bodies = [replace(old, hit=None, max_hit_radius=0.0) if old.hit else old for old in carried.bones]
    for slot, bone in enumerate(regions.bones):
        rest = body.skeleton.rest[bone]
        places = np.vstack([capsules.ends[slot], skin.points[regions.cores[slot]].mean(axis=0, dtype=float)])
        local = (places * skin.height + skin.centre - rest.positions) @ rest.axes
        hit = Capsule(local[:2], max(float(capsules.radii[slot]) * skin.height, LEAST_RADIUS))
        bodies[bone] = _with_hit(carried.bones[bone], hit, local[2] if regions.skinned[slot] else None)
    physics = replace(carried, bones=tuple(bodies))
    return FittedPhysics(with_head_scaled(physics, game_scale), coverage_of(fresh_skin, body, physics))


def _with_hit(carried: BonePhysics, hit: Capsule, skin_middle: Floats | None) -> BonePhysics:
    """The body with a new hit capsule, and its other radii in the donor's proportion to that."""
    growth = hit.radius / carried.hit.radius if carried.hit else 1.0
    ragdoll = carried.ragdoll
    if ragdoll and skin_middle is not None:
        # No bone's length tells how far a head's middle is from its joint.
        ends = ragdoll.ends + (skin_middle - ragdoll.ends.mean(axis=0) if carried.body_part == "head" else 0)
        ragdoll = Capsule(ends, max(ragdoll.radius * growth, LEAST_RADIUS))
    return replace(carried, hit=hit, ragdoll=ragdoll, max_hit_radius=max(carried.max_hit_radius * growth, hit.radius))
