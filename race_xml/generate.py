"""A module's XML. One set of stylesheets is either shipped, or run on the game to give plain files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from race_xml.action_sets import clone_action_sets
from race_xml.adopted import Change, change_action_sets, change_monsters, change_skins, changing_stylesheet
from race_xml.attributes import SKIN_NAMES, check_attributes, check_matches
from race_xml.campaign.files import GeneratedCampaign, generate_campaign
from race_xml.campaign.plan import CampaignPlan, plan_campaigns
from race_xml.campaign.retired import retire
from race_xml.catalogue import by_id
from race_xml.checks import check_races
from race_xml.covers import cover_notes, with_covers
from race_xml.documents import ACTION_SETS, BODY_PROPERTIES, MONSTERS, SKINS, TROOPS, load_native
from race_xml.files import MOST_XML_BYTES, Element
from race_xml.game import Game
from race_xml.ids import check_module_id, check_text, name_from_id
from race_xml.modules import OFFICIAL_IDS, ManagedFile, Module, parse_version, project, submodule
from race_xml.monsters import clone_monsters
from race_xml.names import STRINGS_FILE, own_texts, strings_file
from race_xml.skins import clone_skins
from race_xml.spec import RaceSpec
from race_xml.troop_report import TroopReport
from race_xml.troops import generate_troops
from race_xml.voices import VOICES, clone_voices, module_sounds, with_known_voices, with_own_voices
from race_xml.xslt import Additions, added_by, node, serialise, stylesheet
from racekit_common import RacekitError, cached

Form = Literal["plain", "xslt"]

# By file name: the document's id, its root, what a new race adds, and what an adopted one changes.
_RACE_FILES: dict[str, tuple[str, str, Callable[[RaceSpec], Additions], Change]] = {
    "skins": (SKINS, "skins", lambda race: with_own_voices(race, clone_skins(race)), change_skins),
    "voice_definitions": (VOICES, "voice_definitions", clone_voices, lambda race, _: clone_voices(race)),
    "monsters": (MONSTERS, "Monsters", clone_monsters, change_monsters),
    "action_sets": (ACTION_SETS, "action_sets", clone_action_sets, change_action_sets),
}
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


@dataclass(frozen=True)
class _NativeDocument:
    game: Game
    id: str

    @property
    def cache_key(self) -> object:
        return [(step.file, step.stylesheet) for step in self.game.native.entries if step.id == self.id]


def generate_module(
    module_id: str,
    races: Iterable[RaceSpec],
    game: Game | None,
    form: Form | None = None,
    name: str | None = None,
    version: str | None = None,
    depends: Iterable[str] = (),
    installed: Module | None = None,
) -> GeneratedModule:
    """Every XML file of a module that holds these races, in this order. Plain by default, given a game.

    `installed` is its earlier build in the game, whose characters it keeps.
    """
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
    version = module_version(version or "v1.0.0")
    theirs = [race.adoption.module for race in races if race.adoption]
    depends = [_dependency(other, module_id, game) for other in (*theirs, *depends)]
    for race in races:
        check_attributes(race.attributes)
        check_matches(race, "skins", race.adoption.skins if race.adoption else SKIN_NAMES)
    races = with_covers(with_known_voices(races, game), module_id, game)
    plans = plan_campaigns(races, game)
    races = [next((plan.race for plan in plans if plan.race.id == race.id), race) for race in races]
    texts, roots = _race_files(races, game if form == "plain" else None), dict[str, Element]()
    troops = generate_troops(races, game)
    rows = defaultdict[str, dict[str, Element]](dict)  # What the module adds to each document, by id.
    for part in troops.files:
        added = None
        if part.source is not None:
            added = added_by(part.stylesheet, part.source)
            rows[part.file.id] |= by_id(added)
        if form == "plain" and added is not None:
            roots[f"{part.file.stem}.xml"] = added
        else:
            roots |= {f"{part.file.stem}.xml": node(part.file.id), f"{part.file.stem}.xslt": part.stylesheet}
    campaign = _campaign(plans, races, rows, game, installed)
    for each in campaign.files:
        roots[f"{each.file.stem}.xml"] = each.root
        roots |= {} if each.stylesheet is None else {f"{each.file.stem}.xslt": each.stylesheet}
    named = [*(row for added in rows.values() for row in added.values()), *(e for f in campaign.files for e in f.root)]
    if game and (plans or any(race.troops or race.items or race.weapons for race in races)):
        roots[STRINGS_FILE] = strings_file(own_texts(named) | troops.renamed)
    sound_list, sounds = module_sounds(races)
    roots |= {"module_sounds.xml": sound_list} if sounds else {}
    roots["project.mbproj"] = project([*texts, *roots])
    texts |= {path: serialise(root) for path, root in roots.items()}
    managed = [ManagedFile(MONSTERS, "monsters"), *(p.file for p in troops.files), *(p.file for p in campaign.files)]
    needed = ["Native", *troops.depends, *campaign.depends, *depends]
    manifest = submodule(module_id, name, version, needed, managed, campaign.follows)
    files = {"SubModule.xml": serialise(manifest)} | {f"ModuleData/{path}": texts[path] for path in sorted(texts)}
    for path in (path for path, text in files.items() if len(text) > MOST_XML_BYTES):
        raise RacekitError(
            f"{path} of {module_id} would be over {MOST_XML_BYTES // 1_000_000} MB, the most that racekit reads.",
            "Give some of its races another module under [output].",
        )
    notes = (*([_STYLESHEET_NOTE] if form == "xslt" else []), *troops.notes, *cover_notes(races), *campaign.notes)
    return GeneratedModule(files | sounds, form, troops.reports, notes)


def _race_files(races: Sequence[RaceSpec], game: Game | None) -> dict[str, bytes]:
    """Skins and action sets are large, so a build's cache keeps them through edits to Monsters and troops."""
    files: dict[str, bytes] = {}
    for stem, (xml_id, *_) in _RACE_FILES.items():
        if xml_id != VOICES or any(race.voice for race in races):
            seen = [replace(race, troops=(), monster=race.monster if xml_id == MONSTERS else {}) for race in races]
            files |= cached(_race_file, stem, seen, _NativeDocument(game, xml_id) if game else None)
    return files


