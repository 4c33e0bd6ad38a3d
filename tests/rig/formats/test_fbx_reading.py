import io

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from rig.formats.polygons import triangulate
from rig.geometry.surface import face_vectors
from tests.rig.formats.builders import TRIANGLE, Fbx, engine, fbx_layer, image, read_bytes, shifted

MOVE, TURN, SCALE = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"


def near(actual, expected):
    assert_allclose(actual, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"UnitScaleFactor": 1}, (-0.01, 0.03, 0.02)),
        ({"UnitScaleFactor": 2.54, "UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1}, (0.0254, 0.0508, 0.0762)),
        ({"CoordAxisSign": -1}, (1, 3, 2)),
    ],
)
def test_axes_and_units(tmp_path, settings, expected):
    fbx = Fbx(**settings)
    fbx.mesh(at=(1, 2, 3), text=fbx_layer("Normal", "AllSame", Normals=[0, 0, 1]))
    (mesh,) = fbx.read(tmp_path).body.meshes
    near(mesh.positions[0], expected)
    assert face_vectors(mesh.positions, mesh.triangles)[0] @ mesh.normals[0] > 0


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({TURN: (90, 0, 90)}, (0, 1, 0)),
        ({TURN: (90, 0, 90), "RotationOrder": 5, "RotationActive": 1}, (0, 0, 1)),
        ({TURN: (90, 0, 90), "RotationOrder": 5, "PreRotation": (0, 0, 90)}, (0, 1, 0)),
        ({"PreRotation": (90, 0, 0), "PostRotation": (0, 0, 90), "RotationActive": 1}, (0, 0, -1)),
        ({TURN: (0, 0, 90), "RotationPivot": (2, 0, 0), "RotationOffset": (0, 0, 1)}, (2, -1, 1)),
        ({SCALE: (3, 3, 3), "ScalingPivot": (2, 0, 0), "ScalingOffset": (0, 1, 0)}, (-1, 1, 0)),
        ({TURN: (0, 0, 90), "GeometricTranslation": (1, 0, 0), "GeometricScaling": (2, 2, 2)}, (0, 3, 0)),
    ],
)
def test_the_transform_formula(tmp_path, properties, expected):
    fbx = Fbx()
    fbx.mesh(**properties)
    near(fbx.read(tmp_path).body.positions[1], engine(expected))


@pytest.mark.parametrize(("inherit", "height"), [(0, 2), (1, 3), (2, 1)])
def test_ways_of_inheriting_scale(tmp_path, inherit, height):
    fbx = Fbx()
    fbx.mesh(parent=fbx.node("top", "Null", **{SCALE: (2, 3, 1)}), InheritType=inherit, **{TURN: (0, 0, 90)})
    near(fbx.read(tmp_path).body.positions[1], (0, 0, height))


def test_seams_split_vertices_and_materials_split_meshes(tmp_path):
    fbx = Fbx()
    uvs = fbx_layer("UV", "ByPolygonVertex", UV=[0, 0, 1, 0.25], UVIndex=[0, 0, 0, 0, 0, 1, 0, 0, 0])
    others = fbx_layer("Material", "ByPolygon", Materials=[1, 1, 0]) + fbx_layer("Color", "AllSame", Colors=[0.5] * 4)
    points = [*TRIANGLE, (1, 1, 0), (9, 9, 9)]
    model, _ = fbx.mesh(points=points, corners=[0, 1, -3, 1, 3, -3, 0, 1, -4], text=uvs + others)
    for name in ("a", "b"):
        fbx.add("Material", name, to=model)
    a, b = fbx.read(tmp_path).body.meshes
    assert [(m.name, m.material.name, len(m.positions)) for m in (a, b)] == [("body", "a", 3), ("body", "b", 5)]
    near(b.uvs[b.triangles[1]], [[0, 1], [0, 1], [1, 0.75]])
    near(a.colours[0], [0.21404] * 3 + [0.5])


@pytest.mark.parametrize("start", range(8))
@pytest.mark.parametrize(
    ("outline", "area"),
    [([(0, 0), (2, 1), (0, 2), (1, 1)], 1), ([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], 7)],
)
def test_concave_polygons_are_covered_exactly(outline, area, start):
    points = np.column_stack([np.roll(outline, start, axis=0), np.zeros(len(outline))])
    triangles, _ = triangulate(points, np.arange(len(points)), np.array([len(points) - 1]))
    areas = face_vectors(points, triangles)[:, 2]
    assert areas.min() >= 0 and areas.sum() == pytest.approx(area)


