"""Hit capsules fitted to a body's skin, and ragdoll radii from them."""

from dataclasses import dataclass, replace

import numpy as np

from physics.capsules import Capsules, sphere_directions, with_head_scaled
from physics.coverage import Coverage, coverage_of, measure_coverage
from physics.optimise import tighten
from physics.regions import share_skin, thinned
from physics.skin import SkinSamples
from physics.transfer import LEAST_RADIUS, Donor, transfer_physics
from rig import Body, BonePhysics, Capsule, Physics
from rig.arrays import Floats, dot

_ENCLOSED = 0.95  # The rest may be an ear or a tail, which would set the size of the whole.
_AXES, _GUESS_POINTS = 30, 256  # Few will do, since the first guess is then tightened.


def enclosing_capsule(points: Floats) -> Capsule:
    """The capsule of least volume around most of the points, of those along some axes through their middle."""
    points = points.astype(float)
    middle = points.mean(axis=0)
    offsets = points - middle
    axes = sphere_directions(2 * _AXES)[:_AXES]
    along = axes @ offsets.T
    across = dot(offsets, offsets) - along**2  # squared
    rank = int(_ENCLOSED * (len(points) - 1))
    squares = np.maximum(np.sort(across, axis=1)[:, rank], 1e-6)
    caps = np.sqrt(np.maximum(squares[:, None] - across, 0))
    low, high = -np.sort(-along - caps, axis=1)[:, rank], np.sort(along - caps, axis=1)[:, rank]
    lengths = np.maximum(high - low, 1e-3)
    best = (squares * (lengths + 4 / 3 * np.sqrt(squares))).argmin()
    reach = (low[best] + high[best] + np.array([-1, 1]) * lengths[best]) / 2
    return Capsule(middle + reach[:, None] * axes[best], float(np.sqrt(squares[best])))


@dataclass(frozen=True, eq=False)
class FittedPhysics:
    physics: Physics
    coverage: Coverage


def fit_physics(body: Body, donor: Donor, game_scale: float = 1.0) -> FittedPhysics:
    """The donor's physics transferred onto the body, with capsules as thick as its skin.

    Only bones with a hit capsule in the donor get one, since one on a toe freezes the game. A limb with no skin gets
    none, or blows would land on thin air. `game_scale` is the agent's scale, which the head's hit radius must include.
    """
    donated = transfer_physics(donor, body.skeleton)
    skin, fresh_skin = SkinSamples.pair(body)
    regions = share_skin(body, skin, donated)
    guesses = [enclosing_capsule(skin.points[thinned(seed, _GUESS_POINTS)]) for seed in regions.seeds]
    start = Capsules(np.array([guess.ends for guess in guesses]), np.array([guess.radius for guess in guesses]))
    capsules = tighten(start, skin, regions)

    bodies = [replace(old, hit=None, max_hit_radius=0.0) if old.hit else old for old in donated.bones]
    for slot, bone in enumerate(regions.bones):
        rest = body.skeleton.rest[bone]
        places = np.vstack([capsules.ends[slot], skin.points[regions.cores[slot]].mean(axis=0, dtype=float)])
        local = (places * skin.height + skin.centre - rest.positions) @ rest.axes
        hit = Capsule(local[:2], max(float(capsules.radii[slot]) * skin.height, LEAST_RADIUS))
        bodies[bone] = _with_hit(donated.bones[bone], hit, local[2] if regions.skinned[slot] else None)
    physics = replace(donated, bones=tuple(bodies))
    return FittedPhysics(with_head_scaled(physics, game_scale), coverage_of(fresh_skin, body, physics))


def _with_hit(donated: BonePhysics, hit: Capsule, skin_middle: Floats | None) -> BonePhysics:
    """The body with a new hit capsule, and its other radii in the donor's proportion to that."""
    growth = hit.radius / donated.hit.radius if donated.hit else 1.0
    ragdoll = donated.ragdoll
    if ragdoll and skin_middle is not None:
        # No bone's length tells how far a head's middle is from its joint.
        ends = ragdoll.ends + (skin_middle - ragdoll.ends.mean(axis=0) if donated.body_part == "head" else 0)
        ragdoll = Capsule(ends, max(ragdoll.radius * growth, LEAST_RADIUS))
    return replace(donated, hit=hit, ragdoll=ragdoll, max_hit_radius=max(donated.max_hit_radius * growth, hit.radius))


def fit_or_transfer(body: Body, donor: Donor, agent_scale: float) -> tuple[FittedPhysics, list[str]]:
    """The fit, and the bones that had no skin. Those keep the donor's hit capsule, as a head is often another file."""
    fitted = fit_physics(body, donor, agent_scale)
    donated = with_head_scaled(transfer_physics(donor, body.skeleton), agent_scale)
    pairs = list(zip(fitted.physics.bones, donated.bones, strict=True))
    bare = [ours.bone for ours, donors in pairs if donors.hit and not ours.hit]
    if not bare:
        return fitted, bare
    physics = replace(fitted.physics, bones=tuple(ours if ours.hit else donors for ours, donors in pairs))
    return FittedPhysics(physics, measure_coverage(body, physics, agent_scale)), bare
