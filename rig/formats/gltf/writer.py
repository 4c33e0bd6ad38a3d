"""Write a body and its clips as GLB or as one self-contained glTF file."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig import Body, Clip, Material, Mesh, Skeleton, Texture
from rig.arrays import Floats, unit
from rig.formats.gltf.document import CODES, Json, data_uri, describe, encode_document
from rig.formats.objects import (
    GENERATOR,
    MeshObject,
    bone_matrices,
    image_file,
    mesh_objects,
    travelling_bones,
    y_up_keys,
)
from rig.formats.scene import Y_UP_TO_ENGINE, affine, invert
from rig.rotations import continuous

_MIME_TYPES = {".png": "image/png", ".jpg": "image/jpeg"}
_VERTEX_DATA, _INDEX_DATA = 34962, 34963


def encode_gltf(body: Body, clips: Sequence[Clip], armature: str, *, binary: bool) -> bytes:
    file = _GltfBuilder()
    skeleton = body.skeleton
    top = [_add_skeleton(file, skeleton, armature)] if len(skeleton) else []
    for one in mesh_objects(body):
        node = _add_object(file, one, skeleton)
        (top if one.bone is None else file.lists["nodes"][one.bone].setdefault("children", [])).append(node)
    if len(skeleton):
        travelling = travelling_bones(clips, skeleton)
        for clip in clips:
            _add_clip(file, clip, skeleton, travelling)
    file.add("scenes", {"nodes": top} if top else {})
    return file.encode(binary)


class _GltfBuilder:
    def __init__(self) -> None:
        self.lists: dict[str, list[Json]] = defaultdict(list)
        self._buffer = bytearray()
        self._materials: dict[Material, int] = {}
        self._textures: dict[Texture, int] = {}

    def add(self, kind: str, item: Json) -> int:
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self._buffer), "byteLength": len(data)}
        self._buffer += data
        self._buffer += bytes(-len(data) % 4)
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def accessor(self, values: NDArray[Any], kind: str = "<f4", target: int | None = None, bounds: bool = False) -> int:
        values = values.astype(kind)
        return self.add("accessors", {"bufferView": self.view(values.tobytes(), target), **describe(values, bounds)})

    def tracks(self, values: Floats) -> list[int]:
        """One accessor for each track of keys (frames, tracks, width), all in one view."""
        tracks = values.swapaxes(0, 1).astype("<f4")
        shared = {"bufferView": self.view(tracks.tobytes()), **describe(tracks[0], bounds=False)}
        return [self.add("accessors", {**shared, "byteOffset": n * tracks[0].nbytes}) for n in range(len(tracks))]

    def offsets(self, values: Floats, turn: Floats) -> int:
        """A shape key's offsets. Most keys move few vertices, and those are stored sparsely."""
        moved = np.flatnonzero(values.any(axis=1)) if values.any() else np.zeros(1, int)
        if len(moved) > len(values) // 2:
            return self.accessor(values @ turn.T, target=_VERTEX_DATA, bounds=True)
        stored = (values[moved] @ turn.T).astype("<f4")
        indices = {"bufferView": self.view(moved.astype("<u4").tobytes()), "componentType": CODES[np.dtype("<u4")]}
        sparse = {"count": len(moved), "indices": indices, "values": {"bufferView": self.view(stored.tobytes())}}
        described = describe(np.vstack([stored, 0 * stored[:1]]), bounds=True)
        return self.add("accessors", described | {"count": len(values), "sparse": sparse})

    def material(self, material: Material) -> int:
        if material not in self._materials:
            surface = {
                "baseColorFactor": [float(part) for part in material.colour],
                "metallicFactor": float(material.metallic),
                "roughnessFactor": float(material.roughness),
                **self._use("baseColorTexture", material.colour_map),
                **self._use("metallicRoughnessTexture", material.metallic_roughness_map),
            }
            item = {
                "name": material.name,
                "pbrMetallicRoughness": surface,
                **self._use("normalTexture", material.normal_map),
                **self._use("occlusionTexture", material.occlusion_map),
                "alphaMode": material.alpha.upper(),
                **({"alphaCutoff": float(material.alpha_cutoff)} if material.alpha == "mask" else {}),
                "doubleSided": bool(material.two_sided),
            }
            self._materials[material] = self.add("materials", item)
        return self._materials[material]

    def _use(self, slot: str, texture: Texture | None) -> Json:
        if texture is None:
            return {}
        if texture not in self._textures:
            data, suffix = image_file(texture, tuple(_MIME_TYPES))
            image = {"name": texture.name, "mimeType": _MIME_TYPES[suffix], "bufferView": self.view(data)}
            self._textures[texture] = self.add("textures", {"source": self.add("images", image)})
        return {slot: {"index": self._textures[texture]}}

    def encode(self, binary: bool) -> bytes:
        data = self._buffer
        if data:
            self.add("buffers", {"byteLength": len(data), **({} if binary else {"uri": data_uri(data)})})
        root = {"asset": {"generator": GENERATOR, "version": "2.0"}, "scene": 0, **self.lists}
        return encode_document(root, binary, data)


