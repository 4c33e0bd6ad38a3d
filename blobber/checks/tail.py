"""A tail stays in the hips, out of the body and above the ground."""

from collections.abc import Iterator

import numpy as np

from blobber.assembly import with_tail
from blobber.checks.posed_frames import Hull, PosedFrames
from blobber.checks.structure import can_wear
from blobber.contract import NO_GAP, Clause
from blobber.creature import Creature, anchor_of
from rig.arrays import Floats, length
from rig.geometry import enclosed, nearest_on, open_edges


def check_tail(creature: Creature) -> Iterator[Clause]:
    part = creature.manifest.parts.tail
    if not (part and creature.tail and can_wear(creature, "tail")):
        return
    model, count = with_tail(creature, creature.body), len(creature.body.body.meshes)
    film, skeleton = PosedFrames.of(model), model.body.skeleton
    body, tail = (Hull.skin_of(skeleton, meshes) for meshes in (model.body.meshes[:count], model.body.meshes[count:]))
    from_socket = length(tail.points - anchor_of(creature.manifest.sockets["tail"], skeleton).origin)
    ends = np.unique(open_edges(tail.triangles))
    root = ends[from_socket[ends] < from_socket.max() / 2] if len(ends) else ends
    root = root if len(root) else np.argsort(from_socket)[:4]
    out, when = film.worst(body.heights(film, tail, root))
    fault, fix = f"The tail's root is {{}} out of the hips {when}", "Sink it, and hold it on a bone that does not turn."
    yield Clause.measured("tail-root", part.model, out, NO_GAP, "mm", fault, fix)

    posed = tail.played(film, np.arange(len(tail.points)))
    # Where the tail leaves the body it is meant to be inside: as far as it is at rest, and one thickness more.
    sunk = nearest_on(tail.points, body.points, body.triangles).distances < 0
    reach = from_socket[sunk & (from_socket < from_socket.max() / 2)].max(initial=0) + from_socket[root].max()
    depth, when = film.worst(_depths(film, body, posed[:, from_socket > reach]))
    fault, fix = f"The tail passes {{}} into the body {when}", "Swing it clear in that clip."
    yield Clause.measured("tail-body", part.model, depth, NO_GAP, "mm", fault, fix)

    depth, when = film.worst(-posed[..., 2])
    fault, fix = f"The tail goes {{}} under the ground {when}", "Lay it on the ground in that clip."
    yield Clause.measured("tail-ground", part.model, depth, NO_GAP, "mm", fault, fix)


def _depths(film: PosedFrames, body: Hull, points: Floats) -> Floats:
    """How deep in the body the deepest of the points (frames, n, 3) is on each frame."""
    depths = np.zeros(len(points))
    for frame, skin in enumerate(body.played(film, np.arange(len(body.points)))):
        inside = points[frame, enclosed(points[frame], skin, body.triangles)]
        if len(inside):
            depths[frame] = np.abs(nearest_on(inside, skin, body.triangles).distances).max()
    return depths
