"""The capsules that keep cloth out of a body."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from physics.fit import enclosing_capsule
from rig import Body, Cloth, ClothCapsule, OwnBones
from rig.arrays import TINY, Floats, length, reject, unit
from rig.geometry import interpolate, scatter
from rig.human import HUMAN, SIDES, arm, arm_twists, leg

_SAMPLES = 12_000
_FEWEST, _ENOUGH = 20, 400  # samples, to fit a capsule to
_ENCLOSED = 0.95  # The rest may be a spur or a buckle.
_MARGIN = 0.025  # metres. Only particles collide, and a 10 cm edge between two cuts this far into a shin's capsule.
_THINNEST, _THINNEST_LEG = 0.1, 0.6  # of a radius. Cloth that is deeper in a capsule at rest is pushed out.
_TRUNK = (("pelvis",), ("spine",), ("spine1",), ("spine2", "l_clavicle", "r_clavicle"), ("head",))
_THIGHS, _LEGS = [leg(side)[0] for side in SIDES], [bone for side in SIDES for bone in leg(side)]
_BELOW_HIP = 0.3  # of a thigh, where its capsule begins, as Native's does. Any higher, it would burst a waistband.
_GIVE = 0.04  # the share of its freedom by which a capsule may push a particle at rest
_BEARS = 0.1  # the share of a cloth's pins from which a bone carries it
_ONLY_FOR = {  # A capsule that only the cloth on these bones needs.
    "head": ("head", "neck"),
    **{arm(side)[0]: ("head", "neck", f"{side}_clavicle", *arm(side), *arm_twists(side)) for side in SIDES},
    **{arm(side)[1]: (*arm(side), *arm_twists(side)) for side in SIDES},
}


def body_capsules(body: Body, own: OwnBones | None = None) -> tuple[ClothCapsule, ...]:
    """At most 15, round whatever is not cloth or hair. Native's largest collision body has 16.

    With `own`, the body is on a stand-in, and the capsules are for the real skeleton.
    """
    solid = Body(body.skeleton, tuple(m for m in body.meshes if m.freedom is None and m.kind not in ("hair", "beard")))
    if not len(solid.triangles):
        return ()
    corners, shares = scatter(solid.positions, solid.triangles, _SAMPLES)
    points = interpolate(solid.positions, corners, shares)
    owners = np.array(body.skeleton.names)[interpolate(solid.weights, corners, shares).argmax(axis=1)]
    groups: list[tuple[tuple[str, ...], str | None]] = [(bones, None) for bones in _TRUNK]
    for side in SIDES:
        (thigh, calf, foot, toe), (upper, fore, hand), twists = leg(side), arm(side), arm_twists(side)
        groups += [((upper, twists[0]), fore), ((fore, twists[1]), hand)]
        groups += [((foot, toe), None), ((thigh,), calf), ((calf,), foot)]
    capsules = []
    for bones, next_joint in groups:
        part = points[np.isin(owners, bones)]
        if len(part) < _FEWEST:
            continue
        if next_joint:
            start, end = (body.skeleton.position(name) for name in (bones[0], next_joint))
            ends, radii = _tapered(part, np.array([start + _BELOW_HIP * (bones[0] in _THIGHS) * (end - start), end]))
        else:
            capsule = enclosing_capsule(part[:: len(part) // _ENOUGH + 1])
            ends, radii = capsule.ends, np.full(2, capsule.radius)
        bone = bones[0]
        if own:
            ends, bone = ends @ own.upright, own.skeleton.names[own.bearers[HUMAN.index(bone)]]
        capsules.append(ClothCapsule(bones[0], ends, radii + _MARGIN, ({bone: 1.0},) * 2))
    return tuple(capsules)


def _tapered(points: Floats, joints: Floats) -> tuple[Floats, Floats]:
    """From joint to joint along the middle of a limb, with the taper that makes it thinnest."""
    axis = joints[1] - joints[0]
    along = ((points - joints[0]) @ axis / (axis @ axis + TINY)).clip(0, 1)
    shares, across = np.column_stack([1 - along, along]), reject(points - joints[0], unit(axis))
    middles = np.linalg.lstsq(shares, across)[0]
    gaps = length(across - shares @ middles)
    tapers = np.linspace(-1, 1, 21)[:, None] * np.median(gaps)
    radii = np.quantile(gaps - tapers * (along - 0.5), _ENCLOSED, axis=1)
    best = radii.argmin()
    return joints + middles, radii[best] + tapers[best] * np.array([-0.5, 0.5])


def capsules_for(
    cloths: Sequence[Cloth], capsules: Sequence[ClothCapsule], own: OwnBones | None = None
) -> tuple[ClothCapsule, ...]:
    """Those that the cloth needs, each made thin enough to leave the cloth at rest nearly as it was drawn.

    A head would crush a cape against its pins, and an arm would drag a skirt along.
    """
    points = np.concatenate([cloth.points[cloth.freedom > 0] for cloth in cloths])
    give = np.concatenate([_GIVE * cloth.freedom[cloth.freedom > 0] for cloth in cloths])
    bearers = {bone for cloth in cloths for bone in _bearers(cloth, own)}
    needed = [one for one in capsules if one.name not in _ONLY_FOR or bearers.intersection(_ONLY_FOR[one.name])]
    return tuple(_thinned(capsule, points, give) for capsule in needed)


def _bearers(cloth: Cloth, own: OwnBones | None) -> list[str]:
    """The human's bones that carry a fair share of the cloth."""
    pins = cloth.anchors[cloth.freedom > 0]
    bones = own.owners[cloth.bones[pins]] if own else cloth.bones[pins]
    shares = np.bincount(bones.ravel(), cloth.weights[pins].ravel(), len(HUMAN)) / max(len(pins), 1)
    return [name for name, share in zip(HUMAN.names, shares, strict=False) if share > _BEARS]


def _thinned(capsule: ClothCapsule, points: Floats, give: Floats) -> ClothCapsule:
    start, axis = capsule.ends[0], capsule.ends[1] - capsule.ends[0]
    along = ((points - start) @ axis / (axis @ axis + TINY)).clip(0, 1)
    gaps, shares = length(points - start - along[:, None] * axis) + give, np.column_stack([1 - along, along])
    radii = capsule.radii
    least = radii * (_THINNEST_LEG if capsule.name in _LEGS else _THINNEST)
    counts = (gaps < shares @ radii) & (gaps > shares @ least)
    gaps, shares = gaps[counts], shares[counts]
    for _ in range(len(gaps)):
        depths = shares @ radii - gaps
        if depths[worst := depths.argmax()] < TINY:
            break
        radii = radii - depths[worst] * shares[worst] / (shares[worst] @ shares[worst])
    return replace(capsule, radii=np.maximum(radii, least))
