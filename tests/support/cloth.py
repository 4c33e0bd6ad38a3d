"""Cloth as a built module delivers it, measured while the race plays a human clip."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from physics import draped
from physics.cloth_motion import CLOTH_MOTION, ClothSolver
from racekit.preview.delivery import Delivery
from racekit.preview.figures import mesh_name, plain_figure
from racekit.preview.people import People
from retarget import SourceClip, game_rig, model_rig, retarget_all
from rig import GAME_FPS, Body, Pose, bone_transforms, deform
from rig.arrays import length, unit
from rig.formats import read_model
from rig.geometry import Volume, interpolate, nearest_on, scatter
from rig.human import HUMAN, SIDES, leg
from rig.humanoid import recognise
from tests.support.human_motion import played
from tests.support.packages import sheet
from tpactool.cloth import particle_normals, particle_positions


@cache
def simulated_cloth(cloth, capsules, skeleton, poses):
    """How far each particle is from where its bones put it, in each frame of a clip, as the page works it out."""
    solver, steps = ClothSolver(cloth, capsules, skeleton), round(CLOTH_MOTION.rate / GAME_FPS)
    before, moves = solver.settle(skeleton, poses[0]), []
    for _ in range(CLOTH_MOTION.calming):
        solver.step(before, 1 / CLOTH_MOTION.rate, CLOTH_MOTION.passes)
        solver.speed[:] = 0
    for carried in solver.skinned(poses):
        for share in np.arange(1, steps + 1) / steps:
            solver.step(before + share * (carried - before), 1 / CLOTH_MOTION.rate, CLOTH_MOTION.passes)
        before = carried
        moves.append(solver.now - carried[: len(solver.now)])
    return np.array(moves)


def human_clip(path, name=None):
    """A model's clip on the human's skeleton."""
    model = read_model(path)
    clip = next(take for take in model.takes if name in (None, take.name)).load()
    return retarget_all([SourceClip(clip, model_rig(model.body, recognise(model, path, {})), path)], game_rig(), None)[
        0
    ]


def delivered_man(module, race):
    """His skeleton, and each of his meshes with its cloth or None."""
    people = People(Delivery.of(module, None), race)
    man = plain_figure(people, people.skins[0])
    names = [mesh_name(man, drawn) for drawn in man.dress.visible]
    meshes = [mesh for name in names for mesh in people.delivery.meshes(name) or ()]
    return people.skeleton, [(mesh, people.delivery.cloth.get(mesh)) for mesh in meshes]


@dataclass(frozen=True)
class ClothFigures:
    pin_drift: float  # metres, the most
    stretch: float  # the most that an edge grows in any frame, as a share of its length
    usual_stretch: float  # what 99% of the edges stay under, in the worst frame
    in_legs: float  # the share of its surface that is over 5 mm inside a leg, in the worst frame
    depth: float  # metres, the deepest
    in_lower_legs: float  # the same two, from a third of the way down the thighs: no hem of a shirt reaches there
    lower_depth: float
    swing: float  # metres, the furthest that it goes from where the bones put it
    frames: list  # the posed meshes


def measure_cloth(skeleton, meshes, clip, loops=3, simulate=True):
    """Over the clip's last loop."""
    once = played(clip, skeleton)
    travel = np.linspace(0, once.positions[-1, :1] - once.positions[0, :1], len(clip))
    once = Pose(once.axes, once.positions - travel)  # The game's gaits stay in place.
    poses = once[np.tile(np.arange(len(clip) - 1), loops)]
    moves = {mesh: simulate * simulated_cloth(one.cloth, one.capsules, skeleton, poses) for mesh, one in meshes if one}
    solid = Body(skeleton, tuple(mesh for mesh, one in meshes if not one))
    on_legs = solid.weights[:, skeleton.indices([bone for side in SIDES for bone in leg(side)])].sum(axis=1) > 0.5
    hip, knee = (skeleton.position(name)[2] for name in leg("l")[:2])
    is_low = solid.positions[:, 2] < hip + (knee - hip) / 3
    samples = {mesh: scatter(mesh.positions, mesh.triangles, 2000) for mesh in moves}
    rows, frames = [], []
    for frame in range(len(poses.axes) - len(clip) + 1, len(poses.axes)):
        transforms = bone_transforms(skeleton.rest, poses[frame])
        body = Body(skeleton, tuple(deform(mesh, transforms) for mesh in solid.meshes))
        frames.append(list(body.meshes))
        for mesh, one in filter(lambda pair: pair[1], meshes):
            cloth, move = one.cloth, moves[mesh][frame]
            frames[-1].append(now := draped(deform(mesh, transforms), cloth, move))
            is_free = cloth.freedom[cloth.corners[:, 0]] > 0
            edges = mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
            edges = edges[is_free[edges].any(axis=1)]
            before, after = (length(m.positions[edges[:, 0]] - m.positions[edges[:, 1]]) for m in (mesh, now))
            growth = after / np.maximum(before, 1e-9) - 1
            depths, lower = _depths(interpolate(now.positions, *samples[mesh]), body, [on_legs, on_legs & is_low])
            drift = length(move[cloth.freedom == 0]).max()
            inside = [value for each in (depths, lower) for value in ((each > 0.005).mean(), each.max())]
            rows.append([drift, growth.max(), np.quantile(growth, 0.99), *inside, length(move).max()])
    return ClothFigures(*np.max(rows, axis=0).tolist(), frames)


def _depths(points, body, parts):
    """How far each point is inside the body, where the nearest of its surface is each part's."""
    inside = np.flatnonzero(Volume(body.positions, body.triangles).holds(points))
    depths = np.zeros((len(parts), len(points)))
    if len(inside):
        near = nearest_on(points[inside], body.positions, body.triangles)
        depths[:, inside] = np.abs(near.distances) * np.array(parts)[:, near.corners].any(axis=-1)
    return depths


def hanging_sheet(width=0.4, drop=0.8, top=(0, -0.2, 1.45), bone="spine2", side=5, name="Cape"):
    """An upright sheet on one bone, pinned along its top."""
    flat = sheet(name, side)
    x, z = flat.positions[:, 0] / np.ptp(flat.positions[:, 0]), flat.positions[:, 2] / np.ptp(flat.positions[:, 2])
    down = drop * (z.max() - z)
    positions = np.column_stack([width * (x - x.mean()), 0 * x, -down]) + top
    bones, weights = np.full((len(x), 1), HUMAN.index(bone)), np.ones((len(x), 1))
    return replace(flat, positions=positions, bones=bones, weights=weights, freedom=down)


def mapped_positions(cloth_map, cook):
    """Where the map puts each drawn vertex while the proxy is at rest."""
    corners, values = cloth_map.particles.reshape(-1, 3), cloth_map.weights.reshape(-1, 4)
    place, way = (
        (values[:, :3, None] * rows[corners]).sum(axis=1) for rows in (particle_positions(cook), particle_normals(cook))
    )
    return np.asarray(place + values[:, 3:] * unit(way))
