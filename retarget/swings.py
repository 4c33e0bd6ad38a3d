"""Cut an attack into the game's pieces: a wind-up that is held, a release, and a recoil."""

from dataclasses import dataclass

import numpy as np

from retarget.edits import resampled
from retarget.rigs import RetargetRig
from rig import Clip
from rig.arrays import Floats, length
from rig.human import grip

CONTACT_IN_WINDOW = 0.42
"""Where in the hit window the blow is at its fastest, as EFSDK's working swings have it."""

_WIND_UP_SPEED = 0.5  # of the blow's; the grip is slower than this where the wind-up turns into it
_FOLLOW_THROUGH = 0.7  # of the blow's speed


@dataclass(frozen=True, eq=False)
class Swing:
    clip: Clip
    start: int  # the frame on which the wind-up ends
    contact: float
    speeds: Floats  # of the right grip, from each frame to the next
    is_left_handed: bool  # the game hits with the right grip all the same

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


def find_swing(rig: RetargetRig, clip: Clip) -> Swing:
    """The contact is where the right grip is fastest, on its way forward or down in front of the body."""
    pose = rig.poses(clip)
    left, right = (rig.path(pose, grip(side)) for side in "lr")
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
    return Swing(clip, start, fastest + 0.5, speeds, bool(length(np.diff(left, axis=0)).max() > 2 * speeds.max()))
