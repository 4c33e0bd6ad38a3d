from dataclasses import replace

import numpy as np
import pytest

from racekit_common.errors import RacekitError
from rig.arrays import dot, length
from rig.body import Body
from rig.geometry.simplify import lod_chain
from rig.geometry.surface import face_vectors, weld
from rig.human import HUMAN
from rig.mesh import Morph, weight_table
from tests.support.packages import sheet
from tpactool import kinds
from tpactool.bodies import body_items
from tpactool.formats.edit_data import EditData
from tpactool.formats.metamesh import MetameshRecord
from tpactool.formats.vertex_stream import VertexStream
from tpactool.items import Segment
from tpactool.meshes import MeshPart, metamesh_item, read_meshes
from tpactool.reshape import reshaped_metamesh

MATERIAL = b"m" * 16


def item_of(*meshes):
    return metamesh_item("m", "body", [MeshPart(mesh, MATERIAL) for mesh in meshes], 28)


def table(mesh):
    return weight_table(mesh.bones, mesh.weights, 28)


def test_parts_come_back_with_their_lods_tags_and_materials():
    mesh = sheet(bones=(9, 2))
    item = metamesh_item(
        "m", "body", [MeshPart(sheet(side=2), MATERIAL, 1), MeshPart(mesh, MATERIAL, 0, ("no_tattoo",))], 28
    )
    fine, coarse = read_meshes(item)
    assert [(p.mesh.name, p.lod, p.tags, p.material) for p in (fine, coarse)] == [
        ("body", 0, ("no_tattoo",), MATERIAL),
        ("body.lod1", 1, (), MATERIAL),
    ]
    for field in ("positions", "normals", "uvs", "triangles"):
        assert np.allclose(getattr(fine.mesh, field), getattr(mesh, field), atol=1e-6)
    assert np.allclose(table(fine.mesh), table(mesh))
    record = MetameshRecord.of(item).meshes[0]
    assert (record.bone_count, record.skin_count, record.bounds_max[2]) == (28, 16, 1)


def test_the_stream_has_uvs_from_the_top_and_tangents_along_u():
    mesh = sheet()
    stream = VertexStream.of(item_of(mesh))
    assert np.allclose(stream.uvs, mesh.uvs)
    assert (stream.tangents[:, 0] > 0.9).all()
    assert (stream.tangents[:, 3] == -1).all()
    assert (EditData.of(item_of(mesh)).vertices["bitangent"][:, 2] < -0.9).all()  # down the image


def test_vertices_on_a_uv_mirror_line_are_doubled():
    mesh = sheet(side=3)
    stream = VertexStream.of(item_of(replace(mesh, uvs=np.abs(mesh.uvs - [0.5, 0]))))
    assert len(stream.positions) == 12
    assert (stream.tangents[:, 0] * stream.tangents[:, 3] < -0.9).all()


def test_uvs_with_no_area_and_zero_normals_still_get_whole_frames():
    mesh = sheet()
    stream = VertexStream.of(item_of(replace(mesh, uvs=0 * mesh.uvs, normals=0 * mesh.normals)))
    assert np.allclose([length(stream.normals), length(stream.tangents[:, :3])], 1)
    assert np.allclose(dot(stream.normals, stream.tangents[:, :3]), 0, atol=1e-6)


@pytest.mark.parametrize("influences", [2, 3, 4, 6])
def test_the_shader_gives_no_weight_to_bone_0(influences):
    weights = np.random.default_rng(0).dirichlet(np.ones(influences), 16)
    stream = VertexStream.of(
        item_of(replace(sheet(), bones=np.tile(np.arange(influences, 0, -1), (16, 1)), weights=weights))
    )
    three = stream.weights[:, :3].astype(int)
    seen = weight_table(stream.bones.astype(int), np.column_stack([three, 255 - three.sum(axis=1)]) / 255, 28)
    assert not seen[:, 0].any() and (seen >= 0).all()
    assert influences > 4 or np.abs(seen[:, influences:0:-1] - weights).max() < 3 / 255


def test_morph_frames_are_whole_positions_on_lod_0_only():
    mesh = sheet()
    lean = mesh.positions[:, [0, 2, 0]] * [0, 1, 0]
    mesh = replace(mesh, morphs=(Morph("still", 0 * lean), Morph("lean", lean)))
    item = metamesh_item("m", "head", [MeshPart(mesh), MeshPart(mesh, lod=1)], 28)
    data = EditData.of(item)
    assert [record.frame_count for record in MetameshRecord.of(item).meshes] == [2, 0]
    assert data.frame_times.tolist() == [0.0, 1.0]
    assert (data.frames[0].positions == data.positions).all()
    assert np.allclose(data.frames[1].positions[:, :3], mesh.positions + lean, atol=1e-6)
    assert (data.frames[1].normals[:, 2] > 0.6).all()  # They turned with the surface.
    assert np.allclose(read_meshes(item, 0)[0].mesh.morphs[1].offsets, lean, atol=1e-6)


def test_seams_share_a_position_unless_a_morph_opens_them():
    loose = sheet(side=2).with_vertices(np.array([0, 2, 1, 1, 2, 3]), np.arange(6).reshape(2, 3))
    lips = Morph("open", np.repeat([[0, 0, 0], [0, 0, 0.1]], 3, axis=0))
    assert [len(EditData.of(item_of(mesh)).positions) for mesh in (loose, replace(loose, morphs=(lips,)))] == [4, 6]


