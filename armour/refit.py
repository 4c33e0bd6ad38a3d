"""Refit a piece of human armour onto another body."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from armour.clearance import Garment, cleared
from armour.clipping import MOST_POINTS
from armour.helmets import ALL_HEAD, HEAD, faceplate, out_of_shape, plates, probes, seated, unbent
from armour.skin import OuterSkin
from armour.target import HANDS, Fitting, sole_height
from rig import Body, Mesh, Morph, bone_transforms, by_mesh, strongest, weight_table
from rig.arrays import Floats, Ints, apply, cross, dot, gathered, length, smoothstep, unit
from rig.geometry import GARMENT_WELD, face_vectors, sum_by, unique_rows, vertex_normals, weld
from rig.human import HUMAN, stance_pose
from rig.rotations import between, rotate

_GAP = 0.006  # the clearance that a garment gets where it had less
_TIGHT = 0.025  # A piece that all lay closer to the skin than this gets less of that.
_CAP = -0.025  # What was sunk deeper in the human is the lid of a sleeve or a collar, and drags nothing along.
_LID = 0.008  # So is a face whose middle was sunk this much deeper than its corners.
_JAW = (1.56, 1.62)  # the heights on the human between which a helmet becomes a neck guard
_GUARD = 1.0  # how much further from the shoulders a neck guard begins to give
_SNUG = (0.7, 1.0)  # the share of the nearest skin's own weights in what lies close on it: a skirt, and above the hips
_SLACK = (1.1, 0.85)  # of its old distance from the skin: a garment's most, and a glove's, since a fist has hollows
_ON_HEAD = (0.5, 0.98)  # the head weights between which a piece turns into a rigid shell
_HELMET = 0.25  # With less of it on the head, a piece is a garment with a hood, and has the body's size.
_GIVES = (0.02, 0.06)  # metres from the shoulders, between which a neck guard turns from cloth to shell
_CLOSE = (0.01, 0.05)  # metres off the skin, between which cloth stops following the very spot under it
_FEWEST_IN_PLATE = 8  # points: fewer are a rivet, and have no shape to keep
_LARGE_FACE = 2e-4  # square metres: skin can show through the middle of a larger one while its corners are clear
_FACE_GAP = (
    0.6  # of a point's clearance. A flat face over a round limb is nearer than its corners, and need only clear it.
)
_LEAST_GAP = 0.2  # of `_GAP`, for the tightest piece: less flickers against the skin
_LAYER_SHARE = 0.1  # of its old height, which a layer keeps on top of the gap, so that no two end up as one
_DEEPEST_LAYER = 4  # gaps under the human's skin. All that was deeper counts as one layer.
_KEPT_ROOM = (0.5, 0.04)  # Loose cloth keeps this share of its old clearance, of up to so many metres.
_WAIST = 0.15  # metres above the hips, over which a skirt becomes a shirt
_SHIRT_ROOM = 0.015  # metres further off the skin at which a shirt still follows it closely, as it can't swing
_SAME_NORMAL = 0.02  # Normals that differ by more at one point are the two sides of a hard edge.
_STANCE_CELLS = (0.1, 0.06, 0.04, 0.025)  # metres: a whole panel moves before a fold does
_REST_CELLS = (0.04,)  # The bind pose differs from the stance only near the joints, so one pass does.


@dataclass(frozen=True, eq=False)
class Refitted:
    meshes: tuple[Mesh, ...]  # with the same vertices, in the same order
    scale: float  # of a helmet's shell, else the body's size: lengths divided by it are at human size


@dataclass(frozen=True, eq=False)
class _Draft:
    """A piece's distinct points on the wearer in the stance, before they are cleared of the skin."""

    points: Floats
    weights: Floats  # (n, 28), for where they are not rigid
    linear: Floats  # (n, 3, 3), what becomes of a shape key's offsets
    rigid: Floats  # (n,), 1 on a helmet's shell
    scale: float = 1.0
    is_guard: bool = False  # It spans the head and the shoulders, and so hangs as a skirt does.
    firm: Floats | float = 0.0  # (n, 1), 1 where it is not even dented


