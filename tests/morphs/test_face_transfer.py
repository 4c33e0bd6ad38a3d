from dataclasses import replace

import fast_simplification
import numpy as np
import pytest

from morphs.face.channels import face_channels
from morphs.names import FACE_CHANNELS, SLIDERS
from rig.arrays import length
from rig.body import Body
from rig.geometry.closest import nearest_on
from rig.geometry.surface import interpolate, weld
from rig.humanoid.roles import Humanoid
from tests.support.faces import assert_sliders_work, frame, preset_head, source_of


@pytest.fixture(scope="module")
def donor():
    head = preset_head("human")
    keyed = head.with_keys(dict(zip(FACE_CHANNELS, head.channels().offsets, strict=True)))
    return [mesh for name in ("head", "eyes", "teeth") for mesh in keyed.body.meshes if mesh.name == name]


def remeshed(mesh):
    """The mesh cut four times as fine and thinned to other vertices, and its shapes at those."""
    a, b, c = mesh.positions[mesh.triangles].transpose(1, 0, 2)
    ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
    corners = np.stack([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca], axis=1).reshape(-1, 3)
    firsts, points = weld(corners)
    positions, triangles = fast_simplification.simplify(corners[firsts], points.reshape(-1, 3), 0.4)
    near = nearest_on(positions, mesh.positions, mesh.triangles)
    shapes = np.array([interpolate(key.offsets, near.corners, near.shares) for key in mesh.morphs])
    return replace(mesh.with_vertices(near.corners[:, 0], triangles), positions=positions, morphs=()), shapes


@pytest.mark.parametrize("stretch", [(1.3, 0.9, 1.15), (0.8, 1.25, 1.4)])
def test_a_stretched_remeshed_copy_gets_the_stretched_shapes(donor, stretch):
    meshes, shapes = zip(*map(remeshed, donor), strict=True)
    body = Body(preset_head("human").body.skeleton, tuple(m.transformed(np.diag(stretch), np.ones(3)) for m in meshes))
    movable = np.ones(len(body.positions), dtype=bool)
    channels = face_channels(body, Humanoid({}, (), np.eye(3)), movable, donor=donor, proportions=False)
    expected = np.concatenate(shapes, axis=1) * stretch
    moving = length(expected) > 0.001
    assert length(expected)[moving].mean() > 0.004
    assert length(channels.offsets - expected)[moving].mean() < 0.001


def test_another_head_takes_the_donors_shapes_at_its_own_features(donor):
    head = preset_head("orc")
    far_off = [mesh.transformed(3 * np.eye(3), np.array([1.0, 2, -4])) for mesh in donor]
    channels, own = head.channels(donor=far_off), head.channels()
    assert_sliders_work(head, channels)
    assert sum(source_of(channels, name) == "donor" for name in SLIDERS) > 45
    assert [source_of(channels, name) for name in ("jaw_drop", "hide_ears")] == ["jaw bone", "proportions"]
    for name in ("nose_size", "chin_forward", "eyebrow_raise", "eye_position", "lips_forward"):
        transferred, drawn = (frame(made, name).ravel() for made in (channels, own))
        assert np.corrcoef(transferred, drawn)[0, 1] > 0.7, name
    assert (
        frame(channels, "eye_position")[head.of_mesh("eyes"), 2].mean() * channels.key_ranges["eye_position"][1] > 0.001
    )
