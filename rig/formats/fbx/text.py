"""Decode ASCII FBX."""

import json
import re
from typing import Any

import numpy as np

from rig.arrays import Floats
from rig.formats.fbx.records import FbxRecord, Fields, require_version
from rig.formats.limits import NESTING, DamageError

_TOKENS = re.compile(
    r"""(?P<array>\*\d++\s*+\{[^{}]*+\})
    | (?P<name>[A-Za-z_][\w|]*+):
    | "(?P<text>[^"]*+)"
    | (?P<open>\{) | (?P<close>\})
    | ;[^\r\n]*+
    | (?P<word>[^\s,{}";]++)""",
    re.VERBOSE,
)
_NOT_A_NUMBER = re.compile(r"-?(?:1\.#\w+|nan\(\w*\))")  # as Microsoft's C library prints them


class _Array(str):
    """The text of an array, until its numbers are needed."""

    def numbers(self) -> Floats:
        text = self.partition("a:")[2].strip("}, \t\r\n")
        if "#" in text or "(" in text:
            text = _NOT_A_NUMBER.sub("nan", text)
        return np.array(text.split(",") if text else [], dtype=float)


class _TextRecord(FbxRecord):
    __slots__ = ("end", "nested", "start", "stored")

    def __init__(self, name: str, start: int, end: int) -> None:
        self.name, self.start, self.end = name, start, end
        self.stored: list[Any] = []
        self.nested: list[FbxRecord] = []

    def values(self) -> list[Any]:
        return [value.numbers() if isinstance(value, _Array) else value for value in self.stored]

    def children(self) -> list[FbxRecord]:
        return self.nested

    def span(self) -> tuple[int, int]:
        return self.start, self.end


def decode_text(data: bytes) -> str:
    """Bytes of another code page are kept as surrogates, so that the text can be written back."""
    return data.decode(json.detect_encoding(data), errors="surrogateescape")


def parse_text(data: bytes) -> Fields:
    text = decode_text(data)
    if version := re.search(r"FBXVersion:\s*(\d{1,9})", text):
        require_version(int(version[1]))
    current = _TextRecord("", 0, 0)
    opened = [current]
    for token in _TOKENS.finditer(text):
        kind = token.lastgroup
        if kind == "name":
            current = _TextRecord(token[kind], *token.span())
            opened[-1].nested.append(current)
        elif kind == "open":
            opened.append(current)
            NESTING.check(len(opened))
        elif kind == "close":
            opened.pop().end = token.end()
        elif kind:
            current.stored.append(_value(kind, token[kind]))
            current.end = token.end()
    if len(opened) != 1:
        raise DamageError("it is cut short")
    return opened[0].fields()


def _value(kind: str, text: str) -> Any:
    if kind == "text":
        return text.encode(errors="surrogateescape").decode(errors="replace").replace("&quot;", '"')
    if kind == "array":
        return _Array(text)
    if text.lstrip("-").isdecimal():
        return int(text)  # Ids and times can exceed what a float holds exactly.
    try:
        return float(text)
    except ValueError:
        return text
