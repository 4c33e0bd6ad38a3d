"""Look at a race before starting the game."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from race_xml import find_game
from racekit.api.build import build_race, game_for
from racekit.delivered import DeliveredRace, read_race
from racekit.module.plans import RecipeLike, plan_module
from racekit.native import human_body
from racekit.preview.page import draw_page
from racekit.preview.tint import tinted
from racekit.results import RaceReport
from racekit_common import RacekitError, file_errors, write_file
from rig import Body, Clip
from rig.formats import write_model
from tpactool import AssetIndex, kinds, read_clip

_MOST_OWN_CLIPS = 60
# The human's clips that show a body best.
_HUMAN_CLIPS = ("walk_forward_unarmed", "run_forward_unarmed", "release_slashright_1h", "cheer_1", "death_fall_back")


@dataclass(frozen=True)
class Preview:
    race: str
    page: Path
    model: Path  # with the clips, for any 3D viewer
    clips: tuple[str, ...]
    backup: Path | None = None  # of a model that `force` replaced


@file_errors()
def preview_race(
    recipe: RecipeLike,
    *,
    parent: str | os.PathLike[str] = ".",
    game: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> tuple[Preview, ...]:
    """Write a page and a model beside the module, from its files, for each race in it. A stale race is built first."""
    found = game_for(plan_module(recipe, Path(parent)), find_game(game))
    build = build_race(recipe, parent=parent, game=found.folder if found else None)
    official = [module.folder for module in found.official_modules] if found else []
    index = AssetIndex.of_modules([*official, build.module])
    human = human_body(index)
    previews = []
    for report in build.races:
        race = tinted(read_race(report.id, report.assets, report.min_scale, index), report.skin_colour)
        clips = _clips(race, report, index)
        page, model = (report.preview.with_suffix(suffix) for suffix in (".html", ".glb"))
        backup = _write_at_game_size(model, race, race.body if race.body.meshes else human, clips, force)
        write_file(page, draw_page(race, report, build.audit, human, clips))
        previews.append(Preview(report.id, page, model, tuple(clip.name for clip in clips), backup))
    return tuple(previews)


def _clips(race: DeliveredRace, report: RaceReport, index: AssetIndex) -> list[Clip]:
    """The race's own, walks first, and then a few of the human's or what they were converted to."""
    own = sorted(report.clips, key=lambda clip: ("walk" not in clip.roles, not clip.actions))
    # A clip may be packed many times, once for each of Native's records. Of a swing, the release shows most.
    names = [min(clip.assets, key=lambda name: "_release" not in name) for clip in own if clip.assets][:_MOST_OWN_CLIPS]
    clips: list[Clip] = []
    for choices in [*([name] for name in names), *([f"{race.id}_{name}", name] for name in _HUMAN_CLIPS)]:
        entry = next(filter(None, (index.find(kinds.CLIP, name) for name in choices)), None)
        if entry and entry.name not in (clip.name for clip in clips):
            with suppress(RacekitError):  # One of Native's may be in a form that we can't read.
                clips.append(read_clip(index.load(entry), race.body.skeleton))
    return clips


def _write_at_game_size(path: Path, race: DeliveredRace, body: Body, clips: list[Clip], force: bool) -> Path | None:
    scale = race.agent_scale
    dressed = Body(body.skeleton, body.meshes + next(iter(race.armour.values()), ()))  # more would overlap
    return write_model(
        path, dressed.moved(scale=scale), [replace(c, origins=scale * c.origins) for c in clips], force=force
    )
