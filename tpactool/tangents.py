"""Tangent frames as the Kit makes them. UVs have v = 0 at the top, so a bitangent points down the image."""

import numpy as np

from rig.arrays import TINY, Floats, dot, length, perpendicular, reject, unit
from rig.mesh import Mesh
from rig.surface import sum_by


def _uv_edges(mesh: Mesh) -> tuple[Floats, Floats]:
    """Each triangle's two edges from its first corner (triangles, 2, 2), and its handedness: 0 with no area."""
    corners = mesh.uvs[mesh.triangles]
    edges = corners[:, 1:] - corners[:, :1]
    return edges, np.sign(edges[:, 0, 0] * edges[:, 1, 1] - edges[:, 0, 1] * edges[:, 1, 0])


def split_mirrored(mesh: Mesh) -> Mesh:
    """The mesh with each vertex on a UV mirror line doubled, since the tangents of its two sides would cancel."""
    _, signs = _uv_edges(mesh)
    count = len(mesh.positions)
    mirrored, plain = (
        np.bincount(mesh.triangles[side].ravel(), minlength=count) > 0 for side in (signs > 0, signs < 0)
    )
    shared = np.flatnonzero(mirrored & plain)
    if not len(shared):
        return mesh
    twin = np.arange(count)
    twin[shared] = count + np.arange(len(shared))
    triangles = np.where(signs[:, None] > 0, twin[mesh.triangles], mesh.triangles)
    return mesh.with_vertices(np.r_[:count, shared], triangles)


def tangent_frames(mesh: Mesh) -> tuple[Floats, Floats]:
    """Unit tangents and bitangents (vertices, 3): the triangles' directions of growing u, weighted by corner angle."""
    uv, signs = _uv_edges(mesh)
    corners, normals = mesh.positions[mesh.triangles], mesh.normals[mesh.triangles]
    ahead = np.roll(corners, -1, axis=1) - corners
    behind = -np.roll(ahead, 1, axis=1)
    along_u = signs[:, None] * (ahead[:, 0] * uv[:, 1, 1:] - behind[:, 0] * uv[:, 0, 1:])
    angles = np.arccos(np.clip(dot(unit(reject(ahead, normals)), unit(reject(behind, normals))), -1, 1))
    directions = unit(reject(unit(along_u)[:, None], normals))
    votes = np.concatenate([directions, np.repeat(signs, 3).reshape(-1, 3, 1)], axis=2) * angles[..., None]
    sums = sum_by(mesh.triangles.ravel(), votes.reshape(-1, 4), len(mesh.positions))
    tangents = unit(reject(sums[:, :3], mesh.normals))
    undefined = length(sums[:, :3]) < np.sqrt(TINY)
    tangents[undefined] = perpendicular(mesh.normals[undefined])
    return tangents, np.where(sums[:, 3:] > 0, 1.0, -1.0) * np.cross(mesh.normals, tangents)
