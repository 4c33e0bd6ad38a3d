"""The glTF container: its JSON, buffers and accessors."""

import binascii
import json
import os
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from racekit_common import RacekitError, note_input
from rig.arrays import Floats, Ints
from rig.formats.folders import ModelFolders, stored_path
from rig.formats.gltf.compression import DRACO, MESHOPT, unpack_draco, unpack_meshopt
from rig.formats.limits import UNPACKED_BYTES, VERTICES, Budget, DamageError, read_limited

Json = dict[str, Any]

GLB_MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
COMPONENTS = {
    code: np.dtype(kind)
    for code, kind in {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}.items()
}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
CODES = {kind: code for code, kind in COMPONENTS.items()}
_TYPES = {width: name for name, width in WIDTHS.items()}


class GltfDocument:
    def __init__(self, data: bytes, path: Path) -> None:
        text, self._chunk = _split_glb(memoryview(data)) if data.startswith(GLB_MAGIC) else (data, None)
        try:
            self.root: Json = json.loads(text)
        except ValueError as error:
            raise DamageError(f"its JSON can't be read ({error})") from error
        _refuse_unsupported(self.root)
        self._folders = ModelFolders(path)
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}
        self._accessors: dict[int, NDArray[Any]] = {}
        self._filled: set[int] = set()
        self._unpacked = Budget(UNPACKED_BYTES)

    def all(self, kind: str) -> list[Json]:
        return self.root.get(kind) or []

    def item(self, kind: str, index: int) -> Json:
        items = self.all(kind)
        if not 0 <= index < len(items):
            raise DamageError(f"it refers to number {index} of its {kind}, and has {len(items)}")
        return items[index]

    def view(self, index: int) -> memoryview:
        if index not in self._views:
            view = self.item("bufferViews", index)
            if packing := next(filter(None, (extension(view, name) for name in MESHOPT)), None):
                self._unpacked.spend(int(packing["count"]) * int(packing["byteStride"]))
                self._views[index] = unpack_meshopt(self._stretch(packing), packing)
            else:
                self._views[index] = self._stretch(view)
        return self._views[index]

    def _stretch(self, place: Json) -> memoryview:
        start = place.get("byteOffset", 0)
        return self.buffer(place["buffer"])[start : start + place["byteLength"]]

    def unpack(self, primitive: Json) -> None:
        """Fill the accessors of a primitive that Draco holds. Its counts overrule theirs, which are often stale."""
        packing = extension(primitive, DRACO)
        if not packing or id(primitive) in self._filled:
            return
        self._filled.add(id(primitive))
        VERTICES.check(self.item("accessors", primitive["attributes"]["POSITION"])["count"])
        corners, columns = unpack_draco(self.view(packing["bufferView"]), packing["attributes"])
        filled = {index: columns[name] for name, index in primitive["attributes"].items() if name in columns}
        for index, values in (filled | ({primitive["indices"]: corners} if "indices" in primitive else {})).items():
            self._unpacked.spend(values.nbytes)
            self.item("accessors", index)["count"] = len(values)
            self._accessors[index] = values

    def floats(self, index: int) -> Floats:
        """An accessor's elements (count, width), perhaps in single precision and read-only."""
        values = self._accessor(index)
        if values.dtype.kind == "f":
            return values
        if self.item("accessors", index).get("normalized"):
            return np.asarray(np.maximum(values / np.iinfo(values.dtype).max, -1))
        return values.astype(float)

    def ints(self, index: int) -> Ints:
        return self._accessor(index).astype(np.intp)

    def _accessor(self, index: int) -> NDArray[Any]:
        if index not in self._accessors:
            accessor = self.item("accessors", index)
            shape = (accessor["count"], WIDTHS[accessor["type"]])
            kind = COMPONENTS[accessor["componentType"]]
            self._unpacked.spend(int(shape[0]) * shape[1] * kind.itemsize)
            values = self._elements(accessor, shape, kind) if "bufferView" in accessor else np.zeros(shape, kind)
            if sparse := accessor.get("sparse"):
                count, indices = sparse["count"], sparse["indices"]
                rows = self._elements(indices, (count, 1), COMPONENTS[indices["componentType"]])
                values = values.copy()
                values[rows[:, 0]] = self._elements(sparse["values"], (count, shape[1]), kind)
            self._accessors[index] = values
        return self._accessors[index]

    def _elements(self, place: Json, shape: tuple[int, int], kind: np.dtype[Any]) -> NDArray[Any]:
        data, start = self.view(place["bufferView"]), place.get("byteOffset", 0)
        size = shape[1] * kind.itemsize
        stride = self.root["bufferViews"][place["bufferView"]].get("byteStride") or size
        if start < 0 or stride < size or start + (shape[0] - 1) * stride + size > len(data):
            raise DamageError("its data is cut short")
        return np.ndarray(shape, kind, data, start, (stride, kind.itemsize))

    def buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri = self.item("buffers", index).get("uri")
            data = self._chunk if uri is None else data_of(uri) or self._neighbour(unquote(uri))
            if data is None:
                raise DamageError("its binary data is missing")
            self._unpacked.spend(len(data) if uri else 0)
            self._buffers[index] = memoryview(data)
        return self._buffers[index]

    def _neighbour(self, stored: str) -> bytes:
        """A buffer's file: at its stored path, or else of that name beside the model."""
        path, folders = stored_path(stored), self._folders
        same_name = (Path(one) for one in folders.entries(folders.home) if one.name.lower() == path.name.lower())
        for place in filter(None, (folders.place_of(path), *same_name)):
            note_input(place)
            if os.path.isfile(place) and folders.allows(place):  # noqa: PTH113 (unlike Path's, it takes any name)
                return read_limited(place)
        raise RacekitError(
            f'its data is in "{path.name}", which is not in its folder.', "Put that file beside it, or export one GLB."
        )


