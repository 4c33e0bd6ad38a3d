"""A biped's joints, in a solid that stands on z = 0, is 1 tall, and mirrors in x = 0. It may face either way."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reframe.autorig.arms import TracedArm, find_arm
from reframe.autorig.legs import Legs, find_legs, slices
from reframe.autorig.solid import VoxelSolid
from rig.arrays import UP, Bools, Floats, degrees_apart, length, smoothstep, unit
from rig.human import HUMAN, HUMAN_HEIGHT, SIDES, arm, leg

_FLIP = np.array([-1, 1, 1])
_HUMAN_ARMS, _HUMAN_LEGS = (
    np.array([[HUMAN.position(name) for name in limb(side)[:3]] for side in SIDES]) / HUMAN_HEIGHT
    for limb in (arm, leg)
)


@dataclass(frozen=True, eq=False)
class FoundFigure:
    """The limb at -x comes first. One that was not found lies where the human's does, and has a doubt."""

    legs: Floats  # (2, 3, 3): hip, knee, ankle
    arms: Floats  # (2, 3, 3): shoulder, elbow, wrist
    head: Floats
    doubts: dict[str, str]  # by "legs" and "arms"
    oddness: float  # how far its proportions are from the usual


def find_figure(solid: VoxelSolid, thorough: bool = True) -> FoundFigure:
    """Unless it is to be thorough, it gives up when there are no legs."""
    legs = find_legs(solid)
    doubts = {"legs": why} if (why := _leg_doubt(legs)) else {}
    found, why = _arms(solid, legs) if legs and (thorough or not doubts) else (None, "no arms were found")
    if why:
        doubts["arms"] = why
    arms = _evened(np.array([one.joints for one in found])) if found else _HUMAN_ARMS
    shoulders = arms[:, 0].mean(axis=0)
    head = _head(solid, shoulders)
    if found and found[0].is_stubby:
        arms = _raised(arms, head[2] - max(found[0].radius, _NECK))
        shoulders = arms[:, 0].mean(axis=0)
    if not legs:
        return FoundFigure(_HUMAN_LEGS, arms, head, doubts, 1.0)
    joints = _evened(_leg_joints(solid, legs, shoulders[2], abs(arms[0, 0, 0])))
    if "legs" not in doubts and found and (why := _trunk_doubt(legs, joints, shoulders)):
        doubts["legs"] = why
    oddness = abs(shoulders[2] - 0.75) + abs(legs.crotch / max(shoulders[2], 0.1) - 0.5) / 2 + _upside_down(solid)
    return FoundFigure(joints, arms, head, doubts, float(oddness))


def _upside_down(solid: VoxelSolid) -> float:
    """Ears, horns and buns pass for legs. But soles are flat, and the top of a body is one head, not two feet."""
    x, _, z = solid.points.T
    soles = (z < z.min() + 1.5 * solid.size).sum() * 0.06 / (2 * solid.size) / max((z < z.min() + 0.06).sum(), 1)
    crown = z[np.abs(x) < 0.6 * solid.size].max(initial=0)
    return float(0.4 * max(1 - soles, 0) + min(1 - crown, 0.15))


def _evened(pair: Floats) -> Floats:
    """Limbs that nearly mirror each other are made to."""
    mean = (pair[0] * _FLIP + pair[1]) / 2
    return np.array([mean * _FLIP, mean]) if length(pair[1] - mean).max() < 0.025 else pair


def _raised(arms: Floats, height: float) -> Floats:
    """Short, lowered arms sink into the trunk's outline well below their shoulders, which are just under the neck."""
    shoulders, _, wrists = arms.swapaxes(0, 1)
    rise = max(height - shoulders[:, 2].mean(), 0) * smoothstep(0.15, 0.4, unit(shoulders - wrists)[:, 2].mean())
    moves = np.column_stack([np.clip(-0.3 * shoulders[:, 0], -rise / 2, rise / 2), [0, 0], [rise, rise]])
    return np.asarray(arms + moves[:, None] * np.array([1, 0.6, 0.15])[:, None])


_SHORTEST_LEG = 0.035  # what shows of it, under a belly or a robe
_WIDEST_STANCE = 0.3


def _leg_doubt(legs: Legs | None) -> str | None:
    if not legs or legs.crotch < _SHORTEST_LEG:
        return "no gap between two legs was found"
    left, right = legs.at(legs.crotch / 2)
    if legs.stance > 0.05 or length(left * _FLIP - right) > 0.12 or right[0] > _WIDEST_STANCE:
        return "it does not stand on two feet, side by side"
    return None


_MOST_LEAN = 32  # degrees, from the hips to the shoulders


def _trunk_doubt(legs: Legs, joints: Floats, shoulders: Floats) -> str | None:
    if legs.crotch > 0.8 * shoulders[2]:
        return "its legs part too near its shoulders"
    if (lean := float(degrees_apart(shoulders - joints[:, 0].mean(axis=0), UP))) > _MOST_LEAN:
        return f"its trunk leans {lean:.0f} degrees"
    return None


