"""Refit a piece of human armour onto another body."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from armour.carry import stance_pose
from armour.clearing import Garment, cleared
from armour.fitting import Fitting, sole_height
from armour.helmets import HEAD, seated
from armour.skin import Skin
from rig.arrays import Floats, Ints, apply, length, smoothstep, unit
from rig.body import Body
from rig.human import HUMAN
from rig.mesh import Mesh, Morph
from rig.rotations import between, rotate
from rig.skinning import bone_transforms
from rig.surface import face_vectors, sum_by, unique_rows, vertex_normals, weld
from rig.weights import strongest, weight_table

_SEAM = 2e-5  # Points this close are one, and get one place and one set of weights.
_GAP = 0.006  # the clearance that a garment gets where it had less
_CAP = -0.025  # What was sunk deeper in the human is the lid of a sleeve or a collar, and drags nothing along.
_LID = 0.008  # So is a face whose middle was sunk this much deeper than its corners.
_JAW = 1.6  # the height on the human above which a helmet is no neck guard
_LARGE_FACE = 2e-4  # square metres
_STANCE_CELLS = (0.1, 0.06, 0.04, 0.025)
_REST_CELLS = (0.04,)


@dataclass(frozen=True, eq=False)
class Refitted:
    meshes: tuple[Mesh, ...]  # with the same vertices, in the same order
    scale: float  # of a helmet's shell, else the body's size: lengths divided by it are at human size


def refit(meshes: Sequence[Mesh], fitting: Fitting) -> Refitted:
    """Give it all of a piece's meshes at once, of every LOD, each weighted to the human's bones."""
    if fitting.is_human:
        return Refitted(tuple(meshes), 1.0)
    piece = Body(HUMAN, tuple(meshes))
    first, point_of = weld(piece.positions, _SEAM)
    home = piece.positions[first]
    own = sum_by(point_of, piece.weights, len(home))
    own /= own.sum(axis=1, keepdims=True)
    clearances = fitting.human.clearance(home).distances

    points, worn = fitting.wrap.points(home, own)
    linear = fitting.wrap.girths.blended(own)
    on_head = smoothstep(0.5, 0.98, own[:, HEAD])
    rigid, scale = on_head, 1.0
    if (shell := on_head == 1).any():
        dome = shell if shell.all() else shell & (home[:, 2] >= min(_JAW, np.median(home[shell, 2])))
        seat = seated(home[dome], clearances[dome], fitting.skull, fitting.standing)
        points += on_head[:, None] * (seat.points(home) - points)
        linear[shell] = seat.scale * np.eye(3)
        scale = seat.scale if on_head.mean() > 0.25 else 1.0
        if not shell.all():
            below = fitting.below_head.clearance(points)
            on_body = fitting.standing.weights[fitting.standing.clearance(points).nearest, HEAD] < 0.9
            gaps = np.where(on_body, below.distances, np.abs(below.distances))
            rigid = on_head * smoothstep(0.02, 0.06, gaps / np.sqrt(seat.scale))
            worn += on_head[:, None] * (fitting.below_head.weights[below.nearest] - worn)
    garment = _garment(home, point_of[piece.triangles], clearances, 1 - rigid, fitting.human)
    points = cleared(garment, points, fitting.standing, _STANCE_CELLS, 0.0, fitting.drapes)

    near = fitting.standing.clearance(points)
    snug = 1 - smoothstep(0.01, 0.05, near.distances)
    worn += 0.5 * snug[:, None] * (fitting.standing.weights[near.nearest] - worn)
    bones, weights = strongest(worn + rigid[:, None] * (np.eye(len(HUMAN))[HEAD] - worn))

    points, turns = _unposed(points, weight_table(bones, weights, len(HUMAN)), fitting)
    if fitting.resting is not fitting.standing:
        ground = 0.0 if (sole := sole_height(fitting.wearer)) > -_GAP else sole
        points = cleared(garment, points, fitting.resting, _REST_CELLS, ground)

    shares = np.split(point_of, np.cumsum([len(mesh.positions) for mesh in meshes])[:-1])
    linear = fitting.size * turns @ linear
    return Refitted(
        tuple(
            replace(
                _reshaped(mesh, fitting.size * points[rows], linear[rows]), bones=bones[rows], weights=weights[rows]
            )
            for mesh, rows in zip(meshes, shares, strict=True)
        ),
        fitting.size * scale,
    )


def _garment(home: Floats, triangles: Ints, clearances: Floats, freedom: Floats, human: Skin) -> Garment:
    faces = triangles[length(face_vectors(home, triangles)) > _LARGE_FACE]
    middles = human.clearance(home[faces].mean(axis=1)).distances
    is_lid = (middles < 0) & (middles < clearances[faces].mean(axis=1) - _LID)
    had = np.concatenate([clearances, middles[~is_lid]])
    least = np.where(had < _CAP, -np.inf, np.maximum(_GAP + 0.1 * had, 0.5 * np.minimum(had, 0.04)))
    return Garment(home, faces[~is_lid], least, np.maximum(1.1 * had, 2 * _GAP + 0.3 * had), freedom)


def _unposed(points: Floats, weights: Floats, fitting: Fitting) -> tuple[Floats, Floats]:
    """The points of the bind pose that skinning brings to these in the stance, and the linear maps back."""
    skeleton = fitting.wearer.skeleton
    transforms = bone_transforms(skeleton.rest, stance_pose(skeleton))
    blended = (weights @ transforms.reshape(-1, 12)).reshape(-1, 3, 4)
    back = np.linalg.inv(blended[..., :3])
    return apply(back, points - blended[..., 3]), back


def _reshaped(mesh: Mesh, positions: Floats, linear: Floats) -> Mesh:
    """The artist's normals turn as the surface under them does, so hard edges stay hard and seams smooth."""
    _, smooth = unique_rows(np.rint(np.hstack([mesh.positions / _SEAM, mesh.normals * 50])).astype(np.int64))
    first = np.unique(smooth, return_index=True)[1]
    before, after = (vertex_normals(p[first], smooth[mesh.triangles])[smooth] for p in (mesh.positions, positions))
    normals = unit(rotate(between(before, after), mesh.normals))
    morphs = tuple(Morph(morph.name, apply(linear, morph.offsets), morph.normal_offsets) for morph in mesh.morphs)
    return replace(mesh, positions=positions, normals=normals, morphs=morphs)


def scaled_by_bones(meshes: Sequence[Mesh], fitting: Fitting) -> Refitted:
    """Plain bone scaling with the piece's own weights, to compare a refit with."""
    wrap, done = fitting.wrap, []
    for mesh in meshes:
        own = weight_table(mesh.bones, mesh.weights, len(HUMAN))
        points, turns = _unposed(wrap.girths.scaled(wrap.carry.points(mesh.positions, own), own), own, fitting)
        done.append(_reshaped(mesh, fitting.size * points, fitting.size * turns @ wrap.girths.blended(own)))
    return Refitted(tuple(done), fitting.size)
