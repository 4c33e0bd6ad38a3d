"""Dump and verify packages and caches."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from racekit_common import Failure, Progress, RacekitError, file_errors, no_progress
from tpactool import (
    AssetDump,
    AssetIndex,
    FileCheck,
    Paths,
    dump_cached,
    dump_item,
    find_files,
    kinds,
    read_cache,
    select_some,
    verify_cache,
    verify_package,
    with_neighbours,
)


@dataclass(frozen=True)
class AssetDumps:
    assets: tuple[AssetDump, ...]
    failures: tuple[Failure, ...]


@dataclass(frozen=True)
class Verification:
    ok: bool  # no fault is an error
    packages: tuple[FileCheck, ...]
    caches: tuple[FileCheck, ...]  # those that were checked without a package


@file_errors()
def dump_assets(
    paths: Paths, types: str | Iterable[str] = (), name: str | None = None, full: bool = False
) -> AssetDumps:
    """The records of the assets that match. `full` adds every vertex and key."""
    packages, caches = find_files(paths)
    if not packages:
        return AssetDumps(tuple(dump_cached(path, entry, full) for path in caches for entry in read_cache(path)), ())
    index, neighbours = AssetIndex.of_packages(packages), with_neighbours(packages)
    dumps, failures = [], [Failure.of(path, error) for path, error in index.faults.items()]
    for entry in select_some(index, types, name):
        try:
            dumps.append(dump_item(entry, neighbours, full))
        except RacekitError as error:
            failures.append(Failure.of(entry.path, error))
    return AssetDumps(tuple(dumps), tuple(failures))


@file_errors()
def verify_packages(paths: Paths, progress: Progress = no_progress) -> Verification:
    """Check sizes, hashes and caches, and that every record of a known type rebuilds to its bytes."""
    packages, caches = find_files(paths)
    index = cache(lambda: with_neighbours(packages))
    checks: list[FileCheck] = []
    for path in packages:
        progress(len(checks), len(packages))
        checks.append(verify_package(path, lambda guid: index().load_guid(kinds.MASTER, guid)))
    done = {check.cache.resolve() for check in checks if check.cache}
    loose = [verify_cache(path) for path in caches if path.resolve() not in done]
    ok = not any(fault.severity == "error" for check in (*checks, *loose) for fault in check.faults)
    return Verification(ok, tuple(checks), tuple(loose))
