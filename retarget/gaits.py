"""Make a walk or a run into what the game expects: one cycle, in place, in Native's phase."""

from dataclasses import dataclass

import numpy as np

from retarget.contacts import Contacts, Footwork, find_contacts, stride
from retarget.editing import closed, completed, resampled, shifted, travel, turned
from retarget.figure import Figure
from rig.arrays import Bools, Floats, length, unit
from rig.clip import Clip

FOOTFALLS = (0.4, 0.9)
"""When Native's feet land. All directions play at one phase, so a cycle that differs stumbles in a turn."""

_LEAST_STRIDE = 0.1  # leg lengths
_OFF_COURSE = np.radians(3)


@dataclass(frozen=True, eq=False)
class Gait:
    clip: Clip
    stride: float | None  # metres a cycle; None when neither the feet nor the hips show it
    landings: tuple[float, float] | None  # the progress at which the left and the right foot land


def make_gait(figure: Figure, clip: Clip, forward: bool = True) -> Gait:
    """One closed cycle. With `forward`, it is turned to travel along +Y."""
    clip = _one_cycle(figure, completed(clip))
    covered = stride(*_footwork(figure, clip)) if figure.has_legs else travel(clip)
    if length(covered) < _LEAST_STRIDE * figure.leg_length:
        return Gait(closed(clip), None, None)
    course = float(np.arctan2(covered[0], covered[1]))
    if forward and abs(course) > _OFF_COURSE:
        clip = turned(clip, course)
    clip = closed(clip)
    clip = shifted(clip, figure.skeleton.origins[0, :2] - clip.origins[:-1, 0, :2].mean(axis=0))
    return measure_gait(figure, clip) if figure.has_legs else Gait(clip, float(length(covered)), None)


def measure_gait(figure: Figure, clip: Clip) -> Gait:
    """For a clip that is already one cycle in place."""
    feet, contacts = _footwork(figure, clip)
    carried = contacts.touching[:-1] & (feet.steps @ contacts.drift > contacts.drift @ contacts.drift / 2)
    left, right = (_start_of_longest_run(column) for column in carried.T)
    landings = None if left is None or right is None else (left / len(carried), right / len(carried))
    return Gait(clip, float(length(stride(feet, contacts))), landings)


def in_phase(gait: Gait, left_first: bool) -> Gait:
    """The cycle, started at the frame that brings both landings nearest to Native's."""
    if gait.landings is None:
        return gait
    wanted = np.array(FOOTFALLS if left_first else FOOTFALLS[::-1])
    steps = len(gait.clip) - 1
    start = round(float(np.angle(np.exp(2j * np.pi * (gait.landings - wanted)).sum())) / (2 * np.pi) * steps)
    left, right = ((landing - start / steps) % 1 for landing in gait.landings)
    return Gait(resampled(gait.clip, (np.arange(steps + 1.0) + start) % steps), gait.stride, (left, right))


def lands_left_first(gait: Gait) -> bool | None:
    if gait.landings is None:
        return None
    left, right = np.cos(2 * np.pi * (np.array(gait.landings) - FOOTFALLS[0]))
    return bool(left > right)


def _footwork(figure: Figure, clip: Clip) -> tuple[Footwork, Contacts]:
    feet = Footwork.of(figure, figure.poses(clip))
    return feet, find_contacts(feet, figure.leg_length, figure.ground, clip.fps)


def _one_cycle(figure: Figure, clip: Clip) -> Clip:
    """The middle cycle of a clip that has several."""
    if not figure.has_legs:
        return clip
    feet, contacts = _footwork(figure, clip)
    lead = (feet.ankles[:, 0, :2] - feet.ankles[:, 1, :2]) @ unit(stride(feet, contacts))
    starts = _rising_crossings(lead - (lead.max() + lead.min()) / 2)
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


def _start_of_longest_run(flags: Bools) -> int | None:
    """In a cycle, so a run may pass the end."""
    starts, ends = np.flatnonzero(flags & ~np.roll(flags, 1)), np.flatnonzero(~flags & np.roll(flags, 1))
    if not len(starts):
        return None
    return int(starts[((ends - starts[:, None]) % len(flags)).min(axis=1).argmax()])
