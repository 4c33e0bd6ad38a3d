"""The objects of an FBX file, and the connections between them."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from rig.formats.fbx.binary import MAGIC, parse_binary
from rig.formats.fbx.records import TICKS_PER_SECOND, FbxRecord, Fields
from rig.formats.limits import DamageError

_SHORT_TICKS_PER_SECOND = 141_120_000


class FbxObject:
    """One object: a model, a geometry, a deformer and so on."""

    def __init__(self, record: FbxRecord, template: dict[str, Any]) -> None:
        self.id = record.identity()
        self.kind = record.name
        self.record = record
        self._template = template

    @cached_property
    def name(self) -> str:
        label: str = self.record.values()[1]
        return label.partition("\0\1")[0] if "\0\1" in label else label.split("::", 1)[-1]

    @cached_property
    def subtype(self) -> str:
        return str(self.record.values()[2])

    @cached_property
    def fields(self) -> Fields:
        return self.record.fields()

    @cached_property
    def properties(self) -> dict[str, Any]:
        return self._template | self.fields.properties()


class FbxDocument:
    def __init__(self, data: bytes) -> None:
        self.top = _parse(data)
        if not {"Objects", "Connections"} <= self.top.keys():
            raise DamageError("it is cut short")
        templates = {
            row.values()[0]: row.fields().of("PropertyTemplate").properties()
            for row in self.top.rows("Definitions")
            if row.name == "ObjectType"
        }
        items = (FbxObject(record, templates.get(record.name) or {}) for record in self.top.rows("Objects"))
        self.items = {item.id: item for item in items}
        self._links: dict[int, list[FbxObject]] = defaultdict(list)
        self._slots: dict[int, dict[str, FbxObject]] = defaultdict(dict)
        self._targets: dict[int, list[tuple[int, str]]] = defaultdict(list)
        for row in self.top["Connections"].links():
            if (item := self.items.get(row[1])) is None:
                continue
            if row[0] == "OO":
                self._links[row[2]].append(item)
            elif row[0] == "OP":
                self._slots[row[2]].setdefault(row[3], item)
                if item.kind == "AnimationCurveNode":
                    self._targets[item.id].append((row[2], row[3]))

    def all(self, kind: str) -> list[FbxObject]:
        return [item for item in self.items.values() if item.kind == kind]

    def sources(self, target: int, kind: str, subtype: str | None = None) -> list[FbxObject]:
        """The objects connected to this one, in the file's order."""
        links = self._links.get(target, ())
        return [item for item in links if item.kind == kind and (subtype is None or item.subtype == subtype)]

    def slots(self, target: int) -> dict[str, FbxObject]:
        """The object connected to each of this one's properties."""
        return self._slots.get(target, {})

    def targets(self, source: int) -> list[tuple[int, str]]:
        """The id and property of everything that a group of curves drives."""
        return self._targets.get(source, [])

    @cached_property
    def creator(self) -> str:
        return str(self.top.of("FBXHeaderExtension").value("Creator") or self.top.value("Creator", ""))

    @property
    def made_by_blender(self) -> bool:
        return self.creator.startswith("Blender")

    @cached_property
    def ticks_per_second(self) -> int:
        header = self.top.of("FBXHeaderExtension")
        short = (
            header.value("FBXHeaderVersion", 0) >= 1004 and header.of("OtherFlags").value("TCDefinition", 127) != 127
        )
        return _SHORT_TICKS_PER_SECOND if short else TICKS_PER_SECOND


def _parse(data: bytes) -> Fields:
    if data.startswith(MAGIC[:-3]):
        return parse_binary(data)
    from rig.formats.fbx.text import parse_text

    return parse_text(data)