def refit_meshes(meshes: Sequence[Mesh], fitting: Fitting) -> Refitted:
    """Give it all of a piece's meshes at once, of every LOD, each weighted to the human's bones."""
    if fitting.is_human:
        return Refitted(tuple(meshes), 1.0)
    piece = Body(HUMAN, tuple(meshes))
    first, point_of = weld(piece.positions, GARMENT_WELD)
    home, own = piece.positions[first], sum_by(point_of, piece.weights, len(first))
    own /= own.sum(axis=1, keepdims=True)
    clearances = fitting.human.clearance(home).distances

    draft = _Draft(*fitting.wrap.points(home, own), fitting.wrap.girths.blended(own), np.zeros(len(home)))
    if (on_head := smoothstep(*_ON_HEAD, own[:, HEAD])).max() == 1:
        draft = _as_helmet(draft, home, point_of[piece.triangles], on_head, fitting)
    garment = _garment(home, point_of[piece.triangles], clearances, own, draft.rigid, fitting.human)
    points = cleared(garment, draft.points, fitting.standing, _STANCE_CELLS, 0.0, fitting.drapes)
    points += draft.firm * (draft.points - points)

    bones, weights = strongest(_worn_weights(points, draft, fitting))
    points, turns = _unposed(points, weight_table(bones, weights, len(HUMAN)), fitting)
    if fitting.resting is not fitting.standing:
        sole = sole_height(fitting.wearer)
        lifted = cleared(garment, points, fitting.resting, _REST_CELLS, 0.0 if sole > -_GAP else sole)
        points = lifted + draft.firm * (points - lifted)
    if fitting.beard_room:
        points = fitting.beard_room.pressed(points, garment.freedom, fitting.resting)

    points, linear = fitting.size * points, fitting.size * turns @ draft.linear
    shares = by_mesh(point_of, meshes)
    refitted = (
        replace(_reshaped(mesh, points[rows], linear[rows]), bones=bones[rows], weights=weights[rows])
        for mesh, rows in zip(meshes, shares, strict=True)
    )
    return Refitted(tuple(refitted), fitting.size * draft.scale)


def _as_helmet(draft: _Draft, home: Floats, triangles: Ints, on_head: Floats, fitting: Fitting) -> _Draft:
    """What is bound to the head alone is rigid. A helmet with a neck guard gives where it meets the shoulders."""
    shell = on_head == 1
    dome = shell if shell.all() else shell & (home[:, 2] >= min(_JAW[1], np.median(home[shell, 2])))
    seat = seated(probes(home, triangles, dome), fitting.human, fitting.skull, fitting.standing, gives=not shell.all())
    points = draft.points + on_head[:, None] * (seat.points(home) - draft.points)
    linear = np.where(shell[:, None, None], seat.scale * np.eye(3), draft.linear)
    scale = seat.scale if on_head.mean() > _HELMET else 1.0
    firm = faceplate(home, triangles, shell)
    if shell.all():
        rigid = np.maximum(unbent(points, fitting.standing, scale), firm)
        return _Draft(points, draft.weights, linear, rigid, scale, firm=firm[:, None])
    below = fitting.below_head.clearance(points)
    over_body = fitting.standing.weights[fitting.standing.clearance(points).nearest, HEAD] < ALL_HEAD
    gaps = np.where(over_body, below.distances, np.abs(below.distances)) / np.sqrt(seat.scale)
    rigid = on_head * smoothstep(*_GIVES, gaps / (1 + _GUARD * smoothstep(*_JAW[::-1], home[:, 2])))
    weights = draft.weights + on_head[:, None] * (fitting.below_head.weights[below.nearest] - draft.weights)
    return _Draft(points, weights, linear, np.maximum(rigid, firm), scale, is_guard=True, firm=firm[:, None])


