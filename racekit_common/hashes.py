"""The hash of a file's content."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import xxhash

from racekit_common.inputs import once_if_large


@once_if_large
def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def content_hash(chunks: Iterable[bytes]) -> str:
    """What `file_hash` gives for a file of these."""
    digest = xxhash.xxh3_64()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()
