"""Our reading against other programs' results: exported OBJ files, the Kit's packages, and Blender."""

import re
import subprocess

import numpy as np
import pytest
import xxhash
from numpy.testing import assert_allclose
from scipy.spatial import KDTree

from rig.body import Body
from rig.formats.fbx.curves import CurveReader, evaluate
from rig.formats.fbx.deformers import channels_of, shape_offsets
from rig.formats.fbx.document import FbxDocument
from rig.formats.files import read_model, read_scene, write_model
from rig.mesh import weight_table
from rig.rotations import degrees_between, nearest_rotation, to_quaternion
from rig.skinning import posed
from tests.rig.formats.builders import full_body, random_clip
from tests.support.real_data import BLENDER_PYTHON, DATA, needs_blender, needs_data, rig_file
from tpactool import kinds
from tpactool.formats.edit_data import EditData
from tpactool.formats.metamesh import MetameshRecord
from tpactool.formats.source import FbxSettings, SourceRecord
from tpactool.package import read_package

pytestmark = needs_data

FEATURES = DATA / "rigs" / "ufbx+ufbx"
SOURCES = {re.sub(r"_7\d00_.*", "", path.name): path for path in sorted(FEATURES.glob("*_7?00_*.fbx"))}
RESULTS = sorted(path.stem for path in FEATURES.glob("*.obj") if "_bind" not in path.stem)
# How each OBJ was made, where it differs from the rest.
OBJ_AXES = {
    "blender_340_y_up": [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
    "blender_340_z_up": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
}
FIRST_FRAMES = {"spin": 20, "deform": 40}
ROUNDED = {"maya_advanced_skinned_pivot": 1e-3, "maya_poses": 1e-3, "max_transformed_skin": 1e-4}


def obj_points(name):
    lines = (FEATURES / f"{name}.obj").read_text().splitlines()
    return np.array([line.split()[1:4] for line in lines if line.startswith("v ")], float)


def gap(ours, theirs):
    """The furthest that a point of either set is from the other, as a share of the size."""
    return max(KDTree(a).query(b)[0].max() for a, b in ((ours, theirs), (theirs, ours))) / np.ptp(theirs, axis=0).max()


def deformed(scene, worlds):
    """The scene's points under these node matrices, which may scale as a clip can't."""
    for shape in scene.shapes:
        for mesh in shape.meshes:
            points = mesh.positions + sum(v * m.offsets for v, m in zip(shape.morph_values, mesh.morphs, strict=True))
            matrices = worlds[shape.node]
            if shape.skin:
                totals = mesh.weights.sum(axis=1)[:, None, None]
                joints = worlds[shape.skin.joints] @ shape.skin.inverse_binds
                blended = np.einsum("vi,vijk->vjk", mesh.weights, joints[mesh.bones])
                matrices = np.where(totals > 0, blended / np.maximum(totals, 1e-12), matrices)
            yield (matrices[..., :3, :3] @ points[..., None])[..., 0] + matrices[..., :3, 3]


def shaped(path, seconds):
    """The one mesh's points with its shape keys' curves played, which a clip does not hold either."""
    document = FbxDocument(path.read_bytes())
    geometry = next(item for item in document.all("Geometry") if item.subtype == "Mesh")
    points = geometry.fields.floats("Vertices").reshape(-1, 3).copy()
    for channel in channels_of(document, geometry):
        curve = document.slots(document.slots(channel.id)["DeformPercent"].id)["d|DeformPercent"]
        percent = evaluate([CurveReader(document.ticks_per_second).read(curve.record)], np.array([seconds]))[0, 0]
        shapes = document.sources(channel.id, "Geometry", "Shape")
        stops = channel.fields.floats("FullWeights") if len(shapes) > 1 else [100]
        offsets = [shape_offsets(document, channel, shape, "Vertices", 0 * points) for shape in shapes]
        stops, offsets = zip(
            *sorted([(0, 0), *zip(stops, offsets, strict=True)], key=lambda pair: pair[0]), strict=True
        )
        n = np.clip(np.searchsorted(stops, percent), 1, len(shapes))
        points += offsets[n - 1] + (percent - stops[n - 1]) / (stops[n] - stops[n - 1]) * (offsets[n] - offsets[n - 1])
    return points


@pytest.mark.parametrize("result", RESULTS)
def test_feature_files_match_their_obj(result):
    source = max((name for name in SOURCES if result.startswith(name)), key=len)
    take, frame = re.fullmatch(r"(?:_([a-z]+))?(?:_(\d+))?", result[len(source) :]).groups()
    scene, expected = read_scene(SOURCES[source]), obj_points(result) @ np.array(OBJ_AXES.get(source, np.eye(3)))
    if source.startswith("blender"):
        expected /= np.abs(scene.to_engine).max()
    if frame is None:
        points = np.vstack(list(deformed(scene, scene.worlds)))
    elif scene.shapes[0].morph_values:
        matrix = scene.worlds[scene.shapes[0].node]
        points = shaped(SOURCES[source], int(frame) / 24) @ matrix[:3, :3].T + matrix[:3, 3]
    else:
        seconds = (int(frame) + (FIRST_FRAMES.get(take, 0) if "maya" in source else 0)) / (
            30 if "max" in source else 24
        )
        motion = next(one for one in scene.motions if (take or "") in one.name.lower())
        worlds = motion.keys().worlds(np.array([seconds]))[0]
        points = np.vstack(list(deformed(scene, worlds)))
        if source == "maya_transformed_skin":  # Maya moves a skin again when its own node moves after binding.
            again = worlds[scene.shapes[0].node] @ np.linalg.inv(scene.shapes[0].skin.spaces[0])
            points = points @ again[:3, :3].T + again[:3, 3]
    if source == "blender_340_z_up":  # Its OBJ has the cube and not the cone.
        points = points[: len(scene.shapes[0].meshes[0].positions)]
    assert gap(points, expected) < ROUNDED.get(source, 1e-5)


@pytest.mark.parametrize(
    ("source", "result", "take", "frame"),
    [
        ("blender_279_sausage", "wiggle_20", "Wiggle", -1),
        ("max_transformed_skin", "15", "Take 001", 15),
        ("maya_kenney_character", "4", "Take 001", 5),
    ],
)
def test_a_body_posed_by_its_clip_matches_the_obj(source, result, take, frame):
    model = read_model(SOURCES[source])
    clip = next(one for one in model.takes if one.name == take or len(model.takes) == 1).load()
    to_engine = read_scene(SOURCES[source]).to_engine
    expected = obj_points(f"{source}_{result}") @ (np.sign(to_engine) if "blender" in source else to_engine).T
    assert gap(posed(model.body, clip.poses(model.body.skeleton)[frame]).positions, expected) < 1e-4
    assert gap(model.body.positions, expected) > 1e-2


def test_meshes_bound_in_two_poses_rest_in_one_of_them():
    path = SOURCES["maya_poses"]
    assert gap(read_model(path).body.positions, obj_points("maya_poses_bind2") @ read_scene(path).to_engine.T) < 1e-3


def kit_imports():
    """Each source file with the meshes that the Kit made from it, and the metres in their unit."""
    corpus = DATA / "corpus"
    sources = {xxhash.xxh64_intdigest(path.read_bytes()): path for path in corpus.rglob("*.[fF][bB][xX]")}
    for package in sorted(corpus.rglob("*_geo.tpac")):
        items = read_package(package).items
        for item in (item for item in items if item.kind == kinds.SOURCE):
            metameshes = [one for one in items if one.kind == kinds.METAMESH]
            if metameshes and (path := sources.get(SourceRecord.of(item).file_hash)):
                meshes = [EditData.of(one, mesh.guid) for one in metameshes for mesh in MetameshRecord.of(one).meshes]
                yield path, meshes, {"m": 1, "cm": 0.01}[FbxSettings.of(item).unit]


def test_the_corpus_reads_as_the_kit_read_it():
    checked = 0
    for path, meshes, metres in kit_imports():
        body = read_model(path).body
        tree = KDTree(body.positions)
        for mesh in meshes:
            points = mesh.positions[:, :3] * metres
            assert tree.query(points)[0].max() < 1e-5, path.name
            if len(mesh.skin):
                weights = weight_table(mesh.skin["bones"].astype(int), mesh.skin["weights"], len(body.skeleton))
                close = KDTree(points).sparse_distance_matrix(tree, 1e-5, output_type="ndarray")
                errors = np.ones(len(points))
                np.minimum.at(errors, close["i"], np.abs(weights[close["i"]] - body.weights[close["j"]]).max(axis=1))
                assert errors.max() < 1e-5, path.name
        checked += 1
    assert checked >= 30


def test_one_body_reads_the_same_from_fbx_and_gltf():
    fbx, gltf = (read_model(rig_file(name)) for name in ("Orc.fbx", "Orc.gltf"))
    assert gap(fbx.body.positions, gltf.body.positions) < 1e-5
    walks = (next(t for t in m.takes if t.name == "Walk").load().poses(m.body.skeleton) for m in (fbx, gltf))
    shared = fbx.body.skeleton.indices(gltf.body.skeleton.names)
    assert_allclose(next(walks).positions[:, shared], next(walks).positions, atol=0.01)


@needs_blender
@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_blender_reads_what_we_write(tmp_path, suffix):
    body = full_body()
    body, path = Body(body.skeleton, body.meshes[:3]), tmp_path / f"model{suffix}"
    skeleton, clip = body.skeleton, random_clip(body.skeleton)
    write_model(path, body, [clip])
    script = DATA.parent / "blender" / "blender_dump.py"
    subprocess.run([BLENDER_PYTHON, script, path, tmp_path / "dump.npz"], check=True, capture_output=True)
    dump, turn = np.load(tmp_path / "dump.npz"), np.diag([-1.0, -1, 1])

    assert tuple(dump["bone_names"]) == skeleton.names
    for theirs, ours in ((dump["bone_rest"], skeleton.rest), (dump["action0_world"], clip.poses(skeleton))):
        axes = nearest_rotation(turn @ theirs[..., :3, :3])
        assert degrees_between(to_quaternion(axes), to_quaternion(ours.axes)).max() < 0.01
        assert_allclose(theirs[..., :3, 3] @ turn, ours.positions, atol=1e-5)
    skin, hat = (f"mesh{list(dump['mesh_names']).index(name)}_" for name in ("body", "hat"))
    distances, nearest = KDTree(np.vstack([dump[skin + "vertices"], dump[hat + "vertices"]]) @ turn).query(
        body.positions
    )
    assert distances.max() < 1e-5
    assert_allclose(
        dump[skin + "weights"][nearest[:12]], body.weights[:12, skeleton.indices(dump[skin + "groups"])], atol=1e-5
    )
    assert list(dump[skin + "key_names"]) == ["smile", "still", "wart"] and not dump[skin + "key_values"].any()