@pytest.mark.parametrize(
    ("armature", "expected"),
    [
        ("Armature", [[0.25, 0.75, 0, 0, 0], [0.3, 0.2, 0.15, 0.3, 0.05], [0, 0, 0, 0, 0]]),
        ("human_skeleton_notused", [[0.7, 0.3, 0, 0, 0], [0.45, 0.2, 0, 0.3, 0.05], [1, 0, 0, 0, 0]]),
    ],
)
def test_weights_are_normalised_unless_the_file_is_made_for_the_kit(tmp_path, armature, expected):
    fbx = Fbx()
    top = fbx.node(armature, "Null")
    shares = ([0.1, 0.3], [0.3, 0.2], [0, 0.15], [0, 0.3], [0, 0.05])
    fbx.skin(fbx.mesh()[1], {fbx.node(f"bone{n}", parent=top): share for n, share in enumerate(shares)})
    model = fbx.read(tmp_path)
    near(model.body.weights, expected)
    assert bool(model.notes) == (armature != "Armature")


def test_a_bind_pose_places_bones_that_have_no_skin(tmp_path):
    fbx = Fbx()
    hips = fbx.node("hips")
    arm = fbx.node("arm", parent=hips, at=(1, 0, 0))
    rows = (
        f"PoseNode: {{\nNode: {bone}\nMatrix: *16 {{\na: {','.join(map(str, matrix.T.ravel()))}\n}}\n}}\n"
        for bone, matrix in ((hips, np.eye(4)), (arm, shifted(y=2)))
    )
    fbx.add("Pose", "", "BindPose", text="".join(rows))
    near(fbx.read(tmp_path).body.skeleton.position("arm"), (0, 0, 2))


def test_hidden_meshes_and_lower_details_are_left_out_with_a_note(tmp_path):
    fbx = Fbx()
    hips, group = fbx.node("hips"), fbx.node("lods", "LodGroup")
    fbx.node("lens", "Camera", hips)
    fbx.mesh("widget", hips, Visibility=0)
    for name in ("near", "far"):
        fbx.skin(fbx.mesh(name, group)[1], {hips: [1, 1, 1]})
    model = fbx.read(tmp_path)
    assert model.body.skeleton.names == ("hips",) and [mesh.name for mesh in model.body.meshes] == ["near"]
    assert '"widget" and "far"' in model.notes[0]


def test_the_last_of_in_between_shapes_is_the_key(tmp_path):
    fbx = Fbx()
    channel = fbx.add(
        "Deformer", "face.grin", "BlendShapeChannel", fbx.add("Deformer", "", "BlendShape", fbx.mesh()[1])
    )
    for name, rise in (("half", 1), ("grin", 3)):
        fbx.add("Geometry", name, "Shape", channel, Indexes=[1], Vertices=[0, rise, 0])
    (morph,) = fbx.read(tmp_path).body.meshes[0].morphs
    assert morph.name == "grin"
    near(morph.offsets[:, 2], [0, 3, 0])


def animated(**stack):
    fbx = Fbx()
    return fbx, fbx.node("hips", at=(0, 1, 0)), fbx.add("AnimationStack", "Walk", properties=stack)


WEIGHTS = np.array([9999 | 9999 << 16], "u4").view("f4")[0]


@pytest.mark.parametrize(
    ("flags", "tangents", "expected"),
    [
        (0x2, (0, 0, 0, 0), 0),
        (0x102, (0, 0, 0, 0), 4),
        (0x4, (0, 0, 0, 0), 1),
        (0x408, (2, 0, 0, 0), 4 * 0.15625 + 2 * 2 * 0.140625),
        (0x6108, (0, 0, 0, 0), 4 * 0.15625),
        (0x2108, (0, 0, 0, 0), 1),
        (0x3000408, (0, 0, WEIGHTS, 0), 4 * (3 * 0.10315**2 - 2 * 0.10315**3)),
    ],
)
def test_kinds_of_key(tmp_path, flags, tangents, expected):
    fbx, hips, stack = animated()
    fbx.curve(fbx.layer(stack), hips, MOVE, [1, 3], [0, 4], flags, tangents)
    near(fbx.read(tmp_path).takes[0].load().origins[[0, 15, 60], 0], [[0, 0, 1], [-expected, 0, 1], [-4, 0, 1]])


