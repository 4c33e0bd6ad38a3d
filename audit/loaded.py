"""The XML that the game would load for one list of modules, and which of it the audited modules answer for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from pathlib import Path

from audit.registry import KINDS, MP_CULTURES, MP_TROOPS, REFERRED_KINDS
from audit.report import CannotCheckError, Doubt, Flaw, suggestion
from race_xml import (
    BODY_PROPERTIES,
    NOT_READ,
    OFFICIAL_IDS,
    TROOPS,
    Document,
    Element,
    Game,
    LoadStep,
    Module,
    Origin,
    Problem,
    XmlError,
    XmlFile,
    find_path,
    load_document,
    read_xml,
)
from racekit_common import listed
from tpactool import files_under

CAMPAIGN, STORY, CUSTOM_BATTLE, MULTIPLAYER = "Campaign", "CampaignStoryMode", "CustomGame", "MultiplayerGame"
NO_GAME = "No game was found. Name its folder with --game."

# An official module other than Native may add to these, but is not known to add races, Monsters or actions.
_CONTENT = (TROOPS, MP_TROOPS, BODY_PROPERTIES, MP_CULTURES, *REFERRED_KINDS)
_OFFICIAL = {name.lower() for name in OFFICIAL_IDS}
# These hold code alone, so their absence hides nothing. Most mods with a DLL depend on some of them.
_LIBRARIES = {
    "bannerlord.harmony", "bannerlord.butterlib", "bannerlord.uiextenderex", "bannerlord.mboptionscreen",
    "birthanddeath", "fastmode",
}  # fmt: skip


def is_multiplayer(module: Module) -> bool:
    """By its category, by the two older switches, or because it lists its XML for nothing else."""
    root = module.manifest.root if module.manifest else None
    switches = root is not None and root.xpath("MultiplayerModule/@value='true' and SingleplayerModule/@value='false'")
    types = {entry.game_types for entry in module.entries if entry.managed}
    only_listed = types == {(MULTIPLAYER,)}
    return module.category.lower().startswith(("multiplayer", "server")) or bool(switches) or only_listed


def _required(module: Module) -> list[str]:
    """Its dependencies, with those that it declares only for the community's launcher."""
    path = "DependedModuleMetadatas/*[@order='LoadBeforeThis' and not(@optional='true')][@id]"
    rows = module.manifest.root.xpath(path) if module.manifest else []
    return [*(need.id for need in module.dependencies if not need.optional), *(row.attrib["id"] for row in rows)]


def data_files(module: Module, *suffixes: str) -> list[Path]:
    folder = find_path(module.folder, "ModuleData")
    return [path for suffix in suffixes for path in files_under(folder, suffix)] if folder else []


def loads_in(entry: LoadStep, game_type: str) -> bool:
    return not entry.game_types or game_type in entry.game_types


