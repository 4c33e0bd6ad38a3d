"""A creature that is sculpted in clay: every plan but the serpent."""

from dataclasses import replace

import msgspec
import numpy as np

from blobber.creature import Anchor
from blobber.knobs import Knobs
from blobber.sculpt.axial import Axial, curve, profile_at
from blobber.sculpt.bones import MIRROR, upright_skeleton
from blobber.sculpt.clay import Horn, bounds_of
from blobber.sculpt.cloth import skirt
from blobber.sculpt.clothes import dress
from blobber.sculpt.coat import Painter
from blobber.sculpt.extremities import grip_of
from blobber.sculpt.face import Features, sculpt_head
from blobber.sculpt.hair import grow_hair
from blobber.sculpt.mesh import skinned, with_twin
from blobber.sculpt.plans import Sculpture, sculpt
from blobber.sculpt.scalp import Scalp
from blobber.sculpt.skin import DRAFT, coarseness, skin_sculpture, texels_of
from blobber.sculpt.trim import count_triangles, eye_mesh, horn_meshes
from blobber.sculpt.whole import Whole
from rig import Body, Mesh, Skeleton
from rig.arrays import Floats, length, smoothstep, unit
from rig.geometry import vertex_normals, weld

TAIL_BONES = 7
_TRIANGLES = 5950  # in all, at a detail of 1
_FEWEST_TRIANGLES = 2400  # of the skin. With fewer, fingers and lips break up.
_FITTINGS = 740  # of them, kept for the eyes, the loincloth and the join at the neck


def grow_tail(
    skeleton: Skeleton, root: Floats, knobs: Knobs, height: float, painter: Painter
) -> tuple[Skeleton, Mesh | None]:
    """The skeleton with the tail's bones, and its mesh. The first bone never turns, and holds the root in the hips."""
    if not knobs.tail.length:
        return skeleton, None
    reach, radius = max(knobs.tail.length * height, 0.2), knobs.tail.radius * height
    rows, sides = round(11 * max(knobs.detail, 0.7) ** 0.5), 2 * round(4 * max(knobs.detail, 0.7) ** 0.5)
    sag = min(0.5 * reach, max(root[2] - 1.6 * radius, 0))
    controls = root + np.array(
        [[0, -0.86 * reach, -0.9 * sag], [0, -0.5 * reach, -1.05 * sag], [0, -0.25 * reach, -0.1 * sag], [0, 0, 0]]
    )
    shares = np.linspace(0, 1, rows)
    radii = radius * profile_at(knobs.tail.profile, shares)
    radii[-1] = min(radii[-1], 0.05 * knobs.girth)  # The open end must fit inside the hips.
    tail = Axial(curve(controls, shares), radii).closed(front=False)

    whole = tail.distances[-1]
    joints = np.append(whole, np.linspace(whole - 0.1 * knobs.girth, 0, TAIL_BONES))
    bones = {
        name: (skeleton.names[parent] if parent >= 0 else "", at)
        for name, parent, at in zip(skeleton.names, skeleton.parents, skeleton.rest.positions, strict=True)
    }
    bones |= {f"tail_{n + 1}": (f"tail_{n}" if n else "hips", tail.at(joints[n])) for n in range(TAIL_BONES)}
    middles = {len(skeleton) + n: float(joints[n] + joints[n + 1]) / 2 for n in range(TAIL_BONES)}
    shape = (128, 32) if knobs.detail < DRAFT else (512, 128)
    colours, heights = painter.axial(shape, whole, 4.5 * radius)
    material = painter.material("tail", 0.85 * colours, heights)
    return upright_skeleton(bones), skinned(
        "tail", tail.surface(sides), tail.weights(middles, sides, len(bones)), material
    )


