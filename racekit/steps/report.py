"""Read a built race back, and say what it is."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from race_xml import Parts, RaceSpec, WholeBody, colour_at, gradient, mans_scale
from racekit.delivered import read_race
from racekit.module.listing import game_files
from racekit.race import Race
from racekit.results import BodyFigures, RaceAssets, RaceReport
from racekit_common import cached, file_hash, unwatched
from reframe import bone_map
from rig.human import HUMAN_HEIGHT, HUMAN_SCALE
from tpactool import AssetIndex


@dataclass(frozen=True)
class DeliveredPackages:
    module: Path

    @cached_property
    def cache_key(self) -> dict[str, str]:
        """By their content, since each build gives the files new stamps. The user may have added some."""
        files = game_files(self.module)
        return {name: file_hash(file) for name, file in files.items() if name.lower().endswith((".tpac", ".rdc"))}


def report_race(race: Race, packages: DeliveredPackages, picture: Path) -> RaceReport:
    spec, man, assets = race.spec, race.man, _assets(race.spec)
    min_scale = mans_scale(spec) or HUMAN_SCALE
    if race.adopted:
        height = man.size.height if man else 0.0 if race.lacks_body else HUMAN_HEIGHT * min_scale / HUMAN_SCALE
    else:
        height = cached(_height, spec.id, replace(assets, armour=()), min_scale, packages)
    skin_colour = colour_at(gradient(spec.skin_tones), 0.5)
    return RaceReport(
        id=spec.id,
        name=spec.display_name,
        height=height,
        min_scale=min_scale,
        weapon_scale=min_scale / HUMAN_SCALE,
        body=BodyFigures(len(man.body.triangles), man.size.leg_ratio, bone_map(man.reframed), man.reframed.meshes)
        if man
        else None,
        physics=race.physics,
        monster={name: _text(value) for name, value in {**spec.measures, **spec.monster}.items()},
        assets=assets,
        channels=race.channels,
        clips=race.clips,
        kept_clips=race.kept_clips,
        armour=race.armour,
        preview=picture,
        skin_colour=skin_colour,
        notes=race.notes,
        textures=race.textures,
        adopted_from=spec.adoption.module if spec.adoption else None,
    )


def _height(race: str, assets: RaceAssets, min_scale: float, packages: DeliveredPackages) -> float:
    with unwatched():
        return read_race(race, assets, min_scale, AssetIndex.of_modules([packages.module])).height


def _assets(spec: RaceSpec) -> RaceAssets:
    man = spec.body("man")
    match man and man.meshes:
        case WholeBody(mesh=mesh):
            body: tuple[str, ...] = (mesh,)
        case Parts() as parts:
            body = (parts.body, parts.head, parts.hands, parts.feet, *(own[0].mesh for own in parts.styles.values()))
        case _:
            body = ()
    return RaceAssets(spec.skeleton, body, tuple(dict.fromkeys(item.mesh for item in spec.items if item.mesh)))


def _text(value: object) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{key} {_text(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