class Loaded:
    def __init__(
        self,
        game: Game | None,
        order: Sequence[Module],
        audited: Sequence[Module],
        homes: Mapping[str, Path] | None = None,
    ) -> None:
        self._homes = homes or {}
        self.game = game
        self.order = order
        self.audited = audited
        self.own_entries = [entry for module in audited for entry in module.entries]
        self._by_id = {module.id.lower(): module for module in order}
        self._audited_ids = {module.id for module in audited}
        self._documents: dict[object, Document] = {}
        self._views: dict[tuple[str, str | None], Document] = {}
        self._items: dict[tuple[str, str | None], dict[str, Element]] = {}
        self._gaps: dict[tuple[str, str | None, bool], Doubt | None] = {}
        self._files: dict[Path, XmlFile | Problem] = {}
        self._listings: dict[Path, list[Path]] = {}

    def module(self, module_id: str) -> Module | None:
        return self._by_id.get(module_id.lower())

    def home(self, module: Module) -> Path:
        """The folder with its packages. `--fix` tries its changes on a copy of the XML alone."""
        return self._homes.get(module.id, module.folder)

    def needs(self, module: Module) -> set[str]:
        """The ids of the module and of all that it depends on, at any remove, in lower case."""
        found = [module.id.lower()]
        for name in found:
            needed = self.module(name)
            names = [*(need.id for need in needed.dependencies), *_required(needed)] if needed else []
            found += set(map(str.lower, names)) - {*found}
        return set(found)

    def require_game(self) -> Game:
        if self.game is None:
            raise CannotCheckError(NO_GAME)
        return self.game

    @cached_property
    def game_types(self) -> list[str]:
        """Those that the audited modules are made for. Story mode counts only where they treat it apart."""
        types = [] if all(map(is_multiplayer, self.audited)) else [CAMPAIGN, CUSTOM_BATTLE]
        if types and any(loads_in(entry, CAMPAIGN) != loads_in(entry, STORY) for entry in self.own_entries):
            types.append(STORY)
        managed = [entry for entry in self.own_entries if entry.managed]
        types = [kind for kind in types if any(loads_in(entry, kind) for entry in managed)] or types
        if not types or any(entry.id == MP_TROOPS for entry in self.own_entries):
            types.append(MULTIPLAYER)
        return types

    @property
    def has_campaign(self) -> bool:
        """Whether the modules' races can be in towns, on the map and in character creation."""
        return CAMPAIGN in self.game_types or STORY in self.game_types

    def entries(self, xml_id: str, game_type: str | None = None) -> list[LoadStep]:
        key = xml_id, not xml_id.startswith("soln_")
        found = [entry for module in self.order for entry in module.entries if (entry.id, entry.managed) == key]
        return [entry for entry in found if game_type is None or loads_in(entry, game_type)]

    def document(self, xml_id: str, game_type: str | None = None) -> Document:
        """The merged document. With no game type, that of the type which loads most of the audited modules' files."""
        if (xml_id, game_type) not in self._views:
            own = [entry for entry in self.own_entries if entry.id == xml_id]
            kind = game_type or max(self.game_types, key=lambda kind: sum(loads_in(entry, kind) for entry in own))
            self._views[xml_id, game_type] = self._merged(self.order, xml_id, kind, self.entries(xml_id, kind))
        return self._views[xml_id, game_type]

    def native(self, xml_id: str) -> Document:
        """Native's own document, which says what a race should have."""
        native = self.require_game().native
        entries = [entry for entry in self.entries(xml_id, CAMPAIGN) if entry.module == native.id]
        document = self._merged([native], xml_id, CAMPAIGN, entries)
        if not len(document.root):
            raise CannotCheckError(f"Native's file for {xml_id} is absent or can't be read.")
        return document

    def _merged(self, modules: Sequence[Module], xml_id: str, game_type: str, entries: list[LoadStep]) -> Document:
        key = xml_id, *entries
        if key not in self._documents:
            self._documents[key] = load_document(self.game, modules, xml_id, game_type)
        return self._documents[key]

    def items(self, xml_id: str, game_type: str | None = None) -> dict[str, Element]:
        """The children of a merged document's root, by id."""
        key = xml_id, game_type
        if key not in self._items:
            root = self.document(xml_id, game_type).root
            self._items[key] = {item.attrib["id"]: item for item in root.iterfind("*[@id]")}
        return self._items[key]

    def game_type_with(self, xml_id: str, name: str) -> str | None:
        """One that loads this id."""
        kinds = (CAMPAIGN, STORY, CUSTOM_BATTLE, MULTIPLAYER)
        return next((kind for kind in kinds if name in self.items(xml_id, kind)), None)

    def own_documents(self, xml_id: str) -> list[Document]:
        """The document of each game type in which an audited module adds to it, without repeats."""
        types = [kind for kind in self.game_types if any(self.owns(e.origin) for e in self.entries(xml_id, kind))]
        return list({id(found): found for found in (self.document(xml_id, kind) for kind in types)}.values())

    def problems(self, kind: str) -> list[Problem]:
        """What went wrong through the audited modules while race data was merged."""
        xml_ids = [*KINDS, *(e.id for e in self.own_entries if e.id in REFERRED_KINDS and e.stylesheet)]
        documents = (document for xml_id in xml_ids for document in self.own_documents(xml_id))
        found = (problem for document in documents for problem in document.problems)
        return list(dict.fromkeys(problem for problem in found if problem.kind == kind and self.owns(problem.origin)))

    def owns(self, origin: Origin) -> bool:
        return origin.module in self._audited_ids

    def made(self, document: Document, element: Element) -> bool:
        return document.modules(element)[0] in self._audited_ids

    def is_official(self, document: Document, element: Element) -> bool:
        """Whether one of the game's own modules made it."""
        return document.modules(element)[0].lower() in _OFFICIAL

    def touched(self, document: Document, element: Element) -> bool:
        return not self._audited_ids.isdisjoint(document.modules(element))

    def place(self, document: Document, element: Element, attribute: str | None = None) -> Origin:
        """Where to send the user: the element or attribute if it is theirs, else where they changed the element."""
        origin = document.origin(element, attribute)
        return origin if self.owns(origin) else next(filter(self.owns, document.origins(element)), origin)

    def read(self, path: Path, module: str) -> XmlFile | Problem:
        """One file by itself, or why it can't be read."""
        if path not in self._files:
            try:
                self._files[path] = read_xml(path, module)
            except XmlError as error:
                self._files[path] = error.problem
        return self._files[path]

    def xml_files(self, module: Module) -> list[Path]:
        """All that lie under its ModuleData, listed or not."""
        if module.folder not in self._listings:
            self._listings[module.folder] = data_files(module, ".xml")
        return self._listings[module.folder]

    def own_files(self, *xml_ids: str) -> Iterator[tuple[LoadStep, XmlFile]]:
        """The audited modules' readable files, unmerged."""
        for xml_id in xml_ids:
            for entry in self.entries(xml_id):
                if entry.file and self.owns(entry.origin):
                    file = self.read(entry.file, entry.module)
                    if isinstance(file, XmlFile):
                        yield entry, file

    @cached_property
    def absent_modules(self) -> list[str]:
        names = set().union(*map(self.needs, self.audited))
        needy = (module for module in self.order if module.id.lower() in names)
        needed = (name for module in needy for name in _required(module) if name.lower() not in _LIBRARIES)
        return list(dict.fromkeys(name for name in needed if not self.module(name)))

    def absence(self, *, official: bool = False, game_type: str | None = None) -> Doubt | None:
        """Whether the game, or a module that might supply what is sought, is not here."""
        if self.game is None:
            return Doubt(NO_GAME)
        absent = [name for name in self.absent_modules if official or name.lower() not in _OFFICIAL]
        if game_type in (CAMPAIGN, STORY):
            absent = [name for name in absent if name.lower() != "custombattle"]
        verb = "is" if len(absent) == 1 else "are"
        return Doubt(f"{listed(absent)} {verb} needed, but not installed.") if absent else None

    def breakage(self, xml_id: str) -> Doubt | None:
        """Whether a part of the document was lost to a file or stylesheet that fails."""
        for problem in self.document(xml_id).problems:
            name = f"{problem.origin.module}'s {problem.origin.file.name}"
            if problem.kind in ("xml-malformed", "xslt-fails", "xslt-drops-content"):
                return Doubt(f"{name} fails to load.")
            if problem.kind == NOT_READ:
                return Doubt(f"{name}: {problem.message}")
            if problem.kind == "xslt-skipped" and self.game is None:
                return Doubt(NO_GAME)
        return None

    def gap(self, xml_id: str, game_type: str | None = None, *, official: bool = True) -> Doubt | None:
        """Why the game's document may hold more than the one merged here. A name that is not found may then exist.

        `official` is false for a name that none of the game's own modules would have.
        """
        key = xml_id, game_type, official
        if key not in self._gaps:
            self._gaps[key] = self._find_gap(*key)
        return self._gaps[key]

    def _find_gap(self, xml_id: str, game_type: str | None, official: bool) -> Doubt | None:
        if doubt := self.absence(official=official and xml_id in _CONTENT, game_type=game_type) or self.breakage(
            xml_id
        ):
            return doubt
        if not official:
            return None
        for entry in self.entries(xml_id, game_type):
            if entry.module.lower() in _OFFICIAL and not (entry.file or entry.stylesheet):
                return Doubt(f'This install lacks "{entry.path}", which {entry.module} lists.')
        if not any(e.module.lower() in _OFFICIAL for e in self.entries(xml_id, game_type)):
            return Doubt(f"This install has no {xml_id} of its own.")
        return None


