"""Sample a scene's motion into clips."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rig import GAME_FPS, Clip, Pose, Skeleton
from rig.arrays import Bools, Floats, Ints, apply, length
from rig.formats.limits import FRAMES, NODE_FRAMES
from rig.formats.scene import Keys, Steps, affine, at_or_above, invert, is_flat, node_mask, require_finite
from rig.rotations import continuous, multiply, nearest_rotation, to_matrix, to_quaternion

_SHEARED = 1e-4  # the cosine between two axes, above which rounding does not explain it
_SCALED = 0.01
_ON_KEY = 1e-5  # seconds; key times are often single precision


def unscaled(matrices: Floats) -> Floats:
    """The axes (n, 3, 3) of matrices (n, 4, 4). A mirrored frame has its X reversed."""
    linear = np.where(is_flat(matrices)[:, None, None], np.eye(3), matrices[:, :3, :3])
    linear[:, :, 0] *= np.sign(np.linalg.det(linear))[:, None]
    return nearest_rotation(linear / np.linalg.norm(linear, axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Sampler:
    skeleton: Skeleton
    nodes: Ints  # each bone's
    rest: Floats  # (bones, 4, 4), in engine space, with the scale that the skeleton has lost
    to_engine: Floats
    parents: Ints  # of all nodes

    @cached_property
    def _unstretch(self) -> Floats:
        """What takes each node's rest matrix to its bone's axes, so that a scaled or mirrored rig moves as it did."""
        return np.asarray((invert(self.rest) @ affine(self.skeleton.rest.axes))[:, :3, :3])

    def clip(self, name: str, keys: Keys) -> Clip:
        times = self._times(keys)
        if keys.steps and (clip := self._unscaled_clip(name, keys.steps(times))):
            return clip
        worlds = keys.worlds(times)[:, self.nodes, :3]
        worlds = self.to_engine @ require_finite(worlds, "its keys")
        axes, scales = _split_scale(worlds[..., :3] @ self._unstretch)
        parents = self.skeleton.parents
        rotations, origins = Pose(axes, worlds[..., 3]).local(parents)
        inherited = np.where(parents[:, None] < 0, 1, scales[:, parents])
        scaled = ((np.abs(scales - 1) > _SCALED) & (np.abs(scales - inherited) > _SCALED)).any(axis=(0, 2))
        scaled_bones = tuple(self.skeleton.names[bone] for bone in np.flatnonzero(scaled))
        return Clip(name, continuous(rotations), origins, scaled_bones=scaled_bones)

    def _unscaled_clip(self, name: str, steps: Steps) -> Clip | None:
        """Most clips scale nothing. Their keys need no trip through the world's matrices, which takes twice as long."""
        sizes = steps.scales.reshape(-1, *steps.scales.shape[-2:])[0, :, 0]
        uneven = ~(np.abs(steps.scales - sizes[:, None]) < _SHEARED * sizes[:, None])
        metres, engine_turn = self._engine
        units = [*sizes.tolist(), metres]  # the last is that of the top nodes' parent
        for node, parent in enumerate(self.parents.tolist()):
            units[node] *= units[parent]
        stretch = self._unstretch * np.take(units, self.nodes)[:, None, None] - np.eye(3)
        norms = length(require_finite(steps.rotations, "its keys"))
        is_as_bound = metres > 0 and np.abs(stretch).max(initial=0) < _SHEARED
        if not (is_as_bound and norms.all()) or (uneven.any() and uneven[..., self._used, :].any()):
            return None
        turns = steps.rotations / norms[..., None]
        offsets = require_finite(steps.offsets, "its keys") * np.take(units, self.parents)[:, None]
        rotations, origins = turns.take(self.nodes, axis=1), offsets.take(self.nodes, axis=1)
        for bone, node in self._between:
            if node < 0:
                rotations[:, bone] = rotations[:, bone] @ engine_turn
                origins[:, bone] = origins[:, bone] @ (self.to_engine.T / metres)
            elif turns[:, node, 1:].any() or offsets[:, node].any():
                rotations[:, bone] = multiply(turns[:, node], rotations[:, bone])
                origins[:, bone] = offsets[:, node] + apply(to_matrix(turns[:, node]), origins[:, bone])
        rotations[0] *= np.copysign(1, rotations[0, :, :1])
        return Clip(name, continuous(rotations), origins)

    @cached_property
    def _engine(self) -> tuple[float, Floats]:
        """`to_engine` as a scale, and a turn (4, 4) that quaternions are multiplied by."""
        metres = float(np.cbrt(np.linalg.det(self.to_engine)))
        return metres, multiply(to_quaternion(self.to_engine / metres), np.eye(4))

    @cached_property
    def _used(self) -> Bools:
        return at_or_above(node_mask(self.nodes, len(self.parents)), self.parents)

    @cached_property
    def _between(self) -> list[tuple[int, int]]:
        """Each bone with each node between it and its parent, upward. A root's last is -1, for the engine's axes."""
        found = []
        for bone, (node, parent) in enumerate(zip(self.nodes.tolist(), self.skeleton.parents.tolist(), strict=True)):
            while node >= 0 and (parent < 0 or self.parents[node] != self.nodes[parent]):
                node = int(self.parents[node])
                found.append((bone, node))
        return found

    def _times(self, keys: Keys) -> Floats:
        steps = float(require_finite(np.array((keys.stop - keys.start) * GAME_FPS), "its key times"))
        FRAMES.check(steps)
        frames = max(round(steps), int(steps > _ON_KEY)) + 1
        NODE_FRAMES.check(frames * len(self.parents))
        return np.append(keys.start + np.arange(frames - 1) / GAME_FPS, keys.stop)


