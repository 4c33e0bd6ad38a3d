"""`body.json`. Blobber publishes no file format, so this layout is our own."""

from pathlib import Path

import msgspec
import numpy as np
import xxhash
from msgspec import Struct

from racekit_common import RacekitError, check_format, read_file, to_record

FORMAT = 1
"""The newest `body.json` that this release reads."""

_LARGEST = 100.0  # metres
_SMALLEST = 0.001
Vector = tuple[float, float, float]


class Socket(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A frame in its bone's axes. Without x, y and z it has the model's own right, forward and up."""

    bone: str
    x: Vector | None = None
    y: Vector | None = None
    z: Vector | None = None
    origin: Vector = (0.0, 0.0, 0.0)
    size: Vector | None = None  # the neck's: half width, head height, half depth


class Slot(Struct, frozen=True, kw_only=True):
    """A box in its bone's axes."""

    bone: str
    kind: str
    x: Vector
    y: Vector
    z: Vector
    origin: Vector  # its centre
    size: Vector  # from face to face


class PartFile(Struct, frozen=True, omit_defaults=True):
    model: str
    height: float | None = None  # of a head as drawn; default: its top


class PartFiles(Struct, frozen=True, omit_defaults=True):
    heads: tuple[PartFile, ...] = ()
    tail: PartFile | None = None


class Manifest(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    model: str
    regions: tuple[str, ...] = ()
    slots: tuple[Slot, ...] = ()
    sockets: dict[str, Socket] = {}
    parts: PartFiles = PartFiles()
    checksum: str = ""  # of the rest as racekit wrote it, by which an edit is told


def read_manifest(path: Path) -> Manifest:
    try:
        table = msgspec.json.decode(read_file(path).decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise RacekitError(f"{path} is not UTF-8 text.", "Save it again with the encoding UTF-8.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        remedy = "Correct it there. JSON takes no comments, no comma after a last item, and / in paths."
        raise RacekitError(f"{path} is not valid JSON: {error}.", remedy) from error
    if not isinstance(table, dict) or "asset" in table:
        raise RacekitError(f"{path} is not a body's manifest.", "Name a body.json; `racekit body new` writes one.")
    check_format(table.get("format", FORMAT), FORMAT, str(path))
    manifest = to_record(table, Manifest, str(path))
    for name, socket in manifest.sockets.items():
        subject = f"{path}: the socket {name}"
        to_record(table["sockets"][name], Socket, subject)  # for its unknown keys
        _check_frame(socket, subject)
    for slot in manifest.slots:
        _check_frame(slot, f"{path}: the slot {slot.kind} on {slot.bone}")
    for head in manifest.parts.heads:
        if head.height is not None and not _SMALLEST <= head.height <= _LARGEST:
            cause = f"{path}: {head.model} has the height {head.height}; it must be from {_SMALLEST} to {_LARGEST:g} m."
            raise RacekitError(cause, "Give the height that it was drawn at, or leave it out.")
    return manifest


def _check_frame(frame: Socket | Slot, subject: str) -> None:
    if frame.size and not all(_SMALLEST <= side <= _LARGEST for side in frame.size):
        cause = f"{subject} has the size {list(frame.size)}; each side must be from {_SMALLEST} to {_LARGEST:g} m."
        raise RacekitError(cause, "Give it in metres.")
    if not all(abs(part) <= _LARGEST for part in frame.origin):
        cause = f"{subject} has the origin {list(frame.origin)}; the limit is {_LARGEST:g} m from its bone."
        raise RacekitError(cause, "Give it in metres.")
    if any(given := (frame.x, frame.y, frame.z)):
        axes = np.clip(np.nan_to_num([axis or (0, 0, 0) for axis in given]), -2, 2)
        if np.abs(axes @ axes.T - np.eye(3)).max() > 0.02 or np.linalg.det(axes) < 0:
            raise RacekitError(
                f"{subject} has the axes {axes.tolist()}, which are not a frame.",
                "Make x, y and z of length 1, square to each other and right-handed.",
            )


def is_as_written(path: Path) -> bool:
    """Whether racekit wrote this manifest, and nobody has changed it. One with no checksum goes by its layout."""
    manifest = read_manifest(path)
    return read_file(path) == (manifest_bytes(manifest) if manifest.checksum else _as_json(manifest))


def manifest_bytes(manifest: Manifest) -> bytes:
    checksum = xxhash.xxh32_hexdigest(_as_json(msgspec.structs.replace(manifest, checksum="")))
    return _as_json(msgspec.structs.replace(manifest, checksum=checksum))


def _as_json(manifest: Manifest) -> bytes:
    """The manifest as JSON, with each slot and socket on a line."""

    def line(value: object) -> str:
        return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()

    fields = {key: line(value) for key, value in msgspec.structs.asdict(manifest).items() if value != ""}
    slots = ",".join(f"\n    {line(slot)}" for slot in manifest.slots)
    sockets = ",".join(f"\n    {line(name)}: {line(socket)}" for name, socket in manifest.sockets.items())
    fields |= {"slots": f"[{slots}\n  ]", "sockets": f"{{{sockets}\n  }}"}
    return ("{\n" + ",\n".join(f'  "{key}": {text}' for key, text in fields.items()) + "\n}\n").encode()
