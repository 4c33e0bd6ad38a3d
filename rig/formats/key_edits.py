"""Change the shape keys of a model file, and leave all else in it as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from racekit_common import read_file
from rig.arrays import Floats, Ints
from rig.formats.files import is_gltf, require_replaceable
from rig.formats.limits import reading

MARK = "racekit_shape_keys"
"""An edited file keeps its maker's name, and holds this word until another program saves it."""


@dataclass(frozen=True, eq=False)
class NewKey:
    name: str
    points: Ints  # those that move, in rising order, numbered as `Shape.points` numbers them
    offsets: Floats  # (points, 3), in the space of the shape's meshes


KeyList = Sequence[int | NewKey]
"""A geometry's keys in their new order. A number stands for one that it has; any that is not listed is left out."""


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
    if path.exists() and (old := read_file(path)) != content and MARK.encode() not in old:
        require_replaceable(path)
