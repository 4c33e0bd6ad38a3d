"""Small bodies, and small files written without the project's writers."""

import base64
import io
import json
from dataclasses import replace

import numpy as np
from PIL import Image

from rig.arrays import unit
from rig.body import Body
from rig.clip import Clip
from rig.formats.files import read_model
from rig.mesh import Material, Mesh, Morph, Texture
from rig.skeleton import Skeleton

TRIANGLE = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])
BVH = """HIERARCHY
ROOT Hips {
  OFFSET 0 10 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left Arm
  {
    OFFSET 0 150 0
    CHANNELS 3 Xrotation Zrotation Yrotation
    End Site { OFFSET 50 0 0 }
  }
}
MOTION
Frames: 2
Frame Time: 0.066667
0 90 0 0 0 0 0 0 0
0 90 20 0 0 0 90 90 0
"""


def engine(points):
    """Y-up points in engine space."""
    return np.asarray(points, float)[..., [0, 2, 1]] * (-1, 1, 1)


def image(colour="red", kind="PNG"):
    data = io.BytesIO()
    Image.new("RGB", (2, 2), colour).save(data, kind)
    return data.getvalue()


def read_bytes(folder, data, name="model.fbx"):
    path = folder / name
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return read_model(path)


def full_body():
    """A body that uses everything the types hold."""
    random = np.random.default_rng(1)
    names = ("hips", "spine", "têtê 頭", "arm", "leg", "foot")
    skeleton = Skeleton(
        names, np.array([-1, 0, 1, 1, 0, 4]), unit(random.normal(size=(6, 4))), random.normal(size=(6, 3))
    )
    maps = (Texture(colour, image(colour)) for colour in ("red", "blue", "green", "white"))
    skin = Material("skin", (0.5, 0.25, 0.125, 0.75), 0.25, 0.5, *maps, "mask", 0.25, two_sided=True)

    def mesh(name, material, influences):
        weights = random.random((6, influences))
        return Mesh(
            name,
            random.normal(size=(6, 3)),
            unit(random.normal(size=(6, 3))),
            random.random((6, 2)),
            np.array([[0, 1, 2], [2, 1, 3], [3, 4, 5]]),
            random.random((6, 6)).argsort(axis=1)[:, :influences],
            weights / weights.sum(axis=1, keepdims=True),
            material,
        )

    def dressed(one):
        sparse = np.zeros((6, 3))
        sparse[4] = (0.1, 0.2, 0.3)
        turned = unit(random.normal(size=(6, 3))) - one.normals
        morphs = (Morph("smile", random.normal(size=(6, 3)), turned), Morph("still", 0 * sparse), Morph("wart", sparse))
        return replace(one, colours=random.random((6, 4)), morphs=morphs)

    cloth = Material("cloth", roughness=0.75, alpha="blend")
    hat = replace(mesh("hat", cloth, 1), bones=np.full((6, 1), 2), parented=True)
    return Body(
        skeleton, (dressed(mesh("body", skin, 5)), dressed(mesh("body", cloth, 2)), hat, mesh("rock", cloth, 0))
    )


def random_clip(skeleton, name="walk", frames=7):
    random = np.random.default_rng(frames)
    rotations = unit(random.normal(size=(frames, len(skeleton), 4)))
    clip = Clip.from_root_motion(name, skeleton, rotations, random.normal(size=(frames, 3)))
    clip.origins[:, -1] += random.normal(size=(frames, 3))
    return clip


