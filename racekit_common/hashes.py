"""The hash of a file's content."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import xxhash

from racekit_common.inputs import stamp

_LARGE = 4_000_000  # bytes. A smaller file is quick to read, and can be written twice within one tick of its stamp.


def file_hash(path: Path) -> str:
    """A large file is read only once while its stamp stays the same, since several steps of a build ask."""
    return _known_hash(path.absolute(), stamp(path)) if path.stat().st_size > _LARGE else _hash(path)


def content_hash(chunks: Iterable[bytes]) -> str:
    """What `file_hash` gives for a file of these."""
    digest = xxhash.xxh3_64()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


@lru_cache(maxsize=1000)
def _known_hash(path: Path, _stamp: str) -> str:
    return _hash(path)


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
