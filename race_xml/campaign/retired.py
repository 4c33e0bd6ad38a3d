"""Characters that an installed module has and its recipes no longer make. Saved games still name them."""

from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy

from race_xml.campaign.files import CampaignFile, GeneratedCampaign, campaign_file
from race_xml.campaign.world import PARTIES, SKILL_SETS, TEXTS, target
from race_xml.catalogue import Catalogue, by_id, item_of
from race_xml.documents import BODY_PROPERTIES, ITEMS, ROSTERS, TROOPS, load_document
from race_xml.faces import HUMAN_FACE
from race_xml.files import Element
from race_xml.game import Game
from race_xml.modules import Module
from race_xml.spec import RaceSpec
from racekit_common import listed

Rows = Mapping[str, Mapping[str, Element]]  # What the module adds now, by document and id.


def retire(installed: Module, game: Game, races: Collection[RaceSpec], rows: Rows) -> GeneratedCampaign:
    """They stay, as the game's own do, marked as obsolete. So do their skills and lines, and the module's parties."""

    def left(xml_id: str) -> dict[str, Element]:
        return {key: deepcopy(row) for key, row in _added(installed, game, xml_id).items() if key not in rows[xml_id]}

    characters, parties = left(TROOPS), left(PARTIES)
    if not (characters or parties):
        return GeneratedCampaign()
    catalogue = Catalogue(game)
    wanted = {target(each, "skill_template") for each in characters.values()}
    skills = {key: row for key, row in left(SKILL_SETS).items() if key in wanted}
    lines = (row for key, row in left(TEXTS).items() if key.partition(".")[2] in characters)
    known = {i: {*by_id(catalogue.load(i)), *rows[i]} for i in (ITEMS, ROSTERS, BODY_PROPERTIES, TROOPS)}
    known[TROOPS] |= characters.keys()
    newly = [key for key, each in characters.items() if each.get("is_obsolete") != "true"]
    for each in characters.values():
        _make_obsolete(each, [race.id for race in races], known)
    files: list[CampaignFile] = [
        campaign_file(SKILL_SETS, "retired_skills", skills.values()),
        campaign_file(TROOPS, "retired_troops", characters.values()),
        campaign_file(TEXTS, "retired_strings", lines),
        campaign_file(PARTIES, "retired_parties", parties.values()),
    ]
    note = (
        f"No recipe makes {listed(newly)} any more. The module keeps that as obsolete, since saved games may name it."
    )
    needed = (need.id for need in installed.dependencies if need.id in ("SandBoxCore", "Sandbox"))
    return GeneratedCampaign(tuple(f for f in files if len(f.root)), tuple(needed), (), (note,) if newly else ())


def _added(module: Module, game: Game, xml_id: str) -> dict[str, Element]:
    """Only a module of stylesheets needs the game's document to say what it adds."""
    is_plain = not any(entry.stylesheet for entry in module.entries if entry.id == xml_id)
    document = load_document(game, [module] if is_plain else [*game.official_modules, module], xml_id)
    return {key: row for key, row in by_id(document.root).items() if document.modules(row)[0] == module.id}


def _make_obsolete(character: Element, races: Collection[str], known: Mapping[str, Collection[str]]) -> None:
    """A reference to what has left the module would stop the game from reading on."""
    character.set("is_obsolete", "true")
    if character.get("is_template"):
        character.set("is_template", "false")  # The game makes wanderers from every template.
    if character.get("race") not in races:
        character.attrib.pop("race", "")
    for face in character.iterfind("face/face_key_template"):
        if target(face, "value") not in known[BODY_PROPERTIES]:
            face.set("value", f"BodyProperty.{HUMAN_FACE}")
    for row in list(_dangling(character, known)):
        next(row.iterancestors()).remove(row)


def _dangling(character: Element, known: Mapping[str, Collection[str]]) -> Iterator[Element]:
    yield from (row for row in character.iterfind("Equipments//*[@slot]") if item_of(row) not in known[ITEMS])
    yield from (row for row in character.iterfind("Equipments/EquipmentSet") if row.get("id") not in known[ROSTERS])
    yield from (row for row in character.iterfind("upgrade_targets/*") if target(row, "id") not in known[TROOPS])
