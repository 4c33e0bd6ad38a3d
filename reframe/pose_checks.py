"""Pose a body that is on the human's bones, and find what a player would see wrong with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from rig import TRIAL_POSE_NAMES, Body, Pose, skin, stray_bones, trial_poses
from rig.arrays import FORWARD, TINY, UP, Bools, Floats, Ints, degrees_apart, length, reject, unit
from rig.geometry import face_vectors, interpolate, scatter
from rig.human import HUMAN, SIDES, arm, arm_twists, grip, leg, leg_length, stance_pose, without_extra_bones

FaultKind = Literal["four_legs", "backward", "torn", "knees", "soles", "hand", "sweep"]

_SAMPLES = 4000
_FEWEST = 8  # samples by which to judge a part
_SIDE = {"l": "left", "r": "right"}
_HEAD = HUMAN.index("head")
_HIPS, _KNEES, _ANKLES, _ = np.array([HUMAN.indices(leg(side)) for side in SIDES]).T
_SHOULDERS, _ELBOWS, _WRISTS = np.array([HUMAN.indices(arm(side)) for side in SIDES]).T
_BELOW_WAIST = HUMAN.indices(["pelvis", *leg("l"), *leg("r")])
_CHEST = HUMAN.indices(["pelvis", "spine", "spine1", "spine2"])


@dataclass(frozen=True)
class PoseFault:
    kind: FaultKind
    is_error: bool  # it is surely wrong; otherwise it may be how the body was meant
    figure: float  # the measure that `text` gives
    text: str  # a clause, such as "its knees bend 65 degrees backward"
    bones: tuple[str, ...]  # the human's bones that it concerns


@dataclass(frozen=True, eq=False)
class _Sample:
    """Points spread evenly over a body's skin."""

    body: Body
    points: Floats  # (n, 3), as bound
    weights: Floats  # (n, 28)

    @property
    def joints(self) -> Floats:
        return self.body.skeleton.rest.positions

    @cached_property
    def forward(self) -> Floats:
        """The way that its hips face, as bound."""
        return unit(np.cross(UP, self.joints[_HIPS[1]] - self.joints[_HIPS[0]]))

    @cached_property
    def stance(self) -> Pose:
        return stance_pose(self.body.skeleton)

    @cached_property
    def trials(self) -> Pose:
        return trial_poses(self.body.skeleton)

    @cached_property
    def standing(self) -> Floats:
        return skin(self.points, self.weights, self.body.skeleton.rest, self.stance)

    @cached_property
    def height(self) -> float:
        return max(float(np.ptp(self.standing @ UP)), TINY)

    @cached_property
    def owners(self) -> Ints:
        return np.asarray(self.weights.argmax(axis=1))

    def on(self, *names: str) -> Bools:
        return np.isin(self.owners, HUMAN.indices(names))

    def has(self, *names: str) -> bool:
        return bool(self.on(*names).sum() >= _FEWEST)

    @cached_property
    def has_legs(self) -> bool:
        return all(self.has(*leg(side)[1:]) for side in SIDES)

    @cached_property
    def has_arms(self) -> bool:
        return all(self.has(*_lower_arm(side)) for side in SIDES)


def check_poses(body: Body) -> list[PoseFault]:
    """The faults, errors first, of a body of any size whose first 28 bones are the human's."""
    body = without_extra_bones(body) if len(body.skeleton) > len(HUMAN) else body
    if not face_vectors(body.positions, body.triangles).any():
        return []
    corners, shares = scatter(body.positions, body.triangles, _SAMPLES)
    sample = _Sample(body, interpolate(body.positions, corners, shares), interpolate(body.weights, corners, shares))
    if faults := [*_off_bones(body)]:
        return faults
    # Each of these explains what the later ones would find.
    gait = [*_four_legs(sample)] or [*_soles(sample)] or [*_backward(sample)] or [*_knees(sample)]
    faults = [*gait, *_hands(sample), *([*_torn(sample)] or _sweep(sample))]
    return sorted(faults, key=lambda fault: not fault.is_error)