_LOWEST_HAND = 0.1
_SHORTEST_ARM, _FEWEST_RADII = 0.09, 1.6  # clear of the trunk
_ANY_NECK, _PLAIN_NECK = 0.8, 0.65  # of the head's width
_LONGEST_EAR = 0.27  # A longer limb over a narrow waist is the arm of a body with no head.
_TRUNK = 0.15  # the least from the crotch to a neck
_SECOND_ARMS = 0.15  # how far they may be above the first
_SHOULDER_HEIGHTS = (0.3, 0.92)
_FLATTEST = 2.6  # Arms have up to 2.
_STEEPEST = 68  # degrees below the level; a lower arm can't be told from the trunk
_MOST_RAISED = 25


def _arms(solid: VoxelSolid, legs: Legs) -> tuple[list[TracedArm] | None, str | None]:
    heights, widths = _outline(solid)

    def pinch(low: float, upper: TracedArm) -> float:
        """The body's least width from this height up to a limb, over its width at the limb."""
        between = widths[(heights > low) & (heights < upper.joints[0, 2])]
        return float(between.min(initial=1) / max(abs(upper.armpit[0]), solid.size))

    def is_on_head(one: TracedArm) -> bool:
        """Ears, horns and a hat's brim have a neck under them, and real arms under that or no other neck above."""
        root = one.joints[0, 2]
        over = widths[heights > root]
        is_topmost = one.free < _LONGEST_EAR and (over >= _ANY_NECK * _most_above(over)).all()
        if is_topmost and pinch(legs.crotch + _TRUNK, one) < _PLAIN_NECK:
            return True
        lower = (pair[0].joints[0, 2] for pair, why in pairs if not why or pair[0].is_long)
        return any(low < root - _SECOND_ARMS and pinch(low, one) < _ANY_NECK for low in lower)

    pairs = [(pair, next(_arm_doubts(*pair), None)) for pair in _widest_limbs(solid, legs)]
    pairs = [(pair, why) for pair, why in pairs if not is_on_head(pair[0])]
    for number, (pair, why) in enumerate(pairs):
        first, root = pair[0], pair[0].joints[0, 2]
        # A wider limb that is no wing, and hangs lower, is the arm itself, whatever is wrong with it.
        lowest = min((wider.tip[2] for (wider, _), _ in pairs[:number] if wider.flatness < _FLATTEST), default=np.inf)
        if why or lowest < root + (-0.05 if first.is_long else _SECOND_ARMS):
            continue
        rivals = (other for (other, _), fault in pairs[number + 1 :] if not fault and other.is_long)
        if any(other.free > 0.6 * first.free and other.joints[0, 2] < root + _SECOND_ARMS for other in rivals):
            return pair, "two pairs of limbs could be its arms"
        return pair, None
    return (pairs[0][0], pairs[0][1]) if pairs else (None, "no arms stand clear of its trunk")


def _widest_limbs(solid: VoxelSolid, legs: Legs) -> Iterator[list[TracedArm]]:
    """Pairs, from the widest, which may be wings or a hat's brim."""
    x, _, z = solid.points.T
    # Of equal ways, the one along an arm's underside wins.
    graph = solid.graph(1 + 0.06 * np.maximum(z - np.abs(x), -2))
    is_open, widest = z > _LOWEST_HAND, np.abs(x).max()
    for attempt in range(5):
        if min((sign * x[is_open]).max(initial=0) for sign in (-1, 1)) <= 0.45 * widest:
            return
        tips = [_outermost(solid, is_open, sign) for sign in (-1, 1)]
        ends = zip((-1, 1), legs.at(0.03), tips, strict=True)
        left, right = (find_arm(solid, graph, sign, ankle, tip) for sign, ankle, tip in ends)
        if left and right:
            if is_open[right.voxels].mean() > 0.5:  # or else a shoulder led to the same hand again
                yield [left, right]
            is_open &= ~left.voxels & ~right.voxels
        if attempt or not (left and right):  # A head or a brim goes all the way round.
            low = max(z[right.voxels].min() - 0.02, z[tips[1]] - 0.12) if right else z[tips[1]] - 0.05
            is_open &= (z < low) if z[tips[1]] > 0.5 else (z > z[tips[1]] + 0.05)


def _outermost(solid: VoxelSolid, among: Bools, sign: int) -> int:
    """The middle one of several, so that the file's axes do not decide."""
    reach = np.where(among, sign * solid.points[:, 0], -np.inf)
    ends = np.flatnonzero(reach > reach.max() - solid.size / 2)
    return int(ends[length(solid.points[ends] - solid.points[ends].mean(axis=0)).argmin()])


