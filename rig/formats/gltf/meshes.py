"""Read glTF meshes."""

from itertools import count, takewhile

import numpy as np

from rig import Mesh, Morph
from rig.arrays import Floats, Ints
from rig.formats.attributes import sound_colours, sound_normals
from rig.formats.gltf.document import GltfDocument, Json
from rig.formats.gltf.materials import GltfMaterials
from rig.formats.limits import VERTICES, Budgets, DamageError
from rig.formats.scene import require_finite

_LIST, _STRIP, _FAN = 4, 5, 6


class GltfMeshReader:
    def __init__(self, document: GltfDocument, looks: GltfMaterials) -> None:
        self._document = document
        self._looks = looks
        self._budgets = Budgets()

    def read(self, source: Json, name: str, joint_count: int) -> dict[Mesh, Ints]:
        """One mesh for each primitive that has triangles, with its vertices' places among those of all primitives."""
        meshes: dict[Mesh, Ints] = {}
        first = 0
        for primitive in source["primitives"]:
            self._budgets.meshes.spend(1)
            if primitive.get("mode", _LIST) in (_LIST, _STRIP, _FAN) and "POSITION" in primitive["attributes"]:
                triangles = self._read_triangles(primitive)
                if len(triangles):
                    mesh = self._mesh(primitive, triangles, name, joint_count, morph_names(source, primitive))
                    meshes[mesh] = first + np.flatnonzero(np.bincount(triangles.ravel()))
            first += vertex_count_of(self._document, primitive)
        return meshes

    def _read_triangles(self, primitive: Json) -> Ints:
        mode, vertex_count = primitive.get("mode", _LIST), vertex_count_of(self._document, primitive)
        listed = self._document.item("accessors", primitive["indices"])["count"] if "indices" in primitive else None
        corner_count = vertex_count if listed is None else int(listed)
        VERTICES.check(vertex_count)
        self._budgets.triangles.spend(corner_count // 3 if mode == _LIST else corner_count)
        corners = self._document.ints(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(vertex_count)
        if corners.min(initial=0) < 0 or corners.max(initial=-1) >= vertex_count:
            raise DamageError("a triangle uses a vertex that does not exist")
        if mode == _LIST:
            return corners[: len(corners) // 3 * 3].reshape(-1, 3)
        n = np.arange(len(corners) - 2)
        triangles = corners[np.stack([n, n + 1 + n % 2, n + 2 - n % 2] if mode == _STRIP else [n + 1, n + 2, 0 * n], 1)]
        return np.asarray(triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)])

    def _mesh(self, primitive: Json, triangles: Ints, name: str, joint_count: int, key_names: list[str]) -> Mesh:
        attributes = primitive["attributes"]
        # Primitives often share one list of vertices, of which each uses a part.
        used = np.zeros(vertex_count_of(self._document, primitive), dtype=bool)
        used[triangles] = True
        rows = slice(None) if used.all() else np.flatnonzero(used)
        triangles = (np.cumsum(used) - 1)[triangles]
        vertex_count = int(used.sum())
        sets = list(takewhile(lambda n: joint_count and f"JOINTS_{n}" in attributes, count()))
        targets = primitive.get("targets") or []
        self._budgets.spend_on_vertices(vertex_count, 4 * len(sets), len(targets))

        def column(key: str, *widths: int, owner: Json = attributes) -> Floats:
            values = self._document.floats(owner[key])
            if len(values) != len(used) or values.shape[1] not in widths:
                raise DamageError(f'the {key} data of "{name}" does not fit its vertices')
            return values[rows].astype(float)

        def morph(number: int, target: Json) -> Morph:
            return Morph(
                key_names[number] if number < len(key_names) else f"morph_{number}",
                column("POSITION", 3, owner=target) if "POSITION" in target else np.zeros((vertex_count, 3)),
                np.nan_to_num(column("NORMAL", 3, owner=target), posinf=0, neginf=0) if "NORMAL" in target else None,
            )

        positions = require_finite(column("POSITION", 3), f'the vertices of "{name}"')

        def uvs_of(number: int) -> Floats | None:
            return next((column(key, 2) for key in (f"TEXCOORD_{number}", "TEXCOORD_0") if key in attributes), None)

        material, uvs = self._looks[primitive.get("material")].on(uvs_of, positions, triangles)
        none = np.empty((vertex_count, 0))
        weights = np.fmax(np.hstack([none, *(column(f"WEIGHTS_{n}", 4) for n in sets)]), 0)
        joints = np.where(weights > 0, np.hstack([none, *(column(f"JOINTS_{n}", 4) for n in sets)]), 0).astype(np.intp)
        if joints.size and not 0 <= joints.min() <= joints.max() < joint_count:
            raise DamageError(f'"{name}" is weighted to a joint that its skin does not have')
        return Mesh(
            name=name,
            positions=positions,
            normals=sound_normals(column("NORMAL", 3) if "NORMAL" in attributes else None, positions, triangles),
            uvs=uvs,
            triangles=triangles,
            bones=joints,
            weights=weights,
            material=material,
            colours=sound_colours(column("COLOR_0", 3, 4)) if "COLOR_0" in attributes else None,
            morphs=tuple(morph(number, target) for number, target in enumerate(targets)),
        )


def vertex_count_of(document: GltfDocument, primitive: Json) -> int:
    document.unpack(primitive)
    positions = primitive["attributes"].get("POSITION")
    return 0 if positions is None else int(document.item("accessors", positions)["count"])


def morph_names(mesh: Json, primitive: Json) -> list[str]:
    """Most exporters list them on the mesh, and UniVRM on the primitive."""
    for extras in (mesh.get("extras"), primitive.get("extras")):
        if isinstance(extras, dict) and extras.get("targetNames"):
            return [str(name) for name in extras["targetNames"]]
    return []