def repeats(elements: Iterable[Element], *keys: str) -> Iterator[tuple[Element, Element]]:
    """Each element whose key an earlier one has, after that earlier one."""
    first: dict[object, Element] = {}
    for element in elements:
        key = tuple(map(element.get, keys))
        if any(key) and first.setdefault(key, element) is not element:
            yield first[key], element


def repeated_ids(loaded: Loaded, *xml_ids: str) -> Iterator[Flaw]:
    for entry, file in loaded.own_files(*xml_ids):
        kind = KINDS[entry.id]
        for first, again in repeats(file.root.iterchildren(kind.item), "id"):
            name = again.attrib["id"]
            cause = f'The {kind.noun} "{name}" is in this file twice, first at line {file.origin(first).line}.'
            yield Flaw(name, file.origin(again), cause, same=True)


def bad_base(noun: str, name: str, base: str, origin: Origin, known: Set[str]) -> Flaw:
    """Why the base of a Monster or set was not among the earlier ones."""
    if base == name:
        return Flaw(name, origin, f"The {noun} {name} is its own base.")
    start = f'The base of {name}, "{base}",'
    if base in known:
        fix = f'Move "{base}" above it, or load its file first.'
        return Flaw(name, origin, f"{start} comes after it.", fix, same=base)
    return Flaw(name, origin, f"{start} does not exist.", same=base, hint=suggestion(base, known - {name}))
