"""Asset folders, packages, caches and GUIDs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from audit.assets import Assets, label
from audit.report import Doubt, Faults, Flaw
from audit.rule import MODDERS, TAOM, Scope, Topic
from race_xml import LFS_POINTER, Origin
from racekit_common import RacekitError, counted, quoted
from rig.names import UNUSED
from tpactool import (
    CACHES,
    EDITABLE,
    PUBLISHED,
    SOURCES,
    Entry,
    Guid,
    Item,
    Package,
    Span,
    UnknownLayoutError,
    cache_name,
    cache_of,
    describe,
    editable_module,
    files_under,
    kinds,
    tree,
)

topic = Topic("assets", "Packages and caches")

_SAVE_AGAIN = "Restore the file from a backup, or save it again from the Modding Kit."
_COOK_AGAIN = "Open the module in the Modding Kit, which rebuilds RuntimeDataCache, and ship that folder too."


def _without_path(error: RacekitError, path: Path) -> str:
    return error.cause.replace(f"{path}: ", "The ").replace(str(path), path.name)


def _is_lfs_pointer(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(LFS_POINTER)) == LFS_POINTER
    return False


def _unreadable(scope: Scope, path: Path, error: RacekitError) -> Flaw | Doubt:
    cause = _without_path(error, path)
    if isinstance(error, UnknownLayoutError):
        return Doubt(f"{path.name} contains {error.variant.partition(' before ')[0]}, which racekit can't read.")
    return Flaw(path.name, Origin(scope.assets.own_packages[path], path, 0), cause, error.remedy, same=True)


@topic.rule(
    "error",
    "The game shows an error or crashes at start-up.",
    _SAVE_AGAIN,
    TAOM,
    "Potential read/write miss match",
)
def package_corrupt(scope: Scope) -> Faults:
    """A package is damaged, or the file is only a Git LFS pointer.

    The audit checks the header, the table of contents, and the place and compression of the data.
    """
    for path, package in scope.assets.containers.items():
        if isinstance(package, RacekitError) and _is_lfs_pointer(path):
            yield Flaw(
                path.name,
                Origin(scope.assets.own_packages[path], path, 0),
                f"{path.name} is only a Git LFS pointer, and not the package itself.",
                "Run `git lfs pull`, or download a release. The archive of a repository contains only pointers.",
                effect="None of its assets is there for the game.",
                same="pointer",
                across_files=True,
            )
        elif isinstance(package, RacekitError):
            yield _unreadable(scope, path, package)
    for failure in scope.assets.failures():
        if failure.data != kinds.OPTIMIZED and isinstance(scope.assets.containers[failure.entry.path], Package):
            yield _unreadable(scope, failure.entry.path, failure.error)


@topic.rule(
    "warning",
    "Its clips are missing in the game.",
    "Write the package again, with no gaps between its pieces of data.",
    MODDERS,
)
def package_padded(scope: Scope) -> Faults:
    """A package with clips has unused bytes between its pieces of data."""
    for path, package in scope.assets.containers.items():
        if isinstance(package, Package) and any(item.kind == kinds.CLIP for item in package.items):
            stored = (segment.stored for item in package.items for segment in item.segments)
            spans = sorted((span.offset, span.length) for span in stored if isinstance(span, Span) and span.length)
            gaps = (start + size for (start, size), (after, _) in pairwise(spans) if after > start + size)
            if (gap := next(gaps, None)) is not None:
                yield Flaw(path.name, scope.assets.origin(package.items[0]), f"{path.name} has a gap at offset {gap}.")


@topic.rule("warning", "Usually nothing goes wrong, but one mesh was reported to be invisible.", _SAVE_AGAIN, TAOM)
def hash_stale(scope: Scope) -> Faults:
    """An item's checksum, or the hash of its data, does not match the item. A hash of zero is a remark."""
    for entry, stated in scope.assets.reader.stale.items() if scope.assets.read_all() else ():
        cause = f"{label(entry)} has {'a hash that does not match its data' if stated else 'no hash'}."
        yield Flaw(entry.name, scope.assets.origin(entry), cause, severity=None if stated else "remark", same=True)


