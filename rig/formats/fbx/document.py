"""The objects of an FBX file, and the connections between them."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from rig.formats.fbx.binary import MAGIC, parse_binary
from rig.formats.fbx.records import TICKS_PER_SECOND, Fields, Record
from rig.formats.limits import DamageError

_SHORT_TICKS_PER_SECOND = 141_120_000


class Item:
    """One object: a model, a geometry, a deformer and so on."""

    def __init__(self, record: Record, template: dict[str, Any]) -> None:
        self.id, label, self.subtype = record.values()[:3]
        self.kind = record.name
        self.name: str = label.partition("\0\1")[0] if "\0\1" in label else label.split("::", 1)[-1]
        self.record = record
        self._template = template

    @cached_property
    def fields(self) -> Fields:
        return self.record.fields()

    @cached_property
    def properties(self) -> dict[str, Any]:
        return self._template | self.fields.properties()


class Document:
    def __init__(self, data: bytes) -> None:
        self.top = _parse(data)
        if not {"Objects", "Connections"} <= self.top.keys():
            raise DamageError("it is cut short")
        templates = {
            row.values()[0]: row.fields().of("PropertyTemplate").properties()
            for row in self.top.rows("Definitions")
            if row.name == "ObjectType"
        }
        items = (Item(record, templates.get(record.name, {})) for record in self.top.rows("Objects"))
        self.items = {item.id: item for item in items}
        self._links: dict[int, list[tuple[Item, str]]] = defaultdict(list)
        self._targets: dict[int, list[tuple[int, str]]] = defaultdict(list)
        for row in self.top.rows("Connections"):
            kind, source, *rest = row.values()
            if kind in ("OO", "OP") and source in self.items:
                slot = rest[1] if kind == "OP" else ""
                self._links[rest[0]].append((self.items[source], slot))
                self._targets[source].append((rest[0], slot))

    def all(self, kind: str) -> list[Item]:
        return [item for item in self.items.values() if item.kind == kind]

    def sources(self, target: int, kind: str, subtype: str | None = None) -> list[Item]:
        """The objects connected to this one, in the file's order."""
        links = self._links.get(target, ())
        return [item for item, slot in links if not slot and item.kind == kind and subtype in (None, item.subtype)]

    def slots(self, target: int) -> dict[str, Item]:
        """The object connected to each of this one's properties."""
        return {slot: item for item, slot in reversed(self._links.get(target, [])) if slot}

    def targets(self, source: int) -> list[tuple[int, str]]:
        """The id and property, if any, of everything that this object is connected to."""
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
