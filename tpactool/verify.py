"""Check a package or a cache: sizes, hashes, cached data, and that every known record rebuilds to its bytes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Literal

from racekit_common import RacekitError, file_errors
from tpactool import kinds
from tpactool.cache import CacheEntry, cache_chunks, cache_path, read_cache, with_cached
from tpactool.cloth_items import cook_fault, map_fault
from tpactool.cooked import FindItem, is_stale, missing_data
from tpactool.errors import UnknownLayoutError
from tpactool.folders import editable_module
from tpactool.formats.cloth import ClothCook, ClothMap
from tpactool.formats.edit_data import EditData
from tpactool.formats.known import ITEM_RECORDS, SEGMENT_RECORDS
from tpactool.formats.metamesh import MeshRecord, MetameshRecord
from tpactool.formats.optimized import Optimized
from tpactool.formats.record import Record
from tpactool.formats.texture import TextureRecord, pixel_hash
from tpactool.formats.vertex_stream import VertexStream
from tpactool.guids import Guid
from tpactool.items import Item, Segment, Span, data_hash
from tpactool.lookup import with_neighbours
from tpactool.package import package_chunks, read_package
from tpactool.vertex_data import frames_fault, geometry_fault

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Fault:
    code: str
    severity: Severity
    message: str  # names the file and the item
    fix: str = ""


@dataclass(frozen=True)
class FileCheck:
    path: Path
    items: int
    segments: int
    rebuilt: int  # records that were decoded and gave the same bytes again
    faults: tuple[Fault, ...]
    cache: Path | None = None  # checked with its package


_SAVE_AGAIN = "Restore the file from a backup, or save it again from the Modding Kit."
_COOK_AGAIN = "Open the module in the Modding Kit, which rebuilds RuntimeDataCache."


def verify_package(path: Path, find: FindItem) -> FileCheck:
    """`find` gives items of other packages, such as a clip's master."""
    check, items, cache = _Check(), tuple[Item, ...](), None
    with check.reporting():
        package = read_package(path)
        items, cache = package.items, cache_path(path, package.guid)
        table = islice(package_chunks(package), 1 + len(items))
        check.layout(path, table, (segment for item in items for segment in item.segments))
        entries = check.cache_table(cache) if cache else ()
        seen: set[Guid] = set()
        for item in items:
            if item.guid in seen:
                check.fail("guid-clash", f"{item} has the GUID of an earlier item, so the game drops it.")
            seen.add(item.guid)
            check.item(item, entries, find, editable=editable_module(path) is not None)
        check.loose_entries(entry for entry in entries if entry.item not in seen)
    return FileCheck(path, len(items), check.segments, check.rebuilt, tuple(check.faults), cache)


def require_sound(path: Path, repaired: Collection[str] = ()) -> None:
    """Refuse a package that fails the check, so that no damage is passed on. The caller mends `repaired` faults."""
    index = cache(lambda: with_neighbours([path]))
    check = verify_package(path, lambda guid: index().load_guid(kinds.MASTER, guid))
    _refuse(fault for fault in check.faults if fault.code not in repaired)


def require_sound_item(item: Item) -> None:
    """The same for one item, where its package is too large to check, as the game's are."""
    check = _Check()
    check.item(item, (), lambda _: None, editable=False)
    _refuse(check.faults)


def _refuse(faults: Iterable[Fault]) -> None:
    if errors := [fault for fault in faults if fault.severity == "error"]:
        more = f" `racekit tpac verify` lists all {len(errors)} faults." if len(errors) > 1 else ""
        raise RacekitError(errors[0].message, f"Nothing is built on a damaged package. {errors[0].fix}{more}")


def verify_cache(path: Path) -> FileCheck:
    """What can be checked without the cache's package."""
    check = _Check()
    check.loose_entries(check.cache_table(path))
    return FileCheck(path, 0, check.segments, check.rebuilt, tuple(check.faults))


