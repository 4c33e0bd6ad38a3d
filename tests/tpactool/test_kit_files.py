"""Against packages and caches that the Modding Kit wrote."""

from dataclasses import fields
from functools import cache

import numpy as np

from rig.arrays import dot
from rig.human import HUMAN
from rig.rotations import degrees_between
from tests.support.cloth import mapped_positions
from tests.support.packages import human_masters
from tests.support.real_data import DATA, needs_data
from tpactool import kinds
from tpactool.animations import clip_item, read_clip, read_master
from tpactool.cache import cache_chunks, read_cache
from tpactool.cloth import cook_cloth
from tpactool.cloth_items import cook_fault
from tpactool.cloth_maps import map_cloth
from tpactool.folders import files_under
from tpactool.formats.clip import ClipRecord
from tpactool.formats.cloth import ClothCook, ClothMap
from tpactool.formats.master import MasterRecord
from tpactool.formats.metamesh import MetameshRecord
from tpactool.formats.vertex_stream import VertexStream
from tpactool.geometry import to_edit_data
from tpactool.index import AssetIndex
from tpactool.meshes import mesh_part, read_stored
from tpactool.package import package_chunks, read_package
from tpactool.reshape import reshaped_metamesh
from tpactool.skeletons import read_skeleton
from tpactool.vertex_data import vertex_stream

pytestmark = needs_data
CORPUS = DATA / "corpus"


@cache
def corpus(kind):
    index = AssetIndex.of_packages(files_under(CORPUS, ".tpac"))
    return [index.load(entry) for entry in index.entries if entry.kind == kind]


@cache
def cooked_meshes():
    return [
        (stored, VertexStream.of(item, stored.record.guid))
        for item in corpus(kinds.METAMESH)
        for stored in read_stored(item)
        if item.segment(kinds.VERTEX_STREAM, stored.record.guid)
    ]


def test_every_package_and_cache_is_written_back_byte_for_byte():
    packages, caches = files_under(CORPUS, ".tpac"), files_under(CORPUS, ".rdc")
    assert packages and caches
    assert [p for p in packages if b"".join(package_chunks(read_package(p))) != p.read_bytes()] == []
    assert [p for p in caches if b"".join(cache_chunks(read_cache(p))) != p.read_bytes()] == []


def test_our_vertex_streams_are_the_kits():
    allowed = {"half_positions": 1e-6, "q_tangents": 1, "weights": 2}
    for stored, kit in cooked_meshes():
        ours = vertex_stream(stored.data)
        framed = np.abs(dot(kit.normals, kit.tangents[:, :3])) < 1e-3
        for name in (field.name for field in fields(kit)[1:]):
            difference = np.abs(getattr(ours, name).astype(float) - getattr(kit, name))
            assert difference[framed if name == "q_tangents" else slice(None)].max(initial=0) <= allowed.get(name, 0), (
                name
            )
        four = kit.bones[:, 3] > 0
        assert (ours.weights[four] == kit.weights[four]).all()
        assert sorted(ours.indices.reshape(-1, 3).tolist()) == sorted(kit.indices.reshape(-1, 3).tolist())


def test_our_tangents_are_the_kits():
    cosines = []
    for stored, kit in cooked_meshes():
        ours = vertex_stream(to_edit_data(mesh_part(stored).mesh)).tangents
        framed = np.abs(dot(kit.normals, kit.tangents[:, :3])) < 1e-3
        cosines.append((dot(ours[:, :3], kit.tangents[:, :3]) * (ours[:, 3] == kit.tangents[:, 3]))[framed])
    assert (np.concatenate(cosines) > np.cos(np.radians(0.05))).mean() > 0.999


def test_reshaping_to_the_same_shape_keeps_the_kits_arrays():
    item = next(item for item in corpus(kinds.METAMESH) if item.path.name == "England_Inf_Armour_geo.tpac")
    copy = reshaped_metamesh(item, "m", "copy", lambda part: part.mesh, 28)
    ours, kit = VertexStream.of(copy), VertexStream.of(item)
    for name in ("positions", "uvs", "second_uvs", "colours", "bones"):
        assert np.array_equal(getattr(ours, name), getattr(kit, name))


def test_clips_decode_to_their_masters_and_encode_closer():
    masters = {item.guid: item for item in corpus(kinds.MASTER)}
    skeletons = {kinds.HUMAN_SKELETON: HUMAN} | {item.guid: read_skeleton(item) for item in corpus(kinds.SKELETON)}
    assert len(corpus(kinds.CLIP)) == 10
    for item in corpus(kinds.CLIP):
        record = ClipRecord.of(item)
        master = masters[record.master]
        skeleton = skeletons[MasterRecord.of(master).skeleton]
        whole, frames = read_master(master, skeleton), slice(int(record.start), int(record.end) + 1)
        for source, limit in ((item, 0.8), (clip_item("m", "again", record, master, whole, skeleton), 0.02)):
            clip = read_clip(source, skeleton)
            assert degrees_between(clip.rotations, whole.rotations[frames]).max() < limit
            assert np.allclose(clip.origins, whole.origins[frames], atol=2e-5)


def test_the_human_masters_keep_a_toe_on_the_ground():
    toes = [clip.poses(HUMAN).positions[1:, HUMAN.indices(["l_toe0", "r_toe0"]), 2] for clip in human_masters()]
    lower = np.concatenate(toes).min(axis=1)
    assert len(lower) == 307
    assert np.abs(lower).max() < 0.03


@cache
def kit_cloth(kind):
    return [(i, s) for i in corpus(kinds.METAMESH) for s in read_stored(i) if i.segment(kind, s.record.guid)]


def test_our_cooks_have_the_kits_particles_pins_and_lengths():
    for item, stored in kit_cloth(kinds.CLOTH_COOK):
        kit, ours = ClothCook.of(item, stored.record.guid), cook_cloth(stored.data, item.name)
        assert not cook_fault(kit, stored.record, stored.data)
        assert (ours.particle_count, ours.first_moving) == (kit.particle_count, kit.first_moving)
        assert np.allclose(ours.freedom[ours.vertex_particles], kit.freedom[kit.vertex_particles])
        theirs = np.zeros(kit.particle_count, int)
        theirs[ours.vertex_particles] = kit.vertex_particles
        lengths = dict(zip(map(frozenset, kit.pairs.tolist()), kit.rest_lengths, strict=True))
        pairs = zip(map(frozenset, theirs[ours.pairs].tolist()), ours.rest_lengths, strict=True)
        gaps = [abs(lengths[pair] - rest) for pair, rest in pairs if pair in lengths]
        assert len(gaps) > ours.constraint_count / 2 and max(gaps) < 1e-4


def test_the_kits_maps_and_ours_give_the_drawn_vertices():
    proxies = {item.guid: item for item in corpus(kinds.METAMESH)}
    for item, stored in kit_cloth(kinds.CLOTH_MAP):
        proxy = next(read_stored(proxies[MetameshRecord.of(item).cloth_mesh])).data
        cook, drawn = cook_cloth(proxy, item.name), mesh_part(stored).mesh.positions
        for cloth_map in (ClothMap.of(item), map_cloth(stored.data, proxy, cook)):
            gaps = np.linalg.norm(mapped_positions(cloth_map, cook) - drawn, axis=1)
            # A cook's normals have 10 or 11 bits, and a pinned vertex may be a metre from the proxy.
            assert gaps[stored.data.vertices["colour"][:, 3] > 0].max() < 5e-4 and gaps.max() < 5e-3
