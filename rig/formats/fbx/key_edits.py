"""Add, order and remove the blend shape channels of an FBX file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np

from rig.formats.fbx.deformers import channels_of
from rig.formats.fbx.document import FbxDocument, FbxObject
from rig.formats.fbx.records import FbxRecord
from rig.formats.fbx.splice import Fresh, Plain, spliced
from rig.formats.fbx.transforms import geometric_matrix
from rig.formats.objects import MARK, KeyList, NewKey
from rig.formats.scene import invert

_FIRST_ID = 7_000_000
_VERSION = Fresh("Version", [100])
_AT_ZERO = (
    _VERSION,
    Fresh(
        "Properties70",
        [],
        [Fresh("P", ["DeformPercent", "Number", "", "A", 0.0]), Fresh("P", [MARK, "int", "Integer", "", 1])],
    ),
    Fresh("DeformPercent", [0.0]),
    Fresh("FullWeights", [np.array([100.0])]),
)


def edit_fbx(data: bytes, lists: Mapping[int, KeyList]) -> bytes:
    edit = _Edit(FbxDocument(data))
    for geometry, keys in lists.items():
        edit.set_keys(edit.document.items[geometry], keys)
    return spliced(data, edit.splices())


class _Edit:
    """Readers take the order of keys from the objects or from the connections, so both get it, at their ends."""

    def __init__(self, document: FbxDocument) -> None:
        self.document = document
        self._ids = (np.int64(number) for number in count(_FIRST_ID) if number not in document.items)
        self._changes: dict[tuple[int, int], list[FbxRecord | Fresh]] = {}
        self._objects: list[FbxRecord | Fresh] = []
        self._links: list[FbxRecord | Fresh] = []
        self._counts: Counter[str] = Counter()
        self._gone: set[int] = set()
        self._unlinked: set[tuple[int, int]] = set()

    def set_keys(self, geometry: FbxObject, keys: KeyList) -> None:
        document = self.document
        channels = channels_of(document, geometry)
        for channel in channels:
            self._turn_off(channel)
        if list(keys) == list(range(len(channels))):
            return
        blends = document.sources(geometry.id, "Deformer", "BlendShape")
        self._unlinked |= {(channel.id, blend.id) for channel in channels for blend in blends}
        for number, channel in enumerate(channels):
            if number not in keys:
                self._remove(channel, *self._shapes(channel))
        self._remove(*blends[1:])
        if blends:
            blend = np.int64(blends[0].id)
        else:
            blend = self._add("Deformer", f"{geometry.name}\0\1Deformer", "BlendShape", geometry.id, [_VERSION])
        model = next(m for m in document.all("Model") if geometry in document.sources(m.id, "Geometry"))
        to_stored = invert(geometric_matrix(model))[:3, :3]
        for key in keys:
            if isinstance(key, NewKey):
                self._add_key(NewKey(key.name, key.points, key.offsets @ to_stored.T), blend)
            else:
                self._move_key(channels[key], blend)

    def _shapes(self, channel: FbxObject) -> list[FbxObject]:
        return self.document.sources(channel.id, "Geometry", "Shape")

    def _turn_off(self, channel: FbxObject) -> None:
        """The value is stored twice, and readers differ in which they take."""
        if channel.fields.value("DeformPercent"):
            self._changes[channel.fields["DeformPercent"].span()] = [Fresh("DeformPercent", [0.0])]
        for row in channel.fields.rows("Properties70"):
            if (values := row.values())[:1] == ["DeformPercent"] and any(values[4:5]):
                self._changes[row.span()] = [Fresh("P", [*values[:4], 0.0])]

    def _remove(self, *items: FbxObject) -> None:
        for item in items:
            self._changes[item.record.span()] = []
            self._counts[item.kind] -= 1
            self._gone.add(item.id)

    def _add(self, kind: str, label: str, subtype: str, owner: int | np.int64, children: Sequence[Fresh]) -> np.int64:
        identity = next(self._ids)
        self._objects.append(Fresh(kind, [identity, label, subtype], children))
        self._links.append(Fresh("C", ["OO", identity, np.int64(owner)]))
        self._counts[kind] += 1
        return identity

    def _add_key(self, key: NewKey, blend: np.int64) -> None:
        """The SDK gives a shape that moves nothing one zero offset."""
        points, offsets = (key.points, key.offsets) if len(key.points) else (np.zeros(1, int), np.zeros((1, 3)))
        arrays: dict[str, Plain] = {"Indexes": points, "Vertices": offsets, "Normals": np.zeros_like(offsets)}
        channel = self._add("Deformer", f"{key.name}\0\1SubDeformer", "BlendShapeChannel", blend, _AT_ZERO)
        children = [_VERSION, *(Fresh(name, [values]) for name, values in arrays.items())]
        self._add("Geometry", f"{key.name}\0\1Geometry", "Shape", channel, children)

    def _move_key(self, channel: FbxObject, blend: np.int64) -> None:
        for item in (channel, *self._shapes(channel)):
            if item.record not in self._objects:  # Channels may share a shape.
                self._changes[item.record.span()] = []
                self._objects.append(item.record)
        self._links.append(Fresh("C", ["OO", np.int64(channel.id), blend]))

    def splices(self) -> dict[tuple[int, int], list[FbxRecord | Fresh]]:
        top = self.document.top
        links = top.rows("Connections")
        for link in links if self._unlinked else ():
            ends = tuple(link.values()[1:3])
            if ends in self._unlinked or not self._gone.isdisjoint(ends):
                self._changes[link.span()] = []
        self._append(top.rows("Objects"), self._objects)
        self._append(links, self._links)
        if self._counts and top.rows("Definitions"):
            self._recount(top["Definitions"])
        return self._changes

    def _append(self, rows: Sequence[FbxRecord], more: Sequence[FbxRecord | Fresh]) -> None:
        self._changes.setdefault(rows[-1].span(), [rows[-1]]).extend(more)

    def _recount(self, definitions: FbxRecord) -> None:
        rows = definitions.children()
        kinds = {row.values()[0]: row for row in rows if row.name == "ObjectType"}
        changes = [(kinds[kind], change) for kind, change in self._counts.items() if kind in kinds]
        for owner, change in [(definitions, self._counts.total()), *changes]:
            if stated := owner.fields().get("Count"):
                self._changes[stated.span()] = [Fresh("Count", [int(stated.values()[0]) + change])]
        new = [(kind, change) for kind, change in self._counts.items() if kind not in kinds]
        self._append(rows, [Fresh("ObjectType", [kind], [Fresh("Count", [change])]) for kind, change in new])
