"""Cooked data: which an item needs, what it was computed from, and computing it again without the Kit."""

from collections.abc import Callable, Iterable

import numpy as np

from racekit_common import RacekitError
from tpactool import kinds
from tpactool.animations import read_clip_range
from tpactool.cache import CacheEntry
from tpactool.formats.clip import ClipRecord
from tpactool.formats.master import MasterKeys
from tpactool.formats.metamesh import SIMULATED, MetameshRecord
from tpactool.formats.texture import TextureRecord
from tpactool.guids import NO_GUID, Guid
from tpactool.items import Item, Segment
from tpactool.keys import encode
from tpactool.meshes import read_edit_data
from tpactool.skeletons import nameless_skeleton
from tpactool.vertex_data import vertex_stream

FindItem = Callable[[Guid], Item | None]


def input_hashes(item: Item, cooked: Segment, find: FindItem) -> tuple[int | None, int | None]:
    """The first two hashes of a true entry. One is None where we can't know it."""
    if cooked.kind in (kinds.VERTEX_STREAM, kinds.CLOTH_COOK, kinds.CLOTH_MAP):
        return _hash(item, kinds.EDIT_DATA, cooked.owner), None if cooked.kind == kinds.CLOTH_MAP else 0
    if cooked.kind == kinds.PIXELS and item.kind == kinds.TEXTURE:
        return TextureRecord.of(item).source_hash, _hash(item, kinds.TEXTURE_SETTINGS)
    if cooked.kind == kinds.OPTIMIZED and item.kind == kinds.CLIP:
        return _hash(find(ClipRecord.of(item).master), kinds.KEYS), item.checksum
    return None, None


def is_stale(entry: CacheEntry, item: Item, find: FindItem) -> bool:
    return any(
        true not in (None, stated)
        for true, stated in zip(input_hashes(item, entry.segment, find), entry.inputs, strict=False)
    )


def missing_data(item: Item) -> list[tuple[Guid, Guid]]:
    """The type and owner of each cooked segment that the game needs and the item lacks."""
    needed = []
    if item.kind == kinds.METAMESH:
        record = MetameshRecord.of(item)
        needed = [(kinds.VERTEX_STREAM, mesh.guid) for mesh in record.meshes]
        cloth = kinds.CLOTH_COOK if record.cloth_mesh == NO_GUID else kinds.CLOTH_MAP
        needed += [(cloth, mesh.guid) for mesh in record.meshes if SIMULATED in mesh.flags and not item.segment(cloth)]
    elif item.kind == kinds.TEXTURE:
        needed = [(kinds.PIXELS, item.guid)]
    elif item.kind == kinds.CLIP:
        needed = [(kinds.OPTIMIZED, item.guid)]
    return [(kind, owner) for kind, owner in needed if not item.segment(kind, owner)]


def cook(item: Item, kind: Guid, owner: Guid, find: FindItem) -> Segment:
    """A vertex stream from its edit data, or a forward clip's keys from its master. Only the Kit cooks the rest."""
    if kind == kinds.VERTEX_STREAM:
        mesh = next(mesh for mesh in MetameshRecord.of(item).meshes if mesh.guid == owner)
        return vertex_stream(read_edit_data(item, mesh)).segment(owner)
    if (
        kind == kinds.OPTIMIZED
        and (record := ClipRecord.of(item)).end > record.start >= 0
        and (master := find(record.master))
    ):
        skeleton = nameless_skeleton(np.zeros((len(MasterKeys.of(master).bones), 3)))
        clip = read_clip_range(item, master, skeleton)
        return encode(clip.rotations, clip.origins[:, 0], round(record.start)).segment(owner)
    raise RacekitError(
        f"{item} has no up-to-date {kinds.kind_name(kind)} in its cache, and only the Modding Kit can compute that.",
        "Open the module in the Kit, which rebuilds RuntimeDataCache, then try again.",
    )


def cache_entries(items: Iterable[Item], find: FindItem) -> list[CacheEntry]:
    """The items' cooked segments as a cache holds them."""
    entries = [
        CacheEntry(item.guid, segment, tuple(known or 0 for known in input_hashes(item, segment, find)))
        for item in items
        for segment in item.segments
        if segment.kind in kinds.COOKED
    ]
    return sorted(entries, key=lambda entry: entry.key)


def _hash(item: Item | None, kind: Guid, owner: Guid | None = None) -> int | None:
    segment = item.segment(kind, owner) if item else None
    return segment.hash if segment else None
