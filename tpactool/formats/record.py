"""Records as frozen dataclasses whose annotations give each field's layout, in file order."""

import io
import struct
from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, ClassVar, Self, get_args

import construct as c
import numpy as np
from numpy.typing import DTypeLike, NDArray

from tpactool import kinds
from tpactool.errors import DamagedError, UnknownLayoutError
from tpactool.guids import Guid
from tpactool.items import Item, Segment

_MOST_BYTES = 1 << 62


class UnknownVariantError(Exception):
    """Raised within a layout, which does not know the item that it is reading."""


def adapted(layout: Any, decode: Any, encode: Any = lambda value: value) -> Any:
    return c.ExprAdapter(layout, lambda value, _: decode(value), lambda value, _: encode(value))


def custom(read: Any, write: Any) -> Any:
    """A layout from `read(stream)` and `write(value) -> bytes`, for data too bulky to take field by field."""

    class Custom(c.Construct):  # type: ignore[misc]
        def _parse(self, stream: io.BytesIO, context: Any, path: str) -> Any:
            return read(stream)

        def _build(self, value: Any, stream: io.BytesIO, context: Any, path: str) -> Any:
            stream.write(write(value))
            return value

    return Custom()


def take(stream: io.BytesIO, size: int) -> bytes:
    """Exactly `size` bytes. A wrong size allocates no more than the stream holds."""
    data = stream.read(size if size < _MOST_BYTES else _MOST_BYTES)
    if len(data) < size:
        stream.seek(-len(data), io.SEEK_CUR)
        raise c.StreamError(f"{size} bytes are needed and {len(data)} are left")
    return data


def take_count(stream: io.BytesIO) -> int:
    return int.from_bytes(take(stream, 4), "little")


def count_bytes(count: int) -> bytes:
    return count.to_bytes(4, "little")


def _text_bytes(text: str) -> bytes:
    data = text.encode(errors="surrogateescape")
    return count_bytes(len(data)) + data


def floats(count: int) -> Any:
    row = struct.Struct(f"<{count}f")
    return custom(lambda stream: row.unpack(take(stream, row.size)), lambda values: row.pack(*values))


def array_of(element: DTypeLike) -> Any:
    """A count, then that many elements, as one read-only array."""
    dtype = np.dtype(element)

    def write(array: NDArray[Any]) -> bytes:
        return count_bytes(len(array)) + array.astype(dtype.base, copy=False).tobytes()

    return custom(lambda stream: np.frombuffer(take(stream, take_count(stream) * dtype.itemsize), dtype), write)


def list_of(element: Any) -> Any:
    """A count, then that many elements. construct's `PrefixedArray` costs more than most lists' elements do."""

    class Counted(c.Construct):  # type: ignore[misc]
        def _parse(self, stream: io.BytesIO, context: Any, path: str) -> Any:
            return tuple([element._parse(stream, context, path) for _ in range(take_count(stream))])

        def _build(self, values: Any, stream: io.BytesIO, context: Any, path: str) -> Any:
            stream.write(count_bytes(len(values)))
            for value in values:
                element._build(value, stream, context, path)
            return values

    return Counted()


def one_of(layout: Any, known: tuple[object, ...], label: str) -> Any:
    """A field that decides the layout of what follows."""

    def check(value: object) -> object:
        if value not in known:
            raise UnknownVariantError(f"{label} {value!r}")
        return value

    return adapted(layout, check)


def versions(*known: int) -> Any:
    return one_of(c.Int32ul, known, "version")


def since(first: int, layout: Any, field: str = "version") -> Any:
    """A field that older versions lack. It then has its default."""
    return c.If(c.this[field] >= first, layout)


TEXT = custom(lambda stream: take(stream, take_count(stream)).decode(errors="surrogateescape"), _text_bytes)
GUID = c.Bytes(16)
NAMES = list_of(TEXT)
FLAGS = c.FocusedSeq("names", c.Default(versions(0), 0), "names" / NAMES)
VEC4 = np.dtype(("<f4", 4))

