"""Heads to give face channels to, and measures of what the channels do."""

from dataclasses import replace
from functools import cache

import numpy as np

from blobber.assembly import assemble
from morphs.face.channels import face_channels
from morphs.face.surface import weight_under
from morphs.names import FACE_CHANNELS, SLIDERS
from rig.arrays import dot, length
from rig.body import Body
from rig.geometry.surface import face_vectors, weld
from rig.humanoid.bone_map import find_humanoid
from rig.mesh import Morph
from tests.support.creatures import draft


class Head:
    """An upright body, with its head and neck free to move."""

    def __init__(self, body, humanoid):
        self.body, self.humanoid = body, humanoid
        bones = [bone for bone, owner in enumerate(humanoid.owners) if owner in ("head", "neck")]
        in_head = body.weights[:, bones].sum(axis=1)[body.triangles].mean(axis=1) > 0.5
        points = weld(body.positions)[1]
        self.triangles = body.triangles[in_head]
        self.movable = np.isin(points, points[self.triangles]) & ~np.isin(points, points[body.triangles[~in_head]])
        self.positions = body.positions[self.movable]

    def channels(self, **options):
        return face_channels(self.body, self.humanoid, self.movable, **options)

    def everywhere(self, offsets):
        full = np.zeros_like(self.body.positions)
        full[self.movable] = offsets
        return full

    def of_mesh(self, name):
        return np.concatenate([np.full(len(m.positions), m.name == name) for m in self.body.meshes])[self.movable]

    def on_jaw(self):
        return weight_under(self.body, self.humanoid.jaw)[self.movable]

    def with_keys(self, keys):
        """`keys` maps names to offsets of the movable vertices."""
        ends = np.cumsum([len(mesh.positions) for mesh in self.body.meshes])[:-1]
        split = {name: np.split(self.everywhere(offsets), ends) for name, offsets in keys.items()}
        meshes = (
            replace(mesh, morphs=tuple(Morph(name, parts[number]) for name, parts in split.items()))
            for number, mesh in enumerate(self.body.meshes)
        )
        return Head(Body(self.body.skeleton, tuple(meshes)), self.humanoid)

    def flipped_share(self, offsets):
        before = face_vectors(self.body.positions, self.triangles)
        return (dot(face_vectors(self.body.positions + self.everywhere(offsets), self.triangles), before) < 0).mean()


@cache
def preset_head(preset):
    assembly = assemble(draft(preset))
    return Head(assembly.model.body, find_humanoid(assembly.model.body, assembly.roles))


def frame(channels, name):
    return channels.offsets[FACE_CHANNELS.index(name)]


def source_of(channels, name):
    return channels.sources[FACE_CHANNELS.index(name)]


def assert_sliders_work(head, channels):
    to_human_size = 1.8 / np.ptp(head.body.positions[:, 2])
    ends = [[weight * frame(channels, name) for weight in channels.key_ranges[name]] for name in SLIDERS]
    assert sum(min(length(end).max() for end in pair) * to_human_size >= 0.002 for pair in ends) >= 20
    assert max(head.flipped_share(end) for pair in ends for end in pair) <= 0.005
