"""Keep a function's result under a key of its arguments, for as long as the files that it read stay the same.

Each result is one file, written whole and with a checksum. So the folder may be deleted, damaged or shared at any time.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar, TypeVarTuple

import xxhash

from racekit_common.errors import RacekitError
from racekit_common.files import write_file
from racekit_common.inputs import Stamps, note_facts, note_stamps, stamp, watching_facts, watching_inputs
from racekit_common.stored import content_key, from_bytes, to_bytes

Arguments = TypeVarTuple("Arguments")
Job = TypeVar("Job")
Result = TypeVar("Result")

_SUFFIX = ".result"
_CHECKSUM = 16  # bytes
_TICK = 2  # seconds, of the coarsest file times
_ABSENT: Any = object()


@dataclass(frozen=True)
class ResultCache:
    folder: Path
    version: str  # of the code that makes the results
    packages: tuple[str, ...]  # whose records a result may contain
    limit: int = 3_000_000_000  # bytes. The Empire's whole wardrobe needs 2 GB.
    spare: int = 500_000_000  # of those, for results that the last job did not use
    mode: Literal["use", "renew", "only"] = "use"  # "renew" works all out again, and "only" nothing


@dataclass(frozen=True)
class _Used:
    """A result counts as used with each one that was made from it, since the next edit may need it."""

    key: str


class NotCachedError(Exception):
    """A result that would have to be worked out, and the mode is "only"."""


_OPEN: ContextVar[ResultCache | None] = ContextVar("cache", default=None)


@contextmanager
def caching(cache: ResultCache | None) -> Iterator[None]:
    token = _OPEN.set(cache)
    try:
        yield
    finally:
        _OPEN.reset(token)


@contextmanager
def trimming(cache: ResultCache) -> Iterator[None]:
    """Keep the cache within its limits after a job. One that failed has not said which results are still of use."""
    start = time.time() - _TICK
    try:
        yield
    except BaseException:
        _trim(cache, 0)
        raise
    _trim(cache, start)


def open_cache() -> ResultCache | None:
    """For handing on to another process."""
    return _OPEN.get()


def cached(function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    """`function(*arguments)`: one at a module's top level, which depends only on those and the files that it notes."""
    cache = _OPEN.get()
    if cache is None:
        return function(*arguments)
    key = content_key((cache.version, function, arguments))
    result: Result = _recall(cache, key)
    if result is _ABSENT:
        with _working(cache) as (inputs, facts):
            result = function(*arguments)
        result = _keep(cache, key, result, inputs, facts)
    return result


def cached_each(
    function: Callable[[Sequence[Job], *Arguments], Iterable[Result]], jobs: Sequence[Job], *arguments: *Arguments
) -> list[Result]:
    """`function(jobs, *arguments)` gives a result for each job. It is called once, with the jobs that have none yet."""
    cache = _OPEN.get()
    if cache is None or not jobs:
        return list(function(jobs, *arguments)) if jobs else []
    shared = content_key((cache.version, function, arguments))
    keys = [content_key((shared, job)) for job in jobs]
    results = [_recall(cache, key) for key in keys]
    if places := [place for place, result in enumerate(results) if result is _ABSENT]:
        with _working(cache) as (inputs, facts):
            made = list(function([jobs[place] for place in places], *arguments))
        for place, result in zip(places, made, strict=True):
            results[place] = _keep(cache, keys[place], result, inputs, facts)
    return results


@contextmanager
def _working(cache: ResultCache) -> Iterator[tuple[Stamps, list[object]]]:
    if cache.mode == "only":
        raise NotCachedError
    with watching_inputs() as inputs, watching_facts(object) as facts:
        yield inputs, facts


def _recall(cache: ResultCache, key: str) -> Any:
    if cache.mode == "renew":
        return _ABSENT
    try:
        data = memoryview((cache.folder / f"{key}{_SUFFIX}").read_bytes())
        if data[:_CHECKSUM] != _checksum(key, data[_CHECKSUM:]):
            return _ABSENT
        inputs, facts, result = from_bytes(data[_CHECKSUM:], cache.packages)
        if any(stamp(Path(path)) != then for path, then in inputs.items()):
            return _ABSENT
    except (OSError, ValueError):
        return _ABSENT
    note_stamps(inputs)
    note_facts([*facts, _Used(key)])
    for used in (*facts, _Used(key)):
        if isinstance(used, _Used) and used.key.isalnum():
            with suppress(OSError):
                os.utime(cache.folder / f"{used.key}{_SUFFIX}")
    return result


def _keep(cache: ResultCache, key: str, result: Result, inputs: Stamps, facts: list[object]) -> Result:
    """Returns the result as a later run will get it, so that both go on from the same bits in the same layout."""
    data, has_arrays = to_bytes((inputs, facts, result))
    if len(data) <= cache.limit:
        with suppress(RacekitError):  # It will only be worked out again.
            write_file(cache.folder / f"{key}{_SUFFIX}", [_checksum(key, data), data])
    note_facts([_Used(key)])
    stored: Result = from_bytes(data, cache.packages)[2] if has_arrays else result
    return stored


def _checksum(key: str, data: bytes | memoryview) -> bytes:
    checksum = xxhash.xxh3_128(key.encode())
    checksum.update(data)
    return checksum.digest()


def _trim(cache: ResultCache, start: float) -> None:
    """Delete what was used longest ago, with the drafts of killed builds, until the rest is within the limits."""
    files = []
    with suppress(OSError):
        for file in cache.folder.iterdir():
            with suppress(OSError):
                if file.suffix in (_SUFFIX, ".tmp"):
                    files.append((file.stat(), file))
    total = unused = 0
    for status, file in sorted(files, key=lambda each: -each[0].st_mtime_ns):
        total += status.st_size
        unused += status.st_size * (status.st_mtime < start)
        if total > cache.limit or unused > cache.spare:
            with suppress(OSError):
                file.unlink()
