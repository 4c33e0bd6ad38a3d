"""What a build reports."""

from dataclasses import dataclass
from pathlib import Path

from armour import PieceReport
from audit import AuditReport
from physics import Coverage
from race_xml import TroopReport
from reframe import MappedBone, MeshReport
from retarget import ClipReport
from rig.formats import COLOUR, TextureSource


@dataclass(frozen=True)
class BodyFigures:
    triangles: int
    leg_ratio: float  # its legs' length in the game over the human's
    bones: tuple[MappedBone, ...]
    meshes: tuple[MeshReport, ...] = ()


@dataclass(frozen=True)
class PhysicsFigures:
    donor: str
    coverage: Coverage


@dataclass(frozen=True)
class ChannelReport:
    face: dict[str, str]  # each channel that moves -> its source
    hands: tuple[str | None, ...]  # the source of the left hand's poses, and of the right's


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
    height: float  # metres in the game, beside a human of 1.81; 0 for an adopted race whose body is not at hand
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
    textures: tuple[TextureSource, ...] = ()  # of its bodies and armour files
    skin_colour: tuple[float, float, float] = (1.0, 1.0, 1.0)  # its middle tone, which multiplies the textures
    adopted_from: str | None = None  # the module that defines it, if this one only adds to it

    @property
    def has_picture(self) -> bool:
        return self.height > 0


@dataclass(frozen=True)
class RuntimeReport:
    dll: str | None  # its name; None if it could not be compiled
    compiler: Path | None
    lack: str | None = None  # why not, what the races then lack, and the remedy

    @property
    def note(self) -> str:
        return self.lack or (
            f"The module has code, {self.dll}, so the launcher warns of unverified code at every start. "
            "Whoever downloads the module may have to tick Unblock in the Properties of the zip, before unpacking it."
        )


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
    missing: tuple[str, ...] = ()  # a sentence on each material or piece that it lacks; any of them refuses the zip
    runtime: RuntimeReport | None = None  # None when no race asks for it

    @property
    def all_notes(self) -> tuple[str, ...]:
        """Its races' notes, then the module's. Where there are several races, each note names those that it is for."""
        races: dict[str, list[str]] = {}
        for race in self.races:
            for note in race.notes:
                races.setdefault(note, []).append(race.id)
        named = (f"{', '.join(ids)}: {note}" if self.races[1:] else note for note, ids in races.items())
        return (*named, *self.notes, *([self.runtime.note] if self.runtime else []))

    @property
    def missing_colour_maps(self) -> tuple[str, ...]:
        """The cause and the remedy for each colour map that a model names and the module lacks."""
        lost = (one for race in self.races for one in race.textures if one.use == COLOUR and one.problem)
        return tuple(dict.fromkeys(f"{one.model.name}: {one.problem}" for one in lost))

    @property
    def ok(self) -> bool:
        """Whether the audit of the written module found no error."""
        return not self.audit.errors
