"""Look at a race before starting the game."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from audit import RuleChoice, audit
from race_xml import Game, RaceSpec, find_game, find_path, name_from_id
from racekit.api._named_race import names_module, require_same_race
from racekit.api.build import build_race, game_for
from racekit.inputs.adopted import Adopted, game_of, read_their_module, refuse_inside
from racekit.module.add_on import adopted_in, scope_of
from racekit.module.freshness import game_key, recall
from racekit.module.order import races_in
from racekit.module.plans import ModulePlan, RecipeLike, plan_module
from racekit.module.swap import holding
from racekit.preview.delivery import Delivery
from racekit.preview.files import people_of
from racekit.preview.page import PageHeading, heading, write_glb, write_page
from racekit.preview.picture import draw_picture
from racekit.preview.scene import PageScene, require_wishes
from racekit.preview.wishes import Wishes
from racekit.recipe import Recipe
from racekit.steps.adopted import adopted_race
from racekit_common import RacekitError, file_errors, file_stem, write_file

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
    race: str | None = None,
    output: str | os.PathLike[str] | None = None,
    parent: str | os.PathLike[str] = ".",
    game: str | os.PathLike[str] | None = None,
    force: bool = False,
    clips: str | Iterable[str] = (),
    troops: str | Iterable[str] = (),
) -> tuple[Preview, ...]:
    """Write a page and a model beside the module, from its files, for each race in it.

    It changes no module, and builds one only if there is none. `clips` names clips or actions, and `troops` names
    troops, heroes or items, that the page must hold whatever room they take. A * stands for any letters.

    `recipe` may also be somebody's module, or an installed one's id, with `race` if it has several. The files then
    go into the folder `output`, which is the working folder by default.
    """
    wishes = Wishes(*((names,) if isinstance(names, str) else tuple(names) for names in (clips, troops)))
    if not isinstance(recipe, Recipe) and names_module(recipe, game):
        adopted = read_their_module(recipe, game_of(recipe, game)).race(race)
        return (_of_module(adopted, Path(output or "."), wishes, force),)
    if output:
        raise RacekitError("A recipe's preview is written beside its build.", "Leave -o out.")
    plan = plan_module(recipe, Path(parent))
    require_same_race(race, [one.race for one in plan.recipes], plan.project)
    found = _game(plan, find_game(game))
    if find_path(plan.folder, "SubModule.xml"):
        build = recall(plan, game_key(found))
    else:
        build = build_race(recipe, parent=parent, game=found.folder if found else None)
    names = {one.race: one.spec().display_name for one in plan.recipes}
    notes = {one.id: [*one.notes, *build.notes] for one in build.races} if build else {}
    ids = {one.id: one.race for one in plan.recipes}
    with holding(plan.folder):
        delivery = Delivery(scope_of(plan.folder, found, adopted_in(plan.recipes, found).values()))
        report = build.audit if build else audit([delivery.scope], RuleChoice.of((), ()), found)
        scenes = {
            _page(plan, id): PageScene(people_of(delivery, id), report, wishes)
            for id in (ids.get(id, id) for id in races_in(plan.folder) or plan.races)
        }
        require_wishes(wishes, list(scenes.values()))
        pages = {page: names.get(scene.people.race, scene.people.race) for page, scene in scenes.items()}
        previews = []
        for page in pages:
            scene = scenes.pop(page)  # so that only one page is in memory
            top = heading(page, pages, notes.get(scene.people.race, ()), [] if build else [_STALE])
            previews.append(_written(page, scene, top, force))
    return tuple(previews)


def _of_module(adopted: Adopted, folder: Path, wishes: Wishes, force: bool) -> Preview:
    scope, page = adopted.home.scope, folder / f"preview_{file_stem(adopted.id)}.html"
    refuse_inside(page, adopted.home.module, "Name a folder outside it with -o.")
    if not adopted.skins:
        raise RacekitError(f"There is nothing to show. {adopted.absence()}", "Install the module that has its skins.")
    notes = adopted_race(adopted, RaceSpec(adopted.id)).notes
    scene = PageScene(people_of(Delivery(scope), adopted.id), audit([scope], RuleChoice.of((), ()), scope.game), wishes)
    require_wishes(wishes, [scene])
    made = _written(page, scene, heading(page, {page: name_from_id(adopted.id)}, notes), force)
    write_file(page.with_suffix(".png"), draw_picture(scene.people))
    return replace(made, notes=(*notes, *made.notes))


def _written(page: Path, scene: PageScene, top: PageHeading, force: bool) -> Preview:
    model = page.with_suffix(".glb")
    write_page(page, scene, top)
    backup = write_glb(model, scene, force)
    clips = tuple(clip.name for clip in scene.clip_list.clips)
    return Preview(scene.people.race, page, model, clips, backup, tuple(scene.left_out))


def _game(plan: ModulePlan, found: Game | None) -> Game | None:
    try:
        return game_for(plan, found)
    except RacekitError:  # A build would stop, but the module's own files can still be shown.
        return found


def _page(plan: ModulePlan, race: str) -> Path:
    return plan.folder.with_name(f"preview_{race}.html" if plan.recipes[0].output.module else "preview.html")