def _lower_arm(side: str) -> tuple[str, ...]:
    return *arm(side)[1:], arm_twists(side)[1], grip(side)


def _names(bones: Ints) -> tuple[str, ...]:
    return tuple(HUMAN.names[bone] for bone in bones)


_LEVEL_TRUNK = 65  # degrees between trunk and legs. A horse has 80, and a dinosaur on two legs nearly as much,
_ON_THE_GROUND = 0.5  # but its wrists are over a leg's length above its ankles, and a horse's under a quarter.


def _four_legs(sample: _Sample) -> Iterator[PoseFault]:
    hips, ankles, shoulders, wrists = (sample.joints[b].mean(axis=0) for b in (_HIPS, _ANKLES, _SHOULDERS, _WRISTS))
    ups = np.array([UP, unit(hips - ankles)])  # Hind legs may slant, or the body may have been stood on its tail.
    low = ups @ (wrists - ankles) < _ON_THE_GROUND * leg_length(sample.body.skeleton)
    lean = float((degrees_apart(shoulders - hips, ups) * low).max())
    if sample.has_legs and sample.has_arms and lean > _LEVEL_TRUNK:
        text = f"it stands on four legs: its trunk leans {lean:.0f} degrees and its hands are down by the ground"
        yield PoseFault("four_legs", True, lean, text, _names(_SHOULDERS))


_SOLE = 0.06  # of a leg's length, above its lowest point
_FOOT_LENGTH = 0.18  # of a leg's length. Anything shorter is a peg or a hoof, with no heel and no toes.
_ON_SHIN = 0.42  # of a sole. Soft automatic weights leave up to 0.38 there.
_HEEL = -0.1  # and the ankle lies well before the middle of the sole
_HEM = 0.15  # of a leg's length: a robe's hem lies further than this from the ankle


def _sole(sample: _Sample, side: str) -> Bools | None:
    """As it was modelled. None where the leg ends in no foot, or a robe hides it."""
    if not sample.has(*leg(side)[2:]):
        return None
    size, lower = leg_length(sample.body.skeleton), sample.on(*leg(side)[1:])
    heights = sample.points @ UP
    sole = lower & (heights < heights[lower].min() + _SOLE * size)
    is_long = np.ptp(sample.points[sole] @ sample.forward) > _FOOT_LENGTH * size if sole.any() else False
    under = length(reject(sample.points[sole] - sample.joints[HUMAN.index(leg(side)[2])], UP))
    return sole if is_long and sole.sum() >= _FEWEST and under.min() < _HEM * size else None


def _toes(sample: _Sample) -> float:
    """Where the soles lie: 1 is wholly before the ankles, -1 wholly behind, and 0 evenly round them."""
    places = []
    for side, ankle in zip(SIDES, _ANKLES, strict=True):
        if (sole := _sole(sample, side)) is not None:
            ahead = (sample.points[sole] - sample.joints[ankle]) @ sample.forward
            places.append(np.clip((ahead.max() + ahead.min()) / np.ptp(ahead), -1, 1))
    return float(np.mean(places)) if places else 0.0


def _soles(sample: _Sample) -> Iterator[PoseFault]:
    """A heel that follows the shin leaves the ground, or digs in, whenever the knee bends over a planted foot."""
    soles = [_sole(sample, side) for side in SIDES]
    shares = [sample.weights[sole, knee].mean() for sole, knee in zip(soles, _KNEES, strict=True) if sole is not None]
    if len(shares) == len(SIDES) and (share := float(np.mean(shares))) > _ON_SHIN and _toes(sample) < _HEEL:
        text = f"its soles do not stay flat: {share:.0%} of each tips with the shin, as when a toe bone is the foot"
        yield PoseFault("soles", False, share, text, _names(_ANKLES))


