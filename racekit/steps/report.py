"""Read a built race back, and say what it is."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from race_xml import Parts, RaceSpec, WholeBody, colour_at, gradient, mans_scale
from racekit.delivered import read_race
from racekit.race import Race
from racekit.results import BodyFigures, RaceAssets, RaceReport
from reframe import bone_map
from rig.human import HUMAN_SCALE
from tpactool import AssetIndex


def report_race(race: Race, index: AssetIndex, picture: Path) -> RaceReport:
    spec, man, assets = race.spec, race.man, _assets(race.spec)
    delivered = read_race(spec.id, replace(assets, armour=()), mans_scale(spec) or HUMAN_SCALE, index)
    skin_colour = colour_at(gradient(spec.skin_tones), 0.5)
    return RaceReport(
        id=spec.id,
        name=spec.display_name,
        height=delivered.height,
        min_scale=delivered.min_scale,
        weapon_scale=delivered.agent_scale,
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
    )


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
