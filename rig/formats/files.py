"""Read and write model files. Each format's code is imported only when a file needs it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from racekit_common import RacekitError, read_file, replace_file, require_replaceable, write_file
from rig import Body, Clip, Model
from rig.arrays import Floats
from rig.formats.assembly import as_saved, assemble, without_keys
from rig.formats.limits import TRIANGLES, VERTICES, allowing_sculpts, read_limited, reading
from rig.formats.objects import GENERATOR, MARK, KeyList
from rig.formats.scene import Scene

READ_SUFFIXES = (".glb", ".gltf", ".vrm", ".fbx", ".bvh")
WRITE_SUFFIXES = (".glb", ".gltf", ".fbx")

_HEAD_BYTES = 4096
_OBJ_HEAD_BYTES = 65_536  # Comments come first.
_OBJ_VERTEX = re.compile(rb"(?:^|\A\xef\xbb\xbf|\r)[ \t]*v(?:[ \t]+[-+.,\deE]+){3}", re.MULTILINE)


def read_model(path: Path, *, apply_shape_keys: bool = False, keep_shape_keys: bool = True) -> Model:
    """A file's body in its bind pose and in engine space, with its takes.

    Shape keys that were saved turned on are read as 0, unless they are to be applied to the mesh.
    """
    with reading(path):
        return _assembled(read_scene(path), path, apply_shape_keys, keep_shape_keys)


def read_with_axes(path: Path, *, keep_shape_keys: bool = True) -> tuple[Model, Floats]:
    """A body as it was saved, which may be a dense sculpt, and the map (3, 3) from the file's axes and units."""
    with reading(path):
        with allowing_sculpts():
            scene = read_scene(path)
        if scene.joints:
            meshes = [mesh for shape in scene.shapes for mesh in shape.meshes]
            TRIANGLES.check(sum(len(mesh.triangles) for mesh in meshes))
            VERTICES.check(sum(len(mesh.positions) for mesh in meshes))
        return _assembled(scene, path, True, keep_shape_keys), scene.to_engine


def _assembled(scene: Scene, path: Path, apply_shape_keys: bool, keep_shape_keys: bool) -> Model:
    if apply_shape_keys:
        scene = replace(scene, shapes=tuple(map(as_saved, scene.shapes)))
    if not keep_shape_keys:
        scene = replace(scene, shapes=tuple(map(without_keys, scene.shapes)))
    return assemble(scene, path)


def read_scene(path: Path) -> Scene:
    """A file's nodes, skins and motion as it stores them. Its content tells its format, whatever its name."""
    data = read_limited(path)
    head = _head(data)
    if is_gltf(data):
        from rig.formats.gltf.reader import read_gltf

        return read_gltf(data, path)
    if head.startswith(b"Kaydara FBX") or b"FBXHeaderExtension:" in head:
        from rig.formats.fbx.reader import read_fbx

        return read_fbx(data, path)
    if head.upper().startswith(b"HIERARCHY"):
        from rig.formats.bvh import read_bvh

        return read_bvh(data)
    if _OBJ_VERTEX.search(data, 0, _OBJ_HEAD_BYTES):
        from rig.formats.obj import read_obj

        return read_obj(data, path)
    raise _unknown_format(head, path)


def is_gltf(data: bytes) -> bool:
    return _head(data).startswith((b"glTF", b"{"))


def _head(data: bytes) -> bytes:
    return data[:_HEAD_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def _unknown_format(head: bytes, path: Path) -> RacekitError:
    if not head:
        return RacekitError("it is empty.", "Download or export it again.")
    if head.startswith(b"version https://git-lfs"):
        return RacekitError("it is a Git LFS pointer, not the model itself.", "Fetch the model with: git lfs pull")
    if head.startswith((b"PK\3\4", b"Rar!", b"7z")):
        return RacekitError("it is an archive.", "Unpack it, and name the model inside.")
    if path.suffix.lower() in (*READ_SUFFIXES, ".obj"):
        return RacekitError(f"its content is not that of a {path.suffix} file.", "Download or export it again.")
    return RacekitError(
        "racekit reads glTF, GLB, VRM, FBX, OBJ and BVH, and this is none of them.", "Export it as GLB or FBX."
    )


def encode_model(body: Body, suffix: str, clips: Sequence[Clip] = (), *, armature: str = "Armature") -> bytes:
    """A self-contained file of the format that the suffix names. `armature` names the node above the bones."""
    suffix = suffix.lower()
    if suffix not in WRITE_SUFFIXES:
        raise RacekitError(f'racekit can\'t write a "{suffix}" file.', "End the name in .fbx, .glb or .gltf.")
    if suffix == ".fbx":
        from rig.formats.fbx.writer import encode_fbx

        return encode_fbx(body, clips, armature)
    from rig.formats.gltf.writer import encode_gltf

    return encode_gltf(body, clips, armature, binary=suffix == ".glb")


def write_model(
    path: Path, body: Body, clips: Sequence[Clip] = (), *, armature: str = "Armature", force: bool = False
) -> Path | None:
    """Write a model file whole or not at all. Only `force` replaces a file that is not racekit's, with a backup."""
    require_replaceable(path, force, is_our_model)
    content = encode_model(body, path.suffix, clips, armature=armature)
    if force:
        return replace_file(path, content)
    write_file(path, content)
    return None


def is_our_model(path: Path) -> bool:
    """Whether racekit wrote it, and no other program has saved it since."""
    with path.open("rb") as file:
        head = file.read(512)
    name = GENERATOR.encode()
    # The generator comes first in our glTF, and the creator in our FBX header.
    marks = (b'{"asset":{"generator":"%s",' % name, b"\x07CreatorS%s%s" % (len(name).to_bytes(4, "little"), name))
    return any(mark in head for mark in marks)


def with_key_lists(path: Path, lists: Mapping[int, KeyList], folder: Path) -> bytes:
    """The file with these keys, all at 0, on each `Shape.geometry`. It is to be saved in `folder`."""
    data = read_file(path)
    with reading(path):
        if is_gltf(data):
            from rig.formats.gltf.key_edits import edit_gltf

            return edit_gltf(data, path, lists, folder)
        from rig.formats.fbx.key_edits import edit_fbx

        return edit_fbx(data, lists)


def require_edited_by_us(path: Path, content: bytes) -> None:
    """Refuse to replace a file that racekit neither wrote nor edited, unless it already has this content."""
    require_replaceable(
        path, False, lambda _: (old := read_file(path)) == content or MARK.encode() in old or is_our_model(path)
    )
