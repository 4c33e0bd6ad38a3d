"""GUIDs, held as the 16 bytes that a package stores."""

from collections.abc import Sequence
from uuid import UUID

import xxhash

Guid = bytes
NO_GUID: Guid = bytes(16)

_TEMPLATE = b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx\n"


def guid_texts(guids: Sequence[Guid]) -> list[str]:
    """The text forms, made a column of digits at a time: an install has tens of thousands."""
    digits, lines = b"".join(guids).hex().encode(), bytearray(_TEMPLATE * len(guids))
    sources = (2 * byte + half for byte in UUID(bytes_le=bytes(range(16))).bytes for half in (0, 1))
    places = (place for place, mark in enumerate(_TEMPLATE) if mark == ord("x"))
    for source, place in zip(sources, places, strict=True):
        lines[place :: len(_TEMPLATE)] = digits[source::32]
    return lines.decode().split()


def guid_text(guid: Guid) -> str:
    return str(UUID(bytes_le=guid))


def parse_guid(text: str) -> Guid:
    """Raises ValueError when the text is not a GUID."""
    return UUID(text).bytes_le


def stable_guid(module: str, kind: Guid, name: str) -> Guid:
    """The same GUID on every build, and another in every module. It has the version 4 marks, as the Kit's do."""
    digest = xxhash.xxh3_128_digest(kind + f"{module}\0{name}".encode(errors="surrogateescape"))
    return UUID(bytes_le=digest, version=4).bytes_le
