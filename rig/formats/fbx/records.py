"""The tree of records that an FBX file is, in either encoding."""

from collections.abc import Callable
from typing import Any

import numpy as np

from racekit_common import RacekitError
from rig.arrays import Floats, Ints

TICKS_PER_SECOND = 46_186_158_000
_NUMBERS = ("number", "double", "float", "int", "integer", "enum", "bool")  # which may be followed by their range


class FbxRecord:
    """A name, some values and some children. Each encoding decodes them when they are asked for."""

    __slots__ = ("name",)
    name: str

    def values(self) -> list[Any]:
        raise NotImplementedError

    def children(self) -> "list[FbxRecord]":
        raise NotImplementedError

    def span(self) -> tuple[int, int]:
        """Where it starts and ends, in the file's bytes or in its text."""
        raise NotImplementedError

    def first_values(self, seen: dict[bytes, Any]) -> dict[str, Any]:
        """Each child's first value. With one `seen`, values that are stored alike may come back as one object."""
        return {child.name: value for child in self.children() for value in child.values()[:1]}

    def float_layout(self, name: str, unread: str) -> "Callable[[FbxRecord], Floats | None] | None":
        """A quick way to the floats of one child, in records that store all else but `unread` as this one does."""
        return None

    def links(self) -> list[list[Any]]:
        """The values of each child of `Connections`."""
        return [child.values() for child in self.children()]

    def identity(self) -> Any:
        """An object's id."""
        return self.values()[0]

    def fields(self) -> "Fields":
        return Fields({child.name: child for child in reversed(self.children())})


class Fields(dict[str, FbxRecord]):
    """A record's first child of each name."""

    def value(self, name: str, default: Any = None) -> Any:
        values = self[name].values() if name in self else ()
        return values[0] if values else default

    def floats(self, name: str) -> Floats:
        return np.asarray(self.value(name, ()), dtype=float).ravel()

    def ints(self, name: str) -> Ints:
        return np.asarray(self.value(name, ())).astype(np.intp).ravel()

    def matrix(self, name: str) -> Floats:
        return self.floats(name).reshape(4, 4).T

    def of(self, name: str) -> "Fields":
        return self[name].fields() if name in self else Fields()

    def rows(self, name: str) -> list[FbxRecord]:
        return self[name].children() if name in self else []

    def properties(self) -> dict[str, Any]:
        """Each property's value, or its list of values if it has several."""
        rows = (row.values() for row in self.rows("Properties70"))
        return {
            row[0]: row[4] if len(row) == 5 or row[1].lower() in _NUMBERS else row[4:] for row in rows if len(row) > 4
        }


def require_version(version: int) -> None:
    if version < 7000:
        raise RacekitError(
            f"it is FBX version {version}, and racekit reads version 7000 (2010) and later.",
            "Import it into Blender 4.5 or later, or Autodesk's FBX Converter, and export it again as FBX or GLB.",
        )
