"""Make a walk or a run into what the game expects: one cycle, in place, in Native's phase."""

from dataclasses import dataclass, replace

import numpy as np

from retarget.contacts import Contacts, Footwork, find_contacts, stride
from retarget.edits import closed, completed, resampled, shifted, travel, turned
from retarget.rigs import RetargetRig
from retarget.solve import with_ankles_at
from rig import Clip
from rig.arrays import FORWARD, UP, Bools, Floats, Ints, degrees_apart, length, unit

FOOTFALLS = (0.4, 0.9)
"""When Native's feet land. All directions play at one phase, so a cycle that differs stumbles in a turn."""

_LEAST_STRIDE = 0.1  # leg lengths
_OFF_COURSE = np.radians(3)
_FACES_ITS_WAY = 0.5  # a cosine; a clip that goes sideways or backward is never turned to hide that


@dataclass(frozen=True, eq=False)
class Gait:
    clip: Clip
    stride: float | None  # metres a cycle; None when neither the feet nor the hips show it
    landings: tuple[float, float] | None  # the progress at which the left and the right foot land


def make_gait(rig: RetargetRig, clip: Clip, forward: bool = True) -> Gait:
    """One closed cycle. With `forward`, it is turned to travel along +Y."""
    clip = _one_cycle(rig, completed(clip))
    covered = stride(*_footwork(rig, clip)) if rig.has_legs else travel(clip)
    if length(covered) < _LEAST_STRIDE * rig.leg_length:
        return Gait(closed(clip), None, None)
    course = float(np.arctan2(covered[0], covered[1]))
    facing = np.cross(UP, rig.turn(rig.poses(clip), 0)[:, :, 0].mean(axis=0))[:2]
    if forward and abs(course) > _OFF_COURSE and unit(facing) @ unit(covered) > _FACES_ITS_WAY:
        clip = turned(clip, course)
    travels = length(travel(clip)) > length(covered) / 2
    clip = closed(clip)
    clip = shifted(clip, rig.skeleton.origins[0, :2] - clip.origins[:-1, 0, :2].mean(axis=0))
    if not rig.has_legs:
        return Gait(clip, float(length(covered)), None)
    feet, contacts = _footwork(rig, clip)
    if travels and not contacts.is_even:
        contacts = replace(contacts, drift=unit(contacts.drift) * length(covered) / len(feet.steps))
    left, right = (_longest_run(column) for column in contacts.bearing.T)
    if not (len(left) and len(right)):
        return Gait(clip, float(length(stride(feet, contacts))), None)
    landings = (int(left[0]) / len(feet.steps), int(right[0]) / len(feet.steps))
    if not contacts.is_even:
        clip = with_ankles_at(rig, clip, _held_still(feet, contacts, (left, right)))
    return Gait(clip, float(length(stride(feet, contacts))), landings)


def off_course(rig: RetargetRig, clip: Clip) -> tuple[float, float] | None:
    """The degrees between where a gait goes and where its body faces, and between that and the front.

    None if it goes nowhere. In a gait that stays in place, the planted feet show the way.
    """
    clip = _one_cycle(rig, completed(clip))
    covered = stride(*_footwork(rig, clip)) if rig.has_legs else travel(clip)
    if length(covered) < _LEAST_STRIDE * rig.leg_length:
        return None
    # A strafe turns the hips its way, while the chest and the head stay to the front.
    pose = rig.poses(clip)
    across = sum(rig.turn(pose, rig.bearer(role))[:, :, 0].mean(axis=0) for role in ("pelvis", "spine2", "head"))
    way = np.append(covered, 0)
    return float(degrees_apart(way, np.cross(UP, across))), float(degrees_apart(way, FORWARD))


def _held_still(feet: Footwork, contacts: Contacts, stances: tuple[Ints, Ints]) -> Floats:
    """Ankle paths (frames, 2, 3) that keep the ground's pace while they bear the body, as the game moves it evenly."""
    steps = len(feet.steps)
    paths = feet.ankles.copy()
    for foot, stance in enumerate(stances):
        frames = (stance[0] + np.arange(min(len(stance) + 1, steps))) % steps
        slips = np.outer(np.arange(len(frames)), contacts.drift) - paths[frames, foot, :2]
        for axis, slip in enumerate((slips - slips.mean(axis=0)).T):
            paths[:, foot, axis] += np.interp(np.arange(steps + 1), frames, slip, period=steps)
    return paths


def in_phase(gait: Gait, left_first: bool) -> Gait:
    """The cycle, started at the frame that brings both landings nearest to Native's."""
    if gait.landings is None:
        return gait
    wanted = np.array(FOOTFALLS if left_first else FOOTFALLS[::-1])
    steps = len(gait.clip) - 1
    start = round(float(np.angle(np.exp(2j * np.pi * (gait.landings - wanted)).sum())) / (2 * np.pi) * steps)
    left, right = ((landing - start / steps) % 1 for landing in gait.landings)
    return Gait(resampled(gait.clip, (np.arange(steps + 1.0) + start) % steps), gait.stride, (left, right))


def lands_left_first(rig: RetargetRig, cycle: Clip) -> bool | None:
    """Whether the left foot has the first of Native's footfalls. None for a clip with no steps."""
    feet, contacts = _footwork(rig, cycle)
    if not contacts.bearing.any() or length(stride(feet, contacts)) < _LEAST_STRIDE * rig.leg_length:
        return None
    # A foot lands when it leads by most.
    progress = np.linspace(0, 1, len(cycle))
    return bool(_lead(feet, contacts)[1:] @ np.cos(2 * np.pi * (progress[1:] - FOOTFALLS[0])) > 0)


def _lead(feet: Footwork, contacts: Contacts) -> Floats:
    """How far the left foot is ahead of the right, about its middle."""
    lead = (feet.ankles[:, 0, :2] - feet.ankles[:, 1, :2]) @ unit(stride(feet, contacts))
    return np.asarray(lead - (lead.max() + lead.min()) / 2)


def _footwork(rig: RetargetRig, clip: Clip) -> tuple[Footwork, Contacts]:
    feet = Footwork.of(rig, rig.poses(clip))
    return feet, find_contacts(feet, rig.leg_length, rig.ground, clip.fps)


def _one_cycle(rig: RetargetRig, clip: Clip) -> Clip:
    """The middle cycle of a clip that has several."""
    if not rig.has_legs:
        return clip
    starts = _rising_crossings(_lead(*_footwork(rig, clip)))
    if len(starts) < 2:
        return clip
    first, last = starts[len(starts) // 2 - 1 :][:2]
    return resampled(clip, np.linspace(first, last, max(round(last - first), 2) + 1))


def _rising_crossings(values: Floats) -> list[float]:
    """Where a wave passes zero on its way from well below to well above, to a fraction of a frame."""
    clear = np.flatnonzero(np.abs(values) > np.ptp(values) / 6)
    rises = clear[:-1][(values[clear[:-1]] < 0) & (values[clear[1:]] > 0)]
    last_below = (start + int(np.argmax(values[start:] >= 0)) - 1 for start in rises.tolist())
    return [frame + float(values[frame] / (values[frame] - values[frame + 1])) for frame in last_below]


def _longest_run(flags: Bools) -> Ints:
    """Its places, in order. The flags are a cycle, so a run may pass the end."""
    starts, ends = np.flatnonzero(flags & ~np.roll(flags, 1)), np.flatnonzero(~flags & np.roll(flags, 1))
    if not len(starts):
        return starts
    lengths = ((ends - starts[:, None]) % len(flags)).min(axis=1)
    return np.asarray((starts[lengths.argmax()] + np.arange(lengths.max())) % len(flags))
