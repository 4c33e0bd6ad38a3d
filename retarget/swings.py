"""Cut an attack into the game's pieces: a wind-up that is held, a release, and a recoil."""

import re
from dataclasses import dataclass

import numpy as np

from retarget.edits import resampled
from retarget.rigs import RetargetRig
from retarget.two_hands import can_hold, hold_strength
from rig import Clip, Pose
from rig.arrays import TINY, Floats, length
from rig.human import SIDES, grip

CONTACT_IN_WINDOW = 0.42
"""Where in the hit window the blow is at its fastest, as EFSDK's working swings have it."""

TWO_HANDED = re.compile(r"(?<![a-z0-9])2h(?![a-z])|(two|2).?hand|great.?sword", re.IGNORECASE)
"""In a clip's name. Fists on one shaft don't always show it, since short arms hold one with a gap."""

_CUT = re.compile("slash|slice|chop|swing|swipe|smash|overhead", re.IGNORECASE)
_THRUST = re.compile("stab|thrust|pierce|poke", re.IGNORECASE)
_WIND_UP_SPEED = 0.5  # of the blow's; the grip is slower than this where the wind-up turns into it
_FOLLOW_THROUGH = 0.7  # of the blow's speed
_BUSIER = 2.0  # a hand's top speed times its path, over the other's. A shield hand that only balances stays under it.
_BLADE = 1.2  # arm lengths
_SPENT = 0.3  # of the blow's speed
_CHOPS = 0.5  # arm lengths that a blade's tip falls around its furthest point; a thrust's falls less


@dataclass(frozen=True, eq=False)
class Swing:
    clip: Clip
    start: int  # the frame on which the wind-up ends
    contact: float
    speeds: Floats  # of the grip, from each frame to the next
    direction: str  # up, thrust, left or right, which is where the blow comes from, as the game names them

    def ready(self) -> Clip:
        return resampled(self.clip, np.linspace(0, self.start, max(self.start, 1) + 1))

    def release(self, seconds: float, window: tuple[float, float]) -> Clip:
        """Retimed on both sides of the contact, so that it falls inside the hit window, given as progress."""
        contact = window[0] + CONTACT_IN_WINDOW * (window[1] - window[0])
        progress = np.linspace(0, 1, max(round(seconds * self.clip.fps), 20) + 1)
        pace = (self.contact - self.start) / contact  # frames for each unit of progress, kept through the window
        passed = min(window[1], 0.95)
        after = min(self.start + pace * passed, (self.contact + len(self.speeds)) / 2)
        # As much of the follow-through as fits in the time that is left, without outrunning the blow.
        ends = np.arange(int(after), len(self.speeds)) + 1
        hurried = np.maximum.accumulate(self.speeds[int(after) :]) * (ends - after) / (1 - passed)
        end = ends[hurried <= _FOLLOW_THROUGH * self.speeds[int(self.contact)] * pace].max(initial=ends[0])
        frames = np.interp(progress, [0, contact, max(passed, contact), 1], [self.start, self.contact, after, end])
        return resampled(self.clip, frames)

    def blocked(self, seconds: float, window: tuple[float, float]) -> Clip:
        release = self.release(seconds, window)
        return resampled(release, np.arange(len(release) - 1.0, -1, -1))


def strikes_left_handed(rig: RetargetRig, clip: Clip) -> bool:
    """The left hand is much the busier, gets further forward, and shares no weapon with the right."""
    if TWO_HANDED.search(clip.name):
        return False
    pose = rig.poses(clip)
    paths = [rig.path(pose, grip(side)) for side in SIDES]
    left, right = (length(np.diff(path, axis=0)) for path in paths)
    if left.max() * left.sum() <= _BUSIER * right.max() * right.sum() or paths[0][:, 1].max() < paths[1][:, 1].max():
        return False
    return not (can_hold(rig) and np.average(hold_strength(rig, pose)[1:], weights=left) > 0.5)


def find_swing(rig: RetargetRig, clip: Clip) -> Swing:
    """The contact is where the right grip is fastest, on its way forward or down in front of the body."""
    pose = rig.poses(clip)
    right = rig.path(pose, grip("r"))
    speeds = length(np.diff(right, axis=0))
    ahead = (right - rig.path(pose, "pelvis"))[1:, 1]
    in_front = ahead >= min(0.0, float(ahead.max()))
    _, forward, rise = np.diff(right, axis=0).T
    # A quick wind-up goes back or up, and is not the blow.
    scores = np.where(in_front & (forward > -0.7 * speeds), speeds - np.maximum(rise, 0) / 2, speeds / 4)
    fastest = int(np.argmax(scores))
    while fastest + 1 < len(speeds) and speeds[fastest + 1] > speeds[fastest]:
        fastest += 1
    while fastest > 0 and speeds[fastest - 1] > speeds[fastest]:
        fastest -= 1
    start = fastest
    while start > 0 and (speeds[start - 1] < speeds[start] or speeds[start] > _WIND_UP_SPEED * speeds[fastest]):
        start -= 1
    direction = _direction(rig, clip.name, pose, start, fastest, speeds)
    return Swing(clip, start, _peak(speeds, fastest), speeds, direction)


def _peak(speeds: Floats, fastest: int) -> float:
    """The frame, by a parabola through the fastest step and its neighbours. Two equal steps peak between them."""
    if not 0 < fastest < len(speeds) - 1:
        return fastest + 0.5
    rise, fall = speeds[fastest] - speeds[[fastest - 1, fastest + 1]]
    return fastest + float((rise + TINY) / (rise + fall + 2 * TINY))


def _direction(rig: RetargetRig, name: str, pose: Pose, start: int, fastest: int, speeds: Floats) -> str:
    """From the way that the hand goes, and the tip of a blade in it.

    A blow that goes mostly forward may be a thrust or a flat cut, and there the name decides if it can.
    """
    end = fastest + 1
    while end < len(speeds) and speeds[end] > _SPENT * speeds[fastest] and speeds[end] < speeds[end - 1]:
        end += 1
    blow = pose[start : end + 1]
    hand = rig.path(blow, grip("r"))
    tip = hand + _BLADE * rig.arm_length * blow.axes[:, rig.bearer(grip("r")), :, 2]
    right, forward, rise = hand[-1] - hand[0]
    out = int(tip[:, 1].argmax())
    across, _, down = tip[max(out - 2, 0)] - tip[min(out + 2, len(tip) - 1)]
    is_straight = forward > max(2 * np.hypot(right, min(rise, 0)), rise) and down < _CHOPS * rig.arm_length
    if (is_straight and not _CUT.search(name)) or (forward > np.hypot(right, rise) and _THRUST.search(name)):
        return "thrust"
    across, down = across - right, down - rise
    return "up" if down > abs(across) else "right" if across > 0 else "left"