def _shelved(scope: Scope, *names: str) -> Iterator[tuple[Flaw, bool]]:
    """For each unloaded folder of these names that has items of its own: a fault, and whether a race needs them."""
    assets = scope.assets
    for module, folder, entries in assets.unloaded_trees:
        if folder.name.lower() not in map(str.lower, names):
            continue
        only_here = [
            entry for entry in entries if entry.kind != kinds.SOURCE and not assets.find(entry.kind, entry.name)
        ]
        reached = assets.reach.names
        needed = [entry for entry in only_here if (entry.kind, entry.name.lower()) in reached]
        if shown := needed or only_here:
            cause = f"{folder.name} alone contains {counted(len(only_here), 'item')}"
            cause += f". The race needs {quoted(e.name for e in needed)}." if needed else ", none that a race needs."
            origin, details = Origin(module, shown[0].path, 0), tuple(entry.name for entry in only_here)
            yield Flaw(folder.name, origin, cause, details=details), bool(needed)


@topic.rule(
    "error",
    "The game uses only one of these folders in each module, so those items never load.",
    "Ship either Assets with AssetSources and RuntimeDataCache, or AssetPackages alone.",
    TAOM,
    "Loading packages",
)
def tree_shadowed(scope: Scope) -> Faults:
    """The module has both an Assets and an AssetPackages folder, and some items are only in AssetPackages.

    If there is also an AssetSources folder, the game uses Assets. If not, modders' reports disagree, and this is a
    warning. It is a remark if no race needs those items.
    """
    for fault, needed in _shelved(scope, PUBLISHED):
        yield replace(fault, severity=None if needed else "remark")
    for module in scope.audited:
        editable, published = tree(scope.home(module), EDITABLE), tree(scope.home(module), PUBLISHED)
        packages = [path for path, name in scope.assets.own_packages.items() if name == module.id]
        if editable and published and packages and not tree(scope.home(module), SOURCES):
            cause = f"{module.id} has {editable.name} beside {published.name}."
            effect = f"If the game takes {editable.name}, nothing in {published.name} loads."
            yield Flaw(published.name, Origin(module.id, packages[0], 0), cause, severity="warning", effect=effect)


@topic.rule(
    "error",
    "Players' games do not read that folder, so these never load.",
    "Publish the module for the client, which writes AssetPackages.",
    "TaleWorlds' documentation",
    "Could not find any asset directory",
)
def tree_unread(scope: Scope) -> Faults:
    """Items that a race needs are only in EmAssetPackages or DsAssetPackages.

    Only the Modding Kit and servers read those. If the items are only in Assets, and there is no AssetSources folder,
    this is a warning.
    """
    yield from (fault for fault, needed in _shelved(scope, "EmAssetPackages", "DsAssetPackages") if needed)
    for fault, needed in _shelved(scope, EDITABLE):
        if needed:
            effect = "The game is reported to read Assets only if AssetSources is there too."
            yield replace(fault, severity="warning", effect=effect, fix="Add an AssetSources folder, or publish.")


@topic.rule(
    "error",
    "It is missing in the game, or the game crashes when it needs it.",
    _COOK_AGAIN,
    MODDERS,
    "Unable to find data",
    "Cannot read render buffers of mesh",
)
def cache_missing(scope: Scope) -> Faults:
    """A mesh, texture or clip has no data that the game can draw or play, either in its package or in a cache."""
    for item, data in _uncooked(scope.assets):
        editable = bool(item.path and editable_module(item.path))
        if data != kinds.OPTIMIZED or editable:
            fault = f"has no {kinds.kind_name(data)} in its package{' or in a cache' if editable else ''}"
            yield replace(scope.assets.flaw(item, fault, same=True), fix="" if editable else "Publish it again.")


def _uncooked(assets: Assets) -> Iterator[tuple[Item, Guid]]:
    """Each item that lacks data that the Kit computes, with the type of the data."""
    for mesh in assets.meshes.values():
        if not all(mesh.item.segment(kinds.VERTEX_STREAM, part.record.guid) for part in mesh.parts):
            yield mesh.item, kinds.VERTEX_STREAM
    for texture in assets.surfaces.textures if assets.surfaces else ():
        if not texture.item.segment(kinds.PIXELS):
            yield texture.item, kinds.PIXELS
    yield from ((clip.item, kinds.OPTIMIZED) for clip in assets.clips if clip.lacks_keys)


