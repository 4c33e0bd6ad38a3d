"""The channels of a file's head or hands, as offsets of its body's vertices."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from morphs.face.channels import face_channels
from morphs.hands import DonorHands, hand_channels
from morphs.model_keys.find import ModelFile, ModelObject, Region
from morphs.model_keys.order import Shapes, first_frame
from morphs.names import FACE_CHANNELS, POSES
from racekit_common import RacekitError, quoted
from rig import Body, Mesh
from rig.arrays import Bools, Floats, Ints
from rig.geometry import islands, nearest_points, open_edges, sum_by, weld
from rig.humanoid import Hand, Humanoid
from rig.names import names_eyes

_SEAM = 1e-5  # of a body's size: vertices this near are one point
_NECK_END = 0.15  # of a head's height: an opening that reaches this low is where it meets a body
_LONGEST_HEAD = 3.0  # its longest side over its shortest
_BACK_HEAVY = 0.05  # of its depth
_HALF_TURN = np.diag([-1.0, -1.0, 1.0])
_GAZE = FACE_CHANNELS.index("eyes_right")
_UNCHANGED = "or pass --unchanged for channels that move nothing."


def face_shapes(file: ModelFile, head: Region, shape_keys: Mapping[str, str], donor: Sequence[Mesh]) -> Shapes:
    humanoid = head.humanoid or _bare_head(file, head)
    source = file.body.moved(humanoid.upright)
    movable = _off_seams(source, head.vertices, open_neck=True)
    if not movable.any():
        raise RacekitError(f"{file.path}: no vertex of the head is free to move.", f"Name another mesh, {_UNCHANGED}")
    face = face_channels(source, replace(humanoid, upright=np.eye(3)), movable, shape_keys=shape_keys, donor=donor)
    notes = list(face.notes)
    if not head.humanoid:
        way = "face forward" if humanoid.upright[1, 1] > 0 else "face backward, as its detail is there"
        notes.append(f"The head is on no whole skeleton, so it is taken to be upright and to {way}.")
    offsets = (face.offsets.reshape(-1, 3) @ humanoid.upright.astype(np.float32)).reshape(face.offsets.shape)
    return Shapes(np.flatnonzero(movable), offsets, face.sources, face.key_ranges, face.unused_keys, tuple(notes))


def _bare_head(file: ModelFile, head: Region) -> Humanoid:
    """A head with no bones, or only its own few, which then go by their names."""
    points, areas = file.body.positions[head.vertices], file.areas[head.vertices]
    size = np.ptp(points, axis=0)
    if not size.max() < _LONGEST_HEAD * size.min():
        raise RacekitError(
            f"{file.path}: {quoted([one.name for one in head.objects], 5)} is not shaped like a head, and no "
            "skeleton shows where one is.",
            f"Export it with its armature, name the head's own mesh with --mesh, {_UNCHANGED}",
        )
    backward = points[:, 1].mean() < np.average(points[:, 1], weights=areas) - _BACK_HEAVY * size[1]
    names = file.body.skeleton.names

    def bones(pattern: str) -> list[int]:
        return [n for n, name in enumerate(names) if re.search(pattern, name, re.IGNORECASE)]

    heads = bones("head(?![a-z])")
    eyes = bones(r"eye(?!.?(brow|lash|lid|blink|.*(end|nub)$))")
    return Humanoid(
        roles={"head": heads[0]} if heads else {},
        owners=("head",) * len(names),
        upright=_HALF_TURN if backward else np.eye(3),
        jaw=next(iter(bones("jaw")), None),
        eyes=tuple(eyes) if len(eyes) == 2 else (),
    )


def _off_seams(body: Body, vertices: Bools, *, open_neck: bool) -> Bools:
    """The vertices less those where they meet other skin, or where a head ends in an open neck."""
    firsts, points = weld(body.positions, _SEAM * float(np.ptp(body.positions[vertices], axis=0).max()))
    within = vertices[body.triangles].all(axis=1)
    triangles = points[body.triangles]
    still = np.bincount(triangles[~within].ravel(), minlength=len(firsts)) > 0
    if open_neck and len(edges := open_edges(triangles[within])):
        still |= _neck_openings(body.positions[firsts], triangles[within], edges)
    return np.asarray(vertices & ~still[points])


def _neck_openings(points: Floats, triangles: Ints, edges: Ints) -> Bools:
    """The low, level loops of open edges. The edge of a beard or a lock of hair hangs steeply."""
    loops = islands(edges[:, [0, 1, 1]], len(points))
    used = points[triangles.ravel()]
    low = used[:, 2].min() + _NECK_END * np.ptp(used[:, 2])
    found = np.zeros(len(points), dtype=bool)
    for loop in set(loops[edges[points[edges[:, 0], 2] < low, 0]].tolist()):
        width, _, height = np.ptp(points[loops == loop], axis=0)
        found |= (loops == loop) & (width > 0.7 * height)
    return found


def following(file: ModelFile, shapes: Shapes, face: ModelObject, others: Sequence[ModelObject]) -> Shapes:
    """The shapes with the frames that the face already has transferred to its other parts, from its nearest points.

    An eyeball moves whole with its socket, and the lids close over it.
    """
    positions, offsets = file.body.positions, shapes.offsets.copy()
    keys = np.array([file.key_offsets(face, number) for number in range(len(face.keys))])
    keys = np.pad(keys, ((first_frame(face), 0), (0, 0), (0, 0)))
    for one in others:
        own = np.flatnonzero(file.vertices_of([one])[shapes.rows])
        if not len(own):
            continue
        rows = shapes.rows[own]
        moves = keys[:, nearest_points(positions[rows], positions[face.rows])[0]]
        if names_eyes(one.name):
            sides = (positions[rows, 0] > positions[face.rows, 0].mean()).astype(int)
            moves = np.array([sum_by(sides, frame, 2)[sides] / np.bincount(sides)[sides, None] for frame in moves])
            moves[_GAZE:] = offsets[_GAZE : len(keys), own] * (np.arange(_GAZE, len(keys)) < _GAZE + 4)[:, None, None]
        offsets[: len(keys), own] = moves
    sources = (f'the keys of "{face.name}"',) * len(keys) + shapes.sources[len(keys) :]
    ranges = {name: shapes.key_ranges[name] for name in FACE_CHANNELS[len(keys) :] if name in shapes.key_ranges}
    return replace(shapes, offsets=offsets, sources=sources, key_ranges=ranges, unused_keys=())


def hand_shapes(
    file: ModelFile, hands: Region, humanoid: Humanoid, frames: tuple[Hand, ...], donor: DonorHands | None
) -> Shapes:
    """`frames` are the two hands, measured on the upright body."""
    source = file.body.moved(humanoid.upright)
    movable = _off_seams(source, hands.vertices, open_neck=False)
    channels = hand_channels(source, replace(humanoid, upright=np.eye(3)), frames, movable, donor)
    left, right = channels.sources
    both = left if left == right else " and ".join(filter(None, (left, right)))
    sources = (None, *[both] * len(POSES) ** 2)  # The first frame is the neutral one.
    return Shapes(np.flatnonzero(movable), channels.offsets @ humanoid.upright, sources)
