"""What `racekit morphs` reports."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from morphs.names import Role


@dataclass(frozen=True)
class Channel:
    """One that moves."""

    frame: int
    name: str
    source: str
    millimetres: float  # its largest offset, at the file's size
    key_range: tuple[float, float] | None = None  # the key_min and key_max that a slider's shape was made for


@dataclass(frozen=True)
class KeyedMesh:
    name: str
    keys: int
    added: int
    left_out: tuple[str, ...]  # of its own keys


@dataclass(frozen=True)
class ChannelsAdded:
    output: Path
    meshes: tuple[KeyedMesh, ...]
    channels: tuple[Channel, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class ChannelFault:
    severity: Literal["error", "warning"]
    message: str
    fix: str


@dataclass(frozen=True)
class CountedMesh:
    file: Path
    name: str
    role: Role | None
    keys: int
    moving: int
    faults: tuple[ChannelFault, ...]


@dataclass(frozen=True)
class ChannelCheck:
    meshes: tuple[CountedMesh, ...]  # the heads and hands, and any other mesh that has channels
    notes: tuple[str, ...]
    passed: bool
