"""Made-up human armour, and a body to put it on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from armour.refit import Refitted, _reshaped, _unposed
from armour.target import Fitting
from blobber.assembly import assemble
from racekit.inputs.model import SourceModel
from racekit.native import preset_body
from racekit.race import WrittenBody
from reframe.finish import with_fists
from reframe.human_bones import reframe
from reframe.size import size_for_game
from rig.body import Body
from rig.geometry.surface import vertex_normals
from rig.human import HUMAN
from rig.humanoid.bone_map import find_humanoid
from rig.mesh import Material, Mesh, weight_table
from tests.support.creatures import draft, unclothed

CLOTH = Material("cloth")


@cache
def written(preset, clothed=False):
    assembly = assemble(draft(preset) if clothed else unclothed(preset))
    humanoid = find_humanoid(assembly.model.body, assembly.roles)
    reframed, size = size_for_game(reframe(assembly.model.body, humanoid))
    return WrittenBody(
        "man", SourceModel(assembly.model, humanoid, assembly), reframed, size, with_fists(reframed), "whole"
    )


def second_skin(name, low, high, gap=0.015, reach=0.55):
    """The human's skin between two heights, lifted off it. Its UV seams stay split."""
    skin = next(mesh for mesh in preset_body().meshes if mesh.name == "body")
    x, _, z = skin.positions.T
    part = skin.part(((low <= z) & (z <= high) & (np.abs(x) < reach))[skin.triangles].all(axis=1))
    return replace(part, name=name, positions=part.positions + gap * part.normals, material=CLOTH, colours=None)


def shirt(name="shirt", gap=0.015):
    return second_skin(name, 1.0, 1.53, gap)


def boots(name="boots"):
    return second_skin(name, -1, 0.4)


def tube(name, bone, heights, radii, middle=(0, 0.02), columns=32):
    """An upright surface of revolution on one bone, with a seam down its back."""
    angles = np.arange(columns + 1) % columns * 2 * np.pi / columns
    rings = np.multiply.outer(radii, np.column_stack([np.sin(angles), -np.cos(angles)])) + middle
    positions = np.column_stack([rings.reshape(-1, 2), np.repeat(heights, columns + 1)])
    corner = (np.arange(len(heights) - 1)[:, None] * (columns + 1) + np.arange(columns)).reshape(-1, 1)
    triangles = (corner + np.array([0, 1, columns + 2, 0, columns + 2, columns + 1])).reshape(-1, 3)
    ones, uvs = np.ones((len(positions), 1)), np.linspace([0, 0], [1, 1], len(positions))
    bones = np.full(ones.shape, HUMAN.index(bone))
    return Mesh(name, positions, vertex_normals(positions, triangles), uvs, triangles, bones, ones, CLOTH)


def skirt(name="skirt", wider=0.0):
    return tube(name, "pelvis", np.linspace(0.08, 1.0, 16), np.linspace(0.3, 0.2, 16) + wider)


def helmet(name="helmet"):
    turns = np.linspace(0, 1.55, 8)
    return tube(name, "head", 1.7 + 0.14 * np.sin(turns), 0.135 * np.cos(turns))


def worn(*meshes, skeleton=HUMAN):
    return Body(skeleton, meshes)


def scaled_by_bones(meshes: Sequence[Mesh], fitting: Fitting) -> Refitted:
    """Plain bone scaling with the piece's own weights, to compare a refit with."""
    wrap, done = fitting.wrap, []
    for mesh in meshes:
        own = weight_table(mesh.bones, mesh.weights, len(HUMAN))
        points, turns = _unposed(wrap.girths.scaled(wrap.warp.points(mesh.positions, own), own), own, fitting)
        done.append(_reshaped(mesh, fitting.size * points, fitting.size * turns @ wrap.girths.blended(own)))
    return Refitted(tuple(done), fitting.size)