def data_of(uri: str) -> bytes | None:
    """The content of a data URI."""
    return binascii.a2b_base64(uri.partition(",")[2]) if uri.startswith("data:") else None


def extension(owner: Json, name: str) -> Json:
    return (owner.get("extensions") or {}).get(name) or {}


def _split_glb(data: memoryview) -> tuple[bytes, memoryview | None]:
    version, size = struct.unpack_from("<II", data, 4)
    if version == 1:
        raise _too_old()
    if size > len(data):
        raise DamageError(f"it is cut short, at {len(data):,} of {size:,} bytes")
    chunks: dict[bytes, memoryview] = {}
    start = 12
    while start + 8 <= size and len(chunks) < 2:
        length, kind = struct.unpack_from("<I4s", data, start)
        if kind in chunks:
            break
        chunks[kind] = data[start + 8 : start + 8 + length]
        start += 8 + length
    return bytes(chunks[JSON_CHUNK]).rstrip(b"\0"), chunks.get(BINARY_CHUNK)


def _too_old() -> RacekitError:
    return RacekitError("it is glTF 1, and racekit reads glTF 2.", "Export it again as glTF 2.0 or FBX.")


def _refuse_unsupported(root: Json) -> None:
    if "asset" not in root:
        raise RacekitError("it is JSON, but not glTF.", "Name a .glb, .gltf, .vrm, .fbx or .bvh file.")
    if str(root["asset"].get("version")).startswith("1"):
        raise _too_old()


def data_uri(data: bytes | bytearray | memoryview, kind: str = "application/octet-stream") -> str:
    return f"data:{kind};base64," + binascii.b2a_base64(data, newline=False).decode()


def encode_document(root: Json, binary: bool, chunk: bytearray | None) -> bytes:
    """A glTF file, or a GLB with this binary chunk, if any."""
    text = json.dumps(root, separators=(",", ":")).encode()
    if not binary:
        return text
    parts: list[bytes | bytearray] = []
    for kind, data, filler in ((JSON_CHUNK, text, b" "), (BINARY_CHUNK, chunk, b"\0")):
        if data:
            padding = filler * (-len(data) % 4)
            parts += [struct.pack("<I4s", len(data) + len(padding), kind), data, padding]
    return b"".join([struct.pack("<4sII", GLB_MAGIC, 2, 12 + sum(map(len, parts))), *parts])


def describe(values: NDArray[Any], bounds: bool = False) -> Json:
    """An accessor for these elements (count, width), all but where they are."""
    described: Json = {"componentType": CODES[values.dtype], "count": len(values), "type": _TYPES[values.shape[1]]}
    if bounds:
        described |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
    return described
