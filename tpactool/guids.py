"""GUIDs, held as the 16 bytes that a package stores."""

from collections.abc import Sequence

import xxhash

Guid = bytes
NO_GUID: Guid = bytes(16)

_TEMPLATE = b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx\n"


def _swap_groups(guid: bytes) -> bytes:
    """Between Microsoft's stored order and the order of the text form."""
    return guid[3::-1] + guid[5:3:-1] + guid[7:5:-1] + guid[8:]


def guid_texts(guids: Sequence[Guid]) -> list[str]:
    """The text forms, made a column of digits at a time: an install has tens of thousands."""
    digits, lines = b"".join(guids).hex().encode(), bytearray(_TEMPLATE * len(guids))
    sources = (2 * byte + half for byte in _swap_groups(bytes(range(16))) for half in (0, 1))
    places = (place for place, mark in enumerate(_TEMPLATE) if mark == ord("x"))
    for source, place in zip(sources, places, strict=True):
        lines[place :: len(_TEMPLATE)] = digits[source::32]
    return lines.decode().split()


def guid_text(guid: Guid) -> str:
    return guid_texts([guid])[0]


def parse_guid(text: str) -> Guid:
    """Raises ValueError when the text is not a GUID."""
    guid = bytes.fromhex(text.strip("{}").replace("-", ""))
    if len(guid) != len(NO_GUID):
        raise ValueError(f"{text} is not a GUID")
    return _swap_groups(guid)


def stable_guid(module: str, kind: Guid, name: str) -> Guid:
    """The same GUID on every build, and another in every module. It has the version 4 marks, as the Kit's do."""
    guid = bytearray(xxhash.xxh3_128_digest(kind + f"{module}\0{name}".encode(errors="surrogateescape")))
    guid[7] = guid[7] & 0x0F | 0x40
    guid[8] = guid[8] & 0x3F | 0x80
    return bytes(guid)
