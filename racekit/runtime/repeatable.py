"""The compiler of Windows stamps each DLL with the time and a random id. These are replaced, so that builds repeat."""

import struct

import xxhash

from racekit_common import RacekitError

_ID_BYTES = 16


def repeatable(dll: bytes) -> bytes:
    """The DLL with no time, and with a module id that follows from the rest of it."""
    content = bytearray(dll)
    try:
        (header,) = struct.unpack_from("<I", dll, 0x3C)
        struct.pack_into("<I", content, header + 8, 0)
        at = _module_id(dll)
    except (struct.error, ValueError) as error:
        raise RacekitError("The compiler wrote a file that is no DLL.", "See whether an antivirus took it.") from error
    content[at : at + _ID_BYTES] = bytes(_ID_BYTES)
    content[at : at + _ID_BYTES] = xxhash.xxh3_128_digest(content)
    return bytes(content)


def _module_id(dll: bytes) -> int:
    """Where it lies: first in the stream #GUID, whose offset and size stand before its name (ECMA-335, II.24.2)."""
    root = dll.index(b"BSJB\x01\x00\x01\x00")
    offset: int = struct.unpack_from("<I", dll, dll.index(b"#GUID\0", root) - 8)[0]
    return root + offset