def _bend(sample: _Sample, tops: Ints, middles: Ints, ends: Ints) -> float:
    """In degrees, how far a pair of limbs is bound with its middle joints pointing forward."""
    top, middle, end = (sample.joints[bones] for bones in (tops, middles, ends))
    ways = unit(reject(middle - top, unit(end - top))) @ sample.forward
    return float(np.mean(degrees_apart(middle - top, end - middle) * ways))


# For each sign of the way that a body faces: the value at which it is plain, and its vote. Hair and bird's legs
# mislead the lesser ones, so an error takes the feet and one more, or all of the others.
_TOES, _KNEE, _ELBOW, _FACE = (0.4, 1.0), (12.0, 0.5), (12.0, 0.4), (0.15, 0.3)
_BACKWARD = -0.85


def _backward(sample: _Sample) -> Iterator[PoseFault]:
    if not sample.has_legs:
        return
    head = (sample.standing[sample.owners == _HEAD] - sample.stance.positions[_HEAD]) @ FORWARD
    face = float(head.mean() / max(np.ptp(head), TINY)) if len(head) >= _FEWEST else 0.0
    toes, knees = _toes(sample), _bend(sample, _HIPS, _KNEES, _ANKLES)
    elbows = -_bend(sample, _SHOULDERS, _ELBOWS, _WRISTS) if sample.has_arms else 0.0
    signs = {"feet": (toes, _TOES), "knees": (knees, _KNEE), "elbows": (elbows, _ELBOW), "head": (face, _FACE)}
    votes = {part: vote * float(np.clip(value / plain, -1, 1)) for part, (value, (plain, vote)) in signs.items()}
    if sum(votes.values()) < _BACKWARD:
        wrong = ", ".join(part for part, (value, (plain, _)) in signs.items() if value < -plain / 2)
        text = f"it faces backward ({wrong}): {(1 - toes) / 2:.0%} of each sole lies behind the ankle"
        yield PoseFault("backward", True, (1 - toes) / 2, text, _names(_HIPS))


_BACK_BENT = 20  # degrees; a locked knee has up to 10
_SHIN_SHARES = (0.2, 0.75)  # of a leg. Chibi bodies have from 0.4 to 0.6.


def _knees(sample: _Sample) -> Iterator[PoseFault]:
    if not sample.has_legs:
        return
    bend = -_bend(sample, _HIPS, _KNEES, _ANKLES)
    shin = float(length(sample.joints[_ANKLES] - sample.joints[_KNEES]).mean()) / max(
        leg_length(sample.body.skeleton), TINY
    )
    if bend > _BACK_BENT:
        text = f"its knees are modelled {bend:.0f} degrees backward, and every clip bends them forward"
        yield PoseFault("knees", False, bend, text, _names(_KNEES))
    elif not _SHIN_SHARES[0] < shin < _SHIN_SHARES[1]:
        yield PoseFault("knees", False, shin, f"its knees bend {shin:.0%} of the way up its legs", _names(_KNEES))


_LOST_HAND = 0.04  # of the forearm's skin. A real hand has a quarter or more.


def _hands(sample: _Sample) -> Iterator[PoseFault]:
    """An arm whose skin ends before the wrist holds its weapon in the air."""
    for side in SIDES:
        hand, whole = (int(sample.on(*names).sum()) for names in ((arm(side)[2], grip(side)), _lower_arm(side)))
        if whole >= 2 * _FEWEST and (share := hand / max(whole - hand, 1)) < _LOST_HAND:
            text = f"its {_SIDE[side]} hand is missing: it has {share:.0%} as much surface as the forearm"
            yield PoseFault("hand", False, share, text, (arm(side)[2],))


def _off_bones(body: Body) -> Iterator[PoseFault]:
    stray, used = stray_bones(body)
    if 2 * len(stray) > used:
        text = f"its surface tears at every joint: it is far from {len(stray)} of the {used} bones that move it"
        yield PoseFault("torn", True, len(stray) / used, text, tuple(stray))


