"""Write a body and its clips as binary FBX.

The file is Y up and in metres, with no scale on any node, so the Modding Kit's import gives back engine space.
"""

from collections.abc import Sequence

import numpy as np

from rig import Body, Clip, Skeleton, joined
from rig.arrays import Floats
from rig.formats.euler import euler_angles, euler_keys
from rig.formats.fbx.binary_writer import (
    CREATION_TIME,
    FILE_ID,
    ROOT,
    VERSION,
    Encoded,
    Node,
    Objects,
    array,
    column,
    encode_file,
    id_column,
    long,
    node,
    nodes,
    setting,
    settings,
)
from rig.formats.fbx.material_writer import MaterialWriter
from rig.formats.fbx.mesh_writer import GeometryWriter
from rig.formats.fbx.motion import AXES
from rig.formats.fbx.records import TICKS_PER_SECOND
from rig.formats.fbx.transforms import ROTATION, TRANSLATION
from rig.formats.objects import GENERATOR, MeshObject, bone_matrices, mesh_objects, travelling_bones, y_up_keys
from rig.formats.scene import Y_UP_TO_ENGINE, affine, invert

_LINEAR_KEY = 0x6104
_DEFAULT_TANGENTS = np.array([0, 0, 0x0D050D05, 0], "<u4").view("<f4")
_AXES = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0, "OriginalUpAxis": 1}
_THIRTY_FPS = 6


def _last_tick(clip: Clip) -> int:
    return round(clip.seconds * TICKS_PER_SECOND)


def _add_take(
    objects: Objects, clip: Clip, skeleton: Skeleton, bones: Sequence[Encoded], travelling: list[int]
) -> Node:
    """Add a clip's curves, with a linear key on every frame. Returns its entry for the list of takes."""
    span = long(0), long(_last_tick(clip))
    ends = (
        setting(f"{kind}{end}", "KTime", tick)
        for kind in ("Local", "Reference")
        for end, tick in zip(("Start", "Stop"), span, strict=True)
    )
    stack = objects.add("AnimationStack", clip.name, "AnimStack", "", [settings(*ends)])
    layer = objects.add("AnimationLayer", "BaseLayer", "AnimLayer", "")
    objects.connect(layer, stack)

    timing = nodes(KeyVer=4008, KeyTime=array("l", np.rint(np.arange(len(clip)) * (TICKS_PER_SECOND / clip.fps))))
    attributes = nodes(
        KeyAttrFlags=array("i", np.array([_LINEAR_KEY])),
        KeyAttrDataFloat=array("f", _DEFAULT_TANGENTS),
        KeyAttrRefCount=array("i", np.array([len(clip)])),
    )
    rotations, origins = y_up_keys(skeleton, clip.rotations, clip.origins)
    bone_ids = np.frombuffer(b"".join(bones), np.uint8).reshape(len(bones), -1)
    vectors = (
        ("T", TRANSLATION, origins, travelling),
        ("R", ROTATION, euler_keys(rotations), list(range(len(bones)))),
    )
    for label, slot, keys, keyed in vectors:
        tracks = keys[:, keyed].transpose(1, 2, 0).astype("<f4")  # (bones, 3, frames)
        firsts = tracks[..., 0].astype("<f8")
        defaults = (setting(axis, "Number", column(0.0, firsts[:, n]), flags="A") for n, axis in enumerate(AXES))
        groups = objects.add_many(len(tracks), "AnimationCurveNode", label, "AnimCurveNode", [settings(*defaults)])
        values = node("KeyValueFloat", column(array("f", tracks[0, 0]), tracks.reshape(-1, len(clip))))
        children = [node("Default", column(0.0, firsts.ravel())), *timing, values, *attributes]
        curves = objects.add_many(firsts.size, "AnimationCurve", "", "AnimCurve", children)
        objects.connect(id_column(groups), layer)
        objects.connect(id_column(groups), column(bones[0], bone_ids[keyed]), slot)
        axes = column(AXES[0], np.tile(np.array(AXES, bytes), len(groups)))
        objects.connect(id_column(curves), id_column(np.repeat(groups, 3)), axes)
    listing = [node("FileName", f"{clip.name}.tak"), node("LocalTime", *span), node("ReferenceTime", *span)]
    return node("Take", clip.name, children=listing)


def encode_fbx(body: Body, clips: Sequence[Clip], armature: str) -> bytes:
    scene = _Scene(body.skeleton, armature)
    for one in mesh_objects(body):
        scene.add_object(one)
    scene.add_bind_pose()
    objects = scene.objects
    clips = clips if scene.bones else ()
    travelling = travelling_bones(clips, body.skeleton)
    takes = [_add_take(objects, clip, body.skeleton, scene.bones, travelling) for clip in clips]
    current = clips[0].name if clips else ""
    return encode_file(
        [
            *_header(),
            _global_settings(max(map(_last_tick, clips), default=0)),
            _documents(current),
            node("References"),
            _definitions({"GlobalSettings": 1, **objects.counts}),
            node("Objects", children=objects.records),
            node("Connections", children=objects.connections),
            node("Takes", children=[node("Current", current), *takes]),
        ]
    )


