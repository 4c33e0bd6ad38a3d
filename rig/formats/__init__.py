"""Model and clip files. Each format's code is imported only when a file needs it."""

from pathlib import Path

from rig.errors import RacekitError
from rig.formats.assembly import assemble
from rig.formats.limits import read_limited, reading
from rig.formats.scene import Scene
from rig.model import Model

READ_SUFFIXES = (".glb", ".gltf", ".vrm", ".fbx", ".bvh")
WRITE_SUFFIXES = (".glb", ".gltf", ".fbx")


def read_model(path: Path) -> Model:
    """A file's body in its bind pose and in engine space, with its takes."""
    with reading(path):
        return assemble(read_scene(path), path)


def read_scene(path: Path) -> Scene:
    """A file's nodes, skins and motion as it stores them."""
    data = read_limited(path)
    from rig.formats.gltf.reader import read_gltf

    if path.suffix.lower() not in READ_SUFFIXES:
        raise RacekitError("x", "y")
    return read_gltf(data, path)
