"""The join of each head with the body."""

from collections.abc import Iterator

import numpy as np

from blobber import contract
from blobber.assembly import with_head
from blobber.checks.posed_frames import MILLIMETRES, Hull, PosedFrames
from blobber.checks.structure import can_wear
from blobber.contract import Clause
from blobber.creature import Creature, anchor_of
from rig.arrays import Floats, Ints, dot, length
from rig.geometry import enclosed, islands, nearest_on, open_edges, vertex_normals


def check_neck(creature: Creature) -> Iterator[Clause]:
    """For one head after another. Its first clause is `neck-gap`, and none is measured before it is asked for."""
    if not creature.heads or not can_wear(creature, "neck"):
        return
    count = len(creature.body.body.meshes)
    for number, part in enumerate(creature.manifest.parts.heads):
        model = with_head(creature, number)
        film, skeleton = PosedFrames.of(model), model.body.skeleton
        body, head = (
            Hull.skin_of(skeleton, meshes) for meshes in (model.body.meshes[:count], model.body.meshes[count:])
        )
        socket = anchor_of(creature.manifest.sockets["neck"], skeleton)
        yield from _edge(film, body, head, _stub_end(head, socket.origin), part.model)
        yield from _rim(film, body, head, skeleton.index(socket.bone), part.model)


def _stub_end(head: Hull, neck: Floats) -> Ints:
    """The head's open edge that is nearest the socket or, if it is closed, its points that are."""
    edges = open_edges(head.triangles)
    if not len(edges):
        return np.argsort(length(head.points - neck))[:8]
    points = np.unique(edges)
    loops = islands(edges[:, [0, 1, 1]], len(head.points))[points]
    nearest = min(
        np.unique(loops), key=lambda loop: float(length(head.points[points[loops == loop]].mean(axis=0) - neck))
    )
    return np.asarray(points[loops == nearest])


def _edge(film: PosedFrames, body: Hull, head: Hull, edge: Ints, subject: str) -> Iterator[Clause]:
    stub = np.unique(head.triangles[np.isin(head.triangles, edge).any(axis=1)])
    heights = np.maximum(body.heights(film, head, stub), 0)
    on_edge = np.isin(stub, edge)
    gap, when = film.worst(heights[:, on_edge])
    is_thick = MILLIMETRES * heights[0, on_edge].max() >= contract.NECK_GAP
    cause = "The head is too thick for its neck, or sits off it: its" if is_thick else "The head's"
    fault = f"{cause} edge stands {{}} outside the body's skin {when}"
    fix = "Narrow the head's stub or thicken the neck, until the stub is sunk in the body's rim."
    yield Clause.measured("neck-gap", subject, gap, contract.NECK_GAP, "mm", fault, fix)

    seated = on_edge | (MILLIMETRES * heights[0] < contract.NECK_GAP)
    lift, when = film.worst((heights - heights[0])[:, seated])
    fault, fix = f"The head's edge lifts {{}} off the neck {when}", "Weight the skin under it to head alone."
    yield Clause.measured("edge-lift", subject, lift, contract.EDGE_LIFT, "mm", fault, fix)


def _rim(film: PosedFrames, body: Hull, head: Hull, bone: int, subject: str) -> Iterator[Clause]:
    """The rim is the outermost ring of the points that follow the head most closely."""
    shares = body.weights[:, bone]
    is_end = shares >= shares.max() - 1e-3
    below = body.triangles[is_end[body.triangles].any(axis=1) & ~is_end[body.triangles].all(axis=1)]
    rim = np.unique(below[is_end[below]]) if len(below) else np.flatnonzero(is_end)
    # Skin that lies under the head's is of the neck's end too, however it is weighted.
    near = np.flatnonzero(shares > 0.5)
    heights = nearest_on(body.points[near], head.points, head.triangles).distances
    covered = np.isin(np.arange(len(near)), enclosed(body.points[near], head.points, head.triangles))
    is_end[near[(np.abs(heights) < 1e-5) | (covered & (heights < 0))]] = True
    on_bone = (body.played(film, np.flatnonzero(is_end)) - film.poses.positions[:, [bone]]) @ film.poses.axes[:, bone]
    drift, when = film.worst(length(on_bone - on_bone[0]))
    fault, fix = f"The body's rim drifts {{}} against the head {when}", "Weight its last ring and cap to head alone."
    yield Clause.measured("rim-drift", subject, drift, contract.RIM_DRIFT, "mm", fault, fix)

    nearest = nearest_on(body.points[rim], head.points, head.triangles)
    step = MILLIMETRES * np.abs(nearest.distances).mean()
    fault, fix = "The mean step between the body's rim and the head is {}", "Make the two necks of one thickness."
    yield Clause.measured("neck-step", subject, step, contract.NECK_STEP, "mm", fault, fix)

    shown = head.triangles[
        (nearest_on(head.points[head.triangles].mean(axis=1), body.points, body.triangles).distances > 0)
    ]
    above = nearest_on(body.points[rim], head.points, shown).normals if len(shown) else nearest.normals
    cosines = dot(vertex_normals(body.points, below if len(below) else body.triangles)[rim], above)
    crease = np.degrees(np.arccos(np.clip(cosines, -1, 1))).mean()
    fault, fix = (
        "The mean crease where the head meets the neck is {}",
        "Taper the neck's last ring under the head's skin.",
    )
    yield Clause.measured("neck-crease", subject, crease, contract.NECK_CREASE, "degrees", fault, fix)
