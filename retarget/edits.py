"""Cut and retime a clip. Moving one takes bone 0 for the pelvis, as it is in the game."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from retarget.rigs import RetargetRig
from rig import Clip, Skeleton
from rig.arrays import UP, Floats, length
from rig.rotations import IDENTITY, about, continuous, degrees_between, inverse, multiply, slerp, to_matrix

_OFF_CENTRE = 0.3  # metres from the origin, beyond which a clip was not made to start where it does
_FACES_AWAY = np.radians(75)  # a fighter's stance turns the hips less


def resampled(clip: Clip, frames: Floats) -> Clip:
    """The poses at these frame numbers, which may lie between keys and in any order."""
    low = np.clip(np.floor(frames).astype(int), 0, len(clip) - 1)
    high, share = np.minimum(low + 1, len(clip) - 1), (frames - low)[:, None]
    rotations = continuous(slerp(clip.rotations[low], clip.rotations[high], share))
    origins = clip.origins[low] + share[..., None] * (clip.origins[high] - clip.origins[low])
    return replace(clip, rotations=rotations, origins=origins)


def joined(clips: Sequence[Clip]) -> Clip:
    return Clip("", np.concatenate([clip.rotations for clip in clips]), np.concatenate([c.origins for c in clips]))


def with_duration(clip: Clip) -> Clip:
    """A single pose as two equal frames."""
    return clip if len(clip) > 1 else resampled(clip, np.zeros(2))


def after_rest(clip: Clip, skeleton: Skeleton) -> Clip:
    """The rest pose as frame 0, and the clip from frame 1."""
    rotations = np.concatenate([skeleton.rotations[None], clip.rotations])
    return replace(clip, rotations=rotations, origins=np.concatenate([skeleton.origins[None], clip.origins]))


def shifted(clip: Clip, offsets: Floats) -> Clip:
    """The clip moved over the ground, by one offset (2,) or one a frame."""
    origins = clip.origins.copy()
    origins[:, 0, :2] += offsets
    return replace(clip, origins=origins)


def turned(clip: Clip, radians: float) -> Clip:
    """The clip turned to the left about its first position."""
    turn = about(UP, radians)
    rotations, origins = clip.rotations.copy(), clip.origins.copy()
    rotations[:, 0] = multiply(turn, rotations[:, 0])
    origins[:, 0] = origins[0, 0] + (origins[:, 0] - origins[0, 0]) @ to_matrix(turn).T
    return replace(clip, rotations=rotations, origins=origins)


def travel(clip: Clip) -> Floats:
    """From the pelvis's first position to its last, over the ground: (2,)."""
    return np.asarray(clip.origins[-1, 0, :2] - clip.origins[0, 0, :2])


def in_place(clip: Clip, until: float = 1.0) -> Clip:
    """Take out the travel, evenly up to this share of the clip. Sway and height stay."""
    progress = np.minimum(np.linspace(0, 1, len(clip)) / until, 1)
    return shifted(clip, -progress[:, None] * travel(clip))


def homed(clip: Clip, rig: RetargetRig) -> Clip:
    """A capture that begins anywhere on its stage, brought to the origin and turned to the front."""
    across = to_matrix(clip.rotations[0, 0]) @ rig.rest.axes[0, 0]
    heading = float(np.arctan2(across[1], across[0]))
    if abs(heading) > _FACES_AWAY and length(across[:2]) > 0.7:
        clip = turned(clip, -heading)
    away = (clip.origins[0, 0] - rig.skeleton.origins[0])[:2]
    return shifted(clip, -away) if length(away) > _OFF_CENTRE else clip


def completed(clip: Clip) -> Clip:
    """A cycle that stops one frame short of repeating itself, with that frame added."""
    if len(clip) < 3:
        return clip
    first, before, last = clip.rotations[[0, -2, -1]]
    following = multiply(last, multiply(inverse(before), last))
    if degrees_between(following, first).sum() >= degrees_between(last, first).sum():
        return clip
    longer = resampled(clip, np.append(np.arange(len(clip)), 0.0))
    longer.origins[-1, 0, :2] += travel(clip) * len(clip) / (len(clip) - 1)
    return longer


def closed(clip: Clip) -> Clip:
    """The clip ending on its first pose, in its first place. What differed is spread over all frames."""
    progress = np.linspace(0, 1, len(clip))[:, None]
    gaps = multiply(inverse(clip.rotations[-1]), clip.rotations[0])
    rotations = multiply(clip.rotations, slerp(IDENTITY, gaps[None], progress))
    origins = clip.origins + progress[..., None] * (clip.origins[0] - clip.origins[-1])
    return replace(clip, rotations=continuous(rotations), origins=origins)
