"""Read FBX skins, bind poses and blend shapes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rig import GAME_INFLUENCES, Mesh, Morph
from rig.arrays import Floats, Ints
from rig.formats.fbx.document import FbxDocument, FbxObject
from rig.formats.fbx.records import Fields
from rig.formats.limits import WEIGHTS, DamageError
from rig.formats.scene import Shape, SkinBinding, affine, invert, require_finite
from rig.names import UNUSED

_NOTICEABLE = 0.01
_IGNORED = 1e-9  # a weight below this takes no slot


@dataclass(frozen=True, eq=False)
class Cluster:
    node: int
    fields: Fields


def clusters_of(document: FbxDocument, geometry: FbxObject, places: Mapping[int, int]) -> list[Cluster]:
    return [
        Cluster(places[bone.id], cluster.fields)
        for skin in document.sources(geometry.id, "Deformer", "Skin")
        for cluster in document.sources(skin.id, "Deformer", "Cluster")
        for bone in document.sources(cluster.id, "Model")[:1]
        if bone.id in places
    ]


def _matrices(stored: list[Floats]) -> Floats:
    matrices = require_finite(np.array(stored), "its bind matrices")
    return affine(matrices[:, :3, :3], matrices[:, :3, 3])


def read_skin(clusters: list[Cluster], worlds: Floats, holder: int) -> SkinBinding:
    joints = np.array([cluster.node for cluster in clusters])
    links = _matrices(
        [c.fields.matrix("TransformLink") if "TransformLink" in c.fields else worlds[c.node] for c in clusters]
    )
    implied = invert(links) @ worlds[holder]
    stored = [c.fields.matrix("Transform") if "Transform" in c.fields else implied[n] for n, c in enumerate(clusters)]
    inverse_binds, top = _matrices(stored), joints.argmin()
    return SkinBinding(joints, inverse_binds, np.array([links[top] @ inverse_binds[top], worlds[holder]]))


def read_weights(clusters: list[Cluster], point_count: int) -> tuple[Ints, Floats]:
    """Each control point's clusters and weights (points, influences)."""
    lists = []
    for cluster in clusters:
        points, shares = cluster.fields.ints("Indexes"), cluster.fields.floats("Weights")
        if len(points) != len(shares):
            raise DamageError("a bone's weights do not match its vertices")
        kept = (shares > 0) & (points >= 0) & (points < point_count)
        lists.append((points[kept], shares[kept]))
    width = int(np.bincount(np.concatenate([np.empty(0, int), *(points for points, _ in lists)])).max(initial=0))
    WEIGHTS.check(point_count * width)
    joints, weights = np.zeros((point_count, width), dtype=np.intp), np.zeros((point_count, width))
    filled = np.zeros(point_count, dtype=np.intp)
    for joint, (points, shares) in enumerate(lists):
        slots = points * width + filled[points]
        joints.put(slots, joint)
        weights.put(slots, shares)
        filled[points] += 1
    return joints, weights


def bind_poses(document: FbxDocument, places: Mapping[int, int]) -> Iterator[SkinBinding]:
    """What the file's own bind poses say of these nodes."""
    for pose in document.all("Pose"):
        if pose.subtype == "BindPose":
            entries = [row.fields() for row in pose.record.children() if row.name == "PoseNode"]
            if entries := [entry for entry in entries if entry.value("Node") in places]:
                nodes = np.array([places[entry.value("Node")] for entry in entries])
                yield SkinBinding(
                    nodes, invert(_matrices([entry.matrix("Matrix") for entry in entries])), np.eye(4)[None]
                )


def channels_of(document: FbxDocument, geometry: FbxObject) -> list[FbxObject]:
    blends = document.sources(geometry.id, "Deformer", "BlendShape")
    return [channel for blend in blends for channel in document.sources(blend.id, "Deformer", "BlendShapeChannel")]


