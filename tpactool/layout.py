"""A module's two layouts, published as one package or the Kit's with sources and caches, and its records' versions."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from racekit_common import RacekitError
from tpactool import kinds
from tpactool.cache import cache_chunks, cache_name, cache_of, with_cached
from tpactool.cooked import FindItem, cache_entries, cook, is_stale, missing_data
from tpactool.errors import UnknownLayoutError
from tpactool.folders import CACHES, EDITABLE, PUBLISHED, SOURCES, file_names
from tpactool.formats.master import MasterRecord
from tpactool.formats.metamesh import MetameshRecord
from tpactool.formats.skeleton import SkeletonRecord
from tpactool.formats.source import FbxSettings, MeshSettings, Product, SourceRecord
from tpactool.formats.texture import SourceImage, TextureRecord, TextureSettings
from tpactool.guids import NO_GUID, Guid, stable_guid
from tpactool.index import AssetIndex
from tpactool.items import Item, Segment, data_hash
from tpactool.package import Package, package_chunks, read_item, read_package
from tpactool.pixels import dds_file

_SAMPLES = 8  # TaleWorlds publishes all of a module at once, so a few records speak for it.
_SUFFIXES = {kinds.MATERIAL: "mtl", kinds.TEXTURE: "tex", kinds.CLIP: "anm"}
_IMPORTED: dict[Guid, type[SkeletonRecord | MetameshRecord | MasterRecord]] = {
    kinds.SKELETON: SkeletonRecord,
    kinds.METAMESH: MetameshRecord,
    kinds.MASTER: MasterRecord,
}
_ORDER = {kinds.NAME_TABLE: 0, kinds.EDIT_DATA: 1, kinds.VERTEX_STREAM: 2}


@dataclass(frozen=True)
class RecordVersions:
    """The versions to write: those that real files show, unless the install's own are newer."""

    mesh: int = 1
    texture: int = 2