def test_a_take_is_its_part_of_the_curve_and_the_empty_default_take_is_dropped(tmp_path):
    fbx, hips, stack = animated(LocalStart=46186158000, LocalStop=2 * 46186158000)
    fbx.curve(fbx.layer(stack), hips, MOVE, [0, 4], [0, 4])
    fbx.layer(fbx.add("AnimationStack", "Take 001"))
    (take,) = fbx.read(tmp_path).takes
    near(take.load().origins[:, 0, 0], np.linspace(-1, -2, 31))


@pytest.mark.parametrize(
    ("layer", "x", "turn"), [({}, 5, 90), ({"Weight": 50}, 3, 60), ({"BlendMode": 1}, 4, 60), ({"Mute": 1}, 1, 30)]
)
def test_animation_layers(tmp_path, layer, x, turn):
    fbx, hips, stack = animated()
    fbx.node("tip", parent=hips, at=(1, 0, 0))
    for one, move, degrees in ((fbx.layer(stack), 1, 30), (fbx.layer(stack, **layer), 4, 60)):
        fbx.curve(one, hips, MOVE, [0], [move])
        fbx.curve(one, hips, TURN, [0], [degrees], axis="Z")
    model = fbx.read(tmp_path)
    tip = model.takes[0].load().poses(model.body.skeleton).positions[0, 1]
    near(tip, engine([x + np.cos(np.radians(turn)), 1 + np.sin(np.radians(turn)), 0]))


def test_maps_are_embedded_placed_and_joined(tmp_path):
    fbx = Fbx("Blender")
    uvs = fbx_layer("UV", "AllSame", "light", UV=[0, 0]) + fbx_layer("UV", "AllSame", "paint", UV=[0.25, 0.25])
    material = fbx.add("Material", "skin", to=fbx.mesh(text=uvs)[0], properties={"DiffuseColor": (0, 0, 0)})
    placing = {"UVSet": "paint", "Scaling": (2, 1, 1)}
    fbx.texture(material, "DiffuseColor", r"D:\art\hide.png", image(), **placing)
    fbx.texture(material, "Bump", "hide_normal.png", image("blue"), **placing)
    fbx.texture(material, "ShininessExponent", "hide_gloss.png", image((55, 55, 55)), **placing)
    fbx.texture(material, "ReflectionFactor", "hide_metal.png", image((9, 9, 9)), **placing)
    (mesh,) = fbx.read(tmp_path).body.meshes
    skin = mesh.material
    assert (skin.colour, skin.colour_map.name, skin.normal_map.data) == ((1, 1, 1, 1), "hide", image("blue"))
    assert Image.open(io.BytesIO(skin.metallic_roughness_map.data)).getpixel((0, 0)) == (255, 200, 9)
    near(mesh.uvs[0], (0.5, 0.75))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_as_windows_saves_it(tmp_path, encoding):
    fbx = Fbx()
    fbx.mesh("тело &quot;1;{}&quot;", text=fbx_layer("Normal", "AllSame", Normals=[7, 7, 7]))
    text = fbx.text().replace("7,7,7", "-1.#IND,1.#QNAN,\n-nan(ind)").replace("\n", "\r\n")
    (mesh,) = read_bytes(tmp_path, text.encode(encoding), "MODEL.FBX").body.meshes
    assert mesh.name == 'тело "1;{}"'
    near(mesh.normals, [[0, 1, 0]] * 3)


@pytest.mark.parametrize("has_colour_map", [True, False])
def test_a_separate_opacity_map_cuts_hair_out(tmp_path, has_colour_map):
    fbx = Fbx()
    material = fbx.add("Material", "hair", to=fbx.mesh()[0], properties={"DiffuseColor": (1, 0, 0)})
    if has_colour_map:
        fbx.texture(material, "DiffuseColor", "hair.png", image("red"))
    fbx.texture(material, "TransparentColor", "hair_opacity.png", image((40, 40, 40)))
    hair = fbx.read(tmp_path).body.meshes[0].material
    assert (hair.alpha, hair.two_sided) == ("mask", True)
    near(np.asarray(Image.open(io.BytesIO(hair.colour_map.data)))[0, 0] * hair.colour, (255, 0, 0, 40))
