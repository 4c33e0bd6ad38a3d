"""Bodies, clips and armour of any size."""

from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image

from blobber.files import load_body
from rig.arrays import unit
from rig.body import Body
from rig.clip import Clip
from rig.colour import encode_texture
from rig.geometry.simplify import simplified
from rig.geometry.surface import edges_of, unique_rows
from rig.mesh import Material, Mesh, joined
from tests.support import garments, motions


def subdivided(mesh: Mesh) -> Mesh:
    """Each triangle as four. A new vertex has the weights of the end of its edge that is lower in space."""
    edges = edges_of(mesh.triangles)
    heights = mesh.positions[edges] @ [1e-3, 1e-6, 1]
    edges = np.take_along_axis(edges, heights.argsort(axis=1), axis=1)
    first, middles = unique_rows(edges)
    count = len(mesh.positions)
    starts, ends = (np.concatenate([np.arange(count), column]) for column in edges[first].T)
    corners = np.hstack([mesh.triangles, count + middles.reshape(-1, 3)])
    finer = mesh.with_vertices(starts, corners[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]].reshape(-1, 3))
    normals = unit(finer.normals + mesh.normals[ends])
    return replace(
        finer,
        positions=(finer.positions + mesh.positions[ends]) / 2,
        normals=normals,
        uvs=(finer.uvs + mesh.uvs[ends]) / 2,
    )


def with_triangles(meshes: list[Mesh], count: int) -> list[Mesh]:
    """About this many in all: some are divided once more than the rest."""
    while (total := sum(len(mesh.triangles) for mesh in meshes)) * 4 <= count:
        meshes = [subdivided(mesh) for mesh in meshes]
    if total >= count:
        return simplified(meshes, count)
    return [_partly_subdivided(mesh, (count / total - 1) / 3) for mesh in meshes]


def _partly_subdivided(mesh: Mesh, share: float) -> Mesh:
    heights = mesh.positions[mesh.triangles, 2].mean(axis=1)
    is_high = heights >= np.quantile(heights, 1 - share)
    return replace(joined([subdivided(mesh.part(is_high)), mesh.part(~is_high)]), material=mesh.material)


def painted(side: int, seed: int = 0) -> Material:
    """Colour, normal and roughness maps with detail down to the pixel, so that they pack no better than real ones."""
    random = np.random.default_rng(seed)

    def grain(name: str, middle: tuple[int, int, int]):
        blotches = Image.fromarray(random.integers(0, 40, (side // 16, side // 16, 3), np.uint8)).resize((side, side))
        pixels = np.asarray(blotches) + random.integers(0, 6, (side, side, 3), np.uint8) + np.uint8(middle)
        return encode_texture(name, pixels)

    return Material(
        "skin",
        (1, 1, 1, 1),
        colour_map=grain("colour", (110, 130, 70)),
        normal_map=grain("normal", (105, 105, 210)),
        metallic_roughness_map=grain("roughness", (200, 150, 0)),
    )


@cache
def _preset(name: str) -> Body:
    return load_body(name).model.body


def body(preset: str, triangles: int, texture_side: int) -> Body:
    plain, material = _preset(preset), painted(texture_side)
    meshes = [replace(mesh, material=material, colours=None, morphs=()) for mesh in plain.meshes]
    return Body(plain.skeleton, tuple(with_triangles(meshes, triangles)))


def clips(count: int, seed: int = 0) -> list[Clip]:
    """Walks, blows, falls and two-handed holds on the human, of 20 to 80 frames."""
    random = np.random.default_rng(seed)
    kinds = (motions.walk, motions.attack, motions.idle, motions.death, motions.staff)
    return [
        kinds[number % 5](f"clip_{seed}_{number}", frames=int(random.integers(20, 81)) + 10 * (number % 5 == 1))
        for number in range(count)
    ]


def armour(vertices: int) -> Body:
    """A coat from the knees to the neck."""
    coat = garments.second_skin("coat", 0.5, 1.53)
    triangles = 2 * vertices
    for _ in range(3):
        finer = with_triangles([coat], triangles)[0]
        triangles = round(triangles * vertices / len(finer.positions))
    return garments.worn(finer)