def helmet_bend(before: Body, after: Body) -> float | None:
    """How far a refit has put a piece's plates out of shape, if it has any on the head."""
    first, point_of = weld(before.positions, GARMENT_WELD)
    rows = first[plates(point_of[before.triangles], before.weights[first, HEAD] >= _ON_HEAD[1])]
    return out_of_shape(before.positions[rows], after.positions[rows]) if len(rows) >= _FEWEST_IN_PLATE else None


def _worn_weights(points: Floats, draft: _Draft, fitting: Fitting) -> Floats:
    """What lies close on the skin must move as that very spot does. What hangs loose follows a wider patch."""
    skin, hips = fitting.standing, fitting.wearer.skeleton.position("pelvis")[2]
    near, upper = skin.clearance(points), smoothstep(hips, hips + _WAIST, points[:, 2]) * (not draft.is_guard)
    snug = np.interp(upper, (0, 1), _SNUG) * (1 - smoothstep(*_CLOSE, near.distances - _SHIRT_ROOM * upper))
    weights = draft.weights + snug[:, None] * (skin.weights[near.nearest] - draft.weights)
    weights *= 1 - draft.rigid[:, None]
    weights[:, HEAD] += draft.rigid
    return np.asarray(weights)


def _garment(
    home: Floats, triangles: Ints, clearances: Floats, own: Floats, rigid: Floats, human: OuterSkin
) -> Garment:
    faces = triangles[length(face_vectors(home, triangles)) > _LARGE_FACE]
    middles = human.clearance(gathered(home, faces).mean(axis=1)).distances
    is_lid = (middles < 0) & (middles < gathered(clearances, faces).mean(axis=1) - _LID)
    had = np.concatenate([clearances, middles[~is_lid]])
    gap = _GAP * np.clip(np.quantile(np.abs(clearances), MOST_POINTS) / _TIGHT, _LEAST_GAP, 1)
    lifted = gap + _LAYER_SHARE * np.maximum(had, -_DEEPEST_LAYER * gap)
    least = np.where(had < _CAP, -np.inf, np.maximum(lifted, _KEPT_ROOM[0] * np.minimum(had, _KEPT_ROOM[1])))
    least[len(home) :] *= _FACE_GAP
    on_hand = own[:, HANDS].sum(axis=1)
    slack = np.interp(np.append(on_hand, on_hand[faces[~is_lid, 0]]), (0, 1), _SLACK)
    return Garment(home, faces[~is_lid], least, np.maximum(slack * had, 2 * lifted), 1 - rigid)


def _unposed(points: Floats, weights: Floats, fitting: Fitting) -> tuple[Floats, Floats]:
    """The points of the bind pose that skinning brings to these in the stance, and the linear maps back."""
    skeleton = fitting.wearer.skeleton
    transforms = bone_transforms(skeleton.rest, stance_pose(skeleton))
    blended = (weights @ transforms.reshape(-1, 12)).reshape(-1, 3, 4)
    x, y, z = np.asfortranarray(blended).transpose(2, 0, 1)[:3]
    cofactors = np.stack([cross(y, z), cross(z, x), cross(x, y)], axis=1)  # `np.linalg.inv` takes five times as long.
    back = cofactors / dot(x, cofactors[:, 0])[:, None, None]
    return apply(back, points - blended[..., 3]), back


def _reshaped(mesh: Mesh, positions: Floats, linear: Floats) -> Mesh:
    """The artist's normals turn as the surface under them does, so hard edges stay hard and seams smooth."""
    cells = np.rint(np.hstack([mesh.positions / GARMENT_WELD, mesh.normals / _SAME_NORMAL]))
    first, smooth = unique_rows(cells.astype(np.int64))
    before, after = (vertex_normals(p[first], smooth[mesh.triangles])[smooth] for p in (mesh.positions, positions))
    normals = unit(rotate(between(before, after), mesh.normals))
    morphs = tuple(Morph(morph.name, apply(linear, morph.offsets), morph.normal_offsets) for morph in mesh.morphs)
    return replace(mesh, positions=positions, normals=normals, morphs=morphs)
