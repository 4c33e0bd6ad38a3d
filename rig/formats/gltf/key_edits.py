"""Add, order and remove the morph targets of a glTF file. New data goes after the old, which stays where it is."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from rig.arrays import Floats, Ints
from rig.formats.gltf.document import (
    CODES,
    GLB_MAGIC,
    GltfDocument,
    Json,
    data_uri,
    describe,
    encode_document,
    extension,
)
from rig.formats.gltf.meshes import morph_names, vertex_count_of
from rig.formats.images import ImageFinder
from rig.formats.objects import MARK, KeyList, NewKey, image_file


def edit_gltf(data: bytes, path: Path, lists: Mapping[int, KeyList], folder: Path) -> bytes:
    document = GltfDocument(data, path)
    binary = data.startswith(GLB_MAGIC)
    before = json.dumps(document.root)
    store = _Store(document, binary)
    for number, keys in lists.items():
        _set_keys(document, store, number, keys)
    if folder.resolve() != path.parent.resolve():
        _embed_files(document, ImageFinder(path))
    if json.dumps(document.root) == before:
        return data
    extras = document.root["asset"].setdefault("extras", {})
    if isinstance(extras, dict):
        extras[MARK] = True
    return store.encode()


class _Store:
    """Takes new data: into a GLB's own chunk, or else into one more buffer."""

    def __init__(self, document: GltfDocument, binary: bool) -> None:
        self._document, self._binary = document, binary
        buffers = document.all("buffers")
        self._in_chunk = binary and "uri" not in buffers[0]
        self._buffer = 0 if self._in_chunk else len(buffers)
        self._data = bytearray(document.buffer(0) if self._in_chunk else b"")
        self._still: dict[int, int] = {}

    def _add(self, kind: str, item: Json) -> int:
        self._document.root.setdefault(kind, []).append(item)
        return len(self._document.all(kind)) - 1

    def _view(self, values: NDArray[Any]) -> Json:
        self._data += bytes(-len(self._data) % 4)
        view = {"buffer": self._buffer, "byteOffset": len(self._data), "byteLength": values.nbytes}
        self._data += values.tobytes()
        return {"bufferView": self._add("bufferViews", view)}

    def scalars(self, values: Floats) -> int:
        stored = values.astype("<f4").reshape(-1, 1)
        return self._add("accessors", self._view(stored) | describe(stored))

    def offsets(self, count: int, points: Ints, offsets: Floats) -> int:
        """A sparse accessor. All that move nothing share one."""
        if not len(points):
            if count not in self._still:
                self._still[count] = self.offsets(count, np.zeros(1, int), np.zeros((1, 3)))
            return self._still[count]
        stored = offsets.astype("<f4")
        held = stored if len(points) == count else np.vstack([stored, np.zeros(3, "<f4")])
        indices = self._view(points.astype("<u4")) | {"componentType": CODES[np.dtype("<u4")]}
        sparse = {"count": len(points), "indices": indices, "values": self._view(stored)}
        return self._add("accessors", describe(held, bounds=True) | {"count": count, "sparse": sparse})

    def encode(self) -> bytes:
        root = self._document.root
        if self._in_chunk:
            root["buffers"][0]["byteLength"] = len(self._data)
        elif self._data:
            self._add("buffers", {"byteLength": len(self._data), "uri": data_uri(self._data)})
        return encode_document(root, self._binary, self._data if self._in_chunk else None)


