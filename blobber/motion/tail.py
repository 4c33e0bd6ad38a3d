"""A tail that sways, hangs as it does at rest however the hips lean, and keeps off the body and the ground."""

import numpy as np
from scipy import ndimage

from blobber.motion.poser import Puppet
from rig import Body, Mesh, skin
from rig.arrays import Floats, length, smoothstep, unit
from rig.geometry import interpolate, scatter
from rig.rotations import between, to_matrix

_RAISES = np.radians(np.arange(0, 100, 9))


def move_tail(puppet: Puppet, tail: Mesh, body: Body) -> None:
    skeleton, topple = puppet.skeleton, puppet["topple"]
    bones = [number for number, name in enumerate(skeleton.names) if name.startswith("tail")]
    joints = np.vstack([skeleton.rest.positions[bones], tail.positions[0]])
    flesh = _flesh(puppet, body) if topple.any() else None
    for place, bone in enumerate(bones[1:], 1):
        link = joints[place + 1] - joints[place]
        own = tail.positions[tail.weight_on(np.array(bones[place - 1 : place + 1])) > 0.4] - joints[place]
        thickness = length(np.cross(own, unit(link))).max(initial=0, where=own @ link > 0) + 0.012
        # A fallen body's tail leaves upward, arches over the left hip and comes down beside it.
        aside = smoothstep(0.2, 0.6, puppet.times) * topple[-1] * min(place / 2, 1)
        heading = np.radians(puppet["sway"] * place / 2.5 * (1 - topple) - 62 * aside)
        pitch = np.arcsin(unit(link)[2]) * (1 - topple) + topple * np.radians(max(88 - 36 * place, -55))
        start = puppet.pose.positions[:, bone]
        if flesh is not None and place > 1:
            links = length(link) * _way(heading[:, None], np.minimum(pitch[:, None] + _RAISES, np.pi / 2))
            pitch = np.minimum(pitch + _clearing_raise(start, links, flesh, thickness + 0.02), np.pi / 2)
        pitch = np.maximum(pitch, np.arcsin(np.clip(0.8 * (1.15 * thickness - start[:, 2]) / length(link), -1, 1)))
        above = puppet.pose.axes[:, bones[place - 1]]
        puppet.orient(skeleton.names[bone], to_matrix(between(above @ link, _way(heading, pitch))) @ above)


def _way(heading: Floats, pitch: Floats) -> Floats:
    """Directions, from straight behind."""
    parts = np.broadcast_arrays(np.sin(heading) * np.cos(pitch), -np.cos(heading) * np.cos(pitch), np.sin(pitch))
    return np.stack(parts, axis=-1)


def _flesh(puppet: Puppet, body: Body) -> Floats:
    """Points spread over the body, on every frame."""
    spots = scatter(body.positions, body.triangles, 1500)
    return skin(interpolate(body.positions, *spots), interpolate(body.weights, *spots), body.skeleton.rest, puppet.pose)


def _clearing_raise(start: Floats, links: Floats, flesh: Floats, room: float) -> Floats:
    """On each frame, the least of `_RAISES` whose link (frames, raises, 3), and its way on, has room."""
    around = flesh - start[:, None]
    squares = (around**2).sum(axis=-1)[:, None]
    gaps = [((t * links) ** 2).sum(-1) + (squares - 2 * t * links @ around.mT).min(axis=-1) for t in (0.6, 1, 1.4)]
    raises = _RAISES[np.minimum(np.min(gaps, axis=0), room**2).argmax(axis=1)]
    eased = ndimage.uniform_filter1d(ndimage.maximum_filter1d(raises, 5), 5)
    return np.asarray(eased * smoothstep(0, 4, np.arange(len(raises), dtype=float)))
