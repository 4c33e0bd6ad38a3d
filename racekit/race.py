"""A race while it is being built, and what every step of the build shares."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from race_xml.game import Game
from race_xml.spec import RaceSpec
from racekit.clips.reports import ClipReport
from racekit.parts.settings import ChannelReport
from racekit.results import BodyFigures, PhysicsFigures
from racekit.wardrobe.reports import PieceReport
from rig.progress import Progress
from tpactool.index import AssetIndex
from tpactool.items import Item


@dataclass(frozen=True)
class Site:
    """Where a race is built."""

    module: str
    game: Game | None
    progress: Progress

    @cached_property
    def assets(self) -> AssetIndex | None:
        """The game's own packages, never a mod's."""
        return AssetIndex.of_modules([module.folder for module in self.game.official_modules]) if self.game else None


@dataclass(frozen=True, eq=False)
class Race:
    spec: RaceSpec  # what its XML must say
    items: tuple[Item, ...] = ()  # what goes into its package
    notes: tuple[str, ...] = ()
    figures: BodyFigures | None = None
    physics: PhysicsFigures | None = None
    channels: ChannelReport | None = None
    clips: tuple[ClipReport, ...] = ()
    kept_clips: dict[str, str] = field(default_factory=dict)
    armour: tuple[PieceReport, ...] = ()

    def plus(self, assets: Iterable[Item] = (), notes: Iterable[str | None] = (), **spec: Any) -> "Race":
        """The race with more items and notes, and with these fields of its spec set."""
        return replace(
            self,
            spec=replace(self.spec, **spec),
            items=(*self.items, *assets),
            notes=tuple(dict.fromkeys([*self.notes, *filter(None, notes)])),
        )
