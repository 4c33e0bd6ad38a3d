"""A module's XML. One set of stylesheets is either shipped, or run on the game to give plain files."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from race_xml.action_sets import clone_action_sets
from race_xml.checks import check_races
from race_xml.documents import ACTION_SETS, MONSTERS, SKINS, load_native
from race_xml.game import Game
from race_xml.ids import check_module_id, check_text, name_from_id
from race_xml.modules import ManagedFile, project, submodule
from race_xml.monsters import clone_monsters
from race_xml.skins import clone_skins
from race_xml.spec import RaceSpec
from race_xml.troop_report import TroopReport
from race_xml.troops import generate_troops
from race_xml.xslt import Additions, added_by, node, serialise, stylesheet
from racekit_common import RacekitError

Form = Literal["plain", "xslt"]

# File name, document id, root, and what a race adds.
_RACE_FILES: tuple[tuple[str, str, str, Callable[[RaceSpec], Additions]], ...] = (
    ("skins", SKINS, "skins", clone_skins),
    ("monsters", MONSTERS, "Monsters", clone_monsters),
    ("action_sets", ACTION_SETS, "action_sets", clone_action_sets),
)
_STYLESHEET_NOTE = (
    "Nobody has reported a race made of stylesheets in game. With a game, `racekit install` builds plain XML "
    "unless the recipe asks for these."
)


@dataclass(frozen=True)
class GeneratedModule:
    files: dict[str, bytes]  # By path within the module, with forward slashes.
    form: Form
    troops: tuple[TroopReport, ...]
    notes: tuple[str, ...]


def generate_module(
    module_id: str,
    races: Iterable[RaceSpec],
    game: Game | None,
    form: Form | None = None,
    name: str | None = None,
    version: str = "v1.0.0",
) -> GeneratedModule:
    """Every XML file of a module that holds these races, in this order. Plain by default, given a game."""
    races = list(races)
    form = form or ("plain" if game else "xslt")
    if form == "plain" and game is None:
        raise RacekitError(
            "Plain XML is made from the game's own files, and no game was found.",
            'Name the game with --game or BANNERLORD_GAME_DIR, or use xml = "xslt".',
        )
    check_races(races, game)
    check_module_id(module_id)
    name = name or (races[0].display_name if [race.id for race in races] == [module_id] else name_from_id(module_id))
    check_text(name, "The module's name")
    roots = {}
    for stem, xml_id, root, clone in _RACE_FILES:
        sheet = stylesheet(map(clone, races))
        if game and form == "plain":
            roots[f"{stem}.xml"] = added_by(sheet, load_native(game, xml_id))
        else:
            # Some of the game's loaders open a listed file unchecked, so each stylesheet has an empty one beside it.
            roots |= {f"{stem}.xml": node(root), f"{stem}.xslt": sheet}
    troops = generate_troops(races, game)
    for part in troops.files:
        if form == "plain" and part.source is not None:
            roots[f"{part.file.stem}.xml"] = added_by(part.stylesheet, part.source)
        else:
            roots |= {f"{part.file.stem}.xml": node(part.file.id), f"{part.file.stem}.xslt": part.stylesheet}
    roots["project.mbproj"] = project()
    managed = [ManagedFile(MONSTERS, "monsters"), *(part.file for part in troops.files)]
    manifest = submodule(module_id, name, version, dict.fromkeys(["Native", *troops.depends]), managed)
    files = {"SubModule.xml": serialise(manifest)} | {
        f"ModuleData/{path}": serialise(roots[path]) for path in sorted(roots)
    }
    notes = (_STYLESHEET_NOTE, *troops.notes) if form == "xslt" else troops.notes
    return GeneratedModule(files, form, troops.reports, notes)
