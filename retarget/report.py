"""What became of one clip."""

from dataclasses import dataclass
from pathlib import Path

from retarget.measures import Measures


@dataclass(frozen=True)
class ClipReport:
    name: str
    source: Path | None  # None for the clips of a recipe's own model
    frames: int = 0
    measures: Measures | None = None
    error: str | None = None  # the cause and the remedy, for a clip that was left out
    notes: tuple[str, ...] = ()
    file: Path | None = None  # from `racekit retarget`
    first_frame: int = 0  # in that file; 1 after a frame of the rest pose
    roles: tuple[str, ...] = ()  # from a build
    actions: int = 0  # how many play it
    assets: tuple[str, ...] = ()  # the game's clips that were made from it
