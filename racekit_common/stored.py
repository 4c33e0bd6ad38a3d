"""Values as bytes, for the cache. Unlike a pickle, stored bytes name no function: reading only fills in records."""

import dataclasses
import sys
from collections.abc import Callable, Collection
from enum import Enum
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any

import msgspec
import xxhash

from racekit_common.inputs import stamp

_SAME = frozenset({type(None), bool, float})
_LONG = 256  # bytes; in a key, more than this are replaced by their hash
_COLLECTIONS: dict[str, Callable[[Any], Any]] = {"tuple": tuple, "list": list, "set": set, "frozenset": frozenset}


def to_bytes(value: object) -> tuple[bytes, bool]:
    """It takes plain values, paths, numpy's, and dataclasses, named tuples, structs and enums of those.

    Also returns whether it has arrays, which may come back in another order in memory.
    """
    flattener = _Flattener(for_key=False)
    return msgspec.msgpack.encode(flattener.flat(value)), flattener.has_arrays


def content_key(value: object) -> str:
    """A hash of all that is in the value. A path counts with its file's stamp. A `cache_key` stands for its object."""
    return xxhash.xxh3_128_hexdigest(msgspec.msgpack.encode(_Flattener(for_key=True).flat(value)))


def from_bytes(data: bytes | memoryview, packages: Collection[str]) -> Any:
    """Only the records of these packages are made. Anything else is a ValueError."""
    try:
        return _Builder(frozenset(packages)).built(msgspec.msgpack.decode(data))
    except (AttributeError, ImportError, LookupError, RecursionError, TypeError) as error:
        raise ValueError("not a stored value") from error


@cache
def _fields(kind: type) -> tuple[str, ...] | None:
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind))
    if issubclass(kind, msgspec.Struct):
        return kind.__struct_fields__
    return getattr(kind, "_fields", None) if issubclass(kind, tuple) else None


class _Flattener:
    """Each value that MessagePack would change becomes a list that begins with its kind."""

    def __init__(self, for_key: bool) -> None:
        self.for_key = for_key
        self.seen: dict[int, tuple[int, object]] = {}  # The object is kept, so that its id is not used again.
        self.has_arrays = False
        self.stamp = cache(stamp)

    def flat(self, value: Any) -> Any:
        kind = type(value)
        if kind in _SAME or (kind is str and value.isascii()) or (kind is int and -(1 << 63) <= value < 1 << 64):
            return value
        if kind is bytes and len(value) <= _LONG:
            return value
        if kind is tuple or kind is list:
            return [kind.__name__, *map(self.flat, value)]
        if kind is dict:
            return ["dict", *(self.flat(each) for pair in value.items() for each in pair)]
        if (known := self.seen.get(id(value))) is not None:
            return ["again", known[0]]
        flat = self._single(value)
        if flat is None:
            flat = self._shared(value)
            self.seen[id(value)] = len(self.seen), value
        return flat

    def _single(self, value: Any) -> list[Any] | None:
        if self.for_key and isinstance(value, FunctionType):
            if "." in value.__qualname__ or "<" in value.__qualname__:
                raise TypeError(f"{value.__qualname__} may depend on more than its arguments")
            return ["function", value.__module__, value.__name__]
        if isinstance(value, Enum):
            return ["enum", f"{type(value).__module__}:{type(value).__name__}", value.name]
        if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.generic):
            return ["number", value.dtype.str, value.tobytes()]
        if isinstance(value, str):
            return ["text", value.encode(errors="surrogatepass")]
        if isinstance(value, int):
            return ["int", hex(value)]
        if isinstance(value, Path):
            return ["path", self.flat(str(value)), *([self.stamp(value)] if self.for_key else [])]
        if isinstance(value, set | frozenset):  # Their order differs between runs.
            return [type(value).__name__, *map(self.flat, sorted(value, key=repr))]
        return None

    def _shared(self, value: Any) -> list[Any]:
        """These are stored once, however often they are referred to, and come back as one object."""
        kind: Any = type(value)
        if self.for_key and hasattr(kind, "cache_key"):
            return ["key", self.flat(value.cache_key)]
        if (fields := _fields(kind)) is not None:
            return ["record", f"{kind.__module__}:{kind.__name__}", *[self.flat(getattr(value, f)) for f in fields]]
        if kind is bytes:
            return ["bytes", self._data(value)]
        if (numpy := sys.modules.get("numpy")) and kind is numpy.ndarray and not value.dtype.hasobject:
            self.has_arrays = True
            data = numpy.ascontiguousarray(value).reshape(-1).view("u1").data
            return ["array", self.flat(numpy.lib.format.dtype_to_descr(value.dtype)), value.shape, self._data(data)]
        raise TypeError(f"a {kind.__name__} can't be cached")

    def _data(self, data: bytes | memoryview) -> bytes | memoryview:
        return xxhash.xxh3_128_digest(data) if self.for_key else data


class _Builder:
    def __init__(self, packages: frozenset[str]) -> None:
        self.packages = packages
        self.shared: list[object] = []
        self.kind = cache(self._kind)

    def built(self, flat: Any) -> Any:
        if type(flat) is not list:
            return flat
        tag, built = flat[0], self.built
        if tag == "record":
            value = self._record(self.kind(flat[1]), [built(x) if type(x) is list else x for x in flat[2:]])
        elif tag in _COLLECTIONS:
            return _COLLECTIONS[tag](map(built, flat[1:]))
        elif tag == "bytes":
            value = flat[1]
        elif tag == "array":
            import numpy as np

            value = np.frombuffer(flat[3], np.lib.format.descr_to_dtype(built(flat[1]))).reshape(flat[2]).copy()
        else:
            return self._single(tag, flat[1:])
        self.shared.append(value)
        return value

    def _single(self, tag: str, rest: list[Any]) -> Any:
        match tag:
            case "again":
                return self.shared[rest[0]]
            case "dict":
                each = map(self.built, rest)
                return dict(zip(each, each, strict=True))
            case "enum":
                return self.kind(rest[0])[rest[1]]
            case "text":
                return rest[0].decode(errors="surrogatepass")
            case "int":
                return int(rest[0], 16)
            case "path":
                return Path(self.built(rest[0]))
            case "number":
                import numpy as np

                return np.frombuffer(rest[1], rest[0])[0]
        raise LookupError(tag)

    def _kind(self, name: str) -> Any:
        module, _, name = name.partition(":")
        if module.partition(".")[0] not in self.packages or "__" in module:
            raise LookupError(module)
        kind = vars(import_module(module))[name]
        is_record = _fields(kind) is not None
        if kind.__module__ != module or not (is_record or issubclass(kind, Enum)):
            raise LookupError(name)
        return kind

    @staticmethod
    def _record(kind: Any, values: list[Any]) -> object:
        fields = zip(_fields(kind) or (), values, strict=True)
        if issubclass(kind, tuple):
            return tuple.__new__(kind, [value for _, value in fields])
        if issubclass(kind, msgspec.Struct):
            return kind(**dict(fields))
        record: object = object.__new__(kind)
        for field, value in fields:
            object.__setattr__(record, field, value)
        return record
