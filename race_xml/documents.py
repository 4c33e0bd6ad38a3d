"""A merged document: every module's files and stylesheets for one id, loaded in the game's own sequence."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from lxml import etree

from race_xml.files import NOT_READ, Element, Origin, Problem, XmlError, read_xml
from race_xml.game import Game
from race_xml.merge import REPLACE, Merger, is_unchanged
from race_xml.modules import LoadStep, Module
from race_xml.provenance import Provenance
from race_xml.schemas import schema_for
from racekit_common import stamp

SKINS = "soln_skins"
ACTION_SETS = "soln_action_sets"
ACTION_TYPES = "soln_action_types"
MONSTERS = "Monsters"
BODY_PROPERTIES = "BodyProperties"
TROOPS = "NPCCharacters"
ITEMS = "Items"
ROSTERS = "EquipmentRosters"
CULTURES = "SPCultures"
# Whether a stylesheet can write an attribute that the document does not have: it spells out or computes the name.
_WRITES = """boolean(
    //@*[name() = $name] | //*[local-name() = 'attribute']/@name[contains(., $name) or contains(., '{')]
)"""


@dataclass(eq=False)
class Document(Provenance):
    root: Element  # A childless <empty/> if no file loaded.
    entries: tuple[LoadStep, ...]
    problems: tuple[Problem, ...] = ()


def load_document(game: Game | None, modules: Iterable[Module], xml_id: str, game_type: str = "Campaign") -> Document:
    """Merge the modules' entries for an id. A file or stylesheet that fails is recorded and left out.

    A document of the game's own files and its `mods` is merged once for each `Game`, so nobody may change a document.
    """
    modules = list(modules)
    entries = _entries(modules, xml_id, game_type)
    if game is None or not {entry.module for entry in entries} <= {
        m.id for m in modules if m.official or m in game.mods
    }:
        return _merged(game, entries, xml_id)
    key = xml_id, entries, *(stamp(path) for entry in entries for path in (entry.file, entry.stylesheet) if path)
    if key not in game.documents:
        game.documents[key] = _merged(game, entries, xml_id)
    document: Document = game.documents[key]
    return document


def may_set(document: Document, module: Module, xml_id: str, game_type: str, attribute: str) -> bool:
    """Whether the module, loaded next, may give one of the document's items this attribute. Faster than loading it."""
    from race_xml.stylesheets import apply_stylesheet

    entries = _entries([module], xml_id, game_type)
    if any(entry.stylesheet for entry in entries[1:]):
        return True
    try:
        roots = [read_xml(entry.file).root for entry in entries if entry.file]
        if any(root.xpath(f"*[@{REPLACE}]") for root in roots):  # With a new id, it replaces the first item.
            return True
        sheet = read_xml(entries[0].stylesheet) if entries and entries[0].stylesheet else None
        if sheet and (sheet.root.xpath(_WRITES, name=attribute) or document.root.xpath(f"boolean(//@{attribute})")):
            roots.append(apply_stylesheet(sheet, document.root, set()).root)
    except XmlError:
        return True
    ids = {item.get("id") for root in roots for item in root.iterfind(f"*[@{attribute}]")}
    return bool(ids) and any(item.get("id") in ids for item in document.root.iterfind("*"))


def _entries(modules: Iterable[Module], xml_id: str, game_type: str) -> tuple[LoadStep, ...]:
    key = xml_id, not xml_id.startswith("soln_")
    listed = (entry for module in modules for entry in module.entries if (entry.id, entry.managed) == key)
    return tuple(entry for entry in listed if not entry.game_types or game_type in entry.game_types)


def _merged(game: Game | None, entries: tuple[LoadStep, ...], xml_id: str) -> Document:
    schema = schema_for(game, xml_id, managed=entries[0].managed) if len(entries) > 1 else None
    document = Document(etree.Element("empty"), entries)
    merger = Merger(document, [])
    root = None
    for entry in entries:
        if entry.stylesheet:
            _transform(root, entry.stylesheet, entry.module, merger)
        if entry.file is None:
            continue
        try:
            file = read_xml(entry.file, entry.module)
        except XmlError as error:
            merger.problems.append(error.problem)
            continue
        if root is None:
            document.root = root = file.root
            document.added(root, file)
        elif schema is None:
            merger.append(root, file)
        else:
            merger.merge(root, file.root, file, schema, f"/{root.tag!s}")
    if xml_id == ACTION_SETS:
        merger.fold_action_sets(document.root)
    document.problems = tuple(dict.fromkeys(merger.problems))
    return document


def load_official(game: Game, xml_id: str) -> Element:
    """The game's own document, without what other mods do to it."""
    return load_whole(game, game.official_modules, xml_id).root


def load_native(game: Game, xml_id: str) -> Element:
    """Native's document alone."""
    return load_whole(game, [game.native], xml_id).root


def load_whole(game: Game, modules: Iterable[Module], xml_id: str, game_type: str = "Campaign") -> Document:
    """A document that must load whole: a fault in it is bad input."""
    document = load_document(game, modules, xml_id, game_type)
    for problem in document.problems:
        is_mods = any(problem.origin.module == mod.id for mod in game.mods)  # The game goes on without that file too.
        if problem.kind in ("xml-malformed", "xslt-fails", NOT_READ) and not is_mods:
            raise XmlError(problem)
    return document


def _transform(root: Element | None, path: Path, module: str, merger: Merger) -> None:
    from race_xml.stylesheets import apply_stylesheet

    start = Origin(module, path, 1)
    if root is None:
        message = "The game never applies the stylesheet of a document's first entry."
        merger.problems.append(Problem("xslt-skipped", message, start))
        return
    try:
        stylesheet = read_xml(path, module)
        output = apply_stylesheet(stylesheet, root, merger.changed)
    except XmlError as error:
        malformed = error.problem.kind == "xml-malformed"
        merger.problems.append(replace(error.problem, kind="xslt-fails") if malformed else error.problem)
        return
    if is_unchanged(root, output.root, output.children):
        merger.problems.append(Problem("xslt-no-effect", "The stylesheet changes nothing.", start))
    else:
        merger.adopt(root, output.root, output.children, stylesheet)
