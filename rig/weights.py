"""Skin weights, as a table of every bone and as each vertex's strongest few."""

from dataclasses import replace

import numpy as np

from rig.arrays import TINY, Floats, Ints
from rig.mesh import Mesh

GAME_INFLUENCES = 4
"""The most bones that may move one vertex in the game."""


def weight_table(bones: Ints, weights: Floats, bone_count: int) -> Floats:
    """Every bone's weight on every vertex: (vertices, bone_count)."""
    cells = np.arange(len(bones))[:, None] * bone_count + bones
    table = np.bincount(cells.ravel(), weights.ravel(), minlength=len(bones) * bone_count)
    return table.astype(float, copy=False).reshape(len(bones), bone_count)


def strongest(table: Floats, count: int = GAME_INFLUENCES) -> tuple[Ints, Floats]:
    """Each vertex's strongest bones and their weights, which sum to 1. Unused slots come last, on bone 0."""
    bones = np.argsort(-table, axis=1, kind="stable")[:, :count]
    weights = np.take_along_axis(table, bones, axis=1)
    return np.where(weights > 0, bones, 0), weights / np.maximum(weights.sum(axis=1, keepdims=True), TINY)


def with_weights(mesh: Mesh, table: Floats) -> Mesh:
    """The mesh with the game's share of a weight table."""
    bones, weights = strongest(table)
    return replace(mesh, bones=bones, weights=weights)
