"""The body that armour is fitted to: its skin and clothes, without hair, beard, tail or what it holds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rig import Body, Mesh, by_mesh
from rig.arrays import TINY, Floats, Ints, length
from rig.geometry import nearest_points
from rig.human import HUMAN, SIDES, leg, leg_length
from rig.names import named_kinds

_HEAD = HUMAN.index("head")
_HIPS = HUMAN.indices(["pelvis", "spine"])
_LEGS = HUMAN.indices([name for side in SIDES for name in leg(side)])
_FLATTENED = 0.1  # of the head's width: the room that a helmet leaves for hair which can't be hidden
_TAIL = 0.25  # of a leg's length: how far behind the hips a chain must reach. Buttocks and belts don't.


def _kind(mesh: Mesh) -> str:
    return mesh.kind or next((kind for kind in named_kinds(mesh.name)[:1] if kind != "prop"), "skin")


def without_hair(body: Body, shows_under_helmets: bool = False) -> Body:
    """A whole body's hair `shows_under_helmets`, so it stays, pressed flat on the scalp."""
    kept = tuple(mesh for mesh in body.meshes if _kind(mesh) not in ("hair", "beard", "prop"))
    bare = Body(body.skeleton, kept or body.meshes)
    hair = [mesh for mesh in body.meshes if _kind(mesh) == "hair"] if kept and shows_under_helmets else []
    head = bare.positions[bare.weights[:, _HEAD] > 0.5] if hair else ()
    return Body(body.skeleton, (*kept, *_flattened(hair, np.asarray(head)))) if len(head) else bare


def _flattened(hair: Sequence[Mesh], head: Floats) -> list[Mesh]:
    room, pressed = _FLATTENED * np.ptp(head[:, 0]), []
    for mesh in hair:
        nearest, gaps = nearest_points(mesh.positions, head)
        shares = np.minimum(room / np.maximum(gaps, TINY), 1)[:, None]
        ones = np.ones((len(gaps), 1))
        positions = head[nearest] + shares * (mesh.positions - head[nearest])
        pressed.append(replace(mesh, positions=positions, bones=np.full(ones.shape, _HEAD), weights=ones))
    return pressed


def without_tail(body: Body, source: Body, owners: Ints) -> Body:
    """The tail is drawn into its root, which leaves the skin closed. A legless body keeps its own.

    `source` has the same vertices on the model's bones, and `owners` gives the bone of `body` that each follows.
    """
    if len(source.positions) != len(body.positions) or not body.weights[:, _LEGS].any():
        return body
    skeleton, joints = source.skeleton, source.skeleton.rest.positions
    on_hips = np.isin(body.skeleton.inherited({bone: bone for bone in range(len(HUMAN))})[owners], _HIPS)
    behind = body.skeleton.position("pelvis")[1] - _TAIL * leg_length(body.skeleton)
    positions, free = body.positions, on_hips.copy()
    for root in np.flatnonzero(on_hips):
        chain = skeleton.subtree(int(root))
        shares = source.weights[:, chain].sum(axis=1)
        if not (free[chain].all() and (shares > 0.5).any()):
            continue
        middle = np.average(body.positions, axis=0, weights=shares)
        is_central = abs(middle[0] - joints[root, 0]) < length(middle - joints[root]) / 2
        if is_central and middle[1] < behind and body.positions[shares > 0.5, 1].max() < body.positions[:, 1].mean():
            positions = positions + np.minimum(2 * shares, 1)[:, None] * (joints[root] - positions)
            free[chain] = False
    moved = zip(body.meshes, by_mesh(positions, body.meshes), strict=True)
    return Body(body.skeleton, tuple(replace(mesh, positions=points) for mesh, points in moved))