def _set_keys(document: GltfDocument, store: _Store, number: int, keys: KeyList) -> None:
    mesh = document.item("meshes", number)
    primitives = mesh["primitives"]
    users = {index: node for index, node in enumerate(document.all("nodes")) if node.get("mesh") == number}
    for owner in (mesh, *users.values()):
        if any(owner.get("weights") or ()) or len(owner.get("weights", keys)) != len(keys):
            owner["weights"] = [0.0] * len(keys)
    old_count = max(len(primitive.get("targets") or ()) for primitive in primitives)
    if list(keys) == list(range(old_count)):
        return

    old_names = dict(enumerate(next(filter(None, (morph_names(mesh, one) for one in primitives)), [])))
    names = [key.name if isinstance(key, NewKey) else old_names.get(key, f"morph_{key}") for key in keys]
    if not isinstance(mesh.get("extras"), dict):
        mesh["extras"] = {}
    mesh["extras"]["targetNames"] = names
    mesh["weights"] = [0.0] * len(keys)  # Some readers turn on a key that has no weight stated.
    first = 0
    for primitive in primitives:
        count = vertex_count_of(document, primitive)
        if count:
            primitive["targets"] = [_target(store, primitive, key, first, count) for key in keys]
        if morph_names({}, primitive):
            primitive["extras"]["targetNames"] = names
        first += count

    places = {key: place for place, key in enumerate(keys) if isinstance(key, int)}
    if old_count:
        _widen_clips(document, store, users, old_count, places, len(keys))
    for binds, field, owners in _vrm_binds(document.root, number, users):
        for bind in [bind for bind in binds if bind.get(field) in owners]:
            if bind["index"] in places:
                bind["index"] = places[bind["index"]]
            else:
                binds.remove(bind)


def _target(store: _Store, primitive: Json, key: int | NewKey, first: int, count: int) -> Json:
    if isinstance(key, NewKey):
        own = (key.points >= first) & (key.points < first + count)
        return {"POSITION": store.offsets(count, key.points[own] - first, key.offsets[own])}
    old: list[Json] = primitive.get("targets") or []
    return old[key] if key < len(old) else {"POSITION": store.offsets(count, np.empty(0, int), np.empty((0, 3)))}


def _widen_clips(
    document: GltfDocument,
    store: _Store,
    users: Mapping[int, Json],
    old_count: int,
    places: Mapping[int, int],
    count: int,
) -> None:
    """A clip holds a weight for every key on every frame, so each must follow its key to its new place."""
    for clip in document.all("animations"):
        for channel in clip["channels"]:
            if channel["target"].get("path") == "weights" and channel["target"].get("node") in users:
                sampler = clip["samplers"][channel["sampler"]]
                old = document.floats(sampler["output"]).reshape(-1, old_count)
                weights = np.zeros((len(old), count))
                weights[:, list(places.values())] = old[:, list(places)]
                if sum(other["sampler"] == channel["sampler"] for other in clip["channels"]) > 1:
                    channel["sampler"], sampler = len(clip["samplers"]), dict(sampler)
                    clip["samplers"].append(sampler)
                sampler["output"] = store.scalars(weights)


def _vrm_binds(root: Json, mesh: int, users: Mapping[int, Json]) -> Iterator[tuple[list[Json], str, set[int]]]:
    """A VRM's lists of the keys that its expressions use, the field that names their owner, and ours."""
    for group in extension(root, "VRM").get("blendShapeMaster", {}).get("blendShapeGroups", ()):
        yield group.get("binds", []), "mesh", {mesh}
    for group in extension(root, "VRMC_vrm").get("expressions", {}).values():
        for expression in group.values():
            yield expression.get("morphTargetBinds", []), "node", set(users)


def _embed_files(document: GltfDocument, finder: ImageFinder) -> None:
    """A copy in another folder takes its buffers and images in, since it may not name files outside its own."""
    for number, buffer in enumerate(document.all("buffers")):
        if not buffer.get("uri", "data:").startswith("data:"):
            buffer["uri"] = data_uri(document.buffer(number))
    for image in document.all("images"):
        uri = image.get("uri", "data:")
        if not uri.startswith("data:") and (texture := finder.find(unquote(uri), uri).texture):
            data, suffix = image_file(texture, (".png", ".jpg", ".webp"))
            kind = "image/" + suffix[1:].replace("jpg", "jpeg")
            image |= {"name": image.get("name") or texture.name, "mimeType": kind, "uri": data_uri(data, kind)}
