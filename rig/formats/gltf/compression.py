"""Unpack the data of a glTF file that is compressed with Draco or meshopt."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig.formats.limits import DamageError

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


def unpack_draco(data: memoryview, ids: Mapping[str, int]) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    """A primitive's corners (corners, 1), and its attributes (vertices, width) by name."""
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(data))
    except (DracoPy.FileTypeException, RuntimeError, ValueError) as error:
        raise DamageError("its Draco data can't be unpacked") from error
    columns = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
    corners = np.asarray(getattr(mesh, "faces", ()), np.uint32).reshape(-1, 1)  # A cloud of points has none.
    return corners, {name: columns[number] for name, number in ids.items()}


def unpack_meshopt(data: memoryview, packing: Mapping[str, Any]) -> memoryview:
    """The bytes of a buffer view."""
    import meshopt

    try:
        rows = meshopt.decode_gltf_buffer(
            bytes(data), packing["count"], packing["byteStride"], packing["mode"], packing.get("filter")
        )
    except (RuntimeError, ValueError) as error:
        raise DamageError("its meshopt data can't be unpacked") from error
    return memoryview(rows.tobytes())
