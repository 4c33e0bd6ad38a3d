"""Look at a race before starting the game."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from audit import RuleChoice, audit
from race_xml import Game, find_game, find_path
from racekit.api.build import build_race, game_for
from racekit.module.freshness import game_key, recall
from racekit.module.order import races_in
from racekit.module.plans import ModulePlan, RecipeLike, plan_module
from racekit.module.swap import holding
from racekit.preview.delivery import Delivery
from racekit.preview.files import heading, people_of
from racekit.preview.page import write_glb, write_page
from racekit.preview.scene import PageScene, require_wishes
from racekit.preview.wishes import Wishes
from racekit_common import RacekitError, file_errors

_STALE = "The recipe, its files or the game have changed since this module was built. `racekit build` updates both."


@dataclass(frozen=True)
class Preview:
    race: str
    page: Path
    model: Path  # with the first clips, for any 3D viewer
    clips: tuple[str, ...]  # those on the page
    backup: Path | None = None  # of a model that `force` replaced
    notes: tuple[str, ...] = ()  # what the page leaves out, and whether the module is older than its recipe


@file_errors()
def preview_race(
    recipe: RecipeLike,
    *,
    parent: str | os.PathLike[str] = ".",
    game: str | os.PathLike[str] | None = None,
    force: bool = False,
    clips: str | Iterable[str] = (),
    troops: str | Iterable[str] = (),
) -> tuple[Preview, ...]:
    """Write a page and a model beside the module, from its files, for each race in it.

    It changes no module, and builds one only if there is none. `clips` names clips or actions, and `troops` names
    troops, heroes or items, that the page must hold whatever room they take. A * stands for any letters.
    """
    plan = plan_module(recipe, Path(parent))
    found = _game(plan, find_game(game))
    if find_path(plan.folder, "SubModule.xml"):
        build = recall(plan, game_key(found))
    else:
        build = build_race(recipe, parent=parent, game=found.folder if found else None)
    wishes = Wishes(*((names,) if isinstance(names, str) else tuple(names) for names in (clips, troops)))
    names = {one.id: one.spec().display_name for one in plan.recipes}
    notes = {race.id: [*race.notes, *build.notes] for race in build.races} if build else {}
    with holding(plan.folder):
        delivery = Delivery.of(plan.folder, found)
        report = build.audit if build else audit([delivery.scope], RuleChoice.of((), ()), found)
        scenes = {
            _page(plan, race): PageScene(people_of(delivery, race), report, wishes)
            for race in races_in(plan.folder) or plan.races
        }
        require_wishes(wishes, list(scenes.values()))
        pages = {page: names.get(scene.people.race, scene.people.race) for page, scene in scenes.items()}
        previews = []
        for page in pages:
            scene = scenes.pop(page)  # so that only one page is in memory
            race, model = scene.people.race, page.with_suffix(".glb")
            write_page(page, scene, heading(page, pages, notes.get(race, ()), [] if build else [_STALE]))
            backup = write_glb(model, scene, force)
            previews.append(
                Preview(race, page, model, tuple(c.name for c in scene.clip_list.clips), backup, tuple(scene.left_out))
            )
    return tuple(previews)


def _game(plan: ModulePlan, found: Game | None) -> Game | None:
    try:
        return game_for(plan, found)
    except RacekitError:  # A build would stop, but the module's own files can still be shown.
        return found


def _page(plan: ModulePlan, race: str) -> Path:
    return plan.folder.with_name(f"preview_{race}.html" if plan.recipes[0].output.module else "preview.html")