U8 = Annotated[int, c.Int8ul]
U32 = Annotated[int, c.Int32ul]
I32 = Annotated[int, c.Int32sl]
U64 = Annotated[int, c.Int64ul]
F32 = Annotated[float, c.Float32l]
Text = Annotated[str, TEXT]
Reference = Annotated[Guid, GUID]
Vec4 = Annotated[tuple[float, ...], floats(4)]
Names = Annotated[tuple[str, ...], NAMES]
Flags = Annotated[tuple[str, ...], FLAGS]

ORIGIN = (0.0, 0.0, 0.0, 1.0)
ZEROS = (0.0, 0.0, 0.0, 0.0)
ONES = (1.0, 1.0, 1.0, 1.0)


class _Context(dict[str, Any]):
    """construct's `Container` refers to itself, which keeps a record's arrays in memory until the next collection."""

    __getattr__ = dict.__getitem__


class _Fields(c.Construct):  # type: ignore[misc]
    """As construct's `Struct`, but straight to and from a dataclass, which takes half the time."""

    def __init__(self, record: Any) -> None:
        super().__init__()
        self.record = record
        self.layouts = {field.name: get_args(field.type)[1] for field in fields(record)}

    def _parse(self, stream: io.BytesIO, context: Any, path: str) -> Any:
        own = self._within(context)
        for name, layout in self.layouts.items():
            own[name] = layout._parse(stream, own, path)
        return self.record(**{name: own[name] for name in self.layouts if own[name] is not None})

    def _build(self, value: Any, stream: io.BytesIO, context: Any, path: str) -> Any:
        own = self._within(context)
        own.update(vars(value))
        for name, layout in self.layouts.items():
            own[name] = layout._build(own[name], stream, own, path)
        return value

    @staticmethod
    def _within(outer: Any) -> Any:
        return _Context(
            _params=outer["_params"], _parsing=outer["_parsing"], _building=outer["_building"], _sizing=False
        )


@cache
def layout_of(record: Any) -> Any:
    """The layout of a dataclass, from its fields' annotations."""
    return _Fields(record)


@dataclass(frozen=True, eq=False)
class Record:
    """An item's metadata, or the payload of a segment."""

    DATA: ClassVar[Guid | None] = None  # the segment's type
    OLDER_VERSIONS: ClassVar[tuple[int, ...]] = ()  # of the segment, that the layout also covers

    @classmethod
    def layout(cls) -> Any:
        record: Any = cls
        return layout_of(record)

    @classmethod
    def data_version(cls) -> int:
        return kinds.DATA_VERSIONS.get(cls.DATA or b"", 0)

    @classmethod
    def parse(cls, data: bytes, subject: str = "The record", data_version: int | None = None) -> Self:
        data_version = cls.data_version() if data_version is None else data_version
        if data_version not in (cls.data_version(), *cls.OLDER_VERSIONS):
            raise UnknownLayoutError(subject, f"data version {data_version}")
        stream = io.BytesIO(data)
        try:
            record: Self = cls.layout().parse_stream(stream, data_version=data_version)
        except UnknownVariantError as variant:
            raise UnknownLayoutError(subject, f"{variant} before offset {stream.tell()}") from None
        except c.ConstructError as error:
            raise DamagedError(subject, stream.tell(), str(error).splitlines()[-1]) from None
        if stream.tell() < len(data):
            raise DamagedError(subject, stream.tell(), f"{len(data) - stream.tell()} bytes are left over")
        return record

    @classmethod
    def of(cls, item: Item, owner: Guid | None = None) -> Self:
        """Read it from an item. `owner` picks one mesh's segment."""
        if cls.DATA is None:
            return cls.parse(item.metadata, f"{item} (record)")
        return cls.of_segment(item, item.required_segment(cls.DATA, owner))

    @classmethod
    def of_segment(cls, item: Item, segment: Segment) -> Self:
        return cls.parse(segment.read(), f"{item} ({kinds.kind_name(segment.kind)})", segment.version)

    def build(self, data_version: int | None = None) -> bytes:
        data_version = self.data_version() if data_version is None else data_version
        return bytes(self.layout().build(self, data_version=data_version))

    def segment(self, owner: Guid) -> Segment:
        if self.DATA is None:
            raise TypeError(f"{type(self).__name__} is metadata, not a segment")
        return Segment.of(owner, self.DATA, self.build())