class Gltf:
    """A glTF document to build by hand."""

    def __init__(self, nodes):
        self.root = {"asset": {"version": "2.0"}, "nodes": nodes}
        self.data = b""

    def add(self, kind, item):
        self.root.setdefault(kind, []).append(item)
        return len(self.root[kind]) - 1

    def view(self, data, **more):
        self.data += data
        return self.add(
            "bufferViews", {"buffer": 0, "byteOffset": len(self.data) - len(data), "byteLength": len(data), **more}
        )

    def accessor(self, values, kind="f4", **more):
        values = np.asarray(values, kind).reshape(len(values), -1)
        shape = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[values.shape[1]]
        code = {"f4": 5126, "u1": 5121, "u2": 5123, "i2": 5122}[kind]
        item = {"bufferView": self.view(values.tobytes()), "componentType": code, "count": len(values), "type": shape}
        return self.add("accessors", item | more)

    def mesh(self, node, positions=TRIANGLE, attributes=(), **more):
        primitive = {"attributes": {"POSITION": self.accessor(positions), **dict(attributes)}, **more}
        self.root["nodes"][node]["mesh"] = self.add("meshes", {"primitives": [primitive]})
        return primitive

    def skinned_mesh(self, node, joints, binds, owners=(0, 0, 1), positions=TRIANGLE):
        """`binds` are the joints' matrices in the mesh's space, and each vertex follows one joint."""
        inverse = self.accessor(np.linalg.inv(binds).mT)
        self.root["nodes"][node]["skin"] = self.add("skins", {"joints": joints, "inverseBindMatrices": inverse})
        bones, weights = self.accessor([[one, 0, 0, 0] for one in owners], "u1"), self.accessor([[1, 0, 0, 0]] * 3)
        return self.mesh(node, positions, {"JOINTS_0": bones, "WEIGHTS_0": weights})

    def animate(self, node, path, times, values, interpolation="LINEAR", name="move"):
        sampler = {"input": self.accessor(times), "output": self.accessor(values), "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.add("animations", {"name": name, "samplers": [sampler], "channels": [channel]})

    def read(self, folder):
        buffer = {"byteLength": len(self.data), "uri": "data:;base64," + base64.b64encode(self.data).decode()}
        return read_bytes(folder, json.dumps({"buffers": [buffer]} | self.root), "model.gltf")


def shifted(x=0, y=0, z=0, scale=1):
    matrix = np.diag([scale, scale, scale, 1.0])
    matrix[:3, 3] = x, y, z
    return matrix


def two_bones(**armature):
    """An armature over two joints, 1 and 2 up, with a triangle skinned to them. Its primitive is `.primitive`."""
    gltf = Gltf(
        [
            {"name": "Armature", "children": [1], **armature},
            {"name": "hips", "translation": [0, 1, 0], "children": [2]},
            {"name": "head", "translation": [0, 1, 0]},
            {"name": "body"},
        ]
    )
    gltf.primitive = gltf.skinned_mesh(3, [1, 2], [shifted(y=1), shifted(y=2)])
    return gltf


class Fbx:
    """An ASCII FBX file to build by hand. Y is up and the unit is the metre, unless `settings` says otherwise."""

    def __init__(self, creator="Test", **settings):
        self.creator, self.settings = creator, {"UnitScaleFactor": 100} | settings
        self.objects, self.links = [], []

    def add(self, kind, name, subtype="", to=0, slot=None, properties=(), text="", **arrays):
        number = len(self.objects) + 1
        body = _properties(dict(properties)) + text + _arrays(arrays)
        self.objects.append(f'{kind}: {number}, "{kind}::{name}", "{subtype}" {{\n{body}}}\n')
        self.link(number, to, slot)
        return number

    def link(self, source, target, slot=None):
        self.links.append(f'C: "OP",{source},{target}, "{slot}"\n' if slot else f'C: "OO",{source},{target}\n')

    def node(self, name, subtype="LimbNode", parent=0, at=(0, 0, 0), **properties):
        return self.add("Model", name, subtype, parent, properties={"Lcl Translation": at} | properties)

    def mesh(self, name="body", parent=0, points=TRIANGLE, corners=(0, 1, -3), text="", **properties):
        """Returns the model and its geometry."""
        model = self.node(name, "Mesh", parent, **properties)
        return model, self.add("Geometry", name, "Mesh", model, text=text, Vertices=points, PolygonVertexIndex=corners)

    def skin(self, geometry, weights):
        """`weights` maps each bone, bound at the origin, to the weight of each point."""
        skin = self.add("Deformer", "", "Skin", geometry)
        for bone, shares in weights.items():
            arrays = {
                "Indexes": range(len(shares)),
                "Weights": shares,
                "Transform": np.eye(4),
                "TransformLink": np.eye(4),
            }
            self.link(bone, self.add("Deformer", "", "Cluster", skin, **arrays))

    def texture(self, material, slot, path, content=None, **properties):
        texture = self.add("Texture", "map", "", material, slot, properties, f'FileName: "{path}"\n')
        if content:
            self.add("Video", "map", "Clip", texture, text=f'Content: ,\n"{base64.b64encode(content).decode()}"\n')

    def layer(self, stack, **properties):
        return self.add("AnimationLayer", "", "", stack, properties=properties)

    def curve(self, layer, model, slot, seconds, values, flags=4, tangents=(0, 0, 0, 0), axis="X"):
        group = self.add("AnimationCurveNode", "", "", layer)
        self.link(group, model, slot)
        keys = {"KeyTime": np.multiply(seconds, 46186158000), "KeyValueFloat": values, "KeyAttrFlags": [flags]}
        keys |= {"KeyAttrDataFloat": np.array(tangents, "f4").view("i4"), "KeyAttrRefCount": [len(values)]}
        self.add("AnimationCurve", "", "", group, f"d|{axis}", **keys)

    def text(self):
        return (
            f'; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\nCreator: "{self.creator}"\n}}\n'
            f"GlobalSettings: {{\n{_properties(self.settings)}}}\n"
            f"Objects: {{\n{''.join(self.objects)}}}\nConnections: {{\n{''.join(self.links)}}}\n"
        )

    def read(self, folder):
        return read_bytes(folder, self.text())


def fbx_layer(kind, mapping, name="", **arrays):
    reference = "IndexToDirect" if len(arrays) > 1 else "Direct"
    about = f'Name: "{name}"\nMappingInformationType: "{mapping}"\nReferenceInformationType: "{reference}"\n'
    return f"LayerElement{kind}: 0 {{\n{about}{_arrays(arrays)}}}\n"


def _listed(values):
    return ",".join(map(json.dumps, np.ravel(values).tolist()))


def _arrays(arrays):
    return "".join(f"{name}: *{np.size(values)} {{\na: {_listed(values)}\n}}\n" for name, values in arrays.items())


def _properties(values):
    rows = "".join(f'P: "{name}", "", "", "",{_listed(value)}\n' for name, value in values.items())
    return f"Properties70: {{\n{rows}}}\n"
