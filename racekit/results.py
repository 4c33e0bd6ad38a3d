"""What a build reports."""

from dataclasses import dataclass
from pathlib import Path

from audit.report import AuditReport as AuditReport
from audit.report import Finding as Finding
from audit.rule import Rule as Rule
from physics.coverage import Coverage
from race_xml.troop_report import TroopReport
from racekit.bone_map import MappedBone
from racekit.clips.reports import ClipReport
from racekit.parts.settings import ChannelReport
from racekit.wardrobe.reports import PieceReport


@dataclass(frozen=True)
class BodyFigures:
    triangles: int
    leg_ratio: float  # its legs' length in the game over the human's
    bones: tuple[MappedBone, ...]


@dataclass(frozen=True)
class PhysicsFigures:
    donor: str
    coverage: Coverage


@dataclass(frozen=True)
class RaceAssets:
    """Names in the module's package."""

    skeleton: str | None = None
    body: tuple[str, ...] = ()  # the metameshes that show the man
    armour: tuple[str, ...] = ()


@dataclass(frozen=True)
class RaceReport:
    id: str
    name: str
    height: float  # metres in the game, beside a human of 1.81
    min_scale: float  # the adult man's
    weapon_scale: float  # held weapons grow with min_scale
    body: BodyFigures | None  # None for a race with Native's meshes
    physics: PhysicsFigures | None  # None on the human's skeleton
    monster: dict[str, str]  # what it sets over the human's Monster
    assets: RaceAssets
    channels: ChannelReport | None  # None for a whole body
    clips: tuple[ClipReport, ...]
    kept_clips: dict[str, str]  # the human's that `human_set` did not convert, and why
    armour: tuple[PieceReport, ...]
    preview: Path
    notes: tuple[str, ...]


@dataclass(frozen=True)
class BuildResult:
    module: Path
    game: str | None  # the version that it was built against
    xml: str  # "plain" or "xslt"
    races: tuple[RaceReport, ...]
    troops: tuple[TroopReport, ...]
    notes: tuple[str, ...]
    audit: AuditReport
    rebuilt: bool = True  # False when nothing had changed since the last build
    archive: Path | None = None

    @property
    def all_notes(self) -> tuple[str, ...]:
        """Its races' notes, then the module's."""
        return (*(note for race in self.races for note in race.notes), *self.notes)

    @property
    def ok(self) -> bool:
        """Whether the audit of the written module found no error."""
        return not self.audit.errors