_MOST_TRIANGLES = 6000
# A torn edge is so many times its length, and longer by this share of the height. A blob's armpit stretches to 4.
_STRETCH, _GROWTH = 5.0, 0.18
_SPIKES, _SHEETS = 0.002, 0.05  # the torn triangles' area, as a share of the skin's


def _torn(sample: _Sample) -> Iterator[PoseFault]:
    body = sample.body
    # Only a triangle whose corners differ in their weights can stretch. A skirt stretches between the legs by design.
    triangles = body.triangles[(body.weights[:, _BELOW_WAIST].sum(axis=1) < 0.5)[body.triangles].any(axis=1)]
    marks = body.weights @ sample.joints
    unlike = length(marks[triangles] - marks[np.roll(triangles, 1, axis=1)]).max(axis=1, initial=0.0)
    used, corners = np.unique(triangles[np.argsort(-unlike)[:_MOST_TRIANGLES]], return_inverse=True)
    triangles, bound = corners.reshape(-1, 3), body.positions[used]
    if not len(triangles):
        return
    moved = skin(bound, body.weights[used], body.skeleton.rest, sample.trials)
    before, after = (length(p[..., triangles, :] - p[..., np.roll(triangles, 1, axis=1), :]) for p in (bound, moved))
    torn = np.asarray(((after > _STRETCH * before) & (after - before > _GROWTH * sample.height)).any(axis=-1))
    shares = (length(face_vectors(moved, triangles)) * torn).sum(axis=1)
    shares /= length(face_vectors(body.positions, body.triangles)).sum()
    worst = int(shares.argmax())
    if (share := float(shares[worst])) > _SPIKES:
        bones = _names(np.argsort(-body.weights[used[triangles[torn[worst]]]].sum(axis=(0, 1)))[:2])
        most = float((after - before)[worst, torn[worst]].max()) / sample.height
        text = (
            f"its surface tears near {' and '.join(bones)}: in {TRIAL_POSE_NAMES[worst]}, edges grow by up to "
            f"{most:.0%} of its height, into sheets of {share:.1%} of its area"
        )
        yield PoseFault("torn", share > _SHEETS, share, text, bones)


_HELD_REACH = 0.3  # of the height, from the forearm. The largest real hands reach 0.2.
_CORE = 0.6  # quantile of the chest's distances from the spine, within which a point is inside it


def _sweep(sample: _Sample) -> Iterator[PoseFault]:
    """Something long that an arm carries, and that passes through the trunk or the legs as the arm moves."""
    chest = np.isin(sample.owners, _CHEST)
    if chest.sum() < _FEWEST:
        return
    spine = sample.joints[[0, _HEAD]]
    radius = np.quantile(_from_line(sample.points[chest], *spine), _CORE)
    for side, elbow, wrist in zip(SIDES, _ELBOWS, _WRISTS, strict=True):
        reach = _from_line(sample.points, *sample.joints[[elbow, wrist]]) * sample.on(*_lower_arm(side))
        far = reach > _HELD_REACH * sample.height
        if not far.any():
            continue
        carried = reach > _HELD_REACH / 2 * sample.height
        moved = skin(sample.points[carried], sample.weights[carried], sample.body.skeleton.rest, sample.trials)
        for name, points, joints in zip(TRIAL_POSE_NAMES, moved, sample.trials.positions, strict=True):
            lines = ((joints[0], joints[_HEAD]), (joints[0], joints[_ANKLES].mean(axis=0)))
            if min(float(_from_line(points, *line).min()) for line in lines) < radius:
                share = float(reach.max()) / sample.height
                text = f"a piece in its {_SIDE[side]} hand, {share:.0%} of its height long, sweeps through it in {name}"
                yield PoseFault("sweep", False, share, text, (HUMAN.names[wrist],))
                break


def _from_line(points: Floats, start: Floats, end: Floats) -> Floats:
    span = end - start
    return length(
        points - start - np.clip((points - start) @ span / max(float(span @ span), TINY), 0, 1)[:, None] * span
    )
