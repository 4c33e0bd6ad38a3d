"""Save a changed package safely: with a backup, read back, and its cache kept true."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from racekit_common import RacekitError, is_same_file, replace_files, require_replaceable, resolved
from tpactool.cache import CacheEntry, cache_chunks, cache_path, read_cache
from tpactool.cooked import cook, input_hashes
from tpactool.items import Item, Segment
from tpactool.package import Package, package_chunks, read_package

Guard = Callable[[], None]
"""Called before a package is replaced. It raises while the game or the Kit may have it open."""


@dataclass(frozen=True)
class Saved:
    path: Path
    backup: Path | None  # None when no file was replaced, or nothing changed
    changed: bool = True


def save_package(path: Path, package: Package, guard: Guard, output: Path | None = None, force: bool = False) -> Saved:
    """Write a package that was read from `path` and then changed: in place, or to `output`.

    The caller holds `locked` from before it read the package.
    """
    if output is not None:
        require_replaceable(output, force)
        if not is_same_file(output, path):
            return Saved(output, write_package(output, package, guard))
    old = read_package(path)
    if _contents(old) == _contents(package):
        return Saved(path, None, changed=False)
    cache = cache_path(path, old.guid)
    entries = read_cache(cache) if cache else ()
    true_entries = _refreshed(entries, old, package)
    stale = {cache: cache_chunks(true_entries)} if cache and true_entries != entries else {}
    return Saved(path, write_package(path, package, guard, stale))


def write_package(
    path: Path, package: Package, guard: Guard, beside: Mapping[Path, Iterable[bytes]] | None = None
) -> Path | None:
    """The file, and those `beside` it, change only once it has been read back whole. Returns its backup, if any."""
    if resolved(path).exists():
        guard()

    def check(file: Path, draft: Path) -> None:
        if file != path:
            return
        written = read_package(draft)
        pairs = zip(_segments(written), _segments(package), strict=True)
        if _contents(written) != _contents(package) or any(a.stored_bytes() != b.stored_bytes() for a, b in pairs):
            raise RacekitError(f"{path} did not read back as written, so it was left as it was.", "Check the disk.")

    return replace_files({path: package_chunks(package), **(beside or {})}, check).get(path)


def _segments(package: Package) -> list[Segment]:
    return [segment for item in package.items for segment in item.segments]


def _contents(package: Package) -> list[Item]:
    """The items, whatever file they came from. A segment's hash stands for its data."""
    return [
        replace(
            item,
            segments=tuple(replace(segment, stored=b"") for segment in item.segments),
            stored_checksum=None,
            path=None,
        )
        for item in package.items
    ]


def _refreshed(entries: tuple[CacheEntry, ...], old: Package, new: Package) -> tuple[CacheEntry, ...]:
    """The cache without the entries of items that are gone, and cooked again where its inputs changed.

    The game uses a stale entry as it is, so a change that only the Kit could cook is refused.
    """
    before, after = ({item.guid: item for item in package.items} for package in (old, new))
    kept = []
    for entry in entries:
        was, item, cooked = before.get(entry.item), after.get(entry.item), entry.segment
        if was and not item:
            continue
        if was and item and was != item:
            inputs = input_hashes(item, cooked, after.get)
            if inputs != input_hashes(was, cooked, before.get):
                entry = CacheEntry(
                    item.guid, cook(item, cooked.kind, cooked.owner, after.get), tuple(known or 0 for known in inputs)
                )
        kept.append(entry)
    return tuple(kept)