def channel_value(channel: FbxObject) -> float:
    return float(channel.fields.properties().get("DeformPercent", channel.fields.value("DeformPercent", 0))) / 100


def read_morph(document: FbxDocument, channel: FbxObject, still: Floats) -> Morph:
    """A channel fully on, for each control point. Of in-between shapes, the last is the full one."""
    shapes = document.sources(channel.id, "Geometry", "Shape")
    if not shapes:
        return Morph(channel.name, still)
    # Maya puts the deformer's name before the shape's.
    name = shapes[-1].name if channel.name.endswith(f".{shapes[-1].name}") else channel.name or shapes[-1].name
    offsets, normal_offsets = (
        shape_offsets(document, channel, shapes[-1], key, still) for key in ("Vertices", "Normals")
    )
    return Morph(name, offsets, None if normal_offsets is still else normal_offsets)


def shape_offsets(document: FbxDocument, channel: FbxObject, shape: FbxObject, key: str, still: Floats) -> Floats:
    """A shape's offsets (points, 3) of positions or normals, or `still` itself if it has none."""
    points, stored = shape.fields.ints("Indexes"), shape.fields.floats(key).reshape(-1, 3)
    if not stored.any() or (key == "Normals" and (len(stored) != len(points) or not np.isfinite(stored).all())):
        return still
    # Blender uses these percentages for the vertex group that masks a key.
    if document.made_by_blender and len(mask := channel.fields.floats("FullWeights")) == len(points):
        stored = stored * mask[:, None] / 100
    kept = (points >= 0) & (points < len(still))
    offsets = np.zeros_like(still)
    offsets[points[kept]] = stored[kept]
    return offsets


def as_the_kit_skins(shapes: Sequence[Shape], top_names: Sequence[str]) -> tuple[list[Shape], list[str]]:
    """The shapes with the Kit's weights if the armature is named for the Kit, and a note on each that this changes.

    The Kit's packages show rules of its own for a vertex with over four bones, or with weights that do not sum to 1.
    """
    if not any(name.lower().endswith(UNUSED) for name in top_names):
        return list(shapes), []
    kept, notes = [], []
    for shape in shapes:
        if shape.skin and any(mesh.weights.any() for mesh in shape.meshes):
            if any(map(_is_irregular, shape.meshes)):
                notes.append(
                    f'"{shape.meshes[0].name}" has vertices with over four bones, or weights that do not sum to 1. '
                    "They are read as the Modding Kit reads them. To avoid that, limit and normalise them."
                )
            root = int(shape.skin.joints.argmin())
            shape = replace(shape, meshes=tuple(_with_kit_weights(mesh, root) for mesh in shape.meshes))
        kept.append(shape)
    return kept, notes


def _is_irregular(mesh: Mesh) -> bool:
    off = np.abs(mesh.weights.sum(axis=1) - 1) > _NOTICEABLE
    return bool(off.any() or mesh.weights[:, GAME_INFLUENCES:].any())


def _with_kit_weights(mesh: Mesh, root: int) -> Mesh:
    joints, weights = mesh.bones[:, :GAME_INFLUENCES].copy(), mesh.weights[:, :GAME_INFLUENCES].copy()
    # Each further bone takes the weakest slot, even if it is weaker still.
    for joint, weight in zip(mesh.bones.T[GAME_INFLUENCES:], mesh.weights.T[GAME_INFLUENCES:], strict=True):
        rows = np.flatnonzero(weight > _IGNORED)
        slots = weights[rows].argmin(axis=1)
        joints[rows, slots], weights[rows, slots] = joint[rows], weight[rows]
    # Too much is scaled down, but too little is all made up by the first slot.
    totals = weights.sum(axis=1)
    joints[totals == 0, 0] = root
    weights[:, 0] += np.maximum(1 - totals, 0)
    return replace(mesh, bones=joints, weights=weights / np.maximum(totals, 1)[:, None])