class _Check:
    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self.segments = self.rebuilt = 0

    def fail(self, code: str, message: str, fix: str = _SAVE_AGAIN) -> None:
        self.faults.append(Fault(code, "error", message, fix))

    def note(self, code: str, message: str) -> None:
        self.faults.append(Fault(code, "note", message))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """One unreadable part does not stop the check of the others."""
        try:
            yield
        except UnknownLayoutError as error:
            self.note("opaque", f"{error.cause} It is copied unchanged.")
        except RacekitError as error:
            self.fail("package-corrupt", error.cause, error.remedy)

    @file_errors()
    def layout(self, path: Path, table: Iterable[bytes], segments: Iterable[Segment]) -> None:
        """The segments must follow the table, and each other, to the end of the file."""
        end = sum(map(len, table))
        spans = [segment.stored for segment in segments if isinstance(segment.stored, Span) and segment.stored.length]
        for span in [*spans, Span(path, path.stat().st_size, 0, f"{path}: the end of the file")]:
            if span.offset != end:
                self.fail("package-padded", f"{span.subject} is at offset {span.offset}, and should be at {end}.")
                return
            end += span.length

    def cache_table(self, path: Path) -> tuple[CacheEntry, ...]:
        with self.reporting():
            entries = read_cache(path)
            self.layout(path, islice(cache_chunks(entries), 1 + len(entries)), (entry.segment for entry in entries))
            return entries
        return ()

    def loose_entries(self, entries: Iterable[CacheEntry]) -> None:
        for entry in entries:
            span = entry.segment.stored
            self.payload(span.subject if isinstance(span, Span) else "", entry.segment, cached=True)

    def item(self, item: Item, entries: tuple[CacheEntry, ...], find: FindItem, editable: bool) -> None:
        self.hash(f"{item} (record)", item.stored_checksum, item.checksum)
        record = self.record(ITEM_RECORDS.get(item.kind), item.metadata, f"{item} (record)", None)
        if item.kind not in ITEM_RECORDS:
            self.note("opaque", f"{item} is of a type that racekit does not decode. It is copied unchanged.")
        whole = with_cached(item, entries)
        owned: dict[Guid, list[tuple[Segment, bool]]] = {}
        meshes: dict[Guid, list[MeshRecord]] = {}
        for place, segment in enumerate(whole.segments):
            owned.setdefault(segment.owner, []).append((segment, place >= len(item.segments)))
        for mesh in record.meshes if isinstance(record, MetameshRecord) else ():
            meshes.setdefault(mesh.guid, []).append(mesh)
        for owner in owned | meshes:
            texture = record if isinstance(record, TextureRecord) and owner == item.guid else None
            self.owned_data(item, owned.get(owner, ()), meshes.get(owner, ()), texture)
        if record is None:
            return
        with self.reporting():
            for entry in entries:
                if entry.item == item.guid and is_stale(entry, item, find):
                    cooked = kinds.kind_name(entry.segment.kind)
                    self.fail("cache-stale", f"{item}: its cached {cooked} is of an older version of it.", _COOK_AGAIN)
            if editable and (missing := missing_data(whole)):
                message = f"{item}: no cache contains its {kinds.kind_name(missing[0][0])}, so the game can't use it."
                self.faults.append(Fault("cache-missing", "warning", message, _COOK_AGAIN))

    def owned_data(
        self,
        item: Item,
        segments: Iterable[tuple[Segment, bool]],
        meshes: Iterable[MeshRecord],
        texture: TextureRecord | None,
    ) -> None:
        """One mesh's or texture's segments, each with whether it is cached. No more than these are held at once."""
        decoded = {}
        for segment, cached in segments:
            if segment.kind in (kinds.EDIT_DATA, kinds.VERTEX_STREAM, kinds.PIXELS, kinds.CLOTH_COOK, kinds.CLOTH_MAP):
                decoded[segment.kind] = self.payload(str(item), segment, cached)
            else:
                self.payload(str(item), segment, cached)
        for mesh in meshes:
            if fault := _mesh_fault(mesh, decoded.get(kinds.EDIT_DATA), decoded.get(kinds.VERTEX_STREAM)):
                self.fail("mesh-data-mismatch", f'{item} (mesh "{mesh.name}"): {fault}.')
            elif fault := _cloth_fault(mesh, decoded):
                self.fail("cloth-data-mismatch", f'{item} (mesh "{mesh.name}"): {fault}.')
        if texture and (fault := _pixel_fault(texture, decoded.get(kinds.PIXELS))):
            self.fail("texture-invalid", f"{item}: {fault}.")

    def payload(self, owner: str, segment: Segment, cached: bool) -> Record | bytes | None:
        """The segment's record, or its bytes if it has none; nothing when it can't be read."""
        self.segments += 1
        subject = f"{owner} ({kinds.kind_name(segment.kind)})"
        with self.reporting():
            data = segment.read()
            if not cached and isinstance(segment.stored, Span):
                self.hash(f"{subject} at offset {segment.stored.offset}", segment.hash, data_hash(data))
            record = self.record(SEGMENT_RECORDS.get(segment.kind), data, subject, segment.version)
            if isinstance(record, Optimized) and record.runtime_size != record.true_runtime_size:
                sizes = f"{record.runtime_size}, not {record.true_runtime_size}"
                self.fail("clip-segment-invalid", f"{subject} states a run-time size of {sizes}.")
            return record or data
        return None

    def record(self, layout: type[Record] | None, data: bytes, subject: str, version: int | None) -> Record | None:
        if layout is None:
            return None
        with self.reporting():
            record = layout.parse(data, subject, version)
            again = record.build(version)
            if again == data:
                self.rebuilt += 1
            else:
                offset = next((at for at, (a, b) in enumerate(zip(again, data, strict=False)) if a != b), len(again))
                self.fail("record-differs", f"{subject} does not rebuild to its bytes, from offset {offset}.")
            return record
        return None

    def hash(self, subject: str, stated: int | None, true: int) -> None:
        if stated == 0:
            self.note("hash-zero", f"{subject} has no hash, which the game is reported to accept.")
        elif stated not in (None, true):
            self.fail("hash-stale", f"{subject} has the hash {true:016x}, and the table says {stated:016x}.")


def _mesh_fault(mesh: MeshRecord, data: object, stream: object) -> str | None:
    data = data if isinstance(data, EditData) else None
    stream = stream if isinstance(stream, VertexStream) and len(stream.positions) else None
    if fault := geometry_fault(mesh, data, stream) or (frames_fault(mesh, data) if data else None):
        return fault
    if data and stream and (stream.positions != data.positions[data.vertices["position"], :3]).any():
        return "its vertex stream has other positions than its edit data"
    return None


def _cloth_fault(mesh: MeshRecord, decoded: Mapping[Guid, object]) -> str | None:
    data, cook, cloth_map = map(decoded.get, (kinds.EDIT_DATA, kinds.CLOTH_COOK, kinds.CLOTH_MAP))
    if isinstance(cook, ClothCook):
        return cook_fault(cook, mesh, data if isinstance(data, EditData) else None)
    return map_fault(cloth_map, mesh) if isinstance(cloth_map, ClothMap) else None


def _pixel_fault(record: TextureRecord, pixels: object) -> str | None:
    if not isinstance(pixels, bytes):
        return None
    sizes = record.level_sizes()
    if sizes and record.layer_count == 1 and sum(sizes) != len(pixels):
        return f"it has {len(pixels)} bytes of pixels, and its record needs {sum(sizes)}"
    if record.pixel_hash not in (0, pixel_hash(pixels)):
        return "its pixels do not have the hash that its record states"
    return None