def _race_file(stem: str, races: Sequence[RaceSpec], native: _NativeDocument | None) -> dict[str, bytes]:
    """New races are plain files, given a game. Only a stylesheet can change another module's."""
    _, root, clone, change = _RACE_FILES[stem]
    clones = [clone(race) for race in races if not race.adoption]
    changes = [change(race, race.adoption) for race in races if race.adoption]
    changes = [part for part in changes if part.steps or part.declarations]
    # Some of the game's loaders open a listed file unchecked, so each stylesheet has one beside it.
    roots = {f"{stem}.xml": node(root)}
    if native and clones:
        roots[f"{stem}.xml"], clones = added_by(stylesheet(clones), load_native(native.game, native.id)), []
    if changes or clones:
        roots[f"{stem}.xslt"] = changing_stylesheet([*clones, *changes]) if changes else stylesheet(clones)
    return {path: serialise(root) for path, root in roots.items()}


def _campaign(
    plans: Sequence[CampaignPlan],
    races: Sequence[RaceSpec],
    rows: defaultdict[str, dict[str, Element]],
    game: Game | None,
    installed: Module | None,
) -> GeneratedCampaign:
    made = generate_campaign(plans, rows[TROOPS], rows[BODY_PROPERTIES])
    if not (game and installed):
        return made
    for each in made.files:
        rows[each.file.id] |= by_id(each.root)
    kept = retire(installed, game, races, rows)
    return GeneratedCampaign(
        made.files + kept.files, made.depends + kept.depends, made.follows, made.notes + kept.notes
    )


def module_version(text: str) -> str:
    """As the game writes it. A bare 1.2.0 gets its v."""
    version = parse_version(text) or parse_version(f"v{text.strip()}")
    if version is None or max(version.numbers) >= 2**31:
        raise RacekitError(f'The version cannot be "{text}".', 'Write v and three or four numbers, as in "v1.2.0".')
    return str(version)


def _dependency(name: str, module_id: str, game: Game | None) -> str:
    """The id as its module spells it, since the launcher compares ids with case."""
    check_text(name, "An entry of depends")
    name = name.strip()
    if not name or name.lower() == module_id.lower():
        raise RacekitError(f'{module_id} cannot depend on "{name}".', "List the ids of other modules under depends.")
    known = [*OFFICIAL_IDS, *(module.id for module in (game.modules if game else ()))]
    return next((other for other in known if other.lower() == name.lower()), name)