class _Scene:
    def __init__(self, skeleton: Skeleton, armature: str) -> None:
        self.objects = Objects()
        self.bones: list[Encoded] = []
        self._skeleton = skeleton
        self._materials = MaterialWriter(self.objects)
        self._worlds = affine(Y_UP_TO_ENGINE) @ bone_matrices(skeleton)
        self._bind_pose: list[Node] = []
        if len(skeleton):
            self._add_bones(armature)

    def _add_model(self, name: str, subtype: str, parent: Encoded, world: Floats, *placing: Node) -> Encoded:
        values = settings(setting("InheritType", "enum", 1), setting("DefaultAttributeIndex", "int", 0), *placing)
        children = [node("Version", 232), values, *nodes(Shading=True, Culling="CullingOff")]
        model = self.objects.add("Model", name, "Model", subtype, children)
        self.objects.connect(model, parent)
        self._bind_pose.append(node("PoseNode", children=nodes(Node=model, Matrix=array("d", world.T))))
        return model

    def _add_bones(self, armature: str) -> None:
        objects, skeleton = self.objects, self._skeleton
        top = self._add_model(armature, "Null", ROOT, np.eye(4))
        objects.connect(objects.add("NodeAttribute", armature, "NodeAttribute", "Null", nodes(TypeFlags="Null")), top)
        rotations, origins = y_up_keys(skeleton, skeleton.rotations, skeleton.origins)
        limb = [settings(setting("Size", "double", 1.0)), node("TypeFlags", "Skeleton")]
        for name, parent, world, origin, angles in zip(
            skeleton.names,
            skeleton.parents.tolist(),
            self._worlds,
            origins.tolist(),
            euler_angles(rotations).tolist(),
            strict=True,
        ):
            placing = (
                setting(TRANSLATION, TRANSLATION, *origin, flags="A"),
                setting(ROTATION, ROTATION, *angles, flags="A"),
            )
            self.bones.append(
                self._add_model(name, "LimbNode", self.bones[parent] if parent >= 0 else top, world, *placing)
            )
            objects.connect(objects.add("NodeAttribute", name, "NodeAttribute", "LimbNode", limb), self.bones[-1])

    def add_object(self, one: MeshObject) -> None:
        parent, world = (ROOT, np.eye(4)) if one.bone is None else (self.bones[one.bone], self._worlds[one.bone])
        model = self._add_model(one.name, "Mesh", parent, world)
        materials = list(dict.fromkeys(mesh.material for mesh in one.meshes))
        slots = np.repeat([materials.index(m.material) for m in one.meshes], [len(m.triangles) for m in one.meshes])
        writer = GeometryWriter(self.objects, joined(one.meshes), invert(world) @ affine(Y_UP_TO_ENGINE))
        geometry = writer.add_geometry(slots)
        self.objects.connect(geometry, model)
        for material in materials:
            self.objects.connect(self._materials.add(material), model)
        if one.meshes[0].morphs:
            writer.add_morphs(geometry)
        if one.skinned:
            writer.add_skin(geometry, self._skeleton.names, self.bones, self._worlds)

    def add_bind_pose(self) -> None:
        if self.bones:
            header = nodes(Type="BindPose", Version=100, NbPoseNodes=len(self._bind_pose))
            self.objects.add("Pose", "BindPose", "Pose", "BindPose", [*header, *self._bind_pose])


def _header() -> list[Node]:
    stamp = nodes(Version=1000, Year=1970, Month=1, Day=1, Hour=10, Minute=0, Second=0, Millisecond=0)
    about = nodes(Version=100, Title="", Subject="", Author="", Keywords="", Revision="", Comment="")
    made_by = settings(
        *(setting(f"{when}|ApplicationName", "KString", GENERATOR) for when in ("Original", "LastSaved"))
    )
    info = [*nodes(Type="UserData", Version=100), node("MetaData", children=about), made_by]
    extension = [
        *nodes(FBXHeaderVersion=1003, FBXVersion=VERSION, EncryptionType=0),
        node("CreationTimeStamp", children=stamp),
        node("Creator", GENERATOR),
        node("SceneInfo", "GlobalInfo\0\1SceneInfo", "UserData", children=info),
    ]
    return [
        node("FBXHeaderExtension", children=extension),
        *nodes(FileId=FILE_ID, CreationTime=CREATION_TIME, Creator=GENERATOR),
    ]


def _global_settings(stop: int) -> Node:
    values = settings(
        *(
            row
            for name, axis in _AXES.items()
            for row in (setting(name, "int", axis), setting(f"{name}Sign", "int", 1))
        ),
        setting("UnitScaleFactor", "double", 100.0),
        setting("OriginalUnitScaleFactor", "double", 100.0),
        setting("AmbientColor", "ColorRGB", 0.0, 0.0, 0.0),
        setting("DefaultCamera", "KString", "Producer Perspective"),
        setting("TimeMode", "enum", _THIRTY_FPS),
        setting("TimeSpanStart", "KTime", long(0)),
        setting("TimeSpanStop", "KTime", long(stop)),
        setting("CustomFrameRate", "double", 30.0),
    )
    return node("GlobalSettings", children=[node("Version", 1000), values])


def _documents(current_take: str) -> Node:
    values = settings(setting("SourceObject", "object"), setting("ActiveAnimStackName", "KString", current_take))
    document = node("Document", long(1), "", "Scene", children=[values, node("RootNode", ROOT)])
    return node("Documents", children=[node("Count", 1), document])


def _definitions(counts: dict[str, int]) -> Node:
    kinds = (node("ObjectType", kind, children=nodes(Count=count)) for kind, count in counts.items())
    return node("Definitions", children=[*nodes(Version=100, Count=sum(counts.values())), *kinds])