def test_a_mesh_is_split_to_fit_16_bit_indices():
    records = MetameshRecord.of(item_of(sheet(side=256))).meshes
    assert [record.name for record in records] == ["body.0", "body.1"]
    assert max(record.vertex_count for record in records) < 65_535
    assert sum(record.triangle_count for record in records) == 2 * 255**2


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"weights": np.zeros((16, 2))}, "no weight"),
        ({"bones": np.full((16, 2), 28)}, "past the 28"),
        ({"positions": np.full((16, 3), np.nan)}, "not finite"),
        ({"triangles": np.empty((0, 3), int)}, "no triangles"),
    ],
)
def test_meshes_that_would_tear_are_refused(change, fault):
    with pytest.raises(RacekitError, match=fault):
        item_of(replace(sheet(), **change))


def test_a_mesh_published_without_edit_data_is_read_from_its_stream():
    item = item_of(sheet())
    mesh = read_meshes(replace(item, segments=item.segments[2:]))[0].mesh
    assert np.allclose(mesh.positions, sheet().positions, atol=1e-6)
    assert np.abs(table(mesh) - table(sheet())).max() < 1 / 255


def ball(side=48):
    """A closed sphere of two meshes, whose UVs wrap round and meet at a seam."""
    flat = sheet(side=side)
    turn, tilt = (flat.uvs * [2 * np.pi, np.pi]).T
    points = np.column_stack([np.cos(turn) * np.sin(tilt), np.sin(turn) * np.sin(tilt), np.cos(tilt)]).round(9)
    whole = replace(flat, positions=points, normals=points)
    areas = length(face_vectors(points, whole.triangles))
    upper = points[whole.triangles, 2].mean(axis=1) > 0.3
    return [whole.part(upper & (areas > 0)), whole.part(~upper & (areas > 0))]


def test_lods_stay_closed_textured_and_weighted():
    levels = list(lod_chain(ball(64)))
    assert [round(sum(len(mesh.triangles) for mesh in level), -2) for level in levels] == [3900, 2000]
    body = Body(HUMAN, tuple(levels[-1]))
    first, points = weld(body.positions)
    edges = np.sort(np.stack([points[body.triangles], np.roll(points[body.triangles], 1, 1)], -1).reshape(-1, 2))
    assert (np.unique(edges, axis=0, return_counts=True)[1] % 2 == 0).all()
    assert np.array_equal(body.weights, body.weights[first][points])
    assert np.abs(length(body.positions) - 1).max() < 0.01
    for mesh in body.meshes:
        assert np.abs(np.cos(mesh.uvs[:, 1] * np.pi) - mesh.positions[:, 2]).max() < 0.06
        away_from_poles = (np.abs(mesh.positions[mesh.triangles, 2]) < 0.9).all(axis=1)
        assert np.ptp(mesh.uvs[mesh.triangles[away_from_poles], 0], axis=1).max() < 0.2  # None spans the seam.


def test_a_head_keeps_face_tags_on_lod_0_and_always_has_a_second_level():
    head = body_items("m", {"head": [MeshPart(sheet(), tags=("face_base_mesh", "no_tattoo"))]}, 28)[-1]
    assert [(part.lod, part.tags) for part in read_meshes(head)] == [
        (0, ("face_base_mesh", "no_tattoo")),
        (1, ("no_tattoo",)),
    ]


def test_reshaping_keeps_the_look_and_drops_cloth_that_has_no_pins():
    mesh = replace(sheet(), colours=np.tile([1, 0, 1, 0.2], (16, 1)), morphs=(Morph("a", np.full((16, 3), 0.1)),))
    old = metamesh_item("Native", "robe", [MeshPart(mesh, MATERIAL, lod, ("use_team_color",)) for lod in (0, 2)], 28)
    record = MetameshRecord.of(old)
    meshes = (replace(record.meshes[0], flags=("uses_cloth_simulation",)), record.meshes[1])
    old = old.with_metadata(replace(record, meshes=meshes, cloth_body="human_body").build())
    old = old.with_segment(Segment.of(meshes[0].guid, kinds.CLOTH_COOK, b"cook"))
    new = reshaped_metamesh(old, "m", "troll_robe", lambda part: part.mesh.transformed(2 * np.eye(3), np.zeros(3)), 30)
    after = MetameshRecord.of(new)
    assert not {new.guid, *(s.owner for s in new.segments)} & {s.owner for s in old.segments}
    assert not (after.cloth_body or after.meshes[0].flags or new.segment(kinds.CLOTH_COOK))
    assert [(m.lod, m.bone_count, m.bounds_max[2], m.tags, m.material) for m in after.meshes] == [
        (lod, 30, 2, ("use_team_color",), MATERIAL) for lod in (0, 2)
    ]
    fine, coarse = (part.mesh for part in read_meshes(new))
    assert np.allclose(fine.morphs[0].offsets, 0.2, atol=1e-6)
    assert np.allclose(fine.uvs, mesh.uvs)
    assert (fine.colours[0].tolist(), coarse.colours[0].tolist()) == ([1, 0, 1, 1], [1, 0, 1, 0.2])
