"""Stands in for csc.exe. Like it, it stamps each DLL with a time and a random id. The DLL's "code" is its command."""

import json
import os
import struct
import sys
from pathlib import Path


def main():
    words, home = sys.argv[1:], Path(__file__).parent
    if (home / "says.txt").exists():
        print((home / "says.txt").read_text())
        return 1
    options = [word[1:].partition(":") for word in words if word[0] in "/-"]
    for name in (value for key, _, value in options if key == "reference"):
        assert any((place / name).exists() for place in (Path(), home, home.parent / "lib/mono/4.5")), name
    sources = {word: Path(word).read_text() for word in words if word[0] not in "/-"}
    header = b"MZ".ljust(0x3C, b"\0") + struct.pack("<I4sHH4s", 0x40, b"PE", 0x8664, 1, os.urandom(4))
    streams = b"BSJB\1\0\1\0" + struct.pack("<II8s", 24, 16, b"#GUID") + os.urandom(16)
    output = next(value for key, _, value in options if key == "out")
    Path(output).write_bytes(header + streams + b"CODE" + json.dumps([words, sources]).encode())
    return 0