def versions_of(native: AssetIndex) -> RecordVersions:
    """The newest versions, of those that we can write, in a sample of Native's records."""
    mesh, texture = [RecordVersions.mesh], [RecordVersions.texture]
    for kind in (kinds.METAMESH, kinds.TEXTURE):
        entries = [entry for entry in native.entries if entry.kind == kind]
        for entry in entries[:: len(entries) // _SAMPLES + 1]:
            with suppress(RacekitError):
                if kind == kinds.TEXTURE:
                    texture.append(TextureRecord.of(read_item(entry)).version)
                else:
                    mesh += [record.version for record in MetameshRecord.of(read_item(entry)).meshes]
    return RecordVersions(max(mesh), max(texture))


def with_versions(item: Item, versions: RecordVersions) -> Item:
    if item.kind == kinds.METAMESH:
        metamesh = MetameshRecord.of(item)
        meshes = tuple(replace(mesh, version=versions.mesh) for mesh in metamesh.meshes)
        return item.with_metadata(replace(metamesh, meshes=meshes).build())
    if item.kind == kinds.TEXTURE:
        texture = replace(TextureRecord.of(item), version=versions.texture, description_version=versions.texture - 1)
        return item.with_metadata(texture.build())
    return item


@dataclass(frozen=True)
class FbxSource:
    """A file that the Kit is told some items came from, so that it can import them again."""

    file_name: str
    data: bytes
    items: tuple[Guid, ...]


def editor_chunks(module: str, items: Sequence[Item], sources: Sequence[FbxSource]) -> dict[str, Iterable[bytes]]:
    # Without a source folder the game would not look in `Assets`, and an empty folder does not survive a zip.
    files: dict[str, Iterable[bytes]] = {
        f"{SOURCES}/README.txt": [b"The game reads Assets only while this folder exists.\r\n"]
    }
    by_guid = {item.guid: item for item in items}
    left = dict(by_guid)
    groups: list[tuple[str, list[Item]]] = []
    for source in sources:
        files[f"{SOURCES}/{source.file_name}"] = [source.data]
        products = [left.pop(guid) for guid in source.items]
        groups.append((f"{PurePosixPath(source.file_name).stem}_geo", _with_source(module, source, products)))
    for item, name in zip(left.values(), file_names(item.name for item in left.values()), strict=True):
        if item.kind == kinds.TEXTURE:
            files[f"{SOURCES}/{name}.dds"] = [image := dds_file(item)]
            item = _with_image(module, item, f"{name}.dds", image)
        if item.kind in _IMPORTED:  # Each has a source item, which EFSDK gives hash 0 when there is no file.
            groups.append((f"{name}_geo", _with_source(module, FbxSource(f"{name}.fbx", b"", ()), [item])))
        else:
            groups.append((f"{name}_{_SUFFIXES[item.kind]}", [item]))
    for name, (_, group) in zip(file_names(name for name, _ in groups), groups, strict=True):
        guid = stable_guid(module, NO_GUID, name)
        raw = [replace(item, segments=tuple(s for s in item.segments if s.kind not in kinds.COOKED)) for item in group]
        files[f"{EDITABLE}/{name}.tpac"] = package_chunks(Package.of(guid, raw))
        if entries := cache_entries(group, by_guid.get):
            files[f"{CACHES}/{cache_name(guid)}"] = cache_chunks(entries)
    return files


def _source_path(module: str, file_name: str) -> str:
    return f"$BASE/Modules/{module}/{SOURCES}/{file_name}"


def _with_source(module: str, source: FbxSource, products: Sequence[Item]) -> list[Item]:
    guid = stable_guid(module, kinds.SOURCE, source.file_name)
    record = SourceRecord(
        path=_source_path(module, source.file_name),
        file_hash=data_hash(source.data) if source.data else 0,
        products=tuple(Product(item.kind, item.guid) for item in products),
    )
    settings = FbxSettings(meshes=tuple(MeshSettings(item.name) for item in products if item.kind == kinds.METAMESH))
    return [
        Item(kinds.SOURCE, guid, source.file_name, record.build(), (settings.segment(guid),)),
        *(item.with_metadata(replace(_IMPORTED[item.kind].of(item), source=guid).build()) for item in products),
    ]


def _with_image(module: str, item: Item, file_name: str, image: bytes) -> Item:
    """The texture as if imported from a DDS file, whose blocks the Kit takes as they are."""
    record = replace(TextureRecord.of(item), source_path=_source_path(module, file_name), source_hash=data_hash(image))
    usage = "normalmap" if record.format == "BC5" else "specularmap" if item.name.endswith("_s") else "albedo"
    source = SourceImage(
        width=record.width, height=record.height, mip_count=record.mip_count, format=record.format, file_size=len(image)
    )
    pixels = Segment.of(item.guid, kinds.PIXELS, item.data(kinds.PIXELS), compressed=False)
    segments = (TextureSettings(usage=usage).segment(item.guid), source.segment(item.guid), pixels)
    return replace(item.with_metadata(record.build()), segments=segments)


def module_chunks(
    module: str,
    items: Iterable[Item],
    versions: RecordVersions | None = None,
    editor_sources: Sequence[FbxSource] | None = None,
) -> dict[str, Iterable[bytes]]:
    """Each file's path in the module, and its bytes piece by piece. With sources, even none, the editor's layout."""
    items = [with_versions(item, versions or RecordVersions()) for item in items]
    if editor_sources is not None:
        return editor_chunks(module, items, editor_sources)
    if not items:
        return {}
    return {f"{PUBLISHED}/{module}.tpac": package_chunks(Package.of(stable_guid(module, NO_GUID, PUBLISHED), items))}


def published_items(path: Path, find: FindItem) -> Iterator[tuple[Item, int]]:
    """Each item of an editor package as it is published, and how many of its segments had to be cooked here."""
    package = read_package(path)
    entries = cache_of(path, package.guid)
    for item in package.items:
        if item.kind == kinds.SOURCE:
            continue
        own = [entry for entry in entries if entry.item == item.guid]
        try:
            if item.kind == kinds.METAMESH:  # The cache may still hold data for meshes that an earlier import had.
                owners = {item.guid, *(mesh.guid for mesh in MetameshRecord.of(item).meshes)}
                own = [entry for entry in own if entry.segment.owner in owners]
            stale = [entry for entry in own if is_stale(entry, item, find)]
            whole = with_cached(item, (entry for entry in own if entry not in stale))
            lacking = dict.fromkeys([*missing_data(whole), *((e.segment.kind, e.segment.owner) for e in stale)])
        except UnknownLayoutError:
            whole, lacking = with_cached(item, own), {}
        segments = [
            *(segment for segment in item.segments if segment.kind not in kinds.EDITOR_ONLY),
            *map(_inline, whole.segments[len(item.segments) :]),
            *(cook(item, kind, owner, find) for kind, owner in lacking),
        ]
        segments.sort(key=lambda segment: _ORDER.get(segment.kind, len(_ORDER)))
        yield replace(item, segments=tuple(segments)), len(lacking)


def _inline(cached: Segment) -> Segment:
    payload = cached.read()
    if cached.compressed:
        return replace(cached, hash=data_hash(payload))
    return Segment.of(cached.owner, cached.kind, payload, version=cached.version)
