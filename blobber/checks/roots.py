"""Teeth, claws and spikes stay rooted in the skin."""

from collections.abc import Iterator

import numpy as np

from blobber import contract
from blobber.checks.posed_frames import MILLIMETRES, Hull, PosedFrames
from blobber.contract import Clause
from blobber.creature import Creature
from rig import Model
from rig.arrays import Ints
from rig.geometry import islands, nearest_on, open_edges


def check_roots(creature: Creature) -> Iterator[Clause]:
    manifest = creature.manifest
    parts = [
        (manifest.model, creature.body),
        *zip((p.model for p in manifest.parts.heads), creature.heads, strict=True),
    ]
    if manifest.parts.tail and creature.tail:
        parts.append((manifest.parts.tail.model, creature.tail))
    for subject, model in parts:
        if len(model.body.skeleton) and any(contract.is_rooted(mesh.name) for mesh in model.body.meshes):
            yield _roots(model, subject)


def _roots(model: Model, subject: str) -> Clause:
    skeleton, meshes, film = model.body.skeleton, model.body.meshes, PosedFrames.of(model)
    skin = Hull.skin_of(skeleton, meshes)
    pieces = Hull.of(skeleton, tuple(mesh for mesh in meshes if contract.is_rooted(mesh.name)))
    labels = islands(pieces.triangles, len(pieces.points))
    roots = _root_points(pieces, labels, skin)
    heights = skin.heights(film, pieces, roots)
    gap, when = film.worst(heights)
    loose = np.unique(labels[roots][MILLIMETRES * heights.max(axis=0) >= contract.NO_GAP])
    fault = f"{len(loose)} of {len(np.unique(labels))} teeth, claws and spikes leave the skin, by up to {{}} {when}"
    fix = "Sink each root deeper, and weight it as the flesh around it."
    return Clause.measured("rooted", subject, gap, contract.NO_GAP, "mm", fault, fix)


def _root_points(pieces: Hull, labels: Ints, skin: Hull) -> Ints:
    """Each piece's open end or, if it is closed, its points in the skin, or else its nearest to the skin."""
    ends = np.unique(open_edges(pieces.triangles))
    closed = np.flatnonzero(~np.isin(labels, labels[ends]))
    if not len(closed):
        return ends
    heights = nearest_on(pieces.points[closed], skin.points, skin.triangles).distances
    lowest = np.full(len(labels), np.inf)
    np.minimum.at(lowest, labels[closed], heights)
    deepest = lowest[labels[closed]]
    return np.concatenate([ends, closed[heights <= np.maximum(deepest, deepest / 2)]])