def _outline(solid: VoxelSolid) -> tuple[Floats, Floats]:
    """Each layer's height, and how far it reaches from the middle without a gap."""
    layers = [solid.points[one] for one in slices(solid)]
    columns = (np.bincount(np.rint(np.abs(layer[:, 0]) / solid.size).astype(int))[1:] for layer in layers)
    widths = [np.append(filled, 0).argmin() + 1 for filled in columns]
    return np.array([layer[0, 2] for layer in layers]), solid.size * np.array(widths)


def _most_above(values: Floats) -> Floats:
    return np.maximum.accumulate(values[::-1])[::-1]


def _arm_doubts(left: TracedArm, right: TracedArm) -> Iterator[str]:
    for one in (left, right):
        shoulder, elbow, wrist = one.joints
        drop = float(degrees_apart(wrist - shoulder, UP)) - 90
        if one.free < max(_SHORTEST_ARM, _FEWEST_RADII * one.radius) or drop > _STEEPEST:
            yield "no arms stand clear of its trunk"
        if one.flatness > _FLATTEST:
            yield "its widest limbs are flat, like wings"
        if not _SHOULDER_HEIGHTS[0] < shoulder[2] < _SHOULDER_HEIGHTS[1] or drop < -_MOST_RAISED:
            yield "its widest limbs do not hang from shoulders"
        if degrees_apart(elbow - shoulder, wrist - elbow) > 60 or abs(wrist[1] - shoulder[1]) > abs(wrist[0]):
            yield "its arms are bent, or reach forward"
        if one.free < 0.42 * length(one.tip - shoulder) or abs(shoulder[0]) > abs(one.armpit[0]) + 0.04:
            yield "its arms are joined to its trunk for much of their length"
    if length(left.joints * _FLIP - right.joints).max() > 0.08:
        yield "its two arms are not alike"


# The hips' height over the shoulders': a slender body's, and how it falls as the trunk gets stouter.
_SLENDER_HIPS, _STOUTNESS, _LOWEST_HIPS = 0.66, 0.75, 0.42
_ABOVE_CROTCH, _CROTCH_TRUST = 0.65, 0.55  # in thigh radii; and how much that counts, against the usual
_KNEE = 0.51  # of the way from the ankle to the hip
_ANKLE = 0.115  # of the hips' height


def _leg_joints(solid: VoxelSolid, legs: Legs, shoulders: float, half_width: float) -> Floats:
    belly = np.abs(solid.points[:, 2] / shoulders - 0.72) < 0.1
    girth = solid.depths[belly].max(initial=0) / shoulders
    usual = shoulders * max(_SLENDER_HIPS - _STOUTNESS * max(girth - 0.09, 0), _LOWEST_HIPS)
    seen = legs.crotch + _ABOVE_CROTCH * legs.radius(0.85 * legs.crotch)
    # A crotch far below the usual is a skirt's hem.
    trust = _CROTCH_TRUST * np.clip(1 - (usual - seen) / shoulders / 0.35, 0, 1)
    hip = usual + trust * (seen - usual)
    ankle = _ANKLE * hip
    knee = ankle + _KNEE * (hip - ankle)
    clear = 0.9 * legs.crotch
    hips, knees, ankles = legs.at(min(hip, clear)), legs.at(min(knee, clear)), legs.at(min(ankle + 0.035, clear))
    hips[:, 1] += np.clip((legs.at(hip)[:, 1].mean() - hips[:, 1]) / 2, -0.015, 0.015)  # no further, into a belly
    hips[:, 0] = np.clip(hips[:, 0], -half_width, half_width)
    hips[:, 2], knees[:, 2], ankles[:, 2] = hip, knee, ankle
    return np.stack([hips, knees, ankles], axis=1)


_NECK, _NECK_SPREAD = 0.055, 0.13  # above the shoulders; and how far off it may be, of all that is above them
_SWELL = 0.9  # how much the swelling of a head above it counts for a neck
_OVER_NECK = 0.024  # A large head sits on its joint.


def _head(solid: VoxelSolid, shoulders: Floats) -> Floats:
    """Just above the narrowest of the neck."""
    layers = [own for one in slices(solid) if len(own := one[np.abs(solid.points[one, 0]) < 0.2])]
    above = np.array([solid.points[one[0], 2] for one in layers]) - shoulders[2]
    sizes = np.log([len(one) for one in layers])
    # A head that only tapers has no neck to show.
    costs = (
        sizes
        - _SWELL * _most_above(sizes)
        + 0.25 * ((above - _NECK) / (_NECK_SPREAD * max(1 - shoulders[2], 0.2))) ** 2
    )
    if not len(allowed := np.flatnonzero((above > 0) & (above < 0.6 * (1 - shoulders[2])))):
        return np.asarray(shoulders * [0, 1, 1] + _NECK * UP)
    own = layers[allowed[costs[allowed].argmin()]]
    _, y, z = np.average(solid.points[own], axis=0, weights=solid.depths[own] ** 2)
    return np.array([0, y, z + _OVER_NECK * np.clip(1.8 - (1 - z) / 0.2, 0, 1)])
