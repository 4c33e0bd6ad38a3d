"""Find which points of a cape, skirt, hair or tail are pinned, and how far the others may move."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from racekit_common import RacekitError, did_you_mean, listed
from reframe.extra_bones import bone_matches, loose_bones
from reframe.human_bones import Reframed
from reframe.mesh_choice import mesh_matches
from rig import Body
from rig.arrays import Bools, Floats, Ints, length
from rig.geometry import ROUNDED_WELD, edges_of, interpolate, islands, nearest_on, nearest_points, scatter, weld
from rig.human import HUMAN, SIDES, arm, arm_twists, grip, leg

_LEGS = HUMAN.indices([bone for side in SIDES for bone in leg(side)])
_ARMS = HUMAN.indices([bone for side in SIDES for bone in (*arm(side), *arm_twists(side), grip(side))])
_MOVED = 0.3  # the weight on a loose bone from which a point is cloth
_MOSTLY = 0.8  # nearly all: of what a bone moves, or of a piece's points
_ALL = 0.95  # of a body's points
_SLOPES = 0.5  # the upward part of the normal of a surface that bears cloth
# In metres, on a body of about the human's height:
_TOUCHES = 0.012  # Cloth this near the body is worn tight.
_FITTED = 0.03  # Trousers and boots are this near the legs.
_RESTS = 0.05  # Cloth this near above a shoulder or the scalp lies on it.
_HOLDS = 0.15  # A piece that is nowhere this near the body has nothing to hang from.
_SEAT = 0.08  # below the hip joints, where the thighs begin to need room
_TOP = 0.04  # the band at the top of a piece that is pinned
_SLICE, _SECTORS = 0.05, 12  # Cloth that fills every sector of a slice goes round the body there.
# Metres that a point may move, for each metre that it is from a pin:
_CLOTH_SWING = 1.4  # a quarter turn, which a running thigh needs
_HAIR_SWING = 0.35  # Any more and a modelled style falls flat.
_SHAPE_SWING = 0.15  # for what stands out from the body, such as a tail: it is hollow, and would collapse
_LEAST_FREEDOM = 0.005


@dataclass(frozen=True, eq=False)
class NamedCloth:
    pattern: str
    vertices: Bools  # over `Body.positions`
    by_bone: bool


def named_cloth(reframed: Reframed, pattern: str) -> NamedCloth | None:
    """The meshes of that name, and what the bones of that name move, with the bones below them."""
    source = reframed.source
    tops = [bone for bone in loose_bones(reframed) if bone_matches(source.skeleton.names[bone], pattern)]
    bones = sorted({bone for top in tops for bone in source.skeleton.subtree(top)})
    named = [mesh_matches([mesh.name], mesh.material.name, pattern) for mesh in source.meshes]
    in_meshes = np.repeat(named, [len(mesh.positions) for mesh in source.meshes])
    vertices = in_meshes | (source.weights[:, bones].sum(axis=1) >= _MOVED)
    return NamedCloth(pattern, vertices, not any(named)) if any(named) or bones else None


def unknown_cloth(reframed: Reframed, pattern: str) -> RacekitError:
    names = reframed.source.skeleton.names
    meshes = list(dict.fromkeys(mesh.name for mesh in reframed.source.meshes))
    bones = [names[bone] for bone in loose_bones(reframed)]
    offer = f"Its meshes are {listed(meshes, 12)}." + (f" Its loose bones are {listed(bones, 12)}." if bones else "")
    if any(mesh_matches([mesh.name], mesh.material.name, pattern) for mesh in reframed.left_out):
        return RacekitError(f'cloth has "{pattern}", and that mesh was left out.', "Name it in keep_meshes too.")
    what = "none of the model's meshes or bones"
    if any(bone_matches(name, pattern) for name in names):
        what = "only bones that move nothing or stand for the human's"
    return RacekitError(f'cloth has "{pattern}", which matches {what}.', did_you_mean(pattern, meshes + bones) + offer)


def cloth_freedom(
    body: Body, reframed: Reframed, named: Sequence[NamedCloth], springs: Mapping[str, float], strict: bool = True
) -> Floats:
    """How many metres each of `body.positions` may move. `springs` gives the stiffness of a VRM's spring bones.

    If `strict`, each of the named must give some cloth.
    """
    surface = _Surface(body, reframed.source)
    source = reframed.source.skeleton
    stiffness = {
        b: value for name, value in springs.items() if name in source.names for b in source.subtree(source.index(name))
    }
    regions = [surface.any_of(one.vertices) for one in named]
    region = np.any(regions, axis=0)
    if region.mean() > _ALL:
        raise RacekitError(
            "cloth names the whole body, so there is nothing to pin it to.",
            'Name only the part that hangs. For one material of a mesh, write "Mesh/Material".',
        )
    swinging = surface.own_weights[:, list(stiffness) or loose_bones(reframed)]
    # A helper bone, such as one at a shoulder, moves some of the cloth too, and mostly the body.
    rigged = swinging[:, swinging[region].sum(axis=0) > _MOSTLY * swinging.sum(axis=0)].sum(axis=1) >= _MOVED
    rigged |= surface.any_of(np.any([one.vertices & one.by_bone for one in named], axis=0))
    pieces = surface.labels(region)
    # Where the artist gave a piece bones to swing on, the rest of it is meant to be still.
    free = region & (rigged | ~np.isin(pieces, pieces[region & rigged]))
    free, hanging = _unpinned(surface, free & ~_trousers(surface, free & ~rigged), rigged)
    distances = surface.distances(free, hanging)
    free &= np.isfinite(distances)
    for one, own in zip(named, regions, strict=True):
        if strict and not (own & free).any():
            raise _cannot_hang(one.pattern, has_pins=bool((own & np.isfinite(distances)).any()))

    swings = np.where(surface.is_hair, _HAIR_SWING, np.where(_stands_out(surface, free), _SHAPE_SWING, _CLOTH_SWING))
    sprung = surface.own_weights[:, list(stiffness)]
    by_springs = sprung @ (1 / (1 + np.array(list(stiffness.values()))))
    swings = np.where(sprung.sum(axis=1) >= _MOVED, by_springs, swings)
    return np.where(free, np.maximum(swings * np.where(free, distances, 0), _LEAST_FREEDOM), 0)[surface.places]


def _cannot_hang(pattern: str, has_pins: bool) -> RacekitError:
    if has_pins:
        return RacekitError(
            f'The cloth "{pattern}" has nothing that can move: all of it is tight on the body.',
            "Take it out of cloth, or give the part that should swing a bone, and name that.",
        )
    return RacekitError(
        f'The cloth "{pattern}" has nothing to pin: all of it is over {100 * _HOLDS:.0f} cm from the rest of the body.',
        "Name only the part that hangs, and move it in the model until it touches the body.",
    )


class _Surface:
    """A body with its seams welded."""

    def __init__(self, body: Body, source: Body) -> None:
        self.body = body
        self.first, self.places = weld(body.positions, ROUNDED_WELD)
        self.points, self.triangles = body.positions[self.first], self.places[body.triangles]
        self.weights, self.own_weights = body.weights[self.first], source.weights[self.first]
        self.edges = np.unique(np.sort(edges_of(self.triangles)), axis=0)

    def any_of(self, vertices: Bools) -> Bools:
        return np.bincount(self.places[vertices], minlength=len(self.points)) > 0

    @cached_property
    def is_hair(self) -> Bools:
        meshes = self.body.meshes
        named = np.repeat([mesh.kind in ("hair", "beard") for mesh in meshes], [len(m.positions) for m in meshes])
        return np.asarray(named[self.first] | (self.weights[:, HUMAN.index("head")] > 0.5))

    def labels(self, chosen: Bools) -> Ints:
        """One number for all the chosen points that edges join."""
        return islands(self.edges[chosen[self.edges].all(axis=1)][:, [0, 1, 1]], len(chosen))

    def pieces(self, chosen: Bools) -> list[Ints]:
        labels = self.labels(chosen)
        members = np.flatnonzero(chosen)
        members = members[np.argsort(labels[members], kind="stable")]
        return np.split(members, np.flatnonzero(np.diff(labels[members])) + 1) if len(members) else []

    def distances(self, free: Bools, hanging: Ints) -> Floats:
        """Along the surface to the nearest pin. `hanging` are further pairs (n, 2) to go along."""
        edges = np.vstack([self.edges[free[self.edges].any(axis=1)], hanging]).astype(np.int32)
        sizes = length(self.points[edges[:, 0]] - self.points[edges[:, 1]])
        graph = coo_array((sizes, tuple(edges.T)), shape=(len(free),) * 2).tocsr()
        if free.all():
            return np.full(len(free), np.inf)
        return np.asarray(dijkstra(graph, False, np.flatnonzero(~free), min_only=True))


def _unpinned(surface: _Surface, free: Bools, rigged: Bools) -> tuple[Bools, Ints]:
    """What stays free once the shape has its say, and the pairs by which a loose piece hangs on other cloth."""
    points, none = surface.points, np.empty((0, 2), int)
    solid = surface.triangles[~free[surface.triangles].any(axis=1)]
    bearing = solid[surface.weights[:, _LEGS].sum(axis=1)[solid].mean(axis=1) < 0.9]
    if not (len(bearing) and free.any()):
        return free, none
    near = nearest_on(points[free], points, bearing)
    gaps, lies_on = np.zeros(len(points)), np.zeros(len(points), bool)
    gaps[free] = np.abs(near.distances)
    lies_on[free] = (gaps[free] < _TOUCHES) | (
        (gaps[free] < _RESTS) & ((near.normals[:, 2] > _SLOPES) | (near.distances < 0))
    )
    hips = surface.body.skeleton.position("pelvis")[2]
    is_sleeve = surface.weights[:, _ARMS].sum(axis=1) > 0.5
    is_sewn = np.zeros(len(points), bool)
    is_sewn[surface.edges[free[surface.edges].sum(axis=1) == 1]] = True

    # Long hair lies on the shoulders too, and only the scalp holds it.
    is_worn = ~surface.is_hair | (points[:, 2] > surface.body.skeleton.position("head")[2])
    pinned, resting = (free & ~rigged & is_worn & each for each in (is_sleeve, lies_on & (points[:, 2] > hips)))
    held, trims = np.zeros(len(points), bool), []
    for piece in sorted(surface.pieces(free), key=lambda piece: -np.ptp(points[piece], axis=0).sum()):
        heights = points[piece, 2]
        # A waistband reaches down as far as it is tight on the hips.
        waist = max(heights[lies_on[piece]].min(initial=hips), hips - _SEAT)
        is_bodice = not rigged[piece].any() or (lies_on[piece] & (heights < hips)).any()
        if is_bodice and heights.max() >= waist:
            closed = heights[(heights >= waist) & is_worn[piece] & _goes_round(surface, piece)]
            pinned[piece] |= heights >= closed.min(initial=np.inf)
        if not is_sewn[piece].any():
            root = _root(points[piece], gaps[piece])
            hosts = np.flatnonzero(held & ~pinned)
            gap = gaps[piece][root].min(initial=np.inf)
            if len(hosts) and nearest_points(points[piece], points[hosts])[1].max() < min(gaps[piece].min(), _HOLDS):
                trims.append(piece)  # an emblem, a hem or a lining
                continue
            if gap > _HOLDS and not (pinned | resting)[piece].any():
                continue
            pinned[piece[root]] = True
        held[piece] = True
    # What lies on the body is pinned as far as it goes on from a pin. A cape that only brushes a belt is not.
    patches = surface.labels(resting | pinned | ~free)
    pinned |= resting & np.isin(patches, patches[pinned | ~free])
    if not trims:
        return free & ~pinned, none
    trim, hosts = np.concatenate(trims), np.flatnonzero(held)
    nearest = hosts[nearest_points(points[trim], points[hosts])[0]]
    pinned[trim] = pinned[nearest]
    return free & ~pinned, np.column_stack([trim, nearest])


def _trousers(surface: _Surface, free: Bools) -> Bools:
    """The pieces that are close to the legs nearly everywhere below the hips."""
    points, found = surface.points, np.zeros(len(free), bool)
    low = free & (points[:, 2] < surface.body.skeleton.position("pelvis")[2] - _SEAT)
    legs = surface.triangles[(~free & (surface.weights[:, _LEGS].sum(axis=1) > 0.5))[surface.triangles].all(axis=1)]
    if low.any() and len(legs):
        is_close = np.zeros(len(free), bool)
        is_close[low] = np.abs(nearest_on(points[low], points, legs).distances) < _FITTED
        for piece in surface.pieces(free):
            found[piece] = is_close[piece].sum() > _MOSTLY * low[piece].sum()
    return found


def _root(points: Floats, gaps: Floats) -> Bools:
    """The top of the part of a piece that is near the body."""
    near = gaps <= max(_HOLDS, gaps.min())
    band = min(_TOP, float(np.ptp(points, axis=0).max()) / 4)
    if np.ptp(gaps) > np.ptp(points[:, 2]) / 2 and gaps[points[:, 2].argmax()] > gaps.min() + _RESTS:
        return np.asarray(gaps <= gaps.min() + band)  # It stands out from the body, or rises from it.
    return np.asarray(near & (points[:, 2] >= points[near, 2].max() - band))


def _goes_round(surface: _Surface, piece: Ints) -> Bools:
    """Which of a piece's points are at a height where it closes round the trunk or head, as a bodice does."""
    triangles = surface.triangles[np.isin(surface.triangles[:, 0], piece)]
    heights = surface.points[piece, 2]
    if len(triangles) < _SECTORS:
        return np.zeros(len(piece), bool)
    slices = int(np.ptp(heights) / _SLICE) + 1
    samples = interpolate(surface.points, *scatter(surface.points, triangles, 30 * _SECTORS * slices))
    spine = surface.body.skeleton.rest.positions[HUMAN.indices(["pelvis", "spine1", "neck", "head"])]
    x, y = (samples[:, axis] - np.interp(samples[:, 2], np.sort(spine[:, 2]), spine[:, axis]) for axis in (0, 1))

    def slice_of(z: Floats) -> Ints:
        return np.asarray((z - heights.min()) / _SLICE, int).clip(0, slices - 1)

    filled = np.zeros((slices, _SECTORS), bool)
    filled[slice_of(samples[:, 2]), np.floor(np.arctan2(y, x) / (2 * np.pi) * _SECTORS).astype(int)] = True
    return np.asarray(filled[slice_of(heights)].all(axis=1))


def _stands_out(surface: _Surface, free: Bools) -> Bools:
    """The pieces that are much longer from front to back than they are tall or wide."""
    found = np.zeros(len(free), bool)
    for piece in surface.pieces(free):
        width, depth, height = np.ptp(surface.points[piece], axis=0)
        found[piece] = depth > max(1.5 * width, height / 2)
    return found
