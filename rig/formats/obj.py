"""Read Wavefront OBJ. It has no skeleton, units or axes: it is taken as metres, with Y up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rig import Mesh
from rig.arrays import Floats, Ints
from rig.formats.attributes import row_marks, sound_colours, sound_normals, to_linear
from rig.formats.images import ImageFinder
from rig.formats.limits import Budgets, DamageError
from rig.formats.mtl import MaterialLibrary
from rig.formats.polygons import triangulate
from rig.formats.scene import Y_UP_TO_ENGINE, Scene, Shape, require_finite

_TABLES = (b"v", b"vt", b"vn")


@dataclass
class _ObjLines:
    """The file's lines, less their keywords."""

    tables: dict[bytes, list[bytes]] = field(default_factory=lambda: {key: [] for key in _TABLES})
    faces: dict[tuple[str, str], list[bytes]] = field(default_factory=dict)  # by object and material
    libraries: list[str] = field(default_factory=list)
    paint: list[bytes] = field(default_factory=list)  # ZBrush's vertex colours


def read_obj(data: bytes, path: Path) -> Scene:
    text = _sorted_lines(data, path.stem)
    points, uvs, normals = (
        _numbers(text.tables.pop(key), least) for key, least in zip(_TABLES, (3, 2, 3), strict=True)
    )
    require_finite(points, "its vertices")
    colours, finder, budgets = _colours(points, text.paint), ImageFinder(path), Budgets()
    library = MaterialLibrary(path, text.libraries, finder)
    uvs = uvs[:, :2] * [1, -1] + [0, 1]
    objects: dict[str, list[Mesh]] = {}
    for (name, material), lines in text.faces.items():
        budgets.meshes.spend(1)
        corners, ends = _corners(lines, [len(points), len(uvs), len(normals)])
        budgets.triangles.spend(len(corners) - 2 * len(ends))
        _, first, vertices = np.unique(row_marks(corners), return_index=True, return_inverse=True)
        budgets.spend_on_vertices(len(first), 0, 0)
        triangles = vertices[triangulate(points[:, :3], corners[:, 0], ends)[0]]
        if not len(triangles):
            continue
        point, uv, normal = corners[first].T
        positions = points[point, :3]
        own_uvs, own_normals = _rows(uvs, uv), _rows(normals[:, :3], normal)
        look, mapped = library.look(material, colours is not None).on({0: own_uvs}.get, positions, triangles)
        unbound = np.empty((len(first), 0))
        shape = positions, sound_normals(own_normals, positions, triangles), mapped, triangles
        own_colours = None if colours is None else colours[point]
        objects.setdefault(name, []).append(Mesh(name, *shape, unbound.astype(np.intp), unbound, look, own_colours))
    shapes = [Shape(0, tuple(meshes)) for meshes in objects.values()]
    notes = [*library.notes, *finder.notes]
    return Scene([path.stem], np.array([-1]), np.eye(4)[None], Y_UP_TO_ENGINE, (), shapes=shapes, notes=notes)


def _sorted_lines(data: bytes, name: str) -> _ObjLines:
    text, material, has_objects = _ObjLines(), "", False
    tables, faces = text.tables, None
    for line in re.sub(rb"\\\r?\n", b" ", data.removeprefix(b"\xef\xbb\xbf")).replace(b"\t", b" ").splitlines():
        key, _, rest = line.strip().partition(b" ")
        if key in tables:
            tables[key].append(rest)
        elif key == b"f":
            faces = text.faces.setdefault((name, material), []) if faces is None else faces
            faces.append(b" ".join(_counted_from_start(rest, tables)) if b"-" in rest else rest)
        elif key == b"o" or (key == b"g" and not has_objects):
            name, faces, has_objects = rest.strip().decode(errors="replace") or name, None, key == b"o"
        elif key == b"usemtl":
            material, faces = rest.strip().decode(errors="replace"), None
        elif key == b"mtllib":
            text.libraries.append(rest.strip().decode(errors="replace"))
        elif key == b"#MRGB":
            text.paint.append(rest)
    return text


def _counted_from_start(face: bytes, tables: dict[bytes, list[bytes]]) -> Iterator[bytes]:
    """A negative index counts back from the last row so far."""
    for corner in face.partition(b"#")[0].split():
        parts = zip(corner.split(b"/"), tables.values(), strict=False)
        yield b"/".join(b"%d" % (len(rows) + 1 + int(part)) if part[:1] == b"-" else part for part, rows in parts)


def _numbers(lines: list[bytes], least: int) -> Floats:
    """A row for each line. One that lacks the colour that others have is white."""
    if not lines:
        return np.empty((0, least))
    try:
        table = np.loadtxt(lines, ndmin=2)
    except ValueError:  # rows of several lengths, or decimal commas
        rows = [line.partition(b"#")[0].replace(b",", b".").split() for line in lines]
        widths = [len(row) for row in rows]
        most = max(widths) if min(widths) >= least else 0
        table = np.array([[*row, *[b"1"] * most][:most] for row in rows], dtype=float)
    if table.shape[1] < least or len(table) != len(lines):
        raise DamageError("a vertex has too few numbers")
    return table


def _colours(points: Floats, paint: list[bytes]) -> Floats | None:
    if points.shape[1] >= 6:
        values = points[:, 4:7] if points.shape[1] == 7 and (points[:, 3] == 1).all() else points[:, 3:6]
        return to_linear(sound_colours(values / 255 if values.max() > 2 else values))
    masked = np.frombuffer(bytes.fromhex(b"".join(paint).decode()), np.uint8).reshape(-1, 4)
    return to_linear(sound_colours(masked[:, 1:] / 255)) if paint and len(masked) == len(points) else None


def _corners(lines: list[bytes], counts: list[int]) -> tuple[Ints, Ints]:
    """Each corner's point, UV and normal, with -1 for none, and each polygon's last corner."""
    whole = re.sub(rb"#.*", b"", b"\n".join(lines)) + b"\n"
    letters = np.frombuffer(whole, np.uint8)
    is_gap = letters <= ord(" ")
    lasts = np.flatnonzero(~is_gap[:-1] & is_gap[1:])
    ends = np.searchsorted(lasts, np.flatnonzero(letters == ord("\n"))) - 1
    widths = 1 + np.diff(np.searchsorted(np.flatnonzero(letters == ord("/")), lasts, side="right"), prepend=0)
    numbers = whole.replace(b"//", b"/0/").replace(b"/ ", b"/0 ").replace(b"/\n", b"/0\n").replace(b"/", b" ")
    corners = np.zeros((len(lasts), 3), dtype=np.intp)
    corners[np.arange(3) < widths[:, None]] = np.fromstring(numbers, dtype=np.intp, sep=" ")
    corners[:, np.equal(counts, 0)] = 0
    if (corners > counts).any() or (corners < [1, 0, 0]).any():
        raise DamageError("a face names a vertex that the file lacks")
    return corners - 1, ends[np.diff(ends, prepend=-1) > 0]


def _rows(table: Floats, rows: Ints) -> Floats | None:
    return np.where(rows[:, None] < 0, 0.0, table[rows]) if (rows >= 0).any() else None