def _split_scale(linear: Floats) -> tuple[Floats, Floats]:
    """Rotation matrices, and the length of each axis. The slow, general way serves only where it is needed."""
    scales = np.sqrt(np.einsum("...ij,...ij->...j", linear, linear))
    axes = linear / np.maximum(scales, 1e-12)[..., None, :]
    x, y, z = np.moveaxis(axes, -1, 0)
    odd = np.abs(np.cross(x, y) - z).max(axis=-1) + np.abs(np.einsum("...i,...i", x, y)) > _SHEARED
    odd |= scales.min(axis=-1) < 1e-12
    if odd.any():
        axes[odd] = nearest_rotation(linear[odd])
    return axes, scales


@dataclass(frozen=True, eq=False)
class KeySpans:
    """For each frame and track (frames, tracks): the keys on either side, as indices into all tracks' keys in a row."""

    before: Ints
    after: Ints
    fractions: Floats  # from 0 at `before` to 1 at `after`
    seconds: Floats  # between the two


def find_spans(tracks: Sequence[Floats], times: Floats) -> KeySpans:
    """Search the key times of many tracks at once. Outside its keys a track holds the nearest one."""
    # Tracks mostly share a few lists of times, and each of those is searched once.
    distinct = {id(track): track for track in tracks}
    numbers = {key: number for number, key in enumerate(distinct)}
    which = np.array([numbers[id(track)] for track in tracks])
    counts = np.array([len(track) for track in distinct.values()])
    last = np.cumsum(counts) - 1
    first = last - counts + 1
    keys = require_finite(np.concatenate(list(distinct.values()), axis=None, dtype=float), "its key times")
    # Laying the lists end to end on one time line makes it a single search.
    low, high = times.min() - 1, times.max() + 1
    shifts = np.arange(len(counts)) * (high - low + 1)
    line = np.clip(keys, low, high) + np.repeat(shifts, counts)
    found = np.searchsorted(line, shifts[:, None] + (times + _ON_KEY), side="right").T
    before, after = np.clip(found - 1, first, last), np.clip(found, first, last)
    past, seconds = times[:, None] - keys[before], keys[after] - keys[before]
    fractions = np.minimum(np.where(past > _ON_KEY / 10, past, 0) / np.where(seconds > 0, seconds, np.inf), 1)
    moved = np.cumsum(counts[which]) - counts[which] - first[which]
    before, after = before.take(which, axis=1) + moved, after.take(which, axis=1) + moved
    return KeySpans(before, after, fractions.take(which, axis=1), seconds.take(which, axis=1))


def hermite(start: Floats, leaving: Floats, arriving: Floats, end: Floats, t: Floats) -> Floats:
    """The cubic between two values with these slopes, where t runs from 0 to 1."""
    rise = end - start
    return start + t * (leaving + t * (3 * rise - 2 * leaving - arriving + t * (leaving + arriving - 2 * rise)))
