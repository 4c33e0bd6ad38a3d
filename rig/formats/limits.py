"""How large a model may be, and how a damaged one is reported."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from racekit_common import RacekitError, file_errors, read_file

_DECIMATE = "Reduce the mesh, with Blender's Decimate modifier for example, and export it again."
_EXPORT_LESS = "Export only the body, its skeleton and the clips that you need."
_FEWER_KEYS = "Delete the shape keys that you don't need."
_SHORTEN = "Cut it into shorter clips and export it again."


@dataclass(frozen=True)
class Limit:
    most: int
    what: str
    remedy: str

    def check(self, count: float) -> None:
        if not count <= self.most:
            raise RacekitError(f"it has more than {self.most:,} {self.what}, the most that racekit reads.", self.remedy)


FILE_BYTES = Limit(1_000_000_000, "bytes", _EXPORT_LESS)
UNPACKED_BYTES = Limit(1_000_000_000, "bytes of unpacked data", _EXPORT_LESS)
TRIANGLES = Limit(1_000_000, "triangles", _DECIMATE)
VERTICES = Limit(750_000, "vertices", _DECIMATE)
# A mesh with no rig is simplified as soon as it is read. With flat shading it has three vertices a triangle.
BARE_TRIANGLES = Limit(2_200_000, "triangles", _DECIMATE)
BARE_VERTICES = Limit(3_300_000, "vertices", _DECIMATE)
WEIGHTS = Limit(16_000_000, "slots for skin weights", "Limit the number of bones on each vertex, and export it again.")
MORPH_POINTS = Limit(12_000_000, "shape key points (keys times vertices)", _FEWER_KEYS)
# Each step of a build holds its own copy of the keys that it keeps.
BUILT_MORPH_POINTS = Limit(5_000_000, 'shape key points (keys times vertices) for layout = "parts"', _FEWER_KEYS)
MESHES = Limit(10_000, "meshes", "Join the small parts, and export it again.")
MORPHS = Limit(100_000, "shape keys", _FEWER_KEYS)
NODES = Limit(20_000, "nodes", _EXPORT_LESS)
BONES = Limit(4_000, "bones", "Export only the bones that deform the mesh.")
NESTING = Limit(64, "levels of nested records", "Export it again from the program that made it.")
FRAMES = Limit(36_001, "frames (20 minutes)", _SHORTEN)
STORED_KEYS = Limit(40_000_000, "keys", _SHORTEN)
NODE_FRAMES = Limit(4_000_000, "samples (frames times nodes)", _SHORTEN)


class Budget:
    """A running total that must stay within a limit. Spend before allocating."""

    def __init__(self, limit: Limit) -> None:
        self._limit = limit
        self._spent = 0

    def spend(self, count: int) -> None:
        self._spent += max(count, 0)
        self._limit.check(self._spent)


_IS_BARE = ContextVar("is_bare", default=False)


@contextmanager
def allowing_sculpts() -> Iterator[None]:
    """Let the models that are read meanwhile be as large as one with no rig may."""
    token = _IS_BARE.set(True)
    try:
        yield
    finally:
        _IS_BARE.reset(token)


class Budgets:
    """What the meshes of one file may take, all together."""

    def __init__(self) -> None:
        triangles, vertices = (BARE_TRIANGLES, BARE_VERTICES) if _IS_BARE.get() else (TRIANGLES, VERTICES)
        self.meshes, self.triangles = Budget(MESHES), Budget(triangles)
        self.vertices, self.weights = Budget(vertices), Budget(WEIGHTS)
        self.morphs, self.morph_points = Budget(MORPHS), Budget(MORPH_POINTS)

    def spend_on_vertices(self, count: int, influences: int, morphs: int) -> None:
        self.vertices.spend(count)
        self.weights.spend(count * influences)
        self.morphs.spend(morphs)
        self.morph_points.spend(count * morphs)


class DamageError(Exception):
    """The file breaks its format's rules. The text says how."""


# What indexing and unpacking raise on a value of the wrong kind, size or range.
_SYMPTOMS = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    struct.error,
    zlib.error,
)
_EXPORT_AGAIN = "Download or export it again. If another program opens it, export it from there as GLB or binary FBX."


@contextmanager
def reading(subject: object) -> Iterator[None]:
    """Turn whatever goes wrong in decoding into one message that names the file or clip."""
    try:
        with np.errstate(all="ignore"):
            yield
    except RacekitError as error:
        if error.cause.startswith(str(subject)):
            raise
        raise RacekitError(f"{subject}: {error.cause}", error.remedy) from error
    except DamageError as error:
        raise RacekitError(f"{subject} is damaged: {error}.", _EXPORT_AGAIN) from error
    except _SYMPTOMS as error:
        raise RacekitError(f"{subject} is damaged: part of it is missing or malformed.", _EXPORT_AGAIN) from error


@file_errors()
def read_limited(path: Path) -> bytes:
    FILE_BYTES.check(path.stat().st_size)
    return read_file(path)
