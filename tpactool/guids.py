"""GUIDs, held as the 16 bytes that a package stores."""

import xxhash

Guid = bytes
NO_GUID: Guid = bytes(16)


def _swap_groups(guid: bytes) -> bytes:
    """Between Microsoft's stored order and the order of the text form."""
    return guid[3::-1] + guid[5:3:-1] + guid[7:5:-1] + guid[8:]


def guid_text(guid: Guid) -> str:
    digits = _swap_groups(guid).hex()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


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