def _stale_caches(assets: Assets) -> Iterator[tuple[Item, Guid]]:
    by_package: dict[Path | None, dict[Guid, Item]] = {}
    for item in assets.read_all():
        by_package.setdefault(item.path, {})[item.guid] = item
    for path, package in assets.containers.items():
        if isinstance(package, Package) and (items := by_package.get(path)):
            from tpactool import is_stale

            with suppress(RacekitError):  # What can't be read is reported as that.
                for entry in cache_of(path, package.guid):
                    if entry.item in items and is_stale(entry, items[entry.item], assets.reader.by_guid):
                        yield items[entry.item], entry.segment.kind


@topic.rule("warning", "The game uses the old data, or freezes on it.", _COOK_AGAIN, TAOM)
def cache_stale(scope: Scope) -> Faults:
    """The cached data of an item is out of date. A cache file that belongs to no package is a remark."""
    assets = scope.assets
    for item, data in _stale_caches(assets):
        yield assets.flaw(item, f"has changed since its {kinds.kind_name(data)} was cached", same=True)
    for module in scope.audited:
        packages = [found for path, found in assets.containers.items() if assets.own_packages[path] == module.id]
        folder = tree(scope.home(module), CACHES)
        if folder and tree(scope.home(module), EDITABLE) and packages and all(isinstance(p, Package) for p in packages):
            names = {cache_name(package.guid).lower() for package in packages if isinstance(package, Package)}
            if orphans := [path for path in files_under(folder, ".rdc") if path.name.lower() not in names]:
                yield Flaw(
                    orphans[0].name,
                    Origin(module.id, orphans[0], 0),
                    f"{folder.name} has {counted(len(orphans), 'cache')} with no package.",
                    "Delete them.",
                    "remark",
                    "They waste space, and one was reported to precede a crash.",
                    tuple(path.name for path in orphans),
                )


def _clashes(scope: Scope, key: Callable[[Entry], object]) -> Iterator[tuple[Entry, Entry]]:
    """An audited module's item, and another that has its key."""
    assets = scope.assets
    ours = set(map(key, assets.own_entries))
    first: dict[object, Entry] = {}
    for entry in assets.index.entries if ours else ():
        if key(entry) in ours and (earlier := first.setdefault(key(entry), entry)) is not entry:
            if entry.path in assets.own_packages:
                yield entry, earlier
            elif earlier.path in assets.own_packages:
                yield earlier, entry


def _whose(scope: Scope, entry: Entry) -> str:
    return f"{scope.assets.origin(entry).module}'s {entry.path.name}"


@topic.rule(
    "error",
    "The game drops the one that loads later, and shows the other's art or crashes.",
    "Import it again under a new name, or remove the copy.",
    MODDERS,
    "already added from package",
)
def guid_clash(scope: Scope) -> Faults:
    """Two loaded items have the same GUID."""
    for ours, other in _clashes(scope, lambda entry: entry.guid):
        cause = f"{label(ours)} has the GUID of the {describe(None, other.kind, other.name)} in {_whose(scope, other)}."
        yield Flaw(ours.name, scope.assets.origin(ours), cause, same=other.path)


@topic.rule(
    "remark",
    "The later one replaces the earlier everywhere, for humans too.",
    "Rename it, unless it is meant to replace the other.",
    MODDERS,
    "Overriding item",
    "Unable to register animation clip",
)
def name_clash(scope: Scope) -> Faults:
    """Two loaded items have the same type and name. For clips and skeletons this is an error."""
    for ours, other in _clashes(scope, lambda entry: (entry.kind, entry.name)):
        if ours.guid == other.guid or ours.kind == kinds.SOURCE or ours.name.endswith(UNUSED):
            continue
        cause = f"{label(ours)} has the name of one in {_whose(scope, other)}."
        fault = Flaw(ours.name, scope.assets.origin(ours), cause, same=other.path)
        if ours.kind in (kinds.CLIP, kinds.SKELETON):
            fault = replace(fault, severity="error", effect="The game refuses the later one.", fix="Rename it.")
        yield fault
