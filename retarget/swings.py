"""Cut an attack into the game's pieces: a wind-up that is held, a release, and a recoil."""

from dataclasses import dataclass

import numpy as np

from retarget.editing import resampled
from retarget.figure import Figure
from rig.arrays import length
from rig.clip import Clip
from rig.human import grip

CONTACT_IN_WINDOW = 0.42
"""Where in the hit window the blow is at its fastest, as EFSDK's working swings have it."""

_WIND_UP_SPEED = 0.5  # of the blow's; the grip is slower than this where the wind-up turns into it
_LONGEST_FOLLOW_THROUGH = 4  # times the way to the contact


@dataclass(frozen=True, eq=False)
class Swing:
    clip: Clip
    start: int  # the frame on which the wind-up ends
    contact: float
    end: float
    is_left_handed: bool  # the game hits with the right grip all the same

    def ready(self) -> Clip:
        return resampled(self.clip, np.linspace(0, self.start, max(self.start, 1) + 1))

    def release(self, seconds: float, window: tuple[float, float]) -> Clip:
        """Retimed on both sides of the contact, so that it falls inside the hit window, given as progress."""
        contact = window[0] + CONTACT_IN_WINDOW * (window[1] - window[0])
        progress = np.linspace(0, 1, max(round(seconds * self.clip.fps), 20) + 1)
        # The blow itself keeps the pace of its first part. If the slowing began at the contact, that would move it.
        after = min(contact + (window[1] - contact) / 2, 0.99)
        paced = self.start + (self.contact - self.start) * after / contact
        frames = [self.start, min(paced, (self.contact + self.end) / 2), self.end]
        return resampled(self.clip, np.interp(progress, [0, contact, after, 1], [frames[0], self.contact, *frames[1:]]))

    def blocked(self, seconds: float, window: tuple[float, float]) -> Clip:
        release = self.release(seconds, window)
        return resampled(release, np.arange(len(release) - 1.0, -1, -1))


def find_swing(figure: Figure, clip: Clip) -> Swing:
    """The contact is where the right grip moves fastest while it is in front of the body."""
    pose = figure.poses(clip)
    left, right = (figure.path(pose, grip(side)) for side in "lr")
    speeds = length(np.diff(right, axis=0))
    ahead = (right - figure.path(pose, "pelvis"))[1:, 1]
    in_front = ahead >= min(0.0, float(ahead.max()))
    fastest = int(np.argmax(np.where(in_front & (np.diff(right[:, 1]) > -0.7 * speeds), speeds, speeds / 4)))
    start = fastest
    while start > 0 and (speeds[start - 1] < speeds[start] or speeds[start] > _WIND_UP_SPEED * speeds[fastest]):
        start -= 1
    contact = fastest + 0.5
    end = min(len(clip) - 1.0, contact + _LONGEST_FOLLOW_THROUGH * (contact - start))
    return Swing(clip, start, contact, end, bool(length(np.diff(left, axis=0)).max() > 2 * speeds.max()))