def build_sculpted(knobs: Knobs) -> Whole:
    sculpture = sculpt(knobs, coarseness(knobs))
    clay, face, figure = sculpture.clay, sculpture.face, sculpture.figure
    height = float(bounds_of(mass.shape for mass in clay.masses if mass.part)[1, 2])
    painter = Painter(
        knobs.coat, knobs.seed, knobs.height, knobs.height / height, knobs.head.soft * (knobs.coat.pattern == "skin")
    )
    skeleton, tail = grow_tail(sculpture.armature.skeleton(), sculpture.rump, knobs, height, painter)

    trim = _FITTINGS + count_triangles(_paired(clay.horns + face.clay.horns), knobs.detail)
    count = max(round(_TRIANGLES * knobs.detail) - trim - (len(tail.triangles) if tail else 0), _FEWEST_TRIANGLES)
    skin = skin_sculpture(sculpture, skeleton, knobs, count, painter)
    trunk = Body(skeleton, (skin.body,))
    meshes = [skin.body, *horn_meshes(_paired(clay.horns), trunk, knobs.detail)]
    if figure:
        clothes = dress(trunk, figure, knobs, painter, texels_of(knobs))
        meshes += filter(None, (clothes, skirt(trunk, figure, knobs, painter)))
    eyes = with_twin(eye_mesh(face.eye, np.eye(len(skeleton))[skeleton.index("head")], knobs.coat), skeleton)
    bare = Body(skeleton, (skin.head,))
    hair, styles = grow_hair(Scalp.of(face, knobs.head, clay, bare, painter.scale), knobs, skeleton)
    head = (skin.head, eyes, *horn_meshes(_paired(face.clay.horns), bare, knobs.detail), *hair)

    heads = [] if knobs.head.welded else [head]
    for other in knobs.faces if heads else ():
        features = sculpt_head(
            sculpture.head, msgspec.structs.replace(knobs.head, **msgspec.structs.asdict(other)), coarseness(knobs)
        )
        heads.append(tuple(_reshaped(mesh, face, features, skin.rim) for mesh in head))
    body = Body(skeleton, (*meshes, *(() if heads else head)))
    neck = np.array([skin.rim[:, 0].max(), np.ptp(skin.rim[:, 1]) / 2])
    return Whole(body, tuple(heads), tail, _weapon(sculpture), sculpture.rump, neck, figure, styles)


def _paired(horns: list[Horn]) -> list[Horn]:
    twins = (replace(h, root=h.root * MIRROR, bend=h.bend * MIRROR, tip=h.tip * MIRROR) for h in horns if h.root[0])
    return [*horns, *twins]


def _weapon(sculpture: Sculpture) -> Anchor:
    if sculpture.figure is None:
        return Anchor("head", np.eye(3), sculpture.face.slit.corner * [0, 1, 1])
    hand = sculpture.figure.arms[0].hand
    along, thumb, back = hand.axes.T
    return Anchor("hand_r", np.column_stack([along, -back, thumb]), grip_of(hand))


def _reshaped(mesh: Mesh, start: Features, end: Features, rim: Floats) -> Mesh:
    """A mesh of one face, moved as the nearest landmarks move on the way to another. The neck stays."""
    before, after = (np.concatenate([mass.shape.landmarks for mass in face.clay.masses]) for face in (start, end))
    before, after = (np.concatenate([marks, marks * MIRROR]) for marks in (before, after))
    size, points = start.place.size, mesh.positions
    squares = (points**2).sum(axis=1)[:, None] + (before**2).sum(axis=1) - 2 * points @ before.T
    pull = (squares + (0.014 * size) ** 2) ** -3
    from_rim = length(np.column_stack([np.abs(points[:, 0]), points[:, 1:]])[:, None] - rim).min(axis=1)
    moves = (
        pull @ (after - before) / pull.sum(axis=1, keepdims=True) * smoothstep(0.016, 0.05, from_rim / size)[:, None]
    )
    first, point = weld(points)
    old, new = (vertex_normals(at[first], point[mesh.triangles])[point] for at in (points, points + moves))
    return replace(
        mesh, positions=points + moves, normals=unit(mesh.normals + (new - old) * moves.any(axis=1)[:, None])
    )