def _add_skeleton(file: _GltfBuilder, skeleton: Skeleton, armature: str) -> int:
    """The bones, as the first nodes, and the armature node above them."""
    rotations, origins = y_up_keys(skeleton, skeleton.rotations, skeleton.origins)
    stored = zip(skeleton.names, _xyzw(rotations).tolist(), origins.tolist(), skeleton.children, strict=True)
    for name, rotation, origin, children in stored:
        node = {"name": name, "rotation": rotation, "translation": origin}
        file.add("nodes", node | ({"children": list(children)} if children else {}))
    inverse_binds = invert(affine(Y_UP_TO_ENGINE) @ bone_matrices(skeleton))
    matrices = file.accessor(inverse_binds.mT.reshape(-1, 16))
    file.add("skins", {"name": armature, "joints": list(range(len(skeleton))), "inverseBindMatrices": matrices})
    return file.add("nodes", {"name": armature, "children": np.flatnonzero(skeleton.parents < 0).tolist()})


def _xyzw(rotations: Floats) -> Floats:
    return np.roll(unit(rotations), -1, axis=-1)


def _add_object(file: _GltfBuilder, one: MeshObject, skeleton: Skeleton) -> int:
    matrix = affine(Y_UP_TO_ENGINE) if one.bone is None else invert(bone_matrices(skeleton)[one.bone])
    item: Json = {"name": one.name, "primitives": [_primitive(file, mesh, matrix, one.skinned) for mesh in one.meshes]}
    if names := [morph.name for morph in one.meshes[0].morphs]:
        item |= {"weights": [0] * len(names), "extras": {"targetNames": names}}
    return file.add(
        "nodes", {"name": one.name, "mesh": file.add("meshes", item), **({"skin": 0} if one.skinned else {})}
    )


def _primitive(file: _GltfBuilder, mesh: Mesh, matrix: Floats, skinned: bool) -> Json:
    turn = matrix[:3, :3]
    attributes = {
        "POSITION": file.accessor(mesh.positions @ turn.T + matrix[:3, 3], target=_VERTEX_DATA, bounds=True),
        "NORMAL": file.accessor(mesh.normals @ turn.T, target=_VERTEX_DATA),
        "TEXCOORD_0": file.accessor(mesh.uvs, target=_VERTEX_DATA),
    }
    if mesh.colours is not None:
        attributes["COLOR_0"] = file.accessor(mesh.colours, target=_VERTEX_DATA)
    if skinned:
        padding = ((0, 0), (0, -mesh.weights.shape[1] % 4))
        bones, weights = np.pad(np.where(mesh.weights > 0, mesh.bones, 0), padding), np.pad(mesh.weights, padding)
        for n in range(weights.shape[1] // 4):
            attributes[f"JOINTS_{n}"] = file.accessor(bones[:, 4 * n : 4 * n + 4], "<u2", _VERTEX_DATA)
            attributes[f"WEIGHTS_{n}"] = file.accessor(weights[:, 4 * n : 4 * n + 4], target=_VERTEX_DATA)
    indices = file.accessor(
        mesh.triangles.reshape(-1, 1), "<u2" if len(mesh.positions) < 0xFFFF else "<u4", _INDEX_DATA
    )
    targets = [
        {"POSITION": file.offsets(morph.offsets, turn)}
        | ({} if morph.normal_offsets is None else {"NORMAL": file.offsets(morph.normal_offsets, turn)})
        for morph in mesh.morphs
    ]
    primitive = {"attributes": attributes, "indices": indices, "material": file.material(mesh.material)}
    return primitive | ({"targets": targets} if targets else {})


def _add_clip(file: _GltfBuilder, clip: Clip, skeleton: Skeleton, travelling: list[int]) -> None:
    times = file.accessor(np.arange(len(clip))[:, None] / clip.fps, bounds=True)
    rotations, origins = y_up_keys(skeleton, clip.rotations, clip.origins)
    targets = [
        *({"node": bone, "path": "rotation"} for bone in range(len(skeleton))),
        *({"node": bone, "path": "translation"} for bone in travelling),
    ]
    outputs = file.tracks(_xyzw(continuous(rotations))) + file.tracks(origins[:, travelling])
    channels = [{"sampler": number, "target": target} for number, target in enumerate(targets)]
    samplers = [{"input": times, "output": output} for output in outputs]
    file.add("animations", {"name": clip.name, "channels": channels, "samplers": samplers})
